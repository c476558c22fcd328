package syntax

// Block is a list of statements. The body of an `if`, loop, `when` entry or handler clause is always a Block,
// with or without braces.
type Block struct {
	At
	Stmts []Stmt
}

// Assign is `Target = Value`, or a compound assignment such as `Target += Value`.
type Assign struct {
	At
	Target Expr     // with Plain, *Name, *Member, *Index or *BadExpr
	Op     Operator // Plain for `=`; else Add, Subtract, Multiply, Divide or Remainder
	Value  Expr
}

// For is `for (Binding in Iterable) Body`.
type For struct {
	At
	Label    *Name // or nil
	Binding  *Binding
	Iterable Expr
	Body     *Block
}

// While is `while (Cond) Body`.
type While struct {
	At
	Label *Name // or nil
	Cond  Expr
	Body  *Block
}

// DoWhile is `do Body while (Cond)`.
type DoWhile struct {
	At
	Label *Name // or nil
	Body  *Block
	Cond  Expr
}

func (*Assign) stmt()  {}
func (*For) stmt()     {}
func (*While) stmt()   {}
func (*DoWhile) stmt() {}
