// Package sqlite keeps journals in a file. It needs no set-up and no cgo, and any number of processes may share it.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // the driver

	"github.com/effc/effc/internal/userdir"
	"github.com/effc/effc/journal"
)

// Version is the version of the tables, which the file holds as its user_version.
const Version = 1

// The columns that hold values come last, so that reading facts does not touch their pages.
const schema = `
CREATE TABLE runs(id TEXT PRIMARY KEY, started INTEGER, updated INTEGER, head INTEGER, seal BLOB, artifact TEXT, erased INTEGER) WITHOUT ROWID;
CREATE TABLE blocks(run TEXT, seq INTEGER, time INTEGER, digest BLOB, hash BLOB, facts BLOB, payload BLOB, PRIMARY KEY(run, seq));
CREATE TABLE artifacts(digest TEXT PRIMARY KEY, body BLOB);
CREATE INDEX unerased ON runs(started) WHERE NOT erased;`

// patience is the setting of how many milliseconds to wait for other processes.
const patience = "busy_timeout(30000)"

// Store is a journal.Store in one file, which it opens, or creates for its owner alone, when it is first used.
type Store struct {
	path string

	mutex sync.Mutex
	db    *sql.DB
	// conn is the one connection, whose settings last.
	conn       *sql.Conn
	durability journal.Durability
	closed     bool
	// inherited is the size of the log that other processes had left, and that this one has not folded in.
	inherited int64
}

// New names the file of a store.
func New(path string) *Store { return &Store{path: path} }

// Open opens the file now, rather than when it is first needed.
func (s *Store) Open(ctx context.Context) error { return s.use(ctx, func() error { return nil }) }

// use lends the connection.
func (s *Store) use(ctx context.Context, work func() error) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.closed:
		err = fs.ErrClosed
	case s.conn == nil:
		if err = s.connect(context.WithoutCancel(ctx)); err != nil {
			err = errors.Join(err, s.disconnect())
		}
	}
	if err == nil {
		err = work()
	}
	if err == nil || errors.Is(err, journal.ErrNotFound) || errors.Is(err, journal.ErrConflict) {
		return err
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

func (s *Store) connect(ctx context.Context) error {
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = userdir.CreateOnce(s.path, func() error { return create(ctx, s.path) })
	} else if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		err = errors.New("the file is open to other users; run chmod 600 on it")
	}
	if err != nil {
		return err
	}
	s.inherited = s.logSize()
	if err := s.dial(ctx); err != nil {
		return err
	}
	var version int
	if err = s.conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err == nil && version != Version {
		err = fmt.Errorf("the journal has format %d, and this effc reads format %d", version, Version)
	}
	return err
}

func (s *Store) dial(ctx context.Context) error {
	path, err := filepath.Abs(s.path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{
		"mode": {"rw"}, "_pragma": {patience, "synchronous(NORMAL)", "secure_delete(ON)", "fullfsync(ON)"},
	}.Encode()}
	if s.db, err = sql.Open("sqlite", address.String()); err == nil {
		s.conn, err = s.db.Conn(ctx)
	}
	return err
}

// create prepares the file under another name, so that nobody meets it half made. SQLite gives its log the
// permissions of the file.
func create(ctx context.Context, path string) error {
	draft := New(path + ".new")
	if err := os.WriteFile(draft.path, nil, 0o600); err != nil {
		return err
	}
	err := draft.dial(ctx)
	if err == nil {
		_, err = draft.conn.ExecContext(ctx, fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT; PRAGMA journal_mode = WAL", schema, Version))
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.path, path)
}

// write runs a transaction that changes the file.
func (s *Store) write(ctx context.Context, durability journal.Durability, work func() error) error {
	return s.use(ctx, func() error {
		if durability != s.durability {
			setting := "PRAGMA synchronous = NORMAL"
			if durability == journal.Durable {
				setting = "PRAGMA synchronous = FULL"
			}
			if _, err := s.conn.ExecContext(context.WithoutCancel(ctx), setting); err != nil {
				return err
			}
			s.durability = durability
		}
		return s.transact(ctx, "BEGIN IMMEDIATE", work)
	})
}

// transact uses plain statements, since database/sql would close the connection of a cancelled transaction.
func (s *Store) transact(ctx context.Context, begin string, work func() error) error {
	ctx = context.WithoutCancel(ctx)
	if _, err := s.conn.ExecContext(ctx, begin); err != nil {
		return err
	}
	err := work()
	if err == nil {
		_, err = s.conn.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		_, _ = s.conn.ExecContext(ctx, "ROLLBACK") // some errors have rolled back already
	}
	return err
}

func (s *Store) disconnect() (err error) {
	if s.conn != nil {
		err = s.conn.Close()
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	s.db, s.conn = nil, nil
	return err
}

// Close folds the log into the file, which waits for the disk, and frees the store.
func (s *Store) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	return s.disconnect()
}
