package ir

// State says how an actor's top-level variables outlast its process.
type State struct {
	// Constants holds what every new process evaluates again, in order, before it restores the rest.
	Constants []*SetGlobal
	Variables []*Stored
}

// Stored is a top-level variable, or the instance of an object declaration, whose value is kept.
type Stored struct {
	Name   string
	Global *Global
	Form   *Form
	// First gives the variable its value if the stored state has none. It may be nil.
	First *SetGlobal
	// Template is set if First is among the constants too, to give a collection its comparator or its default.
	Template bool
}

// FormKind tells the ways to store a value apart.
type FormKind uint8

// The kinds of Form.
const (
	ScalarForm   FormKind = iota // also String, Json and Unit
	NumeralForm                  // BigInteger or BigDecimal
	BuilderForm                  // StringBuilder
	ListForm                     // also an array, a queue or a range
	SetForm                      // also the values of a map
	MapForm                      //
	EnumForm                     //
	InstanceForm                 // an instance of exactly one class
	ChoiceForm                   // any of its Cases
)

// Form is how the values of a type are stored. Forms may refer to each other in cycles.
type Form struct {
	Kind FormKind
	Type *Type
	// Name is that of a class, with the classes around it.
	Name      string
	Key, Elem *Form
	Fields    []StoredField
	Cases     []*Form
	// Shared is set on the form of an object declaration that has no state, and so is not made anew.
	Shared bool
}

// StoredField is a field of an InstanceForm, its own or inherited.
type StoredField struct {
	// Name differs from the field's own if a superclass has one of the same name.
	Name  string
	Field *Field
	// Form is nil for a constant of an object declaration, which Default always gives.
	Form *Form
	// Default, which may be nil, gives a value to an instance that was stored without the field. It has the type
	// parameters of the field's owner.
	Default *Func
}
