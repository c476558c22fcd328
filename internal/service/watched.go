package service

import (
	"context"
	"errors"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// watchedStore is a tenant's journal. It keeps a worker that has lost a run from writing, and tells of what is written.
type watchedStore struct {
	journal.Store
	tenant *Tenant
}

func (w watchedStore) Create(ctx context.Context, first journal.Block, artifact journal.Artifact) error {
	if err := errors.Join(holdOf(ctx).confirm(), w.tenant.register(ctx)); err != nil {
		return outage(err)
	}
	return outage(w.Store.Create(ctx, first, artifact))
}

func (w watchedStore) Blocks(ctx context.Context, run string, after int64, payloads bool) ([]journal.Block, error) {
	blocks, err := w.Store.Blocks(ctx, run, after, payloads)
	return blocks, outage(err)
}

func (w watchedStore) Artifact(ctx context.Context, digest string) ([]byte, error) {
	body, err := w.Store.Artifact(ctx, digest)
	return body, outage(err)
}

func (w watchedStore) Append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	return outage(w.append(ctx, block, durability))
}

func (w watchedStore) append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	t, held := w.tenant, holdOf(ctx)
	if err := held.confirm(); err != nil {
		return err
	}
	if block.Has(journal.Asked) || block.Has(journal.Doubted) {
		if err := mark(ctx, t.backend, t.key(kindAsking, block.Run), store.Keep{Durable: true}); err != nil {
			return err
		}
	}
	if err := w.Store.Append(ctx, block, durability); err != nil {
		return err
	}
	switch ends := block.Has(journal.Ended); {
	case ends && held == nil: // an actor's call has no record to signal for it
		t.backend.Signal(block.Run)
	case !ends && block.Has(journal.Printed):
		t.backend.Signal(outputTopic(block.Run))
	}
	if block.Has(journal.Intended) {
		// The write starts next, and the process may have been paused while it waited for the store.
		return held.confirm()
	}
	return nil
}

// Stored implements effects.Measurable. The tenant's kept programs count with its journal.
func (w watchedStore) Stored(ctx context.Context) (int64, error) {
	measurable, ok := w.Store.(effects.Measurable)
	if !ok {
		return 0, errors.New("the journal's store cannot be measured")
	}
	bytes, err := measurable.Stored(ctx)
	if err != nil {
		return 0, err
	}
	ids, err := w.tenant.Artifacts(ctx)
	for _, id := range ids {
		if kept, err := w.tenant.Artifact(ctx, id); err == nil {
			bytes += int64(kept.Size)
		} else if !errors.Is(err, ErrNotFound) {
			return 0, err
		}
	}
	return bytes, err
}
