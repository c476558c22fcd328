package effc

import (
	"context"

	"github.com/effc/effc/journal"
)

// Recording is a run's input, calls, answers and outcome, for use as a regression test. journal.Run makes one.
type Recording = journal.Recording

// Rehearse runs the program on a recording's input and answers, within the host's budget, and calls no handler.
// The recording may be of an earlier version of the script. If the program makes other calls, or prints or returns
// anything else, the error wraps ErrDiverged and shows the first difference.
func (p *Program) Rehearse(ctx context.Context, recording *Recording) (*Result, error) {
	budget := p.host.withinQuota(p.host.policy.Budget)
	return neverNil(p.host.running(ctx, budget, runConfig{}, func(ctx context.Context) (*Result, error) {
		return p.loaded.Rehearse(ctx, recording, budget)
	}))
}
