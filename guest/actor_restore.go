package guest

import (
	"slices"
	"strings"

	"github.com/effc/effc/guest/wire"
)

// restorer makes values of an actor's stored state, by the names of its variables, classes and fields. Whatever the
// program has no place for ends the process, unless the host has said that it may be dropped.
//
// Each object is made empty when it is first referred to, and filled in its turn. Sets, maps and heaps come last, since
// they compare their elements.
type restorer struct {
	stored  []wire.Object
	objects []savedObject
	queue   []visit
	again   map[visit]bool
	place   storedPlace
	tables  []restoredTable
	heaps   []*List
	// template is the value that the variable in hand had before, if that has a comparator or a default for it.
	template Value
}

// restoredTable is a table with its keys, each followed by its value if it is a map's.
type restoredTable struct {
	table *keyTable
	cells []Value
}

// RestoreState sets the variables, which are the fields of a shape, from the state that the host has sent.
func RestoreState(root int) {
	Pay(int64(len(state.known)))
	stored, err := wire.ParseState(state.known)
	if err != nil {
		finish(wire.End{Ending: wire.Unfit, Message: "it is damaged, or in a newer format"})
	}
	Reserve(storedObjectSize * int64(len(stored)))
	r := &restorer{stored: stored, objects: make([]savedObject, len(stored)), again: map[visit]bool{}}
	r.objects[0].shape, r.queue = &shapes[root], []visit{{0, &shapes[root]}}
	for i := 0; i < len(r.queue) && !Signalled(); i++ {
		r.fill(r.queue[i])
	}
	r.fillTables()
	for _, heap := range r.heaps {
		heap.heapify()
	}
}

// StateLacks reports whether RestoreState found no value for a variable.
func StateLacks(variable int64) bool {
	Spend()
	_, absent := state.root[variable].Ref.(AbsentTag)
	return absent
}

func (r *restorer) refuse(problem string) {
	finish(wire.End{Ending: wire.Unfit, Message: "`" + r.place.name() + "` " + problem})
}

func (r *restorer) mismatch(found string, shape *Shape) {
	r.refuse("holds " + found + " where the program has " + shape.storedName())
}

func (r *restorer) value(c wire.Cell, shape *Shape) Value {
	Pay(stringCost)
	payBytes(len(c.Text))
	Reserve(int64(len(c.Text)))
	switch c.Kind {
	case wire.CellObject:
		return r.object(int(c.Bits), shape)
	case wire.CellEntry, wire.CellNumeral:
		return r.named(c, shape)
	case wire.CellInt:
		const exactInDouble = 1 << 53
		if shape.Kind == ShapeDouble && -exactInDouble <= c.Bits && c.Bits <= exactInDouble {
			return Double(float64(c.Bits))
		}
	default:
	}
	v := scalarOf(c)
	if _, kind := scalarCell(v); v.Ref == nil && !shape.Nullable || v.Ref != nil && kind != shape.Kind {
		r.mismatch(article(className(v)), shape)
	}
	return v
}

func scalarOf(c wire.Cell) Value {
	switch c.Kind {
	case wire.CellUnit:
		return Unit()
	case wire.CellBoolean:
		return Bool(c.Bits != 0)
	case wire.CellInt:
		return Int(c.Bits)
	case wire.CellDouble:
		return Value{c.Bits, DoubleTag{}}
	case wire.CellChar:
		return Char(rune(c.Bits))
	case wire.CellString:
		return Ref(NewString(c.Text))
	case wire.CellJSON:
		if c.Text == "" {
			return Ref(new(JSON))
		}
		return Ref(&JSON{raw: checkJSON(c.Text)})
	default:
		return Value{}
	}
}

// caseOf finds, in a shape or among its choices, the one of a kind. An instance's or a named value's has the name too.
func caseOf(shape *Shape, kind ShapeKind, name string) *Shape {
	if payBytes(len(name)); shape.Kind == kind && (name == "" || name == shape.Name) {
		return shape
	}
	for _, one := range shape.Fields {
		if Spend(); shape.Kind == ShapeChoice && shapes[one.Shape].Kind != ShapeChoice {
			if found := caseOf(&shapes[one.Shape], kind, name); found != nil {
				return found
			}
		}
	}
	return nil
}

func (r *restorer) named(c wire.Cell, shape *Shape) Value {
	var v Value
	if enum := caseOf(shape, ShapeEnum, c.Class); enum != nil && c.Kind == wire.CellEntry {
		if v = enum.fromText(c.Text); v.Ref == nil && !Signalled() {
			r.refuse("holds " + c.Class + "." + c.Text + ", which the program does not have")
		}
	} else if numeral := caseOf(shape, ShapeNumeral, c.Class); numeral != nil && c.Kind == wire.CellNumeral {
		v = numeral.build([]Value{Ref(NewString(c.Text))})
	}
	if v.Ref == nil && !Signalled() {
		r.mismatch(article(c.Class), shape)
	}
	return v
}

func (r *restorer) object(number int, wanted *Shape) Value {
	Pay(2 * lookupCost)
	stored, made := &r.stored[number], &r.objects[number]
	kind, name := ShapeInstance, ""
	if stored.Class == wire.StoredInstance {
		name = stored.Layout.Class
	} else {
		if made.shape == nil {
			made.value = r.emptyCollection(stored)
		}
		_, kind = storageOf(made.value)
	}
	shape := caseOf(wanted, kind, name)
	switch {
	case kind == ShapeInstance && (shape == nil || name == ""):
		r.mismatch(article(name), wanted)
	case kind != ShapeInstance && (shape == nil || shape.read(made.value).Ref == nil):
		r.mismatch(article(className(made.value)), wanted)
	}
	switch next := (visit{number, shape}); {
	case made.shape == nil:
		if made.shape, made.place = shape, r.place; kind == ShapeInstance {
			made.value = shape.build(nil)
		}
		r.queue = append(r.queue, next)
	case made.shape != shape && !r.again[next]:
		Reserve(storedObjectSize)
		r.again[next], r.queue = true, append(r.queue, next)
	}
	if r.template.Ref != nil {
		adoptCode(made.value, r.template)
	}
	return made.value
}

func (r *restorer) emptyCollection(stored *wire.Object) Value {
	switch stored.Class {
	case wire.StoredBuilder:
		return Ref(NewBuilder())
	case wire.StoredHeap:
		return Ref(NewHeap(Value{}))
	case wire.StoredSet:
		return Ref(NewSet())
	case wire.StoredSortedSet:
		return Ref(NewSortedSet(Value{}))
	case wire.StoredMap:
		return Ref(NewMap())
	case wire.StoredSortedMap:
		return Ref(NewSortedMap(Value{}))
	case wire.StoredRecencyMap:
		return Ref(NewAccessOrderMap())
	default:
	}
	flavor := listFlavor(slices.Index(storedClasses[:], stored.Class))
	if flavor < rangeFlavor {
		return Ref(newList(flavor, int64(stored.Count)))
	}
	var ends [3]Value
	for i, c := range stored.Cells {
		ends[i] = scalarOf(c)
	}
	storage := storageFor(ends[0])
	if ends[2].Bits == 0 || storage != intStorage && storage != charStorage {
		r.refuse("holds a damaged range")
	}
	return Ref(newRange(flavor, storage, ends[0].Bits, ends[1].Bits, ends[2].Bits))
}

// adoptCode gives an empty collection the comparator and the default of another.
func adoptCode(collection, template Value) {
	ordering, fallback := codeOf(template)
	var table *keyTable
	switch ref := collection.Ref.(type) {
	case *List:
		if ref.flavor == heapFlavor {
			ref.extra.ordering = ordering
		}
	case *Set:
		table = ref.table
	case *Map:
		table, ref.fallback = ref.table, fallback
	}
	if table != nil && table.tree != nil {
		table.tree.ordering = ordering
	}
}

// fill only checks the cells of an object that has been filled as another shape.
func (r *restorer) fill(next visit) {
	stored, made, shape := &r.stored[next.object], r.objects[next.object], next.shape
	first := made.shape == shape
	if r.place = made.place; stored.Class == wire.StoredInstance {
		r.instance(stored, made.value, shape, first)
		return
	}
	if builder, ok := made.value.Ref.(*Builder); ok {
		for _, c := range stored.Cells {
			if text := r.value(c, &Shape{Kind: ShapeString}).Ref.(*String); first {
				builder.add(text.text, text.count)
			}
		}
		return
	}
	cells := allocate[Value](0, int64(stored.Count), valueSize)
	for i, c := range stored.Cells {
		switch ranged := stored.Class == wire.StoredRange || stored.Class == wire.StoredProgression; {
		case Signalled() || ranged && i > 0:
			return
		case shape.Kind == ShapeMap && i%2 == 0:
			cells = append(cells, r.value(c, &shapes[shape.Key]))
		default:
			cells = append(cells, r.value(c, &shapes[shape.Elem]))
		}
	}
	if first {
		r.fillCollection(made.value, cells)
	}
}

func (r *restorer) fillCollection(collection Value, cells []Value) {
	storage, _ := storageOf(collection)
	list, isList := storage.(*List)
	if !isList {
		r.tables = append(r.tables, restoredTable{storage.(*keyTable), cells})
		return
	}
	for _, v := range cells {
		ListAdd(list, v)
	}
	if list.flavor == heapFlavor {
		r.heaps = append(r.heaps, list)
	}
}

func (r *restorer) instance(stored *wire.Object, instance Value, shape *Shape, first bool) {
	values := allocate[Value](1+int64(len(shape.Fields)), 1+int64(len(shape.Fields)), valueSize)
	values[0] = instance
	fields := values[1:]
	for i := range fields {
		fields[i].Ref = AbsentTag{}
	}
	var before []Value
	if stored == &r.stored[0] {
		shape.read(Value{})
		before, state.root = slices.Clone(state.fields), fields
	}
	for i, c := range stored.Cells {
		r.place = storedPlace{shape.Name, stored.Layout.Fields[i]}
		switch at := shape.fieldNamed(r.place.field, i); {
		case c.Kind == wire.CellAbsent || r.isDiscarded():
		case at < 0:
			r.refuse("is stored, and the program no longer stores it")
		default:
			if shape.Fields[at].Template {
				r.template = before[at]
			}
			fields[at], r.template = r.value(c, &shapes[shape.Fields[at].Shape]), Value{}
		}
	}
	for i, field := range shape.Fields {
		if _, absent := fields[i].Ref.(AbsentTag); absent && first && !field.Optional && !Signalled() {
			r.place = storedPlace{shape.Name, field.Name}
			fields[i] = r.missing(field)
		}
	}
	if Spend(); first && !Signalled() {
		shape.Fill(values)
	}
}

func (r *restorer) isDiscarded() bool {
	if len(state.discarded) == len("\n\n") {
		return false
	}
	payScan(len(state.discarded))
	return strings.Contains(state.discarded, "\n"+r.place.name()+"\n")
}

func (r *restorer) missing(field ShapeField) Value {
	if Spend(); field.Default != nil {
		return field.Default(nil)
	}
	if !shapes[field.Shape].Nullable {
		r.refuse("is not in the stored state, and has no default that needs nothing else")
	}
	return Value{}
}

// fillTables starts with the tables that were found last, which tend to lie within the keys of the others. Where one
// was still empty when a key that holds it was placed, the key is not found afterwards, and its table is filled again.
func (r *restorer) fillTables() {
	const rounds = 8
	for round, settled := 0, false; round < rounds && !settled; round++ {
		settled = true
		for _, t := range slices.Backward(r.tables) {
			if !Signalled() && (round == 0 || !t.findsKeys()) {
				t.fill()
				settled = false
			}
		}
	}
}

func (t restoredTable) stride() int {
	if t.table.valued {
		return 2
	}
	return 1
}

func (t restoredTable) findsKeys() bool {
	for i := 0; i < len(t.cells); i += t.stride() {
		if c, _ := scalarCell(t.cells[i]); c.Kind == wire.CellAbsent && t.table.find(t.cells[i]).slot == 0 {
			return false
		}
	}
	return true
}

func (t restoredTable) fill() {
	table := t.table
	table.clear()
	for i := 0; i < len(t.cells); i += t.stride() {
		place := table.find(t.cells[i])
		if Signalled() {
			return
		}
		// Keys that have become equal since they were added both stay, as they would have in memory.
		if place.slot != 0 {
			place = tablePlace{hash: place.hash, parent: table.before(0), side: rightSide}
		}
		var value Value
		if table.valued {
			value = t.cells[i+1]
		}
		table.insert(place, t.cells[i], value)
	}
}
