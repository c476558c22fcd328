package syntax

// NamedType is `Name<Args>` or `Qualifier.Name<Args>`.
type NamedType struct {
	At
	Qualifier *NamedType // or nil
	Name      *Name
	Args      []*TypeArg
}

// NullableType is `Elem?`.
type NullableType struct {
	At
	Elem Type
}

// FuncType is `Receiver.(Params) -> Result uses Row`.
type FuncType struct {
	At
	Suspend  bool
	Receiver Type // or nil
	Params   []*FuncTypeParam
	Result   Type
	Uses     *Row // or nil
}

// FuncTypeParam is a parameter of a function type.
type FuncTypeParam struct {
	At
	Name *Name // or nil
	Type Type
}

// IntersectionType is `Left & Right`, as in `T & Any`.
type IntersectionType struct {
	At
	Left, Right Type
}

// BadType stands for a type that has a syntax error.
type BadType struct{ At }

// Variance is the `in` or `out` on a type parameter or argument.
type Variance uint8

// The variances.
const (
	Invariant Variance = iota
	In
	Out
)

// TypeArg is a type argument.
type TypeArg struct {
	At
	Variance Variance
	Type     Type // nil for `*`
}

// TypeParam is a type parameter, or with Effect a row parameter (`effect E`).
type TypeParam struct {
	At
	Variance Variance
	Reified  bool
	Effect   bool
	Name     *Name
	// Bounds holds the bound after the colon, and then those from the declaration's `where`.
	Bounds []Type
	// Constrained holds the name as it stands in each of those from the `where`.
	Constrained []*Name
}

// Row is the list after `uses`. `uses none` has no entries.
type Row struct {
	At
	Entries []*EffectRef
}

// EffectRef names an effect (`State<Int>`), one operation (`mail.send`, `State<Int>.get`), an alias or a row parameter.
type EffectRef struct {
	At
	Name      *Name
	Args      []*TypeArg
	Operation *Name // or nil
}

func (*NamedType) typ()        {}
func (*NullableType) typ()     {}
func (*FuncType) typ()         {}
func (*IntersectionType) typ() {}
func (*BadType) typ()          {}
