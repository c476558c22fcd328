package service_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/store"
)

const counter = `
var count = 0
export fun add(): Int { count += 1; return count }
export fun size(name: String): String { actor.put("last", name); return name }
export fun ask(name: String): Int { world.guarded(name); return add() }
export fun write(name: String): Int { world.gate(name); world.write("$name $count"); return add() }
export fun plan(name: String) { actor.setAlarm("forward", 300, mapOf("name" to name)) }
export fun forward(name: String) { world.gate(name); actor.send("second", "write", mapOf("name" to name)) }
`

func codeOf(text string) service.Code {
	return service.Code{Sources: []effc.Source{{Name: "counter.effc", Text: []byte(text)}}}
}

func actorCall(entry, name string) service.ActorCall {
	if name == "" {
		return service.ActorCall{Entry: entry}
	}
	return service.ActorCall{Entry: entry, Input: call(entry, name).Input}
}

func (r *rig) create(tenant *service.Tenant, name string) {
	r.Helper()
	r.want(r.ok(tenant.CreateActor(r.ctx(), name, codeOf(counter), service.Grant{})), effc.StatusOK)
}

func (r *rig) call(tenant *service.Tenant, name string, call service.ActorCall) string {
	r.Helper()
	return string(r.want(r.ok(tenant.CallActor(r.ctx(), name, call)), effc.StatusOK).Result)
}

func TestCallsReachAnActorFromEveryProcess(t *testing.T) {
	onBoth(t, func(r *rig) {
		const name = "a *.> é"
		servers := []*service.Tenant{r.start(relay), r.start(), r.start()}
		acme := servers[0]
		r.create(acme, name)
		_, err := acme.CreateActor(r.ctx(), name, codeOf(counter), service.Grant{})
		r.refused(err, service.ErrConflict)
		_, err = r.tenant(acme.Service, "other").CallActor(r.ctx(), name, actorCall("add", ""))
		r.refused(err, service.ErrNotFound)

		counts, errs := make([]string, 9), make([]error, 9)
		var clients sync.WaitGroup
		for i := range counts {
			clients.Go(func() {
				var run *service.Run
				if run, errs[i] = servers[i%3].CallActor(r.Context(), name, actorCall("add", "")); run != nil {
					counts[i] = string(run.Result)
				}
			})
		}
		clients.Wait()
		r.must(errors.Join(errs...))
		r.equal(slices.Sorted(slices.Values(counts)), "[1 2 3 4 5 6 7 8 9]")
		large := strings.Repeat("x", 1_200_000)
		r.equal(len(r.call(acme, name, actorCall("size", large))), len(large)+2)

		waiting := r.want(r.ok(acme.CallActor(r.ctx(), name, actorCall("ask", "asked"))), effc.StatusWaiting)
		_, err = acme.CallActor(r.ctx(), name, actorCall("add", ""))
		r.refused(err, service.ErrConflict)
		pending, err := acme.Pending(r.ctx())
		r.equal([]any{len(pending), err}, []any{1, nil})
		r.ok(acme.Approve(r.ctx(), pending[0].ID, "bo"))
		r.equal(string(r.wait(acme, waiting.RunID, effc.StatusOK).Result), "10")

		r.want(r.ok(acme.UpgradeActor(r.ctx(), name, codeOf(strings.Replace(counter, "+= 1", "+= 100", 1)), service.Grant{}, nil)), effc.StatusOK)
		r.equal(r.call(acme, name, actorCall("add", "")), "110")
		info, err := acme.InspectActor(r.ctx(), name)
		r.must(err)
		names, err := acme.Actors(r.ctx(), "", 9)
		r.equal([]any{string(info.State), names, err}, []any{`{"count":110}`, []string{name}, nil})
		r.must(acme.DeleteActor(r.ctx(), name))
		r.refused(acme.DeleteActor(r.ctx(), name), service.ErrNotFound)
		r.refused(acme.DeleteActor(r.ctx(), ""), service.ErrInvalid)
	})
}

// silent is the store of a worker that is cut off from its actors and its peers while it is locked.
type silent struct {
	store.Backend
	*sync.RWMutex
}

func (s silent) Actors() actor.Store {
	return silentActors{s.Backend.Actors(), stalling{RWMutex: s.RWMutex}}
}

func (s silent) Listen(name string, answer func([]byte) []byte) (func(), error) {
	return s.Backend.Listen(name, func(request []byte) []byte {
		stalling{RWMutex: s.RWMutex}.pass()
		reply := answer(request)
		stalling{RWMutex: s.RWMutex}.pass()
		return reply
	})
}

type silentActors struct {
	actor.Store
	stalling stalling
}

func (s silentActors) Acquire(ctx context.Context, name, owner string, term time.Duration) (actor.Lease, actor.Record, error) {
	s.stalling.pass()
	return s.Store.Acquire(ctx, name, owner, term)
}

func (s silentActors) Renew(ctx context.Context, lease actor.Lease, term time.Duration) error {
	s.stalling.pass()
	return s.Store.Renew(ctx, lease, term)
}

func (s silentActors) Commit(ctx context.Context, lease actor.Lease, commit actor.Commit) error {
	s.stalling.pass()
	return s.Store.Commit(ctx, lease, commit)
}

func TestACallWithAKeyOutlastsItsActorsOwner(t *testing.T) {
	onBothWith(t, shortLease, func(r *rig) {
		var cut sync.RWMutex
		acme, former := r.start(relay), r.start(func(c *service.Config) { c.Backend = silent{c.Backend, &cut} })
		r.create(former, "a")
		keyed, answer := actorCall("write", "w"), make(chan string)
		keyed.IdempotencyKey = "k"
		go func() {
			run, err := acme.CallActor(r.Context(), "a", keyed)
			if err != nil {
				answer <- err.Error()
				return
			}
			answer <- string(run.Result)
		}()
		r.untilAtGate("w", 1)
		cut.Lock()
		r.start()
		r.untilAtGate("w", 2)
		r.open("w") // both owners now come to the write
		got := <-answer
		cut.Unlock()
		r.must(former.Drain(r.ctx()))
		r.equal([]string{got, r.call(acme, "a", keyed)}, "[1 1]")
		r.wantWrites("w 0")
		keyed.Input = call("write", "other").Input
		_, err := acme.CallActor(r.ctx(), "a", keyed)
		r.refused(err, service.ErrConflict)
	})
}

func TestAlarmsAndMessagesOutlastTheirActorsOwner(t *testing.T) {
	onBothWith(t, shortLease, func(r *rig) {
		var cut sync.RWMutex
		// The next worker is never asked for this tenant, and must find it by itself.
		former := r.tenant(r.start(func(c *service.Config) { c.Backend = silent{c.Backend, &cut} }).Service, "unasked")
		r.create(former, "first")
		r.create(former, "second")
		r.call(former, "first", actorCall("plan", "m"))
		cut.Lock()
		defer cut.Unlock()
		r.open("m")
		r.start()
		r.until("the message was taken", func() bool {
			info, err := former.InspectActor(r.ctx(), "second")
			return err == nil && string(info.State) == `{"count":1}`
		})
		r.wantWrites("m 0")
	})
}
