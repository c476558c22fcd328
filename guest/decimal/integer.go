// Package decimal is the part of the runtime behind BigInteger and BigDecimal. Only a script that uses it links it.
//
// Each operation pays for the schoolbook method, which is never faster than the one that math/big picks.
package decimal

import (
	"math/big"
	"math/bits"
	"strings"

	"github.com/effc/effc/guest"
)

// Integer is a script's BigInteger. It never changes.
type Integer struct{ n big.Int }

const (
	operationCost = 20
	// largestSize is beyond any budget, and keeps the product of two sizes from overflowing.
	largestSize = 1 << 31
	// scratchFactor is the memory that an operation uses, as a multiple of the size of its result.
	scratchFactor = 4
)

var integerClass = guest.Class{Name: "BigInteger"}

// words is the size in 64 bits, which does not depend on the processor.
func (a *Integer) words() int64 { return int64(a.n.BitLen())/64 + 1 }

// fresh pays for making a number of so many words, in so many passes over them.
func fresh(words, passes int64) *Integer {
	words = min(words, largestSize)
	guest.Pay(operationCost + words*min(passes, largestSize))
	guest.Reserve(scratchFactor * 8 * words)
	return &Integer{}
}

func linear(operation func(z, x, y *big.Int) *big.Int, a, b *Integer) *Integer {
	result := fresh(max(a.words(), b.words()), 1)
	operation(&result.n, &a.n, &b.n)
	return result
}

func quadratic(operation func(z, x, y *big.Int) *big.Int, a, b *Integer, passesPerWord int64) *Integer {
	result := fresh(a.words()+b.words(), passesPerWord*min(a.words(), b.words()))
	operation(&result.n, &a.n, &b.n)
	return result
}

// OfInt makes the Integer of an Int.
func OfInt(n int64) *Integer {
	result := fresh(1, 1)
	result.n.SetInt64(n)
	return result
}

// Parse reads an Integer in a radix, or gives nil.
func Parse(text *guest.String, radix int64) *Integer {
	words := guest.StringLength(text)/12 + 1
	result := fresh(words, words+12)
	if radix < 2 || radix > 36 {
		return nil
	}
	if _, ok := result.n.SetString(text.UTF8(), int(radix)); !ok {
		return nil
	}
	return result
}

// Add is the sum.
func Add(a, b *Integer) *Integer { return linear((*big.Int).Add, a, b) }

// Subtract is the difference.
func Subtract(a, b *Integer) *Integer { return linear((*big.Int).Sub, a, b) }

// And is the bitwise and.
func And(a, b *Integer) *Integer { return linear((*big.Int).And, a, b) }

// Or is the bitwise or.
func Or(a, b *Integer) *Integer { return linear((*big.Int).Or, a, b) }

// Xor is the bitwise exclusive or.
func Xor(a, b *Integer) *Integer { return linear((*big.Int).Xor, a, b) }

// Multiply is the product.
func Multiply(a, b *Integer) *Integer { return quadratic((*big.Int).Mul, a, b, 1) }

// Divide is the quotient, rounded toward zero.
func Divide(a, b *Integer) *Integer { return division((*big.Int).Quo, a, b) }

// Remainder is what Divide leaves.
func Remainder(a, b *Integer) *Integer { return division((*big.Int).Rem, a, b) }

func division(operation func(z, x, y *big.Int) *big.Int, a, b *Integer) *Integer {
	if Sign(b) == 0 {
		guest.Raise(guest.ArithmeticFault, "BigInteger divide by zero")
		return b
	}
	return quadratic(operation, a, b, 2)
}

// GCD is the greatest common divisor.
func GCD(a, b *Integer) *Integer {
	return quadratic(func(z, x, y *big.Int) *big.Int { return z.GCD(nil, nil, x, y) }, a, b, 16)
}

// Shift multiplies by a power of two, and rounds down.
func Shift(a *Integer, power int64) *Integer {
	result := fresh(a.words()+max(power, 0)/64, 1)
	if power < 0 {
		result.n.Rsh(&a.n, uint(-max(power, -64*a.words())))
	} else {
		result.n.Lsh(&a.n, uint(power))
	}
	return result
}

// Power raises a number to an exponent that is not negative.
func Power(a *Integer, exponent int64) *Integer {
	if exponent < 0 {
		guest.Raise(guest.ArithmeticFault, "Negative exponent")
		return a
	}
	result := OfInt(1)
	for bit := bits.Len64(uint64(exponent)) - 1; bit >= 0; bit-- {
		if result = Multiply(result, result); exponent>>bit&1 == 1 {
			result = Multiply(result, a)
		}
	}
	return result
}

// Sign is -1, 0 or 1.
func Sign(a *Integer) int64 { return int64(a.n.Sign()) }

// BitLength is the number of bits in the magnitude.
func BitLength(a *Integer) int64 { return int64(a.n.BitLen()) }

// LowBits is the low 64 bits of the two's complement.
func LowBits(a *Integer) int64 {
	guest.Pay(1)
	return a.n.Int64()
}

// Text writes the digits in a radix, or in 10 if there is no such radix.
func Text(a *Integer, radix int64) *guest.String {
	if radix < 2 || radix > 36 {
		radix = 10
	}
	fresh(8*a.words(), a.words()/4+4)
	return guest.NewString(a.n.Text(int(radix)))
}

// Describe implements guest.Object. The other methods replace all that it would derive.
func (a *Integer) Describe(d *guest.Description) { d.Plain(&integerClass, new(int64)) }

// ToString is the decimal digits.
func (a *Integer) ToString() *guest.String { return Text(a, 10) }

// JSONForm is a JSON number.
func (a *Integer) JSONForm() guest.Value { return guest.Ref(guest.JSONParse(a.ToString())) }

func (a *Integer) compare(b *Integer) int64 {
	guest.Pay(a.words())
	return int64(a.n.Cmp(&b.n))
}

// CompareTo orders by value.
func (a *Integer) CompareTo(other guest.Value) int64 { return a.compare(other.Ref.(*Integer)) }

// Equals compares by value.
func (a *Integer) Equals(other guest.Value) bool {
	b, ok := other.Ref.(*Integer)
	return ok && a.compare(b) == 0
}

// HashCode is the JVM's.
func (a *Integer) HashCode() int64 {
	fresh(a.words(), 8)
	var hash, word int32
	magnitude := a.n.Bytes()
	for i, b := range magnitude {
		if word = word<<8 | int32(b); (len(magnitude)-1-i)%4 == 0 {
			hash, word = 31*hash+word, 0
		}
	}
	return int64(hash * int32(a.n.Sign()))
}

// Digits implements guest.BigNumber.
func (a *Integer) Digits(radix int) (negative bool, digits string, scale int64) {
	digits, negative = strings.CutPrefix(Text(a, int64(radix)).UTF8(), "-")
	return negative, digits, 0
}

// Whole implements guest.BigNumber.
func (a *Integer) Whole() bool { return true }
