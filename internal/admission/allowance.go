package admission

import (
	"math"
	"time"
)

// allowance is an amount that may be spent in each period, and comes back evenly. Work is paid for when it ends, so
// the balance can fall below zero. A rate.Limiter cannot be charged more than its burst, or after the fact.
type allowance struct {
	// size is zero if there is no limit.
	size, spent float64
	period      time.Duration
	updated     time.Time
}

func (a *allowance) resize(now time.Time, size int64, period time.Duration) {
	a.balance(now)
	a.size, a.period, a.updated = float64(size), period, now
}

func (a *allowance) balance(now time.Time) float64 {
	if a.size == 0 {
		return math.Inf(1)
	}
	a.spent = max(a.spent-a.size*float64(now.Sub(a.updated))/float64(a.period), 0)
	a.updated = now
	return a.size - a.spent
}

func (a *allowance) spend(now time.Time, amount int64) {
	if a.balance(now); a.size > 0 {
		a.spent += float64(amount)
	}
}

// least is the part of an allowance that must be left for work to start. Without it, one that was spent to the last
// unit would admit more work a microsecond later.
const least = 0.01

// wait is how long it takes until work may start.
func (a *allowance) wait(now time.Time) time.Duration {
	short := least*a.size - a.balance(now)
	if short <= 0 {
		return 0
	}
	return time.Duration(min(math.Ceil(short/a.size*float64(a.period)), math.MaxInt64/2))
}
