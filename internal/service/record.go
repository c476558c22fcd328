package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/service/store"
)

// format is the version of all the JSON that the service stores and sends.
const format = 1

// The kinds of record.
const (
	kindRun      = "run"
	kindKey      = "key"
	kindAsking   = "asking"
	kindArtifact = "artifact"
	kindBinary   = "binary"
	kindTenant   = "tenant"
	kindSweep    = "sweep"
	kindTerms    = "terms"
	kindRevoked  = "revoked"
	kindQuota    = "quota"
)

type envelope[T any] struct {
	Format int `json:"format"`
	Body   T   `json:"body"`
}

// encode keeps a script's result byte for byte.
func encode(body any) ([]byte, error) {
	return effects.JSONLine(envelope[any]{format, body})
}

// errUnreadable is the error for data that is damaged, or of another version.
var errUnreadable = errors.New("this effc cannot read what was stored")

func decode[T any](data []byte) (T, error) {
	var read envelope[T]
	err := json.Unmarshal(data, &read)
	if read.Format != format {
		err = fmt.Errorf("it has format %d, and not %d", read.Format, format)
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return read.Body, err
}

type state string

// A run is queued, then running, and then either suspended and later queued again, or ended for good.
const (
	queued    state = "queued"
	running   state = "running"
	suspended state = "suspended"
	ended     state = "ended"
)

// record says who has a run, and what came of it.
type record struct {
	State     state       `json:"state"`
	Class     store.Class `json:"class"`
	Principal string      `json:"principal"`
	Queued    time.Time   `json:"queued"`
	// Owner is the worker that claimed the run last, with the delivery Turn.
	Owner string     `json:"owner,omitempty"`
	Turn  store.Turn `json:"turn,omitzero"`
	// Deaths and Failures count the workers that have died with the run, and that could not run it, since it was
	// accepted or last suspended.
	Deaths   int `json:"deaths,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Woken says that the run has been suspended, so that its journal holds all that is needed to go on.
	Woken bool `json:"woken,omitempty"`
	// Terms names the contract of the server that accepted the run, if other machines run it.
	Terms string `json:"terms,omitempty"`
	// CancelledBy is set once someone has asked for the run to stop.
	CancelledBy string `json:"cancelled_by,omitempty"`
	// Outcome is set unless the run is queued, or is running and waits for nobody.
	Outcome *Run `json:"outcome,omitempty"`

	revision int64
}

func (r *record) view(id string) *Run {
	switch r.State {
	case queued:
		return bareRun(id, StatusQueued)
	case running:
		// A run that waits live takes a question that has expired for a denial, and goes on.
		open := func(p effc.Pending) bool { return p.Expires.IsZero() || time.Now().Before(p.Expires) }
		if r.Outcome == nil || !slices.ContainsFunc(r.Outcome.Pending, open) {
			return bareRun(id, StatusRunning)
		}
	default:
	}
	return r.Outcome
}

func (t *Tenant) key(kind, name string) store.Key {
	return store.Key{Kind: kind, Tenant: t.name, Name: name}
}

func (t *Tenant) load(ctx context.Context, id string) (*record, error) {
	stored, err := t.backend.Get(ctx, t.key(kindRun, id))
	if err != nil {
		return nil, err
	}
	r, err := decode[record](stored.Value)
	if err == nil && r.Outcome == nil && (r.State == ended || r.State == suspended) {
		err = fmt.Errorf("%w: the run has no outcome", errUnreadable)
	}
	r.revision = stored.Revision
	return &r, err
}

// save replaces the revision that the record was read as. Only a run that has ended is ever forgotten.
func (t *Tenant) save(ctx context.Context, id string, r *record, durable bool) error {
	keep := store.Keep{Durable: durable}
	if r.State == ended {
		keep.For = t.config.KeepOutcomes
	}
	value, err := encode(r)
	if err != nil {
		return err
	}
	next, err := t.backend.Swap(ctx, t.key(kindRun, id), r.revision, value, keep)
	if err == nil {
		r.revision = next
	}
	return err
}

// errNoChange is how a change says that the record is right as it is.
var errNoChange = errors.New("no change")

// update changes a run's record, and starts again if someone else has been first. It saves a read if it is given the
// record as it was last known.
func (t *Tenant) update(ctx context.Context, id string, known *record, durable bool, change func(*record) error) (r *record, err error) {
	for ; ctx.Err() == nil; known = nil {
		if known != nil {
			r = new(*known)
		} else if r, err = t.load(ctx, id); err != nil {
			return nil, err
		}
		if err = change(r); errors.Is(err, errNoChange) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		if err = t.save(ctx, id, r, durable); !errors.Is(err, store.ErrChanged) {
			return r, err
		}
	}
	return nil, ctx.Err()
}

// mark makes a record whose name is all that matters, unless it is there.
func mark(ctx context.Context, records store.Records, key store.Key, keep store.Keep) error {
	if _, err := records.Swap(ctx, key, 0, nil, keep); !errors.Is(err, store.ErrChanged) {
		return err
	}
	return nil
}

// remove deletes a record, whatever it holds.
func remove(ctx context.Context, records store.Records, key store.Key) error {
	stored, err := records.Get(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return records.Delete(ctx, key, stored.Revision)
}
