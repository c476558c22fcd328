package effc_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/actor"
	actors "github.com/effc/effc/actor/sqlite"
	journals "github.com/effc/effc/journal/sqlite"
)

// stage is what the hosts of one test share: the stores, and the world that `mail.send` changes.
type stage struct {
	*testing.T
	store   actor.Store
	journal *journals.Store

	mutex    sync.Mutex
	mails    []string
	failures []effc.ActorFailure
	// gate is what `mail.wait` does.
	gate func(context.Context) error
}

func newStage(t *testing.T) *stage {
	dir := t.TempDir()
	store, journal := actors.New(filepath.Join(dir, "actors.db")), journals.New(filepath.Join(dir, "journal.db"))
	t.Cleanup(func() { store.Close(); journal.Close() })
	return &stage{T: t, store: store, journal: journal}
}

func (s *stage) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

func (s *stage) mail() effc.Option {
	return effc.WithHandlers(effc.Effect("mail",
		effc.Op("send", func(_ context.Context, args struct{ To string }) (sent int, _ error) {
			s.locked(func() { s.mails = append(s.mails, args.To); sent = len(s.mails) })
			return sent, nil
		}),
		effc.Op("read", func(context.Context, struct{}) (string, error) { return "eve", nil }, effc.ReadOnly()),
		effc.Op("wait", func(ctx context.Context, _ struct{}) (none struct{}, _ error) {
			var gate func(context.Context) error
			if s.locked(func() { gate = s.gate }); gate == nil {
				return none, nil
			}
			return none, gate(ctx)
		}, effc.ReadOnly()),
	))
}

func (s *stage) wantMails(want ...string) {
	s.Helper()
	s.locked(func() {
		if !slices.Equal(s.mails, want) {
			s.Errorf("the mails went to %q, want %q", s.mails, want)
		}
	})
}

func (s *stage) withActors(options ...effc.ActorOption) effc.HostOption {
	note := func(failure effc.ActorFailure) { s.locked(func() { s.failures = append(s.failures, failure) }) }
	return effc.WithActors(s.store, append([]effc.ActorOption{effc.ActorPoll(10 * time.Millisecond), effc.OnActorFailure(note)}, options...)...)
}

// host has the stores and the mail. Later options replace its own.
func (s *stage) host(options ...effc.HostOption) *effc.Host {
	return newHost(s.T, append([]effc.HostOption{s.withActors(), effc.WithJournal(s.journal), s.mail()}, options...)...)
}

func (s *stage) create(host *effc.Host, name, source string, options ...effc.RunOption) *effc.Actor {
	s.Helper()
	a, err := host.OpenActor(s.Context(), name, compile(s.T, host, source, effc.AsActor()), options...)
	if err != nil {
		s.Fatal(err)
	}
	return a
}

// call takes the entry point, and then its input after a space.
func (s *stage) call(a *effc.Actor, call string, options ...effc.RunOption) (*effc.Result, error) {
	entry, input, _ := strings.Cut(call, " ")
	return a.Call(s.Context(), entry, []byte(input), options...)
}

func (s *stage) want(a *effc.Actor, call, value string, options ...effc.RunOption) *effc.Result {
	s.Helper()
	result, err := s.call(a, call, options...)
	if err != nil || string(result.Value) != value {
		s.Fatalf("%s gave %s, want %s: %v", call, result.Value, value, err)
	}
	return result
}

func (s *stage) refused(a *effc.Actor, call string, status effc.Status, fragment string, options ...effc.RunOption) *effc.Result {
	s.Helper()
	result, err := s.call(a, call, options...)
	wantError(s.T, err, status, fragment)
	return result
}

func (s *stage) inspect(a *effc.Actor) *effc.ActorInfo {
	s.Helper()
	info, err := a.Inspect(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	return info
}

func (s *stage) sleep(a *effc.Actor) {
	s.Helper()
	succeed(s.T, a.Sleep(s.Context()))
}

// until waits for what happens in the background.
func (s *stage) until(what string, holds func() bool) {
	s.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(limit) {
			s.locked(func() { s.Fatalf("never: %s; the failures were %+v", what, s.failures) })
		}
	}
}

func (s *stage) untilState(a *effc.Actor, fragment string) {
	s.Helper()
	var last *effc.ActorInfo
	defer func() {
		if s.Failed() && last != nil {
			s.Logf("the actor was last %s, in commit %d; unfinished: %q %v", last.State, last.Version, last.Unfinished, last.Pending)
		}
	}()
	s.until(fragment, func() bool { last = s.inspect(a); return strings.Contains(string(last.State), fragment) })
}

// clerk is the one program of most tests, since each takes a while to build.
const clerk = `@import("mail")
@import("actor")
var count = 0
val log = mutableListOf<String>()
println("created")

export fun add(n: Int = 1): Int { count += n; return count }
export fun peek(): Int = count
export fun spin(turns: Int): Int { println("spinning"); var x = 0; repeat(turns) { x += it % 3 }; return count }
export fun spoil(how: String) {
    count = -1
    actor.put("spoiled", true)
    actor.setAlarm("add", 0)
    actor.send(actor.name(), "add")
    if (how == "throw") error("spoiled")
    if (how == "wall") mail.wait()
    val hoard = mutableListOf<String>()
    while (true) if (how == "memory") hoard.add("x".repeat(10_000))
}
export fun put(key: String, value: Json) = actor.put(key, value)
export fun get(key: String): Json? = actor.get<Json>(key)
export fun remove(key: String) = actor.delete(key)
export fun keys(prefix: String = "", after: String = "", limit: Int = 0, adding: String? = null, removing: String? = null): List<String> {
    if (adding != null) actor.put(adding, 1)
    if (removing != null) actor.delete(removing)
    return actor.keys(prefix, after, limit)
}
export fun note(text: String) { require(text != "bad") { "no bad notes" }; log.add("$text<${actor.sender()}") }
export fun later(entry: String, millis: Int, input: Json, name: String = "") = actor.setAlarm(entry, millis, input, name)
export fun cancel(name: String): Boolean = actor.cancelAlarm(name)
export fun tell(to: String, entry: String, inputs: List<Json>) { for (input in inputs) actor.send(to, entry, input) }
export fun bounce(to: String, left: Int) {
    count++
    if (left > 0) actor.send(to, "bounce", mapOf("to" to actor.name(), "left" to left - 1))
}
export fun order(to: String, fail: Boolean = false): Int {
    println("ordering")
    count += 100
    actor.put("order", to)
    val number = mail.send(to)
    mail.wait()
    check(!fail) { "out of stock" }
    mail.send("receipt for $number")
    actor.send(actor.name(), "note", mapOf("text" to "ordered"))
    return count
}
`

func TestActorKeepsItsStateThroughSleepAndMoves(t *testing.T) {
	s := newStage(t)
	first := s.host()
	a, program := first.Actor("c"), compile(t, first, clerk, effc.AsActor())
	if result, err := a.Create(t.Context(), program); err != nil || result.Output != "created\n" {
		t.Fatalf("%+v, %v", result, err)
	}
	s.want(a, `add {"n": 2}`, "2")
	s.sleep(a)
	if s.inspect(a).Live {
		t.Error("it has a process while it sleeps")
	}
	if output := s.want(a, "add", "3").Output; output != "" || !s.inspect(a).Live {
		t.Errorf("waking printed %q, or left no process", output)
	}
	_, err := a.Create(t.Context(), program)
	if !errors.Is(err, effc.ErrActorExists) {
		t.Errorf("creating it again: %v", err)
	}

	moved := s.host(s.withActors(effc.ActorOwner("second"))).Actor("c")
	_, err = s.call(moved, "add")
	if owned, ok := errors.AsType[*actor.OwnedError](err); !ok || owned.Actor != "c" || owned.Owner == "second" {
		t.Errorf("while it is live elsewhere: %v", err)
	}
	succeed(t, first.Close())
	s.want(moved, "add", "4")
	if state := string(s.inspect(moved).State); state != `{"count":4,"log":[]}` {
		t.Errorf("the state is %s", state)
	}
	s.refused(a, "add", effc.StatusInvalid, "closed")

	succeed(t, moved.Delete(t.Context()))
	if _, err := s.call(moved, "add"); !errors.Is(err, actor.ErrNotFound) {
		t.Errorf("after it was deleted: %v", err)
	}
}

func TestActorCallsTakeTurns(t *testing.T) {
	s := newStage(t)
	a := s.create(s.host(), "c", clerk)
	var callers sync.WaitGroup
	var seen sync.Map
	for range 8 {
		callers.Go(func() {
			for range 10 {
				result, err := s.call(a, "add")
				if _, twice := seen.LoadOrStore(string(result.Value), true); twice || err != nil {
					t.Errorf("%s: %v", result.Value, err)
				}
			}
		})
	}
	callers.Wait()
	s.want(a, "peek", "80")
}

func TestFailedActorCallChangesNothing(t *testing.T) {
	s := newStage(t)
	s.gate = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	a := s.create(s.host(), "c", clerk)
	s.want(a, "add", "1")
	before := s.inspect(a).Version
	s.refused(a, `spoil {"how": "throw"}`, effc.StatusFailed, "spoiled\n    at spoil (main.effc:")
	s.want(a, "peek", "1")
	s.refused(a, `spoil {"how": "fuel"}`, effc.StatusExhausted, "fuel", effc.WithBudget(func(b *effc.Budget) { b.Fuel = 100_000 }))
	s.refused(a, `spoil {"how": "memory"}`, effc.StatusExhausted, "memory", effc.WithBudget(func(b *effc.Budget) { b.Memory = 8 << 20 }))
	s.refused(a, `spoil {"how": "wall"}`, effc.StatusExhausted, "wall", effc.WithBudget(func(b *effc.Budget) { b.Wall = 50 * time.Millisecond }))
	s.refused(a, `spoil {"how": 1}`, effc.StatusInvalid, "bad input")
	s.refused(a, "main", effc.StatusInvalid, `the actor has no entry point "main"; it has add, peek`)
	s.refused(a, "(create)", effc.StatusInvalid, "no entry point")
	ctx, cancel := context.WithCancel(t.Context())
	s.locked(func() { s.gate = func(context.Context) error { cancel(); return nil } })
	_, err := a.Call(ctx, "spoil", map[string]any{"how": "wall"})
	wantError(t, err, effc.StatusCancelled, "stopped")

	s.want(a, "peek", "1")
	s.want(a, `get {"key": "spoiled"}`, "null")
	s.want(a, `add {"n": 0}`, "1")
	s.want(a, `remove {"key": "absent"}`, "")
	if info := s.inspect(a); info.Version != before || len(info.Alarms)+info.Unsent+len(info.Failures) > 0 {
		t.Errorf("calls that failed or changed nothing have written: %+v", info)
	}
}

func TestEachActorCallHasItsOwnBudget(t *testing.T) {
	s := newStage(t)
	a := s.create(s.host(effc.WithBudget(func(b *effc.Budget) { b.Fuel, b.Output, b.Calls = 3_000_000, 10, 2 })), "c", clerk)
	var fuels []int64
	for range 5 {
		result := s.want(a, `spin {"turns": 1500000}`, "0")
		if fuels = append(fuels, result.Usage.Fuel); result.Output != "spinning\n" || result.RunID != "" {
			t.Errorf("%+v", result)
		}
		s.want(a, `keys {"removing": "k"}`, "[]")
	}
	if fuels[0] < 1_500_000 || len(slices.Compact(fuels[1:])) != 1 {
		t.Errorf("the calls used %v", fuels)
	}
	s.refused(a, `keys {"adding": "a", "removing": "k"}`, effc.StatusExhausted, "calls")
}

func TestActorStorage(t *testing.T) {
	s := newStage(t)
	a := s.create(s.host(), "c", clerk, effc.WithBudget(func(b *effc.Budget) { b.Storage = 10_000 }))
	for _, key := range []string{"b/2", "a", "b/1", "b/é"} {
		s.want(a, fmt.Sprintf(`put {"key": %q, "value": {"big": 9007199254740993, "text": "<é>"}}`, key), "")
	}
	s.sleep(a)
	s.want(a, `get {"key": "a"}`, `{"big":9007199254740993,"text":"<é>"}`)
	s.want(a, `keys {"prefix": "b/", "limit": 2, "adding": "b/3", "removing": "b/1"}`, `["b/2","b/3"]`)
	s.want(a, `keys {"after": "b/2"}`, `["b/3","b/é"]`)
	s.refused(a, `put {"key": "`+strings.Repeat("k", 401)+`", "value": 1}`, effc.StatusFailed, "a key has at most 400 bytes")

	large := func(key string) string {
		return fmt.Sprintf(`put {"key": %q, "value": %q}`, key, strings.Repeat("x", 3500))
	}
	s.want(a, large("one"), "")
	s.want(a, large("two"), "")
	s.refused(a, large("three"), effc.StatusExhausted, "the actor would keep more than")
	s.want(a, `remove {"key": "one"}`, "")
	s.want(a, large("three"), "")
	if bytes := s.inspect(a).Bytes; bytes < 7000 || bytes > 10_000 {
		t.Errorf("it counts %d bytes", bytes)
	}
}

func TestActorEffectNeedsItsGrant(t *testing.T) {
	s := newStage(t)
	host := s.host(withContract(t, `allow: {actor.send: {when: args.to != "boss"}, actor.name: {}}`))
	_, err := host.Compile(t.Context(), "main.effc", []byte(clerk), effc.AsActor())
	wantError(t, err, effc.StatusRejected, "actor.put is not allowed")
	const sender = "@import(\"actor\")\nexport fun tell(to: String) = actor.send(to, \"tell\")"
	s.create(host, "boss", sender)
	s.refused(s.create(host, "c", sender), `tell {"to": "boss"}`, effc.StatusDenied, "actor.send is denied")
	_, err = compile(t, host, sender, effc.AsActor()).Run(t.Context(), map[string]any{"to": "c"}, effc.WithEntry("tell"))
	wantError(t, err, effc.StatusFailed, "only a call of an actor")
}

func TestOptionsOfCreationBindTheActorForLife(t *testing.T) {
	s := newStage(t)
	first := s.host()
	contract := withContract(t, "allow: {actor.*: {}, mail.wait: {}, mail.send: {when: args.to.startsWith(context.user)}}")
	s.create(first, "c", clerk, contract, effc.WithContext(map[string]any{"user": "ada"}))
	succeed(t, first.Close())
	a := s.host().Actor("c")
	s.refused(a, `order {"to": "eve"}`, effc.StatusDenied, "mail.send is denied")
	s.want(a, `later {"entry": "order", "millis": 0, "input": {"to": "ada"}}`, "")
	s.until("the alarm fails", func() bool { return len(s.inspect(a).Failures) > 0 })
	s.wantMails("ada") // and not the receipt
}

func TestIdempotencyKeys(t *testing.T) {
	s := newStage(t)
	a, key := s.create(s.host(), "c", clerk), effc.WithIdempotencyKey
	s.want(a, `add {"n": 5}`, "5", key("k"))
	s.want(a, "add", "6")
	s.sleep(a)
	s.want(a, `add {"n":5}`, "5", key("k"))
	s.refused(a, `add {"n": 6}`, effc.StatusInvalid, "another entry point or input", key("k"))
	s.refused(a, "add", effc.StatusInvalid, "an idempotency key is text", key(""))

	s.refused(a, `note {"text": "bad"}`, effc.StatusFailed, "no bad notes", key("unused"))
	s.want(a, `note {"text": "good"}`, "", key("unused"))
	for range 2 {
		if result := s.refused(a, `order {"to": "ada", "fail": true}`, effc.StatusFailed, "out of stock", key("o")); len(result.Writes) != 1 {
			t.Errorf("the writes are %v", result.Writes)
		}
	}
	s.wantMails("ada")
	s.want(a, "peek", "6")
}

func TestLiveActorsAreCappedAndIdleOnesSleep(t *testing.T) {
	s := newStage(t)
	host := s.host(s.withActors(effc.LiveActors(2)))
	var all []*effc.Actor
	for i := range 5 {
		all = append(all, s.create(host, fmt.Sprint("c", i), clerk))
	}
	var callers sync.WaitGroup
	var active, most atomic.Int64
	s.gate = func(context.Context) error {
		most.Store(max(most.Load(), active.Add(1)))
		time.Sleep(time.Millisecond)
		active.Add(-1)
		return nil
	}
	for _, a := range all {
		callers.Go(func() {
			for range 3 {
				if _, err := s.call(a, `order {"to": "ada"}`); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	for _, a := range all {
		s.want(a, "peek", "300")
	}
	if names, err := host.Actors(t.Context(), "c1", 2); most.Load() > 2 || err != nil || !slices.Equal(names, []string{"c2", "c3"}) {
		t.Errorf("%d ran at once; the names are %q, %v", most.Load(), names, err)
	}
	succeed(t, host.Close())

	drowsy := s.host(s.withActors(effc.ActorIdle(10 * time.Millisecond)))
	s.want(drowsy.Actor("c0"), "add", "301")
	s.until("it sleeps", func() bool { return drowsy.Usage().Memory == 0 && !s.inspect(drowsy.Actor("c0")).Live })
	s.want(drowsy.Actor("c0"), "add", "302")
}

func TestActorsInScopes(t *testing.T) {
	s := newStage(t)
	quota := effc.Quota{Memory: 300 << 20, Storage: 4 << 20}
	open := func() (host *effc.Host, scope func(string) (*effc.Host, error)) {
		ready := make(chan struct{})
		defer close(ready)
		scope = func(name string) (*effc.Host, error) { <-ready; return host.Scope(name, quota) }
		return newHost(t, s.withActors(effc.ActorScopes(scope)), s.mail()), scope
	}
	host, scope := open()
	ada, err := scope("Ada / 1")
	bob, err2 := scope("bob")
	succeed(t, errors.Join(err, err2))
	hers, second, his := s.create(ada, "c", clerk), s.create(ada, "d", clerk), s.create(bob, "c", clerk)
	s.want(hers, `add {"n": 5}`, "5")
	s.want(his, "add", "1")
	s.refused(his, `tell {"to": "d", "entry": "add", "inputs": [{}]}`, effc.StatusFailed, `there is no actor "d"`)
	s.refused(host.Actor("c"), "add", effc.StatusInvalid, "no such actor")
	_, err = host.Actor("c").Create(t.Context(), compile(t, ada, clerk, effc.AsActor()))
	wantError(t, err, effc.StatusInvalid, "of its own host or scope")

	before := ada.Usage()
	used := s.want(second, `spin {"turns": 1000}`, "0").Usage.Fuel
	if after := ada.Usage(); after.Fuel-before.Fuel < used || after.Runs != before.Runs+1 || after.Memory != 256<<20 || s.inspect(hers).Live {
		t.Errorf("the scope went from %+v to %+v", before, after)
	}
	s.refused(hers, fmt.Sprintf(`put {"key": "k", "value": %q}`, strings.Repeat("x", 3<<20)), effc.StatusExhausted, "its quota")

	s.want(hers, `later {"entry": "add", "millis": 150, "input": {}}`, "")
	succeed(t, host.Close())
	host, _ = open()
	s.until("the scope is opened for its alarm", func() bool { return host.FindScope("Ada / 1") != nil })
	s.untilState(host.FindScope("Ada / 1").Actor("c"), `"count":6`)
}

func TestRequiredEntryPoints(t *testing.T) {
	host := newHost(t)
	program := compile(t, host, `data class Item(val name: String)
export fun add(item: Item, count: Int, note: String = ""): Int = count
export fun clear() {}`, effc.AsActor())
	const item = "data class Item(val name: String)\n"
	succeed(t, program.Require(item+"fun add(count: Int, item: Item): Int\nfun clear()"))
	for declarations, fragment := range map[string]string{
		"fun total(): Int": "requires the entry point `total`, which the script lacks",
		item + "fun add(item: Item, count: Int): String":                       "main.effc:2:",
		item + "fun add(item: Item): Int":                                      "the entry point is `add(item: Item, count: Int): Int`, and the host requires `add(item: Item): Int`",
		"data class Item(val name: Int)\nfun add(item: Item, count: Int): Int": "a type that `add` takes or gives",
	} {
		wantError(t, program.Require(declarations), effc.StatusRejected, fragment)
	}
	wantError(t, program.Require("fun add(x: Missing)"), effc.StatusInvalid, "cannot be read")
}

func TestBadUsesOfActorsAreRefused(t *testing.T) {
	s := newStage(t)
	host := s.host()
	_, err := host.Actor("c").Create(t.Context(), compile(t, host, "1"))
	wantError(t, err, effc.StatusInvalid, "effc.AsActor")
	for _, name := range []string{"", "a\nb", "\xff", strings.Repeat("n", 257)} {
		s.refused(host.Actor(name), "add", effc.StatusInvalid, "an actor's name is text")
	}
	s.refused(newHost(t).Actor("c"), "add", effc.StatusInvalid, "effc.WithActors")
	_, err = effc.NewHost(effc.WithActors(nil))
	wantError(t, err, effc.StatusInvalid, "is nil")
	_, err = host.Scope("s", effc.Quota{}, s.withActors())
	wantError(t, err, effc.StatusInvalid, "effc.WithActors is for the host")

	lease, _, err := s.store.Acquire(t.Context(), "/newer", "test", time.Hour)
	record := actor.Record{Version: 1, Program: "p", Data: []byte(`{"format": 2, "alarms": 7}`)}
	body := func() ([]byte, error) { return []byte("p"), nil }
	succeed(t, errors.Join(err, s.store.Commit(t.Context(), lease, actor.Commit{Record: record, Body: body}), s.store.Release(t.Context(), lease)))
	s.refused(host.Actor("newer"), "add", effc.StatusUnverified, "stored in format 2, and this effc reads format 1")
}

func TestActorOfFormat1IsRead(t *testing.T) {
	s := newStage(t)
	const data = `{"format":1,"id":"X","alarms":[{"name":"tick","at":"2999-01-01T00:00:00Z","entry":"add","input":{"n":1}}],` +
		`"outbox":[{"format":1,"from":{"name":"old","id":"X","number":1},"to":"b","entry":"add"}],"sent":1,` +
		`"labels":{"present":["private"]},"item_bytes":1000,"program_bytes":1}` + "\n\x01\x00\x00\x00\x01\x05count\x01\x04\x0e"
	lease, _, err := s.store.Acquire(t.Context(), "/old", "test", time.Hour)
	record := actor.Record{Version: 1, Program: "/sha256:1", Data: []byte(data)}
	succeed(t, errors.Join(err, s.store.Commit(t.Context(), lease, actor.Commit{Record: record, Body: func() ([]byte, error) { return []byte("p"), nil }})))
	info := s.inspect(s.host().Actor("old"))
	got := fmt.Sprint(string(info.State), " ", info.Alarms[0].At.Year(), " ", info.Unsent, " ", info.Labels, " ", info.Bytes-int64(len(data)))
	if want := `{"count":7} 2999 1 private 1000`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkActorCall(b *testing.B) {
	store := actors.New(filepath.Join(b.TempDir(), "actors.db"))
	b.Cleanup(func() { store.Close() })
	host := newHost(b, effc.WithActors(store))
	program, err := host.Compile(b.Context(), "main.effc", []byte("var count = 0\nexport fun peek() = count"), effc.AsActor())
	a, uncreated := host.OpenActor(b.Context(), "c", program)
	if err := errors.Join(err, uncreated); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := a.Call(b.Context(), "peek", nil); err != nil {
			b.Fatal(err)
		}
	}
}
