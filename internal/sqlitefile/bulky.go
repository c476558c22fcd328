package sqlitefile

import (
	"context"
	"errors"
)

// ExecBulky is Exec for a statement that writes hundreds of pages. They pass through a small cache, since fresh memory
// for all of them would take a third as long again.
func (c *Conn) ExecBulky(text string, args ...any) error {
	const small, usual = "PRAGMA cache_size = 64", "PRAGMA cache_size = -2000"
	if _, err := c.raw.ExecContext(context.Background(), small); err != nil {
		return c.fault(err)
	}
	_, err := c.Exec(text, args...)
	_, restored := c.raw.ExecContext(context.Background(), usual)
	return errors.Join(err, c.fault(restored))
}
