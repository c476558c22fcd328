package guest

// Description receives what an Object says about itself.
type Description struct {
	objectView
	// stack holds the fields of every object that is being looked at, so that looking allocates nothing.
	stack []Value
}

type objectKind uint8

const (
	plainKind objectKind = iota
	recordKind
	entryKind
)

// objectView is what an Object said.
type objectView struct {
	kind     objectKind
	class    *Class
	fields   []Value // of a record, good until release
	name     *String // of an entry
	ordinal  int64   // of an entry
	identity *int64  // of a plain object
}

var describer Description

// Record describes an instance of a data class. Add then gives each field.
func (d *Description) Record(class *Class) { d.kind, d.class = recordKind, class }

// Add gives the next field of a record.
func (d *Description) Add(field Value) {
	Spend()
	if len(d.stack) == cap(d.stack) {
		d.stack = extendTo(d.stack, int64(len(d.stack))+1, valueSize)[:len(d.stack)]
	}
	d.stack = append(d.stack, field)
}

// Entry describes an enum's entry.
func (d *Description) Entry(class *Class, name *String, ordinal int64) {
	d.kind, d.class, d.name, d.ordinal = entryKind, class, name, ordinal
}

// Plain describes an object that equals itself alone.
func (d *Description) Plain(class *Class, identity *int64) {
	d.kind, d.class, d.identity = plainKind, class, identity
}

// describe asks an object about itself. Views must be released in the reverse of the order that they were taken in.
func describe(o Object) objectView {
	Spend()
	base := len(describer.stack)
	o.Describe(&describer)
	view := describer.objectView
	view.fields = describer.stack[base:]
	return view
}

// describeRecord is describe for a caller that only wants a record's class and fields. The class is nil for any other
// object. The fields must be released in the same way.
func describeRecord(o Object) (*Class, []Value) {
	Spend()
	base := len(describer.stack)
	if o.Describe(&describer); describer.kind != recordKind {
		return nil, describer.stack[base:]
	}
	return describer.class, describer.stack[base:]
}

func (view *objectView) release() { releaseFields(view.fields) }

func releaseFields(fields []Value) {
	base := len(describer.stack) - len(fields)
	for i := range fields {
		describer.stack[base+i].Ref = nil
	}
	describer.stack = describer.stack[:base]
}

// summarize is describe for a caller that needs no fields.
func summarize(o Object) objectView {
	view := describe(o)
	view.release()
	view.fields = nil
	return view
}

// maxValueDepth bounds the nesting that equality, hashing, printing and encoding follow.
const maxValueDepth = 25_000

var valueDepth int

// descend enters a part of a value. It raises and returns false if that is too deep; otherwise ascend must follow.
func descend() bool {
	Spend()
	if valueDepth >= maxValueDepth {
		Raise(IllegalStateFault, "a value contains itself, or is nested more than "+decimalText(maxValueDepth)+" deep")
		return false
	}
	valueDepth++
	return true
}

func ascend() { valueDepth-- }

// ClassName is the simple name of a value's class.
func ClassName(v Value) *String { return NewString(className(v)) }

func className(v Value) string {
	if storage := storageFor(v); storage != generalStorage {
		return [...]string{"", "Int", "Double", "Boolean", "Char"}[storage]
	}
	switch ref := v.Ref.(type) {
	case nil:
		return "Nothing"
	case UnitTag:
		return "Unit"
	case *String:
		return "String"
	case *List:
		return ref.className()
	case *Set:
		return [...]string{"Set", "Collection", "Set"}[ref.part]
	case *Map:
		return "Map"
	case *MapEntry:
		return "Entry"
	case *Cursor:
		return "Iterator"
	case Object:
		name := summarize(ref).class.Name
		payBytes(len(name))
		return name
	}
	return "Function"
}

func (l *List) className() string {
	name := [...]string{
		"List", "List", "ArrayDeque", "Stack", "Array", "ByteArray", "PriorityQueue", "Range", "Progression",
	}[l.flavor]
	if l.flavor >= rangeFlavor {
		return className(progressionOf(l).value(0)) + name
	}
	return name
}
