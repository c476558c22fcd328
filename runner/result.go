package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// Status is the way that a run ended.
type Status string

// The statuses that a run can have.
const (
	OK         Status = "ok"
	Failed     Status = "failed"     // an uncaught exception
	Unverified Status = "unverified" // the artifact does not suit this host; nothing ran
	Denied     Status = "denied"     // an uncaught Denied, or a call outside the manifest
	Exhausted  Status = "exhausted"  // a spent budget
	Waiting    Status = "waiting"    // suspended until someone approves a call, or settles a write
	Cancelled  Status = "cancelled"  // the context ended
	Internal   Status = "internal"   // not the script's fault
	invalid    Status = "invalid"    // an *InputError, as the journal has it
)

// Result is what a run did, however it ended.
type Result struct {
	// RunID names the run in the journal. It is empty if nothing ran.
	RunID  string
	Status Status
	// Value is the JSON of the script's result. It is nil for Unit, and unless the status is OK.
	Value json.RawMessage
	// Output is empty if the request had a writer for it.
	Output string
	Usage  Usage
	// Writes includes those made before the run was resumed. Package effc adds those of its descendants.
	Writes []Write
	// Labels holds those of what the result, the output and the error may show.
	Labels effects.Labels
	// Pending holds the calls that a run with the status Waiting waits for.
	Pending []journal.Pending
	// Repeated says that this is the result of an actor's earlier call with the same idempotency key.
	Repeated bool
}

// Usage is what a run spent. If the guest was killed, its fuel and memory are as it last noted them.
type Usage struct {
	Fuel int64
	// PeakMemory is the largest heap that was measured, in bytes, with garbage that had not been collected yet.
	// A run of a few thousand steps is not measured, and gives what it was charged for.
	PeakMemory int64
	Wall       time.Duration
	Calls      int64
}

// MarshalJSON gives the form that effc run --json prints.
func (u Usage) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"fuel":%d,"peak_memory":%d,"wall_ms":%d,"calls":%d}`,
		u.Fuel, u.PeakMemory, u.Wall.Milliseconds(), u.Calls), nil
}

// UnmarshalJSON reads what MarshalJSON gives.
func (u *Usage) UnmarshalJSON(data []byte) error {
	var counts map[string]int64
	err := json.Unmarshal(data, &counts)
	*u = Usage{counts["fuel"], counts["peak_memory"], time.Duration(counts["wall_ms"]) * time.Millisecond, counts["calls"]}
	return err
}

// Write is a call that changed the world, or may have.
type Write = journal.Write

// The outcomes of a Write.
const (
	Completed = journal.Completed
	Unknown   = journal.Unknown
)

// Place is a line of a script's stack trace.
type Place struct {
	// Function is empty if the process died before it could name it.
	Function, File string
	Line           int64
}

// String gives the place as a line of a stack trace.
func (p Place) String() string {
	if p.Function == "" {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s (%s:%d)", p.Function, p.File, p.Line)
}

// Error is the reason why a run's status is not OK.
type Error struct {
	Status Status
	// Budget names the budget of an exhausted run.
	Budget  string
	Message string
	// Trace starts at the innermost call. It may be empty.
	Trace []Place

	cause error
}

// Error gives the message and the stack trace, with characters that could steer a terminal escaped.
func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(e.Message)
	for i := 0; i < len(e.Trace); {
		place, first := e.Trace[i], i
		for i < len(e.Trace) && e.Trace[i] == place {
			i++
		}
		text.WriteString("\n    at " + place.String())
		if i-first > 1 {
			text.WriteString(", repeated")
		}
	}
	return printable(text.String())
}

// Unwrap gives the host's own error behind this one, such as the context's.
func (e *Error) Unwrap() error { return e.cause }

// InputError says that a request is wrong in itself: its entry point, input or budget. The script did not run.
type InputError struct{ Cause error }

// Error gives the cause's message, with characters that could steer a terminal escaped.
func (e *InputError) Error() string { return printable(e.Cause.Error()) }

// Unwrap gives the cause, which for input of the wrong type is an *effects.DataError.
func (e *InputError) Unwrap() error { return e.Cause }

func badInput(cause error) error { return &InputError{fmt.Errorf("bad input: %w", cause)} }

func stopped(ctx context.Context) *Error {
	cause := context.Cause(ctx)
	if lapsed, ok := errors.AsType[*effects.Denied](cause); ok {
		return &Error{Status: Denied, Message: "the run was stopped: " + lapsed.Reason, cause: cause}
	}
	return &Error{Status: Cancelled, Message: "the run was stopped: " + cause.Error(), cause: errors.Join(ctx.Err(), cause)}
}

func internalf(format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Status: Internal, Message: cause.Error(), cause: cause}
}

func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
