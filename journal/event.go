package journal

import (
	"encoding/json"
	"time"

	"github.com/effc/effc/effects"
)

// Kind says what an Event records.
type Kind string

// The kinds of event, with the value of each that has one.
const (
	Started   Kind = "start"    // an Origin
	Resumed   Kind = "resume"   // none
	Called    Kind = "call"     // the arguments, as the script sent them
	Decided   Kind = "decision" // none; the call was judged again, after an approval or a resume
	Rechecked Kind = "recheck"  // the arguments of a handler's further step, such as a redirect, if the rules judged them
	Asked     Kind = "ask"      // the arguments, as the handler would get them
	Approved  Kind = "approve"  // none
	Refused   Kind = "deny"     // none
	Intended  Kind = "intent"   // none; the handler of a write is about to start
	Doubted   Kind = "unknown"  // the arguments of a write whose outcome nobody knows
	Settled   Kind = "settle"   // the result, if the outcome is Completed
	Answered  Kind = "answer"   // the result, or a Failure if the event is Thrown
	Withheld  Kind = "withhold" // none; the handler returned, and a budget ended the run instead of an answer
	Printed   Kind = "output"   // the text
	Ended     Kind = "end"      // a Conclusion
)

// Outcome is what is known of a call's effect.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed"
	// Failed is the outcome of a call that took no effect.
	Failed Outcome = "failed"
	// Unknown is the outcome of a handler that crashed, timed out, or had not returned when the run ended.
	Unknown Outcome = "unknown"
	// Retry is an operator's word that a write of unknown outcome is to be made again.
	Retry Outcome = "retry"
)

// Moment is a time in microseconds since 1970.
type Moment int64

// MomentOf rounds a time down.
func MomentOf(t time.Time) Moment { return Moment(t.UnixMicro()) }

// Time gives the moment in UTC.
func (m Moment) Time() time.Time { return time.UnixMicro(int64(m)).UTC() }

// Event is one step of a run. All but its Value are facts, which hold none of the script's data.
type Event struct {
	Kind Kind   `json:"kind"`
	At   Moment `json:"at"`
	// Call counts the run's calls from 1.
	Call      int64           `json:"call,omitempty"`
	Operation string          `json:"operation,omitempty"`
	Line      int64           `json:"line,omitempty"`
	Decision  effects.Verdict `json:"decision,omitempty"`
	Outcome   Outcome         `json:"outcome,omitempty"`
	Thrown    bool            `json:"thrown,omitempty"`
	// Labels holds those that the value may have. Of an answer's, Found had been left by other runs.
	Labels effects.Labels `json:"labels,omitempty"`
	Found  effects.Labels `json:"found,omitempty"`
	*Detail
	// Size is the length of Value, even when that has been erased.
	Size  int    `json:"size,omitempty"`
	Value []byte `json:"-"`
}

// Detail holds the facts that few events have. Every event that was read from a journal has one.
type Detail struct {
	// By names who started, resumed or ended the run, or answered a question.
	By           string `json:"by,omitempty"`
	Script       string `json:"script,omitempty"`
	Entry        string `json:"entry,omitempty"`
	Artifact     string `json:"artifact,omitempty"`
	Contract     string `json:"contract,omitempty"`
	ContractFile string `json:"contract_file,omitempty"`
	Parent       string `json:"parent,omitempty"`
	ParentCall   int64  `json:"parent_call,omitempty"`
	// Actor names the actor, if the run is one of its calls.
	Actor string `json:"actor,omitempty"`
	// Terms names the leases that the run was under.
	Terms       []string `json:"terms,omitempty"`
	Confinement []string `json:"confinement,omitempty"`
	// Budget is what the run was given, and Spent what the host has charged it and its descendants so far.
	Budget *effects.Budget `json:"budget,omitempty"`
	Spent  *effects.Budget `json:"spent,omitempty"`
	// Stateful says that from here on the run depends on something that only its process has.
	Stateful bool   `json:"stateful,omitempty"`
	Expires  Moment `json:"expires,omitempty"`
	Status   string `json:"status,omitempty"`
	// Exhausted names the budget that ended the run.
	Exhausted string `json:"exhausted,omitempty"`
	// Used holds the fuel, memory, wall time and calls of the run's own process.
	Used *effects.Budget `json:"used,omitempty"`
}

// byOperator reports whether an event may come from outside the process that runs the script.
func (e *Event) byOperator() bool {
	return e.Kind == Approved || e.Kind == Refused || e.Kind == Settled
}

// Origin is the value of a run's first event.
type Origin struct {
	// Input is the text of the input, kept byte for byte.
	Input string `json:"input"`
	// Context is what the host vouched for.
	Context json.RawMessage `json:"context,omitempty"`
	// Grant is what narrowed this run alone, and Note whatever else its host needs to resume it.
	Grant json.RawMessage `json:"grant,omitempty"`
	Note  json.RawMessage `json:"note,omitempty"`
	// Dialogue is set on one input of a REPL. Only its new calls and output are recorded, so it cannot be run again.
	Dialogue bool `json:"dialogue,omitempty"`
}

// Failure is an exception that answered a call: Denied, or else HostError.
type Failure struct {
	Denied    bool   `json:"denied,omitempty"`
	Retryable bool   `json:"retryable,omitempty"`
	Code      string `json:"code"`
	Message   string `json:"message"`
}

// Conclusion is the value of the event that ends or suspends a run.
type Conclusion struct {
	// Result is the text of the script's result, kept byte for byte. It is empty for Unit.
	Result string `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
}
