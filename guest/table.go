package guest

// keyTable is the storage of a map or a set.
//
// Each key has a slot, numbered from 1, and its key and value lie at position slot-1 of two Lists. The slots form a
// ring through slot 0, in the order of iteration. Keys are found through an index, or through a tree if the
// table is sorted. A removed key's slot goes on a free list, so nothing ever moves.
type keyTable struct {
	keys, values List
	slots        []tableSlot
	index        []indexCell
	tree         *keyTree
	recent       recentSearch
	count        int32
	free         int32
	stamp        uint32
	// valued is set for a map.
	valued bool
	// accessOrder moves a key to the end whenever it is read or written.
	accessOrder bool
}

// recentSearch is the last search for a String or an Int, since reading a key is so often followed by setting it.
// It is forgotten when the index changes. Its hash is 0 if there is none, and its text nil for an Int.
type recentSearch struct {
	text   *String
	number int64
	hash   uint32
	slot   int32
}

type tableSlot struct {
	hash           uint32
	previous, next int32
	// chain is the next slot with the same hash, or on the free list.
	chain int32
}

const (
	tableSlotSize = 16
	// lookupCost is the fuel for finding a key, apart from hashing and comparing it.
	lookupCost = 4
)

func (t *keyTable) key(slot int32) Value   { return ListGet(&t.keys, int64(slot-1)) }
func (t *keyTable) value(slot int32) Value { return ListGet(&t.values, int64(slot-1)) }

// after is the next slot in order. Slot 0 lies before the first and after the last.
func (t *keyTable) after(slot int32) int32 {
	if t.count == 0 {
		return 0
	}
	return t.slots[slot].next
}

func (t *keyTable) before(slot int32) int32 {
	if t.count == 0 {
		return 0
	}
	return t.slots[slot].previous
}

// tablePlace is where a search ended: at a key's slot, or else where the key would go.
type tablePlace struct {
	slot int32
	hash uint32
	// parent and side place a new key in the tree.
	parent int32
	side   uint8
}

// find searches for a key. It may raise, and then finds nothing.
func (t *keyTable) find(key Value) tablePlace {
	Pay(lookupCost)
	if t.tree != nil {
		return t.findSorted(key)
	}
	switch ref := key.Ref.(type) {
	case IntTag:
		if t.recent.number != key.Bits || t.recent.text != nil || t.recent.hash == 0 {
			return t.findInt(key.Bits)
		}
	case *String:
		if payBytes(len(ref.text)); t.recent.text != ref {
			return t.findString(ref)
		}
	default:
		return t.findOther(key)
	}
	return tablePlace{slot: t.recent.slot, hash: t.recent.hash}
}

// undisturbed reports whether script code has returned normally and left the table as it was. If not, a signal is set.
func (t *keyTable) undisturbed(stamp uint32) bool {
	if !Signalled() && t.stamp != stamp {
		ConcurrentChange()
	}
	return !Signalled()
}

// insert adds a key at the place where find missed it.
func (t *keyTable) insert(place tablePlace, key, value Value) {
	Pay(lookupCost)
	slot := t.takeSlot(key, value)
	t.count++
	t.stamp++
	if t.tree != nil {
		t.attach(slot, place)
		return
	}
	t.slots[slot].hash = place.hash
	t.link(slot, t.slots[0].previous)
	t.enchain(slot)
}

func (t *keyTable) takeSlot(key, value Value) int32 {
	if slot := t.free; slot != 0 {
		t.free = t.slots[slot].chain
		ListSet(&t.keys, int64(slot-1), key)
		t.setValue(slot, value)
		return slot
	}
	if t.slots == nil && t.tree == nil {
		// Most tables stay small, and this is one allocation for all that they need of these.
		first := new(struct {
			slots [smallestList + 1]tableSlot
			index [smallestIndex]indexCell
		})
		t.slots, t.index = first.slots[:0], first.index[:]
	}
	ListAdd(&t.keys, key)
	if t.valued {
		ListAdd(&t.values, value)
	}
	slot := ListSize(&t.keys)
	t.slots = extendTo(t.slots, slot+1, tableSlotSize)
	return int32(slot)
}

// extendTo lengthens a slice with zeros.
func extendTo[T any](elements []T, length, elementSize int64) []T {
	if length > int64(cap(elements)) {
		elements = append(allocate[T](0, length+spareRoom(length), elementSize), elements...)
	}
	return elements[:max(length, int64(len(elements)))]
}

func (t *keyTable) setValue(slot int32, value Value) {
	if t.valued && !t.values.put(int64(slot-1), value) {
		ListSet(&t.values, int64(slot-1), value)
	}
}

func (t *keyTable) link(slot, previous int32) {
	next := t.slots[previous].next
	t.slots[slot].previous, t.slots[slot].next = previous, next
	t.slots[previous].next, t.slots[next].previous = slot, slot
}

func (t *keyTable) unlink(slot int32) {
	s := t.slots[slot]
	t.slots[s.previous].next, t.slots[s.next].previous = s.next, s.previous
}

func (t *keyTable) remove(slot int32) {
	Pay(lookupCost)
	if t.tree != nil {
		t.tree.detach(slot, t.slots)
	} else {
		t.unchain(slot)
	}
	t.unlink(slot)
	t.keys.forget(int64(slot-1), int64(slot))
	if t.valued {
		t.values.forget(int64(slot-1), int64(slot))
	}
	t.slots[slot].chain, t.free = t.free, slot
	t.count--
	t.stamp++
}

// touch notes that a key was used.
func (t *keyTable) touch(slot int32) {
	if t.accessOrder {
		t.moveToEnd(slot)
	}
}

func (t *keyTable) moveToEnd(slot int32) {
	t.unlink(slot)
	t.link(slot, t.slots[0].previous)
	t.stamp++
}

func (t *keyTable) clear() {
	*t = keyTable{tree: t.tree, stamp: t.stamp + 1, valued: t.valued, accessOrder: t.accessOrder}
	if t.tree != nil {
		*t.tree = keyTree{ordering: t.tree.ordering}
	}
}

// eachSlot visits the slots in order, paying for each, until a signal is set. It raises if the table is changed.
func (t *keyTable) eachSlot(visit func(int32) bool) {
	stamp := t.stamp
	for slot := t.after(0); slot != 0; slot = t.after(slot) {
		Spend()
		if !visit(slot) || !t.undisturbed(stamp) {
			return
		}
	}
}
