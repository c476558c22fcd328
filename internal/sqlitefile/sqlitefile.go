// Package sqlitefile keeps a private, versioned SQLite file with a write-ahead log, which processes may share.
package sqlitefile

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
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/effc/effc/internal/userdir"
)

// patience is the setting of how many milliseconds to wait for other processes.
const patience = "busy_timeout(30000)"

// restAfter is how long a file stays open unused. A server has files for each of its tenants.
const restAfter = time.Minute

// Format describes one kind of file.
type Format struct {
	// Name says what the file is, for messages.
	Name string
	// Version is kept as the file's user_version. A file with another is refused.
	Version int
	Schema  string
}

// File is opened, or created for its owner alone, when it is first used. It is safe for concurrent use.
type File struct {
	path   string
	format Format

	mutex sync.Mutex
	// conn is the one connection, whose settings last.
	conn   *Conn
	rest   *time.Timer
	closed bool
	// inherited is the size of the log that other processes had left, and that this one has not folded in.
	inherited int64
}

// New names a file.
func New(path string, format Format) *File { return &File{path: path, format: format} }

// Use lends the connection, outside any transaction. Errors of the file name it, and those of work are left alone.
func (f *File) Use(work func(*Conn) error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return fmt.Errorf("%s: %w", f.path, fs.ErrClosed)
	}
	if f.conn == nil {
		if err := f.connect(); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", f.path, err), f.disconnect())
		}
		f.rest = time.AfterFunc(restAfter, f.letGo)
	}
	f.rest.Reset(restAfter)
	return work(f.conn)
}

// Read runs a transaction that sees the file as of one moment.
func (f *File) Read(work func(*Conn) error) error {
	return f.Use(func(c *Conn) error { return c.transact("BEGIN", work) })
}

// Write runs a transaction that changes the file. It survives the process. If it is durable and changes something,
// it and all before it survive the machine too.
func (f *File) Write(durable bool, work func(*Conn) error) error {
	return f.Use(func(c *Conn) error {
		if err := c.setDurable(durable); err != nil {
			return err
		}
		return c.transact("BEGIN IMMEDIATE", work)
	})
}

// Scrub empties the log, so that what has been deleted is in neither it nor the file.
func (f *File) Scrub() error {
	return f.Use(func(c *Conn) error {
		// SQLite reports a checkpoint that could not finish in the result, and not as an error.
		var blocked bool
		if _, err := c.Row("PRAGMA wal_checkpoint(TRUNCATE)", nil, &blocked, new(int), new(int)); err != nil || !blocked {
			return err
		}
		return fmt.Errorf("%s: %w", f.path, ErrInUse)
	})
}

// ErrInUse says that Scrub could not finish.
var ErrInUse = errors.New("another process is using the file, so deleted values may still be in it or in its log; try again")

func (f *File) connect() error {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = userdir.CreateOnce(f.path, f.create)
	} else if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		err = errors.New("the file is open to other users; run chmod 600 on it")
	}
	if err != nil {
		return err
	}
	f.inherited = f.logSize()
	if f.conn, err = dial(f.path); err != nil {
		return err
	}
	var version int
	if err = f.conn.raw.QueryRowContext(context.Background(), "PRAGMA user_version").Scan(&version); err == nil && version != f.format.Version {
		err = fmt.Errorf("the %s has format %d, and this effc reads format %d", f.format.Name, version, f.format.Version)
	}
	return err
}

func dial(path string) (*Conn, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: url.Values{
		"mode": {"rw"}, "_pragma": {patience, "synchronous(NORMAL)", "secure_delete(ON)", "fullfsync(ON)"},
	}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	raw, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Conn{path: path, db: db, raw: raw, prepared: map[string]*sql.Stmt{}}, nil
}

// create prepares the file under another name, so that nobody meets it half made. SQLite gives its log the
// permissions of the file.
func (f *File) create() error {
	draft := f.path + ".new"
	// SQLite would take the log of a file that has been deleted for this one's, and play it into it.
	for _, left := range []string{f.path + "-wal", f.path + "-shm"} {
		if err := os.Remove(left); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	c, err := dial(draft)
	if err != nil {
		return err
	}
	var mode string
	_, err = c.raw.ExecContext(context.Background(), fmt.Sprintf("BEGIN; %s; PRAGMA user_version = %d; COMMIT", f.format.Schema, f.format.Version))
	if err == nil {
		_, err = c.Row("PRAGMA journal_mode = WAL", nil, &mode)
	}
	if err == nil && mode != "wal" {
		err = errors.New("its file system cannot hold a write-ahead log")
	}
	if err := errors.Join(err, c.close()); err != nil {
		return err
	}
	return os.Rename(draft, f.path)
}

func (f *File) letGo() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	_ = f.disconnect() // all that was committed is safe without it
}

func (f *File) disconnect() error {
	conn := f.conn
	if conn == nil {
		return nil
	}
	if f.conn = nil; f.rest != nil {
		f.rest.Stop()
	}
	return conn.close()
}

// Close folds the log into the file, which waits for the disk, and frees it.
func (f *File) Close() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.closed = true
	return f.disconnect()
}
