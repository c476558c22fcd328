package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
)

// A guest counts its own fuel, so the host also watches the processor time that the kernel counts. The limit is far
// above what metered work takes, which is some nanoseconds for a unit.
const (
	processorGrace = time.Second
	slowestUnit    = time.Microsecond
)

// processorLimit also follows from the wall budget, whose clock stands while a call waits for a person.
// A resumed run may need that twice, since it first relives its past.
func processorLimit(budget effects.Budget) (limit time.Duration, name string) {
	if byWall := 2 * min(budget.Wall, 1<<61); budget.Fuel > int64(byWall/slowestUnit) {
		return byWall, wire.BudgetWall
	}
	return time.Duration(budget.Fuel) * slowestUnit, wire.BudgetFuel
}

// watchProcessor ends the run if the guest computes for too long. It first looks after the grace, so that a short run
// pays only for a timer. The context must end before the process is reaped.
func (g *gateway) watchProcessor(ctx context.Context, guest *guest) (stop func() bool) {
	pid := guest.command.Process.Pid
	return time.AfterFunc(processorGrace, func() {
		limit, name := processorLimit(g.budget)
		began, err := processorTime(pid)
		for now := began; err == nil && ctx.Err() == nil; now, err = processorTime(pid) {
			if now-began > limit {
				ending := exhausted(name, g.budget)
				ending.Message += fmt.Sprintf(" (it was stopped after %s of processor time)", processorGrace+limit)
				g.refuse(ending)
				return
			}
			select {
			case <-ctx.Done():
			case <-time.After(min(limit-(now-began)+time.Millisecond, processorGrace)):
			}
		}
	}).Stop
}
