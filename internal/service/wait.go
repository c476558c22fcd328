package service

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// pollInterval is how long a signal that is lost delays whoever waits.
const pollInterval = 500 * time.Millisecond

// outputTopic is signalled when a run's journal grows. The run's own name is signalled when its record changes.
func outputTopic(id string) string { return id + "+" }

func checkRunID(id string) error {
	if !journal.IsRunID(id) {
		return errorf(ErrNotFound, "there is no run %.80q", id)
	}
	return nil
}

// Get says how a run stands. Once its outcome is no longer kept, and for a child or an actor's call, the journal says.
func (t *Tenant) Get(ctx context.Context, id string) (*Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	r, err := t.load(ctx, id)
	if err == nil {
		return r.view(id), nil
	}
	if !errors.Is(err, store.ErrNotFound) {
		return nil, ofStore(err)
	}
	evidence, err := t.Evidence(ctx, id)
	if err != nil {
		return nil, err
	}
	return recordedRun(evidence), nil
}

// StartedBy gives the principal of a run.
func (t *Tenant) StartedBy(ctx context.Context, id string) (string, error) {
	if err := checkRunID(id); err != nil {
		return "", err
	}
	if r, err := t.load(ctx, id); err == nil {
		return r.Principal, nil
	} else if !errors.Is(err, store.ErrNotFound) {
		return "", ofStore(err)
	}
	evidence, err := t.Evidence(ctx, id)
	if err != nil {
		return "", err
	}
	return evidence.Start().By, nil
}

// Wait returns when a run is Settled. If the context or the service ends first, it gives the run as it last saw it,
// and the run goes on.
func (t *Tenant) Wait(ctx context.Context, id string) (*Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	changed, stop := t.backend.Watch(id)
	defer stop()
	run, err := t.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return t.await(ctx, run, changed, (*Run).Settled), nil
}

// await outlasts a store that cannot be read for a while, since the run does too.
func (t *Tenant) await(ctx context.Context, run *Run, changed <-chan struct{}, done func(*Run) bool) *Run {
	for waits := true; waits && !done(run); {
		waits = t.pause(ctx, changed, nil)
		look, cancel := lastLook(ctx, waits)
		if now, err := t.Get(look, run.RunID); err == nil {
			run = now
		}
		cancel()
	}
	return run
}

// lastLook gives one short read to someone whose time is up.
func lastLook(ctx context.Context, waits bool) (context.Context, context.CancelFunc) {
	if waits {
		return ctx, func() {}
	}
	return context.WithTimeout(context.WithoutCancel(ctx), pollInterval)
}

// pause waits for a reason to look again. It reports false if there is no point in waiting longer.
func (t *Tenant) pause(ctx context.Context, changed, printed <-chan struct{}) bool {
	select {
	case <-changed:
	case <-printed:
	case <-time.After(pollInterval):
	case <-t.drained.Done():
		return false
	case <-ctx.Done():
		return false
	}
	return true
}

// Follow passes on a run's output from a byte offset, as it is committed, and otherwise is Wait. A text is passed on
// once, whichever workers print it. An error of emit ends it.
func (t *Tenant) Follow(ctx context.Context, id string, offset int64, emit func(text []byte) error) (*Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	if offset < 0 {
		return nil, errorf(ErrInvalid, "the offset %d is negative", offset)
	}
	changed, stopChanged := t.backend.Watch(id)
	defer stopChanged()
	printed, stopPrinted := t.backend.Watch(outputTopic(id))
	defer stopPrinted()
	run, err := t.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	f := follower{tail: t.journal().Tail(id), sent: offset, emit: emit}
	for !run.Settled() {
		if err := f.advance(ctx); err != nil {
			return nil, err
		}
		if !t.pause(ctx, changed, printed) {
			return run, nil
		}
		if now, err := t.Get(ctx, id); err == nil {
			run = now
		}
	}
	return run, f.send(0, []byte(run.Output))
}

// follower knows how much of a run's output it has read from the journal, and how much it has sent.
type follower struct {
	tail       *journal.Tail
	read, sent int64
	emit       func([]byte) error
}

func (f *follower) advance(ctx context.Context) error {
	events, err := f.tail.Next(ctx)
	if errors.Is(err, journal.ErrDamaged) {
		return err
	}
	var text []byte
	for _, event := range events {
		if event.Kind == journal.Printed {
			text = append(text, event.Value...)
		}
	}
	at := f.read
	f.read += int64(len(text))
	return f.send(at, text)
}

// send emits what is new of the text that starts at an offset.
func (f *follower) send(at int64, text []byte) error {
	skip := f.sent - at
	if skip >= int64(len(text)) {
		return nil
	}
	f.sent = at + int64(len(text))
	return f.emit(text[skip:])
}
