package service

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// sweepInterval is how often some worker looks over each tenant's runs.
const sweepInterval = 5 * time.Minute

// every does a chore now, and then at an interval until the service drains.
func (s *Service) every(interval time.Duration, failure string, chore func(context.Context) error) {
	for s.taking.Err() == nil {
		if err := chore(s.taking); s.taking.Err() == nil {
			s.warn(failure, err)
		}
		sleep(s.taking, interval)
	}
}

func (s *Service) sweep(ctx context.Context) error {
	names, err := s.backend.Names(ctx, kindTenant, "")
	for _, name := range names {
		if s.backend.Shared() {
			// Whoever makes this record has the turn. Two sweeps at once would only waste time.
			turn := store.Key{Kind: kindSweep, Tenant: name}
			if _, err := s.backend.Swap(ctx, turn, 0, nil, store.Keep{For: sweepInterval - time.Second}); err != nil {
				continue
			}
		}
		t, failure := s.Tenant(name)
		if failure == nil {
			failure = t.sweep(ctx)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// sweep erases old values, and wakes the runs whose answers a process stored just before it died.
func (t *Tenant) sweep(ctx context.Context) (err error) {
	if t.config.Retention > 0 {
		_, err = t.journal().EraseIdle(ctx, t.config.Retention)
	}
	return errors.Join(err, t.eachAsking(ctx, func(run *journal.Run) error {
		if run.Start().Actor != "" {
			return nil // its actor's owner looks after it
		}
		return t.reconsider(ctx, run.ID)
	}))
}

// register lets sweeps find the tenant.
func (t *Tenant) register(ctx context.Context) error {
	if t.registered.Load() {
		return nil
	}
	err := mark(ctx, t.backend, store.Key{Kind: kindTenant, Name: t.name}, store.Keep{})
	t.registered.Store(err == nil)
	return err
}
