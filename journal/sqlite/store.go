package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/effc/effc/journal"
)

var _ journal.Store = (*Store)(nil)

// Create implements journal.Store.
func (s *Store) Create(ctx context.Context, first journal.Block, artifact journal.Artifact) error {
	return s.write(ctx, journal.Committed, func() error {
		err := s.changeOne(ctx, journal.ErrConflict, "INSERT OR IGNORE INTO runs VALUES(?1, ?2, ?2, 1, ?3, ?4, 0)",
			first.Run, first.Time.UnixMicro(), first.Seal, artifact.Digest)
		if err != nil {
			return err
		}
		if err := s.keep(ctx, artifact); err != nil {
			return err
		}
		return s.insert(ctx, first)
	})
}

func (s *Store) keep(ctx context.Context, artifact journal.Artifact) error {
	err := s.conn.QueryRowContext(ctx, "SELECT 1 FROM artifacts WHERE digest = ?", artifact.Digest).Scan(new(int))
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	body, err := artifact.Body()
	if err == nil {
		_, err = s.conn.ExecContext(ctx, "INSERT INTO artifacts VALUES(?, ?)", artifact.Digest, body)
	}
	return err
}

// Append implements journal.Store.
func (s *Store) Append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	return s.write(ctx, durability, func() error {
		err := s.changeOne(ctx, journal.ErrConflict,
			"UPDATE runs SET head = ?1, updated = ?2, seal = ?3, erased = 0 WHERE id = ?4 AND head = ?1 - 1",
			block.Seq, block.Time.UnixMicro(), block.Seal, block.Run)
		if err != nil {
			return err
		}
		return s.insert(ctx, block)
	})
}

func (s *Store) insert(ctx context.Context, b journal.Block) error {
	_, err := s.conn.ExecContext(ctx, "INSERT INTO blocks VALUES(?, ?, ?, ?, ?, ?, ?)",
		b.Run, b.Seq, b.Time.UnixMicro(), b.Digest, b.Hash, b.Facts, b.Payload)
	return err
}

// changeOne gives the error otherwise if the statement changes no row.
func (s *Store) changeOne(ctx context.Context, otherwise error, statement string, args ...any) error {
	result, err := s.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return otherwise
	}
	return err
}

// Blocks implements journal.Store.
func (s *Store) Blocks(ctx context.Context, run string, after int64, payloads bool) (blocks []journal.Block, err error) {
	read := func() error {
		var seal []byte
		if err := s.conn.QueryRowContext(ctx, "SELECT seal FROM runs WHERE id = ?", run).Scan(&seal); err != nil {
			return notFound(err)
		}
		const query = "SELECT seq, time, digest, hash, facts, iif(?, payload, NULL) FROM blocks WHERE run = ? AND seq > ? ORDER BY seq"
		blocks, err = collect(ctx, s.conn, query, []any{payloads, run, after}, func(rows *sql.Rows, b *journal.Block) error {
			var micros int64
			err := rows.Scan(&b.Seq, &micros, &b.Digest, &b.Hash, &b.Facts, &b.Payload)
			b.Run, b.Time = run, time.UnixMicro(micros)
			return err
		})
		if len(blocks) > 0 {
			blocks[len(blocks)-1].Seal = seal
		}
		return err
	}
	err = s.use(ctx, func() error { return s.transact(ctx, "BEGIN", read) })
	return blocks, err
}

func notFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return journal.ErrNotFound
	}
	return err
}

func collect[T any](ctx context.Context, conn *sql.Conn, query string, args []any, scan func(*sql.Rows, *T) error) (all []T, err error) {
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

func (s *Store) names(ctx context.Context, query string, args ...any) (names []string, err error) {
	err = s.use(ctx, func() error {
		names, err = collect(ctx, s.conn, query, args, func(rows *sql.Rows, name *string) error { return rows.Scan(name) })
		return err
	})
	return names, err
}

// Runs implements journal.Store.
func (s *Store) Runs(ctx context.Context, since, until time.Time) ([]string, error) {
	bound := int64(math.MaxInt64)
	if !until.IsZero() {
		bound = until.UnixMicro()
	}
	return s.names(ctx, "SELECT id FROM runs WHERE started >= ? AND started < ? ORDER BY started DESC", since.UnixMicro(), bound)
}

// Idle implements journal.Store.
func (s *Store) Idle(ctx context.Context, since time.Time) ([]string, error) {
	return s.names(ctx, "SELECT id FROM runs WHERE NOT erased AND started < ?1 AND updated < ?1", since.UnixMicro())
}

// Artifact implements journal.Store.
func (s *Store) Artifact(ctx context.Context, digest string) (body []byte, err error) {
	err = s.use(ctx, func() error {
		return notFound(s.conn.QueryRowContext(ctx, "SELECT body FROM artifacts WHERE digest = ?", digest).Scan(&body))
	})
	return body, err
}

// Erase implements journal.Store. The pages that held the values are overwritten, and the log is emptied.
func (s *Store) Erase(ctx context.Context, runs ...string) error {
	err := s.write(ctx, journal.Durable, func() error {
		for _, run := range runs {
			missing := fmt.Errorf("run %.80q: %w", run, journal.ErrNotFound)
			if err := s.changeOne(ctx, missing, "UPDATE runs SET erased = 1 WHERE id = ?", run); err != nil {
				return err
			}
			if _, err := s.conn.ExecContext(ctx, "UPDATE blocks SET payload = NULL WHERE run = ?", run); err != nil {
				return err
			}
		}
		_, err := s.conn.ExecContext(ctx, "DELETE FROM artifacts WHERE digest NOT IN (SELECT artifact FROM runs WHERE NOT erased)")
		return err
	})
	if err != nil {
		return err
	}
	return s.use(ctx, func() error {
		_, err := s.conn.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}
