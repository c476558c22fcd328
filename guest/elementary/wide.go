// Package elementary is the part of the runtime behind kotlin.math. Only a script that uses it links it.
//
// Go's own functions give different last digits on different processors. These use nothing but operations that
// IEEE 754 defines exactly, and most work with about 100 bits, so that a result is all but always the nearest Double.
// Every product is converted with float64 or is part of an FMA: the compiler may not fuse those with a sum.
package elementary

import (
	"math"

	"github.com/effc/effc/guest"
)

// wide is the exact sum of two Doubles, of which high is the nearest to it.
type wide struct{ high, low float64 }

var (
	one    = wide{high: 1}
	ln2    = wide{0.6931471805599453, 2.3190468138462996e-17}
	ln10   = wide{2.302585092994046, -2.1707562233822494e-16}
	halfPi = wide{1.5707963267948966, 6.123233995736766e-17}
)

// termCost is the fuel for one term of a series.
const termCost = 8

func exactly(x float64) wide { return wide{high: x} }

func sum(a, b float64) wide {
	high := a + b
	fromB := high - a
	return wide{high, (a - (high - fromB)) + (b - fromB)}
}

func product(a, b float64) wide {
	high := float64(a * b)
	return wide{high, math.FMA(a, b, -high)}
}

func (a wide) negated() wide { return wide{-a.high, -a.low} }

func (a wide) plus(b wide) wide {
	s := sum(a.high, b.high)
	return sum(s.high, s.low+(a.low+b.low))
}

func (a wide) minus(b wide) wide { return a.plus(b.negated()) }

func (a wide) times(b wide) wide {
	p := product(a.high, b.high)
	return sum(p.high, math.FMA(a.high, b.low, math.FMA(a.low, b.high, p.low)))
}

func (a wide) over(b wide) wide {
	guess := a.high / b.high
	return sum(guess, a.minus(b.times(exactly(guess))).high/b.high)
}

func (a wide) scaled(power int) wide {
	return wide{math.Ldexp(a.high, power), math.Ldexp(a.low, power)}
}

// series adds up terms, each made from the last and its number, until they no longer count.
func series(first wide, next func(term wide, n float64) wide) wide {
	total, term := first, first
	for n := 1.0; math.Abs(term.high) > 0x1p-72*math.Abs(total.high); n++ {
		guest.Pay(termCost)
		term = next(term, n)
		total = total.plus(term)
	}
	return total
}

// ordinary reports whether x is finite and not zero. For the other numbers Go's functions are exact.
func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }
