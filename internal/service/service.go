// Package service runs the scripts of many tenants from a durable queue. It knows no transport.
//
// A run has a record, which says who has it and what came of it, and a job in the queue for as long as a worker has
// something to do. A worker claims a run by writing its delivery's number into the record. If its lease lapses, the
// job goes to another worker, whose claim has a higher number, and who resumes the run from its journal. The journal
// takes only the next block, so the former owner can record no intent, and without one it makes no write.
//
// The same code serves one process on SQLite and many on NATS JetStream. docs/cluster.md is the manual.
package service

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/effc/effc"
	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// The defaults of a Config, and of what a tenant's quota leaves open.
const (
	DefaultSlots        = effc.DefaultMachineRuns
	DefaultKeepOutcomes = 24 * time.Hour
	DefaultTenantRuns   = 64
	DefaultTenantQueue  = 1000
)

// Config sets up a Service.
type Config struct {
	// Backend stays the caller's to close.
	Backend store.Backend
	// Contract is what this process enforces, and Host gives its host the rest: providers, handlers and budgets.
	Contract *effc.Contract
	Host     []effc.HostOption
	// StateDir holds this machine's key, which signs its artifacts and journals, and the signers that it trusts.
	StateDir string
	// Quota is asked whenever a tenant has work, so its answer may change. Where a worker's is zero, the relay's holds.
	Quota func(tenant string) effc.Quota

	// Relay has the process run nothing itself. Workers then keep to its contract and Budget as well as their own.
	Relay  bool
	Budget map[string]string
	// Alone says that no other service uses the backend, so that this one gets its actors back at once after a crash.
	Alone bool
	// Slots bounds the runs that this process has at once.
	Slots int

	// KeepOutcomes is how long the outcome of a run that has ended, and an idempotency key, are kept.
	KeepOutcomes time.Duration
	// Retention and Patience are as in journal.KeepFor and journal.ApproveWithin. A Patience of zero is the default.
	Retention, Patience time.Duration
	// Warn is told of each fault that the service works around. It may be called concurrently.
	Warn func(error)
}

// Service accepts work, and does it. It is safe for concurrent use.
type Service struct {
	config     Config
	backend    store.Backend
	root       *effc.Host
	signingKey ed25519.PrivateKey
	// worker names this process among all that share the backend.
	worker string
	terms  terms

	// taking ends when the service begins to drain, running when runs must stop, and drained when they have.
	taking, running, drained        context.Context
	stopTaking, stopRuns, noteEmpty context.CancelFunc
	// loops counts the goroutines that start work, and busy the work.
	loops, busy   sync.WaitGroup
	calls         gate
	stopListening func()

	// owners has the worker at which an actor was last found.
	owners   *lru.Cache[actorName, string]
	lanes    lanes
	counters counters
	// holds has the *hold of each run in progress, by its name, and tenants each *Tenant.
	holds, tenants sync.Map
	opening        sync.Mutex
	// suspect is held for a run that may be killing its workers.
	suspect sync.Mutex
}

// New starts a service. Unless it is a relay, it at once goes on with the work that the backend holds.
func New(config Config) (*Service, error) {
	if config.Slots < 0 {
		return nil, errorf(ErrInvalid, "a worker cannot have %d runs at once", config.Slots)
	}
	config.Slots, config.Patience = cmp.Or(config.Slots, DefaultSlots), cmp.Or(config.Patience, journal.DefaultPatience)
	if config.KeepOutcomes = cmp.Or(config.KeepOutcomes, DefaultKeepOutcomes); config.Retention > 0 {
		config.KeepOutcomes = min(config.KeepOutcomes, config.Retention)
	}
	s := &Service{
		config: config, backend: config.Backend, worker: actor.NewOwner(),
		lanes:    lanes{active: map[*Tenant]int{}, parked: map[*Tenant][]*hold{}, full: map[string]bool{}},
		counters: counters{stats: Stats{Ended: map[effc.Status]int64{}}},
	}
	s.owners, _ = lru.New[actorName, string](knownOwners) // it refuses only a size below one
	s.taking, s.stopTaking = context.WithCancel(context.Background())
	s.running, s.stopRuns = context.WithCancel(context.Background())
	s.drained, s.noteEmpty = context.WithCancel(context.Background())
	if err := s.begin(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Service) begin() error {
	key, err := artifact.UserKey(s.config.StateDir)
	if err != nil {
		return err
	}
	s.signingKey = key.Private()
	if _, err := s.trusted(); err != nil {
		return err
	}
	if err := s.openHost(); err != nil {
		return err
	}
	if err := s.publishTerms(); err != nil {
		return err
	}
	if s.backend.Shared() {
		if err := s.shareRevocations(s.taking); err != nil {
			return ofStore(err)
		}
		s.loops.Go(func() { s.every(revocationInterval, "cannot share revocations", s.shareRevocations) })
	}
	if s.config.Relay {
		return nil
	}
	// This process would take runs from the queue, and end each as unverified.
	if err := s.root.CheckConfinement(); err != nil {
		return err
	}
	if err := s.listen(); err != nil {
		return ofStore(err)
	}
	s.loops.Go(s.work)
	s.loops.Go(func() { s.every(sweepInterval, "cannot look over the stored runs", s.sweep) })
	return nil
}

func (s *Service) openHost() error {
	s.opening.Lock() // the host may ask for a tenant before NewHost returns
	defer s.opening.Unlock()
	options := []effc.HostOption{
		effc.WithDirectories("", s.config.StateDir), effc.WithPools(effc.Pools{}),
		effc.WithCapacity(effc.Capacity{Runs: max(s.config.Slots, DefaultSlots)}), s.withActors(),
	}
	if s.config.Contract != nil {
		options = append(options, effc.WithContract(s.config.Contract))
	}
	if s.backend.Shared() {
		options = append(options, effc.OneOfManyMachines())
	}
	root, err := effc.NewHost(append(options, s.config.Host...)...)
	s.root = root
	return err
}

func (s *Service) withActors() effc.HostOption {
	poll := min(effc.DefaultActorPoll, s.backend.Lease()/4)
	if s.config.Relay {
		poll = 0
	}
	owner := s.worker
	if s.config.Alone {
		owner = "the server"
	}
	return effc.WithActors(s.backend.Actors(), effc.ActorOwner(owner), effc.ActorLease(s.backend.Lease()), effc.ActorPoll(poll),
		effc.ActorScopes(func(name string) (*effc.Host, error) {
			t, err := s.Tenant(name)
			if err != nil {
				return nil, err
			}
			return t.host, nil
		}))
}

// trusted gives the keys whose journals this machine believes: those whose artifacts it runs.
func (s *Service) trusted() (keys []ed25519.PublicKey, _ error) {
	signers, err := artifact.TrustedSigners(s.config.StateDir)
	for _, signer := range signers {
		keys = append(keys, signer[:])
	}
	return keys, err
}

// Worker is the name under which this process claims runs and actors.
func (s *Service) Worker() string { return s.worker }

// Signer is this machine's public key, as a line of another's trusted-signers.
func (s *Service) Signer() string {
	return artifact.Signer(s.signingKey.Public().(ed25519.PublicKey)).String()
}

func (s *Service) warn(what string, err error) {
	if err != nil && s.config.Warn != nil {
		s.config.Warn(fmt.Errorf("%s: %w", what, err))
	}
}

// Ready says why the service could not accept a run now.
func (s *Service) Ready(ctx context.Context) error {
	if s.taking.Err() != nil {
		return errDraining
	}
	return ofStore(s.backend.Ping(ctx))
}

// Drain refuses new work, and lets the runs in progress finish. When the context ends it stops the rest, which stay
// in the queue for the next worker, and returns the context's error. Those who wait for a run then stop waiting.
func (s *Service) Drain(ctx context.Context) error {
	s.stopTaking()
	spare := context.AfterFunc(ctx, s.stopRuns)
	s.loops.Wait()
	s.lanes.empty()
	s.busy.Wait()
	s.calls.close()
	s.noteEmpty()
	if spare() {
		return nil
	}
	return ctx.Err()
}

// Close is Drain without patience, and frees the host.
func (s *Service) Close() error {
	s.stopRuns()
	err := s.Drain(context.Background())
	if s.root != nil {
		err = errors.Join(err, s.root.Close())
	}
	if s.stopListening != nil {
		s.stopListening()
	}
	return err
}
