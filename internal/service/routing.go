package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/effc/effc/internal/service/store"
)

// knownOwners bounds the actors whose owners a process remembers.
const knownOwners = 1 << 16

type actorName struct{ tenant, name string }

// actorReply has one field set, apart from Repeated.
type actorReply struct {
	Run      *Run `json:"run,omitempty"`
	Repeated bool `json:"repeated,omitempty"`
	// Owner says where to ask instead, and Late that the request was too old to begin. Nothing has been done.
	Owner string `json:"owner,omitempty"`
	Late  bool   `json:"late,omitempty"`
	Busy  *Busy  `json:"busy,omitempty"`
	// These are errors. Work that was Interrupted may still be finished by the actor's next owner.
	Missing     string `json:"missing,omitempty"`
	Conflict    string `json:"conflict,omitempty"`
	Interrupted string `json:"interrupted,omitempty"`
}

// dispatch has the work done by the actor's owner, or by any worker if it has none. It outlasts the lease of an owner
// that has died.
func (t *Tenant) dispatch(ctx context.Context, work actorWork) (*Run, error) {
	if err := t.checkGrant(work.Order, work.Key); err != nil {
		return nil, err
	}
	if !t.calls.enter(t.taking) {
		return nil, errDraining
	}
	defer t.calls.leave()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.running, cancel)()
	work.Tenant, work.Terms = t.name, t.terms.imposed
	name, giveUp := actorName{t.name, work.Name}, time.Now().Add(max(3*t.backend.Lease(), leastRoutingTime))
	for try := int64(0); ; try++ {
		worker, _ := t.owners.Get(name)
		reply, worker, err := t.askOwner(ctx, worker, &work)
		switch {
		case errors.Is(err, store.ErrNoPeer), err == nil && reply.Late:
			t.owners.Remove(name)
			err = errors.New("no worker has taken the call")
		case err != nil, reply.Interrupted != "":
			t.owners.Remove(name)
			if err == nil {
				err = errors.New(reply.Interrupted)
			}
			if !work.repeatable() {
				return nil, errorf(ErrUnavailable, "the actor %q may or may not have done it: %w", work.Name, err)
			}
		case reply.Owner != "":
			t.owners.Add(name, reply.Owner)
			err = fmt.Errorf("its owner %s does not answer", reply.Owner)
		default:
			if worker != t.worker {
				t.owners.Add(name, worker)
			}
			return reply.outcome()
		}
		if try > 0 {
			sleep(ctx, min(delayAfter(try/2), pollInterval))
		}
		if ctx.Err() != nil || time.Now().After(giveUp) {
			return nil, errorf(ErrUnavailable, "the actor %q cannot be reached: %w", work.Name, err)
		}
	}
}

// leastRoutingTime covers an election in the store, however short the leases are.
const leastRoutingTime = 30 * time.Second

func (r *actorReply) outcome() (*Run, error) {
	switch {
	case r.Busy != nil:
		return nil, r.Busy
	case r.Missing != "":
		return nil, errorf(ErrNotFound, "%s", r.Missing)
	case r.Conflict != "":
		return nil, errorf(ErrConflict, "%s", r.Conflict)
	case r.Run == nil:
		return nil, errorf(ErrUnavailable, "%w: the worker's answer is empty", errUnreadable)
	}
	r.Run.Repeated = r.Repeated
	return r.Run, nil
}

// askOwner picks a worker if it is given none, and says which it has asked.
func (t *Tenant) askOwner(ctx context.Context, worker string, work *actorWork) (actorReply, string, error) {
	if worker == "" && !t.config.Relay || worker == t.worker {
		return t.perform(ctx, work), t.worker, nil
	}
	if worker == "" {
		// Work is sent only to a worker that is known by name, so that it can be watched.
		var err error
		if worker, err = t.ping(ctx, anyWorker); err != nil {
			return actorReply{}, "", store.ErrNoPeer
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(t.backend.Lease()/4, func() { cancel(t.watch(ctx, worker)) }).Stop()
	answer, err := t.ask(ctx, worker, peerRequest{Actor: work, Until: time.Now().Add(t.backend.Lease())})
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return actorReply{}, worker, err
	}
	reply, err := decode[actorReply](answer)
	return reply, worker, err
}

// watch returns when a worker has been silent for a lease, by which time a request that it has not begun is late.
func (s *Service) watch(ctx context.Context, worker string) error {
	lease := s.backend.Lease()
	for heard := time.Now(); time.Since(heard) < lease && ctx.Err() == nil; sleep(ctx, lease/4) {
		if _, err := s.ping(ctx, worker); err == nil {
			heard = time.Now()
		}
	}
	return fmt.Errorf("the worker %s has stopped answering", worker)
}
