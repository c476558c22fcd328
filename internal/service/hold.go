package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// errLost ends the work on a run that another worker has claimed.
var errLost = fmt.Errorf("its lease has lapsed, and %w", journal.ErrConflict)

var errCancelled = errors.New("it was cancelled")

// hold keeps the lease of one delivery alive.
type hold struct {
	store.Delivery
	tenant *Tenant
	// ctx ends when the run is lost, cancelled or handed back.
	ctx   context.Context
	stop  context.CancelCauseFunc
	timer *time.Timer

	mutex sync.Mutex
	// sure is the time until which the lease cannot lapse.
	sure              time.Time
	claimed, released bool
}

type holdKey struct{}

// holdOf finds the hold under which a run, or a child of it, writes. There is none for an operator or an actor.
func holdOf(ctx context.Context) *hold {
	h, _ := ctx.Value(holdKey{}).(*hold)
	return h
}

func (t *Tenant) newHold(delivery store.Delivery) *hold {
	h := &hold{Delivery: delivery, tenant: t, sure: t.sureUntil()}
	h.ctx, h.stop = context.WithCancelCause(context.WithValue(t.running, holdKey{}, h))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.timer = time.AfterFunc(t.backend.Lease()/4, h.beat)
	return h
}

// sureUntil leaves half of a lease that starts now for delays, and for clocks that differ in speed.
func (s *Service) sureUntil() time.Time { return time.Now().Add(s.backend.Lease() / 2) }

func (h *hold) beat() {
	if err := h.renew(); !errors.Is(err, errLost) {
		h.tenant.warn("cannot extend the lease of a run", err)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !h.released {
		h.timer.Reset(h.tenant.backend.Lease() / 4)
	}
}

// renew extends the lease, and then makes sure that it was still this worker's to extend.
func (h *hold) renew() error {
	h.mutex.Lock()
	claimed, released := h.claimed, h.released
	h.mutex.Unlock()
	if released || h.lost() {
		return errLost
	}
	sure := h.tenant.sureUntil()
	ctx := context.WithoutCancel(h.ctx)
	if err := h.Extend(ctx); err != nil || !claimed {
		return err
	}
	// A read may be stale, so only a write shows that nobody else has claimed the run.
	r, err := h.tenant.update(ctx, h.Job().Run, nil, false, h.stillOwns)
	if errors.Is(err, errLost) {
		h.stop(errLost)
	}
	if err != nil {
		return err
	}
	if r.CancelledBy != "" {
		h.stop(errCancelled)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.sure = sure
	return nil
}

func (h *hold) stillOwns(r *record) error {
	if r.State != running || r.Turn != h.Turn() || r.Owner != h.tenant.worker {
		return errLost
	}
	return nil
}

func (h *hold) lost() bool { return errors.Is(context.Cause(h.ctx), errLost) }

// confirm fails unless the run is this worker's. It asks the store only if the lease may have lapsed.
func (h *hold) confirm() error {
	for h != nil {
		h.mutex.Lock()
		sure := h.sure
		h.mutex.Unlock()
		if h.lost() {
			return errLost
		}
		// The wall clock counts the time for which the machine was asleep, and the monotonic one cannot be set back.
		if now := time.Now(); now.Before(sure) && now.Round(0).Before(sure.Round(0)) {
			break
		}
		if err := h.renew(); err != nil {
			return err
		}
	}
	return nil
}

func (h *hold) noteClaim() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.claimed = true
}

// release stops extending the lease.
func (h *hold) release() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.released = true
	h.timer.Stop()
	h.stop(nil)
}
