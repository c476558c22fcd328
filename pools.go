package effc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/effc/effc/runner"
)

// The defaults of Pools.
const (
	DefaultPrograms   = 64
	DefaultProcesses  = 32
	DefaultPerProgram = 4
	DefaultIdle       = time.Minute
)

// Pools bounds what a host and all its scopes keep ready. A field that is zero has its default.
type Pools struct {
	// Programs bounds the cache of programs. Each takes a descriptor, and twice the size of its binary in memory.
	Programs int
	// Processes bounds those that wait for a run, and PerProgram those of one program. Each takes six descriptors.
	Processes, PerProgram int
	// Idle is how long a program's processes wait after its last run.
	Idle time.Duration
}

type (
	// PoolUsage counts the processes that wait now, the runs that have found one, and the runs that have not.
	PoolUsage = runner.PoolUsage
	// Launcher starts the processes of scripts, and may confine them further than they confine themselves.
	Launcher = runner.Launcher
	// Namespaces is the Launcher that adds Linux namespaces, and the limits of a cgroup if it is given one.
	Namespaces = runner.Namespaces
)

// WithPools is for a host that lives long. Compile and Load then find a program in memory if they have made it lately,
// and a program that is run again has processes started for it in advance.
func WithPools(pools Pools) HostOption {
	return hostOption(func(c *hostConfig) { c.pools = &pools })
}

// WithLauncher starts every script with a launcher. Without it, each run has the least that its contract requires.
func WithLauncher(launcher Launcher) HostOption {
	return hostOption(func(c *hostConfig) {
		if c.launcher = launcher; launcher == nil {
			c.fault = errors.Join(c.fault, errors.New("the launcher is nil"))
		}
	})
}

func (h *Host) openPools(config hostConfig) (err error) {
	pools := *cmp.Or(config.pools, new(Pools))
	if min(pools.Programs, pools.Processes, pools.PerProgram) < 0 || pools.Idle < 0 {
		return fmt.Errorf("the bounds of pools cannot be negative: %+v", pools)
	}
	var limits runner.PoolLimits
	if config.pools != nil {
		limits = runner.PoolLimits{
			Total: cmp.Or(pools.Processes, DefaultProcesses), PerProgram: cmp.Or(pools.PerProgram, DefaultPerProgram),
			Idle: cmp.Or(pools.Idle, DefaultIdle),
		}
	}
	h.tenancy.supply = runner.NewSupply(config.launcher, limits)
	h.life.own(h.tenancy.supply)
	h.tenancy.programs, err = newProgramCache(cmp.Or(pools.Programs, DefaultPrograms), config.pools != nil)
	return err
}

// Warm starts processes for the program now, so that even its first runs find one. The host needs WithPools.
func (p *Program) Warm(ctx context.Context, processes int) error {
	ctx, leave, err := p.host.life.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	switch {
	case p.closed.Load():
		return ErrClosed
	case !p.host.tenancy.programs.always:
		return invalidf("the host keeps no processes waiting; give it effc.WithPools")
	}
	defer runtime.KeepAlive(p)
	return p.loaded.Warm(p.host.workContext(ctx), processes)
}

// PoolUsage gives the figures of the pools that a host and its scopes have together.
func (h *Host) PoolUsage() PoolUsage { return h.tenancy.supply.Usage() }
