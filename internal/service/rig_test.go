package service_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/natsstore"
	"github.com/effc/effc/internal/service/sqlitestore"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/testenv"
)

var natsURL string

func TestMain(m *testing.M) {
	natstest.Serve()
	testenv.Use()
	os.Exit(natstest.Around(&natsURL, m.Run))
}

// script is the one program of most tests, so that it is compiled once.
const script = `
export fun echo(text: String): String { println("got ${text.length}"); return text }
export fun fail() { error("on purpose") }
export fun spin() { while (true) {} }
export fun write(name: String): String { println("before"); world.write(name); println("after"); return name }
export fun ask(name: String): String { println("asking"); world.guarded(name); println("asked"); return name }
export fun pause(name: String): String { world.write("$name first"); println("pausing"); world.gate(name); world.write("$name second"); println("done"); return name }
export fun live(name: String): String { session.open(); world.guarded(name); return name }
`

const contractText = `
auto_import: true
allow: {world.*: {}, world.guarded: {ask: true}, session.*: {}, actor.*: {}}
`

var sources = []effc.Source{{Name: "main.effc", Text: []byte(script)}}

func call(entry, name string) service.Request {
	input := map[string]string{"name": name}
	switch entry {
	case "echo":
		input = map[string]string{"text": name}
	case "fail", "spin":
		input = nil
	}
	encoded, _ := json.Marshal(input)
	return service.Request{Sources: sources, Entry: entry, Input: encoded, Principal: "ada"}
}

// world is what scripts act on. A call of gate returns once its name has been opened.
type world struct {
	mutex  sync.Mutex
	writes []string
	// arrived counts the calls of gate.
	arrived map[string]int
	opened  map[string]bool
}

type named struct{ Name string }

func (w *world) with(work func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	work()
}

func (w *world) write(_ context.Context, args named) (struct{}, error) {
	w.with(func() { w.writes = append(w.writes, args.Name) })
	if args.Name == "in doubt" {
		return struct{}{}, effects.ErrOutcomeUnknown
	}
	return struct{}{}, nil
}

func (w *world) gate(ctx context.Context, args named) (struct{}, error) {
	w.with(func() { w.arrived[args.Name]++ })
	for open := false; !open && ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		w.with(func() { open = w.opened[args.Name] })
	}
	return struct{}{}, ctx.Err()
}

func (w *world) open(name string) { w.with(func() { w.opened[name] = true }) }

func (w *world) handlers() effc.HostOption {
	nothing := func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil }
	return effc.WithHandlers(
		effc.Effect("world", effc.Op("write", w.write), effc.Op("guarded", w.write), effc.Op("gate", w.gate, effc.ReadOnly())),
		effc.Effect("session", effc.Stateful(), effc.Op("open", nothing, effc.ReadOnly())),
	)
}

// rig is one store, and the services that a test starts on it.
type rig struct {
	*testing.T
	*world
	// connect stands for a process that opens the store.
	connect func() store.Backend
}

var prefixes atomic.Int64

// A long lease does not lapse even on a machine that is overloaded. A short one is for tests that wait for it to.
const (
	longLease  = 30 * time.Second
	shortLease = 2 * time.Second
)

// onBoth runs a test on SQLite and on JetStream.
func onBoth(t *testing.T, test func(*rig)) { onBothWith(t, longLease, test) }

func onBothWith(t *testing.T, lease time.Duration, test func(*rig)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		backend, err := sqlitestore.Open(t.TempDir(), sqlitestore.Options{Lease: lease})
		r := newRig(t, func() store.Backend { return backend })
		r.must(err)
		t.Cleanup(func() { r.must(backend.Close()) })
		test(r)
	})
	t.Run("jetstream", func(t *testing.T) { onJetStream(t, lease, test) })
}

func onJetStream(t *testing.T, lease time.Duration, test func(*rig)) {
	t.Parallel()
	prefix := fmt.Sprint("test", prefixes.Add(1))
	test(newRig(t, func() store.Backend {
		backend, err := natsstore.Open(t.Context(), natsstore.Options{URL: natsURL, Prefix: prefix, Lease: lease})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = backend.Close() })
		return backend
	}))
}

func newRig(t *testing.T, connect func() store.Backend) *rig {
	return &rig{t, &world{arrived: map[string]int{}, opened: map[string]bool{}}, connect}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) refused(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got the error %v, want %v", err, want)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if got, want := fmt.Sprint(got), fmt.Sprint(want); got != want {
		r.Fatalf("got %.400s, want %.400s", got, want)
	}
}

func (r *rig) contract(text string) *effc.Contract {
	r.Helper()
	parsed, err := effc.ParseContract("contract.yaml", []byte(text))
	r.must(err)
	return parsed
}

type setting func(*service.Config)

func relay(c *service.Config) { c.Relay = true }

func withQuota(quota effc.Quota) setting {
	return func(c *service.Config) { c.Quota = func(string) effc.Quota { return quota } }
}

// start starts a service, and gives its tenant "acme".
func (r *rig) start(settings ...setting) *service.Tenant {
	r.Helper()
	config := service.Config{
		Backend: r.connect(), Contract: r.contract(contractText), Host: []effc.HostOption{r.handlers()}, StateDir: testenv.StateDir(),
		Warn: func(err error) { r.Log(err) },
	}
	for _, change := range settings {
		change(&config)
	}
	s, err := service.New(config)
	r.must(err)
	r.Cleanup(func() { r.must(s.Close()) })
	return r.tenant(s, "acme")
}

func (r *rig) tenant(s *service.Service, name string) *service.Tenant {
	r.Helper()
	tenant, err := s.Tenant(name)
	r.must(err)
	return tenant
}

// ok is for the results of the service's methods.
func (r *rig) ok(run *service.Run, err error) *service.Run {
	r.Helper()
	r.must(err)
	return run
}

// patience is only there to end a test that would hang.
const patience = 2 * time.Minute

func (r *rig) ctx() context.Context {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	r.Cleanup(cancel)
	return ctx
}

func (r *rig) submit(tenant *service.Tenant, request service.Request) string {
	r.Helper()
	return r.ok(tenant.Submit(r.ctx(), request)).RunID
}

func (r *rig) want(run *service.Run, status effc.Status) *service.Run {
	r.Helper()
	if run.Status != status {
		shown, _ := json.Marshal(run)
		r.Fatalf("want the status %s: %.1000s", status, shown)
	}
	return run
}

func (r *rig) run(tenant *service.Tenant, request service.Request, status effc.Status) *service.Run {
	r.Helper()
	return r.want(r.ok(tenant.Run(r.ctx(), request)), status)
}

func (r *rig) wait(tenant *service.Tenant, id string, status effc.Status) *service.Run {
	r.Helper()
	return r.want(r.ok(tenant.Wait(r.ctx(), id)), status)
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for ctx := r.ctx(); !holds(); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil {
			r.Fatalf("it never happened that %s", what)
		}
	}
}

func (r *rig) untilAtGate(name string, times int) {
	r.Helper()
	r.until(name+" came to the gate", func() (there bool) {
		r.with(func() { there = r.arrived[name] >= times })
		return there
	})
}

func (r *rig) untilEmpty(tenant *service.Tenant) {
	r.Helper()
	r.until("the queue was empty", func() bool {
		jobs, err := tenant.Queued(r.ctx())
		return jobs == 0 && err == nil
	})
}

func (r *rig) written() (writes []string) {
	r.with(func() { writes = slices.Clone(r.writes) })
	return writes
}

func (r *rig) wantWrites(writes ...string) {
	r.Helper()
	r.equal(fmt.Sprintf("%q", r.written()), fmt.Sprintf("%q", writes))
}
