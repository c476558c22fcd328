package service

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// Submit queues a run. Once it has returned one, the run is carried out whatever stops meanwhile. A script that is
// rejected or fails is no error here; its Run says so later.
func (t *Tenant) Submit(ctx context.Context, request Request) (*Run, error) {
	return t.submit(ctx, journal.NewRunID(), &request, true)
}

// Run is Submit and then Wait. Without an idempotency key it does not wait for the disk before the run starts, since
// nobody has been told of the run yet.
func (t *Tenant) Run(ctx context.Context, request Request) (*Run, error) {
	id, durable := journal.NewRunID(), request.IdempotencyKey != ""
	changed, stop := t.backend.Watch(id)
	defer stop()
	run, err := t.submit(ctx, id, &request, durable)
	if err != nil {
		return nil, err
	}
	if run.Repeated {
		if run, err = t.Wait(ctx, run.RunID); err == nil {
			run.Repeated = true
		}
		return run, err
	}
	if run = t.await(ctx, run, changed, (*Run).Settled); !run.Settled() && !durable && !t.backend.Shared() {
		_, err = t.update(context.WithoutCancel(ctx), id, nil, true, func(*record) error { return nil })
	}
	return run, ofStore(err)
}

// submission is a job with its encoded order.
type submission struct {
	store.Job
	order     []byte
	principal string
}

// keyUse is what an idempotency key was first used for.
type keyUse struct {
	Run         string `json:"run"`
	Fingerprint string `json:"fingerprint"`
}

// keyReused quotes no key, since a transport may have derived it from the one that its client knows.
const keyReused = "the idempotency key has been used for another request"

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (t *Tenant) submit(ctx context.Context, id string, request *Request, durable bool) (*Run, error) {
	job, err := t.jobFor(ctx, id, request)
	if err != nil {
		return nil, err
	}
	// What is begun is finished, so that a client that hangs up leaves no record without a job.
	ctx = context.WithoutCancel(ctx)
	repeated, err := t.findKey(ctx, request.IdempotencyKey, &job)
	if err != nil {
		return nil, ofStore(err)
	}
	if repeated {
		return t.submitAgain(ctx, job)
	}
	leave, err := t.admit(ctx)
	if err != nil {
		return nil, ofStore(err)
	}
	defer leave()
	if repeated, err = t.takeKey(ctx, request.IdempotencyKey, &job); err != nil {
		return nil, ofStore(err)
	} else if repeated {
		return t.submitAgain(ctx, job)
	}
	r, err := t.enqueue(ctx, job, durable)
	if err != nil {
		if r != nil && request.IdempotencyKey == "" {
			// Nobody will ask for it again. If its job has arrived after all, that finds no record.
			t.warn("cannot withdraw a run", t.backend.Delete(ctx, t.key(kindRun, id), r.revision))
		}
		return nil, ofStore(err)
	}
	t.counters.with(func(s *Stats) { s.Accepted++ })
	return r.view(id), nil
}

func (t *Tenant) jobFor(ctx context.Context, id string, request *Request) (job submission, err error) {
	if t.taking.Err() != nil {
		return job, errDraining
	}
	job.Job = store.Job{Tenant: t.name, Run: id, Class: t.limits.Load().class}
	if request.Priority != "" {
		asked, err := classOf(request.Priority)
		if err != nil {
			return job, err
		}
		job.Class = max(job.Class, asked)
	}
	wanted := request.order()
	if err := t.checkGrant(wanted, request.IdempotencyKey); err != nil {
		return job, err
	}
	if err := t.checkCode(ctx, wanted); err != nil {
		return job, err
	}
	job.principal = wanted.Principal
	job.order, err = encode(wanted)
	return job, err
}

// findKey gives the job the run of an earlier request with the same key, if there was one.
func (t *Tenant) findKey(ctx context.Context, key string, job *submission) (found bool, _ error) {
	if key == "" {
		return false, nil
	}
	stored, err := t.backend.Get(ctx, t.key(kindKey, hashOf([]byte(key))))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	use, err := decode[keyUse](stored.Value)
	if err == nil && use.Fingerprint != hashOf(job.order) {
		err = errorf(ErrConflict, "%s", keyReused)
	}
	job.Run = use.Run
	return true, err
}

// takeKey is findKey, and otherwise makes the key the job's.
func (t *Tenant) takeKey(ctx context.Context, key string, job *submission) (found bool, _ error) {
	if key == "" {
		return false, nil
	}
	use, err := encode(keyUse{job.Run, hashOf(job.order)})
	if err == nil {
		_, err = t.backend.Swap(ctx, t.key(kindKey, hashOf([]byte(key))), 0, use, store.Keep{For: t.config.KeepOutcomes})
	}
	if !errors.Is(err, store.ErrChanged) {
		return false, err
	}
	if found, err := t.findKey(ctx, key, job); found || err != nil {
		return found, err
	}
	return false, fmt.Errorf("the idempotency key %.80q is taken, and cannot be read yet", key)
}

// submitAgain finishes what the first request with a key may have left undone.
func (t *Tenant) submitAgain(ctx context.Context, job submission) (*Run, error) {
	r, err := t.load(ctx, job.Run)
	switch {
	case errors.Is(err, store.ErrNotFound):
		r, err = t.enqueue(ctx, job, true)
	case err == nil && r.State == queued && r.Owner == "":
		job.Revision = r.revision
		err = t.backend.Push(ctx, job.Job, job.order, true)
	}
	if err != nil {
		return nil, ofStore(err)
	}
	run := r.view(job.Run)
	run.Repeated = true
	return run, nil
}

// enqueue gives the record too if it was made and the job may not have been.
func (t *Tenant) enqueue(ctx context.Context, job submission, durable bool) (*record, error) {
	r := &record{State: queued, Class: job.Class, Principal: job.principal, Queued: time.Now(), Terms: t.terms.imposed}
	err := t.save(ctx, job.Run, r, false)
	if errors.Is(err, store.ErrChanged) { // by a request with the same key
		r, err = t.load(ctx, job.Run)
	}
	if err != nil {
		return nil, err
	}
	job.Revision = r.revision
	return r, t.backend.Push(ctx, job.Job, job.order, durable)
}

// The queue's length is counted again after recountAfter, since other servers add to it too.
const (
	recountAfter = time.Second
	retryFull    = time.Second
)

// backlog is an upper bound on a tenant's jobs, but for those that other servers have added since it was counted.
type backlog struct {
	mutex           sync.Mutex
	jobs, admitting int
	counted         time.Time
}

// admit makes room for one job, which is to be pushed before leave is called.
func (t *Tenant) admit(ctx context.Context) (leave func(), _ error) {
	if wait := t.host.Usage().OutOfFuel; wait > 0 {
		return nil, t.refuseRun("the tenant has spent its quota of fuel", wait)
	}
	b, most := &t.backlog, t.limits.Load().jobs
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.jobs >= most || time.Since(b.counted) > recountAfter {
		count, err := t.backend.Len(ctx, t.name)
		if err != nil {
			return nil, err
		}
		b.jobs, b.counted = count+b.admitting, time.Now()
	}
	if b.jobs >= most {
		return nil, t.refuseRun(fmt.Sprintf("the tenant has %d runs queued or in progress, which is the most", most), retryFull)
	}
	b.jobs++
	b.admitting++
	return func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.admitting--
	}, nil
}

func (t *Tenant) refuseRun(reason string, retryAfter time.Duration) error {
	t.counters.with(func(s *Stats) { s.Refused++ })
	return &Busy{reason, retryAfter}
}
