package sqlite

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

func (s *Store) logSize() int64 {
	info, err := os.Stat(s.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// Fold folds in a long log that other processes have left. If one of them is busy, it fails and does no harm.
func (s *Store) Fold(ctx context.Context) error {
	return s.use(ctx, func() error {
		if s.inherited < logStep {
			return nil
		}
		s.inherited = 0
		ctx := context.WithoutCancel(ctx)
		// The first commit to an empty log waits for the disk too, so one that changes nothing is made now.
		_, err := s.conn.ExecContext(ctx, "PRAGMA busy_timeout(0); PRAGMA wal_checkpoint(TRUNCATE); PRAGMA application_id(0)")
		_, restored := s.conn.ExecContext(ctx, "PRAGMA "+patience)
		return errors.Join(err, restored)
	})
}

// Leave is Close for a process that is about to exit. It mostly leaves the log for the next, and loses nothing.
func (s *Store) Leave() error {
	s.mutex.Lock()
	size, inherited, unused := s.logSize(), s.inherited, s.conn == nil
	s.mutex.Unlock()
	// One large commit, such as that of a new artifact, is not this process's turn.
	if itsTurn := size/logStep > inherited/logStep && size-inherited < logStep; itsTurn || size > maxLog || unused {
		return s.Close()
	}
	return nil
}
