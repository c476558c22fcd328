package guest

import "github.com/effc/effc/guest/wire"

// storedObjectSize is about what saving or restoring needs for each object.
const storedObjectSize = 160

// visit is an object that is reached as a shape. An object that is reached as several is checked against each.
type visit struct {
	object int
	shape  *Shape
}

// saver writes an actor's state, breadth first. It stops at the first raise.
type saver struct {
	out Builder
	// numbers gives the position of each object, by what holds its contents, and objects the value at each.
	numbers map[any]int
	objects []savedObject
	queue   []visit
	again   map[visit]bool
	layouts map[string]int
	// place is where the cells that are being written were found.
	place storedPlace
	// templates holds the collections whose comparator or default a new process will make again.
	templates []Value
	// spare stands in for state.fields while that holds the fields that are being written.
	spare []Value
}

type savedObject struct {
	value Value
	shape *Shape
	place storedPlace
}

// spareSaver keeps the room of a small state from one call to the next.
var spareSaver *saver

// SaveState writes the stored form of the variables, which are the fields of a shape. It raises if they hold what
// cannot be stored.
func SaveState(root int) {
	Pay(collectionCost)
	s := spareSaver
	if spareSaver = nil; s == nil {
		s = &saver{numbers: map[any]int{}, again: map[visit]bool{}, layouts: map[string]int{}}
	}
	s.out.bytes = state.latest[:0]
	s.count(wire.StateVersion)
	s.objects, s.queue = append(s.objects, savedObject{shape: &shapes[root]}), append(s.queue, visit{0, &shapes[root]})
	for i := 0; i < len(s.queue) && !Signalled(); i++ {
		start, next := len(s.out.bytes), s.queue[i]
		if s.object(next); s.objects[next.object].shape != next.shape {
			s.out.bytes = s.out.bytes[:start]
		}
	}
	state.latest = s.out.bytes
	const fewObjects = 64
	if len(s.queue) <= fewObjects {
		clear(s.numbers)
		clear(s.again)
		clear(s.layouts)
		clear(s.objects)
		s.objects, s.queue, s.templates, spareSaver = s.objects[:0], s.queue[:0], s.templates[:0], s
	}
}

func (s *saver) fail(problem string) {
	if !Signalled() {
		Raise(IllegalStateFault, "`"+s.place.name()+"` cannot be stored: "+problem)
	}
}

// room pays for some bytes and the numbers before them.
func (s *saver) room(bytes int) {
	const numbers = 24
	if s.out.grow(bytes + numbers); int64(len(s.out.bytes)+bytes) > host.start.Message {
		Exhaust(wire.BudgetStorage)
	}
}

func (s *saver) cell(c wire.Cell) {
	s.room(len(c.Class) + len(c.Text))
	s.out.bytes = wire.AppendCell(s.out.bytes, c)
}

func (s *saver) count(n int) {
	s.room(0)
	s.out.bytes = wire.AppendCount(s.out.bytes, uint64(n))
}

func (s *saver) name(text string) {
	s.room(len(text))
	s.out.bytes = wire.AppendName(s.out.bytes, text)
}

func (s *saver) value(v Value, shape *Shape) {
	Spend()
	c, exact := scalarCell(v)
	switch {
	case v.Ref == nil && shape.Nullable, c.Kind > wire.CellNull && exact == shape.Kind:
		s.cell(c)
	case c.Kind != wire.CellAbsent || !s.reference(v, shape):
		s.fail("it holds " + article(className(v)) + " where " + shape.storedName() + " belongs")
	}
}

// scalarCell gives the cell of a value that has no identity, and the kind of shape that it has.
func scalarCell(v Value) (wire.Cell, ShapeKind) {
	switch ref := v.Ref.(type) {
	case nil:
		return wire.Cell{Kind: wire.CellNull}, ShapeUnit
	case UnitTag:
		return wire.Cell{Kind: wire.CellUnit}, ShapeUnit
	case BoolTag:
		return wire.Cell{Kind: wire.CellBoolean, Bits: v.Bits}, ShapeBoolean
	case IntTag:
		return wire.Cell{Kind: wire.CellInt, Bits: v.Bits}, ShapeInt
	case DoubleTag:
		return wire.Cell{Kind: wire.CellDouble, Bits: v.Bits}, ShapeDouble
	case CharTag:
		return wire.Cell{Kind: wire.CellChar, Bits: v.Bits}, ShapeChar
	case *String:
		return wire.Cell{Kind: wire.CellString, Text: ref.text}, ShapeString
	case *JSON:
		return wire.Cell{Kind: wire.CellJSON, Text: ref.raw}, ShapeJSON
	}
	return wire.Cell{}, ShapeUnit
}

// reference reports whether the value has the shape, and if so writes its cell.
func (s *saver) reference(v Value, shape *Shape) bool {
	if shape.Kind == ShapeChoice {
		for _, one := range shape.Fields {
			if Spend(); shapes[one.Shape].Kind != ShapeChoice && s.reference(v, &shapes[one.Shape]) {
				return true
			}
		}
		return false
	}
	storage, kind := storageOf(v)
	if shape.Read == nil || kind != shape.Kind && (kind != ShapeInstance || shape.Kind != ShapeEnum && shape.Kind != ShapeNumeral) {
		return false
	}
	switch read := shape.read(v); {
	case read.Ref == nil:
		return false
	case shape.Kind == ShapeEnum:
		s.cell(wire.Cell{Kind: wire.CellEntry, Class: shape.Name, Text: summarize(v.Ref.(Object)).name.text})
	case shape.Kind == ShapeNumeral:
		s.cell(wire.Cell{Kind: wire.CellNumeral, Class: shape.Name, Text: read.Ref.(*String).text})
	default:
		s.cell(wire.Cell{Kind: wire.CellObject, Bits: int64(s.number(v, storage, shape))})
	}
	return true
}

// storageOf gives what holds a value's contents, which for a view is another collection's. It is a pointer, unless the
// kind is one that no stored object has.
func storageOf(v Value) (any, ShapeKind) {
	switch ref := v.Ref.(type) {
	case *List:
		if window, ok := ref.source().(*listWindow); ok {
			return window.list, ShapeList
		}
		return ref, ShapeList
	case *Set:
		return ref.table, ShapeSet
	case *Map:
		return ref.table, ShapeMap
	case *Builder:
		return ref, ShapeBuilder
	case Object:
		return ref, ShapeInstance
	}
	return nil, ShapeUnit
}

func (s *saver) number(v Value, storage any, shape *Shape) int {
	Pay(2 * lookupCost)
	number, known := s.numbers[storage]
	switch next := (visit{number, shape}); {
	case !known:
		Reserve(storedObjectSize)
		number = len(s.objects)
		s.numbers[storage], s.objects = number, append(s.objects, savedObject{v, shape, s.place})
		s.queue = append(s.queue, visit{number, shape})
	case s.objects[number].value.Ref != v.Ref:
		s.fail("it and `" + s.objects[number].place.name() + "` are live views of one collection; store a copy, such as toList()")
	case s.objects[number].shape != shape && !s.again[next]:
		Reserve(storedObjectSize)
		s.again[next], s.queue = true, append(s.queue, next)
	}
	return number
}

func (s *saver) object(next visit) {
	v, shape := s.objects[next.object].value, next.shape
	s.place = s.objects[next.object].place
	if ordering, fallback := codeOf(v); (ordering.Ref != nil || fallback.Ref != nil) && !s.isTemplate(v) {
		s.fail("it holds a comparator or a default, which only a top-level `val` whose initialiser gives it one may have")
	}
	switch ref := v.Ref.(type) {
	case *List:
		s.list(ref, &shapes[shape.Elem])
	case *Set:
		s.set(ref, &shapes[shape.Elem])
	case *Map:
		s.mapping(ref, shape)
	case *Builder:
		s.count(int(wire.StoredBuilder))
		s.count(1)
		s.cell(wire.Cell{Kind: wire.CellString, Text: ref.view().text})
	default:
		s.instance(v, shape)
	}
}

func (s *saver) isTemplate(v Value) bool {
	for _, template := range s.templates {
		if Spend(); template.Ref == v.Ref {
			return true
		}
	}
	return false
}

func (s *saver) list(l *List, element *Shape) {
	s.count(int(storedClasses[l.flavor]))
	if l.flavor >= rangeFlavor {
		p := progressionOf(l)
		s.count(3)
		s.value(p.value(p.first), element)
		s.value(p.value(p.last), element)
		s.cell(wire.Cell{Kind: wire.CellInt, Bits: p.step})
		return
	}
	s.count(int(ListSize(l)))
	for _, v := range l.each {
		s.value(v, element)
	}
}

func (s *saver) set(set *Set, element *Shape) {
	switch {
	case !IsSet(set):
		s.fail("it is a live view of a map's values; store a copy, such as toList()")
	case IsSortedSet(set):
		s.count(int(wire.StoredSortedSet))
	default:
		s.count(int(wire.StoredSet))
	}
	s.count(int(SetSize(set)))
	for slot := range set.table.eachSlot {
		s.value(set.element(slot), element)
	}
}

func (s *saver) mapping(m *Map, shape *Shape) {
	switch {
	case IsSortedMap(m):
		s.count(int(wire.StoredSortedMap))
	case m.table.accessOrder:
		s.count(int(wire.StoredRecencyMap))
	default:
		s.count(int(wire.StoredMap))
	}
	s.count(2 * int(MapSize(m)))
	for key, value := range m.each {
		s.value(key, &shapes[shape.Key])
		s.value(value, &shapes[shape.Elem])
	}
}

func (s *saver) instance(v Value, shape *Shape) {
	s.count(int(wire.StoredInstance))
	s.layout(shape)
	s.count(len(shape.Fields))
	shape.read(v)
	// Testing a field's class reads that object's fields in turn, so these move out of its way.
	fields := state.fields
	state.fields = s.spare
	for i, field := range shape.Fields {
		s.place = storedPlace{shape.Name, field.Name}
		if field.Template {
			Reserve(valueSize)
			s.templates = append(s.templates, fields[i])
		}
		switch _, absent := fields[i].Ref.(AbsentTag); {
		case absent && field.Optional:
			s.cell(wire.Cell{Kind: wire.CellAbsent})
		case absent:
			s.value(Value{}, &shapes[field.Shape])
		default:
			s.value(fields[i], &shapes[field.Shape])
		}
	}
	s.spare, state.fields = state.fields, fields
}

func (s *saver) layout(shape *Shape) {
	payBytes(len(shape.Name))
	number, known := s.layouts[shape.Name]
	if known {
		s.count(number)
		return
	}
	s.count(len(s.layouts))
	s.layouts[shape.Name] = len(s.layouts)
	s.name(shape.Name)
	s.count(len(shape.Fields))
	for _, field := range shape.Fields {
		s.name(field.Name)
	}
}

// storedName describes the values of a shape.
func (s *Shape) storedName() string {
	switch {
	case s.Name != "":
		return article(s.Name)
	case s.Kind == ShapeChar:
		return "a Char"
	case s.Kind == ShapeJSON:
		return "Json"
	case s.Kind == ShapeUnit:
		return "nothing"
	}
	return s.wanted()
}

func article(name string) string {
	payBytes(len(name))
	switch {
	case name == "Nothing":
		return "null"
	case name != "" && (name[0] == 'A' || name[0] == 'E' || name[0] == 'I' || name[0] == 'O'):
		return "an " + name
	}
	return "a " + name
}
