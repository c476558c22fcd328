package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Conn runs statements, each of which it prepares once. They take no context: interrupting one would roll back its
// transaction, and database/sql may then close the connection that all callers share.
type Conn struct {
	path     string
	db       *sql.DB
	raw      *sql.Conn
	prepared map[string]*sql.Stmt
	durable  bool
}

func (c *Conn) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.path, err)
}

func (c *Conn) prepare(text string) (statement *sql.Stmt, err error) {
	if statement = c.prepared[text]; statement == nil {
		if statement, err = c.raw.PrepareContext(context.Background(), text); err == nil {
			c.prepared[text] = statement
		}
	}
	return statement, c.fault(err)
}

// Exec runs a statement, and counts the rows that it has changed.
func (c *Conn) Exec(text string, args ...any) (changed int64, _ error) {
	statement, err := c.prepare(text)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err == nil {
		changed, err = result.RowsAffected()
	}
	return changed, c.fault(err)
}

// ChangeOne gives the error otherwise if the statement changes no row.
func (c *Conn) ChangeOne(otherwise error, text string, args ...any) error {
	changed, err := c.Exec(text, args...)
	if err == nil && changed == 0 {
		return otherwise
	}
	return err
}

// Row scans the first row of a query, if it has one.
func (c *Conn) Row(text string, args []any, into ...any) (found bool, _ error) {
	statement, err := c.prepare(text)
	if err != nil {
		return false, err
	}
	if err = statement.QueryRow(args...).Scan(into...); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, c.fault(err)
}

// Collect makes a value of each row of a query. columns points to the fields that a row fills.
func Collect[T any](c *Conn, text string, args []any, columns func(*T) []any) (all []T, _ error) {
	statement, err := c.prepare(text)
	if err != nil {
		return nil, err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return nil, c.fault(err)
	}
	defer rows.Close()
	for rows.Next() {
		var one T
		if err := rows.Scan(columns(&one)...); err != nil {
			return nil, c.fault(err)
		}
		all = append(all, one)
	}
	return all, c.fault(rows.Err())
}

// Names gives the one column of a query.
func (f *File) Names(text string, args ...any) (names []string, err error) {
	err = f.Use(func(c *Conn) error {
		names, err = Collect(c, text, args, func(name *string) []any { return []any{name} })
		return err
	})
	return names, err
}

func (c *Conn) setDurable(durable bool) error {
	if durable == c.durable {
		return nil
	}
	setting := "PRAGMA synchronous = NORMAL"
	if durable {
		setting = "PRAGMA synchronous = FULL"
	}
	// This pragma acts while it is compiled, so a prepared one would act only once.
	_, err := c.raw.ExecContext(context.Background(), setting)
	if err == nil {
		c.durable = durable
	}
	return c.fault(err)
}

func (c *Conn) transact(begin string, work func(*Conn) error) error {
	if _, err := c.Exec(begin); err != nil {
		return err
	}
	err := work(c)
	if err == nil {
		_, err = c.Exec("COMMIT")
	}
	if err != nil {
		_, _ = c.Exec("ROLLBACK") // some errors have rolled back already
	}
	return err
}

func (c *Conn) close() (err error) {
	for _, statement := range c.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.raw.Close(), c.db.Close())
}
