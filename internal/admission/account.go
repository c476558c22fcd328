// Package admission decides when each tenant's work may start on a machine.
//
// A piece of work asks its tenant's Account for a Ticket. It gets one when the account's limits and the Machine's
// both have room, and until then waits in a bounded queue. When room is made, the highest class goes first, and within
// a class the account that has the least going on.
//
// Work that is started from inside a run borrows that run's place if it finds no other. So it can always start in the
// end, however full the machine is of parents that wait for their children.
package admission

import (
	"container/list"
	"sync"
	"time"

	"github.com/effc/effc/internal/priority"
)

// Kind is a kind of work.
type Kind int

// The kinds.
const (
	// Run is a script that runs, or one call of an actor.
	Run Kind = iota
	// Compile is a check, a proof or a build.
	Compile
	// Residence is a process that lasts between calls. It takes memory and no place.
	Residence
	kinds
)

// Places bounds the work of each kind that goes on at once. Zero sets no bound.
type Places [kinds]int

// Machine is what all accounts share. It is safe for concurrent use, and so are its accounts and their tickets.
type Machine struct {
	places Places
	// queue bounds the work that waits in each class.
	queue int
	now   func() time.Time

	mutex   sync.Mutex
	taken   [kinds][priority.Count]int
	waiting [priority.Count]int
	// eager holds the accounts that have work waiting.
	eager map[*Account]bool
	// turns counts the tickets that have been given.
	turns int64
}

// NewMachine makes a machine that has the given places, and lets so much work of each class wait.
func NewMachine(places Places, queue int) *Machine {
	return &Machine{places: places, queue: queue, now: time.Now, eager: map[*Account]bool{}}
}

// Limits is what one account may use. Zero sets no bound, except on the queue.
type Limits struct {
	Class  priority.Class
	Places Places
	Queue  int
	Memory int64
	// Fuel and CompileTime may be spent in each Period.
	Fuel        int64
	CompileTime time.Duration
	Period      time.Duration
	// Exempt work takes the machine's places, but does not wait for one.
	Exempt bool
}

// Usage is what an account has going on, and what it has used so far.
type Usage struct {
	// Active, Waiting and Started count tickets, by kind.
	Active, Waiting [kinds]int
	Started         [kinds]int64
	Refused         int64
	Memory, Fuel    int64
	// Busy is the time for which tickets that have ended were held, and Waited that spent in the queue.
	Busy   [kinds]time.Duration
	Waited time.Duration
	// OutOfFuel is how long it takes until enough fuel is back for a run to start.
	OutOfFuel time.Duration
}

// Account is one tenant's standing with a machine.
type Account struct {
	machine *Machine
	name    string

	// The machine's mutex guards the rest.
	limits Limits
	usage  Usage
	taken  Places
	queues [kinds][]*Ticket
	// allowances holds the fuel of runs and the time of compiles. promised is the fuel that runs may yet report.
	allowances [kinds]allowance
	promised   float64
	refill     *time.Timer
	// residents holds the tickets that have not been asked to give up their memory, oldest first. reclaiming is the
	// memory of those that have.
	residents  list.List
	reclaiming int64
	lastTurn   int64
}

// NewAccount opens an account. The machine remembers it only while it has work.
func (m *Machine) NewAccount(name string, limits Limits) *Account {
	a := &Account{machine: m, name: name}
	a.SetLimits(limits)
	return a
}

// SetLimits applies to the work that has not started. What has been spent stays spent.
func (a *Account) SetLimits(limits Limits) {
	m := a.machine
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if limits == a.limits {
		return
	}
	m.waiting[a.limits.Class] -= a.queued()
	m.waiting[limits.Class] += a.queued()
	a.limits = limits
	now := m.now()
	a.allowances[Run].resize(now, limits.Fuel, limits.Period)
	a.allowances[Compile].resize(now, int64(limits.CompileTime), limits.Period)
	m.dispatch(now)
}

// Limits gives the limits in force.
func (a *Account) Limits() Limits {
	a.machine.mutex.Lock()
	defer a.machine.mutex.Unlock()
	return a.limits
}

// Usage gives the account's figures as of one moment.
func (a *Account) Usage() Usage {
	a.machine.mutex.Lock()
	defer a.machine.mutex.Unlock()
	usage := a.usage
	usage.OutOfFuel = a.allowances[Run].wait(a.machine.now())
	for kind, queue := range a.queues {
		usage.Waiting[kind] = len(queue)
	}
	return usage
}

func (a *Account) queued() (count int) {
	for _, queue := range a.queues {
		count += len(queue)
	}
	return count
}
