package guest

import "slices"

// open makes a gap for elements of the given type in a list that has no source, by moving whichever side is shorter.
func (l *List) open(position, count int64, t elementType) {
	l.admit(t)
	l.stamp++
	size := int64(l.size)
	atFront := position < size/2 || position == 0 && size > 0
	switch {
	case atFront && int64(l.before) >= count:
		payCopy(int(position + count))
		l.shiftStart(-count)
		l.move(0, l, count, count+position)
	case !atFront && int64(l.room)-size >= count:
		payCopy(int(size - position + count))
		l.move(position+count, l, position, size)
		l.size += uint32(count)
	default:
		old, needed, before := *l, size+min(count, maxElements+1), int64(0)
		if atFront {
			before = spareRoom(size)
		}
		l.allocate(l.elementType(), before, l.roomFor(needed))
		l.move(0, &old, 0, position)
		l.move(position+count, &old, position, size)
		l.size = uint32(needed)
	}
}

// roomFor is the room to make for a list that is outgrowing its memory.
func (l *List) roomFor(needed int64) int64 {
	// A large hint is believed only once a part of it has come true.
	const trusted, sample = 1 << 14, 64
	size, expected := int64(l.size), int64(l.expected)
	switch {
	case expected >= needed && (expected <= trusted || expected/sample < needed):
		return expected
	case expected >= needed:
		return expected / sample
	case size > 0:
		return needed + spareRoom(size) - 1
	case needed == 1:
		return smallestList
	}
	return needed
}

// spareRoom doubles a list, but grows a large one by half so that it can use more of the memory budget.
func spareRoom(size int64) int64 {
	const large = 1 << 18
	if size < large {
		return max(size, smallestList)
	}
	return size / 2
}

// closeGap removes the elements from one position up to another, by moving whichever side is shorter.
func (l *List) closeGap(from, to int64) {
	size := int64(l.size)
	if from >= size-to {
		payCopy(int(size - from))
		l.move(from, l, to, size)
		l.forget(size-(to-from), size)
		l.size -= uint32(to - from)
		return
	}
	payCopy(int(to))
	l.move(to-from, l, 0, from)
	l.forget(0, to-from)
	l.shiftStart(to - from)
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
	if l.source() == nil {
		l.open(position, 1, typeOfElement(v))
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
	if from == to || from.source() != nil || to.source() != nil {
		if from = ListCopy(from); Signalled() {
			return
		}
	}
	if to.source() == nil {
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
	t := from.elementType()
	if from.source() != nil {
		t = typeOfElement(ListGet(from, start))
	}
	l.open(position, end-start, t)
	if from.elementType() == l.elementType() {
		l.move(position, from, start, end)
		return
	}
	for i := start; i < end && !Signalled(); i++ {
		Spend()
		ListSet(l, position+i-start, ListGet(from, i))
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
	if l.source() == nil {
		l.closeGap(from, to)
	} else if w := l.writableWindow(); w != nil {
		w.list.removePart(w.lowest(from, to), w.lowest(from, to)+to-from)
		w.resized(from - to)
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
	if l.source() == nil && l.elementType() == from.elementType() && position >= 0 && position <= int64(l.size)-int64(from.size) {
		payCopy(int(from.size))
		l.move(position, from, 0, int64(from.size))
		return
	}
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
	if l.source() != nil {
		reversed := ListCopy(l)
		if ListReverse(reversed); !Signalled() {
			ListOverwrite(l, 0, reversed)
		}
		return
	}
	payCopy(int(ListSize(l)))
	if words := l.words(); words != nil {
		slices.Reverse(words)
		return
	}
	for i, j := int64(0), int64(l.size)-1; i < j; i, j = i+1, j-1 {
		first := ListGet(l, i)
		l.put(i, ListGet(l, j))
		l.put(j, first)
	}
}

// ListIndexOf is the first position of an element, or -1.
func ListIndexOf(l *List, element Value) int64 {
	if l.storage == intStorage && storageFor(element) == intStorage {
		for i, n := range l.words() {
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
	if int64(buffer.size) == length && buffer.put(length, v) {
		buffer.size++
		return buffer
	}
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
