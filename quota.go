package effc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/internal/priority"
)

// Priority is a scope's class. It orders the work that waits, and sets how the kernel schedules the scope's scripts
// and Go's tools.
type Priority string

// The priorities. An empty one is PriorityNormal.
const (
	PriorityHigh   Priority = "high"   // as the host itself
	PriorityNormal Priority = "normal" // a smaller share of a busy processor
	PriorityLow    Priority = "low"    // only what the others leave
)

// The defaults of a Quota and of a Capacity.
const (
	DefaultQueue        = 64
	DefaultPeriod       = time.Minute
	DefaultMachineRuns  = 256
	DefaultMachineQueue = 4096
)

// NoQueue is the Queue that refuses all work that cannot start at once.
const NoQueue = -1

// Quota bounds all of one scope's work together. A field that is zero sets no bound, unless it has a default.
type Quota struct {
	Priority Priority
	// Runs bounds the scripts that run at once, and Compiles the checks and compiles.
	Runs, Compiles int
	// Queue bounds the work that waits for its turn. The default is DefaultQueue.
	Queue int
	// Memory bounds the sum of the memory budgets of the scope's processes, in bytes.
	Memory int64
	// Fuel and CompileTime may be spent in each Period, and come back evenly. The default is DefaultPeriod.
	Fuel        int64
	CompileTime time.Duration
	Period      time.Duration
	// Storage bounds the bytes in the scope's journal, files, key-value stores and actors.
	Storage int64
}

// Validate reports a quota that has no meaning.
func (q Quota) Validate() error {
	_, err := q.limits()
	return err
}

func (q Quota) limits() (admission.Limits, error) {
	class, err := priority.Parse(string(cmp.Or(q.Priority, PriorityNormal)))
	if q.Runs < 0 || q.Compiles < 0 || q.Queue < NoQueue || min(q.Memory, q.Fuel, q.Storage) < 0 || min(q.CompileTime, q.Period) < 0 {
		err = errors.Join(err, fmt.Errorf("a quota cannot be negative: %+v", q))
	}
	return admission.Limits{
		Class: class, Places: admission.Places{admission.Run: q.Runs, admission.Compile: q.Compiles},
		Queue: max(cmp.Or(q.Queue, DefaultQueue), 0), Memory: q.Memory,
		Fuel: q.Fuel, CompileTime: q.CompileTime, Period: cmp.Or(q.Period, DefaultPeriod),
	}, withStatus(StatusInvalid, err)
}

// Capacity bounds the work of a host and all its scopes together. A field that is zero has its default.
type Capacity struct {
	// Runs defaults to DefaultMachineRuns, and Compiles to the number of processors, but at least two.
	Runs, Compiles int
	// Queue bounds the work that waits in each priority class. The default is DefaultMachineQueue.
	Queue int
}

// WithCapacity says how much the machine takes on. Without it the defaults hold for scopes, and the host's own work
// never waits.
func WithCapacity(capacity Capacity) HostOption {
	return hostOption(func(c *hostConfig) { c.capacity = &capacity })
}

// newMachine gives the machine, and the account of the host's own work.
func newMachine(chosen *Capacity) (*admission.Machine, *admission.Account, error) {
	c := *cmp.Or(chosen, new(Capacity))
	if c.Runs < 0 || c.Compiles < 0 || c.Queue < NoQueue {
		return nil, nil, fmt.Errorf("a capacity cannot be negative: %+v", c)
	}
	queue := max(cmp.Or(c.Queue, DefaultMachineQueue), 0)
	machine := admission.NewMachine(admission.Places{
		admission.Run: cmp.Or(c.Runs, DefaultMachineRuns), admission.Compile: cmp.Or(c.Compiles, max(runtime.GOMAXPROCS(0), 2)),
	}, queue)
	return machine, machine.NewAccount("", admission.Limits{Queue: queue, Exempt: chosen == nil}), nil
}

// BusyError says that a quota or the machine had no room for some work, and when to try again. Nothing of the work has
// happened. Its status is StatusBusy.
type BusyError = admission.Refusal

// OnAccept is called once a run is sure not to be refused as busy, before it waits for its turn.
func OnAccept(accepted func()) RunOption {
	return runOption(func(c *runConfig) { c.accepted = accepted })
}

// ScopeUsage is what a scope has going on, and what it has used since it was opened.
type ScopeUsage struct {
	// Running, Compiling and Queued count work as of now, and Memory sums the budgets of the live processes.
	Running, Compiling, Queued int
	Memory                     int64
	// Runs and Compiles count the work that has started, and Refused that which was turned away as busy.
	Runs, Compiles, Refused int64
	// Fuel, RunTime and CompileTime are those of the work that has ended, and Waited is its time in the queue.
	Fuel                         int64
	RunTime, CompileTime, Waited time.Duration
	// OutOfFuel is for how long runs are refused, since the quota of fuel is spent.
	OutOfFuel time.Duration
}

// Usage gives the figures of a scope, or those of a host's own work without its scopes'. It never blocks.
func (h *Host) Usage() ScopeUsage {
	const run, compile = admission.Run, admission.Compile
	u := h.account.Usage()
	return ScopeUsage{
		Running: u.Active[run], Compiling: u.Active[compile], Memory: u.Memory,
		Queued: u.Waiting[run] + u.Waiting[compile] + u.Waiting[admission.Residence],
		Runs:   u.Started[run], Compiles: u.Started[compile], Refused: u.Refused,
		Fuel: u.Fuel, RunTime: u.Busy[run], CompileTime: u.Busy[compile], Waited: u.Waited, OutOfFuel: u.OutOfFuel,
	}
}

// Stored measures the bytes that count against a scope's quota of storage. It reads each of the scope's stores.
func (h *Host) Stored(ctx context.Context) (int64, error) { return h.tenant.Storage.Measure(ctx) }
