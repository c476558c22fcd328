package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// Rehearse runs the script, which may have been edited since, on the input and answers of a recording. It calls no
// handler. The error wraps ErrDiverged if a call, the output or the end is not the recorded one.
func (p *Program) Rehearse(ctx context.Context, recording *journal.Recording, budget effects.Budget) (*Result, error) {
	run, err := recording.Run()
	if err != nil {
		return nil, &InputError{err}
	}
	for i, call := range recording.Calls {
		if call.Answer != nil && p.operations[call.Operation] != nil {
			if err := p.CheckAnswer(call.Operation, call.Answer); err != nil {
				return nil, &InputError{fmt.Errorf("call %d: %w", i+1, err)}
			}
		}
	}
	g, err := p.prepare(ctx, Request{Entry: recording.Entry, Input: recording.Input, Policy: effects.Policy{Budget: budget}}, run.ID)
	if err != nil {
		return nil, err
	}
	g.past = newPast(run)
	g.past.replayOnly, g.past.recording = true, recording
	return supervise(ctx, g)
}

// departure is a script's difference from a recording, which is the script's fault and not effc's.
func departure(what, got, want string) *Error {
	const shown = 300
	message := fmt.Sprintf("%s differs from the recording\n  now:      %s\n  recorded: %s", what, wire.Clip(got, shown), wire.Clip(want, shown))
	return &Error{Status: Failed, Message: message, cause: ErrDiverged}
}

func compacted(data json.RawMessage) string {
	var text bytes.Buffer
	if json.Compact(&text, data) != nil {
		return "nothing"
	}
	return text.String()
}

func recordedCall(recording *journal.Recording, number int64) string {
	if number > int64(len(recording.Calls)) {
		return "no call"
	}
	call := recording.Calls[number-1]
	return call.Operation + " " + compacted(call.Args)
}

func compareCall(recording *journal.Recording, c *call) error {
	if calls := recording.Calls; c.id <= int64(len(calls)) && calls[c.id-1].Operation == c.Operation && sameJSON(c.Args, calls[c.id-1].Args) {
		return nil
	}
	return departure(fmt.Sprintf("call %d, at line %d,", c.id, c.Line), c.Operation+" "+compacted(c.Args), recordedCall(recording, c.id))
}

// sameJSON overlooks what a tool that rewrites the recording may change: escapes, and the order of members.
func sameJSON(a, b json.RawMessage) bool {
	decode := func(data []byte) (value any, ok bool) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err := decoder.Decode(&value)
		return value, err == nil
	}
	first, hasFirst := decode(a)
	second, hasSecond := decode(b)
	return hasFirst == hasSecond && reflect.DeepEqual(first, second)
}

// compareEnd reports the earliest difference, but an exception that the recording lacks explains all others.
func compareEnd(recording *journal.Recording, result *Result, err error) error {
	uncaught := ""
	if err != nil {
		uncaught, _, _ = strings.Cut(err.Error(), "\n")
		if status := statusOf(err); errors.Is(err, ErrDiverged) || status != Failed && status != Denied || recording.Uncaught == "" {
			return err
		}
	}
	if next := result.Usage.Calls + 1; next <= int64(len(recording.Calls)) {
		return departure(fmt.Sprint("call ", next), "no call", recordedCall(recording, next))
	}
	got, want := strings.SplitAfter(result.Output, "\n"), strings.SplitAfter(recording.Output, "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return departure(fmt.Sprintf("line %d of the output", i+1), fmt.Sprintf("%q", got[i]), fmt.Sprintf("%q", want[i]))
		}
	}
	if uncaught != recording.Uncaught {
		return departure("the end", cmp.Or(uncaught, "no exception"), recording.Uncaught)
	}
	if !sameJSON(result.Value, recording.Result) {
		return departure("the result", compacted(result.Value), compacted(recording.Result))
	}
	return nil
}
