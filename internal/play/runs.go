package play

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

const (
	listedRuns = 50
	// shownText is how much of a run's output or result the page gets.
	shownText = 1 << 20
)

// list gives a page of the runs that started before the time `until`.
func (s *server) list(_ http.ResponseWriter, r *http.Request) (any, error) {
	filter := journal.Filter{Limit: listedRuns + 1}
	if text := r.FormValue("until"); text != "" {
		if err := filter.Until.UnmarshalText([]byte(text)); err != nil {
			return nil, web.Invalidf("until: expected an RFC 3339 time")
		}
	}
	runs, err := s.Host.Journal().List(r.Context(), filter)
	for i := range runs {
		runs[i].Script = s.Visible(runs[i].Script)
	}
	return map[string]any{"runs": runs[:min(len(runs), listedRuns)], "more": len(runs) > listedRuns}, err
}

// ending is what a run printed and gave.
type ending struct {
	Status string `json:"status"`
	Output string `json:"output"`
	Result string `json:"result"`
	Error  string `json:"error"`
}

type runView struct {
	ending
	ID       string    `json:"run_id"`
	Started  time.Time `json:"started"`
	Script   string    `json:"script"`
	By       string    `json:"by"`
	Contract string    `json:"contract"`
	Parent   string    `json:"parent"`
	Erased   bool      `json:"erased"`
	// Here says that the run goes on in this process.
	Here      bool        `json:"here"`
	Resumable bool        `json:"resumable"`
	Labels    effc.Labels `json:"labels"`
	Pending   []question  `json:"pending"`
	Budgets   []spending  `json:"budgets"`
	Timeline  timeline    `json:"timeline"`
}

// show verifies a run. Its labelled values are left out unless they are asked for, as by `effc runs show`.
func (s *server) show(_ http.ResponseWriter, r *http.Request) (any, error) {
	here := s.flights.find(r.PathValue("id")) != nil
	run, err := s.Host.Journal().Read(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	view := runView{
		ID: run.ID, Started: run.Start().At.Time(), Script: s.Visible(run.Start().Script), By: s.Visible(starter(run)),
		Contract: s.Visible(run.Start().ContractFile), Parent: run.Start().Parent, Erased: run.Erased, Here: here && run.End == nil,
		Resumable: run.Resumable() && !run.Erased && !run.Stateful, Labels: run.Labels(), Budgets: spendingOf(run), Pending: []question{},
	}
	if !run.Erased {
		view.Pending = s.questionsOf(run, append(run.Pending(), run.Unsettled()...))
	}
	if r.FormValue("labelled") != "true" {
		run = run.WithoutLabelled()
	}
	var conclusion journal.Conclusion
	if run.End != nil {
		_ = json.Unmarshal(lastEnd(run).Value, &conclusion) // one that is hidden or erased has none
	}
	from, _ := strconv.Atoi(r.FormValue("from"))
	view.ending, view.Timeline = s.ending(run.Status(), string(run.Output()), []byte(conclusion.Result), conclusion.Error), s.timelineOf(run, from)
	return view, nil
}

// lastEnd is Run.End among the run's Events, where its value may be hidden.
func lastEnd(run *journal.Run) (end *journal.Event) {
	for i := range run.Events {
		if run.Events[i].Kind == journal.Ended {
			end = &run.Events[i]
		}
	}
	return end
}

func (s *server) ending(status, output string, result []byte, failure string) ending {
	return ending{status, clip(output, shownText), clip(s.showJSON(result), shownText), clip(failure, shownText)}
}

// starter says who started a run, and through which server, if any.
func starter(run *journal.Run) string {
	var note struct{ Via string }
	if origin, err := run.Origin(); err == nil && json.Unmarshal(origin.Note, &note) == nil && note.Via != "" {
		return run.Start().By + ", through effc " + note.Via
	}
	return run.Start().By
}

func (s *server) replay(_ http.ResponseWriter, r *http.Request) (any, error) {
	result, err := s.Host.Replay(r.Context(), r.PathValue("id"))
	run, unread := s.Host.Journal().ReadWhole(r.Context(), r.PathValue("id"))
	switch {
	case unread != nil:
		return nil, unread
	case err != nil && string(effc.StatusOf(err)) != run.Status():
		return nil, err
	case len(run.Labels()) > 0 && r.FormValue("labelled") != "true":
		return ending{Status: run.Status()}, nil
	case err != nil:
		return s.ending(run.Status(), result.Output, nil, err.Error()), nil
	}
	return s.ending(run.Status(), result.Output, result.Value, ""), nil
}

// script gives the files that a run's artifact was built from.
func (s *server) script(_ http.ResponseWriter, r *http.Request) (any, error) {
	run, err := s.Host.Journal().ReadWhole(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	body, err := s.Host.Journal().Artifact(r.Context(), run)
	if err != nil {
		return nil, err
	}
	built, err := artifact.Unmarshal(body)
	if err != nil {
		return nil, err
	}
	var files []map[string]string
	for _, source := range built.Sources {
		files = append(files, map[string]string{"name": s.Visible(source.Name), "text": string(source.Text)})
	}
	return files, nil
}

// spending is one budget of a run.
type spending struct {
	Name  effects.Resource `json:"name"`
	Used  int64            `json:"used"`
	Limit int64            `json:"limit"`
	// Exhausted says that this budget ended the run.
	Exhausted bool `json:"exhausted"`
}

// spendingOf gives nothing until the run ends or is suspended, which is when the journal learns of it.
func spendingOf(run *journal.Run) []spending {
	budgets := []spending{}
	if run.End == nil || run.End.Used == nil {
		return budgets
	}
	for _, name := range effects.Resources() {
		spent := spending{name, max(*run.Spent.Limit(name), *run.End.Used.Limit(name)), *run.Budget.Limit(name), run.End.Exhausted == string(name)}
		if rare := name == effects.Message || name == effects.Children || name == effects.Tokens; !rare || spent.Used > 0 || spent.Exhausted {
			budgets = append(budgets, spent)
		}
	}
	return budgets
}

// showJSON indents a value, and leaves its numbers as they are written.
func (s *server) showJSON(value []byte) string {
	var indented bytes.Buffer
	// The indentation of a deep value would be many times its size.
	if len(value) > shownValue || json.Indent(&indented, value, "", "  ") != nil {
		return s.Visible(string(value))
	}
	lines := strings.Split(indented.String(), "\n")
	for i, line := range lines {
		lines[i] = s.Visible(line)
	}
	return strings.Join(lines, "\n")
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes in all)", wire.Clip(text, limit), len(text))
}
