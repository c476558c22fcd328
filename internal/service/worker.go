package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/effc/effc/internal/service/store"
)

// The bounds of the delay before a job that could not be done is delivered again.
const (
	leastDelay = 25 * time.Millisecond
	mostDelay  = 2 * time.Second
)

func delayAfter(tries int64) time.Duration { return min(leastDelay<<min(tries, 10), mostDelay) }

// lanes shares a worker's slots among tenants. A job of a tenant that runs all it may waits in the tenant's lane,
// without a slot, so that it keeps nobody else from running.
type lanes struct {
	mutex  sync.Mutex
	active map[*Tenant]int
	parked map[*Tenant][]*hold
	// full holds the tenants whose lanes have no room. takeAgain interrupts a Take that avoids them.
	full      map[string]bool
	takeAgain context.CancelFunc
}

// work takes jobs, whenever it has a slot for one, until the service drains.
func (s *Service) work() {
	slots := make(chan struct{}, s.config.Slots)
	for {
		select {
		case slots <- struct{}{}:
		case <-s.taking.Done():
			return
		}
		h := s.nextJob()
		if h == nil {
			return
		}
		s.busy.Go(func() {
			for ; h != nil; h = s.lanes.leave(h.tenant) {
				h.serve()
			}
			<-slots
		})
	}
}

// nextJob gives a job that its tenant has room for, or nil if the service drains.
func (s *Service) nextJob() *hold {
	for failures := int64(0); s.taking.Err() == nil; {
		delivery, err := s.take()
		var t *Tenant
		if delivery != nil {
			if t, err = s.Tenant(delivery.Job().Tenant); err != nil {
				s.refuse(delivery, err)
				continue
			}
		}
		if err != nil {
			s.warn("cannot take work from the queue", err)
			failures++
			sleep(s.taking, delayAfter(failures))
		}
		if t == nil {
			continue
		}
		switch h := t.newHold(delivery); s.lanes.enter(h) {
		case runNow:
			return h
		case noRoom:
			h.putOff(delayAfter(delivery.Turn().Count))
		default:
		}
	}
	return nil
}

// take gives neither a job nor an error if it was interrupted.
func (s *Service) take() (store.Delivery, error) {
	ctx, cancel := context.WithCancel(s.taking)
	defer cancel()
	s.lanes.mutex.Lock()
	avoid := slices.Collect(maps.Keys(s.lanes.full))
	s.lanes.takeAgain = cancel
	s.lanes.mutex.Unlock()
	delivery, err := s.backend.Take(ctx, avoid)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return delivery, nil
}

// refuse leaves a job to workers that can serve its tenant, unless no tenant can have that name.
func (s *Service) refuse(delivery store.Delivery, reason error) {
	s.warn("cannot serve a job's tenant", reason)
	if errors.Is(reason, ErrInvalid) {
		s.warn("cannot remove a job", delivery.Done(s.running))
		return
	}
	s.warn("cannot put a job back", delivery.Later(s.running, s.backend.Lease()))
}

type admission int

const (
	runNow admission = iota
	parked
	noRoom
)

func (l *lanes) enter(h *hold) admission {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	t := h.tenant
	switch {
	case l.active[t] < t.limits.Load().runs:
		l.active[t]++
		return runNow
	case l.full[t.name]:
		return noRoom
	}
	if l.parked[t] = append(l.parked[t], h); len(l.parked[t]) >= t.limits.Load().runs {
		l.full[t.name] = true
	}
	return parked
}

// leave gives the job that inherits the slot, if there is one.
func (l *lanes) leave(t *Tenant) *hold {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.parked[t]) == 0 {
		l.active[t]--
		return nil
	}
	next := l.parked[t][0]
	if l.parked[t] = slices.Delete(l.parked[t], 0, 1); l.full[t.name] {
		delete(l.full, t.name)
		l.takeAgain()
	}
	return next
}

// empty gives back the jobs that wait for a slot.
func (l *lanes) empty() {
	l.mutex.Lock()
	waiting := slices.Concat(slices.Collect(maps.Values(l.parked))...)
	clear(l.parked)
	l.mutex.Unlock()
	for _, h := range waiting {
		h.putOff(0)
	}
}

func (h *hold) putOff(delay time.Duration) {
	h.release()
	h.tenant.warn("cannot put a job back", h.Later(context.WithoutCancel(h.ctx), delay))
}

func sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
