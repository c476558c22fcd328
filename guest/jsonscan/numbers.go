package jsonscan

import (
	"math"
	"strconv"
	"strings"
)

// SmallInt reads the commonest kind of number: perhaps a minus, and then digits that are too few to overflow.
func SmallInt(text string) (n int64, ok bool) {
	const safeDigits = 18
	unsigned, negative := strings.CutPrefix(text, "-")
	if unsigned == "" || len(unsigned) > safeDigits {
		return 0, false
	}
	for i := range len(unsigned) {
		if !isDigit(unsigned[i]) {
			return 0, false
		}
		n = n*10 + int64(unsigned[i]-'0')
	}
	if negative {
		n = -n
	}
	return n, true
}

// exactDigits is how many decimal digits any float64 keeps.
const exactDigits = 15

// Float reads a checked number, and reports whether it is in range.
func Float(text string) (float64, bool) {
	unsigned, negative := strings.CutPrefix(text, "-")
	digits, scale, fraction, i := int64(0), int64(1), false, 0
	for ; i < len(unsigned) && i < exactDigits; i++ {
		if c := unsigned[i]; isDigit(c) {
			if digits = digits*10 + int64(c-'0'); fraction {
				scale *= 10
			}
		} else if fraction = c == '.'; !fraction {
			break
		}
	}
	if i < len(unsigned) || i == 0 {
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil
	}
	// Both are exact, so their quotient is correctly rounded.
	f := float64(digits) / float64(scale)
	if negative {
		f = -f
	}
	return f, true
}

// AppendPlainFloat appends the shortest digits that identify a finite number, without an exponent.
func AppendPlainFloat(dst []byte, f float64) []byte {
	// Most numbers in data are amounts with two places or fewer. Few digits that give f back are the only such digits.
	size := math.Abs(f)
	if !(size > 0 && size < 1e12) {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	hundredths := int64(float64(size*100) + 0.5)
	if float64(hundredths)/100 != size {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	dst = strconv.AppendInt(dst, hundredths/100, 10)
	switch tens, ones := byte(hundredths%100/10), byte(hundredths%10); {
	case ones != 0:
		return append(dst, '.', '0'+tens, '0'+ones)
	case tens != 0:
		return append(dst, '.', '0'+tens)
	}
	return dst
}
