package guest

import "slices"

// openGap makes room for count elements at a position, by moving whichever side is shorter. whole is the allocation
// that the elements lie in, if it is known; both are returned as they are afterwards.
func openGap[T any](elements, whole []T, position, count, expected, elementSize int64) (_, _ []T) {
	size := int64(len(elements))
	atFront := position < size/2 || position == 0 && size > 0
	before := int64(cap(whole) - cap(elements))
	switch {
	case atFront && whole != nil && before >= count:
		payCopy(int(position + count))
		grown := whole[before-count : before+size]
		copy(grown, elements[:position])
		return grown, whole
	case !atFront && int64(cap(elements))-size >= count:
		payCopy(int(size - position + count))
		grown := elements[:size+count]
		copy(grown[position+count:], elements[position:])
		return grown, whole
	}
	needed, spare := size+min(count, maxElements+1), spareRoom(size)
	if size == 0 {
		spare = max(expected-count, 0)
	}
	before = 0
	if atFront {
		before = spare
	}
	whole = allocate[T](0, before+needed+spare, elementSize)
	grown := whole[before : before+needed]
	copy(grown, elements[:position])
	copy(grown[position+count:], elements[position:])
	if !atFront {
		whole = nil
	}
	return grown, whole
}

// spareRoom doubles a small list, and grows a large one by half so that it can use more of the memory budget.
func spareRoom(size int64) int64 {
	const small = 1024
	if size < small {
		return max(size, smallestList)
	}
	return size / 2
}

// closeGap removes the elements from one position up to another, by moving whichever side is shorter.
func closeGap[T any](elements []T, from, to int) []T {
	if from >= len(elements)-to {
		payCopy(len(elements) - from)
		return slices.Delete(elements, from, to)
	}
	payCopy(to)
	copy(elements[to-from:], elements[:from])
	clear(elements[:to-from])
	return elements[to-from:]
}

// open makes room for elements of the given storage in a list that has no source.
func (l *List) open(position, count int64, storage listStorage) {
	l.admit(storage)
	l.stamp++
	expected := int64(l.expected)
	if expected == 0 && count == 1 {
		expected = smallestList
	}
	var bits []int64
	var values []Value
	if l.extra != nil {
		bits, values = l.extra.bits, l.extra.values
	}
	if l.storage == generalStorage {
		l.values, values = openGap(l.values, values, position, count, expected, valueSize)
	} else {
		l.bits, bits = openGap(l.bits, bits, position, count, expected, bitsSize)
	}
	if l.extra != nil || bits != nil || values != nil {
		extra := l.needExtra()
		extra.bits, extra.values = bits, values
	}
}

func (l *List) checkInsertion(position int64) bool {
	size := ListSize(l)
	switch {
	case uint64(position) <= uint64(size):
		return true
	case l.flavor == dequeFlavor:
		return l.checkPosition(position)
	}
	Raise(IndexFault, "Index: "+decimalText(position)+", Size: "+decimalText(size))
	return false
}

// ListInsert puts an element before the one at a position.
func ListInsert(l *List, position int64, v Value) {
	if !l.checkInsertion(position) {
		return
	}
	if l.source == nil {
		l.open(position, 1, storageFor(v))
		ListSet(l, position, v)
	} else if w := l.writableWindow(); w != nil {
		ListInsert(w.list, w.lowest(position, position), v)
		w.resized(1)
	}
}

// ListAddAll appends the elements of another list.
func ListAddAll(to, from *List) { ListInsertAll(to, ListSize(to), from) }

// ListInsertAll puts the elements of another list before the one at a position.
func ListInsertAll(to *List, position int64, from *List) {
	if !to.checkInsertion(position) {
		return
	}
	if from == to || from.source != nil || to.source != nil {
		if from = ListCopy(from); Signalled() {
			return
		}
	}
	if to.source == nil {
		to.insertPart(position, from, 0, ListSize(from))
	} else if w := to.writableWindow(); w != nil {
		if w.reversed {
			ListReverse(from)
		}
		ListInsertAll(w.list, w.lowest(position, position), from)
		w.resized(ListSize(from))
	}
}

// insertPart inserts a part of another list into one that has no source.
func (l *List) insertPart(position int64, from *List, start, end int64) {
	if start == end {
		return
	}
	storage := from.storage
	if from.source != nil {
		storage = storageFor(ListGet(from, start))
	}
	l.open(position, end-start, storage)
	switch {
	case from.source != nil || from.storage != l.storage:
		for i := start; i < end && !Signalled(); i++ {
			Spend()
			ListSet(l, position+i-start, ListGet(from, i))
		}
	case l.storage == generalStorage:
		copy(l.values[position:], from.values[start:end])
	default:
		copy(l.bits[position:], from.bits[start:end])
	}
}

// ListRemoveAt removes the element at a position, and returns it.
func ListRemoveAt(l *List, position int64) Value {
	v := ListGet(l, position)
	if !Signalled() {
		l.removePart(position, position+1)
	}
	return v
}

func (l *List) removePart(from, to int64) {
	switch {
	case l.source != nil:
		if w := l.writableWindow(); w != nil {
			w.list.removePart(w.lowest(from, to), w.lowest(from, to)+to-from)
			w.resized(from - to)
		}
	case l.storage == generalStorage:
		l.values = closeGap(l.values, int(from), int(to))
	default:
		l.bits = closeGap(l.bits, int(from), int(to))
	}
	l.stamp++
}

// ListSlice copies the elements from one position up to another. Both are first brought within the list.
func ListSlice(l *List, from, to int64) *List {
	to = min(max(to, 0), ListSize(l))
	part := NewList(0)
	part.insertPart(0, l, min(max(from, 0), to), to)
	return part
}

// ListCopy makes a plain list of the same elements.
func ListCopy(l *List) *List { return ListSlice(l, 0, ListSize(l)) }

// ListConcat makes a list of the elements of one list and then another's.
func ListConcat(first, second *List) *List {
	joined := NewList(min(ListSize(first), maxElements) + min(ListSize(second), maxElements))
	if ListAddAll(joined, first); !Signalled() {
		ListAddAll(joined, second)
	}
	return joined
}

// ListOverwrite replaces the elements from a position on by those of another list.
func ListOverwrite(l *List, position int64, from *List) {
	if from = ListCopy(from); Signalled() {
		return
	}
	for i, v := range from.each {
		ListSet(l, position+i, v)
	}
}

// ListFill makes every element the same.
func ListFill(l *List, v Value) {
	for i := int64(0); i < ListSize(l) && !Signalled(); i++ {
		Spend()
		ListSet(l, i, v)
	}
}

// ListReverse reverses the elements in place.
func ListReverse(l *List) {
	if l.source != nil {
		reversed := ListCopy(l)
		if ListReverse(reversed); !Signalled() {
			ListOverwrite(l, 0, reversed)
		}
		return
	}
	payCopy(int(ListSize(l)))
	slices.Reverse(l.bits)
	slices.Reverse(l.values)
}

// ListIndexOf is the first position of an element, or -1.
func ListIndexOf(l *List, element Value) int64 {
	if l.storage == intStorage && storageFor(element) == intStorage {
		for i, n := range l.bits {
			Spend()
			if n == element.Bits {
				return int64(i)
			}
		}
		return -1
	}
	for i, v := range l.each {
		if Equal(element, v) {
			return i
		}
	}
	return -1
}

// BufferAppend adds to a list under construction that had the given length when this run of the caller last saw it.
// If another resumption has appended since, the shared prefix is copied first. Nothing else ever changes a buffer.
func BufferAppend(buffer *List, length int64, v Value) *List {
	if ListSize(buffer) != length {
		buffer = ListSlice(buffer, 0, length)
	}
	ListAdd(buffer, v)
	return buffer
}

// BufferAppendAll is BufferAppend for several elements.
func BufferAppendAll(buffer *List, length int64, elements *List) *List {
	if ListSize(buffer) != length {
		buffer = ListSlice(buffer, 0, length)
	}
	ListAddAll(buffer, elements)
	return buffer
}

// BufferFinish gives the finished list, which the script may change. It is the buffer itself only in a program that
// handles no effect, where no continuation can hold the buffer.
func BufferFinish(buffer *List, length int64) *List {
	if len(current.slots) == 0 {
		return buffer
	}
	return ListSlice(buffer, 0, length)
}
