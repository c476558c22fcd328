package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/census"
)

// endings has a run end in each way, by its input.
const endings = `@import("host")
fun deep(n: Int): Int = deep(n + 1) + 1
fun main(n: Int): Int {
    host.ping()
    if (n == 0) error("thrown")
    while (n == 1) host.ping()
    while (n == 2) {}
    return if (n == 3) deep(0) else n * 6
}`

var endingStatuses = []effc.Status{effc.StatusFailed, effc.StatusCancelled, effc.StatusExhausted, effc.StatusExhausted}

// leftovers counts what the host holds before and after 10,000 runs, of which one in five ends badly.
func (b *bench) leftovers() error {
	const runs, scopes, flat = 10_000, 4, 256 << 10
	temporary, err := os.MkdirTemp("/dev/shm", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	defer os.Setenv("TMPDIR", os.TempDir())
	if err := os.Setenv("TMPDIR", temporary); err != nil {
		return err
	}
	host, err := b.newHost(cancelIfAsked, effc.WithPools(effc.Pools{Idle: 200 * time.Millisecond}),
		effc.WithBudget(func(b *effc.Budget) { b.Fuel, b.Memory = 200_000, 2<<20 }))
	if err != nil {
		return err
	}
	defer host.Close()
	programs := make([]*effc.Program, scopes)
	for i := range programs {
		if programs[i], err = compileIn(host, fmt.Sprint("tenant-", i), effc.PriorityNormal, endings); err != nil {
			return err
		}
	}
	// The first runs start the threads that stay.
	if err := endInEveryWay(programs, 100); err != nil {
		return err
	}
	time.Sleep(time.Second)
	before, beforeErr := census.Take(temporary)
	heapBefore := census.Heap()
	runErr := endInEveryWay(programs, runs)
	after, afterErr := census.Settle(temporary, before)
	heapAfter := census.Heap()
	if err := errors.Join(beforeErr, runErr, afterErr); err != nil {
		return err
	}
	heading("After 10,000 runs", "Before", "After", "Target")
	count := func(name string, was, is int) {
		row(name, fmt.Sprint(was), fmt.Sprint(is), verdict(float64(is), float64(was)))
	}
	count("Processes", before.Processes, after.Processes)
	count("Descriptors", before.Descriptors, after.Descriptors)
	count("Goroutines", before.Goroutines, after.Goroutines)
	count("Temporary files", before.Files, after.Files)
	row("Live heap, within 256 KiB", fmt.Sprint(heapBefore>>10, " KiB"), fmt.Sprint(heapAfter>>10, " KiB"), verdict(float64(heapAfter-heapBefore), flat))
	return nil
}

type cancelKey struct{}

func cancelIfAsked(ctx context.Context) {
	if cancel, asked := ctx.Value(cancelKey{}).(context.CancelFunc); asked {
		cancel()
	}
}

func endInEveryWay(programs []*effc.Program, runs int) error {
	for i := range runs {
		n, want := i/len(programs)%20, effc.StatusOK
		if n < len(endingStatuses) {
			want = endingStatuses[n]
		}
		ctx, cancel := context.WithCancel(context.Background())
		if want == effc.StatusCancelled {
			ctx = context.WithValue(ctx, cancelKey{}, cancel)
		}
		result, err := programs[i%len(programs)].Run(ctx, map[string]int{"n": n})
		if cancel(); result.Status != want {
			return fmt.Errorf("run %d ended as %s, not %s: %w", i, result.Status, want, err)
		}
	}
	return nil
}
