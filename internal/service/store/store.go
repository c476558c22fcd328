// Package store says what the service needs of the place where it keeps its work.
//
// A read may be stale, and a call that fails may still take effect. Only compare-and-swap decides anything.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/journal"
)

// The errors that a Backend's own must wrap.
var (
	ErrNotFound = errors.New("there is no such record")
	ErrChanged  = errors.New("the record has been changed meanwhile")
	// ErrNoPeer says that nobody listens under a name, so that nothing was done.
	ErrNoPeer = errors.New("the worker does not answer")
)

// Backend is all that a service stands on. It is safe for concurrent use.
type Backend interface {
	Records
	Queue
	Signals
	Peers
	// Journal gives a tenant's evidence, which is apart from every other tenant's.
	Journal(tenant string) journal.Store
	// Actors gives the actors of all tenants.
	Actors() actor.Store
	// Shared reports whether other machines may use the same backend.
	Shared() bool
	// Ping says why work could not be stored now.
	Ping(ctx context.Context) error
	Close() error
}

// Key names a record. Kind is a word in lower case, and the others are any text.
type Key struct{ Kind, Tenant, Name string }

// Record is a value of any size. Its Revision is above zero, and grows with each change.
type Record struct {
	Value    []byte
	Revision int64
}

// Keep says what a record must outlast.
type Keep struct {
	// For is the time after which the record goes, to the second. Zero is for ever.
	For time.Duration
	// Durable has the record, and all changes of records and of the queue before it, survive the machine.
	Durable bool
}

// Records holds who owns each run, its outcome, idempotency keys and compiled programs.
type Records interface {
	// Get fails with ErrNotFound if there is no such record.
	Get(ctx context.Context, key Key) (Record, error)
	// Swap replaces the record that has the revision, or with zero makes one. Otherwise it fails with ErrChanged.
	Swap(ctx context.Context, key Key, revision int64, value []byte, keep Keep) (next int64, err error)
	// Delete removes the record if it has the revision.
	Delete(ctx context.Context, key Key, revision int64) error
	// Names lists a tenant's records of a kind, in no order.
	Names(ctx context.Context, kind, tenant string) ([]string, error)
}

// Class orders jobs. Those of a lower number are taken first.
type Class int

// The classes.
const (
	Urgent Class = iota
	Ordinary
	Background
	// Classes is their number.
	Classes
)

// Job asks a worker to look at a run.
type Job struct {
	Tenant, Run string
	Class       Class
	// Revision is that of the run's record when the job was made. A worker that reads an earlier one reads stale data.
	Revision int64
}

// Turn is the fencing token of a delivery: Job is the queue's number for the job, and Count grows with each delivery.
type Turn struct {
	Job   int64 `json:"job"`
	Count int64 `json:"count"`
}

// Queue delivers each job at least once, and again whenever a lease lapses, until it is done.
type Queue interface {
	// Push adds a job, with what to run if the run has not begun. A job with the run and revision of a recent one
	// may be dropped.
	Push(ctx context.Context, job Job, order []byte, durable bool) error
	// Take waits for a job, and leases it. If it can, it passes over the jobs of the tenants to avoid.
	Take(ctx context.Context, avoid []string) (Delivery, error)
	// Len counts a tenant's jobs that are not done, or with an empty name all jobs.
	Len(ctx context.Context, tenant string) (int, error)
	// Lease is how long a delivery lasts unless it is extended.
	Lease() time.Duration
}

// Delivery is a leased job.
type Delivery interface {
	Job() Job
	Turn() Turn
	// Order gives what the job was pushed with.
	Order(ctx context.Context) ([]byte, error)
	// Extend starts the lease again. That it succeeds does not show that the job has not been delivered to another.
	Extend(ctx context.Context) error
	// Done removes the job, whoever has it.
	Done(ctx context.Context) error
	// Later ends the lease after a delay.
	Later(ctx context.Context, delay time.Duration) error
}

// Signals spares those who wait the delay of polling. A signal may be lost.
type Signals interface {
	Signal(topic string)
	// Watch gives a channel that holds a token after each signal, until stop is called.
	Watch(topic string) (signalled <-chan struct{}, stop func())
}

// Peers carries requests to one worker, at most once.
type Peers interface {
	// Listen answers the requests for a name, concurrently, until stop is called. Each request goes to one of
	// those who listen for its name. stop may be called again, and waits for the answers in progress to be sent.
	Listen(name string, answer func(request []byte) []byte) (stop func(), err error)
	// Ask fails with ErrNoPeer if nobody listens.
	Ask(ctx context.Context, name string, request []byte) ([]byte, error)
}

// Nudge leaves a token in a channel that has room for one.
func Nudge(signalled chan<- struct{}) {
	select {
	case signalled <- struct{}{}:
	default:
	}
}
