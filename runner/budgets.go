package runner

import (
	"fmt"
	"math/bits"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
)

const (
	minStack = 1 << 20
	maxStack = 1 << 30
)

// stackLimit is half of the memory budget, rounded down to the power of two that Go's stacks come in. A stack grows
// by copying, so all its sizes together take twice that.
func stackLimit(budget effects.Budget) int64 {
	half := min(max(budget.Memory/2, minStack), maxStack)
	return 1 << (bits.Len64(uint64(half)) - 1)
}

func messageLimit(budget effects.Budget) int64 { return min(budget.Message, wire.MaxMessage) }

// exhausted explains a spent budget. The name may come from the guest.
func exhausted(name string, budget effects.Budget) *Error {
	var detail string
	switch name {
	case wire.BudgetFuel:
		detail = fmt.Sprintf("the script needs more than %d steps", budget.Fuel)
	case wire.BudgetMemory:
		detail = "the script needs more than " + effects.SizeText(budget.Memory)
	case wire.BudgetStack:
		detail = "calls or data are nested too deeply; look for recursion that does not end"
	case wire.BudgetWall:
		detail = "the run took longer than " + budget.Wall.String()
	case wire.BudgetOutput:
		detail = "the script printed more than " + effects.SizeText(budget.Output)
	case wire.BudgetCalls:
		detail = fmt.Sprintf("the script may call its host no more than %d times", budget.Calls)
	case wire.BudgetMessage:
		detail = "the input, the result, or a call's arguments or answer is larger than " + effects.SizeText(messageLimit(budget))
	case wire.BudgetStorage:
		detail = "the actor's variables take more than its message budget of " + effects.SizeText(messageLimit(budget)) +
			"; keep large data with actor.put"
	default:
		return violationf("it named the unknown budget %.40q", name)
	}
	return &Error{Status: Exhausted, Budget: name, Message: "the " + name + " budget is exhausted: " + detail}
}

// overspent explains an error of Decider.Spend.
func overspent(spent *effects.Exhausted) *Error {
	switch spent.Resource {
	case effects.Calls:
		return exhausted(wire.BudgetCalls, effects.Budget{Calls: spent.Limit})
	case effects.Storage:
		message := "the storage budget is exhausted: the run's evidence would take more than " + effects.SizeText(spent.Limit)
		return &Error{Status: Exhausted, Budget: string(spent.Resource), Message: message}
	default:
		return &Error{Status: Exhausted, Budget: string(spent.Resource), Message: spent.Error()}
	}
}
