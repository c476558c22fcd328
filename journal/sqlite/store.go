package sqlite

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/effc/effc/internal/sqlitefile"
	"github.com/effc/effc/journal"
)

var _ journal.Store = (*Store)(nil)

// Create implements journal.Store.
func (s *Store) Create(_ context.Context, first journal.Block, artifact journal.Artifact) error {
	return s.file.Write(false, func(c *sqlitefile.Conn) error {
		err := c.ChangeOne(journal.ErrConflict, "INSERT OR IGNORE INTO runs VALUES(?1, ?2, ?2, 1, ?3, ?4, 0)",
			first.Run, first.Time.UnixMicro(), first.Seal, artifact.Digest)
		if err != nil {
			return err
		}
		if err := keep(c, artifact); err != nil {
			return err
		}
		return insert(c, first)
	})
}

func keep(c *sqlitefile.Conn, artifact journal.Artifact) error {
	if kept, err := c.Row("SELECT 1 FROM artifacts WHERE digest = ?", []any{artifact.Digest}, new(int)); kept || err != nil {
		return err
	}
	body, err := artifact.Body()
	if err == nil {
		err = c.ExecBulky("INSERT INTO artifacts VALUES(?, ?)", artifact.Digest, body)
	}
	return err
}

// Append implements journal.Store.
func (s *Store) Append(_ context.Context, block journal.Block, durability journal.Durability) error {
	return s.file.Write(durability == journal.Durable, func(c *sqlitefile.Conn) error {
		err := c.ChangeOne(journal.ErrConflict,
			"UPDATE runs SET head = ?1, updated = ?2, seal = ?3, erased = 0 WHERE id = ?4 AND head = ?1 - 1",
			block.Seq, block.Time.UnixMicro(), block.Seal, block.Run)
		if err != nil {
			return err
		}
		return insert(c, block)
	})
}

func insert(c *sqlitefile.Conn, b journal.Block) error {
	_, err := c.Exec("INSERT INTO blocks VALUES(?, ?, ?, ?, ?, ?, ?)", b.Run, b.Seq, b.Time.UnixMicro(), b.Digest, b.Hash, b.Facts, b.Payload)
	return err
}

// micros reads a column of microseconds into a time.
type micros struct{ *time.Time }

func (m micros) Scan(column any) error {
	count, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a block's time is a %T", column)
	}
	*m.Time = time.UnixMicro(count)
	return nil
}

// Blocks implements journal.Store.
func (s *Store) Blocks(_ context.Context, run string, after int64, payloads bool) (blocks []journal.Block, err error) {
	err = s.file.Read(func(c *sqlitefile.Conn) error {
		var seal []byte
		if err := mustFind(c.Row("SELECT seal FROM runs WHERE id = ?", []any{run}, &seal)); err != nil {
			return err
		}
		const query = "SELECT seq, time, digest, hash, facts, iif(?, payload, NULL) FROM blocks WHERE run = ? AND seq > ? ORDER BY seq"
		blocks, err = sqlitefile.Collect(c, query, []any{payloads, run, after}, func(b *journal.Block) []any {
			b.Run = run
			return []any{&b.Seq, micros{&b.Time}, &b.Digest, &b.Hash, &b.Facts, &b.Payload}
		})
		if len(blocks) > 0 {
			blocks[len(blocks)-1].Seal = seal
		}
		return err
	})
	return blocks, err
}

func mustFind(found bool, err error) error {
	if err == nil && !found {
		return journal.ErrNotFound
	}
	return err
}

// Runs implements journal.Store.
func (s *Store) Runs(_ context.Context, since, until time.Time) ([]string, error) {
	bound := int64(math.MaxInt64)
	if !until.IsZero() {
		bound = until.UnixMicro()
	}
	return s.file.Names("SELECT id FROM runs WHERE started >= ? AND started < ? ORDER BY started DESC", since.UnixMicro(), bound)
}

// Idle implements journal.Store.
func (s *Store) Idle(_ context.Context, since time.Time) ([]string, error) {
	return s.file.Names("SELECT id FROM runs WHERE NOT erased AND started < ?1 AND updated < ?1", since.UnixMicro())
}

// Artifact implements journal.Store.
func (s *Store) Artifact(_ context.Context, digest string) (body []byte, err error) {
	err = s.file.Use(func(c *sqlitefile.Conn) error {
		return mustFind(c.Row("SELECT body FROM artifacts WHERE digest = ?", []any{digest}, &body))
	})
	return body, err
}

// Erase implements journal.Store. The pages that held the values are overwritten, and the log is emptied.
func (s *Store) Erase(_ context.Context, runs ...string) error {
	err := s.file.Write(true, func(c *sqlitefile.Conn) error {
		for _, run := range runs {
			missing := fmt.Errorf("run %.80q: %w", run, journal.ErrNotFound)
			if err := c.ChangeOne(missing, "UPDATE runs SET erased = 1 WHERE id = ?", run); err != nil {
				return err
			}
			if _, err := c.Exec("UPDATE blocks SET payload = NULL WHERE run = ?", run); err != nil {
				return err
			}
		}
		_, err := c.Exec("DELETE FROM artifacts WHERE digest NOT IN (SELECT artifact FROM runs WHERE NOT erased)")
		return err
	})
	if err != nil {
		return err
	}
	return s.file.Scrub()
}
