package guest

import (
	"math"
	"testing"

	"github.com/effc/effc/guest/wire"
)

// boxRecord stands for a script's `data class Box(val content: Any?)`.
type boxRecord struct{ content Value }

var boxClass = Class{Name: "Box", Fields: []string{"content"}}

func (b *boxRecord) Describe(d *Description) {
	d.Record(&boxClass)
	d.Add(b.content)
}

// orderingFunc stands for the library's wrapper of a Comparator.
type orderingFunc func(a, b Value) int64

func (f orderingFunc) CompareTo(right Value) int64 { return f(OrderedOperand(right), right) }

// containers make a value and a way to put another inside it.
var containers = map[string]func() (Value, func(Value)){
	"list": func() (Value, func(Value)) { l := NewList(0); return Ref(l), func(v Value) { ListAdd(l, v) } },
	"map": func() (Value, func(Value)) {
		m := NewMap()
		return Ref(m), func(v Value) { MapSet(m, Int(MapSize(m)), v) }
	},
	"record": func() (Value, func(Value)) { b := &boxRecord{}; return Ref(b), func(v Value) { b.content = v } },
}

// traversals visit the whole of a value, given two that are alike.
var traversals = map[string]func(a, b Value){
	"equality": func(a, b Value) { Equal(a, b) },
	"hashing":  func(a, _ Value) { HashCode(a) },
	"keying":   func(a, _ Value) { SetAdd(NewSet(), a) },
	"printing": func(a, _ Value) { ToString(a) },
}

func TestCyclicAndDeepValuesThrow(t *testing.T) {
	for kind, container := range containers {
		cyclic := func() Value {
			outer, put := container()
			put(Ref(listOfValues(outer)))
			return outer
		}
		deep := func() (v Value) {
			for range 2 * maxValueDepth {
				outer, put := container()
				put(v)
				v = outer
			}
			return v
		}
		for shape, build := range map[string]func() Value{"cyclic": cyclic, "deep": deep} {
			a, b := build(), build()
			for name, traverse := range traversals {
				traverse(a, b)
				if fault := takeFault(); fault != IllegalStateFault || valueDepth != 0 || len(describer.stack) != 0 {
					t.Errorf("%s of a %s %s: fault %d, depth %d, %d fields held", name, shape, kind, fault, valueDepth, len(describer.stack))
				}
			}
		}
	}
}

func TestHeavilySharedValuesSpendTheirFuel(t *testing.T) {
	for kind, container := range containers {
		shared := func() (v Value) {
			for range 60 {
				outer, put := container()
				put(Ref(listOfValues(v, v)))
				v = outer
			}
			return v
		}
		for name, traverse := range traversals {
			if spent := budgetSpentBy(100_000, ampleMemory, func() { traverse(shared(), shared()) }); spent != wire.BudgetFuel {
				t.Errorf("%s of a shared %s ended with %q", name, kind, spent)
			}
		}
	}
}

func TestValuesPrintAndHashAsOnTheJVM(t *testing.T) {
	ints := ListCopy(IntRange(1, 2))
	for _, c := range []struct {
		value Value
		text  string
		hash  int64
	}{
		{Ref(ints), "[1, 2]", 994},
		{Ref(listOfValues(Null(), Bool(true), Char('a'), Double(1))), "[null, true, a, 1.0]", 1074802767},
		{Ref(SetOf(ints)), "[1, 2]", 3},
		{Ref(MapOfColumns(ints, IntRange(4, 5))), "{1=4, 2=5}", 12},
		{Ref(&boxRecord{Ref(ints)}), "Box(content=[1, 2])", 994},
		{Ref(NewIndexed(1, Int(2))), "IndexedValue(index=1, value=2)", 33},
		{Ref(IntRange(1, 3)), "1..3", 34},
		{Ref(RangeStep(IntDownTo(9, 0), 4)), "9 downTo 1 step 4", 8676},
	} {
		if text, hash := ToString(c.value).UTF8(), HashCode(c.value); text != c.text || hash != c.hash {
			t.Errorf("got %s with hash %d, want %s with %d", text, hash, c.text, c.hash)
		}
	}
}

func TestEqualValuesAreOneKey(t *testing.T) {
	ints := ListCopy(IntRange(1, 3))
	general := listOfValues(Null(), Int(1), Int(2), Int(3))
	for _, pair := range [][2]Value{
		{Ref(ints), Ref(ListWindow(general, 1, 4))},
		{Ref(SetOf(ints)), Ref(SetOf(ListMirror(ints)))},
		{Ref(filledMap(NewMap(), 3)), Ref(filledMap(NewSortedMap(Null()), 3))},
		{Ref(IntRange(3, 1)), Ref(IntRange(7, 0))},
		{Ref(IntRange(1, 3)), Ref(RangeStep(IntRange(1, 3), 1))},
		{Double(math.NaN()), Double(-math.NaN())},
	} {
		if !Equal(pair[0], pair[1]) || SetSize(SetOf(listOfValues(pair[:]...))) != 1 {
			t.Errorf("%s and %s differ", ToString(pair[0]).UTF8(), ToString(pair[1]).UTF8())
		}
	}
	if unequal := listOfValues(Int(0), Double(0), Double(math.Copysign(0, -1)), Bool(false), Char(0), Null()); SetSize(SetOf(unequal)) != 6 {
		t.Errorf("the zeros of different types make %s", ToString(Ref(SetOf(unequal))).UTF8())
	}
}

func TestAComparatorThatChangesItsCollectionThrows(t *testing.T) {
	for name, create := range map[string]func(Value) Value{
		"heap": func(ordering Value) Value { return Ref(NewHeap(ordering)) },
		"set":  func(ordering Value) Value { return Ref(NewSortedSet(ordering)) },
	} {
		var collection Value
		collection = create(Ref(orderingFunc(func(Value, Value) int64 { CollectionClear(collection); return -1 })))
		CollectionAddAll(collection, IntRange(1, 5))
		if fault := takeFault(); fault != ConcurrentModificationFault {
			t.Errorf("%s: fault %d", name, fault)
		}
	}
}
