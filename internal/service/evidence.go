package service

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

func (t *Tenant) journal() *journal.Journal { return t.host.Journal() }

// List gives the chosen runs that have begun, newest first. It does not verify them.
func (t *Tenant) List(ctx context.Context, filter journal.Filter) ([]journal.Summary, error) {
	// A store names all runs of a period at once, so a short list is first looked for among recent ones.
	found, since, limit := []journal.Summary{}, filter.Since, filter.Limit
	for _, period := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour, 0} {
		filter.Since = time.Now().Add(-period)
		if !filter.Until.IsZero() && filter.Until.Before(time.Now()) {
			filter.Since = filter.Until.Add(-period)
		}
		last := limit == 0 || period == 0 || !filter.Since.After(since)
		if last {
			filter.Since = since
		}
		more, err := t.journal().List(ctx, filter)
		if found = append(found, more...); err != nil || last || len(found) == limit {
			return found, ofStore(err)
		}
		filter.Until, filter.Limit = filter.Since, limit-len(found)
	}
	return found, nil
}

// Evidence gives a run's journal, once its chain and signature have been checked.
func (t *Tenant) Evidence(ctx context.Context, id string) (*journal.Run, error) {
	return t.readWith(ctx, id, t.journal().Read)
}

// Verify is Evidence, and checks the run's artifact too.
func (t *Tenant) Verify(ctx context.Context, id string) (*journal.Run, error) {
	return t.readWith(ctx, id, t.journal().Verify)
}

func (t *Tenant) readWith(ctx context.Context, id string, read func(context.Context, string) (*journal.Run, error)) (*journal.Run, error) {
	if err := checkRunID(id); err != nil {
		return nil, err
	}
	run, err := read(ctx, id)
	return run, ofStore(err)
}

// Replay runs a recorded run again in this process, on its recorded answers. It calls no handler.
func (t *Tenant) Replay(ctx context.Context, id string) (*Run, error) {
	if _, err := t.readWith(ctx, id, t.journal().ReadWhole); err != nil {
		return nil, err
	}
	result, err := t.host.Replay(ctx, id)
	if refusal := t.busy(err); refusal != nil {
		return nil, refusal
	}
	return newRun(id, result, err), nil
}

// Erase destroys the values of a run that has ended: those in its journal, and its outcome.
func (t *Tenant) Erase(ctx context.Context, id string) error {
	run, err := t.Get(ctx, id)
	if err != nil {
		return err
	}
	if !run.Settled() || run.Status == effc.StatusWaiting {
		return errorf(ErrConflict, "run %s is %s; cancel it first", id, run.Status)
	}
	_, err = t.update(ctx, id, nil, true, func(r *record) error {
		bare := bareRun(id, r.Outcome.Status)
		bare.Budget, bare.Usage, bare.Writes = r.Outcome.Budget, r.Outcome.Usage, r.Outcome.Writes
		r.Outcome = bare
		return nil
	})
	if scrubber, keepsLog := t.backend.(interface{ Scrub() error }); keepsLog && err == nil {
		err = scrubber.Scrub()
	}
	if err == nil || errors.Is(err, store.ErrNotFound) {
		err = t.journal().Erase(ctx, id)
	}
	if errors.Is(err, journal.ErrNotFound) {
		return nil // it never began
	}
	return ofStore(err)
}
