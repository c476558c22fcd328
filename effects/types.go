// Package effects is the vocabulary that the compiler, the verifier and the host share: the types of data
// that cross between a script and its host, effect signatures, manifests, handlers and policy.
package effects

import "encoding/json"

// Kind is the form of a boundary type. The comments give each kind's JSON.
type Kind string

// The kinds of boundary type.
const (
	Unit    Kind = "Unit"    // null
	Nothing Kind = "Nothing" // no value: the operation never returns
	Boolean Kind = "Boolean"
	Int     Kind = "Int" // a whole number, all 64 bits kept
	Double  Kind = "Double"
	Char    Kind = "Char" // a string of one code point
	String  Kind = "String"
	Bytes   Kind = "ByteArray" // a string in standard Base64
	JSON    Kind = "Json"      // anything
	List    Kind = "List"      // an array; Array<T> and IntArray cross as lists
	Set     Kind = "Set"       // an array
	Map     Kind = "Map"       // an object; keys are String, Int or an enum, written as text
	Record  Kind = "Record"    // a data class or data object: an object
	Enum    Kind = "Enum"      // the entry's name
	Sealed  Kind = "Sealed"    // the variant's object, with its name under "type"
	Handle  Kind = "Handle"    // an external class: a string, the token of an object that stays in the host
	// TypeParameter is the T in the result of a generic operation: anything. The guest checks it.
	TypeParameter Kind = "TypeParameter"
)

// SchemaParam names the last parameter of a generic operation, which scripts do not write: the JSON Schema of T.
const SchemaParam = "$schema"

// Type is the type of data that crosses the boundary.
type Type struct {
	Kind     Kind   `json:"kind"`
	Nullable bool   `json:"nullable,omitempty"`
	Key      *Type  `json:"key,omitempty"`  // Map
	Elem     *Type  `json:"elem,omitempty"` // List, Set, Map; Json, if the compiler takes only this type or Json
	Name     string `json:"name,omitempty"` // Record, Enum, Sealed, Handle: a Definition's name, so types may recur
	// Values lists the strings that a String may be, if it is restricted. The compiler checks literals against it.
	Values []string `json:"values,omitempty"`
	// Mixed marks a Double that scripts see as Number, so that an Int crosses with all of its digits.
	Mixed bool `json:"mixed,omitempty"`
}

// Definition is a named boundary type.
type Definition struct {
	Name     string   `json:"name"`
	Kind     Kind     `json:"kind"`
	Doc      string   `json:"doc,omitempty"`
	Fields   []Field  `json:"fields,omitempty"`   // Record
	Entries  []string `json:"entries,omitempty"`  // Enum
	Variants []string `json:"variants,omitempty"` // Sealed: names of Record definitions
}

// Field is a record's field or a parameter.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	Doc  string `json:"doc,omitempty"`
	// Optional fields may be absent. A nullable field may be absent too, and is then null.
	Optional bool `json:"optional,omitempty"`
	// Default is the constant that stands for an absent field, if it has one.
	Default json.RawMessage `json:"default,omitempty"`
}

// Operation is one thing that an effect can do.
type Operation struct {
	Name     string  `json:"name"`
	Doc      string  `json:"doc,omitempty"`
	Params   []Field `json:"params,omitempty"`
	Result   Type    `json:"result"`
	ReadOnly bool    `json:"read_only,omitempty"`
	// Idempotent marks a write that may be made again with the same Call.Key if its outcome is unknown.
	Idempotent bool `json:"idempotent,omitempty"`
}

// Signature declares a host effect, with every named type that its operations mention.
type Signature struct {
	Name       string       `json:"name"`
	Doc        string       `json:"doc,omitempty"`
	Operations []Operation  `json:"operations"`
	Types      []Definition `json:"types,omitempty"`
	// Stateful marks a handler that keeps something for each run, so a run that has called it cannot move to
	// another process.
	Stateful bool `json:"stateful,omitempty"`
	// Imported marks an effect made from JSON Schemas. Null leaves out an optional field, a mapOf literal converts
	// to a record, and the compiler declares only as much of it as a script names.
	Imported bool `json:"imported,omitempty"`
}
