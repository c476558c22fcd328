package elementary

import (
	"math"
	"math/bits"
)

// twoOverPi holds the bits of 2/π. The binary point follows the first two words.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0,
	0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C,
	0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
	0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
	0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08,
	0x56033046FC7B6BAB, 0xF0CFBC209AF4361D, 0xA9E391615EE61B08,
}

// reduce gives a positive x as so many right angles, of which only the last two bits count, and a small remainder.
// It multiplies x by just those bits of 2/π that matter, as Payne and Hanek do.
func reduce(x float64) (rightAngles uint64, remainder wide) {
	if x < math.Pi/4 {
		return 0, exactly(x)
	}
	fraction, exponent := math.Frexp(x)
	mantissa := uint64(math.Ldexp(fraction, 53))
	firstBit := 128 + exponent - 53 - 2
	word, shift := firstBit/64, firstBit%64
	var turns [3]uint64
	var carry uint64
	for i := len(turns) - 1; i >= 0; i-- {
		high, low := bits.Mul64(mantissa, twoOverPi[word+i]<<shift|twoOverPi[word+i+1]>>(64-shift))
		var overflow uint64
		turns[i], overflow = bits.Add64(low, carry, 0)
		carry = high + overflow
	}
	// The point lies two bits into turns. What follows it is read as a signed number, in pieces that a Double holds.
	remainder = exactly(math.Ldexp(float64(int64(turns[0]<<2)>>34), -30))
	for i, piece := range [...]uint32{uint32(turns[0]), uint32(turns[1] >> 32), uint32(turns[1]), uint32(turns[2] >> 32)} {
		remainder = remainder.plus(exactly(math.Ldexp(float64(piece), -62-32*i)))
	}
	return (turns[0] + 1<<61) >> 62, remainder.times(halfPi)
}

// sine is that of so many right angles and a small remainder.
func sine(rightAngles uint64, remainder wide) wide {
	first, degree := remainder, 1.0
	if rightAngles%2 == 1 {
		first, degree = one, 0
	}
	if rightAngles%4 >= 2 {
		first = first.negated()
	}
	factor := remainder.times(remainder).negated()
	return series(first, func(term wide, _ float64) wide {
		degree += 2
		return term.times(factor).over(exactly(float64(degree * (degree - 1))))
	})
}

// Sin is the sine.
func Sin(x float64) float64 {
	if !ordinary(x) {
		return math.Sin(x)
	}
	return math.Copysign(1, x) * sine(reduce(math.Abs(x))).high
}

// Cos is the cosine.
func Cos(x float64) float64 {
	if !ordinary(x) {
		return math.Cos(x)
	}
	rightAngles, remainder := reduce(math.Abs(x))
	return sine(rightAngles+1, remainder).high
}

// Tan is the tangent.
func Tan(x float64) float64 {
	if !ordinary(x) {
		return math.Tan(x)
	}
	rightAngles, remainder := reduce(math.Abs(x))
	return math.Copysign(1, x) * sine(rightAngles, remainder).over(sine(rightAngles+1, remainder)).high
}
