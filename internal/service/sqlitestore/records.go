package sqlitestore

import (
	"context"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/sqlitefile"
)

// sweepInterval is how often writing a record also deletes those that have expired, which no read sees meanwhile.
const sweepInterval = time.Second

// Get implements store.Records.
func (b *Backend) Get(_ context.Context, key store.Key) (record store.Record, err error) {
	err = b.file.Use(func(c *sqlitefile.Conn) error {
		const query = "SELECT revision, value FROM records WHERE kind = ? AND tenant = ? AND name = ? AND (expires <= ?) IS NOT TRUE"
		found, err := c.Row(query, []any{key.Kind, key.Tenant, key.Name, time.Now().UnixMicro()}, &record.Revision, &record.Value)
		if err == nil && !found {
			return store.ErrNotFound
		}
		return err
	})
	return record, err
}

// Swap implements store.Records.
func (b *Backend) Swap(_ context.Context, key store.Key, revision int64, value []byte, keep store.Keep) (int64, error) {
	now := time.Now()
	var expires any
	if keep.For > 0 {
		expires = now.Add(keep.For).UnixMicro()
	}
	statement := `UPDATE records SET revision = ?4 + 1, expires = ?5, value = ?6
		WHERE kind = ?1 AND tenant = ?2 AND name = ?3 AND revision = ?4 AND (expires <= ?7) IS NOT TRUE`
	if revision == 0 {
		statement = `INSERT INTO records VALUES(?1, ?2, ?3, ?4 + 1, ?5, ?6)
			ON CONFLICT DO UPDATE SET revision = 1, expires = ?5, value = ?6 WHERE expires <= ?7`
	}
	return revision + 1, b.file.Write(keep.Durable, func(c *sqlitefile.Conn) error {
		if now.Sub(b.swept) > sweepInterval {
			b.swept = now
			if _, err := c.Exec("DELETE FROM records WHERE expires <= ?", now.UnixMicro()); err != nil {
				return err
			}
		}
		return c.ChangeOne(store.ErrChanged, statement, key.Kind, key.Tenant, key.Name, revision, expires, value, now.UnixMicro())
	})
}

// Delete implements store.Records. The value is overwritten in the file.
func (b *Backend) Delete(_ context.Context, key store.Key, revision int64) error {
	return b.exec("DELETE FROM records WHERE kind = ? AND tenant = ? AND name = ? AND revision = ?", key.Kind, key.Tenant, key.Name, revision)
}

// Names implements store.Records.
func (b *Backend) Names(_ context.Context, kind, tenant string) ([]string, error) {
	return b.file.Names("SELECT name FROM records WHERE kind = ? AND tenant = ? AND (expires <= ?) IS NOT TRUE", kind, tenant, time.Now().UnixMicro())
}

// Scrub empties the log, so that deleted records are nowhere in the files.
func (b *Backend) Scrub() error { return b.file.Scrub() }
