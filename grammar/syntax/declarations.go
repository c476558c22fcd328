package syntax

// FunDecl declares a function, a method or an effect's operation.
type FunDecl struct {
	At
	Header
	TypeParams []*TypeParam
	Receiver   Type  // or nil
	Name       *Name // nil only inside an AnonymousFun
	Params     []*Param
	Result     Type // or nil
	Uses       *Row // or nil
	Body
}

// Body is `{ Block }` or `= Expr`. Both are nil where there is no body.
type Body struct {
	Block *Block
	Expr  Expr
}

// HasBody reports whether either form is present.
func (b *Body) HasBody() bool { return b.Block != nil || b.Expr != nil }

// Param is a parameter of a function, constructor or setter. `vararg` is among its modifiers.
type Param struct {
	At
	Header
	Property bool // `val` or `var` in a primary constructor
	Mutable  bool // `var`
	Name     *Name
	Type     Type // may be nil only for a setter or an anonymous function
	Default  Expr // or nil
}

// PropertyDecl is `val` or `var` with one name: local, member or top-level.
type PropertyDecl struct {
	At
	Header
	Mutable    bool
	TypeParams []*TypeParam
	Receiver   Type // or nil
	Name       *Name
	Type       Type      // or nil
	Init       Expr      // or nil
	Delegate   Expr      // after `by`, or nil
	Getter     *Accessor // or nil
	Setter     *Accessor // or nil
}

// Accessor is a property's `get` or `set`. `private set` has no body.
type Accessor struct {
	At
	Header
	Param  *Param // the setter's, or nil
	Result Type   // or nil
	Uses   *Row   // or nil
	Body
}

// DestructuringDecl is `val (a, b) = Init`.
type DestructuringDecl struct {
	At
	Header
	Mutable bool
	Parts   []*Binding
	Init    Expr
}

// Binding introduces one name (which may be `_`), or destructures into Parts.
type Binding struct {
	At
	Name  *Name // nil if there are Parts
	Parts []*Binding
	Type  Type // or nil
}

// ClassKind is the keyword of a ClassDecl. `enum`, `data`, `companion` and the like are modifiers.
type ClassKind uint8

// The kinds of class.
const (
	Class ClassKind = iota
	Interface
	Object
)

// ClassDecl declares a class, an interface or an object.
type ClassDecl struct {
	At
	Header
	Kind ClassKind
	// Name is "Companion" for a companion without one, and nil only inside an ObjectExpr.
	Name       *Name
	TypeParams []*TypeParam
	Primary    *PrimaryConstructor // or nil
	Supertypes []*Supertype
	Entries    []*EnumEntry
	Members    []Decl
}

// PrimaryConstructor is the parameter list in a class's heading.
type PrimaryConstructor struct {
	At
	Header
	Params []*Param
}

// Supertype is `Type`, `Type(Args)` or `Type by Delegate`.
type Supertype struct {
	At
	Type     *NamedType
	Called   bool // it has parentheses
	Args     []*Arg
	Delegate Expr // or nil
}

// EnumEntry is `NAME(Args) { Members }`.
type EnumEntry struct {
	At
	Header
	Name    *Name
	Args    []*Arg
	HasBody bool
	Members []Decl
}

// ConstructorDecl is a secondary constructor. It appears only among a class's members.
type ConstructorDecl struct {
	At
	Header
	Params     []*Param
	Delegation *ConstructorCall // or nil
	Block      *Block           // or nil
}

// ConstructorCall is the `this(Args)` or `super(Args)` of a secondary constructor.
type ConstructorCall struct {
	At
	Super bool
	Args  []*Arg
}

// InitDecl is `init { }`. It appears only among a class's members.
type InitDecl struct {
	At
	Header
	Block *Block
}

// TypeAliasDecl is `typealias Name<TypeParams> = Type`.
type TypeAliasDecl struct {
	At
	Header
	Name       *Name
	TypeParams []*TypeParam
	Type       Type
}

// EffectDecl is `effect Name<TypeParams> { Operations }`.
type EffectDecl struct {
	At
	Header
	Name       *Name
	TypeParams []*TypeParam
	Operations []*FunDecl
}

// EffectAliasDecl is `effect Name = a, b`.
type EffectAliasDecl struct {
	At
	Header
	Name       *Name
	TypeParams []*TypeParam
	Row        *Row
}

func (*FunDecl) stmt()           {}
func (*PropertyDecl) stmt()      {}
func (*DestructuringDecl) stmt() {}
func (*ClassDecl) stmt()         {}
func (*ConstructorDecl) stmt()   {}
func (*InitDecl) stmt()          {}
func (*TypeAliasDecl) stmt()     {}
func (*EffectDecl) stmt()        {}
func (*EffectAliasDecl) stmt()   {}
