// Package storetest checks that a store.Backend keeps its promises.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc/actor"
	actortest "github.com/effc/effc/actor/storetest"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
	journaltest "github.com/effc/effc/journal/storetest"
)

// Lease is the one that the backends must have.
const Lease = time.Second

// Fresh makes an empty backend, and returns a way to connect to it.
type Fresh func(t *testing.T) (connect func() store.Backend)

// odd has what a subject or a pattern might take for its own.
const odd = "ü *.>%_ 'a'\n"

// Run runs the suite, and those of the stores that a backend holds.
func Run(t *testing.T, fresh Fresh) {
	for name, test := range map[string]func(suite){
		"a record changes only from its revision": suite.records,
		"racers each count once":                  suite.racers,
		"a record expires":                        suite.expiry,
		"a job comes until it is done":            suite.jobs,
		"signals and requests arrive":             suite.peers,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			connect := fresh(t)
			test(suite{t, ctx, connect(), connect()})
		})
	}
	t.Run("actors", func(t *testing.T) {
		t.Parallel()
		actortest.Run(t, func(t *testing.T) func() actor.Store {
			connect := fresh(t)
			return func() actor.Store { return connect().Actors() }
		})
	})
	t.Run("journal", func(t *testing.T) {
		t.Parallel()
		journaltest.Run(t, func(t *testing.T) func() journal.Store {
			connect := fresh(t)
			return func() journal.Store { return connect().Journal(odd) }
		})
	})
}

type suite struct {
	*testing.T
	ctx        context.Context
	one, other store.Backend
}

func (s suite) wantError(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("the error is %v, and not %v", err, want)
	}
}

func (s suite) check(holds bool, format string, args ...any) {
	s.Helper()
	if !holds {
		s.Fatalf(format, args...)
	}
}

func large(seed byte) []byte { return bytes.Repeat([]byte{seed, 0, 0xff}, 500_000) }

func (s suite) records() {
	key, revision := store.Key{Kind: "note", Tenant: odd, Name: odd}, int64(0)
	for _, value := range [][]byte{large(1), large(2), []byte("small"), nil, large(3)} {
		next, err := s.one.Swap(s.ctx, key, revision, value, store.Keep{Durable: revision == 0})
		s.wantError(err, nil)
		_, err = s.other.Swap(s.ctx, key, revision, large(9), store.Keep{})
		s.wantError(err, store.ErrChanged)
		s.wantError(s.other.Delete(s.ctx, key, revision), nil)
		got, err := s.other.Get(s.ctx, key)
		s.wantError(err, nil)
		s.check(next > revision && got.Revision == next && bytes.Equal(got.Value, value), "after revision %d came %d, and %d was read", revision, next, got.Revision)
		revision = next
	}
	for tenant, want := range map[string][]string{odd: {odd}, "*": nil, "": nil} {
		names, err := s.other.Names(s.ctx, key.Kind, tenant)
		s.check(slices.Equal(names, want) && err == nil, "%q has %q (%v)", tenant, names, err)
	}
	s.wantError(s.other.Delete(s.ctx, key, revision), nil)
	_, err := s.one.Get(s.ctx, key)
	s.wantError(err, store.ErrNotFound)
}

// Count adds one to a record, and starts again if that has changed meanwhile.
func Count(ctx context.Context, records store.Records, key store.Key) error {
	for {
		got, err := records.Get(ctx, key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		count, _ := strconv.Atoi(string(got.Value)) // none is zero
		if _, err := records.Swap(ctx, key, got.Revision, fmt.Append(nil, count+1), store.Keep{}); !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
}

func (s suite) racers() {
	key, errs := store.Key{Kind: "count"}, make([]error, 12)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { errs[i] = Count(s.ctx, []store.Backend{s.one, s.other}[i%2], key) })
	}
	racers.Wait()
	got, err := s.one.Get(s.ctx, key)
	s.wantError(errors.Join(errors.Join(errs...), err), nil)
	s.check(string(got.Value) == "12", "the count is %s", got.Value)
}

func (s suite) expiry() {
	brief, renewed := store.Key{Kind: "note", Name: "brief"}, store.Key{Kind: "note", Name: "renewed"}
	revision, err := s.one.Swap(s.ctx, renewed, 0, nil, store.Keep{For: time.Hour})
	s.wantError(err, nil)
	_, err = s.one.Swap(s.ctx, renewed, revision, nil, store.Keep{})
	s.wantError(err, nil)
	for _, err = s.one.Swap(s.ctx, brief, 0, nil, store.Keep{For: time.Second}); err == nil && s.ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		_, err = s.other.Get(s.ctx, brief)
	}
	s.wantError(err, store.ErrNotFound)
	names, err := s.other.Names(s.ctx, "note", "")
	s.check(slices.Equal(names, []string{"renewed"}) && err == nil, "there are %q (%v)", names, err)
	_, err = s.other.Swap(s.ctx, brief, 0, nil, store.Keep{})
	s.wantError(err, nil)
}

func (s suite) jobs() {
	job := store.Job{Tenant: odd, Run: "r", Class: store.Background, Revision: 7}
	s.wantError(errors.Join(s.one.Push(s.ctx, job, large(1), true), s.other.Push(s.ctx, job, large(1), false)), nil)
	for tenant, want := range map[string]int{odd: 1, "": 1, "*": 0} {
		jobs, err := s.other.Len(s.ctx, tenant)
		s.check(jobs == want && err == nil, "%q has %d jobs (%v)", tenant, jobs, err)
	}
	var last store.Turn
	for _, end := range []func(store.Delivery) error{
		func(d store.Delivery) error { return d.Later(s.ctx, time.Millisecond) },
		func(d store.Delivery) error { return d.Extend(s.ctx) }, // and then the lease lapses
		func(d store.Delivery) error { return d.Done(s.ctx) },
	} {
		d, err := s.other.Take(s.ctx, nil)
		s.wantError(err, nil)
		order, err := d.Order(s.ctx)
		s.wantError(err, nil)
		s.check(d.Job() == job && bytes.Equal(order, large(1)), "the job has become %+v", d.Job())
		s.check(d.Turn().Count > last.Count && (last.Job == 0 || last.Job == d.Turn().Job), "%+v follows %+v", d.Turn(), last)
		last = d.Turn()
		s.wantError(end(d), nil)
	}
	for jobs := 1; jobs > 0; time.Sleep(time.Millisecond) {
		var err error
		jobs, err = s.one.Len(s.ctx, "")
		s.wantError(errors.Join(err, s.ctx.Err()), nil)
	}
}

func (s suite) peers() {
	_, err := s.one.Ask(s.ctx, odd, nil)
	s.wantError(err, store.ErrNoPeer)
	signalled, unwatch := s.one.Watch(odd)
	defer unwatch()
	stop, err := s.other.Listen(odd, func(request []byte) []byte {
		s.other.Signal(odd)
		return append(request, '!')
	})
	s.wantError(err, nil)
	defer stop()
	answer, err := s.one.Ask(s.ctx, odd, large(1))
	s.wantError(err, nil)
	s.check(bytes.Equal(answer, append(large(1), '!')), "the answer has %d bytes", len(answer))
	select {
	case <-signalled:
	case <-s.ctx.Done():
		s.Fatal("no signal came")
	}
}
