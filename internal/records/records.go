// Package records holds the JSON in which the command, the HTTP API and the playground tell of a run.
package records

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// Run is what `effc run --json` prints.
type Run struct {
	RunID       string           `json:"run_id"`
	Status      effc.Status      `json:"status"`
	Result      json.RawMessage  `json:"result"`
	Output      string           `json:"output"`
	Error       *string          `json:"error"`
	Budget      string           `json:"budget,omitempty"`
	Diagnostics effc.Diagnostics `json:"diagnostics,omitempty"`
	Addition    *effc.Addition   `json:"addition,omitempty"`
	Usage       effc.Usage       `json:"usage"`
	Writes      []effc.Write     `json:"writes"`
	Pending     []effc.Pending   `json:"pending"`
}

// NewRun tells of a result, and of the error with the given status that came with it. A script that never ran gets
// an id too.
func NewRun(result *effc.Result, err error, status effc.Status) Run {
	run := Run{
		RunID: cmp.Or(result.RunID, journal.NewRunID()), Status: status, Result: result.Value, Output: result.Output,
		Usage: result.Usage, Writes: append([]effc.Write{}, result.Writes...), Pending: append([]effc.Pending{}, result.Pending...),
	}
	if err != nil {
		run.Error = new(err.Error())
	}
	if ending, ok := errors.AsType[*effc.RunError](err); ok {
		run.Budget = ending.Budget
	}
	if status == effc.StatusRejected {
		run.Diagnostics, _ = errors.AsType[effc.Diagnostics](err)
		run.Addition = effc.AdditionOf(err)
	}
	return run
}

// Evidence is what `effc runs show --json` prints.
type Evidence struct {
	journal.Summary
	Erased bool           `json:"erased"`
	Events []journal.Line `json:"events"`
}

// NewEvidence gives a run's events, with their values or without.
func NewEvidence(run *journal.Run, values bool) Evidence {
	return Evidence{run.Summary(), run.Erased, run.Lines(values)}
}

// Statuses lists those that a run in the journal can have.
func Statuses() (names []string) {
	for _, status := range []effc.Status{
		effc.StatusOK, effc.StatusFailed, effc.StatusInvalid, effc.StatusUnverified, effc.StatusDenied, effc.StatusExhausted,
		effc.StatusWaiting, effc.StatusCancelled, effc.StatusInternal, journal.Unfinished, journal.Damaged,
	} {
		names = append(names, string(status))
	}
	return names
}
