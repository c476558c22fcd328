package natsstore

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
)

// maxCommit bounds what an owner encodes and sends for one call.
const maxCommit = 64 << 20

// actors is an actor.Store. An actor's lease and record are one cell, so one swap both checks the fence and commits.
// All else that a commit needs is stored before it, and takes effect by being named in that cell.
type actors struct {
	backend *Backend
	// held has a *holding for each actor.Lease in use.
	held sync.Map
	due  dueIndex
}

func newActors(b *Backend) *actors { return &actors{backend: b} }

// actorCell is all that is known of an actor without its items.
type actorCell struct {
	Record actor.Record `json:"record"`
	// Owner is empty without a lease. Epoch is zero in the cell that grants one, whose own revision it is.
	Owner string    `json:"owner,omitempty"`
	Epoch int64     `json:"epoch,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Segments holds the items, oldest first.
	Segments []segmentName `json:"segments,omitempty"`
	// Alarm is the actor's entry in the index of those that are due, and Use the one among its program's users.
	Alarm entryName `json:"alarm,omitzero"`
	Use   entryName `json:"use,omitzero"`

	revision int64
}

// entryName names a message whose subject is all that it says.
type entryName struct {
	Subject  string `json:"subject"`
	Sequence uint64 `json:"sequence"`
}

func (a *actors) addEntry(ctx context.Context, subject string) (entryName, error) {
	sequence, err := a.backend.cells.add(ctx, message{subject: subject})
	return entryName{subject, sequence}, err
}

func actorSubject(name string) string { return "actor." + token(name) }

func (a *actors) load(ctx context.Context, name string) (c actorCell, _ error) {
	stored, err := a.backend.getCell(ctx, actorSubject(name))
	if err == nil && stored.Revision != 0 {
		err = json.Unmarshal(stored.Value, &c)
	}
	if c.revision = stored.Revision; c.Epoch == 0 {
		c.Epoch = c.revision
	}
	return c, err
}

// save replaces the revision that the cell has.
func (a *actors) save(ctx context.Context, name string, c *actorCell) error {
	value, err := json.Marshal(c)
	if err != nil {
		return err
	}
	c.revision, err = a.backend.swapCell(ctx, actorSubject(name), c.revision, value, 0)
	return err
}

// holding is what the holder of a lease knows. Nobody else changes the cell without ending the lease.
type holding struct {
	mutex sync.Mutex
	// cell has no revision if it must be read again.
	cell     actorCell
	segments map[string]segment
}

// Acquire implements actor.Store.
func (a *actors) Acquire(ctx context.Context, name, owner string, term time.Duration) (actor.Lease, actor.Record, error) {
	for {
		c, err := a.load(ctx, name)
		if err != nil {
			return actor.Lease{}, actor.Record{}, err
		}
		if c.Owner != "" && c.Owner != owner && time.Now().Before(c.Until) {
			return actor.Lease{}, actor.Record{}, &actor.OwnedError{Actor: name, Owner: c.Owner, Until: c.Until}
		}
		a.held.Delete(actor.Lease{Actor: name, Owner: c.Owner, Epoch: c.Epoch})
		interrupted := c.revision != 0 && c.Record.Version == 0
		c.Owner, c.Epoch, c.Until = owner, 0, time.Now().Add(term)
		if interrupted {
			err = a.clear(ctx, name, &c) // a deletion or a creation may have stopped half way
		} else {
			err = a.save(ctx, name, &c)
		}
		if errors.Is(err, store.ErrChanged) || errors.Is(err, errUnsure) {
			continue
		} else if err != nil {
			return actor.Lease{}, actor.Record{}, err
		}
		c.Epoch = c.revision
		lease := actor.Lease{Actor: name, Owner: owner, Epoch: c.Epoch}
		a.held.Store(lease, &holding{cell: c})
		return lease, c.Record, nil
	}
}

// under does some work with the cell of a lease that has not been seen to end. The work is done again if it finds the
// cell changed, as it does after a write whose answer was lost.
func (a *actors) under(ctx context.Context, lease actor.Lease, work func(*holding) error) error {
	known, _ := a.held.LoadOrStore(lease, new(holding))
	h := known.(*holding)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for {
		if h.cell.revision == 0 {
			c, err := a.load(ctx, lease.Actor)
			if err != nil {
				return err
			}
			if c.Owner != lease.Owner || c.Epoch != lease.Epoch {
				a.held.Delete(lease)
				return actor.ErrFenced
			}
			h.cell = c
		}
		err := work(h)
		if err != nil {
			h.cell.revision = 0
		}
		if !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
}

// Renew implements actor.Store.
func (a *actors) Renew(ctx context.Context, lease actor.Lease, term time.Duration) error {
	return a.under(ctx, lease, func(h *holding) error {
		h.cell.Until = time.Now().Add(term)
		return harmless(a.save(ctx, lease.Actor, &h.cell))
	})
}

// harmless has a change made again that may have been made.
func harmless(err error) error {
	if errors.Is(err, errUnsure) {
		return store.ErrChanged
	}
	return err
}

// Release implements actor.Store.
func (a *actors) Release(ctx context.Context, lease actor.Lease) error {
	defer a.held.Delete(lease)
	err := a.under(ctx, lease, func(h *holding) error {
		if h.cell.Record.Version == 0 {
			return harmless(a.remove(ctx, lease.Actor, h))
		}
		h.cell.Owner = ""
		defer func() { h.cell.revision = 0 }()
		return harmless(a.save(ctx, lease.Actor, &h.cell))
	})
	if errors.Is(err, actor.ErrFenced) {
		return nil
	}
	return err
}

// Delete implements actor.Store.
func (a *actors) Delete(ctx context.Context, lease actor.Lease) error {
	defer a.held.Delete(lease)
	return a.under(ctx, lease, func(h *holding) error { return a.remove(ctx, lease.Actor, h) })
}

func (a *actors) remove(ctx context.Context, name string, h *holding) error {
	empty := actorCell{revision: h.cell.revision}
	h.cell.revision = 0
	if err := a.clear(ctx, name, &empty); err != nil {
		return err
	}
	return a.backend.deleteCell(ctx, actorSubject(name), empty.revision)
}

// clear saves the cell of an actor that does not exist, and then removes all that was stored for it before.
func (a *actors) clear(ctx context.Context, name string, c *actorCell) error {
	b := a.backend
	_, inboxes, err := b.inboxes.count(ctx, "", 0)
	if err != nil {
		return err
	}
	if err := a.save(ctx, name, c); err != nil {
		return err
	}
	before := sequenceOf(c.revision)
	segments, _, err := b.cells.count(ctx, segmentsOf(name)+"*", before)
	for subject := range segments {
		err = errors.Join(err, b.deleteCell(ctx, subject, revisionOf(before, parts{count: 1})))
	}
	uses, _, unlisted := b.cells.count(ctx, "use.*.*."+token(name), before)
	for subject := range uses {
		err = errors.Join(err, a.stopUsing(ctx, entryName{subject, before}))
	}
	return errors.Join(err, unlisted, b.cells.purge(ctx, alarmsOf(name), before), b.inboxes.purge(ctx, token(name), inboxes.LastSeq))
}

// Read implements actor.Store.
func (a *actors) Read(ctx context.Context, name string) (actor.Record, error) {
	c, err := a.load(ctx, name)
	if err == nil && c.Record.Version == 0 {
		err = actor.ErrNotFound
	}
	return c.Record, err
}

// Names implements actor.Store.
func (a *actors) Names(ctx context.Context, prefix, after string, limit int) (names []string, _ error) {
	all, err := a.backend.cells.names(ctx, "actor.*")
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(name string) bool { return name <= after || !strings.HasPrefix(name, prefix) })
	slices.Sort(all)
	for _, name := range all {
		if len(names) == limit {
			break
		}
		if _, err := a.Read(ctx, name); err == nil {
			names = append(names, name)
		} else if !errors.Is(err, actor.ErrNotFound) {
			return nil, err
		}
	}
	return names, nil
}
