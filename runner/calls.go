package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// A call passes through four steps. count and admit decide; they run on the reader, in the order that the guest sent
// its calls. perform runs the handler, once any approval has been given, and may overlap with others. answer replies.

// call is a guest's request, with what is found out about it on its way.
type call struct {
	wire.Call
	id int64
	// size is the room that the call has taken.
	size int64
	// awaited says that the guest waits for this answer, so the reader has nothing to do but run the handler.
	awaited bool
	// earlier is what became of the call before the run was resumed. It is nil for a new call.
	earlier *journal.Call

	bound binding
	// canonical is what the rules judge, and what the handler gets.
	canonical    json.RawMessage
	marks        *effects.CallMarks
	verdict      effects.Verdict
	refusal      error
	changesWorld bool
	// stepDenied says that the journal has a denial of one of the handler's further steps.
	stepDenied atomic.Bool
}

func (g *gateway) acceptCall(ctx context.Context, header wire.Header, payload []byte) error {
	request, err := wire.ParseCall(payload)
	if err != nil {
		return violationf("it sent a malformed call")
	}
	c := &call{Call: request, id: header.ID, size: header.Length, awaited: header.Kind == wire.KindCallNow}
	if ctx.Err() != nil {
		g.vacate(c)
		return nil //nolint:nilerr // the run is over, and the reader only looks for output
	}
	if old, err := g.turn.repeats(c, g.printed); old || err != nil {
		g.vacate(c)
		return err
	}
	if err := g.count(c); err != nil {
		return err
	}
	if g.past.covers(c) {
		g.vacate(c)
		return g.recall(ctx, c)
	}
	if err := g.spend(effects.Calls, 1); err != nil {
		return err.at(c)
	}
	g.ledger.count()
	return g.dispatch(ctx, c)
}

func (g *gateway) vacate(c *call) {
	g.room.Release(c.size)
	c.size = 0
}

// count makes the checks that a script cannot catch.
func (g *gateway) count(c *call) error {
	switch made := g.ledger.calls(); {
	case c.id != made+1:
		return violationf("it numbered call %d as %d", made+1, c.id)
	case g.inFlight.Add(1) > wire.MaxInFlight:
		return violationf("it has more than %d calls in flight", wire.MaxInFlight)
	case g.program.operations[c.Operation] == nil:
		return outsideManifest(c.Operation)
	case int64(len(c.Args)) > messageLimit(g.budget):
		return exhausted(wire.BudgetMessage, g.budget).at(c)
	}
	return nil
}

// at says which call spent a budget.
func (e *Error) at(c *call) *Error {
	e.Message += fmt.Sprintf(" (%s, line %d)", c.Operation, c.Line)
	return e
}

// dispatch runs on the reader.
func (g *gateway) dispatch(ctx context.Context, c *call) error {
	if err := g.evidence.Begun(); err != nil {
		return unrecorded(err)
	}
	if err := g.admit(c); err != nil {
		return err
	}
	switch {
	case !g.ledger.enter(c.awaited):
		g.vacate(c)
	case c.awaited:
		g.reading.Unlock()
		defer g.reading.Lock()
		g.serveCall(ctx, c)
	default:
		go g.serveCall(ctx, c)
	}
	return nil
}

// admit decides whether the handler may be called, and records that.
func (g *gateway) admit(c *call) error {
	c.canonical, c.verdict = c.Args, effects.Deny
	c.refusal = g.understand(c)
	g.follow(c)
	if c.changesWorld = c.inDoubt(); c.changesWorld {
		return nil // it has been counted, and nothing may be thrown for it
	}
	if c.earlier != nil && c.earlier.Reply != nil && c.earlier.Reply.Kind == journal.Refused {
		c.refusal = notApproved(c) // whatever today's rules say
	}
	if c.refusal == nil {
		g.decide(c, false)
	}
	if c.earlier != nil {
		return g.record(c.decision(journal.Decided))
	}
	event := c.decision(journal.Called)
	event.Value = c.Args
	return g.record(event)
}

// inDoubt reports whether an earlier process may have made the write.
func (c *call) inDoubt() bool { return c.earlier != nil && c.earlier.Intended }

func (c *call) event(kind journal.Kind) journal.Event {
	return journal.Event{Kind: kind, Call: c.id, Operation: c.Operation, Line: c.Line, Labels: c.marks.Sent()}
}

func (c *call) decision(kind journal.Kind) journal.Event {
	event := c.event(kind)
	event.Decision = c.verdict
	return event
}

// understand finds the call's handler and canonical arguments. Its error is thrown in the script.
func (g *gateway) understand(c *call) (err error) {
	var allowed bool
	if c.bound, allowed = g.bindings[c.Operation]; !allowed {
		return &effects.Denied{Reason: c.Operation + " is not allowed in this run"}
	}
	if err := c.bound.types.CheckArguments(c.Args, c.bound.Params); err != nil {
		return &effects.HostError{Code: codeInvalidArgument, Message: c.Operation + ": " + err.Error()}
	}
	defer func() {
		if recover() != nil {
			err = crashed(c)
		}
	}()
	canonical, err := effects.CanonicalArguments(c.bound.handler, c.bound.Name, c.Args)
	if err == nil {
		c.canonical = canonical
	}
	return err
}

func (g *gateway) decide(c *call, approved bool) {
	decision := g.decider.Decide(effects.Attempt{
		Operation: c.Operation, Args: c.canonical, ReadOnly: c.bound.readOnly, Approved: approved, Flow: c.marks.Flow(),
	})
	c.verdict, c.changesWorld = decision.Verdict, !decision.ReadOnly && !c.bound.staged
	if c.verdict == effects.Deny {
		c.refusal = &effects.Denied{Reason: decision.Reason}
	}
}

// serveCall answers even for a handler that exits its goroutine.
func (g *gateway) serveCall(ctx context.Context, c *call) {
	var answer reply
	var err error
	returned := false
	defer func() {
		defer g.ledger.leave(c.awaited)
		if !returned {
			answer, err = g.resolve(ctx, c, g.afterCrash(c))
		}
		g.vacate(c)
		if err == nil {
			err = g.answer(ctx, c, answer)
		}
		if err != nil && ctx.Err() == nil {
			g.refuse(err)
		}
	}()
	answer, err = g.replyTo(ctx, c)
	returned = true
}

// replyTo gives the call's answer. Its error ends the run.
func (g *gateway) replyTo(ctx context.Context, c *call) (reply, error) {
	if c.inDoubt() {
		return g.resolve(ctx, c, reply{outcome: journal.Unknown})
	}
	if c.verdict == effects.Ask {
		if err := g.seekApproval(ctx, c); err != nil {
			return reply{}, err
		}
	}
	if c.refusal != nil {
		return g.failed(c.refusal), nil //nolint:nilerr // a refusal is an answer
	}
	answer, err := g.perform(ctx, c)
	if err != nil {
		return answer, err
	}
	return g.resolve(ctx, c, answer)
}
