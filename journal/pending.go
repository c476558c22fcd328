package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc/effects"
)

// ErrNotPending is the error for answering a question that is not open.
var ErrNotPending = errors.New("it is not pending")

// ErrBadSettlement is the error for settling a write in a way that the evidence rules out.
var ErrBadSettlement = errors.New("it cannot be settled so")

// Need is what a pending call waits for.
type Need string

// The needs.
const (
	Approval Need = "approval"
	// Settlement is someone's word on a write of unknown outcome.
	Settlement Need = "settlement"
)

// Pending is a call that waits for a person.
type Pending struct {
	// ID names the run and the call. It is also the call's idempotency key.
	ID        string `json:"id"`
	Needs     Need   `json:"needs"`
	Operation string `json:"operation"`
	// Args are exactly what the handler gets.
	Args json.RawMessage `json:"args"`
	Line int64           `json:"line"`
	// Labels holds those of the data that the call may depend on.
	Labels effects.Labels `json:"labels,omitempty"`
	// Expires is when an approval can no longer be given or used.
	Expires time.Time `json:"expires,omitzero"`
}

// CallID names one call of one run.
func CallID(run string, call int64) string { return run + "-" + strconv.FormatInt(call, 10) }

// SplitCallID undoes CallID. The call is 0 if the text names none.
func SplitCallID(id string) (run string, call int64) {
	run, number, _ := strings.Cut(id, "-")
	call, _ = strconv.ParseInt(number, 10, 64)
	return run, call
}

// PendingOf describes the call that an Asked or Doubted event holds up.
func PendingOf(run string, question *Event) Pending {
	pending := Pending{
		ID: CallID(run, question.Call), Needs: Settlement, Operation: question.Operation, Args: question.Value, Line: question.Line,
		Labels: question.Labels,
	}
	if question.Kind == Asked {
		pending.Needs, pending.Expires = Approval, question.Expires.Time()
	}
	return pending
}

// Pending lists the calls whose questions nobody has answered.
func (r *Run) Pending() (pending []Pending) {
	for _, call := range r.Calls {
		if r.Resumable() && call.Question != nil && call.Reply == nil && call.Answer == nil {
			pending = append(pending, PendingOf(r.ID, call.Question))
		}
	}
	return pending
}

// Unsettled lists the writes of unknown outcome of a run that cannot go on. Settling one only completes the record.
func (r *Run) Unsettled() (pending []Pending) {
	for _, call := range r.Calls {
		if !r.Resumable() && call.Intended && call.Outcome() == Unknown {
			pending = append(pending, PendingOf(r.ID, call.Event))
		}
	}
	return pending
}

// Find returns a pending or unsettled call with its run.
func (j *Journal) Find(ctx context.Context, id string) (*Run, Pending, error) {
	runID, call := SplitCallID(id)
	if call == 0 {
		return nil, Pending{}, fmt.Errorf("%.80q: %w; a pending call is named by its run, a dash and its number", id, ErrNotPending)
	}
	run, err := j.ReadWhole(ctx, runID)
	if err != nil {
		return nil, Pending{}, err
	}
	for _, pending := range append(run.Pending(), run.Unsettled()...) {
		if pending.ID == id {
			return run, pending, nil
		}
	}
	return nil, Pending{}, fmt.Errorf("%.80q: %w; it has been answered already, or was never asked", id, ErrNotPending)
}

// Approve lets a pending call be made, once, when its run goes on.
func (j *Journal) Approve(ctx context.Context, id, by string) error {
	return j.reply(ctx, id, Approval, Event{Kind: Approved, Detail: &Detail{By: by}})
}

// Deny has a pending call throw Denied when its run goes on.
func (j *Journal) Deny(ctx context.Context, id, by string) error {
	return j.reply(ctx, id, Approval, Event{Kind: Refused, Detail: &Detail{By: by}})
}

// Settle says what became of a write of unknown outcome: it Completed with the result, it Failed, or to Retry it.
func (j *Journal) Settle(ctx context.Context, id, by string, outcome Outcome, result json.RawMessage) error {
	if outcome != Completed && outcome != Failed && outcome != Retry {
		return fmt.Errorf("a write cannot be settled as %q", outcome)
	}
	return j.reply(ctx, id, Settlement, Event{Kind: Settled, Outcome: outcome, Value: result, Detail: &Detail{By: by}})
}

// reply appends to the very head at which the question was seen open, and looks again if that has moved.
func (j *Journal) reply(ctx context.Context, id string, need Need, event Event) error {
	for {
		run, pending, err := j.Find(ctx, id)
		switch {
		case err != nil:
			return err
		case pending.Needs != need:
			return fmt.Errorf("%s: %w for %s; it needs %s", id, ErrNotPending, need, pending.Needs)
		case event.Kind == Approved && !time.Now().Before(pending.Expires):
			return fmt.Errorf("%s: %w; the question has expired, and resuming the run asks it again", id, ErrNotPending)
		}
		event.At = MomentOf(time.Now())
		_, event.Call = SplitCallID(id)
		if err := j.checkSettlement(ctx, run, &event); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		if _, err := j.append(ctx, run.head, []Event{event}, Durable); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// checkSettlement refuses the word that a call took no effect if a child that it started has written, or may have.
func (j *Journal) checkSettlement(ctx context.Context, run *Run, event *Event) error {
	if event.Kind != Settled || event.Outcome == Completed {
		return nil
	}
	if event.Outcome == Retry && !run.Resumable() {
		return fmt.Errorf("%w: its run cannot go on, so settle it as done or failed", ErrBadSettlement)
	}
	writes, err := j.WritesUnder(ctx, run, event.Call)
	if err != nil || len(writes) == 0 {
		return err
	}
	first := writes[0]
	return fmt.Errorf("%w: its child's write %s (%s) is %s; settle this call as done, with the result that the script is to get, "+
		"unless every write of the child can be settled as failed", ErrBadSettlement, CallID(first.Run, first.Call), first.Operation, first.Outcome)
}
