package service

import (
	"context"
	"sync"
	"time"
)

// anyWorker is a name under which each worker listens until it drains.
const anyWorker = "any"

// peerRequest is what one process asks of a worker. One that is empty asks for its name.
type peerRequest struct {
	// Check names a run whose lease the worker is to renew now. It answers with its name only if it has.
	Check string `json:"check,omitempty"`
	// Actor is not begun after Until. A worker that has been paused would otherwise do it long after it was given up.
	Actor *actorWork `json:"actor,omitempty"`
	Until time.Time  `json:"until,omitzero"`
}

func (s *Service) listen() (err error) {
	if s.stopListening, err = s.backend.Listen(s.worker, s.answer); err != nil {
		return err
	}
	stop, err := s.backend.Listen(anyWorker, s.answer)
	if err == nil {
		s.loops.Go(func() { <-s.taking.Done(); stop() })
	}
	return err
}

func (s *Service) ask(ctx context.Context, worker string, request peerRequest) ([]byte, error) {
	encoded, err := encode(request)
	if err != nil {
		return nil, err
	}
	return s.backend.Ask(ctx, worker, encoded)
}

func (s *Service) askBriefly(ctx context.Context, worker string, request peerRequest) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, min(s.backend.Lease()/2, 2*time.Second))
	defer cancel()
	name, err := s.ask(ctx, worker, request)
	return string(name), err
}

// ping gives the name of the worker that answers.
func (s *Service) ping(ctx context.Context, worker string) (string, error) {
	return s.askBriefly(ctx, worker, peerRequest{})
}

// check has a worker look at a run's record, and reports whether it still has the run.
func (s *Service) check(ctx context.Context, worker, run string) (held bool, _ error) {
	name, err := s.askBriefly(ctx, worker, peerRequest{Check: run})
	return name == worker, err
}

func (s *Service) answer(encoded []byte) []byte {
	request, err := decode[peerRequest](encoded)
	s.warn("cannot read another process's request", err)
	if request.Actor != nil {
		encoded, err = encode(s.performFor(request))
		s.warn("cannot answer another process", err)
		return encoded
	}
	if request.Check != "" {
		if held, found := s.holds.Load(request.Check); !found || held.(*hold).renew() != nil {
			return nil
		}
	}
	return []byte(s.worker)
}

// performFor goes on while runs drain, since nobody else can serve the actors that this worker owns.
func (s *Service) performFor(request peerRequest) actorReply {
	if time.Now().After(request.Until) || !s.calls.enter(s.running) {
		return actorReply{Late: true}
	}
	defer s.calls.leave()
	t, err := s.Tenant(request.Actor.Tenant)
	if err != nil {
		return actorReply{Run: newRun("", nil, err)}
	}
	return t.perform(s.running, request.Actor)
}

// gate counts the calls of actors that are in progress.
type gate struct {
	mutex  sync.Mutex
	closed bool
	inside sync.WaitGroup
}

// enter refuses once the gate has closed or the context has ended.
func (g *gate) enter(open context.Context) bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.closed || open.Err() != nil {
		return false
	}
	g.inside.Add(1)
	return true
}

func (g *gate) leave() { g.inside.Done() }

// close returns when all have left.
func (g *gate) close() {
	g.mutex.Lock()
	g.closed = true
	g.mutex.Unlock()
	g.inside.Wait()
}
