package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// noted is what the journal has been told of the run's accounts and state.
type noted struct {
	tokens, children int64
	stateful         bool
}

func unrecorded(err error) *Error {
	if errors.Is(err, journal.ErrConflict) {
		return &Error{Status: Cancelled, Message: "another process has taken the run over", cause: err}
	}
	return internalf("cannot write the journal, so the run was stopped: %w", err)
}

func (g *gateway) spend(resource effects.Resource, amount int64) *Error {
	if spent, ok := errors.AsType[*effects.Exhausted](g.decider.Spend(resource, amount)); ok {
		return overspent(spent)
	}
	if resource != effects.Storage {
		return nil
	}
	if err := g.request.Storage.Charge(context.Background(), amount); err != nil {
		return &Error{Status: Exhausted, Budget: string(resource), Message: "the storage budget is exhausted: " + err.Error()}
	}
	return nil
}

// session gives the facts that each start and resume records.
func (g *gateway) session() journal.Detail {
	detail := journal.Detail{By: g.request.By, Contract: g.request.Policy.Digest(), Confinement: g.confinement(), Budget: &g.budget}
	detail.ContractFile = g.request.Policy.File
	for _, term := range g.request.Policy.Terms {
		if named, ok := term.(fmt.Stringer); ok {
			detail.Terms = append(detail.Terms, named.String())
		}
	}
	return detail
}

// required is the level of confinement that the run must have.
func (g *gateway) required() effects.Confinement {
	return max(g.program.least, g.request.Policy.Confinement)
}

// confinement is for a run that has been prepared, and so has a launcher.
func (g *gateway) confinement() []string {
	launcher, _ := g.program.supply.launcherFor(g.required())
	return Confinement(launcher)
}

// begin starts the journal of a new run.
func (g *gateway) begin(ctx context.Context) error {
	if g.request.Journal == nil {
		return nil
	}
	origin, err := verbatimJSON(journal.Origin{
		Input: string(g.start.Input), Context: g.request.Policy.Context, Grant: g.request.Grant, Note: g.request.Note,
		Dialogue: g.turn != nil,
	})
	if err != nil {
		return &InputError{err}
	}
	start := journal.Event{Value: origin, Labels: g.request.Marks.Present()}
	if err := g.spend(effects.Storage, journal.Cost(&start)); err != nil {
		g.request.Journal.Prepare(ctx) // a full journal begins no run, and so would never expire any
		return err
	}
	g.evidence = g.request.Journal.Begin(ctx, g.id, func() (_ journal.Event, _ journal.Artifact, err error) {
		detail, built := g.session(), g.program.built
		if detail.Entry = g.start.Entry; g.request.turn != nil {
			detail.Actor = g.request.turn.Actor
		}
		detail.Parent, detail.ParentCall = journal.SplitCallID(g.request.Parent)
		if len(built.Sources) > 0 {
			detail.Script = built.Sources[0].Name
		}
		detail.Artifact, err = g.program.Digest()
		start.Detail = &detail
		return start, journal.Artifact{Digest: detail.Artifact, Body: g.artifactBody}, err
	})
	return nil
}

// artifactBody is called only if the journal lacks the artifact, and from inside its store.
func (g *gateway) artifactBody() ([]byte, error) {
	body, err := g.program.built.Marshal()
	g.request.Storage.Note(int64(len(body)))
	return body, err
}

func verbatimJSON(value any) ([]byte, error) {
	line, err := effects.JSONLine(value)
	return bytes.TrimSpace(line), err
}

// record adds an event to the group that is committed next.
func (g *gateway) record(event journal.Event) error {
	if g.evidence == nil {
		return nil
	}
	if err := g.spend(effects.Storage, journal.Cost(&event)); err != nil {
		return err
	}
	if err := g.evidence.Add(event); err != nil {
		return unrecorded(err)
	}
	return nil
}

// commit is record for an event that must be in the store before the run goes on.
func (g *gateway) commit(event journal.Event, durability journal.Durability) error {
	if g.evidence == nil {
		return nil
	}
	if err := g.spend(effects.Storage, journal.Cost(&event)); err != nil {
		return err
	}
	if err := g.evidence.Commit(event, durability); err != nil {
		return unrecorded(err)
	}
	return nil
}

// recordAnswer is for the holder of g.sending. The outcome of a write is committed at once, and even if the storage
// budget has no room for its result.
func (g *gateway) recordAnswer(c *call, answer reply) (err error) {
	if g.evidence == nil {
		return nil
	}
	// The handler may use its buffer again.
	event := journal.Event{Kind: journal.Answered, Call: c.id, Outcome: answer.outcome, Value: bytes.Clone(answer.result), Detail: g.news(c)}
	event.Labels, event.Found = answer.labels, answer.found
	if event.Thrown = answer.failure != nil; event.Thrown {
		event.Value, _ = verbatimJSON(answer.failure) // strings and booleans always encode
	}
	overspent := g.spend(effects.Storage, journal.Cost(&event))
	if overspent != nil || answer.ending != nil {
		event.Kind, event.Thrown, event.Value = journal.Withheld, false, nil
	}
	if c.changesWorld {
		err = g.evidence.Commit(event, journal.Committed)
	} else {
		err = g.evidence.Add(event)
	}
	switch {
	case err != nil:
		return unrecorded(err)
	case overspent != nil:
		return overspent.at(c)
	}
	return nil
}

// news gives what a handler has changed of the run's accounts and state, or nil.
func (g *gateway) news(c *call) *journal.Detail {
	spent := g.decider.Spent()
	now := noted{spent.Tokens, spent.Children, g.noted.stateful || c.bound.stateful && c.refusal == nil || g.scope.Used()}
	if now == g.noted {
		return nil
	}
	g.noted = now
	return &journal.Detail{Spent: new(spent), Stateful: now.stateful}
}

// recordOutput gives the part of the text to show, which for a resumed run is what it has not printed before.
func (g *gateway) recordOutput(text []byte) (shown []byte, err error) {
	fresh := text
	if g.past != nil {
		if fresh, err = g.past.skipOutput(g.printed, text); err != nil {
			return nil, err
		}
		if g.past.replayOnly {
			return text[:len(text)-len(fresh)], nil
		}
	}
	if len(fresh) == 0 {
		return nil, nil
	}
	if turn := g.request.turn; turn != nil && g.evidence == nil && g.request.Journal != nil {
		turn.unrecorded = append(turn.unrecorded, fresh...)
	}
	return fresh, g.record(journal.Event{Kind: journal.Printed, Value: fresh, Labels: g.request.Marks.Shown()})
}

// finish gives the result its status, and records the end of the run.
func (g *gateway) finish(result *Result, err error) error {
	if g.past != nil {
		err = g.judgePast(result, err)
	}
	ending, _ := errors.AsType[*Error](err)
	if statusOf(err) == Waiting && ending.Message == "" {
		result.Pending = g.explainWait(ending)
	}
	result.Labels = g.labelsShown(statusOf(err))
	// An actor's call that has committed has succeeded, even if the journal is left without its end.
	if failure := g.recordEnd(result, ending, err); failure != nil && !errors.Is(err, failure) && !g.committed {
		err, result.Pending = unrecorded(failure), nil
	}
	if result.Status = statusOf(err); err != nil {
		result.Value = nil
	}
	return err
}

func (g *gateway) recordEnd(result *Result, ending *Error, err error) error {
	if g.evidence == nil {
		return nil
	}
	usage := result.Usage
	end := journal.Event{Kind: journal.Ended, Labels: result.Labels, Detail: &journal.Detail{
		Status: string(statusOf(err)), Spent: new(g.decider.Spent()),
		Used: &effects.Budget{Fuel: usage.Fuel, Memory: usage.PeakMemory, Wall: usage.Wall, Calls: usage.Calls},
	}}
	conclusion := journal.Conclusion{Result: string(result.Value)}
	if err != nil {
		conclusion = journal.Conclusion{Error: g.request.Policy.Secrets.Text(err.Error())}
	}
	if ending != nil {
		end.Exhausted = ending.Budget
	}
	end.Value, _ = verbatimJSON(conclusion) // strings always encode
	durability := journal.Committed
	if len(result.Writes) > 0 || len(result.Pending) > 0 {
		durability = journal.Durable
	}
	return g.evidence.Finish(end, durability)
}
