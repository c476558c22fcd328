package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RecordingVersion is the version of the format of a Recording.
const RecordingVersion = 1

// Recording is what a script was given and what it did, as JSON that people can read and edit. It is not evidence:
// it has no signature, and is not tied to an artifact.
type Recording struct {
	Version int             `json:"version"`
	Entry   string          `json:"entry,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Calls   []RecordedCall  `json:"calls"`
	// Order numbers the calls, from 1, in the order of their answers. It is left out if that is their own order.
	Order  []int64         `json:"order,omitempty"`
	Output string          `json:"output"`
	Result json.RawMessage `json:"result,omitempty"`
	// Uncaught is the first line of the error that ended the run.
	Uncaught string `json:"uncaught,omitempty"`
}

// RecordedCall is a call with its answer, or else with the exception that it threw.
type RecordedCall struct {
	Operation string          `json:"operation"`
	Args      json.RawMessage `json:"args"`
	Answer    json.RawMessage `json:"answer,omitempty"`
	Thrown    *Failure        `json:"thrown,omitempty"`
}

// Recording gives the recording of a run that came to its own end.
func (r *Run) Recording() (*Recording, error) {
	if r.Erased {
		return nil, fmt.Errorf("run %s: %w", r.ID, ErrErased)
	}
	if !slices.Contains([]string{"ok", "failed", "denied"}, r.Status()) {
		return nil, fmt.Errorf("run %s is %s; only a run that returned or threw can be repeated", r.ID, r.Status())
	}
	var conclusion Conclusion
	origin, err := r.Origin()
	err = errors.Join(err, json.Unmarshal(r.End.Value, &conclusion))
	recording := &Recording{
		Version: RecordingVersion, Entry: r.Start().Entry, Input: json.RawMessage(origin.Input), Calls: []RecordedCall{},
		Output: string(r.Output()), Result: json.RawMessage(conclusion.Result),
	}
	recording.Uncaught, _, _ = strings.Cut(conclusion.Error, "\n")
	for _, event := range r.Events {
		switch {
		case event.Kind == Called:
			recording.Calls = append(recording.Calls, RecordedCall{Operation: event.Operation, Args: event.Value})
		case event.Kind == Answered && event.Thrown:
			err = errors.Join(err, json.Unmarshal(event.Value, &recording.Calls[event.Call-1].Thrown))
		case event.Kind == Answered:
			recording.Calls[event.Call-1].Answer = event.Value
		}
		if event.Kind == Answered {
			recording.Order = append(recording.Order, event.Call)
		}
	}
	if slices.Equal(recording.Order, recording.ownOrder()) {
		recording.Order = nil
	}
	return recording, err
}

func (r *Recording) ownOrder() (calls []int64) {
	for i := range r.Calls {
		calls = append(calls, int64(i+1))
	}
	return calls
}

// Run gives the recording's input, calls and answers as a run, which no journal has.
func (r *Recording) Run() (*Run, error) {
	if r.Version != RecordingVersion {
		return nil, fmt.Errorf("the recording has version %d, and this effc reads version %d", r.Version, RecordingVersion)
	}
	origin, err := json.Marshal(Origin{Input: string(r.Input)})
	events := []Event{{Kind: Started, Detail: &Detail{Entry: r.Entry}, Value: origin}}
	for i, call := range r.Calls {
		events = append(events, Event{Kind: Called, Detail: &Detail{}, Call: int64(i + 1), Operation: call.Operation, Value: call.Args})
	}
	order, answered := r.Order, map[int64]bool{}
	if order == nil {
		order = r.ownOrder()
	}
	for _, number := range order {
		if number < 1 || number > int64(len(r.Calls)) || answered[number] {
			return nil, fmt.Errorf("`order` has %d, which is no call's number or stands twice", number)
		}
		answered[number] = true
		call := r.Calls[number-1]
		if (call.Thrown == nil) == (call.Answer == nil) {
			return nil, fmt.Errorf("call %d needs either `answer` or `thrown`", number)
		}
		answer := Event{Kind: Answered, Detail: &Detail{}, Call: number, Value: call.Answer, Thrown: call.Thrown != nil}
		if answer.Thrown {
			answer.Value, _ = json.Marshal(call.Thrown) // it has only texts and flags
		}
		events = append(events, answer)
	}
	run, fault := newRun(head{run: "recording"}, events)
	return run, cmp.Or(err, fault)
}
