package guest

import (
	"hash/maphash"
	"math/bits"
)

// An unsorted table finds its keys through an index: a cell for each hash that some key has, placed by linear probing.
// Keys that share all of a hash are chained from its cell, so a script's poor hashCode makes no run of cells longer.
//
// Fuel must not depend on the seed. So a search pays nothing for the cells that it skips, and calls Equal only on
// keys whose unseeded hashes agree. Ints and Strings are hashed with the seed and compared directly.

// indexCell names the latest slot whose key has a hash. Slot 0 marks a free cell.
type indexCell struct {
	hash uint32
	slot int32
}

const (
	indexCellSize = 8
	smallestIndex = 8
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

// home is the first cell that a hash tries.
func (t *keyTable) home(hash uint32) int {
	home, _ := bits.Mul64(uint64(hash)*bitsSeed, uint64(len(t.index)))
	return int(home)
}

// cellOf is the place of the cell that has a hash, or else of the free one that would. The index is never full.
func (t *keyTable) cellOf(hash uint32) int {
	at := t.home(hash)
	for t.index[at].hash != hash && t.index[at].slot != 0 {
		at = (at + 1) & (len(t.index) - 1)
	}
	return at
}

func (t *keyTable) chainOf(hash uint32) int32 {
	if t.index == nil {
		return 0
	}
	return t.index[t.cellOf(hash)].slot
}

func (t *keyTable) findInt(n int64) tablePlace {
	hash := uint32(scramble(uint64(n)^bitsSeed)) | seededMark
	slot := t.chainOf(hash)
	for ; slot != 0; slot = t.slots[slot].chain {
		if key, bare := ListTryInt(&t.keys, int64(slot-1)); bare && key == n || !bare && Same(t.key(slot), Int(n)) {
			break
		}
	}
	t.recent = recentSearch{number: n, hash: hash, slot: slot}
	return tablePlace{slot: slot, hash: hash}
}

func (t *keyTable) findString(s *String) tablePlace {
	hash := uint32(maphash.String(textSeed, s.text)) | seededMark
	slot := t.chainOf(hash)
	for ; slot != 0; slot = t.slots[slot].chain {
		reference, bare := ListTryRef(&t.keys, int64(slot-1))
		if !bare {
			reference = t.key(slot).Ref
		}
		if key, ok := reference.(*String); ok && (key == s || key.text == s.text) {
			break
		}
	}
	if len(s.text) < smallText {
		t.recent = recentSearch{text: s, hash: hash, slot: slot}
	}
	return tablePlace{slot: slot, hash: hash}
}

func (t *keyTable) findOther(key Value) tablePlace {
	hash := uint32(scramble(keyHashing.of(key))) &^ seededMark
	stamp := t.stamp
	for slot := t.chainOf(hash); slot != 0 && !Signalled(); slot = t.slots[slot].chain {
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

// enchain enters a slot in the index, which grows when it is five eighths full.
func (t *keyTable) enchain(slot int32) {
	t.recent = recentSearch{}
	if 8*int(t.count) > 5*len(t.index) {
		old, size := t.index, int64(max(2*len(t.index), smallestIndex))
		t.index = allocate[indexCell](size, size, indexCellSize)
		for _, cell := range old {
			if cell.slot != 0 {
				t.index[t.cellOf(cell.hash)] = cell
			}
		}
	}
	hash := t.slots[slot].hash
	cell := &t.index[t.cellOf(hash)]
	t.slots[slot].chain, *cell = cell.slot, indexCell{hash, slot}
}

func (t *keyTable) unchain(slot int32) {
	t.recent = recentSearch{}
	hash := t.slots[slot].hash
	at := t.cellOf(hash)
	link := &t.index[at].slot
	for ; *link != slot; link = &t.slots[*link].chain {
		// Only a script's poor hashCode makes a chain long.
		if hash&seededMark == 0 {
			Spend()
		}
	}
	if *link = t.slots[slot].chain; t.index[at].slot == 0 {
		t.closeHole(at)
	}
}

// closeHole moves back the cells that a search would no longer reach past a free one.
func (t *keyTable) closeHole(hole int) {
	mask := len(t.index) - 1
	for at := (hole + 1) & mask; t.index[at].slot != 0; at = (at + 1) & mask {
		if (at-t.home(t.index[at].hash))&mask >= (at-hole)&mask {
			t.index[hole], hole = t.index[at], at
		}
	}
	t.index[hole] = indexCell{}
}
