package admission

import (
	"cmp"
	"fmt"
	"time"

	"github.com/effc/effc/internal/priority"
)

// What work can lack, by the names that a Refusal gives.
const (
	lacksMemory  = "memory"
	lacksMachine = "machine"
)

var (
	placeNames     = [kinds]string{Run: "runs", Compile: "compiles", Residence: lacksMemory}
	allowanceNames = [kinds]string{Run: "fuel", Compile: "compile_time"}
)

// The bounds of a guess at when a full queue has room.
const (
	soonestRetry = 100 * time.Millisecond
	latestRetry  = time.Minute
)

// Refusal says that work was not taken on. Nothing of it has happened, so it can be sent again.
type Refusal struct {
	// Scope is the tenant's name. It is empty for the host's own work.
	Scope string
	// Limit is what the work lacked: "runs", "compiles", "memory", "fuel" or "compile_time" of the scope's quota, or
	// room on the "machine".
	Limit string
	// RetryAfter is when to try again. It is exact for fuel and compile time, and otherwise a guess.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	retry := (r.RetryAfter + soonestRetry - 1).Truncate(soonestRetry)
	if r.Limit == lacksMachine {
		return fmt.Sprintf("the machine is full; try again in %s", retry)
	}
	return fmt.Sprintf("the scope %q has reached its quota of %s; try again in %s", r.Scope, r.Limit, retry)
}

// Crowded is the refusal for work that had a place, and was then kept from the processors until its time was up.
func Crowded(scope string) *Refusal {
	return &Refusal{Scope: scope, Limit: lacksMachine, RetryAfter: latestRetry}
}

// lacks names what keeps the ticket from being given now, if anything does.
func (t *Ticket) lacks(now time.Time) string {
	a, kind, nested := t.account, t.need.Kind, t.nested()
	// A child spends what its parent was promised.
	if covered := nested && kind == Run && t.need.Fuel == 0; !covered && a.owed(kind, now) > 0 {
		return allowanceNames[kind]
	}
	if kind == Run && !nested && a.promised >= a.allowances[Run].balance(now) {
		return allowanceNames[kind]
	}
	if t.memoryShort() > 0 {
		return lacksMemory
	}
	parent := t.parent()
	switch limit := a.limits.Places[kind]; {
	case parent != nil && parent.borrower == nil:
		return ""
	case limit > 0 && a.taken[kind] >= limit:
		return placeNames[kind]
	case a.limits.Exempt, nested && kind == Run && parent == nil: // another account's run has a place, and waits
		return ""
	case !a.machine.hasPlace(kind, a.limits.Class):
		return lacksMachine
	}
	return ""
}

// memoryShort lets work that is larger than the whole quota start alone: the quota has shrunk since it was sized.
func (t *Ticket) memoryShort() int64 {
	a := t.account
	if a.limits.Memory == 0 || t.need.Memory == 0 {
		return 0
	}
	return a.usage.Memory + min(t.need.Memory, a.limits.Memory) - a.limits.Memory
}

// owed is how long the account has to wait before it may spend again. It sees to it that the queue moves on then.
func (a *Account) owed(kind Kind, now time.Time) time.Duration {
	wait := a.allowances[kind].wait(now)
	if m := a.machine; wait > 0 && a.refill == nil && len(a.queues[kind]) > 0 {
		a.refill = time.AfterFunc(min(wait, time.Second), func() {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			a.refill = nil
			m.dispatch(m.now())
		})
	}
	return wait
}

// keptQuarters is how many quarters of the machine's places a class, with those below it, leaves to the ones above.
// Work is never stopped to make room, so there would otherwise be none when it is wanted.
var keptQuarters = [priority.Count]int{priority.High: 0, priority.Normal: 1, priority.Low: 2}

func (m *Machine) hasPlace(kind Kind, class priority.Class) bool {
	places, taken := m.places[kind], 0
	for level := priority.Low; level >= priority.High && places > 0; level-- {
		if taken += m.taken[kind][level]; level <= class && taken >= places-places*keptQuarters[level]/4 {
			return false
		}
	}
	return true
}

// refusal is nil if the ticket may wait.
func (t *Ticket) refusal(now time.Time, lacks string) *Refusal {
	a, m, kind := t.account, t.account.machine, t.need.Kind
	refusal := &Refusal{Scope: a.name, Limit: cmp.Or(lacks, placeNames[kind]), RetryAfter: a.turnaround(kind)}
	switch wait := a.allowances[kind].wait(now); {
	case wait > 0 && lacks == allowanceNames[kind]:
		refusal.RetryAfter = wait
	case t.nested() && lacks == lacksMemory: // which its own ancestors may hold
	case t.nested():
		return nil
	case a.queued() >= a.limits.Queue:
	case m.waiting[a.limits.Class] >= m.queue:
		refusal.Limit = lacksMachine
	default:
		return nil
	}
	return refusal
}

// turnaround guesses how long it takes for one piece of the account's work to end.
func (a *Account) turnaround(kind Kind) time.Duration {
	ended := a.usage.Started[kind] - int64(a.usage.Active[kind])
	if ended == 0 {
		return time.Second
	}
	return min(max(a.usage.Busy[kind]/time.Duration(ended*int64(max(a.taken[kind], 1))), soonestRetry), latestRetry)
}

// reclaim asks the oldest residents to make room for a ticket.
func (a *Account) reclaim(waiting *Ticket) {
	for a.reclaiming < waiting.memoryShort() && a.residents.Len() > 0 {
		oldest := a.residents.Remove(a.residents.Front()).(*Ticket)
		oldest.reclaimed = true
		a.reclaiming += oldest.need.Memory
		go oldest.need.Reclaim()
	}
}

// dispatch gives every ticket that can be given, in the order of their claims.
func (m *Machine) dispatch(now time.Time) {
	for len(m.eager) > 0 {
		var best *Ticket
		for a := range m.eager {
			for kind := range kinds {
				if next := a.next(kind, now); next != nil && (best == nil || next.precedes(best)) {
					best = next
				}
			}
		}
		if best == nil {
			return
		}
		best.dequeue()
		best.give(now)
		close(best.given)
	}
}

// next finds a ticket that could be given. Only nested work passes the head of its queue, which may be waiting for
// the very run that waits for it.
func (a *Account) next(kind Kind, now time.Time) *Ticket {
	for i, t := range a.queues[kind] {
		if i > 0 && !t.nested() {
			continue
		}
		switch t.lacks(now) {
		case "":
			return t
		case lacksMemory:
			a.reclaim(t)
		}
	}
	return nil
}

func (t *Ticket) precedes(other *Ticket) bool {
	a, b := t.account, other.account
	return cmp.Or(
		cmp.Compare(a.limits.Class, b.limits.Class),
		cmp.Compare(a.taken[t.need.Kind], b.taken[other.need.Kind]),
		cmp.Compare(a.lastTurn, b.lastTurn),
		t.since.Compare(other.since),
	) < 0
}
