package ir

import "github.com/effc/effc/diag"

// Expr is an expression. Its parts are evaluated in the order of its fields. A statement is an Expr of type Unit;
// a jump has type Nothing. Each node appears once in a program.
type Expr interface{ Info() *Node }

// Node is what every expression has.
type Node struct {
	Span diag.Span
	Type *Type
}

// Info returns the node's place and type.
func (n *Node) Info() *Node { return n }

// Label names a Block or a Loop that a Break leaves.
type Label struct{ Name string }

// Values and variables.
type (
	// Const is nil (null), Unit{}, or a bool, int64, float64, rune or string.
	Const struct {
		Node
		Value any
	}
	// Unit is the constant Unit.
	Unit struct{}
	// Let declares a variable until the end of the enclosing Block. Value is nil if a Set comes later.
	Let struct {
		Node
		Var   *Var
		Value Expr
	}
	// Get reads a variable.
	Get struct {
		Node
		Var *Var
	}
	// Set assigns a variable.
	Set struct {
		Node
		Var   *Var
		Value Expr
	}
	// GetGlobal reads a global.
	GetGlobal struct {
		Node
		Global *Global
	}
	// SetGlobal assigns a global.
	SetGlobal struct {
		Node
		Global *Global
		Value  Expr
	}
	// GetField reads a field of an instance of its owner, or of a subclass.
	GetField struct {
		Node
		Object Expr
		Field  *Field
	}
	// SetField assigns a field.
	SetField struct {
		Node
		Object Expr
		Field  *Field
		Value  Expr
	}
	// Template joins the string forms of its parts.
	Template struct {
		Node
		Parts []Expr
	}
	// Vararg makes the Array for a vararg parameter. An element with Spread set is an array whose elements are copied.
	Vararg struct {
		Node
		Elements []Expr
		Spread   []bool
	}
)

// Calls.
type (
	// Call calls a function. Args match Func.Params, and a nil one takes its default; named arguments that were
	// written out of order are bound by Lets first. A Virtual method is chosen by Args[0], unless Direct is set
	// (a call on super). A call of a constructor initialises Args[0].
	Call struct {
		Node
		Func     *Func
		TypeArgs []*Type
		Args     []Expr
		Direct   bool
	}
	// New makes an instance of Node.Type. Args match the constructor's Params[1:], and a nil one takes its default.
	// Into, if set, is assigned before the constructor runs, so that an object can refer to itself.
	New struct {
		Node
		Constructor *Func
		Args        []Expr
		Into        *Global
	}
	// Lambda makes a function value. A reference such as ::f is a Lambda that calls it.
	Lambda struct {
		Node
		Func *Func
	}
	// LocalFunc declares a function until the end of the enclosing Block. It is used by Call, in its own body too.
	LocalFunc struct {
		Node
		Func *Func
	}
	// Invoke calls a function value.
	Invoke struct {
		Node
		Callee Expr
		Args   []Expr
	}
)

// Tests and conversions.
type (
	// Equals is ==, or === if Identity is set. Either side may be null. Negation is a Call of Boolean.not.
	Equals struct {
		Node
		Left, Right Expr
		Identity    bool
	}
	// Compare orders two Ints, two Doubles or two Chars. Other types compare the result of compareTo with 0.
	Compare struct {
		Node
		Op          string // < <= > >=
		Left, Right Expr
	}
	// Is tests a value's class, and whether it may be null. Target may be a reified type parameter.
	Is struct {
		Node
		Value  Expr
		Target *Type
	}
	// Cast gives a value Node.Type. A smart cast is not Checked. A Checked one throws if Is would be false:
	// NullPointerException for null (so x!! is a Cast), else ClassCastException.
	Cast struct {
		Node
		Value   Expr
		Checked bool
	}
)

// Control.
type (
	// Block has the value of its last expression, or of a Break to its label. If its type is Unit, that is dropped.
	Block struct {
		Node
		Label *Label // or nil
		Exprs []Expr
	}
	// If is also when, && and ||. Else may be nil. If its type is Unit, the value of the branch is dropped.
	If struct {
		Node
		Cond, Then, Else Expr
	}
	// Loop repeats Body until a Break. Continuing is a Break out of a labelled Block in the body.
	Loop struct {
		Node
		Label *Label
		Body  Expr
	}
	// For runs Body with Var bound to each element of Over, which is an Iterable or a String. Code generation
	// loops by index over the library's own collections. For any other Iterable it uses Fallback, which is nil
	// when Over's type rules that out. Iterators and classes that only have an iterator operator are Loops.
	For struct {
		Node
		Label    *Label
		Var      *Var
		Over     Expr
		Fallback *Iteration
		Body     Expr
	}
	// Iteration is the iterator protocol. Source holds the value of Over, and Iterator that of Start.
	Iteration struct {
		Source, Iterator     *Var
		Start, HasNext, Next Expr
	}
	// Break leaves a Block, Loop or For. Value is nil for Unit. It may leave a lambda that is an inline argument,
	// and the parts of a Handle or Mask.
	Break struct {
		Node
		Label *Label
		Value Expr
	}
	// Return leaves From, which may be a function further out, as with Break. Value is nil for Unit.
	Return struct {
		Node
		From  *Func
		Value Expr
	}
	// Throw throws.
	Throw struct {
		Node
		Value Expr
	}
	// Try has the value of Body or of a catch. Finally may be nil.
	Try struct {
		Node
		Body    Expr
		Catches []Catch
		Finally Expr
	}
	// Catch takes the exceptions of Var's type.
	Catch struct {
		Var  *Var
		Body Expr
	}
)

// Effects.
type (
	// Perform performs an operation of an effect instance, on the named Handler if that is set. Args match Op.Params.
	Perform struct {
		Node
		Effect   *Type
		Op       *Func
		TypeArgs []*Type
		Handler  Expr
		Args     []Expr
	}
	// Handle has one with part; further ones are Handles around it. Body is a LambdaFunc whose one parameter, if it
	// has one, names the handler. Return is a LambdaFunc of one parameter, or nil.
	Handle struct {
		Node
		Effect  *Type
		Shallow bool
		Body    *Func
		Clauses []*Clause
		Return  *Func
	}
	// Clause handles one operation. Func is a LambdaFunc with the operation's parameters and type parameters.
	// Resume is in scope in it, and has a function type of one parameter. A call of resume is an Invoke of Get(Resume).
	Clause struct {
		Op     *Func
		Func   *Func
		Resume *Var
	}
	// Abandon is resume.raise(Exception), or resume.discard() if that is nil. Resume may be any function value of one
	// parameter; it throws IllegalStateException if that is not a continuation.
	Abandon struct {
		Node
		Resume    Expr
		Exception Expr
	}
	// Mask runs Body, a LambdaFunc without parameters, with the nearest handler of Effect hidden.
	Mask struct {
		Node
		Effect *Type
		Body   *Func
	}
	// Without is Body, which must not perform anything in Row.
	Without struct {
		Node
		Row  *Row
		Body Expr
	}
)
