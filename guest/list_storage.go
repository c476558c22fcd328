package guest

import "unsafe"

// This file alone knows how a List's elements lie in memory. Each view of that memory is chosen by the list's
// storage and bounded by its room, so nothing outside can read it as the wrong type.

// listStorage is the way that a List keeps its elements. The narrower they are, the less memory a script touches.
type listStorage uint8

const (
	generalStorage   listStorage = iota // Values
	intStorage                          // words
	doubleStorage                       // words
	boolStorage                         // bytes
	charStorage                         // words
	referenceStorage                    // pointers to one Go type, with nil for null
	computedStorage                     // nothing: the list has a source
)

const (
	wordSize  = 8
	valueSize = 24
)

var storageTags = [...]any{nil, IntTag{}, DoubleTag{}, BoolTag{}, CharTag{}}

// storageFor is the storage of a scalar's type, and generalStorage for any other value.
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

// parts is how Go holds a value of type any.
type parts struct{ kind, pointer unsafe.Pointer }

func partsOf(reference any) parts { return *(*parts)(unsafe.Pointer(&reference)) }

// elementType says what a list can hold without changing its storage.
type elementType struct {
	storage listStorage
	// kind is the Go type of the elements' Ref. It is nil in general storage, and while all of them are null.
	kind unsafe.Pointer
}

func typeOfElement(v Value) elementType {
	t := elementType{storageFor(v), partsOf(v.Ref).kind}
	if t.storage == generalStorage {
		t.storage = referenceStorage
	}
	return t
}

func (l *List) elementType() elementType { return elementType{l.storage, l.kind} }

// words is the elements of a list of Ints, Doubles or Chars, and nil for any other.
func (l *List) words() []int64 {
	if l.storage != intStorage && l.storage != doubleStorage && l.storage != charStorage {
		return nil
	}
	return unsafe.Slice((*int64)(l.data), l.size)
}

// ListTryInt is the fast path of ListGet for an Int.
func ListTryInt(l *List, position int64) (int64, bool) {
	if l.storage == intStorage && uint64(position) < uint64(l.size) {
		return *(*int64)(unsafe.Add(l.data, position*wordSize)), true
	}
	return 0, false
}

// ListTryDouble is the fast path of ListGet for a Double.
func ListTryDouble(l *List, position int64) (float64, bool) {
	if l.storage == doubleStorage && uint64(position) < uint64(l.size) {
		return *(*float64)(unsafe.Add(l.data, position*wordSize)), true
	}
	return 0, false
}

// ListTryBool is the fast path of ListGet for a Boolean.
func ListTryBool(l *List, position int64) (value, ok bool) {
	if l.storage == boolStorage && uint64(position) < uint64(l.size) {
		return *(*bool)(unsafe.Add(l.data, position)), true
	}
	return false, false
}

// ListTryChar is the fast path of ListGet for a Char.
func ListTryChar(l *List, position int64) (rune, bool) {
	if l.storage == charStorage && uint64(position) < uint64(l.size) {
		return rune(*(*int64)(unsafe.Add(l.data, position*wordSize))), true
	}
	return 0, false
}

// ListTryRef is the fast path of ListGet for a reference that is not null.
func ListTryRef(l *List, position int64) (any, bool) {
	if l.storage == referenceStorage && uint64(position) < uint64(l.size) {
		element := parts{l.kind, *(*unsafe.Pointer)(unsafe.Add(l.data, position*wordSize))}
		return *(*any)(unsafe.Pointer(&element)), element.pointer != nil
	}
	return nil, false
}

// ListTrySetInt is the fast path of ListSet for an Int.
func ListTrySetInt(l *List, position, n int64) bool {
	if l.storage == intStorage && uint64(position) < uint64(l.size) {
		*(*int64)(unsafe.Add(l.data, position*wordSize)) = n
		return true
	}
	return false
}

// ListTrySetDouble is the fast path of ListSet for a Double.
func ListTrySetDouble(l *List, position int64, f float64) bool {
	if l.storage == doubleStorage && uint64(position) < uint64(l.size) {
		*(*float64)(unsafe.Add(l.data, position*wordSize)) = f
		return true
	}
	return false
}

// ListTrySetBool is the fast path of ListSet for a Boolean.
func ListTrySetBool(l *List, position int64, b bool) bool {
	if l.storage == boolStorage && uint64(position) < uint64(l.size) {
		*(*bool)(unsafe.Add(l.data, position)) = b
		return true
	}
	return false
}

// ListTryAddInt is the fast path of ListAdd for an Int.
func ListTryAddInt(l *List, n int64) bool {
	if l.storage == intStorage && l.size < l.room {
		*(*int64)(unsafe.Add(l.data, uintptr(l.size)*wordSize)) = n
		l.size++
		l.stamp++
		return true
	}
	return false
}

// ListGet is the element at a position.
func ListGet(l *List, position int64) Value {
	if uint64(position) >= uint64(l.size) {
		return l.computed(position)
	}
	switch l.storage {
	case referenceStorage:
		element := parts{l.kind, *(*unsafe.Pointer)(unsafe.Add(l.data, position*wordSize))}
		if element.pointer == nil {
			return Value{}
		}
		return Value{Ref: *(*any)(unsafe.Pointer(&element))}
	case generalStorage:
		return *(*Value)(unsafe.Add(l.data, position*valueSize))
	case boolStorage:
		return Bool(*(*bool)(unsafe.Add(l.data, position)))
	default:
		return Value{*(*int64)(unsafe.Add(l.data, position*wordSize)), storageTags[l.storage]}
	}
}

// put stores an element anywhere in the list's room, and reports whether there is such a place for it.
func (l *List) put(position int64, v Value) bool {
	switch element := partsOf(v.Ref); {
	case uint64(position) >= uint64(l.room):
		return false
	case l.storage == referenceStorage && (element.kind == l.kind || element.kind == nil):
		*(*unsafe.Pointer)(unsafe.Add(l.data, position*wordSize)) = element.pointer
	case l.storage == generalStorage:
		*(*Value)(unsafe.Add(l.data, position*valueSize)) = v
	case element.kind != l.kind:
		return false
	case l.storage == boolStorage:
		*(*bool)(unsafe.Add(l.data, position)) = v.Bits != 0
	default:
		*(*int64)(unsafe.Add(l.data, position*wordSize)) = v.Bits
	}
	return true
}

// admit changes the storage of a list that has no source, if need be, so that it can also hold another type.
func (l *List) admit(t elementType) {
	references := t.storage == referenceStorage && l.storage == referenceStorage
	switch {
	case t == l.elementType() || references && t.kind == nil:
	case references && l.kind == nil:
		l.kind = t.kind
	case l.size == 0:
		l.storage, l.kind, l.data, l.room, l.before = t.storage, t.kind, nil, 0, 0
	case l.storage != generalStorage:
		narrow := *l
		l.allocate(elementType{}, 0, int64(l.size)+smallestList)
		for i := range int64(l.size) {
			l.put(i, ListGet(&narrow, i))
		}
	}
}

// allocate gives the list new memory, with room before its first element and from there on. The size stays.
func (l *List) allocate(t elementType, before, room int64) {
	room = max(room, int64(l.size), 1)
	switch t.storage {
	case generalStorage:
		l.data = unsafe.Pointer(&allocate[Value](before+room, before+room, valueSize)[before])
	case referenceStorage:
		l.data = unsafe.Pointer(&allocate[unsafe.Pointer](before+room, before+room, wordSize)[before])
	case boolStorage:
		l.data = unsafe.Pointer(&allocate[bool](before+room, before+room, 1)[before])
	default:
		l.data = unsafe.Pointer(&allocate[int64](before+room, before+room, wordSize)[before])
	}
	l.storage, l.kind, l.before, l.room = t.storage, t.kind, uint32(before), uint32(room)
}

// shiftStart moves the place of the first element within the list's memory, without moving any element.
func (l *List) shiftStart(by int64) {
	if by < -int64(l.before) || by >= int64(l.size) {
		panic("a list's start left its memory")
	}
	sizes := [...]int64{valueSize, wordSize, wordSize, 1, wordSize, wordSize}
	l.data = unsafe.Add(l.data, by*sizes[l.storage])
	l.before, l.size, l.room = l.before+uint32(by), l.size-uint32(by), l.room-uint32(by)
}

func roomOf[T any](l *List) []T { return unsafe.Slice((*T)(l.data), l.room) }

// move copies elements from a list, which may be the same one. Their types must agree, or all of them be null.
func (l *List) move(position int64, from *List, start, end int64) {
	switch {
	case start == end:
	case from.storage != l.storage || from.kind != l.kind && from.kind != nil:
		panic("elements were moved between lists of different types")
	case l.storage == generalStorage:
		copy(roomOf[Value](l)[position:], roomOf[Value](from)[start:end])
	case l.storage == referenceStorage:
		copy(roomOf[unsafe.Pointer](l)[position:], roomOf[unsafe.Pointer](from)[start:end])
	case l.storage == boolStorage:
		copy(roomOf[bool](l)[position:], roomOf[bool](from)[start:end])
	default:
		copy(roomOf[int64](l)[position:], roomOf[int64](from)[start:end])
	}
}

// forget lets go of what some places refer to.
func (l *List) forget(start, end int64) {
	switch l.storage {
	case generalStorage:
		clear(roomOf[Value](l)[start:end])
	case referenceStorage:
		clear(roomOf[unsafe.Pointer](l)[start:end])
	default:
	}
}
