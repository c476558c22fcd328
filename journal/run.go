package journal

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/effc/effc/effects"
)

// Unfinished is the status of a run that has no end: it is in progress, or its host has died.
const Unfinished = "unfinished"

// Damaged is the status under which a run that cannot be read is listed.
const Damaged = "damaged"

// Run is all that a journal holds of one run. It is not to be changed.
type Run struct {
	ID     string
	Events []Event
	// Calls holds call number n at n-1.
	Calls []*Call
	// End is nil if the run has not ended, or has been resumed since.
	End *Event
	// Erased says that values are missing.
	Erased bool
	// Stateful says that the run has depended on something that only its process had.
	Stateful bool
	// Budget is the one that the run was last given.
	Budget effects.Budget
	// Spent is what the host has charged the run and its descendants. Its Wall is the run's own.
	Spent effects.Budget

	head head
}

// Call gathers the events of one call.
type Call struct {
	// Event is the one in which the script made the call.
	*Event
	// Allowed is the latest decision, if that let the call go ahead.
	Allowed *Event
	// Intended says that the call is a write whose handler may have started.
	Intended bool
	// Question is the Asked or Doubted event that holds the call up, and Reply the operator's answer to it.
	Question, Reply *Event
	// Answer is the Answered or Withheld event.
	Answer *Event
}

// Write is a call that changed the world, or may have.
type Write struct {
	// Run names the descendant that made the write. It is empty for the run's own.
	Run string `json:"run_id,omitempty"`
	// Call counts the run's calls from 1.
	Call      int64   `json:"call"`
	Operation string  `json:"operation"`
	Line      int64   `json:"line"`
	Outcome   Outcome `json:"outcome"`
}

func newRun(end head, events []Event) (*Run, error) {
	if len(events) == 0 || events[0].Kind != Started {
		return nil, end.damagedf("it has no start")
	}
	r := &Run{ID: end.run, Events: events, head: end}
	for i := range events {
		event := &events[i]
		if event.Kind == Called {
			r.Calls = append(r.Calls, &Call{Event: event})
		}
		switch made := int64(len(r.Calls)); {
		case event.Call < 0, event.Call > made, event.Kind == Called && event.Call != made:
			return nil, end.damagedf("call %d is out of order", event.Call)
		case event.Call > 0:
			r.Calls[event.Call-1].apply(event)
		}
		if i > 0 && r.End == nil && event.Kind != Resumed && !event.byOperator() {
			r.Spent.Wall += max(event.At.Time().Sub(events[i-1].At.Time()), 0)
		}
		r.apply(event)
	}
	r.Spent.Calls = max(r.Spent.Calls, int64(len(r.Calls)))
	return r, nil
}

func (r *Run) apply(event *Event) {
	r.Stateful = r.Stateful || event.Stateful
	r.Spent.Storage += Cost(event)
	if event.Budget != nil {
		r.Budget, r.End = *event.Budget, nil
	}
	if event.Spent != nil {
		wall := r.Spent.Wall
		r.Spent = *event.Spent
		r.Spent.Wall = wall
	}
	if event.Kind == Ended {
		r.End = event
	}
	if event.Used != nil {
		r.Spent.Wall = event.Used.Wall
	}
}

// Cost is what an event takes of the storage budget: its value, and a flat amount for its facts.
func Cost(event *Event) int64 {
	const facts = 100
	return facts + int64(max(event.Size, len(event.Value)))
}

func (c *Call) apply(event *Event) {
	switch event.Kind {
	case Called, Decided:
		if c.Allowed = nil; event.Decision == effects.Allow {
			c.Allowed = event
		}
	case Asked, Doubted:
		c.Question, c.Reply = event, nil
	case Approved, Refused, Settled:
		c.Reply = event
	case Intended:
		// This uses up the approval, or the permission to try again.
		c.Intended, c.Question, c.Reply = true, nil, nil
	case Answered, Withheld:
		c.Answer = event
	default:
	}
}

// Outcome is what is known of the call's effect.
func (c *Call) Outcome() Outcome {
	switch {
	case c.Answer != nil && c.Answer.Outcome != Unknown:
		return c.Answer.Outcome
	case c.Reply != nil && c.Reply.Kind == Settled && c.Reply.Outcome != Retry:
		return c.Reply.Outcome
	}
	return Unknown
}

// Start is the run's first event.
func (r *Run) Start() *Event { return &r.Events[0] }

// Origin decodes the value of the first event.
func (r *Run) Origin() (origin Origin, err error) {
	err = json.Unmarshal(r.Start().Value, &origin)
	return origin, err
}

// Status is that of the run's end, or Unfinished.
func (r *Run) Status() string {
	if r.End == nil {
		return Unfinished
	}
	return r.End.Status
}

// Resumable reports whether the run has more to do. A child does not go on without its parent, nor a run that
// someone has ended with Journal.End.
func (r *Run) Resumable() bool {
	if r.End != nil && r.End.By != "" {
		return false
	}
	status := r.Status()
	return r.Start().Parent == "" && (status == Unfinished || status == "waiting" || status == "cancelled")
}

// Writes lists the writes that completed or may have.
func (r *Run) Writes() (writes []Write) {
	for _, call := range r.Calls {
		if outcome := call.Outcome(); call.Intended && outcome != Failed {
			writes = append(writes, Write{Call: call.Call, Operation: call.Operation, Line: call.Line, Outcome: outcome})
		}
	}
	return writes
}

// MadeBy gives a descendant's writes as its ancestors list them.
func MadeBy(run string, writes []Write) (named []Write) {
	for _, write := range writes {
		write.Run = cmp.Or(write.Run, run)
		named = append(named, write)
	}
	return named
}

// Output is all that the run has printed.
func (r *Run) Output() (text []byte) {
	for i := range r.Events {
		if r.Events[i].Kind == Printed {
			text = append(text, r.Events[i].Value...)
		}
	}
	return text
}

// Summary is a run in brief.
type Summary struct {
	ID         string    `json:"run_id"`
	Started    time.Time `json:"started"`
	Status     string    `json:"status"`
	Script     string    `json:"script"`
	By         string    `json:"by"`
	Parent     string    `json:"parent,omitempty"`
	ParentCall int64     `json:"parent_call,omitempty"`
	Artifact   string    `json:"artifact"`
	Contract   string    `json:"contract"`
	Calls      int       `json:"calls"`
	Writes     []Write   `json:"writes"`
	Pending    []Pending `json:"pending"`
	// Head is the hash of the whole chain. Kept elsewhere, it shows whether the run has been rolled back.
	Head string `json:"head"`
}

// Summary gives the run in brief.
func (r *Run) Summary() Summary {
	start := r.Start()
	return Summary{
		ID: r.ID, Started: start.At.Time(), Status: r.Status(), Script: start.Script, By: start.By, Parent: start.Parent,
		ParentCall: start.ParentCall, Artifact: start.Artifact, Contract: start.Contract, Calls: len(r.Calls),
		Writes: append([]Write{}, r.Writes()...), Pending: append([]Pending{}, r.Pending()...),
		Head: hex.EncodeToString(r.head.hash),
	}
}
