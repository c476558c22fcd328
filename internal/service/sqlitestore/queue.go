package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/sqlitefile"
)

// jobsTopic is signalled when a job may be due sooner than was thought. No run has such a name.
const jobsTopic = "\x00jobs"

// Lease implements store.Queue.
func (b *Backend) Lease() time.Duration { return b.lease }

// Push implements store.Queue.
func (b *Backend) Push(_ context.Context, job store.Job, order []byte, durable bool) error {
	defer b.Signal(jobsTopic)
	return b.file.Write(durable, func(c *sqlitefile.Conn) error {
		// A duplicate still changes a row, since SQLite does not sync a transaction that changes none.
		const add = "INSERT INTO jobs VALUES(NULL, ?, 0, 0, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING id"
		var id int64
		_, err := c.Row(add, []any{int(job.Class), job.Tenant, job.Run, job.Revision}, &id)
		if err == nil {
			_, err = c.Exec("INSERT OR IGNORE INTO orders VALUES(?, ?)", id, order)
		}
		return err
	})
}

// Take implements store.Queue.
func (b *Backend) Take(ctx context.Context, avoid []string) (store.Delivery, error) {
	signalled, stop := b.Watch(jobsTopic)
	defer stop()
	avoided, _ := json.Marshal(append([]string{}, avoid...)) // strings always encode
	for ctx.Err() == nil {
		taken, wait, err := b.takeDue(string(avoided))
		if err != nil {
			return nil, err
		}
		if taken != nil {
			return taken, nil
		}
		select {
		case <-signalled:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// takeDue gives a job, or else how long it will be until one is due.
func (b *Backend) takeDue(avoided string) (taken *delivery, wait time.Duration, err error) {
	const wanted = " tenant NOT IN (SELECT value FROM json_each(?1)) "
	now, d := time.Now(), &delivery{backend: b}
	err = b.file.Write(false, func(c *sqlitefile.Conn) error {
		const first = "SELECT id, count + 1, class, tenant, run, revision FROM jobs WHERE due <= ?2 AND" + wanted + "ORDER BY class, id LIMIT 1"
		found, err := c.Row(first, []any{avoided, now.UnixMicro()},
			&d.turn.Job, &d.turn.Count, &d.job.Class, &d.job.Tenant, &d.job.Run, &d.job.Revision)
		if err != nil {
			return err
		}
		if found {
			taken = d
			_, err = c.Exec("UPDATE jobs SET due = ?, count = ? WHERE id = ?", now.Add(b.lease).UnixMicro(), d.turn.Count, d.turn.Job)
			return err
		}
		var next sql.NullInt64
		_, err = c.Row("SELECT min(due) FROM jobs WHERE"+wanted, []any{avoided}, &next)
		if wait = b.lease; next.Valid {
			wait = min(wait, time.UnixMicro(next.Int64).Sub(now))
		}
		return err
	})
	return taken, wait, err
}

// Len implements store.Queue.
func (b *Backend) Len(_ context.Context, tenant string) (count int, err error) {
	query, args := "SELECT count(*) FROM jobs WHERE tenant = ?", []any{tenant}
	if tenant == "" {
		query, args = "SELECT count(*) FROM jobs", nil
	}
	err = b.file.Use(func(c *sqlitefile.Conn) error {
		_, err := c.Row(query, args, &count)
		return err
	})
	return count, err
}

type delivery struct {
	backend *Backend
	job     store.Job
	turn    store.Turn
}

func (d *delivery) Job() store.Job   { return d.job }
func (d *delivery) Turn() store.Turn { return d.turn }

func (d *delivery) Order(context.Context) (order []byte, err error) {
	err = d.backend.file.Use(func(c *sqlitefile.Conn) error {
		_, err := c.Row("SELECT body FROM orders WHERE job = ?", []any{d.turn.Job}, &order)
		return err
	})
	return order, err
}

func (d *delivery) Extend(context.Context) error { return d.dueIn(d.backend.lease) }

func (d *delivery) Later(_ context.Context, delay time.Duration) error {
	defer d.backend.Signal(jobsTopic)
	return d.dueIn(delay)
}

func (d *delivery) dueIn(delay time.Duration) error {
	return d.backend.exec("UPDATE jobs SET due = ? WHERE id = ?", time.Now().Add(delay).UnixMicro(), d.turn.Job)
}

func (d *delivery) Done(context.Context) error {
	return d.backend.file.Write(false, func(c *sqlitefile.Conn) error {
		_, err := c.Exec("DELETE FROM jobs WHERE id = ?", d.turn.Job)
		if err == nil {
			_, err = c.Exec("DELETE FROM orders WHERE job = ?", d.turn.Job)
		}
		return err
	})
}
