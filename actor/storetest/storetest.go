// Package storetest checks that an actor.Store keeps its promises.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/actor"
)

// Fresh makes an empty store, and returns a way to connect to it. Each connection stands for another process.
type Fresh func(t *testing.T) (connect func() actor.Store)

// Run runs the suite.
func Run(t *testing.T, fresh Fresh) {
	for name, test := range map[string]func(suite){
		"a commit comes back as it was":     suite.commitsComeBack,
		"a lease keeps others out":          suite.leases,
		"a former owner changes nothing":    suite.fencing,
		"only the next version is taken":    suite.versions,
		"one of many racers wins":           suite.racers,
		"keys are listed in order":          suite.keys,
		"an inbox is in order, and bounded": suite.inbox,
		"what is due is found":              suite.due,
		"deleting leaves nothing":           suite.deletion,
		"large things fit":                  suite.sizes,
	} {
		t.Run(name, func(t *testing.T) {
			connect := fresh(t)
			test(suite{t, connect, connect(), connect()})
		})
	}
}

// odd has what a subject, a path or a pattern might take for its own.
const odd = "tenant/ü *.>%_ 'a'"

// suite has two connections to one store.
type suite struct {
	*testing.T
	connect    func() actor.Store
	one, other actor.Store
}

func (s suite) expect(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s suite) equal(got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Fatalf("got %.300v, want %.300v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (s suite) acquire(store actor.Store, name, owner string, term time.Duration) actor.Lease {
	s.Helper()
	lease, _, err := store.Acquire(s.Context(), name, owner, term)
	s.expect(err, nil)
	return lease
}

// change takes keys and values in turn.
func change(version int64, items ...string) actor.Commit {
	commit := actor.Commit{Record: actor.Record{Version: version, Program: "scope/sha256:1", Data: fmt.Appendf(nil, "\x00\xffdata %d", version)}}
	if version == 1 {
		commit.Body = func() ([]byte, error) { return []byte("program"), nil }
	}
	for pair := range slices.Chunk(items, 2) {
		commit.Items = append(commit.Items, actor.Item{Key: pair[0], Value: []byte(pair[1])})
	}
	return commit
}

func (s suite) create(name string, items ...string) actor.Lease {
	s.Helper()
	lease := s.acquire(s.one, name, "one", time.Hour)
	s.expect(s.one.Commit(s.Context(), lease, change(1, items...)), nil)
	return lease
}

// move hands an actor to the other connection.
func (s suite) move(lease actor.Lease) actor.Lease {
	s.Helper()
	s.expect(s.one.Release(s.Context(), lease), nil)
	return s.acquire(s.other, lease.Actor, "other", time.Hour)
}

func (s suite) item(store actor.Store, lease actor.Lease, key string) string {
	s.Helper()
	value, err := store.Get(s.Context(), lease, key)
	s.expect(err, nil)
	return string(value)
}

func (s suite) version(name string) int64 {
	s.Helper()
	record, err := s.connect().Read(s.Context(), name)
	s.expect(err, nil)
	return record.Version
}

func (s suite) commitsComeBack() {
	ctx := s.Context()
	_, err := s.other.Read(ctx, odd)
	s.expect(err, actor.ErrNotFound)
	_, err = s.other.Program(ctx, change(1).Program)
	s.expect(err, actor.ErrNotFound)
	lease := s.create(odd, odd, "1", "gone", "2", "kept", "\x00\xff")
	second := change(2, odd, "3", "gone", "", "never", "")
	second.Wake = time.UnixMilli(4_000_000_000_123)
	s.expect(s.one.Commit(ctx, lease, second), nil)
	s.equal(s.item(s.one, lease, odd), "3")

	read, err := s.other.Read(ctx, odd)
	s.expect(err, nil)
	s.expect(s.one.Release(ctx, lease), nil)
	lease, acquired, err := s.other.Acquire(ctx, odd, "other", time.Hour)
	s.expect(err, nil)
	for _, got := range []actor.Record{read, acquired} {
		s.equal([]any{got.Version, got.Program, got.Data, got.Wake.UnixMilli()}, []any{second.Version, second.Program, second.Data, second.Wake.UnixMilli()})
	}
	s.equal([]string{s.item(s.other, lease, odd), s.item(s.other, lease, "gone"), s.item(s.other, lease, "kept")}, []string{"3", "", "\x00\xff"})
	body, err := s.other.Program(ctx, second.Program)
	s.expect(err, nil)
	s.equal(string(body), "program")
}

func (s suite) leases() {
	ctx := s.Context()
	first := s.acquire(s.one, odd, "one", time.Millisecond)
	s.expect(s.one.Renew(ctx, first, time.Hour), nil)
	time.Sleep(5 * time.Millisecond)
	_, _, err := s.other.Acquire(ctx, odd, "other", time.Hour)
	if owned, ok := errors.AsType[*actor.OwnedError](err); !ok || owned.Owner != "one" || owned.Actor != odd {
		s.Fatalf("got %v, want the owner's name", err)
	}
	again := s.acquire(s.one, odd, "one", time.Hour)
	s.expect(s.one.Renew(ctx, first, time.Hour), actor.ErrFenced)
	s.expect(s.one.Release(ctx, first), nil)
	s.expect(s.one.Renew(ctx, again, time.Hour), nil)
	moved := s.move(again)
	s.equal(0 < first.Epoch && first.Epoch < again.Epoch && again.Epoch < moved.Epoch, true)
	_, err = s.one.Read(ctx, odd)
	s.expect(err, actor.ErrNotFound)
}

func (s suite) fencing() {
	ctx := s.Context()
	lapsed := s.acquire(s.one, "a", "one", time.Millisecond)
	time.Sleep(5 * time.Millisecond)
	s.expect(s.one.Commit(ctx, lapsed, change(1, "k", "old")), nil)
	next := s.acquire(s.other, "a", "other", time.Hour)
	s.expect(s.one.Commit(ctx, lapsed, change(2, "k", "stale")), actor.ErrFenced)
	s.expect(s.one.Renew(ctx, lapsed, time.Hour), actor.ErrFenced)
	s.expect(s.one.Delete(ctx, lapsed), actor.ErrFenced)
	s.expect(s.one.Release(ctx, lapsed), nil)
	s.equal(s.item(s.other, next, "k"), "old")
	s.expect(s.other.Commit(ctx, next, change(2)), nil)
	s.expect(s.other.Release(ctx, next), nil)
	s.expect(s.other.Commit(ctx, next, change(3)), actor.ErrFenced)
	s.equal(s.version("a"), int64(2))
}

func (s suite) versions() {
	lease := s.create("a", "k", "first")
	for _, version := range []int64{1, 3} {
		s.expect(s.one.Commit(s.Context(), lease, change(version, "k", "wrong")), actor.ErrFenced)
	}
	broken := change(2, "k", "wrong")
	broken.Program, broken.Body = "sha256:2", func() ([]byte, error) { return nil, errors.ErrUnsupported }
	s.expect(s.one.Commit(s.Context(), lease, broken), errors.ErrUnsupported)
	s.equal(s.item(s.other, s.move(lease), "k"), "first")
	s.equal(s.version("a"), int64(1))
}

func (s suite) racers() {
	s.expect(s.one.Release(s.Context(), s.create("a")), nil)
	var winners atomic.Int64
	var racers sync.WaitGroup
	for i := range 6 {
		store := s.connect()
		racers.Go(func() {
			switch _, _, err := store.Acquire(s.Context(), "a", fmt.Sprint("racer ", i), time.Hour); {
			case err == nil:
				winners.Add(1)
			case !errors.As(err, new(*actor.OwnedError)):
				s.Error(err)
			}
		})
	}
	racers.Wait()
	s.equal(winners.Load(), int64(1))
}

func (s suite) keys() {
	all := []string{"a", "a b", "a.b", "a/1", "a/2", "a/é", "a/😀", "b", "b*"}
	var items []string
	for _, key := range slices.Backward(all) {
		items = append(items, key, "x")
		s.create(key)
	}
	lease := s.create("z", append(items, "a/0", "x")...)
	s.expect(s.one.Commit(s.Context(), lease, change(2, "a/0", "")), nil)
	lease = s.move(lease)
	for _, c := range []struct {
		prefix, after string
		limit         int
		want          []string
	}{{"", "", 9, all}, {"a/", "", 9, all[3:7]}, {"a/", "a/1", 2, all[4:6]}, {"b", "a", 9, all[7:]}, {"a", "c", 9, nil}} {
		keys, err := s.other.Keys(s.Context(), lease, c.prefix, c.after, c.limit)
		s.expect(err, nil)
		names, err := s.other.Names(s.Context(), c.prefix, c.after, c.limit)
		s.expect(err, nil)
		s.equal([]string{strings.Join(keys, "|"), strings.Join(names, "|")}, slices.Repeat([]string{strings.Join(c.want, "|")}, 2))
	}
}

func (s suite) inbox() {
	ctx := s.Context()
	s.expect(s.other.Post(ctx, odd, []byte("early")), actor.ErrNotFound)
	s.create(odd)
	for i := range actor.MaxInbox {
		s.expect(s.other.Post(ctx, odd, fmt.Append(nil, i)), nil)
	}
	s.expect(s.other.Post(ctx, odd, []byte("late")), actor.ErrInboxFull)
	for _, want := range []string{"0 1", "1 2"} {
		oldest, err := s.one.Inbox(ctx, odd, 2)
		s.expect(err, nil)
		s.equal(len(oldest), 2)
		s.equal(fmt.Sprintf("%s %s", oldest[0].Body, oldest[1].Body), want)
		s.expect(s.one.Remove(ctx, odd, oldest[0].ID), nil)
		s.expect(s.one.Remove(ctx, odd, oldest[0].ID), nil)
	}
	s.expect(s.other.Post(ctx, odd, []byte("now there is room")), nil)
}

func (s suite) isDue(name string, at time.Time) bool {
	s.Helper()
	names, err := s.other.Due(s.Context(), at)
	s.expect(err, nil)
	return slices.Contains(names, name)
}

func (s suite) due() {
	at := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	alarm := change(2)
	alarm.Wake = at
	s.expect(s.one.Commit(s.Context(), s.create(odd), alarm), nil)
	s.create("posted")
	s.expect(s.one.Post(s.Context(), "posted", []byte("hello")), nil)
	s.equal([]bool{s.isDue(odd, at), s.isDue(odd, at.Add(time.Hour)), s.isDue("posted", time.Now())}, []bool{true, true, true})
}

func (s suite) deletion() {
	ctx := s.Context()
	lease, neighbour := s.create("a", "k", "v"), s.create("ab", "k", "theirs")
	s.expect(s.one.Post(ctx, "a", []byte("unread")), nil)
	s.expect(s.one.Delete(ctx, lease), nil)
	s.expect(s.one.Commit(ctx, lease, change(1)), actor.ErrFenced)
	_, err := s.other.Read(ctx, "a")
	s.expect(err, actor.ErrNotFound)
	names, err := s.other.Names(ctx, "", "", 9)
	s.expect(err, nil)
	s.equal(names, []string{"ab"})

	anew, record, err := s.other.Acquire(ctx, "a", "other", time.Hour)
	s.expect(err, nil)
	s.equal([]any{record.Version, anew.Epoch > lease.Epoch}, []any{int64(0), true})
	s.expect(s.other.Commit(ctx, anew, change(1)), nil)
	messages, err := s.other.Inbox(ctx, "a", 9)
	s.expect(err, nil)
	s.equal([]any{s.item(s.other, anew, "k"), len(messages), s.item(s.one, neighbour, "k")}, []any{"", 0, "theirs"})
}

func (s suite) sizes() {
	ctx, name := s.Context(), strings.Repeat("é", actor.MaxName/2)
	s.equal(s.one.MaxCommit() >= actor.LeastCommit, true)
	program := bytes.Repeat([]byte("binary\x00"), 400_000)
	commit := change(1, name, strings.Repeat("v", actor.LeastCommit/2))
	commit.Body = func() ([]byte, error) { return program, nil }
	commit.Data = append(commit.Data, bytes.Repeat([]byte{0xff}, actor.LeastCommit-commit.Size())...)
	lease := s.acquire(s.one, name, "one", time.Hour)
	s.expect(s.one.Commit(ctx, lease, commit), nil)
	s.expect(s.one.Post(ctx, name, commit.Data[:actor.MaxMessage]), nil)

	record, err := s.other.Read(ctx, name)
	s.expect(err, nil)
	body, err := s.other.Program(ctx, commit.Program)
	s.expect(err, nil)
	s.equal([]any{record.Data, body, s.item(s.other, s.move(lease), name)}, []any{commit.Data, program, string(commit.Items[0].Value)})
}
