package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// The codes of the HostErrors that the gateway makes itself.
const (
	codeError           = "error"
	codePanic           = "panic"
	codeInvalidArgument = "invalid_argument"
	codeInvalidAnswer   = "invalid_answer"
	codeSettled         = "not_done"
)

var errOver = &Error{Status: Cancelled, Message: "the run is over"}

// reply is a call's result, or else its failure, or else the spent budget that ends the run instead.
type reply struct {
	outcome journal.Outcome
	result  json.RawMessage
	failure *journal.Failure
	ending  *Error
	// labels are those of the answer. Of them, found were left by other runs.
	labels, found effects.Labels
	// doubtful says that the script must not be told of the failure if the call is a write.
	doubtful bool
}

// perform starts no write whose intent is not safe in the journal.
func (g *gateway) perform(ctx context.Context, c *call) (answer reply, _ error) {
	if c.changesWorld || c.bound.staged && !c.bound.readOnly {
		if err := c.marks.Write(); errors.As(err, new(*effects.Denied)) {
			g.recordOwnDenial(c)
			return g.failed(err), nil
		} else if err != nil {
			return reply{}, internalf("%w", err)
		}
	}
	if c.changesWorld {
		if err := g.intend(c); err != nil {
			return reply{}, err
		}
	}
	if !g.ledger.begin(c) {
		return reply{}, errOver
	}
	defer func() {
		if recover() != nil {
			answer = g.afterCrash(c)
		}
	}()
	result, err := c.bound.handler.Handle(g.contextOf(ctx, c), c.bound.Name, c.canonical)
	if err == nil {
		return g.checkAnswer(c, result), nil
	}
	if ending, ok := errors.AsType[*Error](err); ok && c.bound.staged {
		return reply{outcome: journal.Failed, ending: ending}, nil
	}
	if errors.Is(err, effects.ErrInvalidAnswer) {
		return g.invalidAnswer(err), nil
	}
	if answer = g.failed(err); answer.failure.Denied {
		g.recordOwnDenial(c)
	}
	if spent, ok := errors.AsType[*effects.Exhausted](err); ok {
		answer.ending = overspent(spent).at(c)
	}
	if answer.doubtful = ctx.Err() != nil || leavesDoubt(err); answer.doubtful || answer.ending != nil {
		answer.outcome = journal.Unknown
	}
	return answer, nil
}

func leavesDoubt(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.Is(err, effects.ErrOutcomeUnknown) || errors.Is(err, context.Canceled) ||
		errors.As(err, &timeout) && timeout.Timeout()
}

// afterCrash is the reply for a handler that panicked. Without a journal nobody could settle a write, and a bug in
// one handler is not to end the run, so the script is told.
func (g *gateway) afterCrash(c *call) reply {
	answer := g.failed(crashed(c))
	answer.outcome, answer.doubtful = journal.Unknown, g.evidence != nil
	return answer
}

// crashed leaves out the value of the panic, which may hold secrets or Go's internals.
func crashed(c *call) error {
	return &effects.HostError{Code: codePanic, Message: "the handler of " + c.Operation + " crashed"}
}

func (g *gateway) contextOf(ctx context.Context, c *call) context.Context {
	effect, _ := effects.SplitName(c.Operation)
	return effects.WithCall(ctx, effects.Call{
		Key: journal.CallID(g.id, c.id), Scope: g.scope, Tokens: tokenMeter{g.decider}, Marks: c.marks,
		Recheck: func(operation string, args json.RawMessage) error {
			return g.recheck(c, effects.Qualify(effect, operation), args)
		},
	})
}

// recheck judges a further step of a call. The step is not taken unless that is on record.
func (g *gateway) recheck(c *call, operation string, args json.RawMessage) error {
	refusal := g.decider.Recheck(operation, args, c.marks.Flow())
	event := c.event(journal.Rechecked)
	event.Operation, event.Decision = operation, effects.Allow
	event.Value, event.Labels = bytes.Clone(g.request.Policy.Secrets.JSON(args)), c.marks.Foreseen()
	if refusal != nil {
		event.Decision = effects.Deny
		c.stepDenied.Store(true)
	}
	if err := g.record(event); err != nil {
		g.refuse(err)
		return err
	}
	return refusal
}

// recordOwnDenial notes that a handler's settings have refused what the rules allowed.
func (g *gateway) recordOwnDenial(c *call) {
	if c.stepDenied.Swap(true) {
		return
	}
	event := c.event(journal.Rechecked)
	event.Decision = effects.Deny
	if err := g.record(event); err != nil {
		g.refuse(err)
	}
}

type tokenMeter struct{ decider *effects.Decider }

func (m tokenMeter) Left() int64               { return m.decider.Left(effects.Tokens) }
func (m tokenMeter) Charge(tokens int64) error { return m.decider.Spend(effects.Tokens, tokens) }

func (g *gateway) checkAnswer(c *call, result json.RawMessage) reply {
	if len(result) == 0 {
		result = json.RawMessage("null")
	}
	if result = g.request.Policy.Secrets.JSON(result); int64(len(result)) > messageLimit(g.budget) {
		return reply{outcome: journal.Completed, ending: exhausted(wire.BudgetMessage, g.budget).at(c)}
	}
	if err := g.program.CheckAnswer(c.Operation, result); err != nil {
		return g.invalidAnswer(err)
	}
	return reply{result: result, outcome: journal.Completed}
}

// invalidAnswer is the reply for a handler that did its work, and then gave what the script cannot take.
func (g *gateway) invalidAnswer(err error) reply {
	answer := g.failed(&effects.HostError{Code: codeInvalidAnswer, Message: err.Error()})
	answer.outcome = journal.Completed
	return answer
}

// CheckAnswer refuses JSON that is not a result of the "effect.operation", as the script was built against it.
func (p *Program) CheckAnswer(operation string, result json.RawMessage) error {
	declared := p.operations[operation]
	if declared == nil {
		return outsideManifest(operation)
	}
	if err := declared.types.CheckResult(result, declared.Result); err != nil {
		return fmt.Errorf("the answer to %s does not have its declared type: %w", operation, err)
	}
	return nil
}

func (g *gateway) failed(err error) reply {
	clean := func(text string) string {
		return wire.Clip(strings.ToValidUTF8(g.request.Policy.Secrets.Text(text), "\uFFFD"), wire.MaxText)
	}
	failure := &journal.Failure{Code: codeError, Message: clean(err.Error())}
	if _, denied := errors.AsType[*effects.Denied](err); denied {
		failure.Denied = true
	} else if known, ok := errors.AsType[*effects.HostError](err); ok {
		failure.Code, failure.Retryable = clean(cmp.Or(known.Code, codeError)), known.Retryable
	}
	return reply{outcome: journal.Failed, failure: failure}
}

// answer records a reply and sends it. A result is recorded even if the run is over, for whoever resumes it.
func (g *gateway) answer(ctx context.Context, c *call, answer reply) error {
	g.ledger.settle(c, answer.outcome)
	if answer.outcome == journal.Unknown && ctx.Err() != nil {
		return errOver
	}
	answer = g.mark(c, answer)
	// A guest that does not read its answers must not have the host hold more for it than it could hold itself.
	size := int64(len(answer.result))
	defer g.unsent.Add(-size)
	if g.unsent.Add(size) > max(g.budget.Memory, messageLimit(g.budget)) {
		g.refuse(exhausted(wire.BudgetMemory, g.budget).at(c))
		answer = reply{outcome: answer.outcome, ending: errOver}
	}
	g.sending.Lock()
	defer g.sending.Unlock()
	if err := g.recordAnswer(c, answer); err != nil {
		return err
	}
	if answer.ending != nil {
		return answer.ending
	}
	g.turn.keepLabels(c, answer)
	g.send(c.id+g.turn.offset(), answer)
	return nil
}

// send is for the holder of g.sending.
func (g *gateway) send(id int64, answer reply) {
	var frame, rest []byte
	if failure := answer.failure; failure != nil {
		if failure.Denied {
			g.ledger.noteDenial()
		}
		frame = wire.Append(nil, wire.KindFailure, id, wire.Failure(*failure))
	} else if len(answer.result) > wire.MaxEnvelope && g.turn == nil {
		frame, rest = wire.Append(nil, wire.KindAnswer, id, wire.Raw(nil)), answer.result
		wire.Lengthen(frame, len(rest))
	} else {
		frame = wire.Append(make([]byte, 0, wire.HeaderSize+len(answer.result)), wire.KindAnswer, id, wire.Raw(answer.result))
	}
	g.turn.keepFrame(id, frame)
	// Only now is the call out of flight, so a guest that does not read cannot pile up answers.
	g.inFlight.Add(-1)
	// A guest that has gone is noticed by the reader.
	if _, err := g.conn.Write(frame); err == nil && rest != nil {
		_, _ = g.conn.Write(rest)
	}
}
