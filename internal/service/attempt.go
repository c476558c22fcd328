package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/journal"
)

// MaxAttempts is how often a run is started or resumed without coming to an end or a question, before it is given up.
// That stops a run that kills its workers.
const MaxAttempts = 5

// strayDeliveries is how often a job comes, at the longest delay, before it is believed that its run has no record.
const strayDeliveries = 40

// The reasons not to claim a run.
var (
	errStale     = errors.New("the record that was read is older than the job")
	errSurplus   = errors.New("the run needs nothing of this job")
	errOvertaken = errors.New("a later delivery of the job has claimed the run")
)

// attempt is one worker's turn at a run.
type attempt struct {
	*hold
	id     string
	record *record
	// resumes says that the run has been claimed before, so that it may have a journal.
	resumes bool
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
		if !errors.Is(err, errStale) && !errors.Is(err, store.ErrNotFound) {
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
		}
		a.resumes = r.Owner != ""
		r.State, r.Owner, r.Turn, r.Outcome = running, t.worker, turn, nil
		r.Attempts++
		return nil
	})
	if err == nil {
		a.noteClaim()
		t.counters.claimed(a.record, takesOver)
	}
	return err
}

// errHandedBack says that the run is queued again, for the same job.
var errHandedBack = errors.New("the run was handed back")

// carryOut runs the script, and records what came of it.
func (a *attempt) carryOut(ctx context.Context) (delay time.Duration, _ error) {
	t := a.tenant
	if by := a.record.CancelledBy; by != "" {
		return 0, a.abandon(ctx, by, effc.StatusCancelled, cancelReason(by))
	}
	if a.record.Attempts > MaxAttempts {
		return 0, a.abandon(ctx, t.worker, effc.StatusInternal, fmt.Sprintf("the run was given up, since %d workers stopped while they had it", MaxAttempts))
	}
	done := t.counters.start()
	result, evidence, err := a.execute()
	done(result)
	outcome, refusal := newRun(a.id, result, err), t.busy(err)
	interrupted := outcome.Status == effc.StatusCancelled || errors.Is(err, effc.ErrClosed)
	switch {
	case a.lost():
		return 0, errLost
	case interrupted && errors.Is(context.Cause(a.ctx), errCancelled):
		return 0, a.obeyCancel(ctx)
	case interrupted && t.running.Err() != nil:
		return 0, a.handBack(ctx, false)
	case refusal != nil:
		return max(refusal.RetryAfter, leastDelay), a.handBack(ctx, false)
	case !a.mayMend(ctx, outcome, err):
		return 0, a.conclude(ctx, outcome, evidence != nil)
	case a.record.Attempts < MaxAttempts:
		t.warn("run "+a.id+" is put back in the queue", err)
		return delayAfter(int64(a.record.Attempts) + 1), a.handBack(ctx, true)
	}
	if outcome.Status != effc.StatusUnverified {
		outcome.Status = effc.StatusInternal
	}
	return 0, a.abandon(ctx, t.worker, outcome.Status, fmt.Sprintf("the run was given up after %d attempts: %v", MaxAttempts, err))
}

// execute also gives the journal that the run was resumed from.
func (a *attempt) execute() (*effc.Result, *journal.Run, error) {
	t := a.tenant
	imposed, err := t.termsOf(a.ctx, a.record.Terms)
	if err != nil {
		return nil, nil, err
	}
	options := append(slices.Concat(imposed.contract, imposed.budget), effc.OnWait(func(effc.Pending) { t.warn("cannot note that a run waits", a.announce()) }))
	if a.resumes {
		switch evidence, err := t.journal().Read(a.ctx, a.id); {
		case err == nil && evidence.Stateful && evidence.Resumable():
			return nil, evidence, errStateLost
		case err == nil:
			result, err := t.host.Resume(a.ctx, a.id, append(options, effc.WithPrincipal(evidence.Start().By))...)
			return result, evidence, err
		case !errors.Is(err, journal.ErrNotFound) || a.record.Woken:
			return nil, nil, err
		}
	}
	encoded, err := a.Order(a.ctx)
	if err != nil {
		return nil, nil, err
	}
	wanted, err := decode[order](encoded)
	if err != nil {
		return nil, nil, err
	}
	result, err := t.start(a.ctx, wanted, append(options, effc.WithRunID(a.id)))
	return result, nil, err
}

var errStateLost = errors.New("the run's worker stopped while the run held handles or state that only that process had")

// mayMend reports whether the fault lies with this worker or this moment, so that another attempt may do better.
func (a *attempt) mayMend(ctx context.Context, outcome *Run, err error) bool {
	switch {
	case errors.Is(err, errStateLost):
		return false
	case errors.Is(err, journal.ErrConflict), errors.Is(err, journal.ErrDamaged), errors.Is(err, journal.ErrNotFound):
		return true
	case errors.Is(err, toolchain.ErrSetup):
		return a.tenant.backend.Shared() // another machine may have Go
	case outcome.Status != effc.StatusInternal && outcome.Status != effc.StatusCancelled:
		return false
	}
	evidence, unread := a.tenant.journal().Read(ctx, a.id)
	return unread != nil || evidence.Resumable()
}

// announce shows the questions of a run that waits live.
func (a *attempt) announce() error {
	t := a.tenant
	evidence, err := t.journal().Read(a.ctx, a.id)
	if err != nil {
		return err
	}
	_, err = t.update(a.ctx, a.id, nil, false, func(r *record) error {
		r.Outcome = recordedRun(evidence)
		return a.stillOwns(r)
	})
	if err == nil {
		err = t.reconsider(a.ctx, a.id)
	}
	t.backend.Signal(a.id)
	return err
}

// change fails with errLost unless this worker has the run.
func (a *attempt) change(ctx context.Context, durable bool, change func(*record) error) error {
	r, err := a.tenant.update(ctx, a.id, a.record, durable, func(r *record) error {
		if err := a.stillOwns(r); err != nil {
			return err
		}
		return change(r)
	})
	if err == nil {
		a.record = r
	}
	return err
}

func (a *attempt) handBack(ctx context.Context, counts bool) error {
	err := a.change(ctx, false, func(r *record) error {
		if r.State, r.Outcome = queued, nil; !counts {
			r.Attempts--
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errHandedBack
}

// conclude records the end of a run, or its suspension.
func (a *attempt) conclude(ctx context.Context, outcome *Run, resumed bool) error {
	if resumed {
		evidence, err := a.tenant.journal().Read(ctx, a.id)
		if err != nil {
			return err
		}
		if outcome.Error != nil && outcome.Status != effc.StatusWaiting && evidence.Resumable() {
			return a.abandon(ctx, a.tenant.worker, outcome.Status, *outcome.Error) // it was refused before it could go on
		}
		outcome.Output = string(evidence.Output())
	}
	err := a.finish(ctx, outcome)
	if errors.Is(err, errCancelled) {
		return a.obeyCancel(ctx)
	}
	return err
}

// finish need not wait for the disk at an end: if that is lost, the job comes again and finds it in the journal.
func (a *attempt) finish(ctx context.Context, outcome *Run) error {
	waits := outcome.Status == effc.StatusWaiting
	err := a.change(ctx, waits, func(r *record) error {
		if waits && r.CancelledBy != "" {
			return errCancelled
		}
		if r.State, r.Outcome = ended, outcome; waits {
			r.State = suspended
		}
		return nil
	})
	if err == nil {
		a.tenant.counters.ended(outcome.Status)
	}
	return err
}

func (a *attempt) obeyCancel(ctx context.Context) error {
	r, err := a.tenant.load(ctx, a.id)
	if err != nil {
		return err
	}
	if r.CancelledBy == "" {
		return errStale
	}
	return a.abandon(ctx, r.CancelledBy, effc.StatusCancelled, cancelReason(r.CancelledBy))
}

func (a *attempt) abandon(ctx context.Context, by string, status effc.Status, reason string) error {
	outcome, err := a.tenant.abandon(ctx, a.id, by, status, reason)
	if err != nil {
		return err
	}
	return a.finish(ctx, outcome)
}
