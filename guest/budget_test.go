package guest

import (
	"runtime"

	"github.com/effc/effc/guest/wire"
)

// metered runs work under budgets of fuel and memory. It returns the fuel spent, and the name of the budget that
// ran out, if one did.
func metered(fuelBudget, memoryBudget int64, work func()) (spent int64, exhausted string) {
	meterBefore, fuelBefore := meter, fuel
	defer func() {
		spent = usage().Fuel
		meter, fuel = meterBefore, fuelBefore
		switch cause := recover().(type) {
		case nil:
		case wire.End:
			exhausted = cause.Message
		default:
			panic(cause)
		}
	}()
	runtime.GC()
	startMeter(fuelBudget, memoryBudget)
	work()
	return 0, ""
}
