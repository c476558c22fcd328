package guest

// Program is what a compiled script tells the runtime about itself.
type Program struct {
	// Effects is the number of effect instances that the script handles itself.
	Effects int
	Entries []Entry
	// Shapes describes each type that is decoded from JSON. Shapes refer to one another by index.
	Shapes []Shape
	// Sites names the places that appear in stack traces, by the number passed to Trace.
	Sites []Site
	// Actor is set if the script was compiled as an actor.
	Actor *Actor
}

// Entry is an entry point. Its input decodes by a record shape whose Make runs the script and returns its result.
// The result Unit is not printed.
type Entry struct {
	Name  string
	Input int
}

// Site is a place in the script.
type Site struct {
	Function string
	File     string
	Line     int
	// Caller is the site of the call that this function was inlined at, or 0. Site 0 is no place.
	Caller int
}

// ShapeKind is the form of a Shape. The JSON of each is that of the boundary type of the same name.
type ShapeKind uint8

// The kinds of Shape.
const (
	ShapeUnit ShapeKind = iota // accepts anything
	ShapeBoolean
	ShapeInt
	ShapeDouble
	ShapeChar
	ShapeString
	ShapeBytes
	ShapeJSON
	ShapeList
	ShapeArray
	ShapeSet
	ShapeMap
	ShapeRecord
	ShapeEnum
	ShapeSealed
	ShapeHandle // a token, which Make gets as its one field

	// An actor's state has these too. Its lists, sets, maps and enums also have a Read.

	ShapeChoice   // any of the shapes in Fields
	ShapeInstance // an instance of exactly one class
	ShapeNumeral  // a big number, which Read gives as text and Make gets as text
	ShapeBuilder
)

// Shape tells the decoder how to make a script value from JSON.
type Shape struct {
	Kind     ShapeKind
	Nullable bool
	Name     string
	Key      int // Map
	Elem     int // List, Array, Set, Map
	// Fields holds a record's fields, an enum's entries (names alone), or a sealed type's variants.
	Fields []ShapeField
	// Make runs script code, and so may raise. A record's gets one Value for each field; an enum's, the ordinal.
	Make func(fields []Value) Value
	// Read gets one value of an actor's state, and gives null unless that has this shape. It passes each field of an
	// instance to KeepField. Fill gets an instance from Make, and then its fields.
	Read, Fill func(fields []Value) Value
}

// ShapeField is one part of a Shape.
type ShapeField struct {
	Name  string
	Shape int
	// Optional fields have a default, and reach Make with AbsentTag when they are left out.
	Optional bool
	// Default gives the value of a field that an actor's state was stored without. It may be nil.
	Default func(fields []Value) Value
	// Template marks a variable of an actor whose value, before it is restored, has the comparator or default to use.
	Template bool
}

// Class describes a script's class to the runtime.
type Class struct {
	Name   string
	Fields []string // of a data class
	// Variant marks a member of a sealed hierarchy, whose JSON carries its name under "type".
	Variant bool
	// Singleton marks an object declaration.
	Singleton bool
	// Optional is how many of the last Fields are left out of JSON when they are null.
	Optional int
}

// Object is an instance of a class that is declared in the language. Describe makes exactly one of these calls:
//
//	d.Record(&class), then d.Add(field) for each field   a data class or data object
//	d.Entry(&class, name, ordinal)                       an enum entry
//	d.Plain(&class, &identity)                           any other; identity is an int64 that starts at 0
//
// The runtime derives equals, hashCode, toString and JSON from that, unless the class overrides them below.
// Function values are pointers that are no Object: they equal themselves alone.
type Object interface{ Describe(d *Description) }

// The methods that a class may override. Each may raise.
type (
	// Equaler is an Object that overrides equals.
	Equaler interface{ Equals(other Value) bool }
	// Hasher is an Object that overrides hashCode.
	Hasher interface{ HashCode() int64 }
	// Printer is an Object that overrides toString.
	Printer interface{ ToString() *String }
	// Comparer is an Object that implements Comparable.
	Comparer interface{ CompareTo(other Value) int64 }
	// Encoder is an Object of the library that implements JsonForm: its JSON is that of another value.
	Encoder interface{ JSONForm() Value }
)
