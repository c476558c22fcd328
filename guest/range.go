package guest

import "math"

// progression is the source of a range of Ints or Chars. Unless it is empty, last is its last element.
type progression struct {
	first, last, step int64
	// count stops at the largest Int, which no loop reaches.
	count   int64
	storage listStorage
}

func (p *progression) size() int64  { return p.count }
func (p *progression) stamp() int64 { return 0 }

func (p *progression) at(position int64) Value { return p.value(p.first + position*p.step) }

func (p *progression) value(bits int64) Value { return Value{bits, storageTags[p.storage]} }

// distance measures from the first element in the direction of the step. It is unsigned so that it cannot overflow.
func (p *progression) distance(to int64) (distance, stride uint64, ahead bool) {
	if p.step > 0 {
		return uint64(to - p.first), uint64(p.step), to >= p.first
	}
	return uint64(p.first - to), uint64(-p.step), to <= p.first
}

func newRange(flavor listFlavor, storage listStorage, first, last, step int64) *List {
	Pay(collectionCost)
	p := &progression{first: first, last: last, step: step, storage: storage}
	if distance, stride, ahead := p.distance(last); ahead {
		steps := distance / stride
		p.last, p.count = first+int64(steps)*step, int64(min(steps, math.MaxInt64-1))+1
	}
	return listFrom(p, flavor)
}

func progressionOf(r *List) *progression { return r.source().(*progression) }

// IntRange is first..last.
func IntRange(first, last int64) *List { return newRange(rangeFlavor, intStorage, first, last, 1) }

// IntUntil is first until end.
func IntUntil(first, end int64) *List {
	if end == math.MinInt64 {
		return IntRange(1, 0)
	}
	return IntRange(first, end-1)
}

// IntDownTo is first downTo last.
func IntDownTo(first, last int64) *List {
	return newRange(progressionFlavor, intStorage, first, last, -1)
}

// CharRange is first..last.
func CharRange(first, last rune) *List {
	return newRange(rangeFlavor, charStorage, int64(first), int64(last), 1)
}

// RangeStep is the range with another stride, in the same direction.
func RangeStep(r *List, step int64) *List {
	p := progressionOf(r)
	if step <= 0 {
		Raise(IllegalArgumentFault, "Step must be positive, was: "+decimalText(step)+".")
		return r
	}
	if p.step < 0 {
		step = -step
	}
	return newRange(progressionFlavor, p.storage, p.first, p.last, step)
}

// RangeReversed is the range in the other direction.
func RangeReversed(r *List) *List {
	p := progressionOf(r)
	return newRange(progressionFlavor, p.storage, p.last, p.first, -p.step)
}

// RangeContains reports whether an Int is an element.
func RangeContains(r *List, n int64) bool {
	p := progressionOf(r)
	distance, stride, ahead := p.distance(n)
	span, _, _ := p.distance(p.last)
	return p.count > 0 && ahead && distance <= span && distance%stride == 0
}

// RangeFirst is the Int that a range starts at.
func RangeFirst(r *List) int64 { return progressionOf(r).first }

// RangeLast is the Int that a range ends at.
func RangeLast(r *List) int64 { return progressionOf(r).last }

// CharRangeFirst is the Char that a range starts at.
func CharRangeFirst(r *List) rune { return rune(RangeFirst(r)) }

// CharRangeLast is the Char that a range ends at.
func CharRangeLast(r *List) rune { return rune(RangeLast(r)) }

// CharRangeContains reports whether a Char is an element.
func CharRangeContains(r *List, c rune) bool { return RangeContains(r, int64(c)) }

// RangeStart is the Int or the Char that a range starts at.
func RangeStart(r *List) Value { return progressionOf(r).value(RangeFirst(r)) }

// RangeEnd is the Int or the Char that a range ends at.
func RangeEnd(r *List) Value { return progressionOf(r).value(RangeLast(r)) }

// RangeIsEmpty reports whether a range has no elements.
func RangeIsEmpty(r *List) bool { return progressionOf(r).count == 0 }

// IsAtMost orders the ends and members of a range. Doubles compare as numbers, so NaN lies in no range.
func IsAtMost(a, b Value) bool {
	if storageFor(a) == doubleStorage && storageFor(b) == doubleStorage {
		return a.Double() <= b.Double()
	}
	return Compare(a, b) <= 0
}

// IsRange reports whether l is an IntRange or a CharRange.
func IsRange(l *List) bool { return l.flavor == rangeFlavor }

// RangeStride is the signed step of a range.
func RangeStride(r *List) int64 { return progressionOf(r).step }

// IsIntProgression reports whether l is a range of Ints with any step.
func IsIntProgression(l *List) bool {
	return l.flavor >= rangeFlavor && progressionOf(l).storage == intStorage
}

// IsCharProgression reports whether l is a range of Chars with any step.
func IsCharProgression(l *List) bool {
	return l.flavor >= rangeFlavor && progressionOf(l).storage == charStorage
}

// IsIntRange reports whether l is an IntRange.
func IsIntRange(l *List) bool { return IsRange(l) && IsIntProgression(l) }

// IsCharRange reports whether l is a CharRange.
func IsCharRange(l *List) bool { return IsRange(l) && IsCharProgression(l) }

func equalRanges(a, b *List) bool {
	p, q := progressionOf(a), progressionOf(b)
	return p.storage == q.storage && (p.count == 0 && q.count == 0 || *p == *q)
}

func rangeHashCode(r *List) int32 {
	p := progressionOf(r)
	ends := 31*intHashCode(p.first) + intHashCode(p.last)
	switch {
	case p.count == 0:
		return -1
	case r.flavor == rangeFlavor:
		return ends
	}
	return 31*ends + intHashCode(p.step)
}

func printRange(b *Builder, r *List) {
	p := progressionOf(r)
	printValue(b, p.value(p.first))
	if p.step > 0 {
		b.write("..")
	} else {
		b.write(" downTo ")
	}
	printValue(b, p.value(p.last))
	if r.flavor == progressionFlavor {
		b.write(" step ")
		BuilderInt(b, max(p.step, -p.step))
	}
}
