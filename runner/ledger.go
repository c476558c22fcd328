package runner

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/effc/effc/journal"
)

// ledger keeps track of a run's calls, and of why the gateway ended it. It is safe for concurrent use.
type ledger struct {
	// onLull is told when the run starts and stops having only calls that wait for a person. It must not block.
	onLull func(lull bool)

	mutex    sync.Mutex
	made     int64
	writes   map[int64]Write
	denied   bool
	stateful bool
	refused  *Error
	// open counts the calls that are being served, and holdsReader says that the reader serves one of them.
	open        int
	holdsReader bool
	// waiting holds the open calls that wait for a person.
	waiting map[int64]*question
	lull    bool
	// changes counts the calls that have opened, closed, or begun or ceased to wait.
	changes int64
	// settled is made when the ledger closes, and closed when no call is open.
	settled chan struct{}
}

func (l *ledger) with(work func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	work()
}

func (l *ledger) calls() (made int64) {
	l.with(func() { made = l.made })
	return made
}

func (l *ledger) count()                   { l.with(func() { l.made++ }) }
func (l *ledger) noteDenial()              { l.with(func() { l.denied = true }) }
func (l *ledger) anyDenied() (denied bool) { l.with(func() { denied = l.denied }); return denied }
func (l *ledger) refusal() (reason *Error) { l.with(func() { reason = l.refused }); return reason }
func (l *ledger) over() bool               { return l.settled != nil || l.refused != nil }

func (l *ledger) changed() {
	l.changes++
	if lull := l.open > 0 && l.open == len(l.waiting); lull || l.lull {
		l.lull = lull
		l.onLull(lull)
	}
}

// enter opens a call, unless the run is over.
func (l *ledger) enter(onReader bool) (entered bool) {
	l.with(func() {
		if entered = !l.over(); entered {
			l.open++
			l.holdsReader = l.holdsReader || onReader
			l.changed()
		}
	})
	return entered
}

func (l *ledger) leave(onReader bool) {
	l.with(func() {
		l.holdsReader = l.holdsReader && !onReader
		if l.open--; l.open == 0 && l.settled != nil {
			close(l.settled)
		}
		l.changed()
	})
}

// begin comes right before a handler, so that no write goes unlisted. It reports false if the run is over.
func (l *ledger) begin(c *call) (begun bool) {
	l.with(func() {
		if begun = !l.over(); begun {
			l.stateful = l.stateful || c.bound.stateful
			l.list(c, journal.Unknown)
		}
	})
	return begun
}

func (l *ledger) settle(c *call, outcome journal.Outcome) { l.with(func() { l.list(c, outcome) }) }

func (l *ledger) list(c *call, outcome journal.Outcome) {
	switch {
	case !c.changesWorld:
	case outcome == journal.Failed:
		delete(l.writes, c.id)
	default:
		l.keep(Write{Call: c.id, Operation: c.Operation, Line: c.Line, Outcome: outcome})
	}
}

func (l *ledger) keep(write Write) {
	if l.writes == nil {
		l.writes = map[int64]Write{}
	}
	l.writes[write.Call] = write
}

// wait marks an open call as waiting. The mark stays if the run ends meanwhile, for its result to show.
func (l *ledger) wait(q *question) (done func()) {
	l.with(func() {
		if l.waiting == nil {
			l.waiting = map[int64]*question{}
		}
		l.waiting[q.call] = q
		l.changed()
	})
	return func() {
		l.with(func() {
			if !l.over() {
				delete(l.waiting, q.call)
				l.changed()
			}
		})
	}
}

func (l *ledger) questions() (questions []*question) {
	l.with(func() { questions = slices.Collect(maps.Values(l.waiting)) })
	slices.SortFunc(questions, func(a, b *question) int { return cmp.Compare(a.call, b.call) })
	return questions
}

// close lets no more calls open, and gives those that are open some time to close. It reports whether the reader is
// still inside one.
func (l *ledger) close(grace time.Duration) (readerStuck bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.settled = make(chan struct{})
	if l.open > 0 {
		l.mutex.Unlock()
		select {
		case <-l.settled:
		case <-time.After(grace):
		}
		l.mutex.Lock()
	}
	return l.holdsReader
}

// refuse reports whether the reason is the first.
func (l *ledger) refuse(reason *Error) (first bool) {
	l.with(func() {
		if first = l.refused == nil; first {
			l.refused = reason
		}
	})
	return first
}

// madeWrites copies the writes that completed or may have, in the order of their calls.
func (l *ledger) madeWrites() (writes []Write) {
	l.with(func() {
		writes = slices.SortedFunc(maps.Values(l.writes), func(a, b Write) int { return cmp.Compare(a.Call, b.Call) })
	})
	return writes
}
