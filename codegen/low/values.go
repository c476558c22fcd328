package low

// RepKind is a way of holding a value in Go.
type RepKind uint8

// The kinds of representation.
const (
	Void RepKind = iota // Unit and Nothing, which take no space
	Int
	Double
	Bool
	Char
	Pointer  // to a final class's struct, or to one of the runtime's
	Function // an interface with one Call method
	Any      // a reference of some class that is not known exactly
	Value    // guest.Value: anything at all
	Plumbing // a Go value that is no script value
)

// Rep is the Go type of a value, and whether it may be null.
type Rep struct {
	Kind     RepKind
	Go       string
	Nullable bool
}

// The representations that need no further detail.
var (
	VoidRep   = Rep{Kind: Void}
	IntRep    = Rep{Kind: Int, Go: "int64"}
	DoubleRep = Rep{Kind: Double, Go: "float64"}
	BoolRep   = Rep{Kind: Bool, Go: "bool"}
	CharRep   = Rep{Kind: Char, Go: "rune"}
	StringRep = Rep{Kind: Pointer, Go: "*guest.String"}
	AnyRep    = Rep{Kind: Any, Go: "any", Nullable: true}
	ValueRep  = Rep{Kind: Value, Go: "guest.Value", Nullable: true}
)

// PlumbingRep is the representation of a Go type that only generated code sees.
func PlumbingRep(goType string) Rep { return Rep{Kind: Plumbing, Go: goType} }

// Scalar names the kind as the runtime does, or is empty if it is no scalar.
func (r Rep) Scalar() string {
	return [Plumbing + 1]string{Int: "Int", Double: "Double", Bool: "Bool", Char: "Char"}[r.Kind]
}

// Expr is a Go expression that changes nothing and cannot signal.
type Expr interface{ Rep() Rep }

// Var is a parameter or a local variable.
type Var struct {
	Name  string // a hint; empty for a temporary
	Type  Rep
	Owner *Func
	// Declared variables have a Declare statement, and may be assigned in several places. Others have one definition.
	Declared bool
	// Mutable variables may change after they have been read.
	Mutable bool
}

// Const is nil (null, or no value), or a bool, int64, float64, rune or string. A string is a script's String if its
// type is StringRep, and otherwise Go's.
type Const struct {
	Type  Rep
	Value any
}

// Op is Go text in which each $ stands for the next argument. The text never holds anything that a script wrote.
type Op struct {
	Type Rep
	Text string
	Args []Expr
	// Coercion is set if the operation only changes the representation of its one argument.
	Coercion bool
}

// Rep returns the variable's representation.
func (v *Var) Rep() Rep { return v.Type }

// Rep returns the constant's representation.
func (c *Const) Rep() Rep { return c.Type }

// Rep returns the representation of the operation's result.
func (o *Op) Rep() Rep { return o.Type }

// EachVar calls visit for every variable that e reads.
func EachVar(e Expr, visit func(*Var)) {
	switch e := e.(type) {
	case *Var:
		visit(e)
	case *Op:
		for _, arg := range e.Args {
			EachVar(arg, visit)
		}
	}
}

// substitute returns e with each variable replaced by what with gives for it. Operations may be shared, so it copies them.
func substitute(e Expr, with func(*Var) Expr) Expr {
	switch e := e.(type) {
	case *Var:
		return with(e)
	case *Op:
		changed := *e
		changed.Args = substituteAll(e.Args, with)
		return &changed
	}
	return e
}

func substituteAll(list []Expr, with func(*Var) Expr) []Expr {
	changed := make([]Expr, len(list))
	for i, e := range list {
		changed[i] = substitute(e, with)
	}
	return changed
}

func replace(list []Expr, v *Var, by Expr) []Expr {
	return substituteAll(list, func(read *Var) Expr {
		if read == v {
			return by
		}
		return read
	})
}

// Uncoerced strips the coercions from e.
func Uncoerced(e Expr) Expr {
	for {
		op, ok := e.(*Op)
		if !ok || !op.Coercion {
			return e
		}
		e = op.Args[0]
	}
}
