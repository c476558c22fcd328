package runner

import (
	"errors"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
)

// salvage takes what a guest that died without a word had not yet sent.
func (g *gateway) salvage(spool *wire.Spool) {
	g.usage = spool.Usage
	if text, _ := spool.Since(g.printed); len(text) > 0 {
		_ = g.print(text) // the run has a reason for its end already
	}
}

// conclude judges the guest's own account of its end.
func (g *gateway) conclude(end *wire.End) ([]byte, error) {
	failure := &Error{Status: Failed, Message: "uncaught " + end.Message}
	switch end.Ending {
	case wire.Returned:
		return g.checkResult(end.Result)
	case wire.BadInput:
		return nil, badInput(errors.New(end.Message))
	case wire.Unfit:
		return nil, &InputError{errors.New("the stored state does not fit the program: " + end.Message)}
	case wire.Denied:
		// A script can throw a Denied of its own making.
		if g.ledger.anyDenied() {
			failure.Status = Denied
		}
	case wire.Exhausted:
		failure = exhausted(end.Message, g.budget)
	case wire.Broke:
		failure = internalf("%s", end.Message)
	case wire.Threw:
	}
	if withheld := g.checkShown("error"); withheld != nil && end.Ending != wire.Exhausted {
		failure.Message = withheld.Message
	}
	if len(g.request.Marks.Silenced()) > 0 {
		return nil, failure
	}
	for _, place := range end.Trace {
		failure.Trace = append(failure.Trace, Place(place))
	}
	return nil, failure
}

func (g *gateway) checkResult(result []byte) ([]byte, error) {
	switch {
	case len(result) == 0:
		result = nil
	case int64(len(result)) > messageLimit(g.budget):
		return nil, exhausted(wire.BudgetMessage, g.budget)
	case !effects.ValidJSON(result):
		return nil, violationf("its result is not JSON")
	}
	if withheld := g.checkShown("result"); withheld != nil && result != nil {
		return nil, withheld
	}
	if turn := g.request.turn; turn != nil && turn.Step != Call {
		return nil, nil
	}
	if err := g.request.Policy.CheckResult(result); err != nil {
		return nil, &Error{Status: Denied, Message: err.Error()}
	}
	return result, nil
}

func (g *gateway) result() *Result {
	usage := Usage{
		Fuel:       min(max(g.usage.Fuel, 0), g.budget.Fuel),
		PeakMemory: min(max(g.usage.PeakMemory, 0), g.budget.Memory),
		Wall:       g.clock.read(),
		Calls:      g.ledger.calls(),
	}
	return &Result{RunID: g.id, Output: g.captured.String(), Usage: usage, Writes: g.ledger.madeWrites()}
}
