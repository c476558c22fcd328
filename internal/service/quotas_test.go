package service_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
)

func TestAFullQueueRefusesWithARetryTime(t *testing.T) {
	onBoth(t, func(r *rig) {
		quota := withQuota(effc.Quota{Runs: 1, Queue: 2})
		acme, first := r.start(relay, quota), call("echo", "x")
		first.IdempotencyKey = "first"
		ids := []string{r.submit(acme, first), r.submit(acme, call("echo", "x")), r.submit(acme, call("echo", "x"))}
		late := call("echo", "x")
		late.IdempotencyKey = "late"
		_, err := acme.Submit(r.ctx(), late)
		if busy, refused := errors.AsType[*service.Busy](err); !refused || busy.RetryAfter <= 0 {
			r.Fatalf("got %v", err)
		}
		r.equal(r.submit(acme, first), ids[0])
		r.start(quota)
		for _, id := range ids {
			r.wait(acme, id, effc.StatusOK)
		}
		r.untilEmpty(acme)
		r.equal(r.run(acme, late, effc.StatusOK).Repeated, false)
	})
}

func TestAWorkerKeepsToItsOwnQuotas(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(relay)
		worker := r.start(withQuota(effc.Quota{Fuel: 100_000, Period: 200 * time.Millisecond}))
		for range 3 { // each spends all the fuel there is, and the next waits for more
			r.equal(r.run(acme, call("spin", ""), effc.StatusExhausted).Usage.Fuel <= 100_000, true)
		}
		r.must(worker.Close())
		cramped := r.start(withQuota(effc.Quota{Storage: 1000}))
		r.equal(r.run(acme, call("echo", strings.Repeat("x", 2000)), effc.StatusExhausted).Budget, "storage")
		_, err := cramped.Compile(r.ctx(), sources)
		r.refused(err, service.ErrConflict)
	})
}

func TestAWorkerWithoutQuotasKeepsToTheServers(t *testing.T) {
	onJetStream(t, longLease, func(r *rig) {
		var fuel atomic.Int64
		fuel.Store(100_000)
		acme := r.start(relay, withFuel(&fuel))
		r.start()
		r.equal(r.run(acme, call("spin", ""), effc.StatusExhausted).Usage.Fuel, 100_000)
		fuel.Store(200_000)
		r.tenant(acme.Service, "acme")
		for ctx := r.ctx(); r.run(acme, call("spin", ""), effc.StatusExhausted).Usage.Fuel != 200_000; time.Sleep(100 * time.Millisecond) {
			r.must(ctx.Err())
		}
	})
}

func TestAQuotaChangesWhileItsTenantIsInUse(t *testing.T) {
	onBoth(t, func(r *rig) {
		var fuel atomic.Int64
		s := r.start(withFuel(&fuel)).Service
		for _, amount := range []int64{100_000, 50_000, 200_000} {
			fuel.Store(amount)
			r.equal(r.run(r.tenant(s, "acme"), call("spin", ""), effc.StatusExhausted).Usage.Fuel, amount)
		}
	})
}

func withFuel(fuel *atomic.Int64) setting {
	return func(c *service.Config) {
		c.Quota = func(string) effc.Quota { return effc.Quota{Fuel: fuel.Load(), Period: time.Microsecond} }
	}
}

func TestATenantAtItsQuotaHoldsUpNoOther(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(withQuota(effc.Quota{Runs: 1}), func(c *service.Config) { c.Slots = 2 })
		var ids []string
		for range 5 {
			ids = append(ids, r.submit(acme, call("pause", "slow")))
		}
		r.untilAtGate("slow", 1)
		r.run(r.tenant(acme.Service, "other"), service.Request{Sources: []effc.Source{{Name: "x.effc", Text: []byte("(")}}}, effc.StatusRejected)
		r.wantWrites("slow first")
		r.open("slow")
		for _, id := range ids {
			r.wait(acme, id, effc.StatusOK)
		}
	})
}

func TestHigherClassesGoFirst(t *testing.T) {
	onBoth(t, func(r *rig) {
		high := withQuota(effc.Quota{Priority: effc.PriorityHigh})
		acme := r.start(relay, high)
		const each = 8
		for _, class := range []effc.Priority{effc.PriorityLow, effc.PriorityHigh} {
			for range each {
				request := call("write", string(class))
				request.Priority = class
				r.submit(acme, request)
			}
		}
		r.start(high, func(c *service.Config) { c.Slots = 1 })
		r.untilEmpty(acme)
		// A job that is already on its way may overtake, so only most come first.
		if first := strings.Join(r.written()[:each], " "); strings.Count(first, "high") <= each/2 {
			r.Errorf("the first to run were %s", first)
		}
	})
}
