package journal

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/effc/effc/effects"
)

// Line is an event as it is exported.
type Line struct {
	Run  string    `json:"run_id"`
	Time time.Time `json:"time"`
	Event
	// Data is the event's value: JSON as it is, and anything else as a string.
	Data any `json:"value,omitempty"`
	// Context is that of the run, on its first line. It counts as a value.
	Context json.RawMessage `json:"context,omitempty"`
}

// Shown is the value for people and for other systems. Of an Origin that is the input, since its grant may hold leases,
// which whoever has them can use.
func (e *Event) Shown() []byte {
	if e.Kind != Started {
		return e.Value
	}
	var origin Origin
	_ = json.Unmarshal(e.Value, &origin) // an erased one shows nothing
	return []byte(origin.Input)
}

// Labels holds those of every value in the run.
func (r *Run) Labels() (labels effects.Labels) {
	for i := range r.Events {
		labels = labels.Union(r.Events[i].Labels)
	}
	return labels
}

// WithoutLabelled gives the run without the values that have labels. Its pending calls keep theirs, for whoever decides.
func (r *Run) WithoutLabelled() *Run {
	hidden := *r
	hidden.Events = slices.Clone(r.Events)
	for i := range hidden.Events {
		event := &hidden.Events[i]
		// An operator's settlement stands for an answer, whose labels it does not know.
		if len(event.Labels) > 0 || event.Kind == Settled && len(r.Labels()) > 0 {
			event.Value = nil
		}
	}
	return &hidden
}

// Lines gives the events for export, with their values or without.
func (r *Run) Lines(values bool) []Line {
	lines := make([]Line, len(r.Events))
	for i, event := range r.Events {
		lines[i] = Line{Run: r.ID, Time: event.At.Time(), Event: event}
		switch value := event.Shown(); {
		case !values || len(value) == 0:
		case event.Kind != Printed && json.Valid(value):
			lines[i].Data = json.RawMessage(value)
		default:
			lines[i].Data = string(value)
		}
	}
	if origin, err := r.Origin(); err == nil && values {
		lines[0].Context = origin.Context
	}
	return lines
}

// Export writes the events as JSON Lines.
func (r *Run) Export(w io.Writer, values bool) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, line := range r.Lines(values) {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}
