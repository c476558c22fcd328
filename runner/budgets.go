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
		detail = "the script needs more than " + sizeText(budget.Memory)
	case wire.BudgetStack:
		detail = "calls or data are nested too deeply; look for recursion that does not end"
	case wire.BudgetWall:
		detail = "the run took longer than " + budget.Wall.String()
	case wire.BudgetOutput:
		detail = "the script printed more than " + sizeText(budget.Output)
	case wire.BudgetCalls:
		detail = fmt.Sprintf("the script may call its host no more than %d times", budget.Calls)
	case wire.BudgetMessage:
		detail = "the input, the result, or a call's arguments or answer is larger than " + sizeText(messageLimit(budget))
	default:
		return violationf("it named the unknown budget %.40q", name)
	}
	return &Error{Status: Exhausted, Budget: name, Message: "the " + name + " budget is exhausted: " + detail}
}

// sizeText writes a size exactly, in the largest unit that divides it.
func sizeText(bytes int64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for len(units) > 1 && bytes > 0 && bytes%1024 == 0 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%d %s", bytes, units[0])
}
