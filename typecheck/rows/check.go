// Package rows infers the effect row of every function, and checks it against declarations and the host's contract.
//
// Inference is one monotone propagation over two graphs, which grow together until nothing changes.
//
// Values flow through cells (values.go). They say which function a call of a function value reaches, which override a
// virtual call reaches, and which handler a name stands for. Only types that carry a row (types.go) get cells of their
// own. All other positions share one pool, indexed by class, so ordinary data costs nothing to follow and a cast can
// find whatever was once forgotten.
//
// Operations flow through rows (rows.go), from callee to caller. An edge may lower a count (handle) or raise it (mask),
// and remembers its call site, which gives an error its chain.
//
// A function is analysed once for each frame (calls.go): its type arguments, and the cells of its arguments that carry
// rows. That is what makes it polymorphic. Recursion and very large call trees share frames, which loses precision
// but never an operation.
package rows

import (
	"maps"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/boundary"
	"github.com/effc/effc/typecheck/ir"
)

// Host is what the host provides, and which of its operations ("effect.operation") it allows.
type Host struct {
	Signatures []effects.Signature
	Allowed    []string
	// Effort bounds the analysis.
	Effort *diag.Effort
}

// Result is what inference finds out about a program.
type Result struct {
	Manifest  *effects.Manifest
	Functions []Summary
}

// analysis is the state of inference for one program.
type analysis struct {
	program *ir.Program
	host    Host
	errors  diag.List

	typeTable
	valueGraph
	rowGraph
	frameTable
	objectTable
	handlerTable

	// bounds are checked once the rows are known.
	bounds      []bound
	typeBounded map[view]bool
	// standIns and rigidTypes hold what probes assume about arguments.
	standIns   map[standIn]*cell
	rigidTypes map[string]*typ
	// further, if it is not nil, gathers a probe of each local function.
	further *[]*probe
}

// Check infers the rows of a program, which may have had type errors, checks them and builds the manifest.
func Check(program *ir.Program, host Host) (*Result, diag.List) {
	a := newAnalysis(program, host)
	entries := make([]*row, len(program.Entries))
	for i, entry := range program.Entries {
		entries[i] = a.enter(entry)
	}
	probes := make([]*probe, len(program.Funcs))
	for i, fn := range program.Funcs {
		probes[i] = a.probe(fn, nil)
	}
	a.solve()

	a.checkBounds()
	a.checkHandlers()
	reaching := map[string]bool{}
	for _, entry := range entries {
		a.checkEntry(entry, reaching)
	}
	manifest, faults := boundary.Manifest(program, host.Signatures, slices.Sorted(maps.Keys(reaching)))
	a.errors.Add(faults...)
	return &Result{Manifest: manifest, Functions: a.summarise(probes)}, a.errors
}

func newAnalysis(program *ir.Program, host Host) *analysis {
	a := &analysis{
		program: program, host: host, typeBounded: map[view]bool{},
		standIns: map[standIn]*cell{}, rigidTypes: map[string]*typ{},
		typeTable: newTypeTable(program), valueGraph: newValueGraph(),
		frameTable: newFrameTable(), objectTable: newObjectTable(), handlerTable: newHandlerTable(),
	}
	a.effort = host.Effort
	a.addRuntimeObjects()
	return a
}

// enter returns the row of a whole run of an entry point.
func (a *analysis) enter(entry *ir.Entry) *row {
	run := a.rootScope(entry.Name)
	last := entry.Setup
	if entry.Setup != nil {
		run.call(callSite{fn: entry.Setup})
	}
	if entry.Func != nil {
		last = entry.Func
		run.call(callSite{fn: entry.Func, args: run.decodeAll(entry.Func.Params, nil, diag.Span{}), alsoDefaults: true})
	}
	if last != nil {
		run.runtimeMayCall(a.intern(last.Result), diag.Span{}, "jsonForm", "toString")
	}
	return run.row
}

// solve runs to the fixed point. Rows come last, because they never change where values flow.
func (a *analysis) solve() {
	for len(a.unvisited) > 0 || len(a.changedCells) > 0 {
		a.visitFrames()
		a.spreadValues()
	}
	a.spreadRows()
}

func takeFirst[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}
