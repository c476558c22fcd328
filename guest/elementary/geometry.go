package elementary

import (
	"math"

	"github.com/effc/effc/guest"
)

// On every processor the JVM computes the functions in this file as fdlibm does, which is often not the nearest
// Double. So they follow fdlibm's steps and use its coefficients:
//
//	Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved.
//	Developed at SunSoft, a Sun Microsystems, Inc. business. Permission to use, copy, modify, and distribute this
//	software is freely granted, provided that this notice is preserved.

// polynomial takes the coefficients from the constant one up.
func polynomial(x float64, coefficients ...float64) (value float64) {
	guest.Pay(int64(len(coefficients)))
	for i := len(coefficients) - 1; i >= 0; i-- {
		value = coefficients[i] + float64(x*value)
	}
	return value
}

// upperHalf drops the low 32 bits, which leaves a number whose square is exact.
func upperHalf(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 32 << 32) }

// atanExcess is x - atan x, for a small x.
func atanExcess(x float64) float64 {
	square := float64(x * x)
	fourth := float64(square * square)
	even := polynomial(fourth, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)
	odd := polynomial(fourth, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
		-5.83357013379057348645e-02, -3.65315727442169155270e-02)
	return float64(x * (float64(square*even) + float64(fourth*odd)))
}

// Atan is the arc tangent.
func Atan(x float64) float64 {
	// The result is a known angle and the arc tangent of a small number.
	var known wide
	var small float64
	switch size := math.Abs(x); {
	case size < 0.4375:
		return math.Copysign(size-atanExcess(size), x)
	case size < 0.6875:
		known, small = wide{4.63647609000806093515e-01, 2.26987774529616870924e-17}, (size+size-1)/(2+size)
	case size < 1.1875:
		known, small = halfPi.scaled(-1), (size-1)/(size+1)
	case size < 2.4375:
		known, small = wide{9.82793723247329054082e-01, 1.39033110312309984516e-17}, (size-1.5)/(1+float64(1.5*size))
	default:
		known, small = halfPi, -1/size
	}
	return math.Copysign(known.high-((atanExcess(small)-known.low)-small), x)
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Atan2(y, x)
	}
	slope := math.Abs(y / x)
	angle := Atan(slope)
	if x < 0 && slope < 0x1p60 {
		pi := halfPi.scaled(1)
		angle = pi.high - (angle - pi.low)
	}
	return math.Copysign(angle, y)
}

// asinExcess is asin(x)/x - 1, given x² up to a quarter.
func asinExcess(square float64) float64 {
	above := polynomial(square, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05)
	below := polynomial(square, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00,
		-6.88283971605453293030e-01, 7.70381505559019352791e-02)
	return square * above / below
}

// halfAngle gives the sine of half of acos x, for x from a half to 1, both as a Double and more precisely, and how
// far that half angle is above its sine.
func halfAngle(x float64) (sine float64, precise wide, excess float64) {
	square := float64((1 - x) * 0.5)
	sine = math.Sqrt(square)
	upper := upperHalf(sine)
	return sine, wide{upper, (square - float64(upper*upper)) / (sine + upper)}, float64(sine * asinExcess(square))
}

func twice(x float64) float64 { return float64(2 * x) }

// Asin is the arc sine.
func Asin(x float64) float64 {
	size := math.Abs(x)
	if size < 0.5 {
		return x + float64(x*asinExcess(float64(x*x)))
	}
	sine, precise, excess := halfAngle(size)
	if upperHalf(size) >= upperHalf(0.975) {
		return math.Copysign(halfPi.high-(twice(sine+excess)-halfPi.low), x)
	}
	const quarterPi = math.Pi / 4
	return math.Copysign(quarterPi-((twice(excess)-(halfPi.low-twice(precise.low)))-(quarterPi-twice(precise.high))), x)
}

// Acos is the arc cosine.
func Acos(x float64) float64 {
	if math.Abs(x) < 0.5 {
		return halfPi.high - (x - (halfPi.low - float64(x*asinExcess(float64(x*x)))))
	}
	sine, precise, excess := halfAngle(math.Abs(x))
	switch {
	case x == 1:
		return 0
	case x < 0:
		return math.Pi - twice(sine+(excess-halfPi.low))
	}
	return twice(precise.high + (excess + precise.low))
}

// Hypot is the square root of x² + y².
func Hypot(x, y float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Hypot(x, y)
	}
	guest.Pay(termCost)
	long, power := math.Frexp(max(math.Abs(x), math.Abs(y)))
	short := math.Ldexp(min(math.Abs(x), math.Abs(y)), -power)
	upper, gap := upperHalf(long), long-short
	square := float64(upper*upper) + (float64(short*short) + float64((long-upper)*(long+upper)))
	if gap <= short {
		upper = twice(upper)
		cross := float64(upper*(short-upperHalf(short))) + float64((twice(long)-upper)*short)
		square = float64(upper*upperHalf(short)) + (float64(gap*gap) + cross)
	}
	return math.Ldexp(math.Sqrt(square), power)
}
