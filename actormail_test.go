package effc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/actor"
	"github.com/effc/effc/journal"
)

func TestAlarms(t *testing.T) {
	s := newStage(t)
	first := s.host()
	a := s.create(first, "c", clerk)
	set := func(name, text string, millis int) {
		s.want(a, fmt.Sprintf(`later {"entry": "note", "millis": %d, "input": {"text": %q}, "name": %q}`, millis, text, name), "")
	}
	set("cancelled", "never", 3_600_000)
	set("replaced", "never", 3_600_000)
	s.want(a, `cancel {"name": "cancelled"}`, "true")
	s.want(a, `cancel {"name": "cancelled"}`, "false")
	set("fails", "bad", 0)
	set("replaced", "one", 0)
	s.untilState(a, `["one\u003cnull"]`)
	s.refused(a, `later {"entry": "note", "millis": 0, "input": {"text": 1}}`, effc.StatusFailed, "bad input")
	s.refused(a, `later {"entry": "nope", "millis": 0, "input": {}}`, effc.StatusFailed, `no entry point "nope"`)
	if info := s.inspect(a); len(info.Alarms) > 0 || len(info.Failures) != 1 || info.Failures[0].Alarm != "fails" || !strings.Contains(info.Failures[0].Error, "no bad notes") {
		t.Errorf("%+v", info)
	}

	set("after the move", "two", 150)
	succeed(t, first.Close())
	s.untilState(s.host().Actor("c"), `["one\u003cnull","two\u003cnull"]`)
}

// flakyStore does each piece of work, and then tells of a failure whenever fails says so.
type flakyStore struct {
	actor.Store
	fails func(method string) bool
}

var errFlaky = errors.New("the store did not answer")

func (f flakyStore) after(method string, err error) error {
	if err == nil && f.fails(method) {
		return errFlaky
	}
	return err
}

func (f flakyStore) Post(ctx context.Context, name string, body []byte) error {
	return f.after("Post", f.Store.Post(ctx, name, body))
}

func (f flakyStore) Commit(ctx context.Context, lease actor.Lease, commit actor.Commit) error {
	if f.fails("before Commit") {
		return errFlaky
	}
	return f.after("Commit", f.Store.Commit(ctx, lease, commit))
}

func (f flakyStore) Remove(ctx context.Context, name string, id int64) error {
	if f.fails("Remove") {
		return errFlaky
	}
	return f.Store.Remove(ctx, name, id)
}

func TestMessagesArriveOnceAndInOrderThoughTheStoreFalters(t *testing.T) {
	s := newStage(t)
	var faulty atomic.Bool
	var uses atomic.Int64
	s.store = flakyStore{s.store, func(string) bool { return faulty.Load() && uses.Add(1)%7 == 0 }}
	host := s.host(s.withActors(effc.ActorPoll(time.Millisecond)))
	from, to := s.create(host, "from", clerk), s.create(host, "to", clerk)
	var inputs, want []string
	for i := range 5 {
		inputs, want = append(inputs, fmt.Sprintf(`{"to": "c%d"}`, i)), append(want, fmt.Sprint("c", i), fmt.Sprint("receipt for ", 2*i+1))
	}
	faulty.Store(true)
	s.want(from, `tell {"to": "to", "entry": "order", "inputs": [`+strings.Join(inputs, ",")+`]}`, "")
	s.untilState(to, `{"count":500,"log":[`+strings.Repeat(`"ordered\u003cto",`, 4)+`"ordered\u003cto"]}`)
	faulty.Store(false)
	s.until("all is delivered", func() bool { due, err := s.store.Due(t.Context(), time.Now()); return err == nil && len(due) == 0 })
	s.want(to, "peek", "500")
	s.wantMails(want...)
}

func TestMessagesInACycleWithOneProcess(t *testing.T) {
	s := newStage(t)
	host := s.host(s.withActors(effc.LiveActors(1)))
	ping, pong := s.create(host, "ping", clerk), s.create(host, "pong", clerk)
	s.want(ping, `bounce {"to": "pong", "left": 9}`, "")
	s.want(pong, `bounce {"to": "ping", "left": 9}`, "")
	s.untilState(ping, `"count":10`)
	s.untilState(pong, `"count":10`)
}

func TestMessageThatFailsIsKeptAndBlocksNoOther(t *testing.T) {
	s := newStage(t)
	host := s.host()
	from, to := s.create(host, "from", clerk), s.create(host, "to", clerk)
	s.want(from, `tell {"to": "to", "entry": "note", "inputs": [{"text": "bad"}, {"text": 7}, {"text": "good"}]}`, "")
	s.untilState(to, `["good\u003cfrom"]`)
	failures := s.inspect(to).Failures
	if len(failures) != 2 || failures[0].From != "from" || failures[0].Input != `{"text":"bad"}` || failures[1].Status != effc.StatusInvalid {
		t.Errorf("%+v", failures)
	}
	s.locked(func() {
		if len(s.failures) != 2 {
			t.Errorf("the host was told of %+v", s.failures)
		}
	})
}

// stall has the next mail.wait block until release is called or its call ends.
func (s *stage) stall() (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	s.locked(func() {
		s.gate = func(ctx context.Context) error {
			s.locked(func() { s.gate = nil })
			close(arrived)
			select {
			case <-released:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
	})
	return arrived, func() { close(released) }
}

func TestInterruptedCallIsFinishedWithoutRepeatingItsWrites(t *testing.T) {
	for name, start := range map[string]string{
		"a call":    `order {"to": "ada"}`,
		"an alarm":  `later {"entry": "order", "millis": 0, "input": {"to": "ada"}}`,
		"a message": `tell {"to": "c", "entry": "order", "inputs": [{"to": "ada"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			first := s.host()
			a := s.create(first, "c", clerk)
			reached, _ := s.stall()
			var caller sync.WaitGroup
			caller.Go(func() { _, _ = s.call(a, start, effc.WithIdempotencyKey("k")) })
			<-reached
			succeed(t, first.Close())
			caller.Wait()

			second := s.host()
			a = second.Actor("c")
			s.untilState(a, `{"count":100,"log":["ordered\u003cc"]}`)
			s.want(a, `get {"key": "order"}`, `"ada"`)
			result, err := s.call(a, start, effc.WithIdempotencyKey("k"))
			succeed(t, err)
			s.want(a, "peek", "100")
			s.wantMails("ada", "receipt for 1")
			run, err := second.Journal().Verify(t.Context(), result.RunID)
			if err != nil || run.Start().Actor != "c" || run.Status() != "ok" || name == "a call" && string(run.Output()) != "ordering\n" {
				t.Errorf("its evidence is %+v, %v", run, err)
			}
			_, err = second.Replay(t.Context(), result.RunID)
			wantError(t, err, effc.StatusInvalid, `a call of the actor "c"`)
		})
	}
}

func TestFormerOwnerNeitherWritesNorCommits(t *testing.T) {
	s := newStage(t)
	// A host under the same name takes the lease at once, as any other would after it had lapsed.
	same := s.withActors(effc.ActorOwner("worker"), effc.ActorPoll(0))
	stale, fresh := s.create(s.host(same), "c", clerk), s.host(same).Actor("c")
	reached, release := s.stall()
	var paused sync.WaitGroup
	paused.Go(func() { s.refused(stale, `order {"to": "ada"}`, effc.StatusCancelled, "over") })
	<-reached
	s.want(fresh, "add", "101")
	s.untilState(fresh, "ordered")
	release()
	paused.Wait()
	s.wantMails("ada", "receipt for 1")

	s.want(stale, "add", "102")
	s.refused(fresh, "add", effc.StatusCancelled, "another owner has taken the actor over")
	s.want(stale, "peek", "102")
}

func TestWithoutAJournalAnInterruptedCallIsNotMadeAgain(t *testing.T) {
	s := newStage(t)
	first := newHost(t, s.withActors(), s.mail())
	reached, _ := s.stall()
	s.want(s.create(first, "c", clerk), `later {"entry": "order", "millis": 0, "input": {"to": "ada"}}`, "")
	<-reached
	succeed(t, first.Close())
	a := newHost(t, s.withActors(), s.mail()).Actor("c")
	s.want(a, "peek", "0")
	if info := s.inspect(a); len(info.Alarms) > 0 || len(info.Failures) != 1 || !strings.Contains(info.Failures[0].Error, "keeps no journal") {
		t.Errorf("%+v", info)
	}
	s.wantMails("ada")
}

func TestCallerCannotCancelACallThatHasWritten(t *testing.T) {
	s := newStage(t)
	a := s.create(s.host(), "c", clerk)
	ctx, cancel := context.WithCancel(t.Context())
	s.gate = func(context.Context) error { cancel(); return nil }
	ends(t, effc.StatusOK, "100")(a.Call(ctx, "order", map[string]any{"to": "ada"}))
}

func TestActorWaitsForApproval(t *testing.T) {
	s := newStage(t)
	host := s.host(s.withActors(effc.ActorPoll(0)), withContract(t, `allow: {actor.*: {}, mail.*: {}, mail.send: {ask: args.to == "boss"}}`))
	a := s.create(host, "c", clerk)
	waiting := s.refused(a, `order {"to": "boss"}`, effc.StatusWaiting, "needs approval")
	blocked, err := s.call(a, "add")
	if info := s.inspect(a); !errors.Is(err, effc.ErrActorWaiting) || len(blocked.Pending) != 1 || len(info.Pending) != 1 || info.Live {
		t.Fatalf("%+v, %v, %+v", blocked, err, info)
	}
	_, err = host.Resume(t.Context(), waiting.RunID)
	wantError(t, err, effc.StatusInvalid, `a call of the actor "c"`)
	succeed(t, host.Approve(t.Context(), waiting.Pending[0].ID))
	ends(t, effc.StatusOK, "100")(a.Resume(t.Context()))

	waiting = s.refused(a, `order {"to": "boss"}`, effc.StatusWaiting, "needs approval")
	succeed(t, host.Deny(t.Context(), waiting.Pending[0].ID))
	s.want(a, "add", "101")
	if failures := s.inspect(a).Failures; len(failures) != 1 || failures[0].Status != effc.StatusDenied {
		t.Errorf("%+v", failures)
	}
	s.wantMails("boss", "receipt for 1")
}

func TestActorWaitsForAWriteOfUnknownOutcome(t *testing.T) {
	s := newStage(t)
	var attempts atomic.Int64
	host := newHost(t, s.withActors(), effc.WithJournal(s.journal), probe(func(context.Context) (int, error) {
		attempts.Add(1)
		return 0, context.DeadlineExceeded
	}))
	a := host.Actor("c")
	result, err := a.Create(t.Context(), compile(t, host, "@import(\"probe\")\nval answer = probe.ask()", effc.AsActor()))
	wantError(t, err, effc.StatusWaiting, "nobody knows")
	succeed(t, host.Settle(t.Context(), result.Pending[0].ID, journal.Completed, 42))
	s.untilState(a, `{"answer":42}`)
	if attempts.Load() != 1 {
		t.Errorf("the write was made %d times", attempts.Load())
	}
}

func TestCreationThatFailsLeavesNoActor(t *testing.T) {
	s := newStage(t)
	host := s.host()
	_, err := host.OpenActor(t.Context(), "c", compile(t, host, "@import(\"mail\")\nmail.send(\"ada\")\nerror(\"no\")", effc.AsActor()))
	wantError(t, err, effc.StatusFailed, "no")
	if _, err := host.Actor("c").Inspect(t.Context()); !errors.Is(err, actor.ErrNotFound) {
		t.Error(err)
	}
	s.want(s.create(host, "c", clerk), "add", "1")
}

// narrowStore refuses posts or renewals while it is told to.
type narrowStore struct {
	actor.Store
	full, cutOff *atomic.Bool
}

func (n narrowStore) Post(ctx context.Context, name string, body []byte) error {
	if n.full.Load() && name == "/slow" {
		return actor.ErrInboxFull
	}
	return n.Store.Post(ctx, name, body)
}

func (n narrowStore) Renew(ctx context.Context, lease actor.Lease, term time.Duration) error {
	if n.cutOff.Load() && lease.Owner == "cut off" {
		return errFlaky
	}
	return n.Store.Renew(ctx, lease, term)
}

func TestFullInboxHoldsUpOnlyItsOwnMessages(t *testing.T) {
	s := newStage(t)
	store := narrowStore{s.store, new(atomic.Bool), new(atomic.Bool)}
	s.store = store
	host := s.host()
	from, slow, quick := s.create(host, "from", clerk), s.create(host, "slow", clerk), s.create(host, "quick", clerk)
	store.full.Store(true)
	s.want(from, `tell {"to": "slow", "entry": "note", "inputs": [{"text": "1"}, {"text": "2"}]}`, "")
	s.want(from, `tell {"to": "quick", "entry": "add", "inputs": [{}]}`, "")
	s.untilState(quick, `"count":1`)
	s.until("two are left", func() bool { return s.inspect(from).Unsent == 2 })
	store.full.Store(false)
	s.untilState(slow, `["1\u003cfrom","2\u003cfrom"]`)
}

func TestOwnerWhoseLeaseHasLapsedGivesNoStaleAnswer(t *testing.T) {
	s := newStage(t)
	store := narrowStore{s.store, new(atomic.Bool), new(atomic.Bool)}
	s.store = store
	old := s.create(s.host(s.withActors(effc.ActorOwner("cut off"), effc.ActorLease(50*time.Millisecond))), "c", clerk)
	store.cutOff.Store(true)
	next := s.host().Actor("c")
	s.until("the lease lapses", func() bool { _, err := s.call(next, "add"); return err == nil })
	s.refused(old, "peek", effc.StatusBusy, "is live at")
}

func TestMessagesWaitWhileTheContractKeepsTheirActorOut(t *testing.T) {
	s := newStage(t)
	first := s.host()
	s.want(s.create(first, "c", clerk), `later {"entry": "add", "millis": 100, "input": {}}`, "")
	succeed(t, first.Close())
	if string(s.inspect(s.host(s.withActors(effc.ActorPoll(0))).Actor("c")).State) != `{"count":0,"log":[]}` {
		t.Skip("the machine is so slow that the alarm has rung")
	}
	strict := s.host(withContract(t, "allow: {actor.*: {}}"))
	s.until("the host is told", func() (told bool) { s.locked(func() { told = len(s.failures) > 0 }); return told })
	succeed(t, strict.Close())
	s.untilState(s.host().Actor("c"), `"count":1`)
}
