package guest

// Elements gives positions to the elements of any collection, array or range, in constant time. The result is no copy,
// and must not be kept or changed. It is nil for an Iterable that is written in the language.
func Elements(iterable Value) *List {
	switch c := iterable.Ref.(type) {
	case *List:
		return c
	case *Set:
		return &newSetWalk(c).list
	case *Map:
		return &newSetWalk(MapEntries(c)).list
	}
	return nil
}

// KnownSize is the number of elements of a collection, array or range, and 0 for any other Iterable.
func KnownSize(iterable Value) int64 {
	switch c := iterable.Ref.(type) {
	case *List:
		return ListSize(c)
	case *Set:
		return SetSize(c)
	}
	return 0
}

// OrderingOf is the ordering of a heap or a sorted set. It is null for the natural order, and for other collections.
func OrderingOf(collection Value) Value {
	if l, ok := collection.Ref.(*List); ok && IsHeap(l) {
		return l.extra.ordering
	}
	if s, ok := collection.Ref.(*Set); ok && IsSortedSet(s) {
		return s.table.tree.ordering
	}
	return Value{}
}

// nativeList is a Collection that is no Set. The checker lets no class of a script be one.
func nativeList(collection Value) *List {
	if l, ok := collection.Ref.(*List); ok {
		return l
	}
	Raise(UnsupportedFault, className(collection)+" cannot be a Collection: implement Iterable instead")
	return &List{}
}

// CollectionSize is the number of elements.
func CollectionSize(collection Value) int64 {
	if s, ok := collection.Ref.(*Set); ok {
		return SetSize(s)
	}
	return ListSize(nativeList(collection))
}

// ElementsContain reports whether an element is present. It asks the set or the range, if the list is one's.
func ElementsContain(l *List, v Value) bool {
	switch source := l.source().(type) {
	case *setWalk:
		return SetContains(&source.set, v)
	case *progression:
		return storageFor(v) == source.storage && RangeContains(l, v.Bits)
	}
	return ListIndexOf(l, v) >= 0
}

// CollectionAdd adds an element, and reports whether that changed the collection.
func CollectionAdd(collection, v Value) bool {
	if s, ok := collection.Ref.(*Set); ok {
		return SetAdd(s, v)
	}
	if l := nativeList(collection); IsHeap(l) {
		l.heapAdd(v)
	} else {
		ListAdd(l, v)
	}
	return true
}

// CollectionAddAll adds elements, and reports whether that changed the collection.
func CollectionAddAll(collection Value, elements *List) bool {
	changed := ListSize(elements) > 0
	if l, ok := collection.Ref.(*List); ok && !IsHeap(l) {
		ListAddAll(l, elements)
		return changed
	}
	changed = false
	for _, v := range ListCopy(elements).each {
		changed = CollectionAdd(collection, v) || changed
	}
	return changed
}

// CollectionRemove removes the first element that equals the given one, and reports whether there was one.
func CollectionRemove(collection, v Value) bool {
	if s, ok := collection.Ref.(*Set); ok {
		slot := s.slotOf(v)
		if slot != 0 {
			s.table.remove(slot)
		}
		return slot != 0
	}
	l := nativeList(collection)
	position := ListIndexOf(l, v)
	if position < 0 || Signalled() {
		return false
	}
	l.removeElement(position)
	return true
}

// removeElement removes from the collection whose Elements these are.
func (l *List) removeElement(position int64) {
	if !l.checkPosition(position) {
		return
	}
	if walk, ok := l.source().(*setWalk); ok {
		walk.removeAt(position)
	} else if IsHeap(l) {
		l.heapRemoveAt(position)
	} else {
		ListRemoveAt(l, position)
	}
}

// CollectionClear removes every element.
func CollectionClear(collection Value) {
	if s, ok := collection.Ref.(*Set); ok {
		s.table.clear()
		return
	}
	l := nativeList(collection)
	l.removePart(0, ListSize(l))
}

// ElementsRemoveMarked removes, from the collection whose Elements these are, each element whose Boolean at the same
// position of marks is the given one. It reports whether there was any.
func ElementsRemoveMarked(l, marks *List, mark bool) bool {
	size, kept := ListSize(l), int64(0)
	if size != ListSize(marks) {
		ConcurrentChange()
		return false
	}
	walk, isSet := l.source().(*setWalk)
	for i, v := range marks.each {
		switch {
		case v.Bool() != mark && isSet:
			kept++
		case v.Bool() != mark:
			ListSet(l, kept, ListGet(l, i))
			kept++
		case isSet:
			walk.removeAt(kept)
		}
	}
	if !isSet && kept < size && !Signalled() {
		if l.removePart(kept, size); IsHeap(l) {
			l.heapify()
		}
	}
	return kept < size
}

// ListDistinctByKeys lists the first element for each key.
func ListDistinctByKeys(elements, keys *List) *List {
	seen, distinct := NewSet(), NewList(0)
	eachPair(keys, elements, func(key, element Value) {
		if SetAdd(seen, key) {
			ListAdd(distinct, element)
		}
	})
	return distinct
}

// ListMarked lists the elements whose Boolean at the same position of marks is the given one.
func ListMarked(elements, marks *List, mark bool) *List {
	marked := NewList(0)
	eachPair(marks, elements, func(v, element Value) {
		if v.Bool() == mark {
			ListAdd(marked, element)
		}
	})
	return marked
}

// Cursor is an explicit iterator over the Elements of a collection.
type Cursor struct {
	list  *List
	next  int64
	stamp int64
	// given is one more than the position of the element that was given last, or 0 if there is none to change.
	given int64
}

// NewCursor makes an iterator that starts before a position.
func NewCursor(l *List, position int64) *Cursor {
	Pay(collectionCost)
	l.checkInsertion(position)
	return &Cursor{list: l, next: position, stamp: ListStamp(l)}
}

// CursorPosition is the position of the next element.
func CursorPosition(c *Cursor) int64 { return c.next }

// CursorHasNext reports whether there is a next element.
func CursorHasNext(c *Cursor) bool { return c.next != ListSize(c.list) }

// CursorNext moves over the next element and returns it.
func CursorNext(c *Cursor) Value { return c.move(c.next, c.next+1) }

// CursorPrevious moves back over the previous element and returns it.
func CursorPrevious(c *Cursor) Value { return c.move(c.next-1, c.next-1) }

func (c *Cursor) move(position, next int64) Value {
	switch {
	case c.stamp != ListStamp(c.list):
		ConcurrentChange()
	case uint64(position) >= uint64(ListSize(c.list)):
		Raise(NoSuchElementFault, "")
	default:
		c.next, c.given = next, position+1
		return ListGet(c.list, position)
	}
	return Value{}
}

func (c *Cursor) checkGiven() bool {
	if c.given == 0 {
		Raise(IllegalStateFault, "")
	} else if c.stamp != ListStamp(c.list) {
		ConcurrentChange()
	}
	return !Signalled()
}

// CursorRemove removes the element that was given last.
func CursorRemove(c *Cursor) {
	if IsHeap(c.list) {
		Raise(UnsupportedFault, "a PriorityQueue cannot be changed through its iterator: use removeIf")
	} else if c.checkGiven() {
		c.list.removeElement(c.given - 1)
		c.next, c.given, c.stamp = c.given-1, 0, ListStamp(c.list)
	}
}

// CursorSet replaces the element that was given last.
func CursorSet(c *Cursor, v Value) {
	if c.checkGiven() {
		ListSet(c.list, c.given-1, v)
	}
}

// CursorAdd inserts an element before the next one.
func CursorAdd(c *Cursor, v Value) {
	ListInsert(c.list, c.next, v)
	c.next, c.given, c.stamp = c.next+1, 0, ListStamp(c.list)
}
