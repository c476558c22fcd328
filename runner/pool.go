package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/priority"
)

const (
	// A guest's successor is started when its run has ended, so as not to compete with it, or else after refillDelay.
	refillDelay = 10 * time.Millisecond
	// startPatience bounds the start of a guest that no run waits for.
	startPatience = 10 * time.Second
)

// PoolLimits bounds the guests that wait for a run. If Total is zero there are none.
type PoolLimits struct {
	Total, PerProgram int
	// Idle is how long those of a program are kept after its last run.
	Idle time.Duration
}

// Supply gives programs their processes. It starts some in advance for each program that is run again: one more for
// each run that finds none. Such a guest has shaken hands, has run nothing of its script, and serves one run.
// A Supply is safe for concurrent use.
type Supply struct {
	launcher Launcher
	limits   PoolLimits
	// alive ends with Close, which waits for busy: the filler and the reapers.
	alive   context.Context
	cancel  context.CancelFunc
	busy    sync.WaitGroup
	reapers chan struct{}

	mutex sync.Mutex
	pools map[placement]*pool
	// held counts the guests in the pools, and those that are being started for them.
	held int
	// due says that a refill is to come, and filling that one is going on.
	due, filling bool
	usage        PoolUsage
}

// PoolUsage counts the guests that wait now, the runs that have found one, and the runs that have not.
type PoolUsage struct {
	Ready        int
	Hits, Misses int64
}

// placement is all that is settled about a guest before it has a run.
type placement struct {
	program *Program
	level   effects.Confinement
	class   priority.Class
}

type pool struct {
	ready []*guest
	// wanted is how many to keep. coming counts those that are being started.
	wanted, coming int
	used           time.Time
	expiry         *time.Timer
}

// NewSupply makes a supply that starts guests with a launcher. With nil it takes the least that each run's policy needs.
func NewSupply(launcher Launcher, limits PoolLimits) *Supply {
	s := &Supply{launcher: launcher, limits: limits, pools: map[placement]*pool{}, reapers: make(chan struct{}, mostUnreaped)}
	s.alive, s.cancel = context.WithCancel(context.Background())
	return s
}

// Usage gives the figures of all the pools.
func (s *Supply) Usage() PoolUsage {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	usage := s.usage
	for _, p := range s.pools {
		usage.Ready += len(p.ready)
	}
	return usage
}

// poolOf notes a use. It gives nil if there can be no pool.
func (s *Supply) poolOf(where placement) (p *pool, known bool) {
	if s.limits.Total == 0 || s.alive.Err() != nil || where.program.executable.closed() {
		return nil, false
	}
	if p, known = s.pools[where]; !known {
		p = new(pool)
		p.expiry = time.AfterFunc(s.limits.Idle, func() { s.expire(where, p) })
		s.pools[where] = p
	}
	p.used = time.Now()
	return p, known
}

// take gives nil if no guest is ready.
func (s *Supply) take(where placement) *guest {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	p, known := s.poolOf(where)
	if p == nil {
		return nil
	}
	s.refillSoon()
	for len(p.ready) > 0 {
		g := s.pop(p)
		if !g.ended() {
			s.usage.Hits++
			return g
		}
		s.retire(g)
	}
	if s.usage.Misses++; known {
		p.wanted = min(p.wanted+1, s.limits.PerProgram)
	}
	return nil
}

func (s *Supply) pop(p *pool) *guest {
	g := p.ready[0]
	p.ready[0], p.ready = nil, p.ready[1:]
	s.held--
	return g
}

// refillSoon is for the holder of the mutex.
func (s *Supply) refillSoon() {
	if !s.due {
		s.due = true
		time.AfterFunc(refillDelay, s.refill)
	}
}

// refill lets one goroutine at a time fill the pools, so that they never take more than a processor from runs.
func (s *Supply) refill() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.due = false; s.filling || s.alive.Err() != nil {
		return
	}
	s.filling = true
	s.busy.Add(1)
	defer s.busy.Done()
	for where, p := s.neediest(); p != nil; where, p = s.neediest() {
		if s.makeRoom(p) && s.add(s.alive, where, p) != nil {
			p.wanted = 0 // the next run meets the error itself
		}
	}
	s.filling = false
}

// neediest puts the higher class first, and then the pool that was used last.
func (s *Supply) neediest() (where placement, neediest *pool) {
	for candidate, p := range s.pools {
		if len(p.ready)+p.coming >= p.wanted {
			continue
		}
		if neediest == nil || cmp.Or(cmp.Compare(candidate.class, where.class), neediest.used.Compare(p.used)) < 0 {
			where, neediest = candidate, p
		}
	}
	return where, neediest
}

// makeRoom takes a guest from the pool that was used longest ago, if the limit has been reached.
func (s *Supply) makeRoom(needy *pool) bool {
	if s.held < s.limits.Total {
		return true
	}
	oldest := needy
	for _, p := range s.pools {
		if len(p.ready) > 0 && p.used.Before(oldest.used) {
			oldest = p
		}
	}
	if oldest == needy {
		needy.wanted = len(needy.ready) + needy.coming
		return false
	}
	s.retire(s.pop(oldest))
	oldest.wanted = len(oldest.ready)
	return true
}

// add lets go of the mutex while the guest starts.
func (s *Supply) add(ctx context.Context, where placement, p *pool) error {
	s.held++
	p.coming++
	s.mutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	g, err := spawn(ctx, where)
	cancel()
	s.mutex.Lock()
	p.coming--
	if err == nil && s.pools[where] == p {
		g.warm, p.ready = true, append(p.ready, g)
		return nil
	}
	if s.held--; err == nil {
		s.retire(g)
	}
	return err
}

// Warm returns once so many guests wait for the program's runs under the context's priority, or are about to.
func (p *Program) Warm(ctx context.Context, count int) error {
	s, where := p.supply, placement{p, p.least, priority.Of(ctx).Class}
	if most := min(s.limits.PerProgram, s.limits.Total); count < 0 || count > most {
		return &InputError{fmt.Errorf("a program can have from 0 to %d processes waiting, not %d", most, count)}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.alive.Err() != nil {
		return ErrClosed
	}
	s.busy.Add(1)
	defer s.busy.Done()
	for range count {
		pool, _ := s.poolOf(where)
		if pool == nil {
			return ErrClosed
		}
		if pool.wanted = max(pool.wanted, count); len(pool.ready)+pool.coming >= count {
			break
		}
		if !s.makeRoom(pool) {
			return errors.New("the pools are full")
		}
		if err := s.add(ctx, where, pool); err != nil {
			return err
		}
	}
	return nil
}

func (s *Supply) expire(where placement, p *pool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pools[where] != p {
		return
	}
	if left := s.limits.Idle - time.Since(p.used); left > 0 {
		p.expiry.Reset(left)
	} else {
		s.empty(where, p)
	}
}

func (s *Supply) empty(where placement, p *pool) {
	delete(s.pools, where)
	for p.expiry.Stop(); len(p.ready) > 0; {
		s.retire(s.pop(p))
	}
}

// drop empties the pools of one program, or of all.
func (s *Supply) drop(only *Program) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for where, p := range s.pools {
		if only == nil || where.program == only {
			s.empty(where, p)
		}
	}
}

// Close follows the end of all runs. It returns when every process that the supply has started is gone.
func (s *Supply) Close() error {
	s.cancel()
	s.drop(nil)
	s.busy.Wait()
	return nil
}
