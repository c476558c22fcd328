// Package storetest checks that a journal.Store keeps its promises.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc/journal"
)

// Fresh makes an empty store, and returns a way to connect to it. Each connection stands for another process.
type Fresh func(t *testing.T) (connect func() journal.Store)

// Run runs the suite.
func Run(t *testing.T, fresh Fresh) {
	for name, test := range map[string]func(*testing.T, func() journal.Store){
		"blocks come back as they were": blocksComeBack,
		"only the next block is taken":  onlyTheNextBlock,
		"one of many racers wins":       oneRacerWins,
		"runs are found by time":        runsByTime,
		"an artifact is kept once":      artifactOnce,
		"erasure leaves the facts":      erasure,
		"what is missing is not found":  missing,
	} {
		t.Run(name, func(t *testing.T) { test(t, fresh(t)) })
	}
}

func hour(n int64) time.Time {
	return time.UnixMicro(1_900_000_000_000_000 + n*time.Hour.Microseconds())
}

func block(run string, seq, at int64) journal.Block {
	field := func(name string) []byte { return fmt.Appendf(nil, "\x00\xff%s of %s %d", name, run, seq) }
	return journal.Block{
		Run: run, Seq: seq, Time: hour(at),
		Facts: field("facts"), Payload: field("payload"), Digest: field("digest"), Hash: field("hash"), Seal: field("seal"),
	}
}

func artifact(digest string) journal.Artifact {
	return journal.Artifact{Digest: digest, Body: func() ([]byte, error) { return []byte("body of " + digest), nil }}
}

func want(t *testing.T, got, wanted error) {
	t.Helper()
	if !errors.Is(got, wanted) {
		t.Fatalf("got the error %v, want %v", got, wanted)
	}
}

// wantBlocks minds only the last block's seal.
func wantBlocks(t *testing.T, store journal.Store, after int64, payloads bool, wanted ...journal.Block) {
	t.Helper()
	got, err := store.Blocks(t.Context(), wanted[0].Run, after, payloads)
	want(t, err, nil)
	if len(got) != len(wanted) {
		t.Fatalf("got %d blocks, want %d", len(got), len(wanted))
	}
	for i, b := range got {
		if i < len(got)-1 {
			b.Seal = wanted[i].Seal
		}
		if len(b.Payload) == 0 {
			b.Payload = nil
		}
		if b.Time = time.UnixMicro(b.Time.UnixMicro()); !reflect.DeepEqual(b, wanted[i]) {
			t.Errorf("block %d of %s has changed", b.Seq, b.Run)
		}
	}
}

func bare(b journal.Block) journal.Block {
	b.Payload = nil
	return b
}

func blocksComeBack(t *testing.T, connect func() journal.Store) {
	store, first, large, last := connect(), block("a", 1, 0), block("a", 2, 1), block("a", 3, 2)
	large.Payload = bytes.Repeat([]byte("0123456789abcdef"), 3<<16)
	want(t, store.Create(t.Context(), first, artifact("x")), nil)
	want(t, store.Create(t.Context(), block("b", 1, 0), artifact("x")), nil)
	want(t, store.Append(t.Context(), large, journal.Committed), nil)
	want(t, store.Append(t.Context(), last, journal.Durable), nil)
	other := connect()
	wantBlocks(t, other, 0, true, first, large, last)
	wantBlocks(t, other, 1, false, bare(large), bare(last))
	if none, err := other.Blocks(t.Context(), "a", 3, true); len(none) > 0 || err != nil {
		t.Errorf("after the last block come %d more, and %v", len(none), err)
	}
}

func onlyTheNextBlock(t *testing.T, connect func() journal.Store) {
	store := connect()
	want(t, store.Create(t.Context(), block("a", 1, 0), artifact("x")), nil)
	want(t, store.Create(t.Context(), block("a", 1, 5), artifact("y")), journal.ErrConflict)
	for _, wrong := range []journal.Block{block("a", 1, 5), block("a", 3, 5), block("b", 2, 5)} {
		want(t, store.Append(t.Context(), wrong, journal.Committed), journal.ErrConflict)
	}
	wantBlocks(t, store, 0, true, block("a", 1, 0))
}

func oneRacerWins(t *testing.T, connect func() journal.Store) {
	stores := []journal.Store{connect(), connect(), connect()}
	for seq := int64(1); seq <= 5; seq++ {
		results := make([]error, 2*len(stores))
		var racers sync.WaitGroup
		for i := range results {
			racers.Go(func() {
				if store, b := stores[i/2], block("a", seq, int64(i)); seq == 1 {
					results[i] = store.Create(t.Context(), b, artifact("x"))
				} else {
					results[i] = store.Append(t.Context(), b, journal.Committed)
				}
			})
		}
		racers.Wait()
		winner := slices.Index(results, nil)
		for i, err := range results {
			if i != winner {
				want(t, err, journal.ErrConflict)
			}
		}
		wantBlocks(t, stores[0], seq-1, true, block("a", seq, int64(winner)))
	}
}

func wantNames(t *testing.T, got []string, err error, wanted ...string) {
	t.Helper()
	if err != nil || !slices.Equal(got, wanted) {
		t.Errorf("got %v and %v, want %v", got, err, wanted)
	}
}

func runsByTime(t *testing.T, connect func() journal.Store) {
	store := connect()
	for at, run := range []string{"b", "c", "a"} {
		want(t, store.Create(t.Context(), block(run, 1, int64(at)), artifact("x")), nil)
	}
	want(t, store.Append(t.Context(), block("b", 2, 9), journal.Committed), nil)
	names, err := store.Runs(t.Context(), time.Time{}, time.Time{})
	wantNames(t, names, err, "a", "c", "b")
	names, err = store.Runs(t.Context(), hour(1), hour(2))
	wantNames(t, names, err, "c")
	names, err = store.Idle(t.Context(), hour(2))
	wantNames(t, names, err, "c")
}

func artifactOnce(t *testing.T, connect func() journal.Store) {
	store, broken := connect(), errors.New("no body")
	unavailable := journal.Artifact{Digest: "x", Body: func() ([]byte, error) { return nil, broken }}
	want(t, store.Create(t.Context(), block("a", 1, 0), unavailable), broken)
	want(t, store.Create(t.Context(), block("a", 1, 0), artifact("x")), nil)
	want(t, connect().Create(t.Context(), block("b", 1, 0), unavailable), nil)
	if body, err := store.Artifact(t.Context(), "x"); string(body) != "body of x" {
		t.Errorf("got %q and %v", body, err)
	}
}

func erasure(t *testing.T, connect func() journal.Store) {
	store := connect()
	for _, run := range []string{"a", "b"} {
		want(t, store.Create(t.Context(), block(run, 1, 0), artifact("x")), nil)
	}
	want(t, store.Erase(t.Context(), "a"), nil)
	wantBlocks(t, store, 0, true, bare(block("a", 1, 0)))
	wantBlocks(t, store, 0, true, block("b", 1, 0))
	names, err := store.Idle(t.Context(), hour(1))
	wantNames(t, names, err, "b")
	_, err = store.Artifact(t.Context(), "x")
	want(t, err, nil)

	want(t, store.Erase(t.Context(), "a", "b"), nil)
	_, err = store.Artifact(t.Context(), "x")
	want(t, err, journal.ErrNotFound)

	// What a run adds after its erasure must expire too.
	want(t, store.Append(t.Context(), block("a", 2, 0), journal.Committed), nil)
	names, err = store.Idle(t.Context(), hour(1))
	wantNames(t, names, err, "a")
}

func missing(t *testing.T, connect func() journal.Store) {
	store := connect()
	_, err := store.Blocks(t.Context(), "' OR 1 --.*", 0, true)
	want(t, err, journal.ErrNotFound)
	_, err = store.Artifact(t.Context(), "x")
	want(t, err, journal.ErrNotFound)
	want(t, store.Erase(t.Context(), "a"), journal.ErrNotFound)
}
