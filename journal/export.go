package journal

import (
	"encoding/json"
	"io"
	"time"
)

// Line is an event as it is exported.
type Line struct {
	Run  string    `json:"run_id"`
	Time time.Time `json:"time"`
	Event
	// Data is the event's value: JSON as it is, and anything else as a string.
	Data any `json:"value,omitempty"`
}

// Lines gives the events for export, with their values or without.
func (r *Run) Lines(values bool) []Line {
	lines := make([]Line, len(r.Events))
	for i, event := range r.Events {
		lines[i] = Line{Run: r.ID, Time: event.At.Time(), Event: event}
		switch {
		case !values || len(event.Value) == 0:
		case event.Kind != Printed && json.Valid(event.Value):
			lines[i].Data = json.RawMessage(event.Value)
		default:
			lines[i].Data = string(event.Value)
		}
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
