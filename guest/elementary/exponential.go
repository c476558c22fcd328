package elementary

import "math"

// largestExponent is beyond the point where exp overflows, and its negation beyond where it gives zero.
const largestExponent = 800

// expParts gives e^x as (1 + fraction)·2^power.
func expParts(x wide) (fraction wide, power int) {
	twos := math.Round(x.high / ln2.high)
	r := x.minus(ln2.times(exactly(twos)))
	return series(r, func(term wide, n float64) wide { return term.times(r).over(exactly(n + 1)) }), int(twos)
}

// expScaled is e^x·2^shift.
func expScaled(x wide, shift int) float64 {
	if math.Abs(x.high) > largestExponent {
		x = exactly(math.Copysign(largestExponent, x.high))
	}
	fraction, power := expParts(x)
	return math.Ldexp(fraction.plus(one).high, power+shift)
}

func expm1(x float64) wide {
	fraction, power := expParts(exactly(x))
	return fraction.scaled(power).plus(one.scaled(power).minus(one))
}

func log(x wide) wide {
	mantissa, power := math.Frexp(x.high)
	if mantissa < math.Sqrt2/2 {
		power--
	}
	x = x.scaled(-power)
	ratio := x.minus(one).over(x.plus(one))
	square, odd := ratio.times(ratio), ratio
	atanh := series(ratio, func(_ wide, n float64) wide {
		odd = odd.times(square)
		return odd.over(exactly(n + n + 1))
	})
	return atanh.scaled(1).plus(ln2.times(exactly(float64(power))))
}

// Exp is e raised to x.
func Exp(x float64) float64 {
	if !ordinary(x) {
		return math.Exp(x)
	}
	return expScaled(exactly(x), 0)
}

// saturated is a number beyond which e^-x no longer counts beside 1.
const saturated = 50

// Expm1 is e raised to x, less 1.
func Expm1(x float64) float64 {
	if !ordinary(x) {
		return math.Expm1(x)
	}
	if math.Abs(x) > saturated {
		return Exp(x) - 1
	}
	return expm1(x).high
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	if !ordinary(x) || x < 0 {
		return math.Log(x)
	}
	return log(exactly(x)).high
}

// Log1p is the natural logarithm of 1 + x.
func Log1p(x float64) float64 {
	if math.Abs(x) < 0x1p-54 {
		return x
	}
	if !ordinary(x) || x <= -1 {
		return math.Log1p(x)
	}
	return log(sum(1, x)).high
}

// Log10 is the logarithm to base 10.
func Log10(x float64) float64 {
	if !ordinary(x) || x < 0 {
		return math.Log(x)
	}
	return log(exactly(x)).over(ln10).high
}

// Pow is x raised to y.
func Pow(x, y float64) float64 {
	switch whole := y == math.Trunc(y); {
	case y == 2:
		return x * x
	case math.IsNaN(y), math.Abs(x) == 1 && math.IsInf(y, 0), x < 0 && ordinary(x) && !whole:
		return math.NaN()
	case !ordinary(x) || !ordinary(y):
		return math.Pow(x, y)
	case x < 0 && y/2 != math.Trunc(y/2):
		return -Pow(-x, y)
	case whole && y > 0 && y <= 32 && math.Abs(x) > 0x1p-28 && math.Abs(x) < 0x1p28:
		return smallPower(exactly(x), int(y)).high
	}
	logarithm := log(exactly(math.Abs(x)))
	if rough := float64(logarithm.high * y); math.Abs(rough) > largestExponent {
		return expScaled(exactly(rough), 0)
	}
	return expScaled(logarithm.times(exactly(y)), 0)
}

func smallPower(x wide, n int) wide {
	result := one
	for ; n > 0; n, x = n/2, x.times(x) {
		if n%2 == 1 {
			result = result.times(x)
		}
	}
	return result
}

// Cbrt is the cube root.
func Cbrt(x float64) float64 {
	if !ordinary(x) {
		return x
	}
	return math.Copysign(expScaled(log(exactly(math.Abs(x))).over(exactly(3)), 0), x)
}

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 {
	if !ordinary(x) {
		return x
	}
	if math.Abs(x) > saturated {
		return math.Copysign(Cosh(x), x)
	}
	return expm1(x).minus(expm1(-x)).scaled(-1).high
}

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	if math.Abs(x) > saturated {
		return expScaled(exactly(math.Abs(x)), -1)
	}
	return expm1(x).plus(expm1(-x)).scaled(-1).plus(one).high
}

// Tanh is the hyperbolic tangent.
func Tanh(x float64) float64 {
	if math.Abs(x) > saturated {
		return math.Copysign(1, x)
	}
	if !ordinary(x) {
		return x
	}
	grown := expm1(x + x)
	return grown.over(grown.plus(exactly(2))).high
}
