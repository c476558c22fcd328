package elementary

import (
	"math"

	"github.com/effc/effc/guest"
)

// root is the square root, refined by one step of Newton's method.
func (a wide) root() wide {
	guess := math.Sqrt(a.high)
	if guess == 0 {
		return wide{}
	}
	return sum(guess, a.minus(product(guess, guess)).high/(guess+guess))
}

// angle is that of the point (x, y), where neither is negative and one is near 1.
func angle(y, x wide) wide {
	if y.high > x.high {
		return halfPi.minus(angle(x, y))
	}
	// Halving the angle three times makes the series short.
	const halvings = 3
	slope := y.over(x)
	if slope.high < 0x1p-60 {
		return slope
	}
	for range halvings {
		slope = slope.over(one.plus(one.plus(slope.times(slope)).root()))
	}
	factor, power := slope.times(slope).negated(), slope
	return series(slope, func(_ wide, n float64) wide {
		power = power.times(factor)
		return power.over(exactly(n + n + 1))
	}).scaled(halvings)
}

// nearOne scales two sizes by the power of two that brings the larger near 1.
func nearOne(x, y float64) (a, b float64, power int) {
	_, power = math.Frexp(max(math.Abs(x), math.Abs(y)))
	return math.Ldexp(math.Abs(x), -power), math.Ldexp(math.Abs(y), -power), power
}

// Atan is the arc tangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Atan2(y, x)
	}
	if slope := y / x; x > 0 && math.Abs(slope) < 0x1p-60 {
		return slope
	}
	across, up, _ := nearOne(x, y)
	return math.Copysign(reflected(angle(exactly(up), exactly(across)), x), y)
}

// reflected is an angle, or its supplement if x is negative.
func reflected(acute wide, x float64) float64 {
	if x < 0 {
		return halfPi.scaled(1).minus(acute).high
	}
	return acute.high
}

// otherSide is the square root of 1 - x².
func otherSide(x float64) wide { return sum(1, -x).times(sum(1, x)).root() }

// Asin is the arc sine.
func Asin(x float64) float64 {
	if !ordinary(x) || math.Abs(x) > 1 {
		return math.Asin(x)
	}
	return math.Copysign(angle(exactly(math.Abs(x)), otherSide(x)).high, x)
}

// Acos is the arc cosine.
func Acos(x float64) float64 {
	if !ordinary(x) || math.Abs(x) > 1 {
		return math.Acos(x)
	}
	return reflected(angle(otherSide(x), exactly(math.Abs(x))), x)
}

// Hypot is the square root of x² + y².
func Hypot(x, y float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Hypot(x, y)
	}
	guest.Pay(termCost)
	a, b, power := nearOne(x, y)
	return math.Ldexp(product(a, a).plus(product(b, b)).root().high, power)
}
