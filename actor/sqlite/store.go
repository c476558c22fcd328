// Package sqlite keeps actors in a file. It needs no set-up and no cgo, and the processes of one machine may share it.
package sqlite

import (
	"context"
	"fmt"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/sqlitefile"
)

// Version is the version of the tables, which the file holds as its user_version.
const Version = 1

// AUTOINCREMENT never gives a number twice, which epochs and the ids of messages rely on.
const schema = `
CREATE TABLE leases(epoch INTEGER PRIMARY KEY AUTOINCREMENT, actor TEXT UNIQUE, owner TEXT, until INTEGER);
CREATE TABLE actors(name TEXT PRIMARY KEY, version INTEGER, program TEXT, wake INTEGER, data BLOB);
CREATE TABLE items(actor TEXT, key TEXT, value BLOB, PRIMARY KEY(actor, key));
CREATE TABLE messages(id INTEGER PRIMARY KEY AUTOINCREMENT, actor TEXT, body BLOB);
CREATE TABLE programs(digest TEXT PRIMARY KEY, body BLOB);
CREATE INDEX waking ON actors(wake) WHERE wake > 0;
CREATE INDEX users ON actors(program);
CREATE INDEX inboxes ON messages(actor, id)`

const maxCommit = 64 << 20

// beyond sorts after all UTF-8 text.
const beyond = "\xff"

// Store is an actor.Store in one file, which it opens, or creates for its owner alone, when it is first used.
type Store struct{ file *sqlitefile.File }

type conn = sqlitefile.Conn

// New names the file of a store.
func New(path string) *Store {
	return &Store{sqlitefile.New(path, sqlitefile.Format{Name: "store of actors", Version: Version, Schema: schema})}
}

// Close frees the store. Close the hosts that use it first.
func (s *Store) Close() error { return s.file.Close() }

// Acquire implements actor.Store. No lease need survive the machine, since no owner does.
func (s *Store) Acquire(_ context.Context, name, owner string, term time.Duration) (lease actor.Lease, record actor.Record, _ error) {
	lease = actor.Lease{Actor: name, Owner: owner}
	err := s.file.Write(false, func(c *conn) (err error) {
		var holder string
		var until int64
		now := time.Now()
		if _, err := c.Row("SELECT owner, until FROM leases WHERE actor = ?", []any{name}, &holder, &until); err != nil {
			return err
		}
		if holder != owner && until > now.UnixMilli() {
			return &actor.OwnedError{Actor: name, Owner: holder, Until: time.UnixMilli(until)}
		}
		const grant = "REPLACE INTO leases(actor, owner, until) VALUES(?, ?, ?) RETURNING epoch"
		if _, err := c.Row(grant, []any{name, owner, now.Add(term).UnixMilli()}, &lease.Epoch); err != nil {
			return err
		}
		record, err = read(c, name)
		return err
	})
	return lease, record, err
}

func read(c *conn, name string) (record actor.Record, _ error) {
	var wake int64
	_, err := c.Row("SELECT version, program, wake, data FROM actors WHERE name = ?", []any{name}, &record.Version, &record.Program, &wake, &record.Data)
	if wake > 0 {
		record.Wake = time.UnixMilli(wake)
	}
	return record, err
}

// Renew implements actor.Store.
func (s *Store) Renew(_ context.Context, lease actor.Lease, term time.Duration) error {
	return s.file.Write(false, func(c *conn) error {
		const renew = "UPDATE leases SET until = ? WHERE epoch = ? AND actor = ?"
		return c.ChangeOne(actor.ErrFenced, renew, time.Now().Add(term).UnixMilli(), lease.Epoch, lease.Actor)
	})
}

const endLease = "DELETE FROM leases WHERE epoch = ? AND actor = ?"

// Release implements actor.Store.
func (s *Store) Release(_ context.Context, lease actor.Lease) error {
	return s.file.Write(false, func(c *conn) error { return c.ChangeOne(nil, endLease, lease.Epoch, lease.Actor) })
}

// MaxCommit implements actor.Store.
func (s *Store) MaxCommit() int { return maxCommit }

// Commit implements actor.Store.
func (s *Store) Commit(_ context.Context, lease actor.Lease, commit actor.Commit) error {
	return s.file.Write(true, func(c *conn) error {
		var version int64
		var program string
		const last = "SELECT ifnull(version, 0), ifnull(program, '') FROM leases LEFT JOIN actors ON name = actor WHERE epoch = ? AND actor = ?"
		switch held, err := c.Row(last, []any{lease.Epoch, lease.Actor}, &version, &program); {
		case err != nil:
			return err
		case !held || commit.Version != version+1:
			return actor.ErrFenced
		}
		if err := write(c, lease.Actor, commit); err != nil || program == commit.Program {
			return err
		}
		if err := keepProgram(c, commit); err != nil {
			return err
		}
		return dropUnused(c, program)
	})
}

func write(c *conn, name string, commit actor.Commit) error {
	var wake int64
	if !commit.Wake.IsZero() {
		wake = max(commit.Wake.UnixMilli(), 1)
	}
	const upsert = `INSERT INTO actors VALUES(?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET version = excluded.version, wake = excluded.wake, data = excluded.data`
	_, err := c.Exec(upsert, name, commit.Version, commit.Program, wake, commit.Data)
	if err == nil {
		// Apart from the rest, so that most commits leave the index of programs alone.
		_, err = c.Exec("UPDATE actors SET program = ?1 WHERE name = ?2 AND program != ?1", commit.Program, name)
	}
	for _, item := range commit.Items {
		switch {
		case err != nil:
		case len(item.Value) == 0:
			_, err = c.Exec("DELETE FROM items WHERE actor = ? AND key = ?", name, item.Key)
		default:
			_, err = c.Exec("REPLACE INTO items VALUES(?, ?, ?)", name, item.Key, item.Value)
		}
	}
	return err
}

func keepProgram(c *conn, commit actor.Commit) error {
	found, err := c.Row("SELECT 1 FROM programs WHERE digest = ?", []any{commit.Program}, new(int))
	if found || err != nil {
		return err
	}
	if commit.Body == nil {
		return fmt.Errorf("the commit lacks the body of the program %s", commit.Program)
	}
	body, err := commit.Body()
	if err == nil {
		_, err = c.Exec("INSERT INTO programs VALUES(?, ?)", commit.Program, body)
	}
	return err
}

func dropUnused(c *conn, program string) error {
	_, err := c.Exec("DELETE FROM programs WHERE digest = ?1 AND NOT EXISTS(SELECT 1 FROM actors WHERE program = ?1)", program)
	return err
}

// Delete implements actor.Store.
func (s *Store) Delete(_ context.Context, lease actor.Lease) error {
	return s.file.Write(true, func(c *conn) error {
		if err := c.ChangeOne(actor.ErrFenced, endLease, lease.Epoch, lease.Actor); err != nil {
			return err
		}
		var program string
		if _, err := c.Row("DELETE FROM actors WHERE name = ? RETURNING program", []any{lease.Actor}, &program); err != nil {
			return err
		}
		for _, statement := range []string{"DELETE FROM items WHERE actor = ?", "DELETE FROM messages WHERE actor = ?"} {
			if _, err := c.Exec(statement, lease.Actor); err != nil {
				return err
			}
		}
		return dropUnused(c, program)
	})
}

// Get implements actor.Store.
func (s *Store) Get(_ context.Context, lease actor.Lease, key string) (value []byte, _ error) {
	err := s.file.Use(func(c *conn) error {
		_, err := c.Row("SELECT value FROM items WHERE actor = ? AND key = ?", []any{lease.Actor, key}, &value)
		return err
	})
	return value, err
}

// Keys implements actor.Store.
func (s *Store) Keys(_ context.Context, lease actor.Lease, prefix, after string, limit int) ([]string, error) {
	const query = "SELECT key FROM items WHERE actor = ? AND key >= ? AND key < ? ORDER BY key LIMIT ?"
	return s.file.Names(query, lease.Actor, firstOf(prefix, after), prefix+beyond, limit)
}

// firstOf is the least text that has the prefix and comes after the other.
func firstOf(prefix, after string) string { return max(prefix, after+"\x00") }

// Post implements actor.Store.
func (s *Store) Post(_ context.Context, name string, body []byte) error {
	return s.file.Write(true, func(c *conn) error {
		var waiting int
		switch found, err := c.Row("SELECT (SELECT count(*) FROM messages WHERE actor = name) FROM actors WHERE name = ?", []any{name}, &waiting); {
		case err != nil:
			return err
		case !found:
			return actor.ErrNotFound
		case waiting >= actor.MaxInbox:
			return actor.ErrInboxFull
		}
		_, err := c.Exec("INSERT INTO messages(actor, body) VALUES(?, ?)", name, body)
		return err
	})
}

// Inbox implements actor.Store.
func (s *Store) Inbox(_ context.Context, name string, limit int) (messages []actor.Message, err error) {
	err = s.file.Use(func(c *conn) error {
		const query = "SELECT id, body FROM messages WHERE actor = ? ORDER BY id LIMIT ?"
		messages, err = sqlitefile.Collect(c, query, []any{name, limit}, func(m *actor.Message) []any { return []any{&m.ID, &m.Body} })
		return err
	})
	return messages, err
}

// Remove implements actor.Store.
func (s *Store) Remove(_ context.Context, name string, id int64) error {
	return s.file.Write(false, func(c *conn) error {
		return c.ChangeOne(nil, "DELETE FROM messages WHERE id = ? AND actor = ?", id, name)
	})
}

// Read implements actor.Store.
func (s *Store) Read(_ context.Context, name string) (record actor.Record, err error) {
	err = s.file.Use(func(c *conn) error {
		if record, err = read(c, name); err == nil && record.Version == 0 {
			return actor.ErrNotFound
		}
		return err
	})
	return record, err
}

// Names implements actor.Store.
func (s *Store) Names(_ context.Context, prefix, after string, limit int) ([]string, error) {
	return s.file.Names("SELECT name FROM actors WHERE name >= ? AND name < ? ORDER BY name LIMIT ?", firstOf(prefix, after), prefix+beyond, limit)
}

// Due implements actor.Store.
func (s *Store) Due(_ context.Context, now time.Time) ([]string, error) {
	return s.file.Names("SELECT name FROM actors WHERE wake > 0 AND wake <= ? UNION SELECT DISTINCT actor FROM messages", now.UnixMilli())
}

// Program implements actor.Store.
func (s *Store) Program(_ context.Context, digest string) (body []byte, _ error) {
	err := s.file.Use(func(c *conn) error {
		found, err := c.Row("SELECT body FROM programs WHERE digest = ?", []any{digest}, &body)
		if err == nil && !found {
			return actor.ErrNotFound
		}
		return err
	})
	return body, err
}
