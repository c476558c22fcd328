package sqlitefile

import (
	"context"
	"errors"
	"os"
)

// A commit goes to SQLite's log. Folding the log into the file waits for the disk, and takes a third as long as a
// cached run, so short-lived processes leave the log to one another. A process that has time to spare folds it.
// Otherwise they take turns.
const (
	// logStep is how much small commits may add before folding the log is cheaper than every process reading it.
	logStep = 384 << 10
	// maxLog is the most that is left. A little further, SQLite folds the log itself, but does not shorten its file.
	maxLog = 10 * logStep
)

func (f *File) logSize() int64 {
	info, err := os.Stat(f.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// Fold folds in a long log that other processes have left. If one of them is busy, it fails and does no harm.
func (f *File) Fold() error {
	return f.Use(func(c *Conn) error {
		if f.inherited < logStep {
			return nil
		}
		f.inherited = 0
		ctx := context.Background()
		// The first commit to an empty log waits for the disk too, so one that changes nothing is made now.
		_, err := c.raw.ExecContext(ctx, "PRAGMA busy_timeout(0); PRAGMA wal_checkpoint(TRUNCATE); PRAGMA application_id(0)")
		_, restored := c.raw.ExecContext(ctx, "PRAGMA "+patience)
		return c.fault(errors.Join(err, restored))
	})
}

// Leave is Close for a process that is about to exit. It mostly leaves the log for the next, and loses nothing.
func (f *File) Leave() error {
	f.mutex.Lock()
	size, inherited, unused := f.logSize(), f.inherited, f.conn == nil
	f.mutex.Unlock()
	// One large commit, such as that of a new artifact, is not this process's turn.
	if itsTurn := size/logStep > inherited/logStep && size-inherited < logStep; itsTurn || size > maxLog || unused {
		return f.Close()
	}
	return nil
}
