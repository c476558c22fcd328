package guest

import (
	"bytes"
	"math"
	"strconv"
)

// BigNumber is a number of a library package, which Format prints from its digits.
type BigNumber interface {
	// Digits gives the magnitude in a radix, and how many of those digits follow the point.
	Digits(radix int) (negative bool, digits string, scale int64)
	// Whole reports whether the number's type holds whole numbers only.
	Whole() bool
}

// numeral is the number 0.digits × 10^point. Zero has no digits.
type numeral struct {
	digits []byte
	point  int64
}

// numeralOf takes the shortest digits of f, since those are what the JVM rounds: 1.005 gives 1.01.
func numeralOf(f float64) numeral {
	Pay(doubleCost)
	if f == 0 {
		return numeral{point: 1}
	}
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, math.Abs(f), 'e', -1, 64), []byte("e"))
	power, _ := strconv.Atoi(string(exponent))
	if len(digits) > 1 {
		digits = append(digits[:1], digits[2:]...)
	}
	return numeral{digits, int64(power) + 1}
}

// rounded keeps so many digits, and rounds a half up.
func (n numeral) rounded(keep int64) numeral {
	if keep >= int64(len(n.digits)) {
		return n
	}
	if keep < 0 {
		return numeral{point: 1}
	}
	kept := bytes.Clone(n.digits[:keep])
	if n.digits[keep] < '5' {
		return numeral{kept, n.point}
	}
	kept = bytes.TrimRight(kept, "9")
	if len(kept) == 0 {
		return numeral{[]byte("1"), n.point + 1}
	}
	kept[len(kept)-1]++
	return numeral{kept, n.point}
}

func (n numeral) digit(position int64) rune {
	if position < 0 || position >= int64(len(n.digits)) {
		return '0'
	}
	return rune(n.digits[position])
}

func (s *specifier) writeFixed(out *Builder, n numeral, decimals int64) {
	n = n.rounded(n.point + decimals)
	for position := min(0, n.point-1); position < n.point; position++ {
		out.writeRune(n.digit(position))
		if left := n.point - 1 - position; left > 0 && left%3 == 0 && s.has(',') {
			out.writeRune(',')
		}
	}
	if decimals > 0 || s.has('#') {
		out.writeRune('.')
	}
	for i := range decimals {
		out.writeRune(n.digit(n.point + i))
	}
}

func (s *specifier) writeScientific(out *Builder, n numeral, decimals int64) {
	n = n.rounded(decimals + 1)
	s.writeFixed(out, numeral{n.digits, 1}, decimals)
	exponent, marker := n.point-1, "e+"
	if exponent < 0 {
		exponent, marker = -exponent, "e-"
	}
	out.write(marker)
	out.writePadded(validString(decimalText(exponent)), 2, '0', true)
}

func (s *specifier) formatFraction(negative bool, n numeral) *String {
	var magnitude Builder
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch s.conversion | 0x20 {
	case 'f':
		s.writeFixed(&magnitude, n, precision)
	case 'e':
		s.writeScientific(&magnitude, n, precision)
	default:
		precision = max(precision, 1)
		if n = n.rounded(precision); n.point > -4 && n.point <= precision {
			s.writeFixed(&magnitude, n, precision-n.point)
		} else {
			s.writeScientific(&magnitude, n, precision-1)
		}
	}
	return s.signed(negative, BuilderFinish(&magnitude), s.has('0'))
}

func (s *specifier) formatWhole(negative bool, digits string) *String {
	if s.conversion != 'd' {
		return s.signed(negative, validString(digits), s.has('0'))
	}
	var magnitude Builder
	s.writeFixed(&magnitude, numeral{[]byte(digits), int64(len(digits))}, 0)
	return s.signed(negative, BuilderFinish(&magnitude), s.has('0'))
}

// signed puts the sign, the radix mark and any zeros around a magnitude.
func (s *specifier) signed(negative bool, magnitude *String, fillWithZeros bool) *String {
	var prefix, suffix string
	switch {
	case negative && s.has('('):
		prefix, suffix = "(", ")"
	case negative:
		prefix = "-"
	case s.has('+'):
		prefix = "+"
	case s.has(' '):
		prefix = " "
	}
	if s.has('#') && s.radix() == 16 {
		prefix += "0x"
	} else if s.has('#') && s.radix() == 8 {
		prefix += "0"
	}
	var width int64
	if fillWithZeros {
		width = s.width - int64(len(prefix)+len(suffix))
	}
	var out Builder
	out.write(prefix)
	out.writePadded(magnitude, width, '0', true)
	out.write(suffix)
	return BuilderFinish(&out)
}

// radix is that of a conversion for whole numbers, and 0 for any other.
func (s *specifier) radix() int {
	switch s.conversion {
	case 'd':
		return 10
	case 'x', 'X':
		return 16
	case 'o':
		return 8
	}
	return 0
}

// convertNumber gives nil if the conversion does not take the argument's type.
func (s *specifier) convertNumber(argument Value) *String {
	radix := s.radix()
	takesFraction := radix == 0 && s.conversion|0x20 != 'c'
	switch number := argument.Ref.(type) {
	case IntTag:
		if radix != 0 {
			return s.formatInt(argument.Bits)
		}
	case DoubleTag:
		if takesFraction {
			return s.formatDouble(argument.Double())
		}
	case BigNumber:
		Pay(1)
		if number.Whole() && radix != 0 {
			negative, digits, _ := number.Digits(radix)
			return s.formatWhole(negative, NewString(digits).text)
		}
		if !number.Whole() && takesFraction {
			negative, digits, scale := number.Digits(10)
			payScan(len(digits))
			if digits == "0" {
				scale = 0
			}
			return s.formatFraction(negative, numeral{[]byte(digits), int64(len(digits)) - scale})
		}
	}
	return nil
}

func (s *specifier) formatDouble(f float64) *String {
	switch {
	case math.IsNaN(f):
		return validString("NaN")
	case math.IsInf(f, 0):
		return s.signed(f < 0, validString("Infinity"), false)
	}
	return s.formatFraction(math.Signbit(f), numeralOf(f))
}

func (s *specifier) formatInt(n int64) *String {
	bits := uint64(n)
	switch {
	case n >= 0:
	case s.conversion == 'd':
		return s.formatWhole(true, strconv.FormatUint(-bits, 10))
	// Byte, Int and Long are one type, so the width has to tell which two's complement is meant.
	case s.width == 2 && n >= math.MinInt8:
		bits = uint64(uint8(n))
	case s.width < 16 && n >= math.MinInt32:
		bits = uint64(uint32(n))
	}
	return s.formatWhole(false, strconv.FormatUint(bits, s.radix()))
}
