package effc_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
)

// gate answers the calls of a batch only when all have arrived. So a script that does not overlap its calls runs
// out of time, and no test needs a clock.
type gate struct {
	mutex   sync.Mutex
	waiting map[string][]chan struct{}
	seen    []string
}

type gateArgs struct {
	Batch string
	Size  int
	Value int
}

func (g *gate) pass(ctx context.Context, a gateArgs) (int, error) {
	opened := make(chan struct{})
	g.mutex.Lock()
	g.seen = append(g.seen, fmt.Sprint(a.Batch, a.Value))
	if g.waiting[a.Batch] = append(g.waiting[a.Batch], opened); len(g.waiting[a.Batch]) == a.Size {
		for _, each := range g.waiting[a.Batch] {
			close(each)
		}
		delete(g.waiting, a.Batch)
	}
	g.mutex.Unlock()
	select {
	case <-opened:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if a.Value < 0 {
		return 0, errors.New("negative")
	}
	return a.Value, nil
}

func runBehindGate(t *testing.T, script string) (result *effc.Result, seen []string, err error) {
	t.Helper()
	g := &gate{waiting: map[string][]chan struct{}{}}
	host := newHost(t, effc.WithHandlers(effc.Effect("gate", effc.Op("pass", g.pass, effc.ReadOnly()))))
	result, err = compile(t, host, "@import(\"gate\")\neffect Ask { fun number(): Int }\n"+script).Run(t.Context(), nil)
	return result, slices.Sorted(slices.Values(g.seen)), err
}

func TestTasksOverlap(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"parallelMap keeps order":  {`(1..6).parallelMap(limit = 3) { gate.pass("a", 3, it) * 2 }`, "[2,4,6,8,10,12]"},
		"more than fit in flight":  {`(1..1000).map { async { gate.pass("a", 2, it) } }.awaitAll().sum()`, "500500"},
		"later calls overlap too":  {`val (a, b) = (1..2).map { async { gate.pass("a", 2, it) + gate.pass("b", 2, 10) } }; a.await() + b.await()`, "23"},
		"a task awaits another":    {`val a = async { gate.pass("a", 2, 1) }; async { gate.pass("a", 2, 2) + a.await() + gate.pass("b", 1, 4) }.await()`, "7"},
		"through a sequence":       {`(1..2).parallelMap { n -> sequence { yield(gate.pass("a", 2, n)); yield(0) }.toList() }`, "[[1,0],[2,0]]"},
		"a failure can be caught":  {`try { async { gate.pass("a", 1, -1) }.await() } catch (e: HostError) { 7 }`, "7"},
		"a handler outside a task": {`handle { (1..2).parallelMap { gate.pass("a", 2, it) + Ask.number() } } with Ask { number() -> resume(10) + 0 }`, "[11,12,0,0]"},
		"nested, with a handler between": {`(1..2).parallelMap { n ->
			handle { (1..2).parallelMap { gate.pass("a", 4, it) + gate.pass("b", 4, Ask.number()) } } with Ask { number() -> resume(10 * n) }
		}`, "[[11,12],[21,22]]"},
		"each under its own handlers": {`val outer = handle { async { gate.pass("a", 2, 0) + Ask.number() } } with Ask { number() -> resume(1) }
			val inner = handle { async { gate.pass("a", 2, 0) + Ask.number() }.await() } with Ask { number() -> resume(20) }
			inner + handle { outer.await() } with Ask { number() -> resume(300) }`, "320"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if result, _, err := runBehindGate(t, c.script); err != nil || string(result.Value) != c.want {
				t.Errorf("got %s, %v; want %s", result.Value, err, c.want)
			}
		})
	}
}

func TestNoTaskIsLost(t *testing.T) {
	for name, c := range map[string]struct{ script, failure, calls string }{
		"one that is not awaited ends": {`async { gate.pass("a", 1, 1); gate.pass("b", 1, 2) }; Unit`, "", "a1 b2"},
		"its failure is the script's":  {`async { gate.pass("a", 1, -1) }; Unit`, "negative", "a-1"},
		"one that cannot go on says so": {
			`handle { async { gate.pass("a", 1, 1); Ask.number() }; Unit } with Ask { number() -> resume(1) }`, "never awaited", "a1"},
		"one that awaits itself says so": {
			`var me: Deferred<Int>? = null; me = async { gate.pass("a", 1, 1) + me!!.await() }; me!!.await()`, "can never end", "a1"},
		"parallelMap starts nothing after a failure": {
			`(1..9).parallelMap(limit = 2) { if (it == 2) error("second") else gate.pass("a", 1, it) + gate.pass("b", 1, it) }`, "second", "a1 b1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, seen, err := runBehindGate(t, c.script)
			if (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) || strings.Join(seen, " ") != c.calls {
				t.Errorf("got %v after %q; want %q after %q", err, seen, c.failure, c.calls)
			}
		})
	}
}
