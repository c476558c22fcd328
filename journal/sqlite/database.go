// Package sqlite keeps journals in a file. It needs no set-up and no cgo, and any number of processes may share it.
package sqlite

import (
	"context"

	"github.com/effc/effc/internal/sqlitefile"
)

// Version is the version of the tables, which the file holds as its user_version.
const Version = 1

// The columns that hold values come last, so that reading facts does not touch their pages.
const schema = `
CREATE TABLE runs(id TEXT PRIMARY KEY, started INTEGER, updated INTEGER, head INTEGER, seal BLOB, artifact TEXT, erased INTEGER) WITHOUT ROWID;
CREATE TABLE blocks(run TEXT, seq INTEGER, time INTEGER, digest BLOB, hash BLOB, facts BLOB, payload BLOB, PRIMARY KEY(run, seq));
CREATE TABLE artifacts(digest TEXT PRIMARY KEY, body BLOB);
CREATE INDEX unerased ON runs(started) WHERE NOT erased`

// Store is a journal.Store in one file, which it opens, or creates for its owner alone, when it is first used.
type Store struct{ file *sqlitefile.File }

// New names the file of a store.
func New(path string) *Store {
	return &Store{sqlitefile.New(path, sqlitefile.Format{Name: "journal", Version: Version, Schema: schema})}
}

// Open opens the file now, rather than when it is first needed.
func (s *Store) Open(context.Context) error {
	return s.file.Use(func(*sqlitefile.Conn) error { return nil })
}

// Close folds the log into the file, which waits for the disk, and frees the store.
func (s *Store) Close() error { return s.file.Close() }

// Fold folds in a long log that other processes have left. If one of them is busy, it fails and does no harm.
func (s *Store) Fold(context.Context) error { return s.file.Fold() }

// Leave is Close for a process that is about to exit. It mostly leaves the log for the next, and loses nothing.
func (s *Store) Leave() error { return s.file.Leave() }

// Stored gives the bytes that the store's runs and artifacts take, for a scope's quota.
func (s *Store) Stored(context.Context) (int64, error) { return s.file.Size() }
