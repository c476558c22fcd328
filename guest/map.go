package guest

// Map is a map that keeps its keys in the order of insertion, or sorted.
type Map struct {
	table *keyTable
	// fallback is the library's source of values for absent keys, or null.
	fallback Value
}

// NewMap makes an empty map.
func NewMap() *Map {
	Pay(2 * collectionCost)
	both := &struct {
		Map
		own keyTable
	}{own: keyTable{valued: true}}
	both.table = &both.own
	return &both.Map
}

// NewSortedMap makes an empty TreeMap. A null ordering is the natural one.
func NewSortedMap(ordering Value) *Map {
	m := NewMap()
	m.table.tree = &keyTree{ordering: ordering}
	return m
}

// NewAccessOrderMap makes an empty map whose keys run from the least to the most recently used.
func NewAccessOrderMap() *Map {
	m := NewMap()
	m.table.accessOrder = true
	return m
}

// MapWithDefault is a live view of a map that carries a fallback.
func MapWithDefault(m *Map, fallback Value) *Map {
	Spend()
	return &Map{m.table, fallback}
}

// MapDefault is the fallback that MapWithDefault gave a map, or null.
func MapDefault(m *Map) Value { return m.fallback }

// IsSortedMap reports whether m is a TreeMap.
func IsSortedMap(m *Map) bool { return m.table.tree != nil }

// MapSize is the number of keys.
func MapSize(m *Map) int64 { return int64(m.table.count) }

// MapContains reports whether a key is present.
func MapContains(m *Map, key Value) bool { return m.table.find(key).slot != 0 }

// MapGet is the value of a key, or null.
func MapGet(m *Map, key Value) Value { return MapGetOr(m, key, Value{}) }

// MapGetOr is the value of a key, or the fallback if the key is absent.
func MapGetOr(m *Map, key, fallback Value) Value {
	slot := m.table.find(key).slot
	if slot == 0 {
		return fallback
	}
	m.table.touch(slot)
	return m.table.value(slot)
}

// MapRequire is the value of a key. It raises if the key is absent.
func MapRequire(m *Map, key Value) Value {
	v := MapGetOr(m, key, Ref(AbsentTag{}))
	if _, absent := v.Ref.(AbsentTag); absent && !Signalled() {
		if text := ToString(key); !Signalled() {
			payBytes(len(text.text))
			Raise(NoSuchElementFault, "Key "+text.text+" is missing in the map.")
		}
	}
	return v
}

// MapPut sets the value of a key, and returns the value that it had, or null.
func MapPut(m *Map, key, value Value) Value {
	t := m.table
	place := t.find(key)
	if place.slot == 0 {
		if !Signalled() {
			t.insert(place, key, value)
		}
		return Value{}
	}
	old := t.value(place.slot)
	t.setValue(place.slot, value)
	t.touch(place.slot)
	return old
}

// MapSet sets the value of a key.
func MapSet(m *Map, key, value Value) {
	t := m.table
	if place := t.find(key); place.slot != 0 {
		t.setValue(place.slot, value)
		t.touch(place.slot)
	} else if !Signalled() {
		t.insert(place, key, value)
	}
}

// MapRemove removes a key, and returns the value that it had, or null.
func MapRemove(m *Map, key Value) Value {
	slot := m.table.find(key).slot
	if slot == 0 {
		return Value{}
	}
	old := m.table.value(slot)
	m.table.remove(slot)
	return old
}

// MapPutAll sets every key of another map.
func MapPutAll(to, from *Map) {
	for key, value := range from.each {
		MapSet(to, key, value)
	}
}

// each visits the entries, paying for each, until a signal is set.
func (m *Map) each(visit func(key, value Value) bool) {
	m.table.eachSlot(func(slot int32) bool { return visit(m.table.key(slot), m.table.value(slot)) })
}

// eachPair visits the elements of two lists side by side.
func eachPair(keys, values *List, visit func(key, value Value)) {
	for i, key := range keys.each {
		if value := ListGet(values, i); !Signalled() {
			visit(key, value)
		}
	}
}

// MapOfColumns maps each key to the value at the same position. The last of equal keys wins.
func MapOfColumns(keys, values *List) *Map {
	m := NewMap()
	eachPair(keys, values, func(key, value Value) { MapSet(m, key, value) })
	return m
}

// MapOfGroups maps each key to the list of the values at its positions.
func MapOfGroups(keys, values *List) *Map {
	m := NewMap()
	// Counting first lets each group be made at its full size.
	var slots, sizes []int32
	if keys.source() == nil {
		slots = allocate[int32](0, ListSize(keys), 4)
	}
	for i, key := range keys.each {
		place := m.table.find(key)
		if place.slot == 0 && !Signalled() {
			m.table.insert(place, key, Null())
			place.slot = m.table.count
		}
		slots, sizes = extendTo(slots, i+1, 4), extendTo(sizes, int64(place.slot)+1, 4)
		slots[i] = place.slot
		sizes[place.slot]++
	}
	for slot := int32(1); slot <= m.table.count && !Signalled(); slot++ {
		m.table.setValue(slot, Ref(NewList(int64(sizes[slot]))))
	}
	for i := 0; i < len(slots) && !Signalled(); i++ {
		Spend()
		ListAdd(m.table.value(slots[i]).Ref.(*List), ListGet(values, int64(i)))
	}
	return m
}

// MapOfCounts maps each key to the number of times that it occurs.
func MapOfCounts(keys *List) *Map {
	m := NewMap()
	for _, key := range keys.each {
		if place := m.table.find(key); place.slot != 0 {
			m.table.values.words()[place.slot-1]++
		} else if !Signalled() {
			m.table.insert(place, key, Int(1))
		}
	}
	return m
}

func (m *Map) view(part tablePart) *Set {
	Spend()
	return &Set{m.table, part}
}

// MapKeys is a live view of the keys.
func MapKeys(m *Map) *Set { return m.view(keysPart) }

// MapValues is a live view of the values.
func MapValues(m *Map) *Set { return m.view(valuesPart) }

// MapEntries is a live view of the entries.
func MapEntries(m *Map) *Set { return m.view(entriesPart) }

// MapEntry is a key and its value. It follows the map's value until a key is added or removed.
type MapEntry struct {
	key, value Value
	owner      *keyTable
	slot       int32
	stamp      uint32
}

// EntryKey is the entry's key.
func EntryKey(e *MapEntry) Value { return e.key }

// EntryValue is the entry's value.
func EntryValue(e *MapEntry) Value {
	if e.stamp == e.owner.stamp {
		return e.owner.value(e.slot)
	}
	return e.value
}

// EntrySetValue changes the entry's value, and the map's if the key is still there. It returns the old value.
func EntrySetValue(e *MapEntry, value Value) Value {
	old, slot := EntryValue(e), e.slot
	if e.stamp != e.owner.stamp {
		slot = e.owner.find(e.key).slot
	}
	if slot != 0 {
		e.owner.setValue(slot, value)
	}
	e.value = value
	return old
}
