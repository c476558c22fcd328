package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

// actorKind is the kind of handler in a contract, and the effect's name where WithActors provides it.
const actorKind = "actor"

// The limits of the effect.
const (
	maxItemKey   = 400
	maxListed    = 1000
	maxAlarms    = 100
	maxAlarmWait = 100 * 365 * 24 * time.Hour
	maxOutbox    = 10_000
	// letterReserve is the room in a message for all but its input.
	letterReserve = 16 << 10
)

type (
	itemArgs struct{ Key string }
	getArgs  struct {
		Key string
		TypeArgument
	}
	putArgs struct {
		Key   string
		Value json.RawMessage
	}
	keysArgs struct {
		Prefix string `json:"prefix,omitempty"`
		After  string `json:"after,omitempty"`
		Limit  int    `json:"limit,omitempty" doc:"At most 1000, which is the default."`
	}
	alarmArgs struct {
		Entry       string
		DelayMillis int64
		Input       json.RawMessage `json:"input,omitempty" doc:"The entry point's arguments, by name."`
		Name        string          `json:"name,omitempty" doc:"The default is the entry point's."`
	}
	cancelArgs struct{ Name string }
	sendArgs   struct {
		To, Entry string
		Input     json.RawMessage `json:"input,omitempty" doc:"The entry point's arguments, by name."`
	}
	nothing = struct{}
)

// actorEffect serves whichever actor's call its context belongs to.
type actorEffect struct{ Handler }

// StagesWrites implements effects.Staging.
func (actorEffect) StagesWrites() {}

func provideActorEffect(setup effects.Setup) (Handler, error) {
	return newActorEffect(setup.Effect), setup.Settings.Decode(new(nothing))
}

func newActorEffect(name string) Handler {
	return actorEffect{Effect(name,
		Doc("The actor that is being called. What it changes takes effect only if the call succeeds."),
		Op("name", inTurn((*turn).ownName), ReadOnly(), Doc("The actor's own name.")),
		Op("sender", inTurn((*turn).sender), ReadOnly(), Doc("The actor whose message this call is, or null.")),
		Op("get", inTurn((*turn).get), ReadOnly(), Doc("What is stored under a key, or null.")),
		Op("put", inTurn((*turn).put), Doc("Stores a value under a key.")),
		Op("delete", inTurn((*turn).remove), Doc("Removes a key.")),
		Op("keys", inTurn((*turn).keys), ReadOnly(), Doc("The first keys that have a prefix and come after a key, in order.")),
		Op("setAlarm", inTurn((*turn).setAlarm), Doc("Has an entry point called once, later. It replaces an alarm of the same name.")),
		Op("cancelAlarm", inTurn((*turn).cancelAlarm), Doc("Removes an alarm, and says whether there was one.")),
		Op("send", inTurn((*turn).send), Doc("Has an entry point of an actor called once, after this call. Messages to one actor keep their order.")),
	)}
}

// provideActors adds the effect, unless the contract has named it.
func (h *Host) provideActors(config *actorConfig) error {
	if config == nil || slices.ContainsFunc(h.handlers, isActorEffect) {
		return nil
	}
	return h.add(newActorEffect(actorKind))
}

func isActorEffect(handler Handler) bool {
	_, ok := handler.(actorEffect)
	return ok
}

// staging is the circumstances of one operation.
type staging struct {
	context.Context
	at   time.Time
	sent Labels
	// again says that the operation has been answered before, and is only staged anew.
	again bool
}

type restagedKey struct{}

func inTurn[A, R any](perform func(*turn, staging, A) (R, error)) func(context.Context, A) (R, error) {
	return func(ctx context.Context, args A) (none R, _ error) {
		t, _ := ctx.Value(turnKey{}).(*turn)
		s, again := ctx.Value(restagedKey{}).(staging)
		// A child has its parent's context, but a journal of its own.
		if t == nil || !again && effects.DeciderOf(ctx) != t.request.Decider {
			return none, &HostError{Code: "not_an_actor", Message: "only a call of an actor can use this effect"}
		}
		if !again {
			s = staging{Context: ctx, at: time.Now(), sent: effects.CallOf(ctx).Marks.Sent()}
		}
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if t.over {
			return none, errTurnOver
		}
		result, err := perform(t, s, args)
		if err != nil && !is[*HostError](err) && !is[*RunError](err) {
			// A script that caught this would go on as if the store had answered.
			err = runner.Ending(StatusCancelled, "", fmt.Errorf("the actor's store failed: %w", err))
		}
		return result, err
	}
}

// restage repeats the writes of the effect that a resumed call will get the old answers to.
func (t *turn) restage(ctx context.Context, run *journal.Run) error {
	for i := range run.Events {
		answer := &run.Events[i]
		if answer.Kind != journal.Answered || answer.Thrown {
			continue
		}
		call := run.Calls[answer.Call-1]
		effect, name := effects.SplitName(call.Operation)
		at := slices.IndexFunc(t.host.handlers, func(h Handler) bool { return isActorEffect(h) && h.Signature().Name == effect })
		if at < 0 || !slices.Contains([]string{"put", "delete", "setAlarm", "cancelAlarm", "send"}, name) {
			continue
		}
		s := staging{Context: ctx, at: answer.At.Time(), sent: call.Labels, again: true}
		if _, err := t.host.handlers[at].Handle(context.WithValue(context.WithValue(ctx, turnKey{}, t), restagedKey{}, s), name, call.Value); err != nil {
			return err
		}
	}
	return nil
}

func invalidArgument(format string, args ...any) error {
	return &HostError{Code: "invalid_argument", Message: fmt.Sprintf(format, args...)}
}

func (t *turn) ownName(staging, nothing) (string, error) { return t.name, nil }

func (t *turn) sender(s staging, _ nothing) (*string, error) {
	if t.storedCall.From.Name == "" {
		return nil, nil
	}
	effects.CallOf(s).Marks.Report(t.storedCall.Sent)
	return &t.storedCall.From.Name, nil
}

func (t *turn) get(s staging, args getArgs) (*Generic, error) {
	effects.CallOf(s).Marks.Report(t.record.Labels.Storage)
	if len(args.Key) > maxItemKey {
		return nil, nil
	}
	value, err := t.item(s, &t.next, scriptItem+args.Key)
	if len(value) == 0 {
		return nil, err
	}
	return new(Generic(value)), nil
}

// stage keeps the memory that a call can take of the host's within what it could commit.
func (t *turn) stage(bytes int) error {
	t.changed, t.staged = true, t.staged+bytes
	return t.checkCommitSize(t.staged)
}

func (t *turn) put(s staging, args putArgs) (nothing, error) {
	if len(args.Key) > maxItemKey {
		return nothing{}, invalidArgument("a key has at most %d bytes", maxItemKey)
	}
	if len(args.Value) == 0 {
		args.Value = json.RawMessage("null")
	}
	return nothing{}, t.setKey(s, args.Key, args.Value)
}

func (t *turn) remove(s staging, args itemArgs) (nothing, error) {
	if len(args.Key) > maxItemKey {
		return nothing{}, nil
	}
	return nothing{}, t.setKey(s, args.Key, nil)
}

func (t *turn) setKey(s staging, key string, value []byte) error {
	c := &t.next
	key, c.Labels.Storage = scriptItem+key, c.Labels.Storage.Union(s.sent)
	before, was := c.items[key]
	if err := t.setItem(s, c, key, value); err != nil {
		return err
	}
	if _, is := c.items[key]; !is {
		return nil
	} else if was {
		return t.stage(len(value) - len(before))
	}
	return t.stage(len(key) + len(value))
}

func (t *turn) keys(s staging, args keysArgs) (_ []string, err error) {
	effects.CallOf(s).Marks.Report(t.record.Labels.Storage)
	if args.Limit < 0 || args.Limit > maxListed {
		return nil, invalidArgument("the limit is at most %d", maxListed)
	} else if args.Limit == 0 {
		args.Limit = maxListed
	}
	prefix, after := scriptItem+args.Prefix, ""
	if args.After != "" {
		after = scriptItem + args.After
	}
	var keys []string
	if t.record.version > 0 && len(args.Prefix) <= maxItemKey {
		if keys, err = t.system.store.Keys(s, t.currentLease(), prefix, after, args.Limit+len(t.next.items)); err != nil {
			return nil, err
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { _, staged := t.next.items[key]; return staged })
	for key, value := range t.next.items {
		if len(value) > 0 && strings.HasPrefix(key, prefix) && key > after {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	listed := make([]string, min(len(keys), args.Limit))
	for i := range listed {
		listed[i] = keys[i][len(scriptItem):]
	}
	return listed, nil
}

func (t *turn) setAlarm(s staging, args alarmArgs) (nothing, error) {
	if args.Name == "" {
		args.Name = args.Entry
	}
	others := withoutAlarm(t.next.Alarms, args.Name)
	switch err := errors.Join(checkActorName("an alarm's name", args.Name), t.program.loaded.CheckCall(args.Entry, args.Input, t.request.Policy.Budget)); {
	case err != nil:
		return nothing{}, invalidArgument("%v", err)
	case args.DelayMillis > maxAlarmWait.Milliseconds():
		return nothing{}, invalidArgument("an alarm can wait for a hundred years at most")
	case len(others) >= maxAlarms:
		return nothing{}, &HostError{Code: "too_many_alarms", Message: fmt.Sprintf("an actor may have %d alarms; keep the rest in its state, and set the earliest", maxAlarms)}
	}
	// Rounding up keeps an alarm from ringing early.
	at := time.UnixMilli(s.at.UnixMilli() + max(args.DelayMillis, 0) + 1).UTC()
	place := slices.IndexFunc(others, func(other storedAlarm) bool { return other.At.After(at) })
	if place < 0 {
		place = len(others)
	}
	t.next.Alarms = slices.Insert(slices.Clone(others), place, storedAlarm{ActorAlarm{args.Name, at, args.Entry, args.Input}, s.sent})
	t.next.Labels.Storage = t.next.Labels.Storage.Union(s.sent)
	return nothing{}, t.stage(len(args.Input))
}

func (t *turn) cancelAlarm(s staging, args cancelArgs) (bool, error) {
	effects.CallOf(s).Marks.Report(t.record.Labels.Storage)
	others := withoutAlarm(t.next.Alarms, args.Name)
	if len(others) == len(t.next.Alarms) {
		return false, nil
	}
	t.next.Alarms, t.next.Labels.Storage = others, t.next.Labels.Storage.Union(s.sent)
	return true, t.stage(0)
}

func (t *turn) send(s staging, args sendArgs) (nothing, error) {
	c := &t.next
	switch err := errors.Join(checkActorName("an actor's name", args.To), checkActorName("an entry point's name", args.Entry)); {
	case err != nil:
		return nothing{}, invalidArgument("%v", err)
	case len(args.Input) > actor.MaxMessage-letterReserve:
		return nothing{}, &HostError{Code: "too_large", Message: "a message's input may take " + effects.SizeText(actor.MaxMessage-letterReserve)}
	case len(c.Outbox) >= maxOutbox && !s.again:
		return nothing{}, &HostError{Code: "outbox_full", Message: fmt.Sprintf("the actor has %d messages that are not delivered yet", maxOutbox), Retryable: true}
	}
	if !s.again && args.To != t.name && !t.reachable[args.To] {
		if _, err := t.system.store.Read(s, t.host.actorKey(args.To)); errors.Is(err, actor.ErrNotFound) {
			return nothing{}, &HostError{Code: "not_found", Message: fmt.Sprintf("there is no actor %q", args.To)}
		} else if err != nil {
			return nothing{}, err
		}
	}
	if t.reachable == nil {
		t.reachable, c.Outbox = map[string]bool{}, slices.Clip(c.Outbox)
	}
	t.reachable[args.To] = true
	c.Sent++
	c.Outbox = append(c.Outbox, letter{
		Format: actorFormat, From: origin{t.name, c.ID, c.Sent}, To: args.To, Entry: args.Entry, Input: args.Input, Sent: s.sent,
	})
	return nothing{}, t.stage(len(args.To) + len(args.Input))
}
