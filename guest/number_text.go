package guest

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/effc/effc/guest/jsonscan"
)

// doubleCost is the fuel for converting one Double to or from decimal.
const doubleCost = 60

// appendDouble writes the shortest digits that identify f: plainly from 10^-3 up to 10^7, else with an exponent.
func appendDouble(dst []byte, f float64) []byte {
	Pay(doubleCost)
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = jsonscan.AppendPlainFloat(dst, f)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], f, 'e', -1, 64)
	if bytes.IndexByte(text, '.') < 0 {
		// The JVM writes two digits at least, and picks the nearest: 4.9E-324.
		text = strconv.AppendFloat(buffer[:0], f, 'e', 1, 64)
	}
	split := bytes.IndexByte(text, 'e')
	exponent, _ := strconv.Atoi(string(text[split+1:]))
	return strconv.AppendInt(append(append(dst, text[:split]...), 'E'), int64(exponent), 10)
}

func checkRadix(radix int64) bool {
	if radix < 2 || radix > 36 {
		Raise(IllegalArgumentFault, "radix "+decimalText(radix)+" was not in valid range 2..36")
		return false
	}
	return true
}

// IntToString writes an Int in a radix.
func IntToString(n, radix int64) *String {
	if !checkRadix(radix) {
		return &emptyString
	}
	return validString(strconv.FormatInt(n, int(radix)))
}

// ParseInt reads an Int in a radix, or gives null.
func ParseInt(s *String, radix int64) Value {
	if !checkRadix(radix) {
		return Null()
	}
	payScan(len(s.text) + stringCost)
	text := s.text
	if n, ok := jsonscan.SmallInt(text); ok && radix == 10 {
		return Int(n)
	}
	if !s.isASCII() {
		Reserve(int64(len(text)))
		text = strings.Map(asciiDigit, text)
	}
	n, err := strconv.ParseInt(text, int(radix), 64)
	if err != nil {
		return Null()
	}
	return Int(n)
}

// asciiDigit turns a decimal digit of any script into the usual one, and leaves other characters.
func asciiDigit(c rune) rune {
	if digit := CharDigit(c, 10); digit >= 0 {
		return '0' + rune(digit)
	}
	return c
}

// ParseDouble reads a Double by the JVM's rules, or gives null.
func ParseDouble(s *String) Value {
	payScan(2*len(s.text) + doubleCost)
	text := strings.TrimFunc(s.text, func(c rune) bool { return c <= ' ' })
	unsigned := strings.TrimLeft(text, "+-")
	if unsigned == "NaN" && len(text) <= len("+NaN") {
		return Double(math.NaN())
	}
	if unsigned != "Infinity" {
		if unsigned == "" || unsigned[0] > '9' || strings.Contains(text, "_") {
			return Null()
		}
		if strings.IndexByte("fFdD", text[len(text)-1]) >= 0 {
			text = text[:len(text)-1]
		}
	}
	// A number that is out of range is an infinity, and no error.
	f, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(f, 0) {
		return Null()
	}
	return Double(f)
}
