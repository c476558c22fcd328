package play

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

const (
	shownSteps = 100
	// shownValue is how much of each value in a timeline the page gets.
	shownValue = 2000
)

// timeline is one page of a run's steps. Its times are microseconds since the run started.
type timeline struct {
	Steps    []*step        `json:"steps"`
	From     int            `json:"from"`
	PageSize int            `json:"page_size"`
	Total    int            `json:"total"`
	Length   journal.Moment `json:"length"`
}

// step is a call with all that became of it, or one of the run's other events.
type step struct {
	Kind  journal.Kind   `json:"kind"`
	Start journal.Moment `json:"start"`
	End   journal.Moment `json:"end"`
	Title string         `json:"title"`
	Line  int64          `json:"line"`
	// Marks holds the decisions and outcomes, in order.
	Marks  []mark `json:"marks"`
	Value  string `json:"value"`
	Answer string `json:"answer"`
}

type mark struct {
	Name string `json:"name"`
	By   string `json:"by,omitempty"`
}

func (s *server) timelineOf(run *journal.Run, from int) timeline {
	origin := run.Start().At
	t := timeline{Steps: []*step{}, From: max(from, 0), PageSize: shownSteps, Length: run.Events[len(run.Events)-1].At - origin}
	calls := map[int64]*step{}
	for i := range run.Events {
		event := &run.Events[i]
		current := calls[event.Call]
		if event.Call == 0 || event.Kind == journal.Called {
			if t.Total++; t.Total <= t.From || len(t.Steps) == shownSteps {
				continue
			}
			current = &step{Kind: event.Kind, Start: event.At - origin, Title: s.Visible(event.Operation), Line: event.Line, Marks: []mark{}}
			current.Value, t.Steps, calls[event.Call] = s.valueOf(event), append(t.Steps, current), current
		}
		if current != nil {
			current.End = event.At - origin
			s.addTo(current, event)
		}
	}
	return t
}

func (s *server) addTo(current *step, event *journal.Event) {
	add := func(name string) { current.Marks = append(current.Marks, mark{name, s.Visible(event.By)}) }
	switch event.Kind {
	case journal.Called, journal.Decided, journal.Rechecked:
		if event.Kind == journal.Called || event.Decision == effects.Deny {
			add(string(event.Decision))
		}
	case journal.Approved:
		add("approved")
	case journal.Refused:
		add("refused")
	case journal.Intended:
		add("write")
	case journal.Doubted:
		add("unknown")
	case journal.Withheld:
		add("withheld")
	case journal.Settled:
		add("settled as " + string(event.Outcome))
	case journal.Answered:
		if current.Answer = s.valueOf(event); event.Thrown {
			add("threw")
		}
	case journal.Ended:
		current.Value = ""
		add(event.Status)
	default:
	}
}

func (s *server) valueOf(event *journal.Event) string {
	var failure journal.Failure
	text := string(event.Shown())
	switch {
	case len(event.Value) == 0 && event.Size > 0 && len(event.Labels) > 0:
		return s.Visible(fmt.Sprintf("(%s: %d bytes hidden)", event.Labels, event.Size))
	case event.Kind == journal.Printed && text != "":
		return s.Visible(strconv.Quote(clip(text, shownValue)))
	case text == "{}" && event.Kind != journal.Answered:
		return ""
	case event.Thrown && json.Unmarshal(event.Value, &failure) == nil:
		text = failure.Message
	}
	return s.Visible(clip(text, shownValue))
}
