package effc_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/census"
	"github.com/effc/effc/runner"
)

func takeCensus(t *testing.T, temporary string) census.Counts {
	t.Helper()
	counts, err := census.Take(temporary)
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func wantSettled(t *testing.T, temporary string, before census.Counts) {
	t.Helper()
	if after, err := census.Settle(temporary, before); err != nil || !after.Within(before) {
		t.Errorf("the counts went from %+v to %+v: %v", before, after, err)
	}
}

func TestIdleScopesAreCheap(t *testing.T) {
	const scopes, mostBytes = 1000, 16 << 10
	dir := t.TempDir()
	host := storeHost(t, dir, journalsIn(dir))
	before, heap := takeCensus(t, dir), census.Heap()
	for i := range scopes {
		scopeOf(t, host, fmt.Sprint("tenant-", i), effc.Quota{Runs: 2, Storage: 1 << 20})
	}
	wantSettled(t, dir, before)
	each := (census.Heap() - heap) / scopes
	if t.Logf("a scope takes %d bytes", each); each > mostBytes {
		t.Fail()
	}
}

func TestManyRunsLeaveNothingBehind(t *testing.T) {
	const runs, mostBytes = 200, 512
	temporary, err := os.MkdirTemp("/tmp", "runs") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temporary)
	t.Setenv("TMPDIR", temporary)
	var cancel context.CancelFunc
	host := newHost(t, effc.WithPools(effc.Pools{Idle: 50 * time.Millisecond}), effc.WithBudget(func(b *effc.Budget) { b.Fuel = 10_000 }),
		turnstile(func(context.Context, int64) { cancel() }))
	program := compile(t, scopeOf(t, host, "tenant", effc.Quota{Priority: effc.PriorityHigh}), `@import("gate")
		fun main(n: Int) { if (n == 0) error("thrown"); while (n == 1) gate.pass(0); while (n == 2) {} }`)
	runMany := func(runs int) {
		for i := range runs {
			ctx, stop := context.WithCancel(t.Context())
			cancel = stop
			result, err := program.Run(ctx, map[string]int{"n": i % 5})
			if stop(); result.Status != []effc.Status{effc.StatusFailed, effc.StatusCancelled, effc.StatusExhausted, effc.StatusOK}[min(i%5, 3)] {
				t.Fatalf("run %d: %v", i, err)
			}
		}
	}
	runMany(1) // which is cold, and starts the thread that stays
	before := takeCensus(t, temporary)
	runMany(runs / 4)
	if err := program.Warm(t.Context(), effc.DefaultPerProgram); err != nil {
		t.Fatal(err)
	}
	wantSettled(t, temporary, before)
	heap := census.Heap()
	runMany(runs)
	wantSettled(t, temporary, before)
	if growth := census.Heap() - heap; growth > runs*mostBytes || host.PoolUsage().Hits == 0 {
		t.Errorf("the heap grew by %d bytes, and the pools' figures are %+v", growth, host.PoolUsage())
	}
}

func TestAScopesPriorityReachesItsScriptsAndGosTools(t *testing.T) {
	own, err := unix.SchedGetAttr(0, 0)
	if err != nil || own.Policy != unix.SCHED_NORMAL || own.Nice == 19 {
		t.Skip("the test cannot be told from a lower class:", err)
	}
	lowered := map[string]bool{}
	look := func() {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				var pid int
				_, _ = fmt.Sscan(child, &pid)
				name, _ := os.ReadFile("/proc/" + child + "/comm")
				if attributes, err := unix.SchedGetAttr(pid, 0); err == nil && attributes.Nice > own.Nice {
					lowered[strings.TrimSpace(string(name))] = true
				}
			}
		}
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("this kernel does not list children:", err)
	}
	scope := scopeOf(t, newHost(t, turnstile(func(context.Context, int64) { look() })), "tenant", effc.Quota{})
	compiled := make(chan struct{})
	var program *effc.Program
	go func() {
		defer close(compiled)
		program, err = scope.Compile(t.Context(), t.TempDir(), []byte(passGate))
	}()
	for waiting := true; waiting; look() {
		select {
		case <-compiled:
			waiting = false
		case <-time.After(time.Millisecond):
		}
	}
	if err == nil {
		_, err = program.Run(t.Context(), nil)
	}
	if err != nil || !lowered["effc-script"] || !lowered["compile"] && !lowered["link"] {
		t.Errorf("the lowered processes were %v: %v", lowered, err)
	}
}

// lax is a launcher that promises nothing.
type lax struct{ effc.Launcher }

func (lax) Confinement() (effects.Confinement, []string) { return effects.OwnProcess, nil }

func TestARequiredConfinementFailsClosed(t *testing.T) {
	o := newOffice(t)
	requiring := func(level string) effc.Option { return withContract(t, "allow: {post.send: {}}\nconfinement: "+level) }
	host := o.host(t, "{}", journalsIn(t.TempDir()), effc.WithLauncher(lax{runner.Plain()}))
	_, err := compile(t, host, postEach).Run(t.Context(), addressed("run"), requiring("sandbox"))
	wantError(t, err, effc.StatusUnverified, "requires the confinement `sandbox`, and this host gives only `process`")
	strict := scopeOf(t, host, "strict", effc.Quota{}, requiring("sandbox"))
	_, err = compile(t, strict, postEach).Run(t.Context(), addressed("scope"), requiring("process"))
	wantError(t, err, effc.StatusUnverified, "`sandbox`")
	program := compile(t, o.host(t, "{}"), postEach)
	_, err = program.Run(t.Context(), addressed("cgroup"), requiring("cgroup"))
	wantError(t, err, effc.StatusUnverified, "`cgroup`")
	o.wantLetters(t)
	_, err = effc.ParseContract("c.yaml", []byte("confinement: jail"))
	wantError(t, err, effc.StatusInvalid, "c.yaml:1:14: error: there is no level of confinement \"jail\"")

	for _, level := range []string{"sandbox", "namespaces"} {
		result, err := program.Run(t.Context(), addressed(), requiring(level))
		if err != nil && strings.Contains(err.Error(), "does not let the user make namespaces") {
			t.Skip(err)
		}
		run, err := o.host(t, "{}").Journal().Read(t.Context(), ends(t, effc.StatusOK, "")(result, err).RunID)
		if err != nil || !strings.HasPrefix(run.Start().Confinement[0], "level "+level) {
			t.Errorf("the evidence has %+v: %v", run, err)
		}
	}
}
