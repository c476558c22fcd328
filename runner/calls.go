package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
)

// A call passes through four steps. count and admit decide; they run on the reader, in the order that the guest sent
// its calls. perform runs the handler, and may overlap with others. answer replies.

// The codes of the HostErrors that the gateway makes itself.
const (
	codeError           = "error"
	codePanic           = "panic"
	codeInvalidArgument = "invalid_argument"
	codeInvalidAnswer   = "invalid_answer"
)

// call is a guest's request with its number.
type call struct {
	wire.Call
	id int64
	// awaited says that the guest waits for this answer, so the reader has nothing to do but run the handler.
	awaited bool
}

// reply is a call's result, or else its failure.
type reply struct {
	result  json.RawMessage
	failure *wire.Failure
}

func (g *gateway) acceptCall(ctx context.Context, header wire.Header, payload []byte) error {
	request, err := wire.ParseCall(payload)
	if err != nil {
		return violationf("it sent a malformed call")
	}
	if ctx.Err() != nil {
		return nil // the run is over, and the reader only looks for output
	}
	c := call{request, header.ID, header.Kind == wire.KindCallNow}
	if err := g.count(c); err != nil {
		return err
	}
	bound, err := g.admit(c)
	if err != nil {
		go g.answer(c, failed(err))
		return nil
	}
	begun, open := g.ledger.begin(c, bound.changesWorld)
	switch {
	case !open:
	case c.awaited:
		g.reading.Unlock()
		defer g.reading.Lock()
		g.perform(ctx, c, bound, begun)
	default:
		go g.perform(ctx, c, bound, begun)
	}
	return nil
}

// count makes the checks that a script cannot catch.
func (g *gateway) count(c call) error {
	switch made := g.ledger.calls(); {
	case c.id != made+1:
		return violationf("it numbered call %d as %d", made+1, c.id)
	case g.inFlight.Add(1) > wire.MaxInFlight:
		return violationf("it has more than %d calls in flight", wire.MaxInFlight)
	case g.program.operations[c.Operation] == nil:
		return outsideManifest(c.Operation)
	case int64(len(c.Args)) > messageLimit(g.budget):
		return exhausted(wire.BudgetMessage, g.budget).at(c)
	case made >= g.budget.Calls:
		return exhausted(wire.BudgetCalls, g.budget).at(c)
	}
	g.ledger.count()
	return nil
}

// at says which call spent a budget.
func (e *Error) at(c call) *Error {
	e.Message += fmt.Sprintf(" (%s, line %d)", c.Operation, c.Line)
	return e
}

// admit decides whether the handler may be called. Its error is thrown in the script.
func (g *gateway) admit(c call) (binding, error) {
	bound, allowed := g.bindings[c.Operation]
	if !allowed {
		return bound, &effects.Denied{Reason: c.Operation + " is not allowed in this run"}
	}
	if err := bound.types.CheckArguments(c.Args, bound.Params); err != nil {
		return bound, &effects.HostError{Code: codeInvalidArgument, Message: c.Operation + ": " + err.Error()}
	}
	return bound, nil
}

// perform answers even for a handler that panics or exits its goroutine.
func (g *gateway) perform(ctx context.Context, c call, bound binding, begun entry) {
	var answer reply
	outcome, returned := Unknown, false
	defer func() {
		if !returned {
			// The value of a panic may hold secrets or Go's internals, so the script is not told it.
			_ = recover()
			answer = failed(&effects.HostError{Code: codePanic, Message: "the handler of " + c.Operation + " crashed"})
		}
		g.ledger.settle(begun, outcome)
		if ctx.Err() == nil {
			g.answer(c, answer)
		}
	}()
	result, err := bound.handler.Handle(ctx, bound.Name, c.Args)
	if outcome = outcomeOf(ctx, err); err != nil {
		answer = failed(err)
	} else {
		answer = g.checkAnswer(c, bound, result)
	}
	returned = true
}

func outcomeOf(ctx context.Context, err error) Outcome {
	var timeout interface{ Timeout() bool }
	switch {
	case err == nil:
		return Completed
	case ctx.Err() != nil, errors.Is(err, context.Canceled), errors.As(err, &timeout) && timeout.Timeout():
		return Unknown
	}
	return notDone
}

func (g *gateway) checkAnswer(c call, bound binding, result json.RawMessage) reply {
	if len(result) == 0 {
		result = json.RawMessage("null")
	}
	if int64(len(result)) > messageLimit(g.budget) {
		return reply{result: result} // answer ends the run
	}
	if err := bound.types.CheckResult(result, bound.Result); err != nil {
		message := fmt.Sprintf("the answer to %s does not have its declared type: %v", c.Operation, err)
		return failed(&effects.HostError{Code: codeInvalidAnswer, Message: message})
	}
	return reply{result: result}
}

func failed(err error) reply {
	failure := &wire.Failure{Code: codeError, Message: validText(err.Error())}
	if _, denied := errors.AsType[*effects.Denied](err); denied {
		failure.Denied = true
	} else if known, ok := errors.AsType[*effects.HostError](err); ok {
		failure.Code, failure.Retryable = validText(cmp.Or(known.Code, codeError)), known.Retryable
	}
	return reply{failure: failure}
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (g *gateway) answer(c call, answer reply) {
	var frame []byte
	switch size := len(answer.result); {
	case answer.failure != nil:
		if answer.failure.Denied {
			g.ledger.noteDenial()
		}
		frame = wire.Append(nil, wire.KindFailure, c.id, *answer.failure)
	case int64(size) > messageLimit(g.budget):
		g.refuse(exhausted(wire.BudgetMessage, g.budget).at(c))
		return
	default:
		frame = wire.Append(make([]byte, 0, wire.HeaderSize+size), wire.KindAnswer, c.id, wire.Raw(answer.result))
	}
	g.sending.Lock()
	defer g.sending.Unlock()
	// Only now is the call out of flight, so a guest that does not read cannot pile up answers.
	g.inFlight.Add(-1)
	_, _ = g.conn.Write(frame) // a guest that has gone is noticed by the reader
}
