// Package journal keeps the evidence of runs, which is also what they are replayed and resumed from.
//
// A script is deterministic, so its artifact, its input and the ordered answers to its calls are its whole state. A
// run's events are committed in blocks. Each block keeps its facts, which stay, apart from its values, which can be
// erased. A hash chain covers the facts and a salted digest of the values, and the chain's head is signed.
//
// A Store only keeps blocks in order; all that they mean is in this package. docs/evidence.md gives the format.
package journal

import (
	"bytes"
	"context"
	"errors"
	"time"
)

// The errors that a Store's own must wrap.
var (
	// ErrConflict says that someone else has appended to the run first.
	ErrConflict = errors.New("another process has written to the run")
	// ErrNotFound says that there is no such run or artifact.
	ErrNotFound = errors.New("not in the journal")
)

// Block is the events of one commit.
type Block struct {
	Run string
	// Seq counts a run's blocks from 1.
	Seq  int64
	Time time.Time
	// Facts is the events without their values.
	Facts []byte
	// Payload is a salt and the events' values. It is empty once erased, and if it was not asked for.
	Payload []byte
	// Digest is the hash of Payload, and Hash that of the chain up to here.
	Digest, Hash []byte
	// Seal is a public key and its signature of Hash. A store should keep only the last block's, so that a chain
	// cannot be cut back to an earlier head.
	Seal []byte
}

// Has reports whether the block has an event of a kind. Quotes within JSON's strings are escaped, so only a member matches.
func (b *Block) Has(kind Kind) bool { return bytes.Contains(b.Facts, []byte(`"kind":"`+kind+`"`)) }

// Artifact is a built script, which a store keeps once however many runs it has.
type Artifact struct {
	Digest string
	// Body is called only if the store does not have it yet.
	Body func() ([]byte, error)
}

// Durability is what a block must survive once it is appended.
type Durability int

// The durabilities.
const (
	// Committed survives the death of the process.
	Committed Durability = iota
	// Durable survives the death of the machine, together with all earlier blocks of its run and the artifact.
	Durable
)

// Store keeps journals. It must be safe for concurrent use, by several processes too. Package storetest checks one.
type Store interface {
	// Create starts a run, or fails with ErrConflict if the name is taken.
	Create(ctx context.Context, first Block, artifact Artifact) error
	// Append adds a block if the run's last has the Seq before it, and otherwise fails with ErrConflict.
	Append(ctx context.Context, block Block, durability Durability) error
	// Blocks returns, in order and as of one moment, the blocks of a run whose Seq is above after.
	Blocks(ctx context.Context, run string, after int64, payloads bool) ([]Block, error)
	// Runs names the runs that started at since or later and before until, newest first. A zero time sets no bound.
	Runs(ctx context.Context, since, until time.Time) ([]string, error)
	// Idle names the runs that have payloads, and no block as recent as the time.
	Idle(ctx context.Context, since time.Time) ([]string, error)
	// Artifact returns the body of an artifact.
	Artifact(ctx context.Context, digest string) ([]byte, error)
	// Erase destroys the payloads of runs, and each of their artifacts that no run with payloads uses.
	Erase(ctx context.Context, runs ...string) error
}
