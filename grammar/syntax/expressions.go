package syntax

import "github.com/effc/effc/diag"

// BadExpr stands for an expression, or a whole statement, that has a syntax error.
type BadExpr struct{ At }

// IntLit is an integer literal. Only -9223372036854775808 includes its sign.
type IntLit struct {
	At
	Value    int64
	Long     bool // suffix L
	Unsigned bool // suffix u
}

// DoubleLit is a floating-point literal.
type DoubleLit struct {
	At
	Value float64
}

// BoolLit is `true` or `false`.
type BoolLit struct {
	At
	Value bool
}

// CharLit is a character literal.
type CharLit struct {
	At
	Value rune
}

// NullLit is `null`.
type NullLit struct{ At }

// StringLit is a string without interpolation, or the text between a Template's expressions. Value is decoded.
type StringLit struct {
	At
	Value string
}

// Template is a string with at least one interpolation.
type Template struct {
	At
	Parts []Expr
}

// This is `this` or `this@Label`.
type This struct {
	At
	Label *Name // or nil
}

// Super is `super`, `super<Type>` or `super@Label`.
type Super struct {
	At
	Type  Type  // or nil
	Label *Name // or nil
}

// Member is `X.Name`, or with Safe `X?.Name`.
type Member struct {
	At
	X    Expr
	Safe bool
	Name *Name
}

// Instantiation is `X<TypeArgs>` that is not called: the left side of `State<Int>.get()` or `List<Int>::size`.
type Instantiation struct {
	At
	X        Expr
	TypeArgs []*TypeArg
}

// Call is `Callee<TypeArgs>(Args)`. A trailing lambda is the last of Args.
type Call struct {
	At
	Callee   Expr
	TypeArgs []*TypeArg
	Args     []*Arg
}

// Arg is an argument of a call.
type Arg struct {
	At
	Name     *Name // or nil
	Spread   bool
	Trailing bool // a lambda after the parentheses
	Value    Expr
}

// InfixCall is `X Name Y`.
type InfixCall struct {
	At
	X    Expr
	Name *Name
	Y    Expr
}

// Index is `X[Indices]`.
type Index struct {
	At
	X       Expr
	Indices []Expr
}

// Reference is `::Name` or `X::Name`, where X may name a type. In `X::class`, Name is "class".
type Reference struct {
	At
	X    Expr // or nil
	Name *Name
}

// Unary is `-X`, `+X` or `!X`.
type Unary struct {
	At
	Op Operator
	X  Expr
}

// IncDec is `++X`, `X++`, `--X` or `X--`.
type IncDec struct {
	At
	Op     Operator // Increment or Decrement
	Prefix bool
	X      Expr
}

// NotNull is `X!!`.
type NotNull struct {
	At
	X Expr
}

// Binary is `X Op Y`. Chains nest to the left.
type Binary struct {
	At
	X      Expr
	Op     Operator
	OpSpan diag.Span
	Y      Expr
}

// Is is `X is Type` or `X !is Type`.
type Is struct {
	At
	X       Expr
	Negated bool
	Type    Type
}

// Cast is `X as Type`, or with Safe `X as? Type`.
type Cast struct {
	At
	X    Expr
	Safe bool
	Type Type
}

// Lambda is `Label@{ Params -> Body }`.
type Lambda struct {
	At
	Label    *Name // or nil
	HasArrow bool  // without one, the lambda may have an `it`
	Params   []*Binding
	Body     *Block
}

// AnonymousFun is `fun(x: Int) = ...` as an expression.
type AnonymousFun struct {
	At
	Label *Name // or nil
	Fun   *FunDecl
}

// ObjectExpr is `object : Supertypes { Members }`.
type ObjectExpr struct {
	At
	Class *ClassDecl
}

// If is `if (Cond) Then else Else`. In an `else if`, Else holds the one next If.
type If struct {
	At
	Cond Expr
	Then *Block
	Else *Block // or nil
}

// When is `when (val Binding = Subject) { Entries }`.
type When struct {
	At
	Binding *Binding // or nil
	Subject Expr     // or nil
	Entries []*WhenEntry
}

// WhenEntry is `Conditions if Guard -> Body`. An `else` has no conditions.
type WhenEntry struct {
	At
	Conditions []*WhenCondition
	Guard      Expr // or nil
	Body       *Block
}

// ConditionKind is the form of a WhenCondition.
type ConditionKind uint8

// The forms of condition.
const (
	WhenValue ConditionKind = iota // Value
	WhenIn                         // in Value
	WhenIs                         // is Type
)

// WhenCondition is one test of a WhenEntry.
type WhenCondition struct {
	At
	Kind    ConditionKind
	Negated bool
	Value   Expr // nil for WhenIs
	Type    Type // only for WhenIs
}

// Try is `try Body Catches finally Finally`.
type Try struct {
	At
	Body    *Block
	Catches []*Catch
	Finally *Block // or nil
}

// Catch is `catch (Name: Type) Body`.
type Catch struct {
	At
	Name *Name
	Type Type
	Body *Block
}

// Throw is `throw X`.
type Throw struct {
	At
	X Expr
}

// Return is `return@Label Value`.
type Return struct {
	At
	Label *Name // or nil
	Value Expr  // or nil
}

// Break is `break@Label`.
type Break struct {
	At
	Label *Name // or nil
}

// Continue is `continue@Label`.
type Continue struct {
	At
	Label *Name // or nil
}

// Handle is `handle { Names -> Body } with ... with ...`. In its clauses `resume` is an ordinary Name.
type Handle struct {
	At
	Names    []*Binding // empty unless the handler is named
	Body     *Block
	Handlers []*Handler // innermost first
}

// Handler is `with shallow Effect { Clauses }`.
type Handler struct {
	At
	Shallow bool
	Effect  *EffectRef
	Clauses []*Clause
	Return  *Clause // `return(x) -> ...`, or nil
	// Broken says that a clause was dropped for a syntax error, so a missing one deserves no further error.
	Broken bool
}

// Clause is `Name(Params) -> Body` in a handler.
type Clause struct {
	At
	Name   *Name
	Params []*Binding
	Body   *Block
}

// Mask is `mask<Effects> Body`.
type Mask struct {
	At
	Effects []*EffectRef
	Body    *Block
}

// Without is `without(Effects) Body`.
type Without struct {
	At
	Effects []*EffectRef
	Body    *Block
}

func (*Name) expr()          {}
func (*BadExpr) expr()       {}
func (*IntLit) expr()        {}
func (*DoubleLit) expr()     {}
func (*BoolLit) expr()       {}
func (*CharLit) expr()       {}
func (*NullLit) expr()       {}
func (*StringLit) expr()     {}
func (*Template) expr()      {}
func (*This) expr()          {}
func (*Super) expr()         {}
func (*Member) expr()        {}
func (*Instantiation) expr() {}
func (*Call) expr()          {}
func (*InfixCall) expr()     {}
func (*Index) expr()         {}
func (*Reference) expr()     {}
func (*Unary) expr()         {}
func (*IncDec) expr()        {}
func (*NotNull) expr()       {}
func (*Binary) expr()        {}
func (*Is) expr()            {}
func (*Cast) expr()          {}
func (*Lambda) expr()        {}
func (*AnonymousFun) expr()  {}
func (*ObjectExpr) expr()    {}
func (*If) expr()            {}
func (*When) expr()          {}
func (*Try) expr()           {}
func (*Throw) expr()         {}
func (*Return) expr()        {}
func (*Break) expr()         {}
func (*Continue) expr()      {}
func (*Handle) expr()        {}
func (*Mask) expr()          {}
func (*Without) expr()       {}

func (*Name) stmt()          {}
func (*BadExpr) stmt()       {}
func (*IntLit) stmt()        {}
func (*DoubleLit) stmt()     {}
func (*BoolLit) stmt()       {}
func (*CharLit) stmt()       {}
func (*NullLit) stmt()       {}
func (*StringLit) stmt()     {}
func (*Template) stmt()      {}
func (*This) stmt()          {}
func (*Super) stmt()         {}
func (*Member) stmt()        {}
func (*Instantiation) stmt() {}
func (*Call) stmt()          {}
func (*InfixCall) stmt()     {}
func (*Index) stmt()         {}
func (*Reference) stmt()     {}
func (*Unary) stmt()         {}
func (*IncDec) stmt()        {}
func (*NotNull) stmt()       {}
func (*Binary) stmt()        {}
func (*Is) stmt()            {}
func (*Cast) stmt()          {}
func (*Lambda) stmt()        {}
func (*AnonymousFun) stmt()  {}
func (*ObjectExpr) stmt()    {}
func (*If) stmt()            {}
func (*When) stmt()          {}
func (*Try) stmt()           {}
func (*Throw) stmt()         {}
func (*Return) stmt()        {}
func (*Break) stmt()         {}
func (*Continue) stmt()      {}
func (*Handle) stmt()        {}
func (*Mask) stmt()          {}
func (*Without) stmt()       {}
