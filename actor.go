package effc

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/runner"
)

// MaxActorName bounds the bytes of an actor's name and of an idempotency key.
const MaxActorName = 256

var (
	// ErrActorExists is the error for creating an actor under a name that is taken.
	ErrActorExists = errors.New("an actor of that name exists already")
	// ErrKeyReused is the error for a call whose idempotency key an earlier, different call has had.
	ErrKeyReused = errors.New("has been used for another entry point or input")
	// ErrActorWaiting says that a call was not begun, because an earlier one waits for a person. The result's Pending
	// says for what.
	ErrActorWaiting = errors.New("the actor waits for an earlier call to be approved or settled")
)

// Actor names a script whose top-level state lasts between calls. It holds nothing itself, so it needs no closing, and
// is safe for concurrent use. Calls take turns.
//
// While the actor is live in another host, whatever would change it fails with an *actor.OwnedError. If it does not
// exist, the error wraps actor.ErrNotFound. A result is never nil.
type Actor struct {
	host *Host
	name string
}

// Actor gives the host's or the scope's actor of a name, which need not exist yet.
func (h *Host) Actor(name string) *Actor { return &Actor{h, name} }

// OpenActor creates an actor unless there is one of that name, which then keeps its own program.
func (h *Host) OpenActor(ctx context.Context, name string, program *Program, options ...RunOption) (*Actor, error) {
	a := h.Actor(name)
	if record, err := a.read(ctx); err == nil && len(record.state) > 0 {
		return a, nil
	}
	if _, err := a.Create(ctx, program, options...); err != nil && !errors.Is(err, ErrActorExists) {
		return nil, err
	}
	return a, nil
}

// Actors gives, in order, the first names of the host's or the scope's actors that come after the given one.
func (h *Host) Actors(ctx context.Context, after string, limit int) ([]string, error) {
	if h.actors == nil {
		return nil, errNoActors
	}
	prefix := h.actorKey("")
	names, err := h.actors.store.Names(ctx, prefix, prefix+after, max(limit, 0))
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], prefix)
	}
	return names, err
}

var errNoActors = invalidf("the host keeps no actors; give it effc.WithActors")

// Name is the name that the actor was given.
func (a *Actor) Name() string { return a.name }

// Create runs the top-level code of a program that was compiled AsActor, and stores its state. If that fails there is
// no actor. A contract, a lease, a budget or a context among the options holds for all that the actor ever does.
func (a *Actor) Create(ctx context.Context, program *Program, options ...RunOption) (*Result, error) {
	return a.install(ctx, runner.Create, program, newRunConfig(options))
}

// Upgrade gives the actor another program, which takes over its state by name. It runs the initialisers of the
// variables that are new, and no other top-level code. If any stored data would be lost, it fails and changes nothing;
// see Discarding. Each of a contract, leases, a budget and a context among the options replaces the actor's.
func (a *Actor) Upgrade(ctx context.Context, program *Program, options ...RunOption) (*Result, error) {
	return a.install(ctx, runner.Upgrade, program, newRunConfig(options))
}

func (a *Actor) install(ctx context.Context, step runner.Step, program *Program, config runConfig) (*Result, error) {
	switch {
	case program == nil || program.host != a.host:
		return neverNil(nil, invalidf("an actor needs a program of its own host or scope"))
	case program.built.Manifest.Actor == nil:
		return neverNil(nil, invalidf("the program is no actor's; compile it with effc.AsActor, `build --actor` or `/v1/compile?actor=true`"))
	}
	return a.with(ctx, config, func(ctx context.Context, live *activation) (*Result, error) {
		if step == runner.Create && len(live.record.state) > 0 {
			return nil, a.about(ErrActorExists)
		}
		if blocked, err := live.catchUp(ctx, config, ""); err != nil {
			return blocked, err
		}
		if exists := live.record.version > 0; exists && step == runner.Create {
			return nil, a.about(ErrActorExists)
		} else if !exists && step == runner.Upgrade {
			return nil, a.about(actor.ErrNotFound)
		}
		return live.install(ctx, step, program, config)
	})
}

// Call calls an `export fun`, with input as for Program.Run and a budget of its own. What it changes of the actor's
// variables, storage, alarms and messages is stored together before it returns, or not at all if it fails.
//
// Once it has begun a write of the host's, the context can no longer cancel it.
func (a *Actor) Call(ctx context.Context, entry string, input any, options ...RunOption) (*Result, error) {
	config := newRunConfig(options)
	encoded, err := encodeInput(input)
	if err != nil {
		return neverNil(nil, invalidf("bad input: %w", err))
	}
	return a.with(ctx, config, func(ctx context.Context, live *activation) (*Result, error) {
		if blocked, err := live.catchUp(ctx, config, config.key); err != nil {
			return blocked, err
		}
		if live.record.version == 0 {
			return nil, a.about(actor.ErrNotFound)
		}
		call := storedCall{Entry: entry, Key: config.key, Sent: config.session.Labels()}
		if call.Key != "" {
			call.Request = requestDigest(entry, encoded)
			if result, err := live.recall(ctx, call); result != nil || err != nil {
				return result, err
			}
		}
		return live.call(ctx, call, encoded, config)
	})
}

// Resume goes on with the call that has been waiting, or whose host died, and gives its result. The host does that by
// itself too, a little later. If there is no such call, the result is empty.
func (a *Actor) Resume(ctx context.Context, options ...RunOption) (*Result, error) {
	config := newRunConfig(options)
	return a.with(ctx, config, func(ctx context.Context, live *activation) (*Result, error) {
		switch {
		case live.record.version == 0:
			return nil, a.about(actor.ErrNotFound)
		case live.record.Pending == nil:
			return nil, nil
		}
		return live.resume(ctx, config, true)
	})
}

// Sleep has the actor give up its process and its lease now, once the calls before have ended.
func (a *Actor) Sleep(ctx context.Context) error {
	if err := a.check(); err != nil {
		return err
	}
	live, err := a.host.actors.enter(ctx, a.host, a.name)
	if err == nil {
		live.vacate()
		live.leave()
	}
	return err
}

// Delete removes the actor with its state, storage, alarms and messages. The evidence of its calls stays in the journal.
func (a *Actor) Delete(ctx context.Context) error {
	_, err := a.with(ctx, runConfig{}, func(ctx context.Context, live *activation) (*Result, error) {
		if live.record.version == 0 {
			return nil, a.about(actor.ErrNotFound)
		}
		pending := live.record.Pending
		err := live.delete(ctx)
		if err == nil && pending != nil {
			live.endRun(ctx, pending.Run, "its actor was deleted")
		}
		return nil, err
	})
	return err
}

// with does some work in the actor's turn, and as its owner.
func (a *Actor) with(ctx context.Context, config runConfig, work func(context.Context, *activation) (*Result, error)) (*Result, error) {
	if err := errors.Join(a.check(), withStatus(StatusInvalid, config.fault)); err != nil {
		return neverNil(nil, err)
	}
	leave, err := a.host.life.join()
	if err != nil {
		return neverNil(nil, err)
	}
	defer leave()
	live, err := a.host.actors.enter(ctx, a.host, a.name)
	if err != nil {
		return neverNil(nil, err)
	}
	defer live.leave()
	if err := live.own(ctx); err != nil {
		return neverNil(nil, err)
	}
	return neverNil(config.session.sees(work(ctx, live)))
}

func (a *Actor) check() error {
	if a.host.actors == nil {
		return errNoActors
	}
	return withStatus(StatusInvalid, checkActorName("an actor's name", a.name))
}

func checkActorName(what, name string) error {
	if name == "" || len(name) > MaxActorName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%s is text of 1 to %d bytes, without control characters", what, MaxActorName)
	}
	return nil
}

func (a *Actor) about(err error) error {
	return withStatus(StatusInvalid, fmt.Errorf("%q: %w", a.name, err))
}

// actorKey is an actor's name in the store, which a host shares with its scopes.
func (h *Host) actorKey(name string) string { return h.actorPrefix + "/" + name }
