package runner

import (
	"sync"
	"time"
)

// ledger records a run's calls, and why the gateway ended it. It is safe for concurrent use.
type ledger struct {
	mutex sync.Mutex
	made  int64
	// writes holds the world-changing calls in the order that they started.
	writes  []*Write
	denied  bool
	refused *Error
	// running counts the handlers that have not returned, and holdsReader says that the reader runs one of them.
	running     int
	holdsReader bool
	// settled is made when the ledger closes, and closed when no handler is running.
	settled chan struct{}
}

// entry is a call whose handler has been started.
type entry struct {
	// write is nil if the call changes nothing.
	write    *Write
	onReader bool
}

func (l *ledger) calls() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.made
}

func (l *ledger) count() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.made++
}

// begin comes before a handler, so that no write goes unlisted. It reports false if the run is over.
func (l *ledger) begin(c call, changesWorld bool) (entry, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.settled != nil || l.refused != nil {
		return entry{}, false
	}
	begun := entry{onReader: c.awaited}
	if changesWorld {
		begun.write = &Write{Call: c.id, Operation: c.Operation, Line: c.Line, Outcome: Unknown}
		l.writes = append(l.writes, begun.write)
	}
	l.running++
	l.holdsReader = c.awaited
	return begun, true
}

func (l *ledger) settle(begun entry, outcome Outcome) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if begun.write != nil {
		begun.write.Outcome = outcome
	}
	if begun.onReader {
		l.holdsReader = false
	}
	if l.running--; l.running == 0 && l.settled != nil {
		close(l.settled)
	}
}

// close lets no more handlers start, and gives those that are running some time to return. It reports whether the
// reader is still inside one.
func (l *ledger) close(grace time.Duration) (readerStuck bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.settled = make(chan struct{})
	if l.running > 0 {
		l.mutex.Unlock()
		select {
		case <-l.settled:
		case <-time.After(grace):
		}
		l.mutex.Lock()
	}
	return l.holdsReader
}

func (l *ledger) noteDenial() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.denied = true
}

func (l *ledger) anyDenied() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.denied
}

// refuse reports whether the reason is the first.
func (l *ledger) refuse(reason *Error) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.refused != nil {
		return false
	}
	l.refused = reason
	return true
}

func (l *ledger) refusal() *Error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.refused
}

// madeWrites copies the writes that completed or may have.
func (l *ledger) madeWrites() (writes []Write) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, write := range l.writes {
		if write.Outcome != notDone {
			writes = append(writes, *write)
		}
	}
	return writes
}
