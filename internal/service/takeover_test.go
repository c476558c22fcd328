package service_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/sqlitestore"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// stalling is a worker's store, in which all that keeps a lease or ends a run stops while it is locked.
type stalling struct {
	store.Backend
	*sync.RWMutex
	// onIntent is called once the intent to make a write has been stored.
	onIntent func()
}

func (s stalling) pass() { s.RLock(); s.RUnlock() } //nolint:staticcheck // it only waits

func (s stalling) Swap(ctx context.Context, key store.Key, revision int64, value []byte, keep store.Keep) (int64, error) {
	s.pass()
	return s.Backend.Swap(ctx, key, revision, value, keep)
}

func (s stalling) Take(ctx context.Context, avoid []string) (store.Delivery, error) {
	delivery, err := s.Backend.Take(ctx, avoid)
	if err != nil {
		return nil, err
	}
	s.pass()
	return stallingDelivery{delivery, s}, nil
}

func (s stalling) Journal(tenant string) journal.Store {
	return stallingJournal{s.Backend.Journal(tenant), s}
}

type stallingDelivery struct {
	store.Delivery
	stalling stalling
}

func (d stallingDelivery) Extend(ctx context.Context) error {
	d.stalling.pass()
	return d.Delivery.Extend(ctx)
}

type stallingJournal struct {
	journal.Store
	stalling stalling
}

func (j stallingJournal) Append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	err := j.Store.Append(ctx, block, durability)
	if block.Has(journal.Intended) && j.stalling.onIntent != nil {
		j.stalling.onIntent()
	}
	j.stalling.pass()
	return err
}

// startStalling starts a worker with one slot, which stalls from when the lock is taken.
func (r *rig) startStalling(lock *sync.RWMutex, onIntent func()) *service.Tenant {
	return r.start(func(c *service.Config) { c.Backend, c.Slots = stalling{c.Backend, lock, onIntent}, 1 })
}

func TestAStalledWorkersRunIsTakenOverAndNoWriteRepeats(t *testing.T) {
	onBothWith(t, shortLease, func(r *rig) {
		var stall sync.RWMutex
		former := r.startStalling(&stall, nil)
		id := r.submit(former, call("pause", "p"))
		r.untilAtGate("p", 1)
		stall.Lock()
		next := r.start()
		r.untilAtGate("p", 2)
		r.open("p") // both processes of the run now come to its second write
		run := r.wait(next, id, effc.StatusOK)
		stall.Unlock()
		r.must(former.Drain(r.ctx()))
		r.wantWrites("p first", "p second")
		r.equal([]any{run.Output, len(run.Writes), next.Stats().TakenOver}, []any{"pausing\ndone\n", 2, 1})
		r.equal(r.ok(next.Get(r.ctx(), id)), run)
	})
}

func TestAWorkerThatStallsAfterItsIntentMakesNoWrite(t *testing.T) {
	onBothWith(t, shortLease, func(r *rig) {
		var stall sync.RWMutex
		stalled := make(chan struct{})
		former := r.startStalling(&stall, sync.OnceFunc(func() { stall.Lock(); close(stalled) }))
		id := r.submit(former, call("write", "w"))
		<-stalled
		next := r.start()
		doubted := r.wait(next, id, effc.StatusWaiting).Pending[0]
		r.equal(doubted.Needs, journal.Settlement)
		r.ok(next.Settle(r.ctx(), doubted.ID, "bo", journal.Retry, nil))
		r.wait(next, id, effc.StatusOK)
		stall.Unlock()
		r.must(former.Drain(r.ctx()))
		r.wantWrites("w")
	})
}

func TestDrainingFinishesOrHandsBack(t *testing.T) {
	onBoth(t, func(r *rig) {
		first := r.start()
		quick, slow := r.submit(first, call("pause", "quick")), r.submit(first, call("pause", "slow"))
		live := r.run(first, call("live", "x"), effc.StatusWaiting).RunID
		r.untilAtGate("quick", 1)
		r.untilAtGate("slow", 1)
		grace, end := context.WithCancel(r.ctx())
		drained := make(chan error)
		go func() { drained <- first.Drain(grace) }()
		r.until("the service refused work", func() bool { return errors.Is(first.Ready(r.ctx()), service.ErrUnavailable) })
		_, err := first.Submit(r.ctx(), call("echo", "x"))
		r.refused(err, service.ErrUnavailable)
		r.open("quick")
		r.wait(first, quick, effc.StatusOK)
		end()
		r.refused(<-drained, context.Canceled)
		r.wait(first, slow, service.StatusQueued)

		r.open("slow")
		second := r.start()
		r.equal(r.wait(second, slow, effc.StatusOK).Output, "pausing\ndone\n")
		r.equal(strings.Contains(*r.wait(second, live, effc.StatusInternal).Error, "only that process had"), true)
		r.equal(len(r.written()), 4)
	})
}

// dying is the store of a worker that seems to die whenever it has claimed a run, until the run has seen enough deaths.
type dying struct {
	store.Backend
	deaths int
}

func (d dying) Swap(ctx context.Context, key store.Key, revision int64, value []byte, keep store.Keep) (int64, error) {
	if key.Kind != "run" || revision == 0 || bytes.Contains(value, fmt.Append(nil, `"deaths":`, d.deaths)) {
		return d.Backend.Swap(ctx, key, revision, value, keep)
	}
	_, err := d.Backend.Swap(ctx, key, revision, bytes.Replace(value, []byte(`"owner":"`), []byte(`"owner":"the late `), 1), keep)
	return 0, errors.Join(err, errors.New("the worker has died"))
}

func TestARunThatKillsItsWorkersIsGivenUp(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(func(c *service.Config) { c.Backend = dying{c.Backend, service.MaxAttempts} })
		run := r.run(acme, call("write", "poison"), effc.StatusInternal)
		r.equal(*run.Error, "the run was given up, since 5 workers stopped while they had it")
		r.untilEmpty(acme)
		r.wantWrites()
	})
}

func TestRunsThatWorkersHaveDiedWithTakeTurns(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(func(c *service.Config) { c.Backend = dying{c.Backend, 2} })
		ids := []string{r.submit(acme, call("pause", "p")), r.submit(acme, call("pause", "p"))}
		r.untilAtGate("p", 1)
		time.Sleep(300 * time.Millisecond) // the other run's chance to start beside it
		r.open("p")
		for _, id := range ids {
			r.wait(acme, id, effc.StatusOK)
		}
		r.wantWrites("p first", "p second", "p first", "p second")
	})
}

// failing is a store whose journals cannot be written so many times.
type failing struct {
	store.Backend
	appends *atomic.Int64
}

func (f failing) Journal(tenant string) journal.Store {
	return failingJournal{f.Backend.Journal(tenant), f.appends}
}

type failingJournal struct {
	journal.Store
	appends *atomic.Int64
}

func (f failingJournal) Append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	if f.appends.Add(-1) >= 0 {
		return errors.New("the store is down")
	}
	return f.Store.Append(ctx, block, durability)
}

func TestARunOutlastsAStoreThatFailsOften(t *testing.T) {
	onBoth(t, func(r *rig) {
		var appends atomic.Int64
		appends.Store(service.MaxAttempts)
		r.run(r.start(func(c *service.Config) { c.Backend = failing{c.Backend, &appends} }), call("write", "w"), effc.StatusOK)
		r.wantWrites("w")
	})
}

// tapped is a store that shows its deliveries to the test.
type tapped struct {
	store.Backend
	taken chan store.Delivery
}

func (h tapped) Take(ctx context.Context, avoid []string) (store.Delivery, error) {
	delivery, err := h.Backend.Take(ctx, avoid)
	if err == nil {
		h.taken <- delivery
	}
	return delivery, err
}

func TestAnOwnerThatAnswersKeepsItsRun(t *testing.T) {
	onBoth(t, func(r *rig) {
		taken := make(chan store.Delivery, 99)
		acme := r.start(func(c *service.Config) { c.Backend = tapped{c.Backend, taken} })
		run := r.run(acme, call("live", "x"), effc.StatusWaiting) // no other process could go on with it
		r.must((<-taken).Later(r.ctx(), 0))
		<-taken
		r.ok(acme.Approve(r.ctx(), run.Pending[0].ID, "bo"))
		r.wait(acme, run.RunID, effc.StatusOK)
		r.untilEmpty(acme)
		r.equal(acme.Stats().TakenOver, 0)
	})
}

func TestAnAnswerIsNotLostWithTheServerThatStoredIt(t *testing.T) {
	onBoth(t, func(r *rig) {
		server := r.start(relay)
		worker := r.start(func(c *service.Config) { c.Backend = unswept{c.Backend} })
		run := r.run(server, call("ask", "x"), effc.StatusWaiting)
		r.must(worker.Close())
		r.must(server.Host().Approve(r.ctx(), run.Pending[0].ID)) // to the journal alone
		r.start()
		r.until("the run went on", func() bool { return r.ok(server.Get(r.ctx(), run.RunID)).Status == effc.StatusOK })
	})
}

// unswept hides the tenants from a worker, so that it leaves the turn of sweeping to the next.
type unswept struct{ store.Backend }

func (u unswept) Names(ctx context.Context, kind, tenant string) ([]string, error) {
	if kind == "tenant" {
		return nil, nil
	}
	return u.Backend.Names(ctx, kind, tenant)
}

func TestAcceptedRunsSurviveARestartOnSQLite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var backend *sqlitestore.Backend
	r := newRig(t, func() store.Backend { return backend })
	backend, err := sqlitestore.Open(dir, sqlitestore.Options{Lease: time.Hour})
	r.must(err)
	_, err = sqlitestore.Open(dir, sqlitestore.Options{})
	r.refused(err, sqlitestore.ErrInUse)
	before := r.start(relay)
	id := r.submit(before, call("write", "w"))
	_, err = backend.Take(r.ctx(), nil) // as a worker would that then dies
	r.must(errors.Join(err, before.Close(), backend.Close()))

	backend, err = sqlitestore.Open(dir, sqlitestore.Options{})
	r.must(err)
	t.Cleanup(func() { r.must(backend.Close()) })
	r.wait(r.start(), id, effc.StatusOK)
	r.wantWrites("w")
}
