package guest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/guest/wire"
)

const ampleMemory = 1 << 30

func listOfValues(values ...Value) *List {
	l := NewList(0)
	for _, v := range values {
		ListAdd(l, v)
	}
	return l
}

// takeFault ends a throw by the runtime and returns its kind, or noFault if there is none.
func takeFault() FaultKind {
	if !Signalled() {
		return noFault
	}
	Catch()
	return outcome.fault.kind
}

// bulk holds large arguments, made before the budget starts.
type bulk struct {
	ints, doubles, marks, array *List
	set, sorted                 *Set
	table                       *Map
	// key takes long to hash and to compare.
	key Value
}

const bulkSize = 20_000

func newBulk() *bulk {
	ints := ListCopy(IntUntil(0, bulkSize))
	b := &bulk{
		ints: ints, doubles: ListRepeat(bulkSize, Double(1)), marks: ListRepeat(bulkSize, Bool(true)),
		array: BecomeArray(ListCopy(ints)), set: SetOf(ints), sorted: NewSortedSet(Null()),
		table: MapOfColumns(ints, ints), key: Ref(ListCopy(ints)),
	}
	CollectionAddAll(Ref(b.sorted), ints)
	return b
}

func (b *bulk) cursorInMiddle() *Cursor {
	c := NewCursor(b.ints, bulkSize/2)
	CursorNext(c)
	return c
}

func (b *bulk) entryOfKey() *MapEntry {
	return &MapEntry{key: b.key, owner: b.table.table, stamp: b.table.table.stamp + 1}
}

func (b *bulk) heapOfKeys() *List {
	heap := NewHeap(Ref(orderingFunc(func(x, y Value) int64 { return HashCode(x) - HashCode(y) })))
	ListAddAll(heap, listOfValues(b.key, b.key, b.key))
	return heap
}

// growingWork has a call of each primitive whose work grows with its arguments.
var growingWork = map[string]func(b *bulk){
	"ArrayDeepList":        func(b *bulk) { ArrayDeepList(b.array) },
	"BufferAppend":         func(b *bulk) { BufferAppend(b.ints, bulkSize-1, Int(0)) },
	"BufferAppendAll":      func(b *bulk) { BufferAppendAll(NewList(0), 0, b.ints) },
	"BufferFinish":         func(b *bulk) { withEffects(func() { BufferFinish(b.ints, bulkSize) }) },
	"ByteArrayBytes":       func(b *bulk) { ByteArrayBytes(b.array) },
	"CollectionAdd":        func(b *bulk) { CollectionAdd(Ref(b.set), b.key) },
	"CollectionAddAll":     func(b *bulk) { CollectionAddAll(Ref(NewSet()), b.ints) },
	"CollectionClear":      func(b *bulk) { CollectionClear(Ref(b.ints)) },
	"CollectionRemove":     func(b *bulk) { CollectionRemove(Ref(b.ints), Int(-1)) },
	"CursorAdd":            func(b *bulk) { CursorAdd(b.cursorInMiddle(), Int(0)) },
	"CursorNext":           func(b *bulk) { CursorNext(NewCursor(Elements(Ref(b.set)), bulkSize/2)) },
	"CursorPrevious":       func(b *bulk) { CursorPrevious(NewCursor(Elements(Ref(b.set)), bulkSize/2)) },
	"CursorRemove":         func(b *bulk) { CursorRemove(b.cursorInMiddle()) },
	"CursorSet":            func(b *bulk) { CursorSet(b.cursorInMiddle(), Null()) },
	"ElementsContain":      func(b *bulk) { ElementsContain(b.doubles, Int(-1)) },
	"ElementsRemoveMarked": func(b *bulk) { ElementsRemoveMarked(b.ints, b.marks, true) },
	"EntrySetValue":        func(b *bulk) { EntrySetValue(b.entryOfKey(), Null()) },
	"Equal":                func(b *bulk) { Equal(Ref(b.ints), b.key) },
	"HashCode":             func(b *bulk) { HashCode(Ref(b.table)) },
	"ListAdd":              func(b *bulk) { ListAdd(b.ints, Null()) },
	"ListAddAll":           func(b *bulk) { ListAddAll(NewList(0), b.ints) },
	"ListConcat":           func(b *bulk) { ListConcat(b.ints, b.ints) },
	"ListCopy":             func(b *bulk) { ListCopy(b.ints) },
	"ListDistinctByKeys":   func(b *bulk) { ListDistinctByKeys(b.ints, b.marks) },
	"ListExtreme":          func(b *bulk) { ListExtreme(b.ints, true) },
	"ListFill":             func(b *bulk) { ListFill(b.ints, Int(0)) },
	"ListGet":              func(b *bulk) { ListGet(Elements(Ref(b.set)), bulkSize/2) },
	"ListIndexOf":          func(b *bulk) { ListIndexOf(b.ints, Int(-1)) },
	"ListIndexed":          func(b *bulk) { ListIndexed(ListIndexed(b.ints)) },
	"ListInsert":           func(b *bulk) { ListInsert(b.ints, bulkSize/2, Int(0)) },
	"ListInsertAll":        func(b *bulk) { ListInsertAll(NewList(0), 0, b.ints) },
	"ListJoin":             func(b *bulk) { empty := NewString(""); ListJoin(b.ints, empty, empty, empty, -1, empty) },
	"ListMarked":           func(b *bulk) { ListMarked(b.ints, b.marks, false) },
	"ListMirror":           func(*bulk) { ListMirror(IntUntil(0, bulkSize)) },
	"ListNext":             func(b *bulk) { l := Elements(Ref(b.set)); ListNext(l, bulkSize/2, ListStamp(l)) },
	"ListOverwrite":        func(b *bulk) { ListOverwrite(b.array, 0, b.ints) },
	"ListRemoveAt":         func(b *bulk) { ListRemoveAt(b.ints, bulkSize/2) },
	"ListRepeat":           func(*bulk) { ListRepeat(bulkSize, Null()) },
	"ListReverse":          func(b *bulk) { ListReverse(b.ints) },
	"ListSet":              func(b *bulk) { ListSet(b.ints, 0, Null()) },
	"ListSlice":            func(b *bulk) { ListSlice(b.ints, 1, bulkSize) },
	"ListSort":             func(b *bulk) { ListSort(b.ints, false) },
	"ListSortedByKeys":     func(b *bulk) { ListSortedByKeys(b.ints, b.doubles, false) },
	"ListWindow":           func(*bulk) { ListWindow(IntUntil(0, bulkSize), 0, 1) },
	"MapContains":          func(b *bulk) { MapContains(b.table, b.key) },
	"MapGet":               func(b *bulk) { MapGet(b.table, b.key) },
	"MapGetOr":             func(b *bulk) { MapGetOr(b.table, b.key, Null()) },
	"MapOfColumns":         func(b *bulk) { MapOfColumns(b.marks, b.ints) },
	"MapOfCounts":          func(b *bulk) { MapOfCounts(b.marks) },
	"MapOfGroups":          func(b *bulk) { MapOfGroups(b.marks, b.ints) },
	"MapPut":               func(b *bulk) { MapPut(b.table, Int(0), Null()) },
	"MapPutAll":            func(b *bulk) { MapPutAll(b.table, b.table) },
	"MapRemove":            func(b *bulk) { MapRemove(b.table, b.key) },
	"MapRequire":           func(b *bulk) { MapRequire(b.table, b.key) },
	"MapSet":               func(b *bulk) { MapSet(b.table, b.key, Int(0)) },
	"NewByteArray":         func(*bulk) { NewByteArray(make([]byte, bulkSize)) },
	"NewHeapOf":            func(b *bulk) { NewHeapOf(b.ints, Null()) },
	"PlainHashCode":        func(b *bulk) { PlainHashCode(Ref(b.set)) },
	"PlainString":          func(b *bulk) { PlainString(Ref(b.set)) },
	"QueuePoll":            func(b *bulk) { QueuePoll(b.heapOfKeys()) },
	"SetAdd":               func(b *bulk) { SetAdd(b.set, b.key) },
	"SetBetween":           func(b *bulk) { SetBetween(b.sorted, Null(), true, Null(), true) },
	"SetContains":          func(b *bulk) { SetContains(MapValues(b.table), Int(-1)) },
	"SetOf":                func(b *bulk) { SetOf(b.marks) },
	"ToString":             func(b *bulk) { ToString(Ref(b.table)) },
}

// boundedWork names the primitives that do a fixed amount of work, apart from comparisons, which pay for themselves.
var boundedWork = strings.Fields(`
	BecomeArray BecomeByteArray BecomeList BecomeLiteral CharRange CharRangeContains CharRangeFirst CharRangeLast
	ClassName CollectionSize Compare CompareNullable ConcurrentChange CursorHasNext CursorPosition Elements EntryKey
	EntryValue HeapRankBy IndexedElement IndexedPosition IntDownTo IntRange IntUntil IsArray IsAtMost IsByteArray
	IsCharProgression IsCharRange IsDeque IsHeap IsIntProgression IsIntRange IsList IsQueue IsRange IsSet IsSortedMap
	IsSortedSet IsStack KnownSize ListSize ListNoteSorted ListStamp ListTryAddInt ListTryDouble ListTryInt ListTryRef ListTrySetDouble
	ListTryBool ListTryChar ListTrySetBool ListTrySetInt ListUnchanged MapDefault MapEntries MapKeys MapSize MapValues MapWithDefault NewAccessOrderMap NewArray NewCursor
	NewDeque NewEmptyList NewHeap NewIndexed NewList NewMap NewSet NewSortedMap NewSortedSet NewStack OrderedOperand
	OrderingOf RangeContains RangeEnd RangeFirst RangeIsEmpty RangeLast RangeReversed RangeStart RangeStep RangeStride
	Same SetEnd SetNearest SetSize`)

func withEffects(work func()) {
	before := current
	defer func() { current = before }()
	installEffects(1)
	work()
}

func TestEveryCollectionPrimitiveHasAKnownCost(t *testing.T) {
	for _, stem := range strings.Fields("collection compare description equal hash heap list map print range set sort table") {
		paths, _ := filepath.Glob(stem + "*.go")
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, declaration := range file.Decls {
				f, ok := declaration.(*ast.FuncDecl)
				if ok && f.Recv == nil && f.Name.IsExported() && growingWork[f.Name.Name] == nil && !slices.Contains(boundedWork, f.Name.Name) {
					t.Errorf("%s: add %s to growingWork or boundedWork", path, f.Name.Name)
				}
			}
		}
	}
}

// budgetSpentBy runs work under budgets, and undoes what a spent one leaves half done, as ending the process would.
func budgetSpentBy(fuelBudget, memoryBudget int64, work func()) string {
	_, exhausted := metered(fuelBudget, memoryBudget, work)
	valueDepth, describer = 0, Description{}
	return exhausted
}

func TestCollectionPrimitivesStopWhenFuelRunsOut(t *testing.T) {
	for name, work := range growingWork {
		b := newBulk()
		if spent := budgetSpentBy(bulkSize/20, ampleMemory, func() { work(b) }); spent != wire.BudgetFuel {
			t.Errorf("%s did the work of %d elements for little fuel (fault %d)", name, bulkSize, takeFault())
		}
	}
}

func TestCollectionsAskForMemoryBeforeTakingIt(t *testing.T) {
	// No machine could grant these, so the test would die if one were attempted.
	for _, size := range []int64{1 << 30, 1 << 40, math.MaxInt64} {
		huge := IntUntil(0, size)
		for name, work := range map[string]func(){
			"repeat": func() { ListRepeat(size, Null()) },
			"copy":   func() { ListCopy(huge) },
			"append": func() { ListAddAll(listOfValues(Null()), huge) },
			"concat": func() { ListConcat(huge, huge) },
			"sort":   func() { ListSortedByKeys(huge, huge, false) },
			"bytes":  func() { ByteArrayBytes(huge) },
			"heap":   func() { NewHeapOf(huge, Null()) },
			"set":    func() { SetOf(huge) },
			"map":    func() { MapOfGroups(huge, huge) },
			"join":   func() { comma := NewString(","); ListJoin(huge, comma, comma, comma, -1, comma) },
			"capacity": func() {
				for l := NewList(size); ; {
					ListAdd(l, Null())
				}
			},
		} {
			if spent := budgetSpentBy(math.MaxInt64, 1<<20, work); spent != wire.BudgetMemory {
				t.Errorf("%s of %d elements ended with %q", name, size, spent)
			}
		}
	}
}

// filledMap has the keys from 0 until n.
func filledMap(m *Map, n int64) *Map {
	for i := range n {
		MapSet(m, Int(i), Int(i))
	}
	return m
}

func removeOldestKeys(m *Map) {
	for MapSize(m) > 0 {
		MapRemove(m, ListGet(Elements(Ref(MapKeys(m))), 0))
	}
}

func TestLoopsOverCollectionsAreNotQuadratic(t *testing.T) {
	// turning makes a change n times to a list of n elements.
	turning := func(turn func(l *List)) func(int64) {
		return func(n int64) {
			l := ListCopy(IntUntil(0, n))
			for range n {
				turn(l)
			}
		}
	}
	for name, work := range map[string]func(n int64){
		"append":             turning(func(l *List) { ListAdd(l, Null()) }),
		"append a list":      turning(func(l *List) { ListAddAll(l, IntRange(1, 2)) }),
		"prepend":            turning(func(l *List) { ListInsert(l, 0, Int(0)) }),
		"remove the first":   turning(func(l *List) { ListRemoveAt(l, 0) }),
		"rotate left":        turning(func(l *List) { ListAdd(l, ListRemoveAt(l, 0)) }),
		"rotate right":       turning(func(l *List) { ListInsert(l, 0, ListRemoveAt(l, ListSize(l)-1)) }),
		"grow at both ends":  turning(func(l *List) { ListInsert(l, 0, Int(0)); ListAdd(l, Int(0)) }),
		"empty a map":        func(n int64) { removeOldestKeys(filledMap(NewMap(), n)) },
		"empty a sorted map": func(n int64) { removeOldestKeys(filledMap(NewSortedMap(Null()), n)) },
		"filter a set": func(n int64) {
			ElementsRemoveMarked(Elements(Ref(SetOf(IntUntil(0, n)))), ListRepeat(n, Bool(true)), true)
		},
		"walk a set backward": func(n int64) {
			for l := Elements(Ref(SetOf(IntUntil(0, n)))); n > 0; n-- {
				ListGet(l, n-1)
			}
		},
		"empty a heap": func(n int64) {
			for heap := NewHeapOf(IntDownTo(n, 1), Null()); n > 0; n-- {
				QueuePoll(heap)
			}
		},
		"a set of grid points": func(n int64) {
			for s, i := NewSet(), int64(0); i < n; i++ {
				SetAdd(s, Ref(listOfValues(Int(i), Int(-31*i))))
			}
		},
	} {
		small, _ := metered(math.MaxInt64, ampleMemory, func() { work(2_000) })
		large, _ := metered(math.MaxInt64, ampleMemory, func() { work(20_000) })
		if fault := takeFault(); fault != noFault || large > 20*small {
			t.Errorf("%s: %d fuel, and %d at ten times the size (fault %d)", name, small, large, fault)
		}
	}
}
