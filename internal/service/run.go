package service

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/records"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

// The statuses of a run that has neither ended nor stopped for a person.
const (
	StatusQueued  effc.Status = "queued"
	StatusRunning effc.Status = "running"
)

// Run is how a run stands. Its JSON is that of `effc run --json`.
type Run struct {
	records.Run
	// Diagnostics and Addition hide the fields of records.Run, whose types cannot be read back from JSON.
	Diagnostics json.RawMessage `json:"diagnostics,omitempty"`
	Addition    json.RawMessage `json:"addition,omitempty"`
	// Labels holds those of what the result, the output and the error may show.
	Labels effc.Labels `json:"labels,omitempty"`
	// Repeated says that the run was accepted earlier, under the same idempotency key.
	Repeated bool `json:"-"`
}

// Settled reports whether the run has ended, or waits for a person.
func (r *Run) Settled() bool { return r.Status != StatusQueued && r.Status != StatusRunning }

func newRun(id string, result *effc.Result, err error) *Run {
	if result == nil {
		result = new(effc.Result)
	}
	if id != "" {
		result.RunID = id
	}
	status := effc.StatusOf(err)
	if errors.Is(err, ErrInvalid) || errors.Is(err, ErrNotFound) {
		status = effc.StatusInvalid
	}
	run := &Run{Run: records.NewRun(result, err, status), Labels: result.Labels}
	if diagnostics := run.Run.Diagnostics; diagnostics != nil {
		run.Diagnostics, _ = diagnostics.MarshalJSON() // they hold only text and numbers
	}
	if addition := run.Run.Addition; addition != nil {
		run.Addition, _ = addition.MarshalJSON()
	}
	return run
}

func bareRun(id string, status effc.Status) *Run {
	run := newRun(id, nil, nil)
	run.Status = status
	return run
}

// recordedRun is a run as its journal has it.
func recordedRun(evidence *journal.Run) *Run {
	result, err := runner.Recorded(evidence)
	result.Output = string(evidence.Output())
	run := newRun(evidence.ID, result, err)
	if evidence.End == nil {
		if run.Status, run.Error = StatusRunning, nil; len(run.Pending) > 0 {
			run.Status = effc.StatusWaiting
		}
	} else if run.Status == effc.StatusWaiting && slices.ContainsFunc(evidence.Calls, answeredOnly) {
		run.Status, run.Error = StatusQueued, nil
	}
	return run
}

// answeredOnly reports whether a person has answered a call's question, and its run has yet to act on that.
func answeredOnly(call *journal.Call) bool { return call.Reply != nil && call.Answer == nil }

// endAs gives the run an end that is not its script's own.
func (r *Run) endAs(status effc.Status, reason string) *Run {
	r.Status, r.Error, r.Result, r.Pending = status, &reason, nil, []effc.Pending{}
	return r
}
