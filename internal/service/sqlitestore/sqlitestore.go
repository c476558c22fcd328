// Package sqlitestore keeps a service's work in a directory, which one process uses at a time.
package sqlitestore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/effc/effc/actor"
	actorfile "github.com/effc/effc/actor/sqlite"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/sqlitefile"
	"github.com/effc/effc/journal"
	journalfile "github.com/effc/effc/journal/sqlite"
)

// Version is the version of the tables in service.db.
const Version = 1

// Times are in microseconds. What to run has a table of its own, so that leasing a job does not write it again.
const schema = `
CREATE TABLE records(kind TEXT, tenant TEXT, name TEXT, revision INTEGER, expires INTEGER, value BLOB, UNIQUE(kind, tenant, name));
CREATE INDEX expiring ON records(expires) WHERE expires IS NOT NULL;
CREATE TABLE jobs(id INTEGER PRIMARY KEY AUTOINCREMENT, class INTEGER, due INTEGER, count INTEGER, tenant TEXT, run TEXT, revision INTEGER,
	UNIQUE(tenant, run, revision));
CREATE INDEX in_order ON jobs(class);
CREATE TABLE orders(job INTEGER PRIMARY KEY, body BLOB)`

// defaultLease matters only if a run's own goroutine stalls, since a restart ends all leases.
const defaultLease = time.Minute

// ErrInUse is the error for opening a directory twice.
var ErrInUse = errors.New("another server is using the directory")

// Options has the settings that tests change.
type Options struct{ Lease time.Duration }

// Backend is a store.Backend.
type Backend struct {
	dir    string
	lock   *flock.Flock
	file   *sqlitefile.File
	actors *actorfile.Store
	lease  time.Duration
	// swept is guarded by the file's connection.
	swept time.Time
	switchboard

	mutex    sync.Mutex
	journals map[string]*journalfile.Store
}

var _ store.Backend = (*Backend)(nil)

// Open takes a directory, and makes it if it is missing. The jobs that an earlier process held are due at once.
func Open(dir string, options Options) (*Backend, error) {
	if err := os.MkdirAll(filepath.Join(dir, "journals"), 0o700); err != nil {
		return nil, err
	}
	b := &Backend{
		dir: dir, lock: flock.New(filepath.Join(dir, "lock")), lease: cmp.Or(options.Lease, defaultLease),
		file:   sqlitefile.New(filepath.Join(dir, "service.db"), sqlitefile.Format{Name: "queue", Version: Version, Schema: schema}),
		actors: actorfile.New(filepath.Join(dir, "actors.db")), journals: map[string]*journalfile.Store{},
	}
	locked, err := b.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	if err == nil {
		err = b.exec("UPDATE jobs SET due = 0")
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Backend) exec(statement string, args ...any) error {
	return b.file.Write(false, func(c *sqlitefile.Conn) error {
		_, err := c.Exec(statement, args...)
		return err
	})
}

// Journal implements store.Backend. Each tenant has a file, named by a hash.
func (b *Backend) Journal(tenant string) journal.Store {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.journals[tenant] == nil {
		name := sha256.Sum256([]byte(tenant))
		b.journals[tenant] = journalfile.New(filepath.Join(b.dir, "journals", fmt.Sprintf("%x.db", name[:16])))
	}
	return b.journals[tenant]
}

// Actors implements store.Backend.
func (b *Backend) Actors() actor.Store { return b.actors }

// Shared implements store.Backend.
func (b *Backend) Shared() bool { return false }

// Ping implements store.Backend.
func (b *Backend) Ping(context.Context) error { return b.exec("DELETE FROM jobs WHERE id = 0") }

// Close frees the directory.
func (b *Backend) Close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	err := errors.Join(b.file.Close(), b.actors.Close())
	for _, evidence := range b.journals {
		err = errors.Join(err, evidence.Close())
	}
	return errors.Join(err, b.lock.Close())
}
