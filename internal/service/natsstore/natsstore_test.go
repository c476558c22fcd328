package natsstore

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/service/store/storetest"
	"github.com/effc/effc/journal"
)

var (
	natsURL  string
	prefixes atomic.Int64
)

func TestMain(m *testing.M) {
	natstest.Serve()
	os.Exit(natstest.Around(&natsURL, m.Run))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freshOptions() Options {
	return Options{URL: natsURL, Prefix: fmt.Sprint("test", prefixes.Add(1)), Lease: storetest.Lease}
}

func open(t *testing.T, options Options) *Backend {
	t.Helper()
	b, err := Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func TestBackend(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) func() store.Backend {
		options := freshOptions()
		return func() store.Backend { return open(t, options) }
	})
}

func TestAValueThatHasBeenReplacedIsNotConfirmed(t *testing.T) {
	t.Parallel()
	notes := open(t, freshOptions()).Table("acme", "notes").(table)
	for _, text := range []string{"first", "second"} {
		_, revision, err := notes.read(t.Context(), "key")
		must(t, errors.Join(err, notes.confirm(t.Context(), "key", revision)))
		must(t, notes.Update(t.Context(), "key", func(*string) (*string, error) { return &text, nil }))
		if err := notes.confirm(t.Context(), "key", revision); !errors.Is(err, store.ErrChanged) {
			t.Errorf("after %q: %v", text, err)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	first := freshOptions()
	b := open(t, first)
	closed, err := natstest.FreeAddresses(1)
	must(t, err)
	refused := func(want string, change func(*Options)) {
		t.Helper()
		options := first
		change(&options)
		if _, err := Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("the prefix", func(o *Options) { o.Prefix = "a.>" })
	refused("cannot connect", func(o *Options) { o.URL = "nats://" + closed[0] })
	refused("has 1 replicas, and not 3", func(o *Options) { o.Replicas = 3 })
	refused("replicas > 1 not supported", func(o *Options) { o.Prefix, o.Replicas = "three", 3 })
	refused("leases last 1s, and not 1m0s", func(o *Options) { o.Lease = time.Minute })
	if err := (Options{URL: " , ", Prefix: "a"}).check(); err == nil {
		t.Error("a list of no servers was accepted")
	}

	config := b.chains.CachedInfo().Config
	config.MaxAge = time.Hour
	_, err = b.js.UpdateStream(t.Context(), config)
	must(t, err)
	refused("would lose work", func(*Options) {})
	config.Metadata[versionKey] = "2"
	_, err = b.js.UpdateStream(t.Context(), config)
	must(t, err)
	refused(`has format "2"`, func(*Options) {})
}

// lossyProxy stands before the test's server, and drops the next acknowledgement of a publish each time it is told to.
func lossyProxy(t *testing.T, drop *atomic.Bool) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := net.Dial("tcp", strings.TrimPrefix(natsURL, "nats://"))
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
		for lines := bufio.NewReader(server); err == nil; {
			var line, payload []byte
			if line, err = lines.ReadBytes('\n'); bytes.HasPrefix(line, []byte("MSG ")) {
				payload, err = lines.ReadBytes('\n') // the answers of JetStream's API are one line
			}
			if !bytes.HasPrefix(payload, []byte(`{"stream":`)) || !drop.Swap(false) {
				_, _ = client.Write(append(line, payload...))
			}
		}
	}()
	return "nats://" + listener.Addr().String()
}

func TestAPublishWhoseAcknowledgementIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	key := store.Key{Kind: "count"}
	for name, test := range map[string]func(*testing.T, *Backend) (count int){
		"a swap": func(t *testing.T, b *Backend) int {
			must(t, storetest.Count(t.Context(), b, key))
			got, err := b.Get(t.Context(), key)
			must(t, err)
			return int(got.Value[0] - '0')
		},
		"a job": func(t *testing.T, b *Backend) int {
			must(t, b.Push(t.Context(), store.Job{Tenant: "a", Run: "r"}, nil, true))
			jobs, err := b.Len(t.Context(), "a")
			must(t, err)
			return jobs
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var drop atomic.Bool
			options := freshOptions()
			options.URL = lossyProxy(t, &drop)
			b := open(t, options)
			drop.Store(true)
			if count := test(t, b); count != 1 || drop.Load() {
				t.Errorf("it counts %d times; a loss is still to come: %t", count, drop.Load())
			}
		})
	}
}

// left lists the subjects of the stream of state, apart from counts and the index of erased runs.
func left(t *testing.T, b *Backend) []string {
	subjects, err := b.cells.subjects(t.Context(), ">")
	must(t, err)
	return slices.DeleteFunc(subjects, func(s string) bool { return strings.HasPrefix(s, "usage.") || strings.Contains(s, ".erased.") })
}

func TestNothingStaysOfLargeValuesThatAreGone(t *testing.T) {
	t.Parallel()
	b, ctx, large := open(t, freshOptions()), t.Context(), bytes.Repeat([]byte("secret"), 200_000)
	key := store.Key{Kind: "note"}
	revision, err := b.Swap(ctx, key, 0, large, store.Keep{})
	must(t, err)
	_, _ = b.Swap(ctx, key, 0, large, store.Keep{})
	revision, err = b.Swap(ctx, key, revision, large, store.Keep{})
	must(t, errors.Join(err, b.Delete(ctx, key, revision)))

	job := store.Job{Tenant: "a", Run: "r"}
	must(t, errors.Join(b.Push(ctx, job, large, true), b.Push(ctx, job, large, true)))
	delivery, err := b.Take(ctx, nil)
	must(t, err)
	must(t, delivery.Done(ctx))

	evidence := b.Journal("a").(evidence)
	artifact := journal.Artifact{Digest: "x", Body: func() ([]byte, error) { return large, nil }}
	must(t, evidence.Create(ctx, journal.Block{Run: "r", Seq: 1, Time: time.Now(), Payload: large}, artifact))
	before, err := evidence.Stored(ctx)
	must(t, errors.Join(err, b.flushUsage(), evidence.Erase(ctx, "r")))
	after, err := evidence.Stored(ctx)
	if before < 2*int64(len(large)) || after > 1000 || err != nil {
		t.Errorf("%d bytes were counted before the erasure, and %d after it (%v)", before, after, err)
	}
	if subjects := left(t, b); len(subjects) > 0 {
		t.Errorf("these are left: %q", subjects)
	}
}

func TestItemsAgreeWithAMap(t *testing.T) {
	t.Parallel()
	b, ctx, random := open(t, freshOptions()), t.Context(), rand.New(rand.NewPCG(8, 1))
	model, actors := map[string]string{}, b.actors
	var lease actor.Lease
	for version := int64(1); version <= 150; version++ {
		var err error
		if version%10 == 1 { // a new lease knows no segment
			lease, _, err = actors.Acquire(ctx, "a", "owner", time.Hour)
			must(t, err)
		}
		commit := actor.Commit{Record: actor.Record{Version: version, Program: fmt.Sprint(version / 60), Wake: time.UnixMilli(version / 3)}}
		commit.Body = func() ([]byte, error) { return []byte("program"), nil }
		for _, number := range random.Perm(40)[:random.IntN(5)] {
			key, value := fmt.Sprint("k", number), strings.Repeat("v", max(random.IntN(300)-100, 0))
			commit.Items = append(commit.Items, actor.Item{Key: key, Value: []byte(value)})
			if model[key] = value; value == "" {
				delete(model, key)
			}
		}
		must(t, actors.Commit(ctx, lease, commit))
		key := fmt.Sprint("k", random.IntN(40))
		value, err := actors.Get(ctx, lease, key)
		keys, unlisted := actors.Keys(ctx, lease, "", "", 99)
		must(t, errors.Join(err, unlisted))
		if string(value) != model[key] || !slices.Equal(keys, slices.Sorted(maps.Keys(model))) {
			t.Fatalf("after commit %d, %s is %q and the keys are %q", version, key, value, keys)
		}
	}
	if subjects := left(t, b); len(subjects) > 12 {
		t.Errorf("one actor takes %q", subjects)
	}
	must(t, actors.Delete(ctx, lease))
	if subjects := left(t, b); len(subjects) > 0 {
		t.Errorf("these are left: %q", subjects)
	}
}

func TestAnAlarmIsFoundAfterTheLastFullScan(t *testing.T) {
	t.Parallel()
	options, ctx := freshOptions(), t.Context()
	owner, poller := open(t, options).actors, open(t, options).actors
	lease, _, err := owner.Acquire(ctx, "a", "owner", time.Hour)
	must(t, err)
	for i, wake := range []time.Time{time.Now().Add(time.Hour), time.Now().Add(-time.Hour), {}, time.Now()} {
		commit := actor.Commit{Record: actor.Record{Version: int64(i + 1), Program: "p", Wake: wake}, Body: func() ([]byte, error) { return nil, nil }}
		must(t, owner.Commit(ctx, lease, commit))
		if due, err := poller.Due(ctx, time.Now()); len(due) != i%2 || err != nil {
			t.Errorf("with an alarm at %v, these are due: %q (%v)", wake, due, err)
		}
	}
}
