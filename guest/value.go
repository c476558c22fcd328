// Package guest is the runtime linked into every compiled script, and the only code that a script may call.
//
// A script runs on one goroutine, so the runtime's state is held in package variables. Every exported function
// may be called by hostile Go: it pays for its work before doing it, and before it calls back into the script.
package guest

import "math"

// Value holds any script value without boxing. It is the form of type parameters, of Any, and of nullable
// scalars. A scalar keeps its bits in Bits and a tag in Ref; a reference is in Ref; the zero Value is null.
type Value struct {
	Bits int64
	Ref  any
}

// The tags of the scalar types. They have no size, so a tagged Value points to nothing on the heap.
type (
	// IntTag marks an Int.
	IntTag struct{}
	// DoubleTag marks a Double.
	DoubleTag struct{}
	// BoolTag marks a Boolean.
	BoolTag struct{}
	// CharTag marks a Char.
	CharTag struct{}
	// UnitTag marks Unit.
	UnitTag struct{}
	// AbsentTag marks an optional field or parameter that the decoded JSON left out.
	AbsentTag struct{}
)

// Int makes the Value of an Int.
func Int(n int64) Value { return Value{n, IntTag{}} }

// Double makes the Value of a Double.
func Double(f float64) Value { return Value{int64(math.Float64bits(f)), DoubleTag{}} }

// Bool makes the Value of a Boolean.
func Bool(b bool) Value {
	var bits int64
	if b {
		bits = 1
	}
	return Value{bits, BoolTag{}}
}

// Char makes the Value of a Char.
func Char(c rune) Value { return Value{int64(c), CharTag{}} }

// Unit makes the Value of Unit.
func Unit() Value { return Value{Ref: UnitTag{}} }

// Ref makes the Value of a reference. A nil pointer must not be passed: null is the zero Value.
func Ref(reference any) Value { return Value{Ref: reference} }

// Null makes the Value of null.
func Null() Value { return Value{} }

// Int reads an Int. Like the other readers it checks the tag, which an unchecked generic cast can get wrong.
func (v Value) Int() int64 {
	_ = v.Ref.(IntTag)
	return v.Bits
}

// Double reads a Double.
func (v Value) Double() float64 {
	_ = v.Ref.(DoubleTag)
	return DoubleOfBits(v.Bits)
}

// Bool reads a Boolean.
func (v Value) Bool() bool {
	_ = v.Ref.(BoolTag)
	return v.Bits != 0
}

// Char reads a Char.
func (v Value) Char() rune {
	_ = v.Ref.(CharTag)
	return rune(v.Bits)
}

// DoubleOfBits makes the Doubles that Go has no constants for.
func DoubleOfBits(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

// Func0 is a function value without parameters.
type Func0 interface{ Call0() Value }

// Func1 is a function value with one parameter.
type Func1 interface{ Call1(Value) Value }

// Func2 is a function value with two parameters.
type Func2 interface{ Call2(Value, Value) Value }
