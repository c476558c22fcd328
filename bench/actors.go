package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc"
	actors "github.com/effc/effc/actor/sqlite"
	"github.com/effc/effc/internal/census"
	journals "github.com/effc/effc/journal/sqlite"
)

const actorScript = `@import("actor")
var count = 0
val names = mutableListOf("ada", "grace")
export fun peek(): Int = count
export fun add(): Int = ++count
export fun put() = actor.put("count", ++count)
export fun churn(): Int = (1..2000).map { "item $it" }.size`

const (
	sleepingActors = 10_000
	liveActors     = 1_000
)

// troupe is a host with both stores, as a server would have, and the program of its actors.
type troupe struct {
	*effc.Host
	program *effc.Program
}

func (b *bench) withTroupe(name string, live int, measure func(troupe) error) (err error) {
	store, journal := actors.New(filepath.Join(b.scratch, name+".db")), journals.New(filepath.Join(b.scratch, name+"-journal.db"))
	defer func() { err = errors.Join(err, store.Close(), journal.Close()) }()
	var t troupe
	t.Host, err = effc.NewHost(effc.WithActors(store, effc.LiveActors(live), effc.ActorIdle(time.Hour)), effc.WithJournal(journal),
		effc.WithDirectories(filepath.Join(b.scratch, "cache"), filepath.Join(b.scratch, "state")))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	if t.program, err = t.Compile(context.Background(), "counter.effc", []byte(actorScript), effc.AsActor()); err != nil {
		return err
	}
	return measure(t)
}

func (b *bench) actors() error {
	heading("", "effc", "beside", "ratio", "target", "")
	if err := b.withTroupe("calls", 1, b.actorCalls); err != nil {
		return err
	}
	heading("", "measured", "target", "")
	return errors.Join(b.withTroupe("sleeping", 1, sleepingMemory), b.withTroupe("live", liveActors, liveMemory))
}

// calling is a side that makes some calls, each after what before does, and whose answer is empty.
func calling(a *effc.Actor, entry string, count int, before func(context.Context) error) side {
	return func() (_ string, err error) {
		ctx, cancel := context.WithCancel(context.Background()) // as a server's would be
		defer cancel()
		for i := 0; i < count && err == nil; i++ {
			if before != nil {
				err = before(ctx)
			}
			if err == nil {
				_, err = a.Call(ctx, entry, nil)
			}
		}
		return "", err
	}
}

// syncedWrites is the least that a commit could do.
func syncedWrites(file *os.File, count int) side {
	return func() (_ string, err error) {
		for i := 0; i < count && err == nil; i++ {
			if _, err = file.Write(make([]byte, 256)); err == nil {
				err = file.Sync()
			}
		}
		return "", err
	}
}

func (b *bench) actorCalls(t troupe) (err error) {
	a, err := t.OpenActor(context.Background(), "counter", t.program)
	if err != nil {
		return err
	}
	echo, err := b.startEchoer()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, echo.Close()) }()
	file, err := os.Create(filepath.Join(b.scratch, "synced"))
	if err != nil {
		return err
	}
	defer file.Close()
	const quick, slow = 5000, 50
	run := func() (_ string, err error) {
		for i := 0; i < slow && err == nil; i++ {
			_, err = t.program.Run(context.Background(), nil, effc.WithEntry("peek"))
		}
		return "", err
	}
	turns := 3 * *rounds
	medians, err := race(turns, "", calling(a, "peek", quick, nil), echo.roundTrips(quick, ""),
		calling(a, "add", slow, nil), syncedWrites(file, slow), calling(a, "peek", slow, a.Sleep), run, calling(a, "put", slow, nil))
	if err != nil {
		return err
	}
	if counted, err := a.Call(context.Background(), "peek", nil); err != nil || string(counted.Value) != strconv.Itoa(2*turns*slow) {
		return fmt.Errorf("the actor has counted %s: %w", counted.Value, err)
	}
	each := func(i, count int) string { return fmt.Sprintf("%.1f µs", medians[i].Seconds()*1e6/float64(count)) }
	call := ratio(medians[0], medians[1])
	row("a call that changes nothing, beside a round trip on a socket pair", each(0, quick), each(1, quick), times(call), times(2), verdict(call, 2))
	row("a call that commits to SQLite, beside a write and an fsync", each(2, slow), each(3, slow), times(ratio(medians[2], medians[3])), "", "")
	row("one that also uses the effect, and so the journal", each(6, slow), each(3, slow), times(ratio(medians[6], medians[3])), "", "")
	row("going to sleep and a call that wakes, beside a run", each(4, slow), each(5, slow), times(ratio(medians[4], medians[5])), "", "")
	return nil
}

// memoryOf gives a process's proportional share of the machine's memory, in bytes.
func memoryOf(process string) (int64, error) {
	summary, err := os.ReadFile(filepath.Join("/proc", process, "smaps_rollup"))
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, share, _ := strings.Cut(string(summary), "\nPss:")
	_, err = fmt.Sscan(share, &kibibytes)
	return kibibytes << 10, err
}

// goMemory is the heap and the stacks that are in use.
func goMemory() int64 {
	var stats runtime.MemStats
	runtime.GC() // a pool takes two collections to empty
	debug.FreeOSMemory()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}

func sleepingMemory(t troupe) error {
	// The first few set up what all share, such as the store's statements and its cache.
	for i := range 200 {
		if _, err := t.OpenActor(context.Background(), "first-"+strconv.Itoa(i), t.program); err != nil {
			return err
		}
	}
	heapBefore := goMemory()
	before, err := memoryOf("self")
	handles := make([]*effc.Actor, sleepingActors)
	for i := 0; i < len(handles) && err == nil; i++ {
		handles[i], err = t.OpenActor(context.Background(), "actor-"+strconv.Itoa(i), t.program)
	}
	if err != nil {
		return err
	}
	heap := float64(goMemory()-heapBefore) / sleepingActors / 1024
	after, err := memoryOf("self")
	if err != nil {
		return err
	}
	resident := float64(after-before) / sleepingActors / 1024
	row("10,000 sleeping actors: growth of the host's heap and stacks, each", fmt.Sprintf("%.2f KiB", heap), "10 KiB", verdict(heap, 10))
	row("and of its resident memory", fmt.Sprintf("%.2f KiB", resident), "10 KiB", verdict(resident, 10))
	_, err = calling(handles[0], "add", 1, nil)()
	return err
}

func liveMemory(t troupe) error {
	goMemory()
	before, err := memoryOf("self")
	for _, step := range []struct {
		name, entry string
		calls       int
	}{{"1,000 live guests with the host's growth, after 100 calls each", "peek", 100}, {"and a second after each has made 20,000 strings of garbage", "churn", 10}} {
		for i := 0; i < liveActors && err == nil; i++ {
			var a *effc.Actor
			if a, err = t.OpenActor(context.Background(), "actor-"+strconv.Itoa(i), t.program); err == nil {
				_, err = calling(a, step.entry, step.calls, nil)()
			}
		}
		time.Sleep(time.Second)
		total, unread := familyMemory()
		if err = errors.Join(err, unread); err != nil {
			return err
		}
		megabytes := float64(total-before) / 1e6
		row(step.name, fmt.Sprintf("%.0f MB", megabytes), "1,000 MB", verdict(megabytes, 1000))
	}
	return nil
}

// familyMemory sums that of this process and of its children, which must be the live guests.
func familyMemory() (total int64, _ error) {
	family := []string{"self"}
	for _, child := range census.Children(os.Getpid()) {
		family = append(family, strconv.Itoa(child))
	}
	if len(family) != 1+liveActors {
		return 0, fmt.Errorf("there are %d guests", len(family)-1)
	}
	for _, process := range family {
		share, err := memoryOf(process)
		if err != nil {
			return 0, err
		}
		total += share
	}
	return total, nil
}
