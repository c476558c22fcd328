package service

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/actor"
	"github.com/effc/effc/journal"
)

// ActorCall asks for one call of an actor.
type ActorCall struct {
	Grant
	Entry string
	Input json.RawMessage
	// IdempotencyKey makes the call act once however often it is sent. With one, the service itself sends it again if
	// the actor's worker stops answering.
	IdempotencyKey string
}

type actorStep string

const (
	createActor  actorStep = "create"
	upgradeActor actorStep = "upgrade"
	callActor    actorStep = "call"
	resumeActor  actorStep = "resume"
	deleteActor  actorStep = "delete"
)

// actorWork is what an actor's owner is asked to do.
type actorWork struct {
	Step       actorStep `json:"step"`
	Tenant     string    `json:"tenant"`
	Name       string    `json:"name"`
	Order      order     `json:"order"`
	Key        string    `json:"key,omitempty"`
	Discarding []string  `json:"discarding,omitempty"`
	Terms      string    `json:"terms,omitempty"`
}

// repeatable reports whether doing the work twice is the same as doing it once.
func (w *actorWork) repeatable() bool { return w.Key != "" || w.Step == resumeActor }

// CreateActor runs a script's top-level code and stores its state. The grant holds for all that the actor ever does.
// An artifact must have been compiled with effc.AsActor.
func (t *Tenant) CreateActor(ctx context.Context, name string, code Code, grant Grant) (*Run, error) {
	return t.install(ctx, actorWork{Step: createActor, Name: name, Order: newOrder(code, "", nil, grant)})
}

// UpgradeActor gives an actor another program, as effc.Actor.Upgrade does.
func (t *Tenant) UpgradeActor(ctx context.Context, name string, code Code, grant Grant, discarding []string) (*Run, error) {
	return t.install(ctx, actorWork{Step: upgradeActor, Name: name, Order: newOrder(code, "", nil, grant), Discarding: discarding})
}

func (t *Tenant) install(ctx context.Context, work actorWork) (*Run, error) {
	if err := t.checkCode(ctx, work.Order); err != nil {
		return nil, err
	}
	return t.dispatch(ctx, work)
}

// CallActor makes a call wherever the actor is live. While an earlier call waits for a person, it is not begun, and
// fails with ErrConflict.
func (t *Tenant) CallActor(ctx context.Context, name string, call ActorCall) (*Run, error) {
	return t.dispatch(ctx, actorWork{Step: callActor, Name: name, Order: newOrder(Code{}, call.Entry, call.Input, call.Grant), Key: call.IdempotencyKey})
}

// DeleteActor removes an actor with all that it has stored.
func (t *Tenant) DeleteActor(ctx context.Context, name string) error {
	run, err := t.dispatch(ctx, actorWork{Step: deleteActor, Name: name})
	switch {
	case err != nil || run.Error == nil:
		return err
	case run.Status == effc.StatusInvalid:
		return errorf(ErrInvalid, "%s", *run.Error)
	}
	return errorf(ErrUnavailable, "%s", *run.Error)
}

// InspectActor reads an actor from the store. Live is about this process alone.
func (t *Tenant) InspectActor(ctx context.Context, name string) (*effc.ActorInfo, error) {
	info, err := t.host.Actor(name).Inspect(ctx)
	if effc.StatusOf(err) == effc.StatusInvalid && !errors.Is(err, actor.ErrNotFound) {
		return nil, &kindError{err, ErrInvalid}
	}
	return info, ofStore(err)
}

// Actors gives, in order, the first names of the tenant's actors that come after the given one.
func (t *Tenant) Actors(ctx context.Context, after string, limit int) ([]string, error) {
	names, err := t.host.Actors(ctx, after, limit)
	return append([]string{}, names...), ofStore(err)
}

// resumeCall spares an actor's call that has been answered the wait for its owner's next poll.
func (t *Tenant) resumeCall(ctx context.Context, id string) {
	evidence, err := t.journal().Read(ctx, id)
	if err != nil || evidence.Start().Actor == "" || !evidence.Resumable() || evidence.End == nil {
		return
	}
	go func() { _, _ = t.dispatch(t.running, actorWork{Step: resumeActor, Name: evidence.Start().Actor}) }()
}

// perform does the work in this process, unless another owns the actor.
func (t *Tenant) perform(ctx context.Context, work *actorWork) actorReply {
	result, err := t.step(ctx, work)
	if owned, elsewhere := errors.AsType[*actor.OwnedError](err); elsewhere {
		return actorReply{Owner: owned.Owner}
	}
	switch refusal := t.busy(err); {
	case refusal != nil:
		return actorReply{Busy: refusal}
	case errors.Is(err, actor.ErrNotFound), errors.Is(err, ErrNotFound):
		return actorReply{Missing: err.Error()}
	case errors.Is(err, effc.ErrKeyReused):
		return actorReply{Conflict: keyReused}
	case errors.Is(err, effc.ErrActorExists), errors.Is(err, effc.ErrActorWaiting):
		return actorReply{Conflict: err.Error()}
	case errors.Is(err, actor.ErrFenced), errors.Is(err, journal.ErrConflict), errors.Is(err, effc.ErrClosed):
		return actorReply{Interrupted: err.Error()}
	}
	run := newRun("", result, err)
	t.counters.with(func(s *Stats) { s.ActorCalls, s.Fuel = s.ActorCalls+1, s.Fuel+run.Usage.Fuel })
	return actorReply{Run: run, Repeated: result != nil && result.Repeated}
}

func (t *Tenant) step(ctx context.Context, work *actorWork) (*effc.Result, error) {
	target := t.host.Actor(work.Name)
	switch work.Step {
	case resumeActor:
		return target.Resume(ctx)
	case deleteActor:
		return nil, target.Delete(ctx)
	default:
	}
	options, err := t.actorOptions(ctx, work)
	if err != nil {
		return nil, err
	}
	if work.Step == callActor {
		return target.Call(ctx, work.Order.Entry, work.Order.Input, options...)
	}
	program, err := t.program(ctx, work.Order, effc.AsActor())
	if err != nil {
		return nil, err
	}
	defer program.Close()
	if work.Step == createActor {
		return target.Create(ctx, program, options...)
	}
	return target.Upgrade(ctx, program, append(options, effc.Discarding(work.Discarding...))...)
}

func (t *Tenant) actorOptions(ctx context.Context, work *actorWork) ([]effc.RunOption, error) {
	imposed, err := t.termsOf(ctx, work.Terms)
	if err != nil {
		return nil, err
	}
	options, err := work.Order.options()
	if work.Key != "" {
		options = append(options, effc.WithIdempotencyKey(work.Key))
	}
	// Any budget replaces the actor's own in an upgrade, so the relay's alone would lift that.
	if work.Step == upgradeActor && len(work.Order.Budget) == 0 {
		return slices.Concat(imposed.contract, options), err
	}
	return slices.Concat(imposed.contract, imposed.budget, options), err
}
