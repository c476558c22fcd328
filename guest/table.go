package guest

import (
	"hash/maphash"
	"math/bits"
)

// keyTable is the storage of a map or a set.
//
// Each key has a slot, numbered from 1, and its key and value lie at position slot-1 of two Lists. The slots form a
// ring through slot 0, in the order of iteration. Keys are found through chained buckets, or through a tree if the
// table is sorted. A removed key's slot goes on a free list, so nothing ever moves.
//
// Fuel must not depend on the seed. So a search pays nothing for the slots that it skips, and calls Equal only on
// keys whose unseeded hashes agree. Ints and Strings are hashed with the seed and compared directly.
type keyTable struct {
	keys, values List
	slots        []tableSlot
	buckets      []int32
	tree         *keyTree
	count        int32
	free         int32
	stamp        uint32
	// valued is set for a map.
	valued bool
	// accessOrder moves a key to the end whenever it is read or written.
	accessOrder bool
}

type tableSlot struct {
	hash           uint32
	previous, next int32
	// chain is the next slot in the same bucket, or on the free list.
	chain int32
}

const (
	tableSlotSize = 16
	// lookupCost is the fuel for finding a key, apart from hashing and comparing it.
	lookupCost = 4
	// seededMark is the bit that tells a seeded hash from an unseeded one.
	seededMark = 1
)

var (
	textSeed = maphash.MakeSeed()
	bitsSeed = maphash.String(textSeed, "bits") | 1
)

// scramble is the finaliser of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (t *keyTable) bucket(hash uint32) *int32 {
	index, _ := bits.Mul64(uint64(hash)*bitsSeed, uint64(len(t.buckets)))
	return &t.buckets[index]
}

func (t *keyTable) chainOf(hash uint32) int32 {
	if t.buckets == nil {
		return 0
	}
	return *t.bucket(hash)
}

func (t *keyTable) key(slot int32) Value   { return t.keys.stored(int(slot - 1)) }
func (t *keyTable) value(slot int32) Value { return t.values.stored(int(slot - 1)) }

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
		return t.findInt(key.Bits)
	case *String:
		return t.findString(ref)
	}
	return t.findOther(key)
}

func (t *keyTable) findInt(n int64) tablePlace {
	hash := uint32(scramble(uint64(n)^bitsSeed)) | seededMark
	slot := t.chainOf(hash)
	for ; slot != 0; slot = t.slots[slot].chain {
		if t.slots[slot].hash == hash {
			if key := t.key(slot); key.Bits == n && storageFor(key) == intStorage {
				break
			}
		}
	}
	return tablePlace{slot: slot, hash: hash}
}

func (t *keyTable) findString(s *String) tablePlace {
	payBytes(len(s.text))
	hash := uint32(maphash.String(textSeed, s.text)) | seededMark
	slot := t.chainOf(hash)
	for ; slot != 0; slot = t.slots[slot].chain {
		if t.slots[slot].hash == hash {
			if key, ok := t.key(slot).Ref.(*String); ok && key.text == s.text {
				break
			}
		}
	}
	return tablePlace{slot: slot, hash: hash}
}

func (t *keyTable) findOther(key Value) tablePlace {
	hash := uint32(scramble(keyHashing.of(key))) &^ seededMark
	stamp := t.stamp
	for slot := t.chainOf(hash); slot != 0 && !Signalled(); slot = t.slots[slot].chain {
		if t.slots[slot].hash != hash {
			continue
		}
		equal := Equal(key, t.key(slot))
		if !t.undisturbed(stamp) {
			break
		}
		if equal {
			return tablePlace{slot: slot, hash: hash}
		}
	}
	return tablePlace{hash: hash}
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
	if int(t.count) > len(t.buckets) {
		t.rehash()
	} else {
		t.enchain(slot)
	}
}

func (t *keyTable) takeSlot(key, value Value) int32 {
	if slot := t.free; slot != 0 {
		t.free = t.slots[slot].chain
		ListSet(&t.keys, int64(slot-1), key)
		t.setValue(slot, value)
		return slot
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
	if t.valued {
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

func (t *keyTable) enchain(slot int32) {
	head := t.bucket(t.slots[slot].hash)
	t.slots[slot].chain, *head = *head, slot
}

// rehash runs only when every slot is in use.
func (t *keyTable) rehash() {
	const smallest = 8
	size := max(smallest, 3*int64(t.count))
	t.buckets = allocate[int32](size, size, 4)
	for slot := range t.count {
		t.enchain(slot + 1)
	}
}

func (t *keyTable) remove(slot int32) {
	Pay(lookupCost)
	if t.tree != nil {
		t.tree.detach(slot, t.slots)
	} else {
		t.unchain(slot)
	}
	t.unlink(slot)
	for _, column := range [...][]Value{t.keys.values, t.values.values} {
		if column != nil {
			column[slot-1] = Value{}
		}
	}
	t.slots[slot].chain, t.free = t.free, slot
	t.count--
	t.stamp++
}

func (t *keyTable) unchain(slot int32) {
	hash := t.slots[slot].hash
	link := t.bucket(hash)
	for ; *link != slot; link = &t.slots[*link].chain {
		// Only a script's poor hashCode makes a chain long.
		if hash&seededMark == 0 && t.slots[*link].hash == hash {
			Spend()
		}
	}
	*link = t.slots[slot].chain
}

// touch notes that a key was used.
func (t *keyTable) touch(slot int32) {
	if t.accessOrder {
		t.unlink(slot)
		t.link(slot, t.slots[0].previous)
		t.stamp++
	}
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
