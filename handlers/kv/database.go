package kv

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/effc/effc/effects"
)

// The file's header holds both numbers. Another program's database, or a later format, is refused untouched.
const (
	applicationID = 0x65666b76
	formatVersion = 1
)

// Keys and values are blobs, so that they compare by byte and may hold NUL.
const schema = `
CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE usage (bytes INTEGER NOT NULL);
INSERT INTO usage VALUES (0);
CREATE TRIGGER added AFTER INSERT ON entries BEGIN UPDATE usage SET bytes = bytes + length(new.key) + length(new.value); END;
CREATE TRIGGER changed AFTER UPDATE ON entries BEGIN UPDATE usage SET bytes = bytes + length(new.value) - length(old.value); END;
CREATE TRIGGER removed AFTER DELETE ON entries BEGIN UPDATE usage SET bytes = bytes - length(old.key) - length(old.value); END;
`

func unusable(reason string) error { return &effects.HostError{Code: "bad_store", Message: reason} }

func (h *Handler) database(ctx context.Context) (*sql.DB, error) {
	h.opening.Lock()
	defer h.opening.Unlock()
	if h.db != nil {
		return h.db, nil
	}
	db, err := open(h.config.Path)
	if err != nil {
		return nil, err
	}
	if err := transact(ctx, db, func(tx *sql.Tx) error { return prepare(ctx, tx) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	h.db = db
	return db, nil
}

func open(path string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite would let everyone read a file that it made.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(extra)",
	}
	db, err := sql.Open("sqlite", source.String())
	if err == nil {
		db.SetMaxOpenConns(1)
		db.SetConnMaxIdleTime(time.Minute) // a host may have a store for each of many tenants
	}
	return db, err
}

func prepare(ctx context.Context, tx *sql.Tx) error {
	var application, version, tables int
	const header = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`
	switch err := tx.QueryRowContext(ctx, header).Scan(&application, &version, &tables); {
	case err != nil:
		return err
	case application == 0 && tables == 0:
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%sPRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
		return err
	case application != applicationID:
		return unusable("the store's file is another program's database")
	case version != formatVersion:
		return unusable(fmt.Sprintf("the store has format %d, and this effc reads format %d", version, formatVersion))
	}
	return nil
}

// Close closes the store's file.
func (h *Handler) Close() error {
	h.opening.Lock()
	defer h.opening.Unlock()
	if h.db == nil {
		return nil
	}
	return h.db.Close()
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (h *Handler) read(ctx context.Context, work func(*sql.DB) error) error {
	db, err := h.database(ctx)
	if err == nil {
		err = work(db)
	}
	return explain(ctx, err)
}

func (h *Handler) write(ctx context.Context, work func(*sql.Tx) error) error {
	return h.read(ctx, func(db *sql.DB) error { return transact(ctx, db, work) })
}

// explain words an error for the script, without the host's paths.
func explain(ctx context.Context, err error) error {
	if known, ok := errors.AsType[*effects.HostError](err); ok {
		return known
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	const busy, notADatabase = 5, 26
	failed, ok := errors.AsType[*sqlite.Error](err)
	switch {
	case !ok:
		return &effects.HostError{Code: "io", Message: "the store's file cannot be opened"}
	case failed.Code() == notADatabase:
		return unusable("the store's file is not a database")
	}
	return &effects.HostError{Code: "io", Message: "the store failed: " + failed.Error(), Retryable: failed.Code() == busy}
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func lookUp(ctx context.Context, from querier, key string) (*string, error) {
	var value string
	switch err := from.QueryRowContext(ctx, `SELECT value FROM entries WHERE key = ?`, []byte(key)).Scan(&value); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	default:
		return &value, err
	}
}

func page(ctx context.Context, db *sql.DB, prefix, after string) (keys []string, err error) {
	// No UTF-8 holds the byte 0xFF, and nothing comes between a key and that key with a NUL after it.
	first, end := max(prefix, after+"\x00"), prefix+"\xff"
	rows, err := db.QueryContext(ctx, `SELECT key FROM entries WHERE key >= ? AND key < ? ORDER BY key LIMIT ?`, []byte(first), []byte(end), MaxPage)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var key string
		if err := rows.Scan(&key); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, rows.Err()
}

// store returns the bytes in use before and after.
func store(ctx context.Context, tx *sql.Tx, key, value string) (before, after int64, err error) {
	const used = `SELECT bytes FROM usage`
	const upsert = `INSERT INTO entries (key, value) VALUES (?, CAST(? AS BLOB)) ON CONFLICT DO UPDATE SET value = excluded.value`
	if err := tx.QueryRowContext(ctx, used).Scan(&before); err != nil {
		return 0, 0, err
	}
	if _, err := tx.ExecContext(ctx, upsert, []byte(key), value); err != nil {
		return 0, 0, err
	}
	err = tx.QueryRowContext(ctx, used).Scan(&after)
	return before, after, err
}

func remove(ctx context.Context, tx *sql.Tx, key string) (bool, error) {
	result, err := tx.ExecContext(ctx, `DELETE FROM entries WHERE key = ?`, []byte(key))
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}
