package effc

import (
	"context"
	"time"

	"github.com/effc/effc/internal/admission"
)

// A process is tidied when it has used tidyFuel, which can leave about as much garbage as a first collection takes
// memory, and has then had no call for tidyDelay.
const (
	tidyFuel  = 20_000
	tidyDelay = 100 * time.Millisecond
)

// settleIn gets the room for a process, in the scope's quota and among the live actors.
func (a *activation) settleIn(ctx context.Context, memory int64) (err error) {
	if a.residence != nil && a.memory == memory {
		return nil
	}
	a.vacate()
	s := a.system
	need := admission.Need{Kind: admission.Residence, Memory: memory, Reclaim: a.reclaim}
	if a.residence, err = a.host.admit(ctx, need); err != nil {
		return err
	}
	if a.memory, err = memory, s.takeSlot(ctx); err != nil {
		a.vacate()
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	a.resident = s.residents.PushBack(a)
	return nil
}

func (s *actorSystem) takeSlot(ctx context.Context) error {
	select {
	case s.slots <- struct{}{}:
		return nil
	default:
	}
	s.mutex.Lock()
	s.wanting++
	var idle *activation
	for e := s.residents.Front(); e != nil && idle == nil; e = e.Next() {
		if a := e.Value.(*activation); a.tryEnter() {
			idle = a
		}
	}
	s.mutex.Unlock()
	defer func() { s.mutex.Lock(); s.wanting--; s.mutex.Unlock() }()
	if idle != nil {
		idle.leave()
	}
	select {
	case s.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// tidy keeps an idle process from holding on to its garbage, which may be many times its state.
func (a *activation) tidy() {
	s := a.system
	s.mutex.Lock()
	if left := tidyDelay - time.Since(a.lastUsed); left > 0 {
		a.tidier.Reset(left)
		s.mutex.Unlock()
		return
	}
	// Whoever has the turn instead sets the timer again.
	a.tidier = nil
	idle := a.resident != nil && a.tryEnter()
	s.mutex.Unlock()
	if idle {
		a.process.Tidy()
		a.untidy = 0
		a.leave()
	}
}

// reclaim ends the process now, or else after the call in progress.
func (a *activation) reclaim() {
	a.system.mutex.Lock()
	a.reclaimed = true
	idle := a.resident != nil && a.tryEnter()
	a.system.mutex.Unlock()
	if idle {
		a.leave()
	}
}

// vacate ends the process, and gives back its room.
func (a *activation) vacate() {
	if a.untidy = 0; a.process != nil {
		a.process.Stop()
	}
	s := a.system
	s.mutex.Lock()
	if a.resident != nil {
		s.residents.Remove(a.resident)
		<-s.slots
	}
	a.resident, a.reclaimed = nil, false
	s.mutex.Unlock()
	if a.residence != nil {
		a.residence.Release(0)
		a.residence = nil
	}
}
