package guest

// Set is a set that keeps its elements in the order of insertion, or sorted. It is also each view of a map.
type Set struct {
	table *keyTable
	part  tablePart
}

// tablePart is what a Set shows of each slot.
type tablePart uint8

const (
	keysPart tablePart = iota
	valuesPart
	entriesPart
)

// NewSet makes an empty set.
func NewSet() *Set {
	Pay(2 * collectionCost)
	return &Set{table: &keyTable{}}
}

// NewSortedSet makes an empty TreeSet. A null ordering is the natural one.
func NewSortedSet(ordering Value) *Set {
	s := NewSet()
	s.table.tree = &keyTree{ordering: ordering}
	return s
}

// SetOf makes a set of the elements of a list.
func SetOf(elements *List) *Set {
	s := NewSet()
	for _, v := range elements.each {
		SetAdd(s, v)
	}
	return s
}

// IsSet reports whether s is a Set to the script, and not the values of a map.
func IsSet(s *Set) bool { return s.part != valuesPart }

// IsSortedSet reports whether s is a TreeSet.
func IsSortedSet(s *Set) bool { return s.part == keysPart && s.table.tree != nil }

// SetSize is the number of elements.
func SetSize(s *Set) int64 { return int64(s.table.count) }

// SetAdd adds an element, and reports whether it was absent.
func SetAdd(s *Set, v Value) bool {
	if s.table.valued {
		Raise(UnsupportedFault, "")
		return false
	}
	place := s.table.find(v)
	if place.slot != 0 || Signalled() {
		return false
	}
	s.table.insert(place, v, Value{})
	return true
}

// SetContains reports whether an element is present.
func SetContains(s *Set, v Value) bool { return s.slotOf(v) != 0 }

// SetEnd is the first element or the last, or null.
func SetEnd(s *Set, last bool) Value {
	if last {
		return s.elementOrNull(s.table.before(0))
	}
	return s.elementOrNull(s.table.after(0))
}

func (s *Set) slotOf(v Value) int32 {
	t := s.table
	if s.part == keysPart {
		return t.find(v).slot
	}
	stamp := t.stamp
	if s.part == valuesPart {
		for slot := range t.eachSlot {
			if Equal(v, t.value(slot)) && t.undisturbed(stamp) {
				return slot
			}
		}
	} else if entry, ok := v.Ref.(*MapEntry); ok {
		slot := t.find(entry.key).slot
		if slot != 0 && Equal(EntryValue(entry), t.value(slot)) && t.undisturbed(stamp) {
			return slot
		}
	}
	return 0
}

func (s *Set) element(slot int32) Value {
	t := s.table
	switch s.part {
	case keysPart:
		return t.key(slot)
	case valuesPart:
		return t.value(slot)
	default:
		Pay(lookupCost)
		return Ref(&MapEntry{t.key(slot), t.value(slot), t, slot, t.stamp})
	}
}

func (s *Set) elementOrNull(slot int32) Value {
	if slot == 0 {
		return Value{}
	}
	return s.element(slot)
}

// each visits the elements, paying for each, until a signal is set.
func (s *Set) each(visit func(Value) bool) {
	s.table.eachSlot(func(slot int32) bool { return visit(s.element(slot)) })
}

// setWalk gives the elements of a set positions. It remembers the last one that it was asked for, so that a loop in
// either direction takes constant time for each step. Its size is fixed when it is made: as on the JVM, a loop over a
// set that is changed throws unless it has reached the last element.
type setWalk struct {
	computedList
	set      Set
	count    int64
	position int64
	slot     int32
	seen     uint32
}

func newSetWalk(s *Set) *setWalk {
	Pay(collectionCost)
	w := &setWalk{set: *s, count: SetSize(s), position: -1, seen: s.table.stamp}
	w.from(w, plainFlavor)
	return w
}

func (w *setWalk) size() int64  { return w.count }
func (w *setWalk) stamp() int64 { return int64(w.set.table.stamp) }

func (w *setWalk) at(position int64) Value { return w.set.elementOrNull(w.seek(position)) }

// seek finds the slot at a position. It raises and returns 0 if the set has changed.
func (w *setWalk) seek(position int64) int32 {
	t := w.set.table
	if w.seen != t.stamp {
		ConcurrentChange()
		return 0
	}
	if position < w.position-position {
		w.position, w.slot = -1, 0
	}
	if w.count-position < position-w.position {
		w.position, w.slot = w.count, 0
	}
	Pay(max(position-w.position, w.position-position))
	for ; w.position < position; w.position++ {
		w.slot = t.after(w.slot)
	}
	for ; w.position > position; w.position-- {
		w.slot = t.before(w.slot)
	}
	return w.slot
}

// removeAt removes an element without losing the place.
func (w *setWalk) removeAt(position int64) {
	t, slot := w.set.table, w.seek(position)
	if slot != 0 {
		w.position, w.slot = position-1, t.before(slot)
		t.remove(slot)
		w.count, w.seen = w.count-1, t.stamp
	}
}
