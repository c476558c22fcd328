package service

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc/internal/service/store"
)

// MaxAttempts is how many workers may die with a run, or fail to run it, before it is given up. A worker that is only
// slow, and a store that is down, count for nothing.
const MaxAttempts = 5

// suspectDeaths is how many workers must have died with a run for the next to take no other such run beside it.
// So a run that kills its workers does not take the runs around it along to the end.
const suspectDeaths = 2

// strayDeliveries is how often a job comes, at the longest delay, before it is believed that its run has no record.
const strayDeliveries = 40

// The reasons not to claim a run.
var (
	errStale     = errors.New("the record that was read is older than the job")
	errSurplus   = errors.New("the run needs nothing of this job")
	errOvertaken = errors.New("another delivery of the job has the run")
	errCrowded   = errors.New("this worker has a suspect run already")
)

// attempt is one worker's turn at a run.
type attempt struct {
	*hold
	id     string
	record *record
	// resumes says that the run has been claimed before, so that it may have a journal.
	resumes bool
	// alone says that this is the worker's one suspect run.
	alone bool
}

// serve does what a job needs. The job stays in the queue until the run's record says that it is no longer needed.
func (h *hold) serve() {
	t, ctx := h.tenant, context.WithoutCancel(h.ctx)
	a := &attempt{hold: h, id: h.Job().Run}
	delay, err := time.Duration(0), a.claim(ctx)
	if err == nil {
		t.holds.Store(a.id, h)
		delay, err = a.carryOut(ctx)
		t.holds.CompareAndDelete(a.id, h)
	}
	if a.alone {
		t.suspect.Unlock()
	}
	if errors.Is(err, errSurplus) || errors.Is(err, store.ErrNotFound) && h.Turn().Count > strayDeliveries {
		err = nil
	}
	if err == nil && a.record != nil && a.record.State == suspended {
		err = t.reconsider(ctx, a.id)
	}
	switch {
	case errors.Is(err, errLost), errors.Is(err, errOvertaken):
		h.release() // the job is another's, which even putting it off would disturb
	case errors.Is(err, errHandedBack):
		h.putOff(delay)
	case err != nil:
		if !errors.Is(err, errStale) && !errors.Is(err, errCrowded) && !errors.Is(err, store.ErrNotFound) {
			t.warn("cannot serve run "+a.id, err)
		}
		h.putOff(delayAfter(h.Turn().Count))
	default:
		h.release()
		t.warn("cannot remove a job", h.Done(ctx))
		t.backend.Signal(a.id)
	}
}

func (a *attempt) claim(ctx context.Context) (err error) {
	t, turn := a.tenant, a.Turn()
	var takesOver bool
	a.record, err = t.update(ctx, a.id, nil, false, func(r *record) error {
		switch takesOver = r.State == running; {
		case r.revision < a.Job().Revision:
			return errStale
		case r.State == ended, r.State == suspended, takesOver && r.Turn.Job != turn.Job:
			return errSurplus
		case r.Turn.Job == turn.Job && r.Turn.Count >= turn.Count:
			return errOvertaken
		case takesOver:
			if err := a.askAfterOwner(ctx, r); err != nil {
				return err
			}
		}
		if r.Deaths >= suspectDeaths && !a.alone {
			if a.alone = t.suspect.TryLock(); !a.alone {
				return errCrowded
			}
		}
		a.resumes = r.Owner != ""
		r.State, r.Owner, r.Turn, r.Outcome = running, t.worker, turn, nil
		return nil
	})
	if err == nil {
		a.noteClaim()
		t.counters.claimed(a.record, takesOver)
	}
	return err
}

// askAfterOwner leaves a run with an owner that has only missed its lease, as all do when the store has an election.
// Taking it over would be safe, but would put a write in progress in doubt.
func (a *attempt) askAfterOwner(ctx context.Context, r *record) error {
	held, err := a.tenant.check(ctx, r.Owner, a.id)
	if errors.Is(err, store.ErrNoPeer) {
		r.Deaths++
	}
	if held {
		return errOvertaken
	}
	return nil
}
