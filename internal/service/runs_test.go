package service_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/journal"
)

func TestARunEndsAsItWouldDirectly(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start()
		run := r.run(acme, call("echo", "<é> & \u2028"), effc.StatusOK)
		var text string
		r.must(json.Unmarshal(run.Result, &text))
		r.equal([]any{text, run.Output, run.Usage.Fuel > 0}, []any{"<é> & \u2028", "got 7\n", true})
		r.equal(r.ok(acme.Get(r.ctx(), run.RunID)), run)
		evidence, err := acme.Verify(r.ctx(), run.RunID)
		r.must(err)
		r.equal(evidence.Start().By, "ada")
		r.equal(r.want(r.ok(acme.Replay(r.ctx(), run.RunID)), effc.StatusOK).Output, run.Output)

		r.equal(strings.Contains(*r.run(acme, call("fail", ""), effc.StatusFailed).Error, "on purpose"), true)
		spin := call("spin", "")
		spin.Budget = map[string]string{"fuel": "1000"}
		r.equal(r.run(acme, spin, effc.StatusExhausted).Budget, "fuel")
		r.run(acme, service.Request{Sources: sources, Entry: "echo", Input: []byte(`{"text": `)}, effc.StatusInvalid)
		rejected := r.run(acme, service.Request{Sources: []effc.Source{{Name: "bad.effc", Text: []byte("val x: Int = nothing")}}}, effc.StatusRejected)
		r.equal(strings.Contains(string(rejected.Diagnostics), `"line":1`), true)

		r.untilEmpty(acme)
		stats := acme.Stats()
		r.equal([]any{stats.Accepted, stats.Ended[effc.StatusOK], stats.Ended[effc.StatusRejected], stats.Running}, []any{5, 1, 1, 0})
		for limit, want := range map[int]int{0: 3, 2: 2, 9: 3} {
			listed, err := acme.List(r.ctx(), journal.Filter{Limit: limit})
			r.must(err)
			r.equal([]any{len(listed), listed[0].Status}, []any{want, "exhausted"})
		}
	})
}

func TestWhatIsPlainlyWrongIsRefusedAtOnce(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start()
		for _, wrong := range []service.Request{
			{}, {Sources: sources, Artifact: "x"}, {Sources: sources, Priority: "top"},
			{Sources: sources, Budget: map[string]string{"petrol": "1"}}, {Sources: sources, Budget: map[string]string{"wall": "soon"}},
			{Sources: sources, IdempotencyKey: strings.Repeat("k", service.MaxIdempotencyKey+1)},
		} {
			_, err := acme.Submit(r.ctx(), wrong)
			r.refused(err, service.ErrInvalid)
		}
		for _, name := range []string{"", "\xff", strings.Repeat("x", service.MaxTenantName+1)} {
			_, err := acme.Tenant(name)
			r.refused(err, service.ErrInvalid)
		}
		for _, id := range []string{"", "*", "a.>", journal.NewRunID()} {
			_, err := acme.Wait(r.ctx(), id)
			r.refused(err, service.ErrNotFound)
			_, err = acme.Cancel(r.ctx(), id, "bo")
			r.refused(err, service.ErrNotFound)
			_, err = acme.Approve(r.ctx(), id+"-1", "bo")
			r.refused(err, service.ErrNotFound)
			_, err = acme.Submit(r.ctx(), service.Request{Artifact: "sha256:" + id})
			r.refused(err, service.ErrNotFound)
		}
		r.equal(acme.Stats().Accepted, 0)
	})
}

func TestValuesLargerThanAMessageOfNATS(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme, text := r.start(), strings.Repeat("0123456789", 150_000)
		run := r.run(acme, call("echo", text), effc.StatusOK)
		r.equal(string(run.Result) == `"`+text+`"`, true)

		r.must(acme.Erase(r.ctx(), run.RunID))
		r.equal(len(r.want(r.ok(acme.Get(r.ctx(), run.RunID)), effc.StatusOK).Result) < 10, true)
		evidence, err := acme.Verify(r.ctx(), run.RunID)
		r.must(err)
		r.equal(evidence.Erased, true)
	})
}

func TestAnIdempotencyKeyNamesOneRun(t *testing.T) {
	onBoth(t, func(r *rig) {
		servers, request := []*service.Tenant{r.start(), r.start()}, call("write", "once")
		request.IdempotencyKey = "order *.> 17"
		ids, errs := make([]string, 6), make([]error, 6)
		var clients sync.WaitGroup
		for i := range ids {
			clients.Go(func() {
				var run *service.Run
				if run, errs[i] = servers[i%2].Submit(r.Context(), request); run != nil {
					ids[i] = run.RunID
				}
			})
		}
		clients.Wait()
		r.must(errors.Join(errs...))
		r.equal(len(slices.Compact(ids)), 1)
		again := r.run(servers[0], request, effc.StatusOK)
		r.equal([]any{again.RunID, again.Repeated}, []any{ids[0], true})
		r.untilEmpty(servers[0])
		r.wantWrites("once")

		request.Input = call("write", "other").Input
		_, err := servers[1].Submit(r.ctx(), request)
		r.refused(err, service.ErrConflict)
	})
}

func TestTenantsSeeNothingOfEachOther(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme, request := r.start(), call("ask", "x")
		request.IdempotencyKey = "same"
		waiting := r.run(acme, request, effc.StatusWaiting)
		kept, err := acme.Compile(r.ctx(), sources)
		r.must(err)
		for _, name := range []string{"*", ">", "acme.x", "acme ", "ACME", "%61cme", "../acme", "ä\n"} {
			other := r.tenant(acme.Service, name)
			_, err := other.Get(r.ctx(), waiting.RunID)
			r.refused(err, service.ErrNotFound)
			_, err = other.Approve(r.ctx(), waiting.Pending[0].ID, "bo")
			r.refused(err, service.ErrNotFound)
			_, err = other.Download(r.ctx(), kept.ID)
			r.refused(err, service.ErrNotFound)
			pending, err := other.Pending(r.ctx())
			listed, unlisted := other.List(r.ctx(), journal.Filter{})
			r.equal([]any{len(pending), len(listed), err, unlisted}, []any{0, 0, nil, nil})
			own := r.run(other, service.Request{Sources: []effc.Source{{Name: "x.effc", Text: []byte("(")}}, IdempotencyKey: "same"}, effc.StatusRejected)
			r.equal(own.Repeated, false)
		}
	})
}

func TestOutputIsFollowedFromAnOffset(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start()
		id := r.submit(acme, call("pause", "p"))
		var seen string
		run := r.ok(acme.Follow(r.ctx(), id, 2, func(text []byte) error {
			if seen += string(text); seen == "using\n" {
				r.open("p") // so the first line came while the run was in progress
			}
			return nil
		}))
		r.equal([]any{run.Status, seen}, []any{effc.StatusOK, "using\ndone\n"})
		for offset, want := range map[int64]string{0: run.Output, 8: "done\n", 13: "", 99: ""} {
			seen = ""
			r.ok(acme.Follow(r.ctx(), id, offset, func(text []byte) error { seen += string(text); return nil }))
			r.equal(seen, want)
		}
	})
}

func TestARunGoesOnWhenItsClientStopsWaiting(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start()
		impatient, cancel := context.WithTimeout(r.ctx(), 50*time.Millisecond)
		defer cancel()
		run := r.ok(acme.Run(impatient, call("pause", "p")))
		r.equal(run.Settled(), false)
		r.open("p")
		r.wait(acme, run.RunID, effc.StatusOK)
	})
}

func TestCancelling(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(relay)
		queued := r.submit(acme, call("write", "never"))
		r.want(r.ok(acme.Cancel(r.ctx(), queued, "bo")), effc.StatusCancelled)
		r.start()

		running := r.submit(acme, call("pause", "p"))
		r.untilAtGate("p", 1)
		r.ok(acme.Cancel(r.ctx(), running, "bo"))
		stopped := r.wait(acme, running, effc.StatusCancelled)
		r.equal([]any{*stopped.Error, len(stopped.Writes)}, []any{"the run was cancelled by bo", 1})

		waiting := r.run(acme, call("ask", "unasked"), effc.StatusWaiting)
		r.equal(r.want(r.ok(acme.Cancel(r.ctx(), waiting.RunID, "bo")), effc.StatusCancelled).Output, "asking\n")
		_, err := acme.Approve(r.ctx(), waiting.Pending[0].ID, "bo")
		r.refused(err, service.ErrConflict)
		pending, err := acme.Pending(r.ctx())
		r.equal([]any{len(pending), err}, []any{0, nil})

		done := r.run(acme, call("echo", "x"), effc.StatusOK)
		r.want(r.ok(acme.Cancel(r.ctx(), done.RunID, "bo")), effc.StatusOK)
		r.untilEmpty(acme)
		r.wantWrites("p first")
	})
}

func TestAnAnsweredRunGoesOnByItself(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme := r.start(relay)
		r.start()
		for _, entry := range []string{"ask", "live"} {
			yes, no := r.run(acme, call(entry, entry), effc.StatusWaiting), r.run(acme, call(entry, "no"), effc.StatusWaiting)
			pending, err := acme.Pending(r.ctx())
			r.must(err)
			r.equal([]any{len(pending), pending[0].ID, string(pending[0].Args)}, []any{2, yes.Pending[0].ID, fmt.Sprintf(`{"name":%q}`, entry)})
			r.ok(acme.Approve(r.ctx(), yes.Pending[0].ID, "bo"))
			r.ok(acme.Deny(r.ctx(), no.Pending[0].ID, "bo"))
			r.wait(acme, no.RunID, effc.StatusDenied)
			if run := r.wait(acme, yes.RunID, effc.StatusOK); entry == "ask" {
				r.equal(run.Output, "asking\nasked\n")
			}
			_, err = acme.Approve(r.ctx(), yes.Pending[0].ID, "bo")
			r.refused(err, service.ErrConflict)
		}

		doubted := r.run(acme, call("write", "in doubt"), effc.StatusWaiting)
		_, err := acme.Settle(r.ctx(), doubted.Pending[0].ID, "bo", journal.Completed, []byte(`"not Unit"`))
		r.refused(err, service.ErrInvalid)
		r.ok(acme.Settle(r.ctx(), doubted.Pending[0].ID, "bo", journal.Completed, nil))
		r.wait(acme, doubted.RunID, effc.StatusOK)
		evidence, err := acme.Evidence(r.ctx(), doubted.RunID)
		r.must(err)
		r.equal(evidence.Calls[0].Reply.By, "bo")
		r.wantWrites("ask", "live", "in doubt")
	})
}

func TestAnExpiredQuestionIsAskedAgain(t *testing.T) {
	onBoth(t, func(r *rig) {
		hasty := r.start(func(c *service.Config) { c.Patience = 300 * time.Millisecond })
		run := r.ok(hasty.Run(r.ctx(), call("ask", "x")))
		if run.Status == effc.StatusDenied {
			r.Skip("the machine is so slow that the question expired before the run was suspended")
		}
		r.must(hasty.Close())
		acme := r.start()
		time.Sleep(time.Until(r.want(run, effc.StatusWaiting).Pending[0].Expires))
		_, err := acme.Approve(r.ctx(), run.Pending[0].ID, "bo")
		r.refused(err, service.ErrConflict)
		r.ok(acme.Resume(r.ctx(), run.RunID))
		r.ok(acme.Approve(r.ctx(), r.wait(acme, run.RunID, effc.StatusWaiting).Pending[0].ID, "bo"))
		r.wait(acme, run.RunID, effc.StatusOK)
	})
}

func TestOutcomesAndValuesExpire(t *testing.T) {
	onBoth(t, func(r *rig) {
		acme, request := r.start(func(c *service.Config) { c.KeepOutcomes = time.Second }), call("echo", "kept")
		request.IdempotencyKey = "k"
		id := r.run(acme, request, effc.StatusOK).RunID
		r.until("the key expired", func() bool { return r.run(acme, request, effc.StatusOK).RunID != id })
		r.equal(string(r.want(r.ok(acme.Get(r.ctx(), id)), effc.StatusOK).Result), `"kept"`)
		if acme.Close(); !r.connect().Shared() { // in a cluster, the first service has taken the turn of the next minutes
			later := r.start(func(c *service.Config) { c.Retention = time.Millisecond })
			r.until("the values were erased", func() bool {
				evidence, err := later.Evidence(r.ctx(), id)
				return err == nil && evidence.Erased
			})
		}
	})
}
