package effc

import (
	"container/list"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/runner"
)

// An actor that is in use has an activation, with a turn that its users take in order. It has the lease for as long as it
// has a process or a user. Of one that sleeps, the host keeps nothing.

// maxActorQueue bounds the calls that wait for one actor.
const maxActorQueue = 1024

// actorSystem is what a host and its scopes share of their actors.
type actorSystem struct {
	actorConfig
	root *Host
	// slots has an element for each process.
	slots chan struct{}

	mutex  sync.Mutex
	active map[string]*activation
	// residents holds the activations that have a slot, the least recently used first. wanting counts those that wait for one.
	residents list.List
	wanting   int
	queues    map[*Host]*dueQueue
}

type activation struct {
	system    *actorSystem
	host      *Host
	name, key string
	turn      chan struct{}

	// The system's mutex guards these.
	users int
	lease actor.Lease
	// safeUntil is when another host might take the lease. It is zero if there is none.
	safeUntil, lastUsed time.Time
	resident            *list.Element
	reclaimed           bool
	// tidier is set while the process waits to be idle for long enough to be tidied.
	tidier *time.Timer

	// The turn guards these. The record is what the store has, if known is set.
	known     bool
	record    actorRecord
	program   *Program
	narrowing *effects.Policy
	process   *runner.Actor
	residence *admission.Ticket
	memory    int64
	alarm     *time.Timer
	// untidy is the fuel that the process has used since it was last tidied.
	untidy int64
}

// startActors follows the rest of a host's or a scope's set-up.
func (h *Host) startActors(config *actorConfig) error {
	if root := h.tenancy.root; h != root {
		if h.actors, h.actorPrefix = root.actors, h.tenant.Key(); h.actors != nil {
			h.measure(storedActors{h}, "the store of actors")
		}
		return nil
	}
	if config == nil {
		return nil
	}
	if err := config.validate(); err != nil {
		return err
	}
	s := &actorSystem{
		actorConfig: *config, root: h, slots: make(chan struct{}, config.maxLive),
		active: map[string]*activation{}, queues: map[*Host]*dueQueue{},
	}
	h.actors = s
	s.every(min(s.term/4, s.idle/2), s.tend)
	if s.poll > 0 {
		s.every(s.poll, s.findDue)
	}
	return nil
}

func (s *actorSystem) every(interval time.Duration, work func(context.Context)) {
	life := s.root.life
	life.busy.Go(func() {
		ticker := time.NewTicker(max(interval, time.Millisecond))
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				work(life.alive)
			case <-life.alive.Done():
				return
			}
		}
	})
}

// enter waits for an actor's turn. The caller must call leave.
func (s *actorSystem) enter(ctx context.Context, h *Host, name string) (*activation, error) {
	key := h.actorKey(name)
	s.mutex.Lock()
	a := s.active[key]
	if a == nil {
		a = &activation{system: s, host: h, name: name, key: key, turn: make(chan struct{}, 1)}
		s.active[key] = a
	}
	switch {
	case a.host != h:
		s.mutex.Unlock()
		return nil, ErrClosed // of two scopes of one name, at most one is open
	case a.users > maxActorQueue:
		s.mutex.Unlock()
		return nil, &BusyError{Scope: h.tenant.Name, Limit: "calls that wait for one actor", RetryAfter: time.Second}
	case a.tryEnter():
		s.mutex.Unlock()
		return a, nil
	}
	a.users++
	s.mutex.Unlock()
	select {
	case a.turn <- struct{}{}:
		return a, nil
	case <-ctx.Done():
		s.mutex.Lock()
		defer s.mutex.Unlock()
		a.dropUser()
		return nil, ctx.Err()
	}
}

// tryEnter is for the holder of the system's mutex.
func (a *activation) tryEnter() bool {
	select {
	case a.turn <- struct{}{}:
		a.users++
		return true
	default:
		return false
	}
}

func (a *activation) dropUser() {
	if a.users--; a.users == 0 && a.resident == nil && a.lease.Epoch == 0 {
		delete(a.system.active, a.key)
	}
}

// leave ends a turn. The process stays unless its room is wanted.
func (a *activation) leave() {
	s := a.system
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if a.resident != nil && a.process != nil && a.process.Live() && !a.reclaimed && s.wanting == 0 {
		s.residents.MoveToBack(a.resident)
		if a.lastUsed = time.Now(); a.untidy >= tidyFuel && a.tidier == nil {
			a.tidier = time.AfterFunc(tidyDelay, a.tidy)
		}
	} else {
		last := a.users == 1
		s.mutex.Unlock()
		if a.vacate(); last {
			a.release()
		}
		s.mutex.Lock()
	}
	a.dropUser()
	<-a.turn
}

func (s *actorSystem) activations() []*activation {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Values(s.active))
}

// tend renews leases, and puts to sleep the actors that are idle or have been taken over.
func (s *actorSystem) tend(ctx context.Context) {
	const together = 16
	var workers sync.WaitGroup
	defer workers.Wait()
	all := s.activations()
	for part := range slices.Chunk(all, len(all)/together+1) {
		workers.Go(func() {
			for _, a := range part {
				lost := ctx.Err() == nil && errors.Is(a.confirm(ctx, s.term*2/3), actor.ErrFenced)
				s.mutex.Lock()
				over := s.active[a.key] == a && (lost || time.Since(a.lastUsed) >= s.idle) && a.tryEnter()
				s.mutex.Unlock()
				if over {
					a.vacate()
					a.leave()
				}
			}
		})
	}
}

// drop follows the end of a host's or a scope's work. The system may be nil.
func (s *actorSystem) drop(h *Host) {
	if s == nil {
		return
	}
	for _, a := range s.activations() {
		if a.host != h {
			continue
		}
		if live, err := s.enter(context.Background(), h, a.name); err == nil {
			live.vacate()
			live.release()
			live.leave()
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.queues, h)
}
