package guest

// Same is the === operator.
func Same(a, b Value) bool {
	if storage := storageFor(a); storage != generalStorage {
		return storage == storageFor(b) && a.Bits == b.Bits
	}
	return a.Ref == b.Ref
}

// Equal is the == operator on values of any type. Unlike on two Doubles, NaN equals NaN, and 0.0 does not equal -0.0.
func Equal(a, b Value) bool {
	Spend()
	switch left := a.Ref.(type) {
	case nil:
		return b.Ref == nil
	case IntTag, BoolTag, CharTag:
		return Same(a, b)
	case DoubleTag:
		return storageFor(b) == doubleStorage && compareDoubles(a, b) == 0
	case *String:
		right, ok := b.Ref.(*String)
		return ok && (left == right || StringEqual(left, right))
	case Equaler:
		equal := left.Equals(b)
		RefuseCapture()
		return equal && !Signalled()
	}
	if partsOf(a.Ref) == partsOf(b.Ref) {
		return true
	}
	if !descend() {
		return false
	}
	equal := equalParts(a.Ref, b.Ref)
	ascend()
	return equal && !Signalled()
}

func equalParts(a, b any) bool {
	switch left := a.(type) {
	case *List:
		right, ok := b.(*List)
		return ok && equalLists(left, right)
	case *Set:
		right, ok := b.(*Set)
		return ok && equalSets(left, right)
	case *Map:
		right, ok := b.(*Map)
		return ok && equalMaps(left, right)
	case *MapEntry:
		right, ok := b.(*MapEntry)
		return ok && Equal(left.key, right.key) && Equal(EntryValue(left), EntryValue(right))
	case Object:
		return partsOf(a).kind == partsOf(b).kind && equalRecords(left, b.(Object))
	}
	return a == b
}

func equalLists(a, b *List) bool {
	if a.flavor >= rangeFlavor && b.flavor >= rangeFlavor {
		return equalRanges(a, b)
	}
	if !IsList(a) || !IsList(b) || ListSize(a) != ListSize(b) {
		return false
	}
	for i := int64(0); i < ListSize(a); i++ {
		if x, y := ListGet(a, i), ListGet(b, i); Signalled() || !Equal(x, y) {
			return false
		}
	}
	return true
}

func equalSets(a, b *Set) bool {
	if !IsSet(a) || !IsSet(b) || SetSize(a) != SetSize(b) {
		return false
	}
	// A sorted set cannot search for an element of another type, so the search goes to the other set.
	if a.table.tree != nil {
		a, b = b, a
	}
	for v := range b.each {
		if !SetContains(a, v) {
			return false
		}
	}
	return true
}

func equalMaps(a, b *Map) bool {
	if MapSize(a) != MapSize(b) {
		return false
	}
	if IsSortedMap(b) {
		a, b = b, a
	}
	for key, value := range a.each {
		if slot := b.table.find(key).slot; slot == 0 || !Equal(value, b.table.value(slot)) {
			return false
		}
	}
	return true
}

func equalRecords(a, b Object) bool {
	class, left := describeRecord(a)
	other, right := describeRecord(b)
	equal := class != nil && class == other && len(left) == len(right)
	for i := 0; equal && i < len(left); i++ {
		if _, isInt := left[i].Ref.(IntTag); isInt {
			equal = left[i].Bits == right[i].Bits && storageFor(right[i]) == intStorage
		} else {
			equal = Equal(left[i], right[i])
		}
	}
	releaseFields(right)
	releaseFields(left)
	return equal
}
