package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/runner"
)

// No actor ever waits for another. A message is committed to its sender's outbox, posted from there to the receiver's
// inbox at least once, and taken in order; the receiver commits its number with the call, and so knows a duplicate.

const (
	// mostWorkers bounds the actors of one scope that work in the background at once.
	mostWorkers = 16
	// stepsPerVisit is how long one of them may go on while others wait.
	stepsPerVisit = 32
	// restingPolls is how long an actor is left alone when it could not get on.
	restingPolls = 5
	// mostAttempts bounds how often an alarm or a message is tried when its process dies.
	mostAttempts = 3
)

// dueQueue holds one scope's actors that may have something to do. The system's mutex guards it.
type dueQueue struct {
	names   []string
	workers int
	// pending holds the names that are queued or being visited. It is true if another visit is due.
	pending map[string]bool
	resting map[string]time.Time
}

// findDue asks the store for the work that no call of this host has led to.
func (s *actorSystem) findDue(ctx context.Context) {
	keys, err := s.store.Due(ctx, time.Now())
	if err != nil || len(keys) == 0 {
		return // the next poll asks again
	}
	hosts := map[string]*Host{"": s.root}
	for _, scope := range s.root.Scopes() {
		hosts[scope.actorPrefix] = scope
	}
	for _, key := range keys {
		prefix, name, _ := strings.Cut(key, "/")
		if _, tried := hosts[prefix]; !tried {
			hosts[prefix] = s.scopeOf(ctx, key)
		}
		if h := hosts[prefix]; h != nil {
			s.visit(h, name, false)
		}
	}
}

func (s *actorSystem) scopeOf(ctx context.Context, key string) *Host {
	if s.openScope == nil {
		return nil
	}
	stored, _ := s.store.Read(ctx, key) // the next poll asks again
	record, _ := parseActorRecord(stored)
	if record.Scope == "" {
		return nil
	}
	scope, err := s.openScope(record.Scope)
	if err != nil || scope == nil || !strings.HasPrefix(key, scope.actorKey("")) {
		return nil
	}
	return scope
}

// schedule has the actor visited when its record says, without waiting for a poll.
func (a *activation) schedule() {
	if a.alarm != nil {
		a.alarm.Stop()
	}
	if at := a.record.wake(); !at.IsZero() && a.record.Pending == nil {
		a.alarm = time.AfterFunc(time.Until(at), func() { a.system.visit(a.host, a.name, true) })
	}
}

// visit has an actor do what is due. News ends its rest.
func (s *actorSystem) visit(h *Host, name string, news bool) {
	leave, err := h.life.join()
	if err != nil {
		return
	}
	defer leave()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	q := s.queues[h]
	if q == nil {
		q = &dueQueue{pending: map[string]bool{}, resting: map[string]time.Time{}}
		s.queues[h] = q
	}
	if !news && time.Now().Before(q.resting[name]) {
		return
	}
	delete(q.resting, name)
	if _, there := q.pending[name]; !there {
		q.names = append(q.names, name)
	}
	if q.pending[name] = true; q.workers < min(mostWorkers, len(q.pending)) {
		q.workers++
		h.life.busy.Go(func() { s.work(h, q) })
	}
}

func (s *actorSystem) work(h *Host, q *dueQueue) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(q.names) > 0 && h.life.alive.Err() == nil {
		name := q.names[0]
		q.names, q.pending[name] = q.names[1:], false
		s.mutex.Unlock()
		more, err := s.attend(h, name)
		s.mutex.Lock()
		switch {
		case err != nil && StatusOf(err) != StatusBusy:
			q.rest(name, restingPolls*s.poll)
		case err == nil && (more || q.pending[name]):
			q.names = append(q.names, name)
			continue
		}
		delete(q.pending, name)
	}
	q.workers--
}

// rest also forgets the rests that are over, now and then.
func (q *dueQueue) rest(name string, length time.Duration) {
	now := time.Now()
	if q.resting[name] = now.Add(length); len(q.resting)%1024 == 0 {
		for other, until := range q.resting {
			if until.Before(now) {
				delete(q.resting, other)
			}
		}
	}
}

// attend takes the turn for each step, so that callers get theirs in between.
func (s *actorSystem) attend(h *Host, name string) (more bool, err error) {
	for range stepsPerVisit {
		_, err = h.Actor(name).with(h.life.alive, runConfig{}, func(ctx context.Context, a *activation) (_ *Result, err error) {
			more, err = a.step(ctx)
			return nil, err
		})
		if status := StatusOf(err); err != nil && !errors.Is(err, ErrClosed) && status != StatusBusy && status != StatusWaiting && status != StatusCancelled {
			s.report(ActorFailure{Actor: name, Scope: h.tenant.Name, At: time.Now().UTC(), Status: status, Error: err.Error()})
		}
		if err != nil || !more {
			break
		}
	}
	return more, err
}

// step posts the outbox, and takes one alarm and one message. Its error means that the work is still to be done.
func (a *activation) step(ctx context.Context) (more bool, err error) {
	if a.record.version == 0 {
		return false, nil
	}
	if err := a.post(ctx); err != nil {
		return false, err
	}
	if _, err := a.catchUp(ctx, runConfig{}, ""); err != nil || a.record.version == 0 {
		return false, err
	}
	if alarms := a.record.Alarms; len(alarms) > 0 && !alarms[0].At.After(time.Now()) {
		call := storedCall{Entry: alarms[0].Entry, Alarm: alarms[0].Name, Sent: alarms[0].Sent}
		if more, err = true, a.deliver(ctx, call, alarms[0].Input); err != nil {
			return false, err
		}
	}
	messages, err := a.system.store.Inbox(ctx, a.key, 1)
	if err != nil || len(messages) == 0 {
		return more, err
	}
	if err := a.receive(ctx, messages[0].Body); err != nil {
		return false, err
	}
	return true, a.system.store.Remove(ctx, a.key, messages[0].ID)
}

func (a *activation) receive(ctx context.Context, body []byte) error {
	var message letter
	err := json.Unmarshal(body, &message)
	if err = checkActorFormat(message.Format, err); err != nil {
		return fmt.Errorf("its next message cannot be read: %w", err)
	}
	stored, err := a.item(ctx, new(change), senderItem+message.From.ID)
	if last, _ := strconv.ParseInt(string(stored), 10, 64); err != nil || message.From.Number <= last {
		return err
	}
	return a.deliver(ctx, storedCall{Entry: message.Entry, From: message.From, Sent: message.Sent, After: message.After}, message.Input)
}

// deliver succeeds once the call's end is stored, be that a failure.
func (a *activation) deliver(ctx context.Context, call storedCall, input json.RawMessage) error {
	call.Input = shownInput(input)
	for attempt := 1; ; attempt++ {
		before := a.record.version
		result, err := a.call(ctx, call, input, runConfig{})
		switch {
		case !a.known || a.record.Pending != nil:
			return err
		case a.record.version != before:
			return nil
		case StatusOf(err) != StatusInternal || result == nil:
			return err
		case attempt == mostAttempts:
			return a.fail(ctx, new(a.newChange()), call, result, err, true, false)
		}
	}
}

// post empties the outbox, but for the messages to actors whose inboxes are full, which keep their order.
func (a *activation) post(ctx context.Context) (err error) {
	c, full, reached := a.newChange(), map[string]bool{}, map[string]bool{}
	var failures []ActorFailure
	c.Outbox = slices.DeleteFunc(slices.Clone(c.Outbox), func(message letter) bool {
		if err != nil || full[message.To] {
			return false
		}
		switch refusal := a.system.store.Post(ctx, a.host.actorKey(message.To), compactJSON(message)); {
		case refusal == nil:
			reached[message.To] = true
		case errors.Is(refusal, actor.ErrNotFound):
			failures = append(failures, ActorFailure{
				Actor: a.name, Scope: a.host.tenant.Name, At: time.Now().UTC(), Entry: message.Entry, Input: shownInput(message.Input),
				To: message.To, Status: StatusInvalid, Error: "the message was not delivered: " + actor.ErrNotFound.Error(),
			})
		case errors.Is(refusal, actor.ErrInboxFull):
			full[message.To] = true
			return false
		default:
			err = runner.Ending(StatusInternal, "", fmt.Errorf("cannot post a message: %w", refusal))
			return false
		}
		return true
	})
	for name := range reached {
		a.system.visit(a.host, name, true)
	}
	if len(c.Outbox) == len(a.record.Outbox) {
		return err
	}
	for _, failure := range failures {
		c.addFailure(failure)
	}
	if err := a.save(ctx, &c); err != nil {
		return err
	}
	for _, failure := range failures {
		a.system.report(failure)
	}
	if len(c.Outbox) == 0 {
		a.schedule()
	}
	return err
}
