package effc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/runner"
)

// forget drops all that is known of the actor, which may have changed in the store.
func (a *activation) forget() {
	if a.alarm != nil {
		a.alarm.Stop()
	}
	a.setProgram(nil, nil)
	a.known, a.record, a.narrowing = false, actorRecord{}, nil
}

func (a *activation) setProgram(program *Program, process *runner.Actor) {
	if a.process != nil && a.process != process {
		a.process.Stop()
	}
	if a.program != nil {
		_ = a.program.Close() // only a descriptor of memory is closed
	}
	a.program, a.process = program, process
}

// storeContext is for work in the store that a caller must not cut short, and that is pointless once the lease is over.
func (s *actorSystem) storeContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), max(s.term, DefaultActorLease))
}

func (a *activation) release() {
	a.forget()
	if lease := a.setLease(actor.Lease{}, time.Time{}); lease.Epoch != 0 {
		ctx, cancel := a.system.storeContext(context.Background())
		defer cancel()
		_ = a.system.store.Release(ctx, lease) // it lapses by itself
	}
}

// setLease notes a lease that was asked for at a time, and gives the one before.
func (a *activation) setLease(lease actor.Lease, asked time.Time) (before actor.Lease) {
	a.system.mutex.Lock()
	defer a.system.mutex.Unlock()
	before, a.lease, a.safeUntil = a.lease, lease, a.system.safeAfter(asked)
	return before
}

// safeAfter leaves a margin for clocks that run at different rates.
func (s *actorSystem) safeAfter(asked time.Time) time.Time { return asked.Add(s.term - s.term/10) }

// own makes sure that this host has the lease, and the latest record.
func (a *activation) own(ctx context.Context) error {
	if a.known && a.confirm(ctx, 0) == nil {
		return nil
	}
	a.forget()
	s, asked := a.system, time.Now()
	lease, stored, err := s.store.Acquire(ctx, a.key, s.owner, s.term)
	if owned, ok := errors.AsType[*actor.OwnedError](err); ok {
		return withStatus(StatusBusy, &actor.OwnedError{Actor: a.name, Owner: owned.Owner, Until: owned.Until})
	} else if err != nil {
		return fmt.Errorf("cannot open the actor %q: %w", a.name, err)
	}
	a.setLease(lease, asked)
	if a.record, err = parseActorRecord(stored); err != nil {
		return withStatus(StatusUnverified, fmt.Errorf("the actor %q: %w", a.name, err))
	}
	a.known = true
	// What is due already is the poll's to find, or an actor that cannot get on would be visited without a pause.
	if a.record.wake().After(time.Now()) {
		a.schedule()
	}
	return nil
}

// confirm renews the lease unless it is safe for some time yet.
func (a *activation) confirm(ctx context.Context, atLeast time.Duration) error {
	s, asked := a.system, time.Now()
	s.mutex.Lock()
	lease, safe := a.lease, a.safeUntil.Sub(asked) > atLeast
	s.mutex.Unlock()
	if safe || lease.Epoch == 0 {
		return nil
	}
	ctx, cancel := s.storeContext(ctx)
	defer cancel()
	err := s.store.Renew(ctx, lease, s.term)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if a.lease == lease && err == nil {
		a.safeUntil = s.safeAfter(asked)
	} else if a.lease == lease && errors.Is(err, actor.ErrFenced) {
		a.safeUntil = time.Time{}
	}
	return err
}

// stillOwner ends a call whose actor may have another owner by now.
func (t *turn) stillOwner(atLeast time.Duration) error {
	if err := t.confirm(t.ctx, atLeast); err != nil {
		t.known = false
		return runner.Ending(StatusCancelled, "", err)
	}
	return nil
}
