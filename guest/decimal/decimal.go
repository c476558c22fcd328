package decimal

import (
	"cmp"
	"strconv"

	"github.com/effc/effc/guest"
)

// Decimal is a script's BigDecimal: unscaled × 10^-scale. Its arithmetic is in the library.
type Decimal struct {
	unscaled Integer
	scale    int64
}

// smallestPlainExponent is where the JVM starts to write small numbers with an exponent.
const smallestPlainExponent = -6

var decimalClass = guest.Class{Name: "BigDecimal"}

// New makes a Decimal, or raises if the scale does not fit in 32 bits.
func New(unscaled *Integer, scale int64) *Decimal {
	guest.Pay(operationCost)
	if scale != int64(int32(scale)) {
		guest.Raise(guest.ArithmeticFault, "Overflow")
		return &Decimal{}
	}
	return &Decimal{*unscaled, scale}
}

// Unscaled is the digits, without the point.
func Unscaled(a *Decimal) *Integer { return &a.unscaled }

// Scale is the number of digits after the point.
func Scale(a *Decimal) int64 { return a.scale }

// UnscaledAt is the digits at a scale that is no smaller than the number's own.
func UnscaledAt(a *Decimal, scale int64) *Integer {
	if scale <= a.scale || Sign(&a.unscaled) == 0 {
		return &a.unscaled
	}
	return Multiply(&a.unscaled, Power(OfInt(10), scale-a.scale))
}

// PlainText writes the number without an exponent.
func PlainText(a *Decimal) *guest.String {
	if a.scale <= 0 {
		return UnscaledAt(a, 0).ToString()
	}
	negative, digits, _ := a.Digits(10)
	padded := guest.StringPad(guest.NewString(digits), a.scale+1, '0', true).UTF8()
	return pointed(negative, padded, len(padded)-int(a.scale), "")
}

func pointed(negative bool, digits string, point int, suffix string) *guest.String {
	guest.Pay(int64(len(digits)))
	guest.Reserve(3 * int64(len(digits)))
	if point < len(digits) {
		digits = digits[:point] + "." + digits[point:]
	}
	if negative {
		digits = "-" + digits
	}
	return guest.NewString(digits + suffix)
}

// ToString uses an exponent if the scale is negative or the number is very small.
func (a *Decimal) ToString() *guest.String {
	negative, digits, _ := a.Digits(10)
	exponent, marker := int64(len(digits))-1-a.scale, "E"
	if a.scale >= 0 && exponent >= smallestPlainExponent {
		return PlainText(a)
	}
	if exponent > 0 {
		marker = "E+"
	}
	return pointed(negative, digits, 1, marker+strconv.FormatInt(exponent, 10))
}

// Describe implements guest.Object. The other methods replace all that it would derive.
func (a *Decimal) Describe(d *guest.Description) { d.Plain(&decimalClass, new(int64)) }

// JSONForm is a JSON number with all of the digits.
func (a *Decimal) JSONForm() guest.Value { return guest.Ref(guest.JSONParse(a.ToString())) }

// CompareTo orders by value, whatever the scales.
func (a *Decimal) CompareTo(other guest.Value) int64 {
	b := other.Ref.(*Decimal)
	if bySign := cmp.Compare(Sign(&a.unscaled), Sign(&b.unscaled)); bySign != 0 {
		return int64(bySign)
	}
	return UnscaledAt(a, b.scale).compare(UnscaledAt(b, a.scale))
}

// Equals compares both value and scale: 2.0 does not equal 2.00.
func (a *Decimal) Equals(other guest.Value) bool {
	b, ok := other.Ref.(*Decimal)
	return ok && a.scale == b.scale && a.unscaled.compare(&b.unscaled) == 0
}

// HashCode is the JVM's.
func (a *Decimal) HashCode() int64 { return int64(int32(31*a.unscaled.HashCode() + a.scale)) }

// Digits implements guest.BigNumber.
func (a *Decimal) Digits(radix int) (negative bool, digits string, scale int64) {
	negative, digits, _ = a.unscaled.Digits(radix)
	return negative, digits, a.scale
}

// Whole implements guest.BigNumber.
func (a *Decimal) Whole() bool { return false }
