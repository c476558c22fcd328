package effc

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

// turn is one call of an actor, with all that it has changed so far.
type turn struct {
	*activation
	runner.Turn
	storedCall storedCall
	ctx        context.Context
	program    *Program
	config     runConfig
	request    runner.Request
	// detach keeps the caller from cancelling the call.
	detach func() bool

	// mutex guards the rest, and the activation's record, while handlers may run.
	mutex   sync.Mutex
	next    change
	changed bool
	// staged counts the bytes that the script has added to the commit.
	staged int
	// reachable holds the actors that the call has sent to.
	reachable   map[string]bool
	over, wrote bool
}

type turnKey struct{}

// loadProgram gives the stored program, whose signer the host must trust.
func (a *activation) loadProgram(ctx context.Context) error {
	if a.program != nil {
		return nil
	}
	digest := a.record.program
	program, err := a.host.cached(ctx, programKey{ofActor, digest}, func(ctx context.Context) (*Program, error) {
		body, err := a.system.store.Program(ctx, digest)
		if err != nil {
			return nil, withStatus(StatusInternal, fmt.Errorf("cannot read its program: %s", err.Error()))
		}
		return a.host.Load(ctx, body)
	})
	if err != nil {
		return &runner.WakeError{Cause: err}
	}
	if hash, err := program.Hash(); err != nil || a.host.actorKey(hash) != digest || program.built.Manifest.Actor == nil {
		return &runner.WakeError{Cause: withStatus(StatusUnverified, errors.Join(errors.New("its program has been changed"), err, program.Close()))}
	}
	a.setProgram(program, program.loaded.NewActor())
	return nil
}

func (a *activation) call(ctx context.Context, call storedCall, input json.RawMessage, config runConfig) (*Result, error) {
	if err := a.loadProgram(ctx); err != nil {
		return nil, err
	}
	return a.newTurn(call, a.program, config).begin(ctx, input)
}

func (a *activation) install(ctx context.Context, step runner.Step, program *Program, config runConfig) (*Result, error) {
	grant, err := a.record.Grant.replaced(program, config.grant)
	if err != nil {
		return nil, err
	}
	call := storedCall{Step: step, Grant: &grant, Discard: config.discard, Sent: config.session.Labels()}
	for _, alarm := range a.record.Alarms {
		if err := program.loaded.CheckCall(alarm.Entry, alarm.Input, a.host.policy.Budget); err != nil {
			return nil, invalidf("the alarm %q could not ring under the new program: %w", alarm.Name, err)
		}
	}
	return a.newTurn(call, program, config).begin(ctx, nil)
}

func (a *activation) newTurn(call storedCall, program *Program, config runConfig) *turn {
	t := &turn{activation: a, storedCall: call, program: program, config: config, next: a.newChange()}
	t.Turn = runner.Turn{Actor: a.name, Step: call.Step, State: a.record.state, Discard: call.Discard, Keeper: t}
	t.config.turn, t.config.entry = t, call.Entry
	if a.record.version == 0 {
		t.next.ID, t.next.Scope = rand.Text(), a.host.tenant.Name
	}
	t.next.Alarms = withoutAlarm(t.next.Alarms, call.Alarm)
	return t
}

// begin takes a new call.
func (t *turn) begin(ctx context.Context, input json.RawMessage) (_ *Result, err error) {
	if t.request, err = t.program.request(t.config); err == nil {
		t.request.Input = input
		err = t.startMarks(ctx, &t.request)
	}
	if call := t.storedCall; err != nil && call.awaitsRecord() && (!is[Diagnostics](err) || len(call.Sent)+len(call.After) == 0) {
		// The contract stands in the way of every call, and may be mended, so this one is kept.
		err = &runner.WakeError{Cause: err}
	}
	if err != nil {
		return t.conclude(ctx, nil, err)
	}
	return t.take(ctx)
}

// take runs the call once it has a process and its scope's leave.
func (t *turn) take(ctx context.Context) (*Result, error) {
	// Until it has begun a write, the call ends with the caller's context. It always ends with the host.
	callerCtx := ctx
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(t.host.life.alive, func() { cancel(ErrClosed) })()
	t.detach = context.AfterFunc(callerCtx, func() { cancel(context.Cause(callerCtx)) })
	defer t.detach()
	if t.Past != nil {
		t.detach()
	} else if callerCtx.Err() != nil {
		return nil, callerCtx.Err()
	}
	budget := t.request.Policy.Budget
	if err := t.settleIn(ctx, budget.Memory); err != nil {
		return nil, err
	}
	ticket, err := t.host.admit(ctx, admission.Need{Kind: admission.Run, Fuel: budget.Fuel, Accepted: t.config.accepted})
	if err != nil {
		return nil, err
	}
	result, err := t.run(ticket.Context(t.host.workContext(ctx)))
	fuel := t.WakeFuel
	if result != nil {
		fuel += result.Usage.Fuel
	}
	ticket.Release(fuel)
	t.untidy += fuel
	return t.conclude(ctx, result, err)
}

func (t *turn) run(ctx context.Context) (result *Result, err error) {
	process := t.process
	if t.Step != runner.Call {
		t.setProgram(nil, nil)
		process = t.program.loaded.NewActor()
	}
	if t.program.maySpawn() {
		var endFamily func() []Write
		ctx, endFamily = withFamily(ctx, t.config.grant)
		defer func() {
			if inherited := endFamily(); result != nil {
				result.Writes = append(result.Writes, inherited...)
			}
		}()
	}
	t.ctx, t.request.Decider = context.WithValue(ctx, turnKey{}, t), effects.NewDecider(t.request.Policy)
	result, err = process.Take(t.ctx, t.request, &t.Turn)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.over = true; t.Step != runner.Call && err == nil {
		t.narrowing = nil
		t.setProgram(t.program.hold(), process)
		t.rememberProgram(ctx)
	}
	return result, err
}

// rememberProgram saves loading from the store a program that the host has at hand.
func (t *turn) rememberProgram(ctx context.Context) {
	key := programKey{ofActor, t.record.program}
	if kept, err := t.host.cached(ctx, key, func(context.Context) (*Program, error) { return t.program.hold(), nil }); err == nil {
		_ = kept.Close() // the cache has its own
	}
}

// conclude stores what must be known of a call that has not committed.
func (t *turn) conclude(ctx context.Context, result *Result, err error) (*Result, error) {
	if err == nil || !t.known {
		if t.known && t.wrote {
			t.schedule()
		}
		return result, err
	}
	switch status := StatusOf(err); {
	case status == StatusWaiting && t.host.journal != nil && result != nil:
		if unsaved := t.markPending(result.RunID); unsaved != nil {
			result.Status, result.Pending = StatusOf(unsaved), nil
			return result, unsaved
		}
		return result, err
	case status == StatusCancelled || status == StatusBusy || errors.Is(err, ErrClosed) || is[*runner.WakeError](err),
		errors.Is(err, journal.ErrConflict), status == StatusInternal && t.record.Pending == nil:
		return result, err // nothing was the call's own fault, so it is made or resumed later
	}
	failed := t.newChange()
	learned := t.Step == runner.Call && t.keepLabels(&failed)
	t.storedCall.Input = cmp.Or(t.storedCall.Input, shownInput(t.request.Input))
	return result, cmp.Or(t.fail(ctx, &failed, t.storedCall, result, err, learned, t.Past != nil), err)
}

func withoutAlarm(alarms []storedAlarm, name string) []storedAlarm {
	if at := slices.IndexFunc(alarms, func(a storedAlarm) bool { return a.Name == name }); at >= 0 {
		return slices.Concat(alarms[:at], alarms[at+1:])
	}
	return alarms
}
