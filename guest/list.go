package guest

// List is every sequence that has positions: lists, deques, arrays, heaps and ranges.
//
// Elements that are all of one scalar type are kept as bare bits, and any others as Values. A range or a view keeps
// none, and computes them from its source. At most one of bits, values and source is in use.
type List struct {
	bits   []int64
	values []Value
	source listSource
	extra  *listExtra
	stamp  uint32
	// expected is the capacity to allocate once the first element has settled the storage.
	expected uint16
	storage  listStorage
	flavor   listFlavor
}

// listExtra holds what few lists need.
type listExtra struct {
	// bits and values are the whole of the allocation that the elements lie in, once there is room before them.
	bits     []int64
	values   []Value
	ordering Value // of a heap
	identity int64
}

// listSource computes the elements of a range or a view.
type listSource interface {
	size() int64
	// at is called only with a position below size.
	at(position int64) Value
	stamp() int64
}

type listStorage uint8

const (
	generalStorage listStorage = iota
	intStorage
	doubleStorage
	boolStorage
	charStorage
)

var storageTags = [...]any{nil, IntTag{}, DoubleTag{}, BoolTag{}, CharTag{}}

func storageFor(v Value) listStorage {
	switch v.Ref.(type) {
	case IntTag:
		return intStorage
	case DoubleTag:
		return doubleStorage
	case BoolTag:
		return boolStorage
	case CharTag:
		return charStorage
	}
	return generalStorage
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
	bitsSize        = 8
	valueSize       = 24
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
	return &List{flavor: flavor, expected: uint16(min(max(capacity, 0), 1<<16-1))}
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
	if l.source != nil {
		return l.source.size()
	}
	return int64(len(l.bits) + len(l.values))
}

// ListStamp changes whenever an element is added or removed.
func ListStamp(l *List) int64 {
	if l.source != nil {
		return l.source.stamp()
	}
	return int64(l.stamp)
}

// ListNoteSorted makes a sort end the loops over a list, as it does for the JVM's ArrayList.
func ListNoteSorted(l *List) {
	if l.flavor == plainFlavor && l.source == nil && ListSize(l) > 1 {
		l.stamp++
	}
}

// ConcurrentChange throws the exception for a collection that was changed during a loop over it.
//
//go:noinline
func ConcurrentChange() { Raise(ConcurrentModificationFault, "") }

// ListTryInt is the fast path of ListGet for an Int.
func ListTryInt(l *List, position int64) (int64, bool) {
	if l.storage == intStorage && uint64(position) < uint64(len(l.bits)) {
		return l.bits[position], true
	}
	return 0, false
}

// ListTryDouble is the fast path of ListGet for a Double.
func ListTryDouble(l *List, position int64) (float64, bool) {
	if l.storage == doubleStorage && uint64(position) < uint64(len(l.bits)) {
		return DoubleOfBits(l.bits[position]), true
	}
	return 0, false
}

// ListTryRef is the fast path of ListGet for a reference.
func ListTryRef(l *List, position int64) (any, bool) {
	if uint64(position) < uint64(len(l.values)) {
		return l.values[position].Ref, true
	}
	return nil, false
}

// ListTrySetInt is the fast path of ListSet for an Int.
func ListTrySetInt(l *List, position, n int64) bool {
	if l.storage == intStorage && uint64(position) < uint64(len(l.bits)) {
		l.bits[position] = n
		return true
	}
	return false
}

// ListTrySetDouble is the fast path of ListSet for a Double.
func ListTrySetDouble(l *List, position int64, f float64) bool {
	if l.storage == doubleStorage && uint64(position) < uint64(len(l.bits)) {
		l.bits[position] = Double(f).Bits
		return true
	}
	return false
}

// ListTryAddInt is the fast path of ListAdd for an Int.
func ListTryAddInt(l *List, n int64) bool {
	if l.storage == intStorage && len(l.bits) < cap(l.bits) {
		l.bits = append(l.bits, n)
		l.stamp++
		return true
	}
	return false
}

// ListGet is the element at a position.
func ListGet(l *List, position int64) Value {
	switch {
	case uint64(position) < uint64(len(l.values)):
		return l.values[position]
	case uint64(position) < uint64(len(l.bits)):
		return Value{l.bits[position], storageTags[l.storage]}
	case l.checkPosition(position):
		return l.source.at(position)
	}
	return Value{}
}

// stored is the element at a position that exists, of a list that has no source.
func (l *List) stored(position int) Value {
	if l.storage == generalStorage {
		return l.values[position]
	}
	return Value{l.bits[position], storageTags[l.storage]}
}

// ListSet replaces the element at a position.
func ListSet(l *List, position int64, v Value) {
	switch {
	case uint64(position) < uint64(len(l.values)):
		l.values[position] = v
	case uint64(position) < uint64(len(l.bits)):
		if storageFor(v) == l.storage {
			l.bits[position] = v.Bits
			return
		}
		l.generalize()
		l.values[position] = v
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
	switch {
	case len(l.values) < cap(l.values):
		l.values = append(l.values, v)
	case len(l.bits) < cap(l.bits) && storageFor(v) == l.storage:
		l.bits = append(l.bits, v.Bits)
	default:
		ListInsert(l, ListSize(l), v)
		return
	}
	l.stamp++
}

// admit changes the storage, if need be, so that it can also hold elements that need the given one.
func (l *List) admit(storage listStorage) {
	switch {
	case storage == l.storage:
	case ListSize(l) == 0:
		l.bits, l.values, l.storage = nil, nil, storage
		l.forgetRoom()
	case l.storage != generalStorage:
		l.generalize()
	}
}

func (l *List) generalize() {
	values := allocate[Value](int64(len(l.bits)), int64(len(l.bits))+smallestList, valueSize)
	for i := range values {
		values[i] = l.stored(i)
	}
	l.bits, l.values, l.storage = nil, values, generalStorage
	l.forgetRoom()
}

func (l *List) forgetRoom() {
	if l.extra != nil {
		l.extra.bits, l.extra.values = nil, nil
	}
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
