package effc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/spans"
	"github.com/effc/effc/journal/sqlite"
)

// office is a world that outlives hosts: a journal, and the letters that have been posted.
type office struct {
	path string
	// after, if set, follows each letter, and gives the handler's error.
	after   func(ctx context.Context, to string) error
	members []effc.Member
	options []effc.OpOption

	mutex   sync.Mutex
	letters []string
}

type letter struct{ To string }

func newOffice(tb testing.TB) *office {
	return &office{path: filepath.Join(tb.TempDir(), "journal.db")}
}

func (o *office) handler() effc.Handler {
	send := effc.Op("send", func(ctx context.Context, l letter) (string, error) {
		o.mutex.Lock()
		o.letters = append(o.letters, l.To)
		o.mutex.Unlock()
		if o.after != nil {
			return l.To, o.after(ctx, l.To)
		}
		return l.To, nil
	}, o.options...)
	return effc.Effect("post", append(o.members, send)...)
}

func (o *office) journal(tb testing.TB, options ...journal.Option) effc.HostOption {
	store := sqlite.New(o.path)
	tb.Cleanup(func() { _ = store.Close() })
	return effc.WithJournal(store, options...)
}

// host stands for a new process, whose contract has the rule for post.send.
func (o *office) host(t *testing.T, rule string, options ...effc.HostOption) *effc.Host {
	contract := withContract(t, "allow: {post.send: "+rule+"}")
	return newHost(t, append([]effc.HostOption{o.journal(t), effc.WithHandlers(o.handler()), contract}, options...)...)
}

func (o *office) wantLetters(t *testing.T, want ...string) {
	t.Helper()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !slices.Equal(o.letters, want) {
		t.Errorf("posted %v, want %v", o.letters, want)
	}
}

const postEach = `@import("post")
fun attempt(to: String) = try { post.send(to) } catch (e: Denied) { "denied" } catch (e: HostError) { "failed" }
fun main(to: List<String>, together: Boolean = false): String {
    println("posting")
    return (if (together) to.parallelMap { attempt(it) } else to.map { attempt(it) }).joinToString(" ")
}`

func addressed(to ...string) map[string]any { return map[string]any{"to": to} }

// ends makes a check of a run's end, which gives the result back.
func ends(t *testing.T, status effc.Status, value string) func(*effc.Result, error) *effc.Result {
	return func(result *effc.Result, err error) *effc.Result {
		t.Helper()
		if got := strings.Trim(string(result.Value), `"`); result.Status != status || effc.StatusOf(err) != status || got != value {
			t.Fatalf("got %s with %q and %v, want %s with %q", result.Status, got, err, status, value)
		}
		return result
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func suspended(t *testing.T, host *effc.Host, input any, options ...effc.RunOption) *effc.Result {
	t.Helper()
	return ends(t, effc.StatusWaiting, "")(compile(t, host, postEach).Run(t.Context(), input, options...))
}

const asks = "{ask: true}"

func TestAnApprovalCoversOneCall(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	first := suspended(t, o.host(t, asks), addressed("a", "a"))
	if p := first.Pending; len(p) != 1 || string(p[0].Args) != `{"to":"a"}` || first.Output != "posting\n" {
		t.Fatalf("got %+v", first)
	}
	later := o.host(t, asks, effc.WithDirectories(t.TempDir(), "")) // with an empty cache
	ends(t, effc.StatusWaiting, "")(later.Resume(ctx, first.RunID))
	o.wantLetters(t)

	succeed(t, later.Approve(ctx, first.Pending[0].ID))
	wantError(t, later.Approve(ctx, first.Pending[0].ID), effc.StatusInvalid, "not pending")
	second := ends(t, effc.StatusWaiting, "")(later.Resume(ctx, first.RunID))
	if second.Output != "" || len(second.Writes) != 1 || second.Pending[0].ID == first.Pending[0].ID {
		t.Fatalf("got %+v", second)
	}
	ends(t, effc.StatusWaiting, "")(later.Replay(ctx, first.RunID))
	succeed(t, later.Deny(ctx, second.Pending[0].ID))
	for range 2 {
		ends(t, effc.StatusOK, "a denied")(later.Resume(ctx, first.RunID))
	}
	if replayed := ends(t, effc.StatusOK, "a denied")(later.Replay(ctx, first.RunID)); replayed.Output != "posting\n" {
		t.Errorf("the replay printed %q", replayed.Output)
	}
	o.wantLetters(t, "a")
}

func TestOneApprovalIsEnoughUnderAnyContract(t *testing.T) {
	for _, rest := range []string{"{ask: true, gives: [private]}}", asks + "}\nresult: {type: String}", asks + "}\ninput: {gives: [untrusted]}"} {
		o := newOffice(t)
		host := newHost(t, o.journal(t), effc.WithHandlers(o.handler()), withContract(t, "allow: {post.send: "+rest))
		result := suspended(t, host, addressed("a"))
		succeed(t, host.Approve(t.Context(), result.Pending[0].ID))
		ends(t, effc.StatusOK, "a")(host.Resume(t.Context(), result.RunID))
	}
}

func TestResumingChecksTodaysPolicy(t *testing.T) {
	for rule, want := range map[string]struct {
		status effc.Status
		value  string
	}{
		`{when: 'args.to != "a"'}`:  {effc.StatusOK, "denied"},
		`{ask: true, max_calls: 5}`: {effc.StatusWaiting, ""}, // the approval was for another contract
	} {
		o := newOffice(t)
		host := o.host(t, asks)
		result := suspended(t, host, addressed("a"))
		succeed(t, host.Approve(t.Context(), result.Pending[0].ID))
		ends(t, want.status, want.value)(o.host(t, rule).Resume(t.Context(), result.RunID))
		o.wantLetters(t)
	}
}

func TestResumingKeepsWhatWasSpentAndWhatNarrowedTheRun(t *testing.T) {
	const asksForB = `{ask: 'args.to == "b"'`
	for name, c := range map[string]struct {
		rule   string
		option effc.RunOption
		status effc.Status
		value  string
	}{
		"max_calls": {asksForB + ", max_calls: 2}", effc.WithEntry(""), effc.StatusOK, "a b denied"},
		"budget":    {asksForB + "}", effc.WithBudget(func(b *effc.Budget) { b.Calls = 2 }), effc.StatusExhausted, ""},
		"contract":  {asksForB + "}", withContract(t, `allow: {post.send: {when: 'args.to != "c"'}}`), effc.StatusOK, "a b denied"},
		"context":   {asksForB + ", when: args.to != context.foe}", effc.WithContext(map[string]string{"foe": "c"}), effc.StatusOK, "a b denied"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			result, later := suspended(t, o.host(t, c.rule), addressed("a", "b", "c"), c.option), o.host(t, c.rule)
			succeed(t, later.Approve(t.Context(), result.Pending[0].ID))
			ends(t, c.status, c.value)(later.Resume(t.Context(), result.RunID))
			ends(t, c.status, c.value)(later.Replay(t.Context(), result.RunID))
			o.wantLetters(t, "a", "b")
		})
	}
}

func TestARunIsNotResumedWithoutItsOwnHandlers(t *testing.T) {
	host := newOffice(t).host(t, asks)
	result := suspended(t, host, addressed("a"), effc.WithHandlers(newOffice(t).handler()))
	_, err := host.Resume(t.Context(), result.RunID)
	wantError(t, err, effc.StatusInvalid, "its own handler")
}

func TestApprovalsExpire(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, asks, o.journal(t, journal.ApproveWithin(time.Second)))
	result := suspended(t, host, map[string]any{"to": []string{"a", "b"}, "together": true})
	if len(result.Pending) != 2 {
		t.Skipf("the machine is too busy for both calls to be asked about together: %+v", result.Pending)
	}
	_ = host.Approve(t.Context(), result.Pending[0].ID) // on a slow machine it has expired already
	time.Sleep(time.Until(result.Pending[1].Expires.Add(50 * time.Millisecond)))
	wantError(t, host.Approve(t.Context(), result.Pending[1].ID), effc.StatusInvalid, "expired")
	ends(t, effc.StatusWaiting, "")(o.host(t, asks).Resume(t.Context(), result.RunID))
	o.wantLetters(t)
}

func TestOnlyOneOfManyResumersGoesOn(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, asks)
	result := suspended(t, host, addressed("a"))
	succeed(t, host.Approve(t.Context(), result.Pending[0].ID))
	var resumers sync.WaitGroup
	for range 4 {
		rival := o.host(t, asks)
		resumers.Go(func() { _, _ = rival.Resume(t.Context(), result.RunID) })
	}
	resumers.Wait()
	// A rival that takes over between the intent and the letter's answer leaves the write in doubt, but never repeats it.
	_, _ = host.Resume(t.Context(), result.RunID)
	o.wantLetters(t, "a")
}

func TestOnAskTakesNoWallTime(t *testing.T) {
	o := newOffice(t)
	const wall = 2 * time.Second
	result := ends(t, effc.StatusOK, "a denied")(compile(t, o.host(t, asks), postEach).Run(t.Context(), addressed("a", "b"),
		effc.WithBudget(func(b *effc.Budget) { b.Wall = wall }),
		effc.OnAsk(func(_ context.Context, pending effc.Pending) (bool, error) {
			time.Sleep(wall/2 + 10*time.Millisecond)
			return strings.Contains(string(pending.Args), `"a"`), nil
		})))
	if o.wantLetters(t, "a"); len(result.Pending) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAnOnAskThatFailsApprovesNothing(t *testing.T) {
	for _, ask := range []func(context.Context, effc.Pending) (bool, error){
		func(context.Context, effc.Pending) (bool, error) { return true, errors.New("nobody is there") },
		func(context.Context, effc.Pending) (bool, error) { panic("bug") },
	} {
		o := newOffice(t)
		result := suspended(t, o.host(t, asks), addressed("a"), effc.OnAsk(ask))
		if o.wantLetters(t); len(result.Pending) != 1 {
			t.Errorf("got %+v", result)
		}
	}
}

func TestAStatefulRunWaitsLive(t *testing.T) {
	o := newOffice(t)
	o.members = []effc.Member{effc.Stateful()}
	const rule = `{ask: 'args.to == "b"'}`
	operator := o.host(t, rule)
	host := o.host(t, rule, effc.OnWait(func(pending effc.Pending) {
		run, _ := journal.SplitCallID(pending.ID)
		_, err := operator.Resume(t.Context(), run)
		wantError(t, err, effc.StatusInvalid, "only its own process")
		if err := operator.Approve(t.Context(), pending.ID); err != nil {
			t.Error(err)
		}
	}))
	result := ends(t, effc.StatusOK, "a b")(compile(t, host, postEach).Run(t.Context(), addressed("a", "b")))
	ends(t, effc.StatusOK, "a b")(operator.Replay(t.Context(), result.RunID))
}

func failingOnce(fail func() error) func(context.Context, string) error {
	var failed atomic.Bool
	return func(context.Context, string) error {
		if failed.Swap(true) {
			return nil
		}
		return fail()
	}
}

func TestAWriteOfUnknownOutcomeWaitsForAnOperator(t *testing.T) {
	for _, c := range []struct {
		fail    func() error
		outcome journal.Outcome
		value   string
		letters []string
		writes  int
	}{
		{func() error { return context.DeadlineExceeded }, journal.Completed, "found b", []string{"a", "b"}, 2},
		{func() error { return effects.ErrOutcomeUnknown }, journal.Failed, "failed b", []string{"a", "b"}, 1},
		{func() error { panic("bug") }, journal.Retry, "a b", []string{"a", "a", "b"}, 2},
	} {
		o := newOffice(t)
		o.after = failingOnce(c.fail)
		host := o.host(t, "{max_calls: 2}")
		result := suspended(t, host, addressed("a", "b"))
		result = ends(t, effc.StatusWaiting, "")(host.Resume(t.Context(), result.RunID))
		pending := result.Pending[0]
		if o.wantLetters(t, "a"); pending.Needs != journal.Settlement || result.Writes[0].Outcome != journal.Unknown {
			t.Fatalf("got %+v", result)
		}
		wantError(t, host.Approve(t.Context(), pending.ID), effc.StatusInvalid, "needs settlement")
		wantError(t, host.Settle(t.Context(), pending.ID, journal.Completed, 7), effc.StatusInvalid, "expected String")
		succeed(t, host.Settle(t.Context(), pending.ID, c.outcome, "found"))
		if result = ends(t, effc.StatusOK, c.value)(host.Resume(t.Context(), result.RunID)); len(result.Writes) != c.writes {
			t.Errorf("%s: the writes are %v", c.outcome, result.Writes)
		}
		o.wantLetters(t, c.letters...)
	}
}

func TestAnIdempotentWriteIsRepeatedUnderItsKey(t *testing.T) {
	o := newOffice(t)
	var keys []string
	ctx, cancel := context.WithCancel(t.Context())
	o.options, o.after = []effc.OpOption{effc.Idempotent()}, func(ctx context.Context, _ string) error {
		switch keys = append(keys, effc.IdempotencyKey(ctx)); len(keys) {
		case 1:
			return context.DeadlineExceeded
		case 2:
			cancel()
			return context.Canceled
		}
		return nil
	}
	result := ends(t, effc.StatusCancelled, "")(compile(t, o.host(t, "{}"), postEach).Run(ctx, addressed("a", "b")))
	ends(t, effc.StatusOK, "a b")(o.host(t, "{}").Resume(t.Context(), result.RunID))
	if len(keys) != 4 || len(slices.Compact(keys)) != 2 {
		t.Errorf("the keys were %v", keys)
	}
}

func TestWithoutAJournalARunStillStops(t *testing.T) {
	o := newOffice(t)
	o.after = func(context.Context, string) error { return context.DeadlineExceeded }
	for _, rule := range []string{asks, "{}"} {
		host := newHost(t, effc.WithHandlers(o.handler()), withContract(t, "allow: {post.send: "+rule+"}"))
		_, err := host.Resume(t.Context(), suspended(t, host, addressed("a", "b")).RunID)
		wantError(t, err, effc.StatusInvalid, "WithJournal")
	}
	o.wantLetters(t, "a")
}

func TestTheStorageBudget(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, "{}")
	many := slices.Repeat([]string{strings.Repeat("x", 500)}, 10)
	result, err := compile(t, host, postEach).Run(t.Context(), addressed(many...), effc.WithBudget(func(b *effc.Budget) { b.Storage = 10_000 }))
	wantError(t, err, effc.StatusExhausted, "storage")
	run, err := host.Journal().Verify(t.Context(), result.RunID)
	if succeed(t, err); len(o.letters) == 0 || len(result.Writes) != len(o.letters) || !slices.Equal(run.Writes(), result.Writes) {
		t.Errorf("%d letters were posted; the result has %v, and the journal %v", len(o.letters), result.Writes, run.Writes())
	}
}

const lookEverywhere = `@import("web")
val seen = mutableListOf<Int>()
(1..50).toList().parallelMap(limit = 50) { seen += web.look(it); seen += web.look(-it) }
seen`

func looking(look func(n int)) effc.Option {
	return effc.WithHandlers(effc.Effect("web", effc.Op("look", func(_ context.Context, a struct{ N int }) (int, error) {
		look(a.N)
		return a.N, nil
	}, effc.ReadOnly())))
}

func TestOverlappingCallsReplayInTheirOrder(t *testing.T) {
	o := newOffice(t)
	var together sync.WaitGroup
	together.Add(50)
	host := newHost(t, o.journal(t), looking(func(n int) {
		if n > 0 {
			together.Done()
			together.Wait()
		}
		time.Sleep(rand.N(20 * time.Millisecond))
	}))
	result, err := compile(t, host, lookEverywhere).Run(t.Context(), nil)
	succeed(t, err)
	for range 3 {
		ends(t, effc.StatusOK, string(result.Value))(newHost(t, o.journal(t)).Replay(t.Context(), result.RunID))
	}
}

func TestARunThatIsCancelledAgainAndAgainEndsAsItReplays(t *testing.T) {
	var left atomic.Int64
	var cancel atomic.Pointer[context.CancelFunc]
	host := newHost(t, newOffice(t).journal(t), looking(func(int) {
		if time.Sleep(rand.N(3 * time.Millisecond)); left.Add(-1) == 0 {
			(*cancel.Load())()
		}
	}))
	briefly := func() context.Context {
		ctx, stop := context.WithCancel(t.Context())
		cancel.Store(&stop)
		left.Store(15)
		return ctx
	}
	result, err := compile(t, host, lookEverywhere).Run(briefly(), nil)
	for result.Status == effc.StatusCancelled {
		result, err = host.Resume(briefly(), result.RunID)
	}
	succeed(t, err)
	ends(t, effc.StatusOK, string(result.Value))(host.Replay(t.Context(), result.RunID))
}

// A journal that is sound, but is not this script's, stands in for a script that is not deterministic.
func TestReplayStopsOnADifference(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, "{}")
	j := host.Journal()
	genuine, err := j.Read(t.Context(), ends(t, effc.StatusOK, "a")(compile(t, host, postEach).Run(t.Context(), addressed("a"))).RunID)
	succeed(t, err)
	for kind, value := range map[journal.Kind]string{journal.Called: `{"to":"z"}`, journal.Printed: "other", journal.Answered: `"z"`} {
		id := journal.NewRunID()
		w := j.Begin(t.Context(), id, func() (journal.Event, journal.Artifact, error) {
			return *genuine.Start(), journal.Artifact{Digest: genuine.Start().Artifact}, nil
		})
		for _, event := range genuine.Events[1:] {
			if event.Kind == kind {
				event.Value = []byte(value)
			}
			succeed(t, w.Commit(event, journal.Committed))
		}
		if _, err := host.Replay(t.Context(), id); !errors.Is(err, effc.ErrDiverged) {
			t.Errorf("with another %s: got %v", kind, err)
		}
	}
}

func TestRunsAreFilteredAndTraced(t *testing.T) {
	host := newOffice(t).host(t, `{when: 'args.to != "b"'}`, effc.WithPrincipal("ada"))
	program := compile(t, host, postEach)
	ends(t, effc.StatusOK, "a")(program.Run(t.Context(), addressed("a")))
	between := time.Now()
	last := ends(t, effc.StatusOK, "private denied")(program.Run(t.Context(), addressed("private", "b")))
	for filter, want := range map[journal.Filter]int{
		{}: 2, {Limit: 1}: 1, {Operation: "post.*"}: 2, {Operation: "fs.*"}: 0, {Operation: "post.send", Decision: effects.Deny}: 1,
		{Since: between}: 1, {Parent: last.RunID}: 0, {Status: "waiting"}: 0,
	} {
		if runs, err := host.Journal().List(t.Context(), filter); len(runs) != want || want > 0 && (runs[0].ID != last.RunID || runs[0].By != "ada") {
			t.Errorf("%+v chose %+v, %v", filter, runs, err)
		}
	}
	run, err := host.Journal().Read(t.Context(), last.RunID)
	succeed(t, err)
	exporter := tracetest.NewInMemoryExporter()
	spans.Emit(t.Context(), sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter)), run)
	got := exporter.GetSpans()
	text, _ := json.Marshal(got)
	if len(got) != 3 || got[2].Name != "post.send" || got[2].Parent.SpanID() != got[0].SpanContext.SpanID() || strings.Contains(string(text), "private") {
		t.Errorf("got %s", text)
	}
}

// BenchmarkGovernedCall takes turns between a read-only call with a condition and a journal, and one with neither.
func BenchmarkGovernedCall(b *testing.B) {
	const calls = 20_000
	load := func(rule string, options ...effc.HostOption) func() time.Duration {
		contract, _ := effc.ParseContract("contract.yaml", []byte("allow: {web.look: "+rule+"}"))
		run := benchmarked(b, fmt.Sprintf("@import(\"web\")\nfor (i in 1..%d) web.look(i)", calls), append(options, looking(func(int) {}), effc.WithContract(contract))...)
		return func() time.Duration { return run() / calls }
	}
	plain, governed := load("{}"), load("{when: args.n > 0}", newOffice(b).journal(b))
	var plains, governeds []time.Duration
	for b.Loop() {
		plains, governeds = append(plains, plain()), append(governeds, governed())
	}
	b.ReportMetric(float64(slices.Min(plains)), "plain-ns/call")
	b.ReportMetric(float64(slices.Min(governeds)), "governed-ns/call")
	b.ReportMetric(float64(slices.Min(governeds))/float64(slices.Min(plains)), "x-plain")
}

func BenchmarkFiftyOverlappingCalls(b *testing.B) {
	run := benchmarked(b, "@import(\"web\")\n(1..50).toList().parallelMap(limit = 50) { web.look(it) }",
		newOffice(b).journal(b), looking(func(int) { time.Sleep(100 * time.Millisecond) }))
	for b.Loop() {
		run()
	}
}

func benchmarked(b *testing.B, source string, options ...effc.HostOption) (run func() time.Duration) {
	host, err := effc.NewHost(options...)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = host.Close() })
	program, err := host.Compile(b.Context(), "main.effc", []byte(source))
	if err != nil {
		b.Fatal(err)
	}
	return func() time.Duration {
		began := time.Now()
		if _, err := program.Run(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
		return time.Since(began)
	}
}
