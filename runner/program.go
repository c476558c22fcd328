// Package runner runs a built script in a process of its own, and stands between that process and the host.
//
// Each run gets a new guest, which go-plugin's client starts then or has started in advance.
// One goroutine, the gateway, reads the guest's frames and
// trusts none of them. The goroutine that called Run only waits: for the gateway, the wall budget or the context.
// Whichever comes first, it then kills and reaps the guest, and collects what the gateway has recorded.
//
// A run is resumed, or replayed, by starting a new guest and giving it the answers in its journal, in their order.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/journal"
)

// ErrClosed is the error for running a Program after Close.
var ErrClosed = errors.New("the program is closed")

// Program is a script that is ready to run any number of times. It is safe for concurrent use.
type Program struct {
	manifest   *effects.Manifest
	shape      artifact.Shape
	executable *executable
	supply     *Supply
	// least is the confinement of every run, whatever its policy.
	least effects.Confinement
	// operations holds the manifest's operations by their qualified names.
	operations map[string]*operation
	prints     bool
	entryTypes *effects.Schema
	// sources maps the base names of the script's files to their names.
	sources map[string]string
	built   *artifact.Artifact
	digest  func() (string, error)
}

// operation is a host operation as the script was built against it.
type operation struct {
	effects.Operation
	types *effects.Schema
}

// Load makes a private copy of an artifact's binary, which every run then executes.
func Load(built *artifact.Artifact) (*Program, error) {
	return NewSupply(nil, PoolLimits{}).Load(built, effects.OwnProcess)
}

// Load is the function Load for a program whose processes come from the supply, and have at least some confinement.
func (s *Supply) Load(built *artifact.Artifact, least effects.Confinement) (*Program, error) {
	if err := errors.Join(built.Runnable(), built.Manifest.Validate()); err != nil {
		return nil, &Error{Status: Unverified, Message: err.Error()}
	}
	p := &Program{manifest: built.Manifest, shape: built.Shape, entryTypes: effects.NewSchema(built.Manifest.Types)}
	p.built, p.digest = built, sync.OnceValues(built.Digest)
	p.supply, p.least = s, least
	p.indexOperations()
	p.sources = map[string]string{}
	for _, source := range built.Sources {
		p.sources[filepath.Base(source.Name)] = source.Name
	}
	var err error
	if p.executable, err = newExecutable(built.Binary); err != nil {
		return nil, &Error{Status: Internal, Message: "cannot keep the script's binary: " + err.Error()}
	}
	return p, nil
}

func (p *Program) indexOperations() {
	listed := map[string]bool{}
	for _, name := range p.manifest.Effects {
		listed[name] = true
	}
	p.prints = listed[effects.ConsoleWrite]
	p.operations = map[string]*operation{}
	for _, signature := range p.manifest.Signatures {
		types := effects.NewSchema(signature.Types)
		for _, declared := range signature.Operations {
			if name := effects.Qualify(signature.Name, declared.Name); listed[name] {
				p.operations[name] = &operation{declared, types}
			}
		}
	}
}

// Close frees the binary, and the guests that wait for a run. Runs that have started go on.
func (p *Program) Close() error {
	p.executable.over.Store(true)
	p.supply.drop(p)
	return p.executable.close()
}

// Digest names the artifact in contracts and in evidence.
func (p *Program) Digest() (string, error) {
	digest, err := p.digest()
	return "sha256:" + digest, err
}

// Request is what one run needs.
type Request struct {
	// ID names a new run. The default is a fresh name.
	ID string
	// Entry names the entry point. The default is the manifest's first.
	Entry string
	// Input is an object that fills the entry's parameters. It may be empty.
	Input    json.RawMessage
	Handlers []effects.Handler
	Policy   effects.Policy
	// Decider keeps the accounts of a child run, and Parent is the key of the call that started it.
	Decider *effects.Decider
	Parent  string
	// Dialogue, if it is not nil, is what the run goes on with.
	Dialogue *Dialogue
	// Marks follows the run's labels. It must be set if the policy has any.
	Marks *effects.Marks
	// Output receives the script's output as it is written. If it is nil, Result.Output holds it all. No write to
	// it or to Trace starts after Run returns, but one that blocks is left behind.
	Output io.Writer
	// Trace receives the lines of a script that was compiled with tracing. It may be nil.
	Trace io.Writer

	// Journal records the run, unless it is nil. By says who authorised the run, and Grant and Note are kept for
	// whoever resumes it.
	Journal     *journal.Journal
	By          string
	Grant, Note json.RawMessage
	// Storage is the tenant's account, which the evidence is charged to as well. It may be nil.
	Storage *effects.TenantStorage
	// Ask approves calls while the run goes on. If it is nil, a call that needs approval suspends the run.
	Ask func(context.Context, journal.Pending) (bool, error)
	// Announce, which may be nil, is told of each call that a run waits for live, since it cannot be suspended.
	Announce func(journal.Pending)

	// turn is set for a call of an actor.
	turn *Turn
}

// Run runs the script once, in a new process, which has been killed when Run returns.
//
// The error is an *InputError or an *Error, which wraps the error of a context that ended. The result is nil if the
// request was refused before a process started; otherwise it tells what happened before the error.
func (p *Program) Run(ctx context.Context, request Request) (*Result, error) {
	g, err := p.prepare(ctx, request, cmp.Or(request.ID, journal.NewRunID()))
	if err != nil {
		return nil, err
	}
	if g.turn != nil {
		if err := g.restoreMarks(request.Dialogue.answered); err != nil {
			return nil, err
		}
	}
	if err := g.begin(ctx); err != nil {
		return nil, err
	}
	return supervise(ctx, g)
}

func (p *Program) prepare(ctx context.Context, request Request, id string) (*gateway, error) {
	if request.Marks == nil && request.Policy.HasLabels() {
		return nil, &Error{Status: Unverified, Message: "the policy has labels, and the script has not been proved under them"}
	}
	g := newGateway(p, request, id)
	_, err := p.supply.launcherFor(g.required())
	if err != nil {
		return nil, err
	}
	if g.start, err = p.startOf(request, g.budget); err != nil {
		return nil, err
	}
	// An actor's call may never need its handlers.
	if turn := request.turn; turn == nil || turn.Past != nil {
		if g.bindings, err = p.bind(request); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, stopped(ctx)
	}
	return g, nil
}

func (p *Program) startOf(request Request, budget effects.Budget) (*wire.Start, error) {
	if err := budget.Validate(); err != nil {
		return nil, &InputError{err}
	}
	entry, err := p.entryOf(request)
	if err != nil {
		return nil, &InputError{err}
	}
	input := bytes.TrimSpace(bytes.TrimPrefix(request.Input, []byte("\uFEFF")))
	if int64(len(input)) > messageLimit(budget) {
		return nil, exhausted(wire.BudgetMessage, budget)
	}
	if len(input) == 0 || string(input) == "null" {
		input = []byte("{}")
	}
	if err := p.entryTypes.CheckInput(input, entry.Params); err != nil {
		return nil, badInput(err)
	}
	return &wire.Start{
		Fuel: budget.Fuel, Memory: budget.Memory, Stack: stackLimit(budget), Output: budget.Output,
		Message: messageLimit(budget), Entry: entry.Name, Input: input,
	}, nil
}

func (p *Program) entry(name string) (effects.Entry, error) {
	var names []string
	for _, entry := range p.manifest.Entries {
		if name == "" || entry.Name == name {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return effects.Entry{}, noEntry("script", name, names)
}

func noEntry(owner, name string, names []string) error {
	return fmt.Errorf("the %s has no entry point %.200q; it has %s", owner, name, cmp.Or(strings.Join(names, ", "), "none"))
}

// binding is an allowed operation with this run's handler for it.
type binding struct {
	*operation
	handler effects.Handler
	// These are the word of today's handler, not of the one that the script was built against.
	readOnly, idempotent, stateful, staged bool
}

// bind finds the handler of each operation that is in the manifest and allowed. A later handler of an effect hides
// an earlier one.
func (p *Program) bind(request Request) (map[string]binding, error) {
	handlers := map[string]effects.Handler{}
	for _, handler := range request.Handlers {
		handlers[handler.Signature().Name] = handler
	}
	bindings := make(map[string]binding, len(p.operations))
	for _, built := range p.manifest.Signatures {
		needed := built.Filter(func(op effects.Operation) bool {
			name := effects.Qualify(built.Name, op.Name)
			return p.operations[name] != nil && request.Policy.Allows(name) && name != effects.ConsoleWrite
		})
		var offered effects.Signature
		handler := handlers[built.Name]
		if handler != nil {
			offered = handler.Signature()
		}
		if err := offered.Provides(needed); err != nil {
			return nil, &Error{Status: Unverified, Message: "the script was built for other handlers: " + err.Error()}
		}
		_, staged := handler.(effects.Staging)
		for _, op := range needed.Operations {
			name := effects.Qualify(built.Name, op.Name)
			today, _ := offered.Operation(op.Name)
			bindings[name] = binding{p.operations[name], handler, today.ReadOnly, today.Idempotent, offered.Stateful, staged}
		}
	}
	return bindings, nil
}
