package wire

// An actor's state is its version, and then objects, which refer to each other by their positions. So it keeps sharing
// and cycles, and no depth of nesting needs a stack. The first object is an instance whose fields are the variables.
//
// An object is its class, a count and that many cells. An instance has the number of its layout before the count, and the
// first use of a layout is followed by its class's name and its fields' names. Numbers are varints, seven bits a byte.

// StateVersion is the first byte of an actor's state.
const StateVersion = 1

// ObjectClass is the sort of a stored object. The values are part of the format.
type ObjectClass uint8

// The classes of object. The cells of a map are keys and values in turn.
const (
	StoredInstance ObjectClass = iota
	StoredBuilder              // one string
	StoredList
	StoredLiteral
	StoredDeque
	StoredStack
	StoredArray
	StoredBytes
	StoredHeap
	StoredRange       // first, last and step
	StoredProgression // likewise
	StoredSet
	StoredSortedSet
	StoredMap
	StoredSortedMap
	StoredRecencyMap
)

// CellKind is the sort of a stored value. The values are part of the format.
type CellKind uint8

// The kinds of cell, with what each has.
const (
	CellAbsent  CellKind = iota // a variable or a field that has not been set
	CellNull                    //
	CellUnit                    //
	CellBoolean                 // Bits
	CellInt                     // Bits
	CellDouble                  // Bits
	CellChar                    // Bits
	CellObject                  // Bits, the object's position
	CellString                  // Text
	CellJSON                    // Text
	CellEntry                   // Class and Text
	CellNumeral                 // Class and Text
)

// Cell is one stored value.
type Cell struct {
	Kind        CellKind
	Bits        int64
	Class, Text string
}

// AppendCell adds a cell to a state.
func AppendCell(dst []byte, c Cell) []byte {
	dst = append(dst, byte(c.Kind))
	switch {
	case c.Kind == CellDouble:
		return appendInt(dst, c.Bits)
	case c.Kind >= CellEntry:
		return AppendName(AppendName(dst, c.Class), c.Text)
	case c.Kind >= CellString:
		return AppendName(dst, c.Text)
	case c.Kind >= CellBoolean:
		return AppendCount(dst, uint64(c.Bits<<1^c.Bits>>63))
	}
	return dst
}

// AppendCount adds a varint.
func AppendCount(dst []byte, n uint64) []byte {
	for ; n >= 0x80; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n))
}

// AppendName adds a text with its length.
func AppendName(dst []byte, text string) []byte {
	return append(AppendCount(dst, uint64(len(text))), text...)
}

func (f *fields) count() (n uint64) {
	for shift := 0; shift < 64; shift += 7 {
		b := f.uint(1)
		if n |= b & 0x7f << shift; b < 0x80 {
			return n
		}
	}
	return f.atMost(0, 1)
}

// size is a count of things that each take a byte at least.
func (f *fields) size() int {
	n := f.count()
	return int(f.atMost(uint64(len(f.rest)), n))
}

// cell leaves out the texts unless they are wanted.
func (f *fields) cell(texts bool) Cell {
	c := Cell{Kind: CellKind(f.atMost(uint64(CellNumeral), f.uint(1)))}
	var class, text []byte
	switch {
	case c.Kind == CellDouble:
		c.Bits = f.int()
	case c.Kind >= CellEntry:
		class = f.take(uint64(f.size()))
		fallthrough
	case c.Kind >= CellString:
		text = f.take(uint64(f.size()))
	case c.Kind >= CellBoolean:
		n := f.count()
		c.Bits = int64(n>>1) ^ -int64(n&1)
	}
	if texts {
		c.Class, c.Text = string(class), string(text)
	}
	return c
}

// Layout names a class and its fields.
type Layout struct {
	Class  string
	Fields []string
}

// Object is a stored object.
type Object struct {
	Class ObjectClass
	// Layout is set for an instance.
	Layout *Layout
	Count  int
	cells  []byte
}

// Cells visits the object's cells in order.
func (o *Object) Cells(visit func(int, Cell) bool) {
	f := fields{rest: o.cells}
	for i := 0; i < o.Count && visit(i, f.cell(true)); i++ { //nolint:revive // the condition does the work
	}
}

// ParseState checks a state, and gives its objects. There is at least one, and each CellObject names one but the first.
func ParseState(state []byte) ([]Object, error) {
	f := fields{rest: state}
	if f.uint(1) != StateVersion {
		return nil, ErrMalformed
	}
	var objects []Object
	var layouts []*Layout
	var highest uint64
	for len(f.rest) > 0 {
		o := Object{Class: ObjectClass(f.atMost(uint64(StoredRecencyMap), f.uint(1)))}
		if o.Class == StoredInstance {
			number := int(f.atMost(uint64(len(layouts)), f.count()))
			if number == len(layouts) {
				layouts = append(layouts, f.layout())
			}
			o.Layout = layouts[number]
		}
		o.Count = f.size()
		o.cells = f.rest
		for range o.Count {
			if c := f.cell(false); c.Kind == CellObject {
				f.malformed = f.malformed || c.Bits < 1
				highest = max(highest, uint64(c.Bits))
			}
		}
		if !o.hasFittingCount() {
			return nil, ErrMalformed
		}
		objects = append(objects, o)
	}
	if highest >= uint64(len(objects)) || objects[0].Class != StoredInstance {
		return nil, ErrMalformed
	}
	return objects, f.err()
}

func (f *fields) layout() *Layout {
	l := &Layout{Class: string(f.take(uint64(f.size())))}
	for range f.size() {
		l.Fields = append(l.Fields, string(f.take(uint64(f.size()))))
	}
	return l
}

func (o *Object) hasFittingCount() bool {
	switch o.Class {
	case StoredInstance:
		return o.Count == len(o.Layout.Fields)
	case StoredBuilder:
		return o.Count == 1
	case StoredRange, StoredProgression:
		return o.Count == 3
	default:
		return o.Class < StoredMap || o.Count%2 == 0
	}
}
