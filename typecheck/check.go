// Package typecheck resolves names and infers types, turning syntax trees into an ir.Program.
//
// Everything is done on demand. A declaration becomes a symbol at once, but its signature is resolved when something
// needs it, and its body is checked when its result type is needed or, failing that, at the end. All of a script is
// checked, and only as much of the library as the script reaches. Types are inferred one statement at a time, by
// collecting bounds on unknowns (inference.go); rows are left to package rows.
package typecheck

import (
	"slices"

	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/boundary"
	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/labels"
	"github.com/effc/effc/typecheck/rows"
)

// Host is what the host offers a script.
type Host struct {
	Signatures []effects.Signature
	// Allowed holds the operations that the contract allows, as "effect.operation".
	Allowed []string
	// AutoImport puts every effect with an allowed operation in scope.
	AutoImport bool
	// Flow holds the rules about labels that the script must keep. It is nil if there are none.
	Flow *effects.FlowRules `json:",omitempty"`
	// Actor has the script checked as an actor, whose top-level state is stored between calls.
	Actor bool `json:",omitempty"`
	// Tests makes the functions that are marked @Test the entry points, and turns `assert` on.
	Tests bool `json:",omitempty"`
	// Dialogue is nil unless the files are the inputs of a REPL.
	Dialogue *Dialogue `json:",omitempty"`

	// table is nil unless an editor wants to know what each name stands for.
	table *table
}

// Result is a checked script.
type Result struct {
	Program   *ir.Program
	Manifest  *effects.Manifest
	Functions []rows.Summary

	sources []*diag.Source
}

// Prove shows that the script keeps some rules about labels. The proof is nil if it may not.
func (r *Result) Prove(rules *effects.FlowRules) (*effects.FlowProof, diag.List) {
	callsHost := slices.ContainsFunc(r.Manifest.Effects, func(name string) bool { return name != effects.ConsoleWrite })
	if !callsHost && len(rules.AtStart()) == 0 {
		return &effects.FlowProof{Rules: rules.Digest()}, nil // no label can come in
	}
	return labels.Check(r.Program, r.sources, rules)
}

// checker holds the state of one compilation.
type checker struct {
	surroundings
	builtins
	inference
	knowledge
	libraryLoader

	host    Host
	effort  *diag.Effort
	program *ir.Program
	errors  diag.List
	classes map[*ir.Class]*class
	// functions finds the symbol of each declared function whose signature is resolved.
	functions map[*ir.Func]*function
	files     []*syntax.File
	// parsed is set if the files have no syntax errors.
	parsed bool
	// script holds the top-level declarations of all the files, and imported what they import from the host.
	script, imported *scope
	// inputs holds a scope for each file of a Dialogue.
	inputs []*scope
	// own holds the script's functions, properties and classes, which are all checked whether or not they are used.
	own      []symbol
	topLevel *frame
	// topLevelCode holds the statements outside any function.
	topLevelCode []topLevelStatement
	// calledAtTopLevel holds the functions that top-level code calls by name.
	calledAtTopLevel map[*function]bool
	// broken holds names whose declarations have been reported, so that their uses are not.
	broken        map[string]bool
	staticImports []staticImport
	// boundChecks check written type arguments and type tests at the end, when every class knows its supertypes.
	boundChecks []func()
	// importPaths holds the full name of each imported class. The library may have statics under it.
	importPaths map[string]string
	// mayCatch is set if the script may catch exceptions. One that cannot needs no guards on its initialisers.
	mayCatch bool
	// tools holds the signature behind each effect and class that the host has made from JSON Schemas.
	tools map[*ir.Class]*effects.Signature
}

// surroundings is the place in the script that is being checked.
type surroundings struct {
	scope *scope
	frame *frame
	flow  flow
}

// within runs check in other surroundings.
func (c *checker) within(inner surroundings, check func()) {
	outer := c.surroundings
	c.surroundings = inner
	check()
	c.surroundings = outer
}

func newChecker(host Host) *checker {
	c := &checker{
		host: host, program: &ir.Program{}, classes: map[*ir.Class]*class{}, functions: map[*ir.Func]*function{},
		calledAtTopLevel: map[*function]bool{}, broken: map[string]bool{}, importPaths: map[string]string{},
		inference: newInference(), knowledge: newKnowledge(), libraryLoader: newLibraryLoader(),
		tools: map[*ir.Class]*effects.Signature{},
	}
	host.table.start(c)
	c.imported = &scope{parent: c.library}
	c.script = &scope{parent: c.imported}
	c.scope = c.script
	c.loadBuiltins()
	return c
}

// Check parses and checks a script. The result is nil if there are errors.
func Check(sources []*diag.Source, host Host) (*Result, diag.List) {
	result, diagnostics := checkTypesAndRows(sources, host)
	if result == nil || host.Flow == nil {
		return result, diagnostics
	}
	proof, flowErrors := result.Prove(host.Flow)
	if diagnostics.Add(flowErrors...); proof == nil {
		return nil, diagnostics
	}
	result.Manifest.Flow = proof
	return result, diagnostics
}

func checkTypesAndRows(sources []*diag.Source, host Host) (*Result, diag.List) {
	if narrow, narrowed := mentioned(sources, host); narrowed {
		// Errors are reported against all that the host has, so that they can suggest what was meant.
		if result, warnings := check(sources, narrow); result != nil {
			return result, warnings
		}
	}
	return check(sources, host)
}

func check(sources []*diag.Source, host Host) (_ *Result, problems diag.List) {
	effort := diag.NewEffort(sources...)
	defer effort.Rescue(func(rejection diag.List) { problems = rejection })
	c := checkScript(sources, host, effort)
	host.table.finish()
	inferred, rowErrors := rows.Check(c.program, rows.Host{Signatures: host.Signatures, Allowed: host.Allowed, Effort: effort})
	if c.errors.Add(rowErrors...); host.Actor && !c.errors.HasErrors() {
		c.planActor(inferred.Manifest)
	}
	if c.errors.HasErrors() {
		return nil, c.errors
	}
	return &Result{Program: c.program, Manifest: inferred.Manifest, Functions: inferred.Functions, sources: sources}, c.errors
}

// Signatures reads effect declarations, and the data types that they mention, as a host's signatures.
func Signatures(source *diag.Source) (_ []effects.Signature, problems diag.List) {
	effort := diag.NewEffort(source)
	defer effort.Rescue(func(rejection diag.List) { problems = rejection })
	c := checkScript([]*diag.Source{source}, Host{}, effort)
	if c.errors.HasErrors() {
		return nil, c.errors
	}
	return boundary.Signatures(c.program)
}

func checkScript(sources []*diag.Source, host Host, effort *diag.Effort) *checker {
	// In a new process the library must be indexed and the parser set up, and neither needs the other.
	go stdlib.Load()
	var files []*syntax.File
	var syntaxErrors diag.List
	for _, source := range sources {
		file, problems := grammar.Parse(source)
		files, syntaxErrors = append(files, file), append(syntaxErrors, problems...)
	}
	return checkParsed(files, syntaxErrors, host, effort)
}

func checkParsed(files []*syntax.File, syntaxErrors diag.List, host Host, effort *diag.Effort) *checker {
	return withHindsight(func(known *hindsight) *checker {
		c := newChecker(host)
		c.hindsight, c.effort, c.parsed = known, effort, !syntaxErrors.HasErrors()
		c.errors.Add(syntaxErrors...)
		c.checkFiles(files)
		return c
	})
}

func (c *checker) checkFiles(files []*syntax.File) {
	c.files = files
	for _, file := range files {
		text := file.Span().Text()
		c.mayCatch = c.mayCatch || strings.Contains(text, "catch") || strings.Contains(text, "Catching")
		for _, name := range file.Broken {
			c.broken[name.Text] = true
		}
	}
	c.importEffects()
	setup := &ir.Func{Name: "main"}
	c.topLevel = &frame{fn: setup}
	c.topLevelCode = c.declareTopLevel()
	c.shareAssignedGlobals()
	for i := 0; i < len(c.program.Classes); i++ {
		// A sealed class must know all its subclasses before any body is checked.
		c.resolveHeading(c.classes[c.program.Classes[i]])
	}
	for i, file := range c.files {
		c.inFile(i)
		for _, imported := range file.Imports {
			c.importName(imported)
		}
	}
	checkTopLevel := c.checkTopLevel
	if c.host.Dialogue != nil {
		checkTopLevel = c.checkDialogue
	}
	c.within(surroundings{scope: c.script, frame: c.topLevel}, func() { checkTopLevel(setup, c.topLevelCode) })
	for _, own := range c.own {
		c.checkDeclaration(own)
	}
	c.checkOverloads(c.script.names)
	for _, check := range c.boundChecks {
		check()
	}
	c.dropResultUnlessData(setup)
	if c.host.Tests {
		c.findTests(setup)
	} else {
		c.findEntries(setup)
	}
	c.reachLibrary()
}
