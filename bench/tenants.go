package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/effc/effc"
)

const (
	// pause comes between runs, so that each finds the pool full and the last one's process gone.
	pause = 8 * time.Millisecond
	// answerScript does so little that a run is all start and end.
	answerScript = "fun main(n: Int) = n * 6"
	// requestScript is a small request: a few calls of the host, and about a millisecond of work.
	requestScript = `@import("host")
fun main(n: Int): Int {
    repeat(5) { host.ping() }
    return (1..2_000).map { it % 11 }.toSet().size * n - 35
}`
	hogScript = "@import(\"host\")\nhost.ping()\nvar n = 0\nwhile (true) n = (n + 1) % 7"
)

var seven = map[string]int{"n": 7}

func (b *bench) pools() error {
	heading("A run's start and end", "Warm", "Cold", "Ratio", "At most", "Target")
	if err := b.warmStart("Plain"); err != nil {
		return err
	}
	return b.warmStart("In namespaces", effc.WithLauncher(effc.Namespaces{}))
}

// newHost has the user's cache, since no compile is measured. Its effect host.ping calls pinged.
func (b *bench) newHost(pinged func(context.Context), options ...effc.HostOption) (*effc.Host, error) {
	ping := effc.Op("ping", func(ctx context.Context, _ struct{}) (bool, error) { pinged(ctx); return true, nil }, effc.ReadOnly())
	return effc.NewHost(append(options, effc.WithHandlers(effc.Effect("host", ping)), effc.WithProgress(os.Stderr),
		effc.WithDirectories("", filepath.Join(b.scratch, "state")))...)
}

func compileIn(host *effc.Host, tenant string, priority effc.Priority, source string) (*effc.Program, error) {
	scope, err := host.Scope(tenant, effc.Quota{Priority: priority})
	if err != nil {
		return nil, err
	}
	return scope.Compile(context.Background(), "main.effc", []byte(source))
}

// paced times each side in turn, with a pause before each, and adds to their lists.
func paced(turns int, lists []*[]time.Duration, sides ...side) error {
	for range turns {
		for i, work := range sides {
			time.Sleep(pause)
			once, err := race(1, "42", work)
			if err != nil {
				return err
			}
			*lists[i] = append(*lists[i], once[0])
		}
	}
	return nil
}

func percentile(times []time.Duration, rank int) time.Duration {
	slices.Sort(times)
	return times[len(times)*rank/100]
}

func (b *bench) warmStart(name string, options ...effc.HostOption) error {
	var sides []side
	for _, options := range [][]effc.HostOption{append(options, effc.WithPools(effc.Pools{})), options} {
		host, err := b.newHost(func(context.Context) {}, options...)
		if err != nil {
			return err
		}
		defer host.Close()
		program, err := compileIn(host, "tenant", effc.PriorityHigh, answerScript)
		if err != nil {
			return err
		}
		sides = append(sides, running(program, seven))
	}
	var warm, cold []time.Duration
	if err := paced(60**rounds, []*[]time.Duration{&warm, &cold}, sides...); err != nil {
		return err
	}
	judge(name, 0.2, percentile(warm, 50), percentile(cold, 50))
	return nil
}

// victim has the quiet and the crowded machine take turns.
func (b *bench) victim() error {
	const hogCount, turns = 16, 100
	started := make(chan struct{}, hogCount)
	host, err := b.newHost(func(ctx context.Context) {
		if effc.TenantOf(ctx).Name != "victim" {
			started <- struct{}{}
		}
	}, effc.WithPools(effc.Pools{}), effc.WithBudget(func(b *effc.Budget) { b.Fuel, b.Wall = 1<<60, time.Hour }))
	if err != nil {
		return err
	}
	defer host.Close()
	hogs := make([]*effc.Program, hogCount)
	for i := range hogs {
		if hogs[i], err = compileIn(host, fmt.Sprint("hog-", i), effc.PriorityLow, hogScript); err != nil {
			return err
		}
	}
	victim, err := compileIn(host, "victim", effc.PriorityNormal, requestScript)
	if err == nil {
		err = victim.Warm(context.Background(), 2)
	}
	var alone, crowded []time.Duration
	measure := func(into *[]time.Duration) error {
		return paced(turns, []*[]time.Duration{into}, running(victim, seven))
	}
	for round := 0; err == nil && round < 2**rounds; round++ {
		err = errors.Join(measure(&alone), beside(hogs, started, func() error { return measure(&crowded) }))
	}
	if err != nil {
		return err
	}
	heading("A tenant's runs", "Beside 16 CPU-bound tenants", "Alone", "Ratio", "At most", "Target")
	judge("p99", 1.2, percentile(crowded, 99), percentile(alone, 99))
	ours, theirs := percentile(crowded, 50), percentile(alone, 50)
	row("Median", milliseconds(ours), milliseconds(theirs), times(ratio(ours, theirs)), "", "")
	return nil
}

// beside does the work while all the hogs spin.
func beside(hogs []*effc.Program, started <-chan struct{}, work func() error) error {
	ctx, stop := context.WithCancelCause(context.Background())
	var spinning sync.WaitGroup
	defer spinning.Wait()
	defer stop(nil)
	for _, hog := range hogs {
		spinning.Go(func() {
			_, err := hog.Run(ctx, nil)
			stop(fmt.Errorf("a hog ended early: %w", err))
		})
	}
	for range hogs {
		select {
		case <-started:
		case <-ctx.Done():
		}
	}
	return errors.Join(work(), context.Cause(ctx))
}
