// Package actor says how actors are stored. Package effc runs them; see docs/actors.md.
//
// A Store knows nothing of scripts. For each actor it keeps a lease, one record, some items and an inbox. All that one
// call changes is one Commit, so a store needs no transaction: one compare-and-swap append of the Commit can be the
// point at which it takes effect, if the items are brought up to date from it before they are read.
package actor

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The errors that a Store's own must wrap.
var (
	// ErrNotFound says that there is no such actor or program.
	ErrNotFound = errors.New("there is no such actor")
	// ErrFenced says that a lease has been released or taken over, or that a commit does not follow the last one.
	// Nothing has been changed.
	ErrFenced = errors.New("another owner has taken the actor over")
	// ErrInboxFull says that an inbox holds MaxInbox messages.
	ErrInboxFull = errors.New("the actor's inbox is full")
)

// The limits that a Store can rely on, or must keep.
const (
	// MaxName bounds the bytes of an actor's name and of an item's key. Both are any UTF-8 text that is not empty.
	MaxName = 512
	// MaxInbox bounds the messages that wait for one actor, and MaxMessage the bytes of each.
	MaxInbox   = 1000
	MaxMessage = 256 << 10
	// LeastCommit is the smallest Commit.Size that a store may give as its MaxCommit.
	LeastCommit = 768 << 10
)

// OwnedError says that someone else holds an actor's lease. Calls of the actor must go to that owner.
type OwnedError struct {
	Actor, Owner string
	// Until is when the lease lapses, unless it is renewed.
	Until time.Time
}

// Error names the actor and its owner.
func (e *OwnedError) Error() string {
	return fmt.Sprintf("the actor %q is live at %q", e.Actor, e.Owner)
}

// Lease is the right to change one actor. Of an actor's leases, each has a higher Epoch than all before it,
// and more than 0.
type Lease struct {
	Actor, Owner string
	Epoch        int64
}

// Record is what is kept of an actor apart from its items and its inbox.
type Record struct {
	// Version counts the actor's commits. It is 0 if the actor does not exist.
	Version int64
	// Program is the digest of the actor's program.
	Program string
	// Data holds the state, the alarms and the messages yet to be sent, in a versioned format of package effc.
	Data []byte
	// Wake is when the actor next has something to do, to the millisecond. It is zero for never.
	Wake time.Time
}

// Item is a key with its value. In a Commit, an empty value removes the key.
type Item struct {
	Key   string
	Value []byte
}

// Commit is all that one call changes.
type Commit struct {
	// Record replaces the one whose Version is one lower.
	Record
	// Items has no key twice.
	Items []Item
	// Body gives the program that Record names. It is set if that is new to the actor, and need be called only if the
	// store does not have it yet. It may be many megabytes, and is stored before the commit takes effect.
	Body func() ([]byte, error)
}

// Size is the bytes of the commit's data, with room for the framing of each item.
func (c *Commit) Size() int {
	const framing = 16
	size := len(c.Data)
	for _, item := range c.Items {
		size += framing + len(item.Key) + len(item.Value)
	}
	return size
}

// Message is an entry in an inbox. Its ID is the store's own, and is never used again for that inbox.
type Message struct {
	ID   int64
	Body []byte
}

// Store keeps actors. It must be safe for concurrent use, by several processes too. Package storetest checks one.
//
// A lease that has lapsed stays good until another is granted. Commit, Post and Delete survive the death of the
// machine once they return.
type Store interface {
	// Acquire grants a lease for a term, with the actor's latest record. It fails with an *OwnedError while the lease
	// of another owner has neither lapsed nor been released. The actor need not exist.
	Acquire(ctx context.Context, name, owner string, term time.Duration) (Lease, Record, error)
	// Renew has a lease last for a term from now, or fails with ErrFenced.
	Renew(ctx context.Context, lease Lease, term time.Duration) error
	// Release ends a lease. It does nothing to one that has ended.
	Release(ctx context.Context, lease Lease) error

	// Commit makes all of a change or none of it. It fails with ErrFenced if the lease has ended, or if the Version
	// does not follow the stored one. After any other error it may or may not have been made.
	Commit(ctx context.Context, lease Lease, commit Commit) error
	// MaxCommit is the largest Commit.Size that the store takes. It is at least LeastCommit.
	MaxCommit() int
	// Delete removes an actor with its items and inbox and ends the lease, or fails with ErrFenced.
	Delete(ctx context.Context, lease Lease) error

	// Get gives an item's value, or nil. Like Keys it sees every commit so far, if the lease has not ended.
	Get(ctx context.Context, lease Lease, key string) ([]byte, error)
	// Keys gives, in the order of their bytes, the first keys that have the prefix and come after the given one.
	Keys(ctx context.Context, lease Lease, prefix, after string, limit int) ([]string, error)

	// Post adds a message to an inbox, or fails with ErrNotFound or ErrInboxFull. It need not notice a duplicate.
	Post(ctx context.Context, name string, body []byte) error
	// Inbox gives the oldest messages, in the order in which they were posted.
	Inbox(ctx context.Context, name string, limit int) ([]Message, error)
	// Remove takes a message out of an inbox, if it is there. A crash may undo that.
	Remove(ctx context.Context, name string, id int64) error

	// Read gives an actor's record to anyone, or fails with ErrNotFound.
	Read(ctx context.Context, name string) (Record, error)
	// Names is Keys for the names of the actors that exist.
	Names(ctx context.Context, prefix, after string, limit int) ([]string, error)
	// Due names each actor that has a message, or whose Wake is not after now, whoever owns it. It may name others too.
	Due(ctx context.Context, now time.Time) ([]string, error)
	// Program gives the body of a program that some actor has, or fails with ErrNotFound.
	Program(ctx context.Context, digest string) ([]byte, error)
}
