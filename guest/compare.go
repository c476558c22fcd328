package guest

import (
	"cmp"
	"math"
)

// indexOfExtreme is the first position of the greatest element, or of the least, or -1 if there is none.
func indexOfExtreme(l *List, greatest bool) int64 {
	position, best := int64(-1), Value{}
	for i, v := range l.each {
		if i == 0 || greatest && Compare(best, v) < 0 || !greatest && Compare(best, v) > 0 {
			position, best = i, v
		}
	}
	return position
}

// ListExtreme is the greatest element or the least, or null if there is none. Either is NaN if any element is.
func ListExtreme(l *List, greatest bool) Value {
	if l.storage == doubleStorage && !greatest {
		if position := ListIndexOf(l, Double(math.NaN())); position >= 0 {
			return ListGet(l, position)
		}
	}
	position := indexOfExtreme(l, greatest)
	if position < 0 || Signalled() {
		return Value{}
	}
	return ListGet(l, position)
}

// compareDoubles is Kotlin's total order: -0.0 is below 0.0, and NaN is above all else.
func compareDoubles(a, b Value) int {
	x, y := a.Double(), b.Double()
	if x < y || x > y {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(DoubleBits(x), DoubleBits(y))
}

// Compare is compareTo.
func Compare(a, b Value) int64 {
	Spend()
	if _, isInt := a.Ref.(IntTag); isInt && storageFor(b) == intStorage {
		return int64(cmp.Compare(a.Bits, b.Bits))
	}
	if storage := storageFor(a); storage != generalStorage && storage == storageFor(b) {
		if storage == doubleStorage {
			return int64(compareDoubles(a, b))
		}
		return int64(cmp.Compare(a.Bits, b.Bits))
	}
	switch left := a.Ref.(type) {
	case *String:
		if right, ok := b.Ref.(*String); ok {
			return StringCompare(left, right)
		}
	case Comparer:
		order := left.CompareTo(b)
		RefuseCapture()
		return order
	case Object:
		if right, ok := b.Ref.(Object); ok {
			if x, y := summarize(left), summarize(right); x.kind == entryKind && y.kind == entryKind {
				return x.ordinal - y.ordinal
			}
		}
	}
	if a.Ref == nil || b.Ref == nil {
		Raise(NullFault, "")
	} else {
		Raise(CastFault, "class "+className(b)+" cannot be compared with class "+className(a))
	}
	return 0
}

// CompareNullable is Compare with null before all other values.
func CompareNullable(a, b Value) int64 {
	switch {
	case a.Ref != nil && b.Ref != nil:
		return Compare(a, b)
	case a.Ref != nil:
		return 1
	case b.Ref != nil:
		return -1
	}
	return 0
}

var orderedOperand Value

// OrderedOperand is the left side of the comparison that an ordering is being asked for, given the right.
func OrderedOperand(_ Value) Value { return orderedOperand }

// compareBy compares by a collection's ordering: null for the natural order, or else the library's wrapper of a
// Comparator, whose compareTo takes the right side and reads the left with OrderedOperand.
func compareBy(ordering, a, b Value) int64 {
	if ordering.Ref == nil {
		return Compare(a, b)
	}
	orderedOperand = a
	return Compare(ordering, b)
}
