package guest

import "unsafe"

// List is every sequence that has positions: lists, deques, arrays, heaps and ranges.
//
// Elements that are all of one type are kept as bare bits or pointers, and any others as Values. A range or a view
// keeps none, and computes them from its source.
type List struct {
	data, kind unsafe.Pointer
	extra      *listExtra
	// size counts the stored elements, room the places from the first on, and before those ahead of it.
	size, room, before uint32
	stamp              uint32
	// expected is the size that the list's maker thinks it will reach.
	expected uint32
	storage  listStorage
	flavor   listFlavor
}

// listExtra holds what few lists need.
type listExtra struct {
	source   listSource
	ordering Value // of a heap
	ranking  *heapRanking
	identity int64
}

// computedList is a list with a source, in one piece of memory.
type computedList struct {
	list  List
	extra listExtra
}

func (c *computedList) from(source listSource, flavor listFlavor) *List {
	c.extra.source = source
	c.list.extra, c.list.storage, c.list.flavor = &c.extra, computedStorage, flavor
	return &c.list
}

func listFrom(source listSource, flavor listFlavor) *List {
	return new(computedList).from(source, flavor)
}

// source is nil for a list that stores its elements.
func (l *List) source() listSource {
	if l.storage != computedStorage {
		return nil
	}
	return l.extra.source
}

// listSource computes the elements of a range or a view.
type listSource interface {
	size() int64
	// at is called only with a position below size.
	at(position int64) Value
	stamp() int64
}

// listFlavor is the class that a List stands for.
type listFlavor uint8

const (
	plainFlavor   listFlavor = iota
	literalFlavor            // made by listOf or emptyList, whose exceptions have messages of their own
	dequeFlavor
	stackFlavor
	arrayFlavor
	bytesFlavor
	heapFlavor
	rangeFlavor
	progressionFlavor
)

const (
	// maxElements bounds the size of a collection, as on the JVM.
	maxElements = 1<<31 - 2
	// collectionCost is the fuel for making an empty collection.
	collectionCost = 8
	// elementsPerUnit is the number of elements that one unit of fuel copies.
	elementsPerUnit = 2
	smallestList    = 4
	// maxExpected bounds the room that is made on the strength of a hint.
	maxExpected = 1 << 22
)

func payCopy(elements int) { Pay(1 + int64(elements)/elementsPerUnit) }

// allocate makes a slice once its memory and its fuel have been granted.
func allocate[T any](length, capacity, elementSize int64) []T {
	if capacity > maxElements {
		Exhaust("memory")
	}
	Reserve(capacity * elementSize)
	payCopy(int(capacity))
	return make([]T, length, capacity)
}

func newList(flavor listFlavor, capacity int64) *List {
	Pay(collectionCost)
	return &List{flavor: flavor, expected: uint32(min(max(capacity, 0), maxExpected))}
}

// NewList makes an empty list. The capacity is only a hint.
func NewList(capacity int64) *List { return newList(plainFlavor, capacity) }

// NewEmptyList makes the result of emptyList.
func NewEmptyList() *List { return newList(literalFlavor, 0) }

// NewDeque makes an empty ArrayDeque.
func NewDeque() *List { return newList(dequeFlavor, 0) }

// NewStack makes an empty Stack.
func NewStack() *List { return newList(stackFlavor, 0) }

// IsList reports whether l is a List to the script, and not an array, a heap or a range.
func IsList(l *List) bool { return l.flavor < arrayFlavor }

// IsDeque reports whether l is an ArrayDeque.
func IsDeque(l *List) bool { return l.flavor == dequeFlavor }

// IsStack reports whether l is a Stack.
func IsStack(l *List) bool { return l.flavor == stackFlavor }

// ListSize is the number of elements.
func ListSize(l *List) int64 {
	if l.storage == computedStorage {
		return l.extra.source.size()
	}
	return int64(l.size)
}

// ListStamp changes whenever an element is added or removed.
func ListStamp(l *List) int64 {
	if l.storage == computedStorage {
		return l.extra.source.stamp()
	}
	return int64(l.stamp)
}

// ListUnchanged is the fast path of a loop's test that the list still has the stamp that it had.
func ListUnchanged(l *List, stamp int64) bool { return l.stamp == uint32(stamp) }

// ListNext is a step of a loop that began at the given stamp: the element at a position, unless that is the end.
func ListNext(l *List, position, stamp int64) (element Value, more bool) {
	if position == ListSize(l) {
		return Value{}, false
	}
	if stamp != ListStamp(l) {
		ConcurrentChange()
		return Value{}, false
	}
	return ListGet(l, position), true
}

// ListNoteSorted makes a sort end the loops over a list, as it does for the JVM's ArrayList.
func ListNoteSorted(l *List) {
	if l.flavor == plainFlavor && l.size > 1 {
		l.stamp++
	}
}

// ConcurrentChange throws the exception for a collection that was changed during a loop over it.
//
//go:noinline
func ConcurrentChange() { Raise(ConcurrentModificationFault, "") }

// computed is ListGet for a position that has no stored element.
func (l *List) computed(position int64) Value {
	if !l.checkPosition(position) {
		return Value{}
	}
	return l.source().at(position)
}

// ListSet replaces the element at a position.
func ListSet(l *List, position int64, v Value) {
	switch {
	case uint64(position) < uint64(l.size):
		if !l.put(position, v) {
			l.admit(typeOfElement(v))
			l.put(position, v)
		}
	case l.checkPosition(position):
		if w := l.writableWindow(); w != nil {
			ListSet(w.list, w.translate(position), v)
		}
	}
}

// checkPosition raises unless there is an element at the position. The message is that of the JVM's class.
func (l *List) checkPosition(position int64) bool {
	size := ListSize(l)
	if uint64(position) < uint64(size) {
		return true
	}
	index, length := decimalText(position), decimalText(size)
	switch {
	case l.flavor == dequeFlavor:
		Raise(IndexFault, "index: "+index+", size: "+length)
	case l.flavor == literalFlavor && size == 0:
		Raise(IndexFault, "Empty list doesn't contain element at index "+index+".")
	case l.flavor == literalFlavor && size == 1:
		Raise(IndexFault, "Index: "+index+", Size: 1")
	case l.flavor == literalFlavor || IsArray(l):
		Raise(ArrayIndexFault, "Index "+index+" out of bounds for length "+length)
	default:
		Raise(IndexFault, "Index "+index+" out of bounds for length "+length)
	}
	return false
}

// ListAdd appends an element.
func ListAdd(l *List, v Value) {
	if l.room == 0 && l.storage != computedStorage {
		l.allocate(typeOfElement(v), 0, l.roomFor(1))
	}
	if !l.put(int64(l.size), v) {
		ListInsert(l, ListSize(l), v)
		return
	}
	l.size++
	l.stamp++
}

func (l *List) needExtra() *listExtra {
	if l.extra == nil {
		l.extra = &listExtra{}
	}
	return l.extra
}

// each visits the elements, paying for each, until a signal is set. The visitor may change the list.
func (l *List) each(visit func(int64, Value) bool) {
	for i := int64(0); i < ListSize(l); i++ {
		Spend()
		if v := ListGet(l, i); Signalled() || !visit(i, v) || Signalled() {
			return
		}
	}
}
