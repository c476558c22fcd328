//go:build unix

package recovery

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

var full = flag.Bool("full", false, "kill the host at every step, and at 500 random moments")

const (
	writes = 20
	script = `@import("bank")
var total = 0
for (n in 1..12) { println("$n of ${bank.count() >= 0}"); total += bank.pay(n) }
total + (13..20).toList().parallelMap(limit = 4) { bank.pay(it) }.sum()`
)

// The variables that make this test's binary a host.
const (
	bankVariable = "RECOVERY_BANK"
	killVariable = "RECOVERY_KILL_AT"
	fullVariable = "RECOVERY_DISK_FULL_AT"
)

func TestMain(m *testing.M) {
	testenv.Use()
	if dir := os.Getenv(bankVariable); dir != "" {
		b := &bank{dir: dir}
		b.killAt, _ = strconv.ParseInt(os.Getenv(killVariable), 10, 64)
		b.fullAt, _ = strconv.ParseInt(os.Getenv(fullVariable), 10, 64)
		if _, err := b.finish(context.Background()); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// bank is the world: a file with a line for each payment, beside the journal.
type bank struct {
	dir string
	// A step comes before and after each commit and each payment.
	steps          atomic.Int64
	killAt, fullAt int64
	// doubts counts the writes that were reported as of unknown outcome.
	doubts int
}

func (b *bank) step() {
	switch b.steps.Add(1) {
	case b.killAt:
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	case b.fullAt:
		// From now on the journal's log cannot grow, though the short file of payments can.
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 40 << 10, Max: 40 << 10})
	}
}

type steppedStore struct {
	journal.Store
	step func()
}

func (s steppedStore) Create(ctx context.Context, first journal.Block, artifact journal.Artifact) error {
	s.step()
	defer s.step()
	return s.Store.Create(ctx, first, artifact)
}

func (s steppedStore) Append(ctx context.Context, block journal.Block, durability journal.Durability) error {
	s.step()
	defer s.step()
	return s.Store.Append(ctx, block, durability)
}

func (b *bank) payments() []string {
	text, _ := os.ReadFile(filepath.Join(b.dir, "payments")) // there is no file before the first
	return strings.Fields(string(text))
}

func (b *bank) pay(_ context.Context, args struct{ N int }) (int, error) {
	b.step()
	defer b.step()
	file, err := os.OpenFile(filepath.Join(b.dir, "payments"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = fmt.Fprintf(file, "{\"n\":%d}\n", args.N)
	return args.N, errors.Join(err, file.Close())
}

func (b *bank) withHost(work func(*effc.Host) error) error {
	store := sqlite.New(filepath.Join(b.dir, "journal.db"))
	defer store.Close()
	count := func(context.Context, struct{}) (int, error) { return len(b.payments()), nil }
	host, err := effc.NewHost(effc.WithJournal(steppedStore{store, b.step}),
		effc.WithHandlers(effc.Effect("bank", effc.Op("pay", b.pay), effc.Op("count", count, effc.ReadOnly()))))
	if err != nil {
		return err
	}
	return errors.Join(work(host), host.Close())
}

// finish starts or resumes the run, and settles each doubt by looking at the payments, as an operator would.
func (b *bank) finish(ctx context.Context) (result *effc.Result, err error) {
	err = b.withHost(func(host *effc.Host) error {
		result, err = startOrResume(ctx, host)
		for effc.StatusOf(err) == effc.StatusWaiting {
			for _, pending := range result.Pending {
				b.doubts++
				outcome, paid := journal.Retry, []byte(strings.Trim(string(pending.Args), `{"n:}`))
				if slices.Contains(b.payments(), string(pending.Args)) {
					outcome = journal.Completed
				}
				if err := host.Settle(ctx, pending.ID, outcome, paid); err != nil {
					return err
				}
			}
			result, err = host.Resume(ctx, result.RunID)
		}
		return err
	})
	return result, err
}

func startOrResume(ctx context.Context, host *effc.Host) (*effc.Result, error) {
	runs, err := host.Journal().List(ctx, journal.Filter{})
	if err != nil {
		return nil, err
	}
	if len(runs) > 0 {
		return host.Resume(ctx, runs[0].ID)
	}
	program, err := host.Compile(ctx, "pay.effc", []byte(script))
	if err != nil {
		return nil, err
	}
	return program.Run(ctx, nil)
}

func (b *bank) process(t *testing.T, variables ...string) *exec.Cmd {
	host := exec.CommandContext(t.Context(), os.Args[0])
	host.Env = append(append(os.Environ(), bankVariable+"="+b.dir), variables...)
	return host
}

// audit checks that the journal knows of every payment, and claims none falsely. It counts the unknown writes.
func (b *bank) audit(ctx context.Context) (unknown int, err error) {
	err = b.withHost(func(host *effc.Host) error {
		unrecorded := b.payments()
		runs, err := host.Journal().List(ctx, journal.Filter{})
		for _, summary := range runs {
			run, err := host.Journal().Verify(ctx, summary.ID)
			if err != nil {
				return err
			}
			for _, write := range run.Writes() {
				call := run.Calls[write.Call-1]
				at := slices.Index(unrecorded, string(call.Value))
				if at >= 0 {
					unrecorded = slices.Delete(unrecorded, at, at+1)
				} else if write.Outcome == journal.Completed {
					return fmt.Errorf("the journal has %s, which was not paid", call.Value)
				}
				if write.Outcome == journal.Unknown && call.Reply == nil {
					unknown++
				}
			}
		}
		if len(unrecorded) > 0 {
			return fmt.Errorf("%v were paid without a record", unrecorded)
		}
		return err
	})
	return unknown, err
}

// recoverRun finishes the run in this process, checks it, and gives the number of writes that were in doubt.
func (b *bank) recoverRun(t *testing.T, when string) int {
	t.Helper()
	unknown, auditErr := b.audit(t.Context())
	result, err := b.finish(t.Context())
	if err := cmp.Or(auditErr, err); err != nil {
		t.Fatalf("%s: %v", when, err)
	}
	paid := b.payments()
	distinct := slices.Compact(slices.Sorted(slices.Values(paid)))
	if len(paid) != writes || len(distinct) != writes || len(result.Writes) != writes || string(result.Value) != "210" || b.doubts != unknown {
		t.Fatalf("%s: paid %v, with %d of %d unknown writes reported, and the result %+v", when, paid, b.doubts, unknown, result)
	}
	err = b.withHost(func(host *effc.Host) (err error) {
		result, err = host.Replay(t.Context(), result.RunID)
		return err
	})
	if err != nil || strings.Count(result.Output, "\n") != 12 {
		t.Fatalf("%s: the replay printed %q: %v", when, result.Output, err)
	}
	if err := os.RemoveAll(b.dir); err != nil {
		t.Fatal(err)
	}
	return b.doubts
}

func sample[T any](quick, all T) T {
	if *full {
		return all
	}
	return quick
}

// undisturbed also puts the script in the cache.
func undisturbed(t *testing.T) time.Duration {
	(&bank{dir: t.TempDir()}).recoverRun(t, "undisturbed")
	began := time.Now()
	if output, err := (&bank{dir: t.TempDir()}).process(t).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return time.Since(began)
}

func TestAHostIsKilledAtEachStep(t *testing.T) {
	undisturbed(t)
	kills, doubts := 0, 0
	for step := 1; ; step += sample(7, 1) {
		b := &bank{dir: t.TempDir()}
		host := b.process(t, fmt.Sprintf("%s=%d", killVariable, step))
		output, err := host.CombinedOutput()
		if err == nil {
			break
		} else if host.ProcessState.Exited() {
			t.Fatalf("%v: %s", err, output)
		}
		kills, doubts = kills+1, doubts+b.recoverRun(t, fmt.Sprint("step ", step))
	}
	if t.Logf("%d kills left %d writes in doubt", kills, doubts); doubts == 0 {
		t.Error("no kill met a write")
	}
}

// Every other run is killed a second time, while it is being resumed.
func TestAHostIsKilledAtRandom(t *testing.T) {
	span, random := undisturbed(t), rand.New(rand.NewPCG(1, 2))
	kills, doubts := 0, 0
	for round := 0; kills < sample(12, 500); round++ {
		b := &bank{dir: t.TempDir()}
		for range 1 + round%2 {
			host := b.process(t)
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			killer := time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = host.Process.Kill() })
			err := host.Wait()
			switch killer.Stop(); {
			case err == nil:
				span = span * 9 / 10
			case host.ProcessState.Exited():
				t.Fatalf("round %d: %v", round, err)
			default:
				kills, span = kills+1, span*101/100
			}
		}
		doubts += b.recoverRun(t, fmt.Sprint("round ", round))
	}
	t.Logf("%d kills left %d writes in doubt", kills, doubts)
}

func TestAFullDiskLetsNoWriteGoUnrecorded(t *testing.T) {
	undisturbed(t)
	for step := 1; step < 80; step += sample(17, 1) {
		b := &bank{dir: t.TempDir()}
		output, _ := b.process(t, fmt.Sprintf("%s=%d", fullVariable, step)).CombinedOutput()
		if !strings.Contains(string(output), "cannot write the journal") || len(b.payments()) == writes {
			t.Fatalf("step %d: after %d payments the host said: %s", step, len(b.payments()), output)
		}
		b.recoverRun(t, fmt.Sprint("a full disk at step ", step))
	}
}
