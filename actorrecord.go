package effc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
)

// actorFormat is the version of an actor's record and of its messages. The data of a record is one line of JSON, which
// is an actorRecord, and then the state as the guest wrote it.
const actorFormat = 1

// The prefixes of the keys of an actor's items.
const (
	scriptItem  = "s:" // what actor.put has stored
	senderItem  = "f:" // the number of the last message taken from a sender
	receiptItem = "r:" // the end of the call with an idempotency key
	expiryItem  = "x:" // the receipts in order, each with its time
)

// actorRecord is all that is stored of an actor but its items and its inbox. Its slices are never changed in place.
type actorRecord struct {
	Format int `json:"format"`
	// ID tells the actor from any that had its name before.
	ID    string     `json:"id"`
	Scope string     `json:"scope,omitempty"`
	Grant actorGrant `json:"grant,omitzero"`

	Alarms []storedAlarm `json:"alarms,omitempty"`
	// Outbox holds the messages that may not have reached their inboxes, and Sent counts all so far.
	Outbox []letter `json:"outbox,omitempty"`
	Sent   int64    `json:"sent,omitempty"`
	// Pending is a call that has begun to change the world, and must end before any other begins.
	Pending  *storedCall    `json:"pending,omitempty"`
	Failures []ActorFailure `json:"failures,omitempty"`
	Labels   actorLabels    `json:"labels,omitzero"`

	ItemBytes    int64 `json:"item_bytes,omitempty"`
	ProgramBytes int64 `json:"program_bytes"`
	// Receipts counts those that have been written, and Expired those of them that have been removed.
	Receipts int64 `json:"receipts,omitempty"`
	Expired  int64 `json:"expired,omitempty"`

	version int64
	program string
	// state is empty until the top-level code has ended.
	state []byte
	// size is that of the record's data.
	size int64
}

// storedCall says what a call is for, beyond what its journal has.
type storedCall struct {
	Step  runner.Step `json:"step,omitempty"`
	Entry string      `json:"entry,omitempty"`
	Run   string      `json:"run,omitempty"`
	// Input is as much as a failure would show.
	Input string `json:"input,omitempty"`

	// Key is the caller's idempotency key, and Request a digest of what it asked for.
	Key     string `json:"key,omitempty"`
	Request string `json:"request,omitempty"`
	Alarm   string `json:"alarm,omitempty"`
	From    origin `json:"from,omitzero"`
	// Sent holds the labels of the input, and After those that its sender had received.
	Sent  Labels `json:"sent,omitempty"`
	After Labels `json:"after,omitempty"`

	// Grant is the actor's after a Create or an Upgrade.
	Grant   *actorGrant `json:"grant,omitempty"`
	Discard []string    `json:"discard,omitempty"`
}

type storedAlarm struct {
	ActorAlarm
	Sent Labels `json:"sent,omitempty"`
}

// origin tells a message from all others.
type origin struct {
	Name   string `json:"name"`
	ID     string `json:"id"`
	Number int64  `json:"number"`
}

// letter is a message, in an outbox or an inbox.
type letter struct {
	Format int             `json:"format"`
	From   origin          `json:"from"`
	To     string          `json:"to"`
	Entry  string          `json:"entry"`
	Input  json.RawMessage `json:"input,omitempty"`
	Sent   Labels          `json:"sent,omitempty"`
	After  Labels          `json:"after,omitempty"`
}

// compactJSON leaves the script's own JSON as long as it was.
func compactJSON(value any) []byte {
	line, _ := effects.JSONLine(value) // plain data, and JSON that the gateway has checked
	return line
}

func checkActorFormat(format int, err error) error {
	if format != actorFormat && (err == nil || format != 0) {
		return fmt.Errorf("it is stored in format %d, and this effc reads format %d", format, actorFormat)
	}
	return err
}

func parseActorRecord(stored actor.Record) (actorRecord, error) {
	if stored.Version == 0 {
		return actorRecord{}, nil
	}
	header, state, _ := bytes.Cut(stored.Data, []byte("\n"))
	r := actorRecord{version: stored.Version, program: stored.Program, state: state, size: int64(len(stored.Data))}
	err := json.Unmarshal(header, &r)
	return r, checkActorFormat(r.Format, err)
}

// wake is when the actor next has something to do.
func (r *actorRecord) wake() (at time.Time) {
	if r.Pending != nil || len(r.Outbox) > 0 {
		return time.Now()
	}
	if len(r.Alarms) > 0 {
		return r.Alarms[0].At
	}
	return at
}

// change is a commit in the making.
type change struct {
	actorRecord
	// items holds new values by key. An empty one removes its key.
	items map[string][]byte
	// body is set if the program is new to the actor.
	body func() ([]byte, error)
}

func (a *activation) newChange() change { return change{actorRecord: a.record} }

func (a *activation) item(ctx context.Context, c *change, key string) ([]byte, error) {
	if value, staged := c.items[key]; staged || a.record.version == 0 {
		return value, nil
	}
	return a.system.store.Get(ctx, a.currentLease(), key)
}

func (a *activation) currentLease() actor.Lease {
	a.system.mutex.Lock()
	defer a.system.mutex.Unlock()
	return a.lease
}

// setItem leaves the change as it is if the item has that value already.
func (a *activation) setItem(ctx context.Context, c *change, key string, value []byte) error {
	old, err := a.item(ctx, c, key)
	if err != nil || bytes.Equal(old, value) {
		return err
	}
	size := func(value []byte) int64 { return int64(min(len(value), 1)*len(key) + len(value)) }
	if c.ItemBytes += size(value) - size(old); c.items == nil {
		c.items = map[string][]byte{}
	}
	c.items[key] = bytes.Clone(value)
	return nil
}

// encode gives up old failures before anything else, if the store has no room for them.
func (a *activation) encode(c *change) actor.Commit {
	c.Format, c.version = actorFormat, a.record.version+1
	commit := actor.Commit{Record: actor.Record{Version: c.version, Program: c.program, Wake: c.wake()}, Body: c.body}
	for _, key := range slices.Sorted(maps.Keys(c.items)) {
		commit.Items = append(commit.Items, actor.Item{Key: key, Value: c.items[key]})
	}
	for {
		commit.Data = append(compactJSON(&c.actorRecord), c.state...)
		if c.size = int64(len(commit.Data)); len(c.Failures) == 0 || commit.Size() <= a.system.store.MaxCommit() {
			return commit
		}
		c.Failures = c.Failures[1:]
	}
}

// write makes a commit. If it fails, nobody here knows what the store holds.
func (a *activation) write(ctx context.Context, c *change, commit actor.Commit) error {
	ctx, cancel := a.system.storeContext(ctx)
	defer cancel()
	if err := a.system.store.Commit(ctx, a.currentLease(), commit); err != nil {
		a.known = false
		if !errors.Is(err, actor.ErrFenced) {
			err = fmt.Errorf("the actor's store failed, and may or may not have the call's changes: %w", err)
		}
		return runner.Ending(StatusCancelled, "", err)
	}
	a.record = c.actorRecord
	a.host.tenant.Storage.Note(0)
	return nil
}

func (a *activation) save(ctx context.Context, c *change) error { return a.write(ctx, c, a.encode(c)) }

func (a *activation) delete(ctx context.Context) error {
	ctx, cancel := a.system.storeContext(ctx)
	defer cancel()
	defer a.forget()
	defer a.host.tenant.Storage.Note(0)
	return a.system.store.Delete(ctx, a.currentLease())
}

// storedActors measures a scope's actors for its quota.
type storedActors struct{ host *Host }

// Stored counts each program once.
func (s storedActors) Stored(ctx context.Context) (total int64, _ error) {
	const page = 1000
	programs := map[string]bool{}
	for after := ""; ; {
		names, err := s.host.Actors(ctx, after, page)
		for _, name := range names {
			record, unread := s.host.Actor(name).read(ctx)
			if total += record.size + record.ItemBytes; !programs[record.program] {
				programs[record.program], total = true, total+record.ProgramBytes
			}
			if after = name; !errors.Is(unread, actor.ErrNotFound) {
				err = cmp.Or(err, unread)
			}
		}
		if err != nil || len(names) < page {
			return total, err
		}
	}
}
