package admission

import (
	"container/list"
	"context"
	"slices"
	"time"

	"github.com/effc/effc/internal/priority"
)

// Need is what a piece of work asks for.
type Need struct {
	Kind Kind
	// Fuel and Memory are the most that it can use. A child, whose parent has asked for its share, leaves them zero.
	Fuel, Memory int64
	// Reclaim asks a Residence to end as soon as it is idle, because other work waits for its memory. It is called at
	// most once, on a goroutine of its own.
	Reclaim func()
	// Accepted, which may be nil, is called once the work is sure not to be refused, before it waits.
	Accepted func()
}

// Ticket lets one piece of work go on.
type Ticket struct {
	account *Account
	need    Need
	// within is the ticket of the work that started this, of any account.
	within *Ticket
	// standing is set when the ticket is given.
	standing priority.Standing

	// The machine's mutex guards the rest.
	class priority.Class
	// since is when the ticket began to wait, and then when it was given.
	since time.Time
	// holders is zero before the ticket is given, and after its end.
	holders int
	given   chan struct{}
	// A ticket that has a lender takes no place of its own.
	lender, borrower *Ticket
	resident         *list.Element
	reclaimed        bool
}

type ticketKey struct{}

// Context marks the work that is started from inside the ticket's, and gives its processes their standing.
func (t *Ticket) Context(ctx context.Context) context.Context {
	return priority.With(context.WithValue(ctx, ticketKey{}, t), t.standing)
}

func ticketOf(ctx context.Context) *Ticket {
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	return t
}

// Admit waits for the work's turn. The error is a *Refusal, or the cause of the context's end.
func (a *Account) Admit(ctx context.Context, need Need) (*Ticket, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	t, given, err := a.ask(need, ticketOf(ctx))
	if err != nil {
		return nil, err
	}
	if need.Accepted != nil {
		need.Accepted()
	}
	if given == nil {
		return t, nil
	}
	select {
	case <-given:
		return t, nil
	case <-ctx.Done():
		t.withdraw()
		return nil, context.Cause(ctx)
	}
}

// ask gives a channel if the ticket has to be waited for.
func (a *Account) ask(need Need, within *Ticket) (*Ticket, <-chan struct{}, error) {
	m := a.machine
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if need.Kind == Compile && within.live() && within.account == a && within.need.Kind == Compile {
		within.holders++ // a later stage of the same compile
		return within, nil, nil
	}
	now := m.now()
	t := &Ticket{account: a, need: need, within: within, since: now}
	lacks := t.lacks(now)
	if lacks == "" && (len(a.queues[need.Kind]) == 0 || t.nested()) {
		t.give(now)
		return t, nil, nil
	}
	if lacks == lacksMemory {
		a.reclaim(t)
	}
	if refusal := t.refusal(now, lacks); refusal != nil {
		a.usage.Refused++
		return nil, nil, refusal
	}
	t.given = make(chan struct{})
	a.queues[need.Kind] = append(a.queues[need.Kind], t)
	m.waiting[a.limits.Class]++
	m.eager[a] = true
	return t, t.given, nil
}

func (t *Ticket) live() bool { return t != nil && t.holders > 0 }

// nested reports whether a run may be waiting for this work.
func (t *Ticket) nested() bool {
	for outer := t.within; outer != nil; outer = outer.within {
		if outer.live() && outer.need.Kind == Run {
			return true
		}
	}
	return false
}

// parent finds the nearest run of the same account that this one was started from.
func (t *Ticket) parent() *Ticket {
	for outer := t.within; outer != nil && t.need.Kind == Run; outer = outer.within {
		if outer.live() && outer.need.Kind == Run && outer.account == t.account {
			return outer
		}
	}
	return nil
}

func (t *Ticket) give(now time.Time) {
	a, m, kind := t.account, t.account.machine, t.need.Kind
	t.class, t.holders = a.limits.Class, 1
	if parent := t.parent(); parent != nil && parent.borrower == nil {
		t.lender, parent.borrower = parent, t
	} else {
		a.taken[kind]++
		m.taken[kind][t.class]++
	}
	if t.standing.Class = t.class; a.name != "" && kind != Residence {
		t.standing.Peers = max(a.taken[kind]-1, 0)
	}
	if t.need.Reclaim != nil {
		t.resident = a.residents.PushBack(t)
	}
	m.turns++
	a.lastTurn = m.turns
	a.promised += float64(t.need.Fuel)
	a.usage.Memory += t.need.Memory
	a.usage.Active[kind]++
	a.usage.Started[kind]++
	a.usage.Waited += now.Sub(t.since)
	t.since = now
}

func (t *Ticket) dequeue() {
	a, m := t.account, t.account.machine
	a.queues[t.need.Kind] = slices.DeleteFunc(a.queues[t.need.Kind], func(other *Ticket) bool { return other == t })
	m.waiting[a.limits.Class]--
	if a.queued() == 0 {
		delete(m.eager, a)
		a.queues = [kinds][]*Ticket{}
	}
}

// withdraw may come just after the ticket has been given.
func (t *Ticket) withdraw() {
	m := t.account.machine
	m.mutex.Lock()
	defer m.mutex.Unlock()
	now := m.now()
	if t.live() {
		t.end(now)
	} else {
		t.dequeue()
	}
	m.dispatch(now)
}

// Release ends the work, which has used the given fuel. It is called once.
func (t *Ticket) Release(fuel int64) {
	a, m := t.account, t.account.machine
	m.mutex.Lock()
	defer m.mutex.Unlock()
	now := m.now()
	a.usage.Fuel += fuel
	a.allowances[Run].spend(now, fuel)
	if t.holders--; t.holders == 0 {
		t.end(now)
		m.dispatch(now)
	}
}

// Prolong keeps the place of the context's compile taken, and its time running, until release is called. It is for
// a stage that cannot be stopped when its caller gives up.
func Prolong(ctx context.Context) (release func()) {
	t := ticketOf(ctx)
	if t == nil || t.need.Kind != Compile {
		return func() {}
	}
	t.account.machine.mutex.Lock()
	defer t.account.machine.mutex.Unlock()
	if !t.live() {
		return func() {}
	}
	t.holders++
	return func() { t.Release(0) }
}

func (t *Ticket) end(now time.Time) {
	a, kind := t.account, t.need.Kind
	t.holders = 0
	t.vacate()
	if t.reclaimed {
		a.reclaiming -= t.need.Memory
	} else if t.resident != nil {
		a.residents.Remove(t.resident)
	}
	if kind == Compile {
		a.allowances[Compile].spend(now, int64(now.Sub(t.since)))
	}
	a.usage.Memory -= t.need.Memory
	a.usage.Busy[kind] += now.Sub(t.since)
	a.promised -= float64(t.need.Fuel)
	if a.usage.Active[kind]--; a.usage.Active[Run] == 0 {
		a.promised = 0 // whatever rounding has left
	}
}

// vacate leaves the ticket's place to the work that has borrowed it, else to its lender, else free.
func (t *Ticket) vacate() {
	if t.borrower != nil {
		t.borrower.lender, t.borrower.class = t.lender, t.class
	}
	switch {
	case t.lender != nil:
		t.lender.borrower = t.borrower
	case t.borrower == nil:
		t.account.taken[t.need.Kind]--
		t.account.machine.taken[t.need.Kind][t.class]--
	}
	t.lender, t.borrower = nil, nil
}
