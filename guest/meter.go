package guest

import (
	"math"
	"runtime"

	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// Fuel is handed out in slices, so that paying is a subtraction and a branch. Whatever must be done now and then,
// such as measuring the heap, is done between slices. What a script spends does not depend on their size.
const (
	minSlice = 1 << 10
	maxSlice = 1 << 20
	// idleSlice is for a script of the lowest priority, which yields after each. Linux owes even such a process a few
	// microseconds now and then, and would let it keep the processor until the next tick, milliseconds later.
	idleSlice = 1 << 15
	// allocatedPerUnit is a generous guess at what one unit of fuel may allocate without Reserve.
	allocatedPerUnit = 256
	// smallMemory is the budget below which the runtime's own heap is not charged.
	smallMemory = 128 << 20
	// shortRun is so little fuel that it cannot have allocated much without Reserve.
	shortRun = 1 << 12
	// maxMemory is more than any machine has, and leaves room for sums.
	maxMemory = 1 << 46
)

// fuel is what is left of the present slice.
var fuel int64

// meter holds the budgets. Without a host there are none to speak of.
var meter = budgets{fuel: math.MaxInt64, memory: maxMemory, headroom: maxMemory, slice: maxSlice}

type budgets struct {
	fuel, memory int64
	slice        int64
	// A script that yields has short slices. It still measures the heap once in each round, of which it has used some.
	round, used int64
	// granted is the sum of the slices so far.
	granted int64
	// headroom is what may be reserved before the heap is measured again.
	headroom int64
	// baseline is the heap that was in use before the script started.
	baseline int64
	// survived is the heap that the last forced collection left.
	survived int64
	peak     int64
}

// heapStats is too large for the stack of a script that is about to run out of it.
var heapStats runtime.MemStats

func startMeter(fuelBudget, memoryBudget int64) {
	memory := min(memoryBudget, maxMemory)
	meter = budgets{fuel: fuelBudget, memory: memory, headroom: memory}
	meter.slice = min(max(memory/allocatedPerUnit, minSlice), maxSlice)
	if confine.Idle() {
		meter.round, meter.slice = meter.slice, min(meter.slice, idleSlice)
	}
	// A first look at the heap costs a tenth of a start and 200 KiB, which only a small budget is worth.
	if memory < smallMemory {
		meter.baseline = heapInUse()
	}
	fuel = min(meter.slice, fuelBudget)
	meter.granted = fuel
}

// Spend pays one unit of fuel.
func Spend() {
	fuel--
	if fuel < 0 {
		refill()
	}
}

// Pay pays for work that is about to be done. A negative amount costs nothing.
func Pay(units int64) {
	fuel -= max(units, 0)
	if fuel < 0 {
		refill()
	}
}

//go:noinline
func refill() {
	owed, left := -fuel, meter.fuel-meter.granted
	if owed > left {
		fuel, meter.granted = 0, meter.fuel
		Exhaust(wire.BudgetFuel)
	}
	fuel = min(meter.slice, left-owed)
	meter.granted += owed + fuel
	if meter.round > 0 {
		confine.Yield()
		if meter.used += min(owed, meter.round) + meter.slice; meter.used < meter.round {
			return
		}
		meter.used = 0
	}
	measureHeap(0)
	heartbeat()
}

// Reserve comes before a large allocation: a refused request must not touch the memory that it asked for.
// A negative size is one that overflowed.
func Reserve(bytes int64) {
	if uint64(bytes) > uint64(meter.headroom) {
		measureHeap(bytes)
		return
	}
	meter.headroom -= bytes
}

// measureHeap ends the run unless the live heap and the wanted bytes fit in the budget.
func measureHeap(wanted int64) {
	if wanted < 0 || wanted > meter.memory {
		Exhaust(wire.BudgetMemory)
	}
	used := heapInUse() + wanted
	if used > collectionPoint() {
		runtime.GC()
		meter.survived = heapInUse()
		if used = meter.survived + wanted; used > meter.memory {
			meter.peak = max(meter.peak, meter.survived)
			Exhaust(wire.BudgetMemory)
		}
	}
	meter.peak = max(meter.peak, used)
	meter.headroom = collectionPoint() - used
}

// collectionPoint is the budget, or a little more for a script that lives close to it, and would otherwise do
// nothing but collect.
func collectionPoint() int64 { return max(meter.memory, meter.survived+meter.memory/8) }

// heapInUse counts garbage too, until it is collected.
func heapInUse() int64 {
	runtime.ReadMemStats(&heapStats)
	return max(int64(heapStats.HeapAlloc)-meter.baseline, 0)
}

// noteLastPeak comes at the end of a run. A very short one is not worth a look at the heap, and what it has
// reserved stands for its peak.
func noteLastPeak() {
	if meter.peak == 0 && usage().Fuel < shortRun {
		meter.peak = meter.memory - meter.headroom
		return
	}
	meter.peak = max(meter.peak, heapInUse())
}

func usage() wire.Usage {
	return wire.Usage{Fuel: meter.granted - fuel, PeakMemory: min(meter.peak, meter.memory)}
}

// Exhaust reports that the named budget is spent, and ends the process: no catch or finally block runs.
func Exhaust(budget string) {
	finish(wire.End{Ending: wire.Exhausted, Message: budget, Trace: nativeTrace()})
}
