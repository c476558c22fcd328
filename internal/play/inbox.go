package play

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

// commitDelay is far more than the time from a run's start until the journal has it.
const commitDelay = 30 * time.Second

// inbox finds the runs that can have pending calls. It reads the whole journal once, and from then on only new runs
// and those that had not ended for good.
type inbox struct {
	mutex sync.Mutex
	since time.Time
	open  map[string]bool
}

func (b *inbox) openRuns(ctx context.Context, j *journal.Journal) (runs []*journal.Run, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := time.Now()
	recent, err := j.List(ctx, journal.Filter{Since: b.since})
	if err != nil {
		return nil, err
	}
	if b.since = now.Add(-commitDelay); b.open == nil {
		b.open = map[string]bool{}
	}
	for _, run := range recent {
		if slices.Contains([]effc.Status{journal.Unfinished, effc.StatusWaiting, effc.StatusCancelled}, effc.Status(run.Status)) {
			b.open[run.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(b.open)) {
		switch run, err := j.ReadWhole(ctx, id); {
		case err == nil && run.Resumable():
			runs = append(runs, run)
		case err == nil, errors.Is(err, journal.ErrErased), errors.Is(err, journal.ErrDamaged):
			delete(b.open, id)
		default:
			return nil, err
		}
	}
	return runs, nil
}

// question is a pending call, with what a person needs to judge it.
type question struct {
	effc.Pending
	// Args is shown whole, whatever its labels.
	Args   string `json:"args"`
	Run    string `json:"run_id"`
	Script string `json:"script"`
	By     string `json:"by"`
	// Final says that the run cannot go on, so that an answer only completes its record.
	Final bool `json:"final"`
}

func (s *server) questionsOf(run *journal.Run, pending []effc.Pending) []question {
	questions := []question{}
	for _, call := range pending {
		call.Operation = s.Visible(call.Operation)
		questions = append(questions, question{
			Pending: call, Args: s.showJSON(call.Args), Run: run.ID, Final: !run.Resumable(),
			Script: s.Visible(run.Start().Script), By: s.Visible(starter(run)),
		})
	}
	return questions
}

func (s *server) pending(_ http.ResponseWriter, r *http.Request) (any, error) {
	runs, err := s.inbox.openRuns(r.Context(), s.Host.Journal())
	questions := []question{}
	for _, run := range runs {
		questions = append(questions, s.questionsOf(run, run.Pending())...)
	}
	return questions, err
}

// answer resumes a suspended run once its last question is answered. One that waits live goes on in its own process.
func (s *server) answer(w http.ResponseWriter, r *http.Request) (any, error) {
	var reply struct {
		Answer string `json:"answer"`
		Result string `json:"result"`
	}
	if err := web.Decode(w, r, maxBody, &reply); err != nil {
		return nil, err
	}
	var err error
	ctx, id := r.Context(), r.PathValue("id")
	switch outcome := journal.Outcome(reply.Answer); outcome {
	case "approve":
		err = s.Host.Approve(ctx, id)
	case "deny":
		err = s.Host.Deny(ctx, id)
	case journal.Completed, journal.Failed, journal.Retry:
		err = s.Host.Settle(ctx, id, outcome, json.RawMessage(strings.TrimSpace(reply.Result)))
	default:
		err = web.Invalidf("answer: expected approve, deny, completed, failed or retry")
	}
	if err != nil {
		return nil, err
	}
	runID, _ := journal.SplitCallID(id)
	run, err := s.Host.Journal().ReadWhole(ctx, runID)
	if err == nil && run.Status() == string(effc.StatusWaiting) && len(run.Pending()) == 0 {
		err = s.goOn(run)
	}
	if err != nil {
		return fmt.Sprintf("The answer is recorded, but the run cannot go on: %v", err), nil
	}
	return nil, nil
}
