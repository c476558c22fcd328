// Package codegen turns a checked program into Go source.
//
// It works like a partial evaluator. Starting from the entry points, it lowers each function once for each way that
// its type arguments are represented, expanding inline and small functions as it goes. A handle whose operations can
// all be found that way leaves no handler behind: its clauses are expanded where the operations were. The result, in
// package low, goes through a few passes and is printed by package emit.
package codegen

import (
	"github.com/effc/effc/codegen/emit"
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// The budgets of code generation.
const (
	maxInstances  = 50_000
	maxStatements = 500_000
	maxTypeSize   = 2_000
	// maxExpansionDepth bounds calls that are expanded within one another. A deeper one is made as a call.
	maxExpansionDepth = 500
	// maxNesting bounds the expressions that are being lowered at once, and so the stack, whose overflow would end the
	// host. An inline lambda must be expanded at any depth, and may emit nothing on the way down.
	maxNesting = 50_000
)

// Options changes what is generated.
type Options struct {
	// Trace makes the script report each operation, the handler that takes it, and each resumption.
	Trace bool
	// Plain turns off every expansion that is only an optimisation. Tests compare the two.
	Plain bool
	// CheckPasses checks the invariants of the lowered form after each pass.
	CheckPasses bool
}

// generator holds what is shared by all the functions of a program.
type generator struct {
	source   *ir.Program
	manifest *effects.Manifest
	options  Options
	out      *low.Program

	facts
	classTable
	effectTable
	shapeTable
	siteTable

	instances map[instanceKey]*low.Func
	globals   map[*ir.Global]*global
	readiness map[*ir.Func]string
	ids       map[any]int
	// queue holds the functions that have been asked for and not yet lowered.
	queue []func()
	// openSets holds the functions that choose among classes or handlers, and so grow as more are found.
	openSets     map[openSetKey]*openSet
	openSetOrder []*openSet
	// origins maps a converted value to the one that it was made from, which saves converting it back.
	origins map[low.Expr]low.Expr
	ranges  map[low.Expr]*countedRange
	// pipelines, closures and templates say how a Sequence, a function value or a String was made.
	pipelines map[low.Expr]pipeline
	closures  map[low.Expr]*lambda
	templates map[low.Expr][]low.Expr
	// invocations holds, by arity, the captures that calling an unknown function value may end in.
	invocations map[int]*low.Flow
	// dynamic holds the handles that have been found to need a handler at run time.
	dynamic    map[*ir.Handle]bool
	statements int
	nesting    int
	// hopeful and ownClasses serve mayBeOwn.
	hopeful    bool
	ownClasses map[*ir.Class][]*ir.Class
}

// rejection ends generation when a script passes a budget or asks for what cannot be compiled.
type rejection struct{ diagnostics diag.List }

func reject(at diag.Span, message, hint string) {
	panic(rejection{diag.List{{Span: at, Message: message, Hint: hint}}})
}

// Generate returns the Go source of a program. A diag.List error means that the script is rejected.
func Generate(program *ir.Program, manifest *effects.Manifest, options Options) (source []byte, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case rejection:
			err = failure.diagnostics
		default:
			panic(failure)
		}
	}()
	effort := diag.NewEffort()
	defer effort.Rescue(func(rejection diag.List) { err = rejection })
	out := lower(program, manifest, options, !options.Plain, effort)
	if out == nil {
		out = lower(program, manifest, options, false, effort)
	}
	if err := out.Finish(options.CheckPasses); err != nil {
		return nil, err
	}
	return emit.Go(out), nil
}

// lower gives nil if it was hopeful in vain.
func lower(program *ir.Program, manifest *effects.Manifest, options Options, hopeful bool, effort *diag.Effort) *low.Program {
	g := &generator{
		source: program, manifest: manifest, options: options, hopeful: hopeful, ownClasses: map[*ir.Class][]*ir.Class{},
		out:       &low.Program{Effort: effort, Imports: map[string]bool{}, Arities: map[int]bool{}},
		instances: map[instanceKey]*low.Func{}, globals: map[*ir.Global]*global{}, readiness: map[*ir.Func]string{},
		ids: map[any]int{}, openSets: map[openSetKey]*openSet{}, origins: map[low.Expr]low.Expr{},
		ranges: map[low.Expr]*countedRange{}, invocations: map[int]*low.Flow{}, dynamic: map[*ir.Handle]bool{},
		pipelines: map[low.Expr]pipeline{}, closures: map[low.Expr]*lambda{}, templates: map[low.Expr][]low.Expr{},
		facts: newFacts(program), classTable: newClassTable(program), effectTable: newEffectTable(),
		shapeTable: shapeTable{shapeIndex: map[string]int{}}, siteTable: siteTable{siteIndex: map[site]int{}},
	}
	entries := g.entries()
	for len(g.queue) > 0 {
		for len(g.queue) > 0 {
			next := g.queue[0]
			g.queue = g.queue[1:]
			if next(); g.presumedWrongly() {
				return nil
			}
		}
		g.refreshOpenSets()
	}
	g.finishHandlers()
	g.out.Descriptor = g.descriptor(entries)
	return g.out
}

type openSetKey struct {
	subject any
	detail  string
}

// openSet is a function with one case for each member of a set that is not complete until generation ends.
type openSet struct {
	fn *low.Func
	// size counts the members, and build writes the body for them.
	size  func() int
	build func(*builder) low.Expr
	built int
}

// openSet returns the function for a key. The first time, it calls declare to describe it.
func (g *generator) openSet(key openSetKey, declare func() *openSet) *low.Func {
	if g.openSets[key] == nil {
		set := declare()
		set.built = -1
		g.openSets[key] = set
		g.openSetOrder = append(g.openSetOrder, set)
	}
	return g.openSets[key].fn
}

func (g *generator) refreshOpenSets() {
	for i := 0; i < len(g.openSetOrder); i++ {
		set := g.openSetOrder[i]
		if size := set.size(); size != set.built {
			set.built = size
			// Building may add members to a set that was refreshed earlier, so another round must follow.
			g.queue = append(g.queue, func() { g.define(set.fn, &scope{library: true}, set.build) })
		}
	}
}
