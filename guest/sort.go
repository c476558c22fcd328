package guest

import (
	"math"
	"math/bits"
	"slices"
)

// Every sort here is stable, and none is Go's own, so that the comparisons, and so the fuel, never change with Go.

// ranked is an element's position, with a number that orders its key: wholly, or for a String as far as it goes.
type ranked struct {
	rank     uint64
	position uint32
}

const (
	rankedSize = 16
	// shortSort is the length up to which insertion beats merging, and radixSort that from which counting does.
	shortSort = 12
	radixSort = 256
)

// ListSort sorts in place by natural order. Equal elements keep their order.
func ListSort(l *List, descending bool) {
	if l.storage != intStorage && l.storage != charStorage {
		if sorted := ListSortedByKeys(l, l, descending); !Signalled() {
			ListOverwrite(l, 0, sorted)
		}
		return
	}
	// Equal numbers cannot be told apart, and no comparison is paid for by itself, so any sort will do.
	Pay(int64(l.size) * int64(bits.Len32(l.size)))
	slices.Sort(l.words())
	if descending {
		ListReverse(l)
	}
}

// ListSortedByKeys lists elements in the order of their keys, with null before all others. It is stable.
func ListSortedByKeys(elements, keys *List, descending bool) *List {
	if keys.words() == nil {
		// A compareTo may change the list that is being sorted.
		if keys = ListCopy(keys); Signalled() {
			return keys
		}
	}
	size := ListSize(keys)
	order, scratch := allocate[ranked](size, size, rankedSize), allocate[ranked](size, size, rankedSize)
	exact := rankKeys(order, keys, descending)
	sortByRank(order, scratch)
	for start, end := 0, 0; !exact && start < len(order); start = end {
		for end < len(order) && order[end].rank == order[start].rank {
			end++
		}
		mergeSort(order[start:end], scratch, func(a, b ranked) bool {
			if descending {
				a, b = b, a
			}
			return !Signalled() && CompareNullable(ListGet(keys, int64(a.position)), ListGet(keys, int64(b.position))) < 0
		})
	}
	sorted := NewList(size)
	for i := 0; i < len(order) && !Signalled(); i++ {
		ListAdd(sorted, ListGet(elements, int64(order[i].position)))
	}
	return sorted
}

// rankKeys fills in the ranks, and reports whether keys of the same rank are sure to tie.
func rankKeys(order []ranked, keys *List, descending bool) (exact bool) {
	const sign = 1 << 63
	for i, word := range keys.words() {
		if keys.storage == doubleStorage {
			word = orderedBits(word)
		}
		order[i].rank = uint64(word) ^ sign
	}
	if keys.elementType() == typeOfElement(Ref(&emptyString)) {
		rankStrings(order, keys)
	}
	for i := range order {
		if order[i].position = uint32(i); descending {
			order[i].rank = ^order[i].rank
		}
	}
	return keys.words() != nil
}

// orderedBits turns the bits of a Double into an Int that compares as the Double does.
func orderedBits(bits int64) int64 {
	bits = DoubleBits(DoubleOfBits(bits))
	return bits ^ bits>>63&math.MaxInt64
}

// rankStrings ranks by the eight bytes after those that all the keys share. UTF-8 is in the order of its code points.
func rankStrings(order []ranked, keys *List) {
	textAt := func(i int) string {
		if s, present := ListGet(keys, int64(i)).Ref.(*String); present {
			return s.text
		}
		return ""
	}
	var shared string
	for i := range order {
		text := textAt(i)
		if i == 0 {
			shared = text
		}
		payScan(min(len(shared), len(text)) / 2)
		shared = shared[:sharedPrefix(shared, text)]
	}
	for i := range order {
		rest := textAt(i)[len(shared):]
		for j := range min(len(rest), wordSize) {
			order[i].rank |= uint64(rest[j]) << (56 - 8*j)
		}
	}
}

func sharedPrefix(a, b string) int {
	size := min(len(a), len(b))
	for i := range size {
		if a[i] != b[i] {
			return i
		}
	}
	return size
}

// sortByRank deals by one byte of the rank at a time, from the lowest, and skips the bytes in which all agree.
func sortByRank(order, scratch []ranked) {
	if len(order) < radixSort {
		mergeSort(order, scratch, func(a, b ranked) bool { return a.rank < b.rank })
		return
	}
	var differing uint64
	for _, r := range order {
		differing |= r.rank ^ order[0].rank
	}
	from, to := order, scratch
	for shift := 0; shift < 64; shift += 8 {
		if uint8(differing>>shift) == 0 {
			continue
		}
		Pay(int64(len(order)))
		var places [256]uint32
		for _, r := range from {
			places[uint8(r.rank>>shift)]++
		}
		var next uint32
		for digit, count := range places {
			places[digit], next = next, next+count
		}
		for _, r := range from {
			place := &places[uint8(r.rank>>shift)]
			to[*place] = r
			*place++
		}
		from, to = to, from
	}
	copy(order, from)
}

func mergeSort(order, scratch []ranked, less func(a, b ranked) bool) {
	if len(order) <= shortSort {
		Pay(2 * int64(len(order)))
		for i := 1; i < len(order); i++ {
			for j := i; j > 0 && less(order[j], order[j-1]); j-- {
				order[j], order[j-1] = order[j-1], order[j]
			}
		}
		return
	}
	Pay(int64(len(order)))
	middle := len(order) / 2
	mergeSort(order[:middle], scratch, less)
	mergeSort(order[middle:], scratch, less)
	if !less(order[middle], order[middle-1]) {
		return
	}
	left, right := scratch[:copy(scratch, order[:middle])], order[middle:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			order[i], right = right[0], right[1:]
		} else {
			order[i], left = left[0], left[1:]
		}
	}
}
