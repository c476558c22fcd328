// Package numeral reads the numbers of JSON without rounding them.
package numeral

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Large is the size from which a float64 no longer holds every whole number.
const Large = 1 << 53

// Exact is the value of a number. It is nil for one that is very long or beyond the range of a float64, whose
// digits could take long to work out.
func Exact(text string) *big.Rat {
	const longest = 400
	near, err := strconv.ParseFloat(text, 64)
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	switch {
	case strings.Trim(mantissa, "-0.") == "":
		return new(big.Rat)
	case err != nil || near == 0 || len(text) > longest:
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

// Whole reads a whole number that fits in 64 bits, however it is written: 3, 3.0 or 0.3e1.
func Whole(text string) (int64, bool) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, true
	}
	if near, _ := strconv.ParseFloat(text, 64); near != math.Trunc(near) {
		return 0, false
	}
	value := Exact(text)
	if value == nil || !value.IsInt() || !value.Num().IsInt64() {
		return 0, false
	}
	return value.Num().Int64(), true
}

// Rounds reports whether a float64 would make a number into a whole number that it is not. The shortest form of a
// float64, such as 6.02e23, stands for that float64.
func Rounds(text string) bool {
	near, _ := strconv.ParseFloat(text, 64)
	if near != math.Trunc(near) {
		return false
	}
	value := Exact(text)
	if value == nil {
		return true
	}
	shortest := strings.ContainsAny(text, "eE") && value.Cmp(Exact(strconv.FormatFloat(near, 'e', -1, 64))) == 0
	return !shortest && value.Cmp(new(big.Rat).SetFloat64(near)) != 0
}
