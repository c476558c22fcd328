package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// anonymous stands in the evidence for a caller without a name.
const anonymous = "a client"

// cancelPatience is how long Cancel waits for a running run to stop.
const cancelPatience = 5 * time.Second

// Pending lists the calls that wait for a person, oldest run first.
func (t *Tenant) Pending(ctx context.Context) ([]effc.Pending, error) {
	pending := []effc.Pending{}
	err := t.eachAsking(ctx, func(run *journal.Run) error {
		pending = append(pending, run.Pending()...)
		return nil
	})
	return pending, ofStore(err)
}

// eachAsking visits the runs that have asked a question, and forgets those that cannot go on.
func (t *Tenant) eachAsking(ctx context.Context, visit func(*journal.Run) error) error {
	ids, err := t.backend.Names(ctx, kindAsking, t.name)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for _, id := range ids {
		run, err := t.journal().Read(ctx, id)
		switch {
		case errors.Is(err, journal.ErrNotFound), errors.Is(err, journal.ErrDamaged):
			t.warn("a run that has asked a question cannot be read", err) // it must not hide the others
			continue
		case err != nil:
		case run.Resumable():
			err = visit(run)
		default:
			err = remove(ctx, t.backend, t.key(kindAsking, id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Approve lets a pending call be made, once. Its run goes on by itself.
func (t *Tenant) Approve(ctx context.Context, pendingID, by string) (*Run, error) {
	return t.reply(ctx, pendingID, func() error { return t.journal().Approve(ctx, pendingID, cmp.Or(by, anonymous)) })
}

// Deny has a pending call throw Denied. Its run goes on by itself.
func (t *Tenant) Deny(ctx context.Context, pendingID, by string) (*Run, error) {
	return t.reply(ctx, pendingID, func() error { return t.journal().Deny(ctx, pendingID, cmp.Or(by, anonymous)) })
}

// Settle says what became of a write of unknown outcome, as effc.Host.Settle does. Its run goes on by itself.
func (t *Tenant) Settle(ctx context.Context, pendingID, by string, outcome journal.Outcome, result json.RawMessage) (*Run, error) {
	if outcome != journal.Completed && outcome != journal.Failed && outcome != journal.Retry {
		return nil, errorf(ErrInvalid, "a write is settled as completed, failed or retry, and not as %.40q", outcome)
	}
	return t.reply(ctx, pendingID, func() error {
		if _, _, err := t.journal().Find(ctx, pendingID); err != nil {
			return err
		}
		err := t.host.Settle(ctx, pendingID, outcome, result, effc.WithPrincipal(cmp.Or(by, anonymous)))
		if effc.StatusOf(err) == effc.StatusInvalid && errors.Is(ofStore(err), ErrUnavailable) {
			return &kindError{err, ErrInvalid}
		}
		return err
	})
}

// reply wakes the run even if the call has been answered before, since whoever answered may have died before waking it.
func (t *Tenant) reply(ctx context.Context, pendingID string, answer func() error) (*Run, error) {
	id, _ := journal.SplitCallID(pendingID)
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	refusal := answer()
	if refusal != nil && !errors.Is(refusal, journal.ErrNotPending) {
		return nil, ofStore(refusal)
	}
	ctx = context.WithoutCancel(ctx)
	if err := cmp.Or(refusal, t.reconsider(ctx, id)); err != nil {
		return nil, ofStore(err)
	}
	return t.Get(ctx, id)
}

// reconsider brings a run's record up to date with the answers in its journal. Whoever answers and whoever suspends
// each write first and then call it, so one of them sees both.
func (t *Tenant) reconsider(ctx context.Context, id string) error {
	return t.wake(ctx, id, func(r *record) error {
		if r.Outcome == nil || r.State == ended {
			return errNoChange
		}
		evidence, err := t.journal().Read(ctx, id)
		if err != nil {
			return err
		}
		open := slices.DeleteFunc(slices.Clone(r.Outcome.Pending), func(p effc.Pending) bool { return answered(evidence, p) })
		switch {
		case len(open) == len(r.Outcome.Pending) && !evidence.Erased:
			return errNoChange
		case r.State == running:
			r.Outcome.Pending = open
		default:
			r.requeue()
		}
		return nil
	})
}

func answered(evidence *journal.Run, pending effc.Pending) bool {
	_, number := journal.SplitCallID(pending.ID)
	if number < 1 || number > int64(len(evidence.Calls)) {
		return false
	}
	call := evidence.Calls[number-1]
	return call.Reply != nil || call.Answer != nil || call.Intended && call.Question == nil
}

func (r *record) requeue() {
	r.State, r.Queued, r.Woken, r.Outcome = queued, time.Now(), true, nil
	r.Deaths, r.Failures = 0, 0
}

// wake changes a record, and sees that the queue has a job for a run that was suspended and is queued.
func (t *Tenant) wake(ctx context.Context, id string, change func(*record) error) error {
	r, err := t.update(ctx, id, nil, true, change)
	if errors.Is(err, store.ErrNotFound) {
		t.resumeCall(ctx, id) // unless it is a child, or ended long ago
		return nil
	}
	if err != nil || r.State != queued || !r.Woken {
		return err
	}
	return t.backend.Push(ctx, store.Job{Tenant: t.name, Run: id, Class: r.Class, Revision: r.revision}, nil, true)
}

// Resume has a suspended run look at its questions again, and ask anew those that have expired.
func (t *Tenant) Resume(ctx context.Context, id string) (*Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	err := t.wake(context.WithoutCancel(ctx), id, func(r *record) error {
		if r.State != suspended {
			return errNoChange
		}
		r.requeue()
		return nil
	})
	if err != nil {
		return nil, ofStore(err)
	}
	return t.Get(ctx, id)
}

// Cancel ends a run for good, unless it has ended. It waits a few seconds for a run in progress to stop.
func (t *Tenant) Cancel(ctx context.Context, id, by string) (*Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	changed, stop := t.backend.Watch(id)
	defer stop()
	r, err := t.update(ctx, id, nil, true, func(r *record) error {
		if r.State == ended {
			return errNoChange
		}
		if r.CancelledBy = cmp.Or(r.CancelledBy, by, anonymous); r.State == running {
			return nil
		}
		// A worker that claims the run meanwhile finds that its journal has ended.
		outcome, err := t.abandon(ctx, id, r.CancelledBy, effc.StatusCancelled, cancelReason(r.CancelledBy))
		r.State, r.Outcome = ended, outcome
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		return t.cancelUnqueued(ctx, id)
	} else if err != nil {
		return nil, ofStore(err)
	}
	if r.State == ended {
		t.backend.Signal(id)
		return r.Outcome, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cancelPatience)
	defer cancel()
	go func() { _, _ = t.check(ctx, r.Owner, id) }() // else it finds out when it next extends its lease
	return t.await(ctx, r.view(id), changed, func(run *Run) bool { return run.Settled() && run.Status != effc.StatusWaiting }), nil
}

func (t *Tenant) cancelUnqueued(ctx context.Context, id string) (*Run, error) {
	run, err := t.Get(ctx, id)
	if err == nil && (!run.Settled() || run.Status == effc.StatusWaiting) {
		return nil, errorf(ErrConflict, "run %s is a child or an actor's call, which cannot be cancelled by itself", id)
	}
	return run, err
}

func cancelReason(by string) string { return "the run was cancelled by " + by }

// abandon ends the journal of a run that is not going on, and gives its outcome. That is the script's own if the
// journal turns out to have one.
func (t *Tenant) abandon(ctx context.Context, id, by string, status effc.Status, reason string) (*Run, error) {
	err := t.journal().End(ctx, id, by, string(status), reason)
	var evidence *journal.Run
	if err == nil {
		evidence, err = t.journal().Read(ctx, id)
	}
	switch {
	case errors.Is(err, journal.ErrNotFound), errors.Is(err, journal.ErrDamaged):
		return bareRun(id, status).endAs(status, reason), nil
	case err != nil:
		return nil, err
	case evidence.Resumable(): // the read was stale
		return recordedRun(evidence).endAs(status, reason), nil
	}
	return recordedRun(evidence), nil
}
