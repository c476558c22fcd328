package guest

import (
	"math"
	"math/bits"
)

// The operations here are exact, or correctly rounded by IEEE 754, so every CPU gives the same result.

// OneBits counts the bits that are set.
func OneBits(n int64) int64 { return int64(bits.OnesCount64(uint64(n))) }

// LeadingZeros counts the zero bits above the highest one.
func LeadingZeros(n int64) int64 { return int64(bits.LeadingZeros64(uint64(n))) }

// TrailingZeros counts the zero bits below the lowest one.
func TrailingZeros(n int64) int64 { return int64(bits.TrailingZeros64(uint64(n))) }

// DoubleToInt drops the fraction. NaN gives 0, and a number out of range the nearest Int.
func DoubleToInt(f float64) int64 {
	switch {
	case math.Abs(f) < 1<<63:
		return int64(f)
	case f > 0:
		return math.MaxInt64
	case f < 0:
		return math.MinInt64
	}
	return 0
}

// DoubleBits is the IEEE 754 form of f. Every NaN gives the same, since CPUs differ in which they make.
func DoubleBits(f float64) int64 {
	if math.IsNaN(f) {
		return 0x7FF8 << 48
	}
	return int64(math.Float64bits(f))
}

// DoubleRem is the remainder of a division that rounds toward zero.
func DoubleRem(a, b float64) float64 {
	_, high := math.Frexp(a)
	_, low := math.Frexp(b)
	Pay(8 + 8*int64(max(high-low, 0)))
	return math.Mod(a, b)
}

// DoubleAbs clears the sign.
func DoubleAbs(f float64) float64 { return math.Abs(f) }

// DoubleMin is the smaller number, or NaN if either is.
func DoubleMin(a, b float64) float64 { return min(a, b) }

// DoubleMax is the greater number, or NaN if either is.
func DoubleMax(a, b float64) float64 { return max(a, b) }

// Floor rounds down.
func Floor(f float64) float64 { return math.Floor(f) }

// Ceil rounds up.
func Ceil(f float64) float64 { return math.Ceil(f) }

// Truncate rounds toward zero.
func Truncate(f float64) float64 { return math.Trunc(f) }

// RoundToEven rounds to the nearest whole number, and a tie to the even one.
func RoundToEven(f float64) float64 { return math.RoundToEven(f) }

// RoundHalfUp rounds to the nearest Int, and a tie toward positive infinity.
func RoundHalfUp(f float64) int64 {
	whole := math.Floor(f)
	if f-whole >= 0.5 {
		whole++
	}
	return DoubleToInt(whole)
}

// Sqrt is the square root.
func Sqrt(f float64) float64 { return math.Sqrt(f) }

// NextAfter is the Double next to f in the direction of target.
func NextAfter(f, target float64) float64 { return math.Nextafter(f, target) }
