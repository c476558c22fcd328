package guest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// forSeeds runs a property with each of several fixed seeds.
func forSeeds(t *testing.T, property func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	for seed := range uint64(40) {
		property(t, rand.New(rand.NewPCG(seed, 0)))
		if fault := takeFault(); fault != noFault || t.Failed() {
			t.Fatalf("seed %d, fault %d", seed, fault)
		}
	}
}

func valuesIn(l *List) (values []Value) {
	for _, v := range l.each {
		values = append(values, v)
	}
	return values
}

func expectElements(t *testing.T, l *List, model []Value) {
	t.Helper()
	if got := valuesIn(l); !t.Failed() && !slices.Equal(got, model) {
		t.Errorf("got %v, want %v", got, model)
	}
}

// mostlyInt now and then gives a value that makes a list change its storage.
func mostlyInt(random *rand.Rand) Value { return mostly(Int(random.Int64N(60)), random) }

func mostly(usual Value, random *rand.Rand) Value {
	if random.IntN(150) == 0 {
		return []Value{Null(), Double(0.5), Char('x'), Unit(), Ref(&emptyString)}[random.IntN(5)]
	}
	return usual
}

// elementMakers has a source of elements for each storage.
var elementMakers = []func(*rand.Rand) Value{
	mostlyInt,
	func(random *rand.Rand) Value { return mostly(Bool(random.IntN(2) == 0), random) },
	func(random *rand.Rand) Value { return mostly(Ref(CharToString('a'+random.Int32N(26))), random) },
	func(random *rand.Rand) Value {
		return mostly([]Value{Null(), Null(), Ref(NewMap())}[random.IntN(3)], random)
	},
}

func byBits(a, b Value) int { return cmp.Compare(a.Bits, b.Bits) }

// editList makes one random change to a list and to its model.
func editList(random *rand.Rand, element func(*rand.Rand) Value, l *List, model []Value) []Value {
	v := element(random)
	at := []int{0, len(model), random.IntN(len(model) + 1)}[random.IntN(3)]
	switch edit := random.IntN(9); {
	case edit == 0:
		ListAdd(l, v)
		return append(model, v)
	case edit == 1:
		more := []Value{v, element(random), element(random)}
		ListInsertAll(l, int64(at), listOfValues(more...))
		return slices.Insert(model, at, more...)
	case edit == 2:
		ListReverse(l)
		slices.Reverse(model)
		return model
	case edit < 5 || len(model) == 0:
		ListInsert(l, int64(at), v)
		return slices.Insert(model, at, v)
	case edit == 5:
		at %= len(model)
		ListSet(l, int64(at), v)
		model[at] = v
		return model
	}
	at = min(at, len(model)-1)
	ListRemoveAt(l, int64(at))
	return slices.Delete(model, at, at+1)
}

func TestListAgreesWithASlice(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		l, model := NewList(random.Int64N(8)), []Value(nil)
		element := elementMakers[random.IntN(len(elementMakers))]
		for range 400 {
			model = editList(random, element, l, model)
			expectElements(t, l, model)
		}
	})
}

func TestChangesPassThroughViews(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		l := ListCopy(IntUntil(0, 12))
		view := ListWindow(ListMirror(ListWindow(l, 1, 11)), 2, 8)
		whole, model := valuesIn(l), valuesIn(ListCopy(IntDownTo(8, 3)))
		for range 100 {
			model = editList(random, mostlyInt, view, model)
			expectElements(t, view, model)
			forward := slices.Clone(model)
			slices.Reverse(forward)
			expectElements(t, l, slices.Concat(whole[:3], forward, whole[9:]))
		}
	})
}

func TestMapsAgreeWithAListOfKeys(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		m := []*Map{NewMap(), NewAccessOrderMap(), NewSortedMap(Null())}[random.IntN(3)]
		var keys []Value
		values := map[Value]Value{}
		for range 400 {
			key, value := mostlyInt(random), mostlyInt(random)
			if IsSortedMap(m) {
				key = Int(key.Bits)
			}
			old, present := values[key]
			removing := random.IntN(3) == 0
			if removing || m.table.accessOrder {
				keys, present = slices.DeleteFunc(keys, func(k Value) bool { return k == key }), false
			}
			var got Value
			if removing {
				got = MapRemove(m, key)
				delete(values, key)
			} else if got, values[key] = MapPut(m, key, value), value; !present {
				keys = append(keys, key)
			}
			if IsSortedMap(m) {
				slices.SortFunc(keys, byBits)
			}
			if got != old {
				t.Errorf("key %v had %v, want %v", key, got, old)
			}
			expectElements(t, Elements(Ref(MapKeys(m))), keys)
		}
	})
}

func TestSortedSetFindsNeighbours(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		s := NewSortedSet(Null())
		for range 30 {
			SetAdd(s, Int(random.Int64N(60)))
			CollectionRemove(Ref(s), Int(random.Int64N(60)))
			low, high, inclusive := random.Int64N(60), random.Int64N(60), random.IntN(2) == 0
			var floor, ceiling Value
			var between []Value
			for v := range s.each {
				above, below := v.Bits > low || inclusive && v.Bits == low, v.Bits < high || inclusive && v.Bits == high
				if below {
					floor = v
				}
				if above && ceiling.Ref == nil {
					ceiling = v
				}
				if above && below {
					between = append(between, v)
				}
			}
			nearest := listOfValues(SetNearest(s, Int(high), false, inclusive), SetNearest(s, Int(low), true, inclusive))
			expectElements(t, nearest, []Value{floor, ceiling})
			expectElements(t, SetBetween(s, Int(low), inclusive, Int(high), inclusive), between)
		}
	})
}

func TestHeapGivesItsLeastElement(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		heap, model := NewHeapOf(IntDownTo(9, 0), Null()), valuesIn(IntRange(0, 9))
		for range 300 {
			v := Int(random.Int64N(40))
			switch at, present := slices.BinarySearchFunc(model, v, byBits); {
			case present:
				CollectionRemove(Ref(heap), v)
				model = slices.Delete(model, at, at+1)
			case len(model) > 0 && random.IntN(3) == 0:
				expectElements(t, listOfValues(QueuePoll(heap)), model[:1])
				model = model[1:]
			default:
				CollectionAdd(Ref(heap), v)
				model = slices.Insert(model, at, v)
			}
		}
	})
}

func TestSortingByKeysIsStable(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		positions, keys := IntUntil(0, random.Int64N(200)), NewList(0)
		for range ListSize(positions) {
			ListAdd(keys, Double(float64(random.IntN(10))))
		}
		for descending, sign := range map[bool]int{false: 1, true: -1} {
			model := valuesIn(positions)
			slices.SortStableFunc(model, func(a, b Value) int { return sign * byBits(ListGet(keys, a.Bits), ListGet(keys, b.Bits)) })
			expectElements(t, ListSortedByKeys(positions, keys, descending), model)
		}
	})
}

func TestRangesAgreeWithCountingAtTheLimitsOfInt(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		const span = 20
		base := []int64{math.MinInt64, -span / 2, math.MaxInt64 - span}[random.IntN(3)]
		first, last, step := random.Int64N(span+1), random.Int64N(span+1), 1+random.Int64N(5)
		var model []Value
		for i := first; i <= last; i += step {
			model = append(model, Int(base+i))
		}
		r := RangeStep(IntRange(base+first, base+last), step)
		expectElements(t, r, model)
		for i := range int64(span + 1) {
			if RangeContains(r, base+i) != slices.Contains(model, Int(base+i)) {
				t.Errorf("%s is wrong about %d", ToString(Ref(r)).UTF8(), base+i)
			}
		}
		slices.Reverse(model)
		expectElements(t, RangeReversed(r), model)
	})
}

func TestEachResumptionBuildsItsOwnList(t *testing.T) {
	withEffects(func() {
		shared := BufferAppend(NewList(0), 0, Int(1))
		first := BufferFinish(BufferAppend(shared, 1, Int(2)), 2)
		ListSet(first, 0, Int(0))
		second := BufferFinish(BufferAppend(shared, 1, Int(3)), 2)
		expectElements(t, first, []Value{Int(0), Int(2)})
		expectElements(t, second, []Value{Int(1), Int(3)})
	})
}
