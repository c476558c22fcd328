// Package ir is the typed, desugared form of a script that the type checker makes, and that row inference and code
// generation read.
//
// Names are resolved to pointers, and every construct is one of the few expressions in expressions.go. Properties are
// fields, globals or accessor functions; operators, indexing, destructuring, when, ?. and ?: are calls, lets and ifs;
// constructors, methods and extensions are functions whose first parameters are their receivers. Generic code stays
// generic, upcasts are implicit, and nothing is inlined.
//
// The library is checked on demand. A Program is complete in this sense: each Func that its entries can reach has a
// Body, counting as reached every override, in a class that is constructed, of a method that is called or that the
// runtime calls (equals, hashCode, toString, compareTo, jsonForm), and the functions named by Builtins.
package ir

import (
	"slices"

	"github.com/effc/effc/diag"
)

// Program is a checked script.
type Program struct {
	// Entries holds the default entry point, named "main", and then each export fun.
	Entries []*Entry
	// Funcs holds the script's own functions and methods, reached or not, in source order. Local ones are left out.
	Funcs []*Func
	// Classes holds every class that was loaded: the script's, local and anonymous ones too, and the library's.
	Classes  []*Class
	Builtins Builtins
	// State is set if the script was checked as an actor.
	State *State
}

// Entry is an entry point. Running it runs Setup and then Func, whose parameters are filled from the input.
type Entry struct {
	Name string
	// Setup is the top-level code. If Func is nil, the result of Setup is the result of the run.
	Setup *Func
	Func  *Func
}

// Builtins are the library's declarations that later passes must know. Other classes are told by name and Library.
type Builtins struct {
	Any, Nothing, Unit, Boolean, Int, Double, Char, String, Throwable *Class
	// FunctionClass returns the class of the function types with the given number of parameters.
	FunctionClass func(arity int) *Class
	// CaughtFault makes the exception for a throw by the runtime. It is nil if the program has no catch.
	CaughtFault *Func
}

// ClassKind tells the sorts of class apart.
type ClassKind uint8

// The kinds of class.
const (
	PlainClass ClassKind = iota
	InterfaceClass
	ObjectClass // also companions; an object expression is a PlainClass
	EnumClass   // an entry with a body is an instance of a PlainClass that extends it
	FunctionClass
	EffectClass
)

// Class is a class, an interface or an effect.
type Class struct {
	Name string
	Doc  string
	Span diag.Span
	Kind ClassKind
	// TypeParams of a local or inner class begin with those in scope around it.
	TypeParams []*TypeParam
	// Supers holds the direct supertypes, in terms of TypeParams. Any is left out.
	Supers []*Type
	// Fields holds the class's own storage. A local or inner class has a field for each thing that it captures.
	Fields []*Field
	// Methods holds the class's own methods and accessors, or an effect's operations.
	Methods []*Func
	// Primary is the primary constructor. For a data class, its parameters match the first of Fields.
	Primary *Func
	// Subclasses holds the direct subclasses of a sealed class.
	Subclasses []*Class
	// Entries holds the entries of an enum. Its superclass Enum has the fields name and ordinal.
	Entries []*Global
	// Instance holds an object declaration's instance.
	Instance *Global

	Data, Sealed, Library bool
	// Open is set if the class may have subclasses: open, abstract, sealed, or an enum with entry bodies.
	Open bool
	// Host is set on an effect that the host declares, whether the script imports it or writes it out, and on console.
	Host bool
	// Sparse is set on an imported effect and its data classes, whose JSON leaves out what is optional and null.
	Sparse bool
	// Annotations maps each annotation's name to its string arguments.
	Annotations map[string][]string
}

// IsLibrary reports whether the class, which may be nil, is the library's own of one of the names.
func (c *Class) IsLibrary(names ...string) bool {
	return c != nil && c.Library && slices.Contains(names, c.Name)
}

// Field is storage in an instance.
type Field struct {
	Name    string
	Owner   *Class
	Type    *Type
	Mutable bool
	// Lateinit fields throw if they are read before they are set.
	Lateinit bool
}

// Global is a top-level variable, an object's instance or an enum's entry.
type Global struct {
	Name     string
	Span     diag.Span
	Type     *Type
	Mutable  bool
	Lateinit bool
	// Init, if set, runs once before the first read and sets the global. The entries of an enum share one.
	// A script's own top-level variables have none: the top-level code sets them in order.
	Init *Func
	// Started, if set, is the flag that says that Init has started. Init clears it to be run again.
	Started *Global
}

// FuncKind tells the sorts of function apart.
type FuncKind uint8

// The kinds of function.
const (
	PlainFunc FuncKind = iota
	// MethodFunc takes the instance as Params[0]. Its TypeParams begin with Owner's.
	MethodFunc
	// ConstructorFunc is a method that returns Unit. It calls its super or primary constructor, then sets fields.
	ConstructorFunc
	// OperationFunc has no Body and no receiver. Its TypeParams are its own, without its effect's.
	OperationFunc
	// LambdaFunc is a lambda, an anonymous or local function, or a part of a handle. It may use outer variables.
	LambdaFunc
)

// Func is a function of any kind.
type Func struct {
	// Name is for people. The accessors of a property p are named "p" and "p=".
	Name       string
	Doc        string
	Span       diag.Span
	Kind       FuncKind
	Owner      *Class
	TypeParams []*TypeParam
	RowParams  []*RowParam
	// Params holds the instance, then the extension receiver, then the declared parameters. A vararg is an Array.
	Params []*Var
	Result *Type
	// Uses is the declared row, or nil.
	Uses *Row
	// Body gives the result, unless Result is Unit, when its value is dropped. It is nil if the function is
	// abstract, external, an operation, or a library function that nothing reaches.
	Body Expr
	// Overrides holds the methods that this one directly overrides.
	Overrides []*Func
	// Virtual methods may be overridden: abstract, open, in an interface, or an override in an open class.
	Virtual bool
	Inline  bool
	Library bool
	// Annotations maps each annotation's name to its string arguments. An external function has Go, Pure or Intrinsic.
	Annotations map[string][]string
}

// Var is a parameter or a local variable.
type Var struct {
	Name    string
	Span    diag.Span
	Type    *Type
	Mutable bool
	// Default is a parameter's default value. It may use the parameters before it.
	Default Expr
	// NoInline marks a parameter of an inline function whose lambda is not expanded.
	NoInline bool
}
