package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/journal"
)

// errHandedBack says that the run is queued again, for the same job.
var errHandedBack = errors.New("the run was handed back")

// carryOut runs the script, and records what came of it.
func (a *attempt) carryOut(ctx context.Context) (delay time.Duration, _ error) {
	t := a.tenant
	if by := a.record.CancelledBy; by != "" {
		return 0, a.abandon(ctx, by, effc.StatusCancelled, cancelReason(by))
	}
	if a.record.Deaths >= MaxAttempts {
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
	}
	if counts := !errors.Is(err, journal.ErrConflict) && !errors.Is(err, ErrUnavailable); !counts || a.record.Failures+1 < MaxAttempts {
		t.warn("run "+a.id+" is put back in the queue", err)
		return delayAfter(a.Turn().Count), a.handBack(ctx, counts)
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
		return nil, nil, outage(err)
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
		if r.State, r.Outcome = queued, nil; counts {
			r.Failures++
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
