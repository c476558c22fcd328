// Package labels proves that a script keeps a contract's not_after and not_from rules.
//
// It runs the script abstractly, in the order of execution. A value is the labels that it depends on and the objects
// that it may be (values.go). Each call has a context of its own (calls.go), which names the variables and objects
// made in it, so a helper or a library function is judged afresh at each use. Cells only grow, and a read sees only
// the writes before it. Whatever can happen twice is repeated until no cell grows after it was read (control.go).
//
// Control is followed by guards (guards.go). A branch, or a jump that may have been taken, guards the code that it
// decides on. A write takes the labels of the guards that are younger than the cell: those that chose whether it
// happens, among the runs in which the cell exists. A call's argument is also chosen by a guard if it differs from turn
// to turn of a loop and the guard picks the turns, so each repetition marks what varies with a label of its own.
//
// Recursion and continuations go back to code that is already running. They feed its summary (summaries.go), which
// turns it into a loop. Where the analysis cannot follow a script, or runs out of steps, it rejects the script.
package labels

import (
	"math"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// The limits of one analysis: expressions evaluated, and scopes open at once.
const (
	maxSteps = 3_000_000
	maxDepth = 50_000
)

// analysis is the state of the abstract run of one entry point.
type analysis struct {
	*facts
	*findings
	rules *effects.FlowRules

	position
	memory
	control
	callTable
	taskTable
	hostState

	topLevel     *ir.Func
	globals      map[*ir.Global]*cell
	initialisers map[*ir.Func]*initialiser
	initialising *initialiser
	// inherited holds what stands for the stored values of an actor's variables.
	inherited map[*ir.Global]value
	steps     int
}

// position is where the abstract run is.
type position struct {
	context *context
	frame   *frame
	// site is the innermost expression of the script's own that is being evaluated.
	site diag.Span
}

// surrender is the panic that ends an analysis which cannot go on.
type surrender struct{ *diag.Diagnostic }

// Check analyses the program of some sources, which has no other errors. The proof is nil if a rule may be broken.
func Check(program *ir.Program, sources []*diag.Source, rules *effects.FlowRules) (proof *effects.FlowProof, errors diag.List) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case surrender:
			proof, errors = nil, diag.List{cause.Diagnostic}
		default:
			panic(cause)
		}
	}()
	known, found := newFacts(program, sources), newFindings()
	steps := 0
	entries := program.Entries
	if program.State != nil {
		a := newAnalysis(known, found, rules)
		a.runActor(program)
		// That covers a run of any entry point but the top-level code, whose value only a run shows.
		steps, entries = a.steps, entries[:1]
	}
	for _, entry := range entries {
		a := newAnalysis(known, found, rules)
		a.steps = steps
		a.run(entry)
		steps = a.steps
	}
	if errors = found.errors(rules); len(errors) > 0 {
		return nil, errors
	}
	return found.proof(rules), nil
}

func newAnalysis(known *facts, found *findings, rules *effects.FlowRules) *analysis {
	a := &analysis{
		facts: known, findings: found, rules: rules, position: position{context: &context{}},
		memory: memory{floor: math.MaxInt}, callTable: newCallTable(),
		globals: map[*ir.Global]*cell{}, initialisers: map[*ir.Func]*initialiser{}, inherited: map[*ir.Global]value{},
	}
	a.hostState = hostState{origins: map[source]*origin{}, stores: map[string]*cell{}}
	a.enter()
	return a
}

func (a *analysis) start(topLevel *ir.Func) {
	a.author = a.labelled(a.rules.Author, fromAuthor, "whoever wrote the script had been shown such data")
	a.receive(a.author)
	a.receive(a.labelled(a.rules.Input.All(), fromInput, "the run's input holds it"))
	a.receive(a.labelled(a.rules.Before, fromParent, "the run that started this one had received it"))
	a.guard(a.labelled(a.rules.Decided, fromParent, "it decides whether this script is run"))
	a.topLevel = topLevel
}

func (a *analysis) run(entry *ir.Entry) {
	a.start(entry.Setup)
	var result value
	if entry.Setup != nil {
		result = a.call(entry, entry.Setup, value{}, nil)
	}
	a.runEntry(entry, result, nil)
}

// runEntry follows the top-level code, which has given a result. The whole input has the labels that were sent.
func (a *analysis) runEntry(entry *ir.Entry, result value, sent taint) {
	last := entry.Setup
	if entry.Func != nil && !a.dead {
		last, a.site = entry.Func, entry.Func.Span
		input := a.labelledTree(entry, inputOf(entry.Func, a.rules.Input), fromInput, "the run's input holds it").with(a.author).with(sent)
		result = a.call(entry, entry.Func, value{}, a.decodeArguments(entry, entry.Func, 0, nil, input, nil))
	}
	a.dead = false
	a.runTasks(entry)
	if last != nil && last.Result != nil && last.Result.Class != a.builtins.Unit {
		a.site = resultSpan(last)
		a.show("the script's result", a.inspect(entry, encoding, result))
	}
}

// inputOf gives the labels that are meant for a parameter that the function lacks to each one that the contract does
// not name. Otherwise a script could shed a label by renaming its parameter, and a contract by misspelling it.
func inputOf(fn *ir.Func, given effects.LabelMap) effects.LabelMap {
	var stray effects.Labels
	named := map[string]bool{}
	for path, labels := range given {
		if steps := effects.PathSteps(path); len(steps) > 0 {
			named[steps[0]] = true
			if !slices.ContainsFunc(fn.Params, func(p *ir.Var) bool { return p.Name == steps[0] }) {
				stray = stray.Union(labels)
			}
		}
	}
	for _, param := range fn.Params {
		if !named[param.Name] {
			given = given.Union(effects.LabelMap{param.Name: stray})
		}
	}
	return given
}

func resultSpan(fn *ir.Func) diag.Span {
	if block, ok := fn.Body.(*ir.Block); ok && len(block.Exprs) > 0 {
		if last := block.Exprs[len(block.Exprs)-1].Info().Span; last.IsValid() {
			return last
		}
	}
	return fn.Span
}

func (a *analysis) giveUp(reason string) {
	panic(surrender{diag.Errorf(a.site, "the contract's label rules cannot be proved: %s", reason).
		WithHint("split the script, or use fewer layers of local functions, lambdas and handlers here")})
}
