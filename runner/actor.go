package runner

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/priority"
	"github.com/effc/effc/journal"
)

// Each call of an actor has a gateway of its own, as a run does, and is a run in the journal from its first host call on.
// Only the process lasts, and only while its calls end well.

// Step says what a Turn does.
type Step string

// The steps.
const (
	// Create runs the top-level code.
	Create Step = wire.CreateEntry
	// Upgrade restores state that another program has stored, and initialises the variables that it lacks.
	Upgrade Step = wire.WakeEntry
	// Call calls the request's entry point.
	Call Step = ""
)

// fuelPerStoredByte is added to the budget for restoring state, so that whatever could be saved can be restored.
const fuelPerStoredByte = 200

// Turn is what a call of an actor needs beyond its Request. Its functions may be called from any goroutine, and an
// *Error from one of them ends the call as it says.
type Turn struct {
	// Actor is the actor's name, for the evidence.
	Actor string
	Step  Step
	// State is what was stored last, and Discard names what an upgrade may drop of it.
	State   []byte
	Discard []string
	// Past is the journal of an earlier attempt at the call, or nil.
	Past *journal.Run
	Keeper

	// WakeFuel is set to what restoring the state took, if the call needed a new process.
	WakeFuel int64

	// saved is the state that the guest has sent, and unrecorded what it printed before its first host call.
	saved, unrecorded []byte
	held              atomic.Bool
}

// Keeper stores an actor on behalf of one Turn.
type Keeper interface {
	// Grant gives Request.Grant, once the call turns out to need a journal.
	Grant() ([]byte, error)
	// Hold comes before each write, and fails if the actor has another owner. From the first on, no other call may
	// change the state until this one has ended.
	Hold(run string) error
	// Commit stores the call's changes before its end is recorded. The state is nil if it has not changed.
	Commit(state []byte, result *Result) error
}

// Actor is the place of one actor's process. It is for one goroutine at a time.
type Actor struct {
	program *Program
	// guest is nil while there is no process.
	guest  *guest
	frames *wire.Reader
	terms  terms
	// frame is the room for a call's first frame.
	frame []byte
}

// terms is what is settled about a process when it starts.
type terms struct {
	memory int64
	level  effects.Confinement
	class  priority.Class
}

func termsOf(ctx context.Context, g *gateway) terms {
	return terms{g.budget.Memory, g.required(), priority.Of(ctx).Class}
}

// NewActor starts no process yet. The program must have been compiled as an actor.
func (p *Program) NewActor() *Actor { return &Actor{program: p} }

// Live reports whether the actor has a process.
func (a *Actor) Live() bool { return a.guest != nil }

// Stop ends the process, if there is one.
func (a *Actor) Stop() {
	if a.guest != nil {
		a.guest.discard()
		a.guest, a.frames = nil, nil
	}
}

// Tidy has the process give back the memory that its garbage takes. It does not wait for that.
func (a *Actor) Tidy() {
	if !a.Live() {
		return
	}
	// Only a guest that does not read could hold up the write.
	defer time.AfterFunc(startPatience, a.guest.kill).Stop()
	_ = a.guest.send(wire.Append(nil, wire.KindStart, 0, wire.Start{Entry: wire.TidyEntry})) // the next call notices a guest that has gone
}

// Take makes one call, in a new process if need be. It returns what Program.Run does.
func (a *Actor) Take(ctx context.Context, request Request, turn *Turn) (*Result, error) {
	request.turn = turn
	g, err := a.program.prepareTurn(ctx, request)
	if err != nil {
		return nil, err
	}
	if turn.Step != Call || a.Live() && (a.terms != termsOf(ctx, g) || a.guest.ended()) {
		a.Stop()
	}
	if turn.Step == Call && !a.Live() {
		if err := a.wake(ctx, g); err != nil {
			return nil, err
		}
	}
	if turn.Past != nil {
		if err := g.takeOver(ctx); err != nil {
			return nil, err
		}
	}
	result, err := oversee(ctx, g, a.attend)
	if err != nil {
		a.Stop()
	}
	return result, err
}

func (p *Program) prepareTurn(ctx context.Context, request Request) (*gateway, error) {
	if request.turn.Past != nil {
		return p.revive(ctx, request.turn.Past, request)
	}
	return p.prepare(ctx, request, request.ID)
}

// entryOf finds the entry point of a request.
func (p *Program) entryOf(request Request) (effects.Entry, error) {
	switch turn := request.turn; {
	case turn == nil:
		return p.entry(request.Entry)
	case turn.Step != Call:
		return effects.Entry{Name: string(turn.Step)}, nil
	}
	return p.callable(request.Entry)
}

func (p *Program) callable(name string) (effects.Entry, error) {
	calls := p.manifest.Actor.Calls
	if call, found := calls.Operation(name); found {
		return effects.Entry{Name: call.Name, Params: call.Params}, nil
	}
	var names []string
	for _, call := range calls.Operations {
		names = append(names, call.Name)
	}
	return effects.Entry{}, noEntry("actor", name, names)
}

// CheckCall refuses a call that the actor's program could not take.
func (p *Program) CheckCall(entry string, input []byte, budget effects.Budget) error {
	_, err := p.startOf(Request{Entry: entry, Input: input, turn: new(Turn)}, budget)
	return err
}

// wake gives the actor a process with its stored state, ahead of a call. Nothing may be asked of the host meanwhile.
func (a *Actor) wake(ctx context.Context, call *gateway) error {
	turn, budget := call.request.turn, call.budget
	budget.Children, budget.Calls = 0, 0
	budget.Fuel = max(budget.Fuel, budget.Fuel+fuelPerStoredByte*int64(len(turn.State))) // unless that overflows
	request := Request{Policy: effects.Policy{Budget: budget, Confinement: call.required()}, Output: io.Discard, turn: &Turn{Step: Upgrade, State: turn.State}}
	g, err := a.program.prepare(ctx, request, "")
	if err != nil {
		return err
	}
	result, err := oversee(ctx, g, a.attend)
	if result != nil {
		turn.WakeFuel = result.Usage.Fuel
	}
	if err != nil {
		a.Stop()
		return &WakeError{err}
	}
	return nil
}

// WakeError says that an actor's state could not be restored, so the call was not begun.
type WakeError struct{ Cause error }

// Error says why the actor could not be woken.
func (e *WakeError) Error() string { return "the actor could not be woken: " + e.Cause.Error() }

// Unwrap gives the *Error or *InputError of the attempt.
func (e *WakeError) Unwrap() error { return e.Cause }

// begin hands a call to the process, which it starts if there is none. The process is killed if the context ends.
func (a *Actor) begin(ctx context.Context, g *gateway) (err error) {
	if a.Live() {
		a.guest.bind(ctx)
		a.frame = wire.Append(a.frame[:0], wire.KindStart, 0, *g.start)
		_ = a.guest.send(a.frame) // a guest that has gone is noticed by the reader
		if cap(a.frame) > wire.MaxText {
			a.frame = nil
		}
		return nil
	}
	if a.guest, err = g.launch(ctx); err != nil {
		return err
	}
	a.frames, a.terms = wire.NewReader(a.guest.conn), termsOf(ctx, g)
	if turn := g.request.turn; turn.Step == Upgrade {
		frames := wire.Append(nil, wire.KindState, 0, wire.Raw(strings.Join(turn.Discard, "\n")))
		_ = a.guest.send(wire.Append(frames, wire.KindState, 0, wire.Raw(turn.State))) // likewise
	}
	return nil
}

// attend keeps the process only if the call has returned, with nothing left in flight.
func (a *Actor) attend(ctx context.Context, cancel context.CancelFunc, g *gateway) ([]byte, error) {
	if err := a.begin(ctx, g); err != nil {
		return nil, err
	}
	guest := a.guest
	g.open(ctx, guest.conn, a.frames)
	reported := g.awaitEnd(ctx, guest)
	if reported && g.end.Ending == wire.Returned && g.inFlight.Load() == 0 && guest.unbind() {
		cancel()
		end, refusal := g.close()
		if refusal != nil {
			return nil, refusal
		}
		return g.conclude(end)
	}
	a.guest, a.frames = nil, nil
	if _, err := windUp(ctx, cancel, guest, g, reported); err != nil {
		return nil, err
	}
	return nil, violationf("it returned with calls in flight")
}

// Ending makes the error with which a Keeper, or a handler that is effects.Staging, ends a call.
func Ending(status Status, budget effects.Resource, cause error) *Error {
	return &Error{Status: status, Budget: string(budget), Message: cause.Error(), cause: cause}
}
