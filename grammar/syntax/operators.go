package syntax

// Operator is the operator of a Binary, Unary, IncDec or Assign.
type Operator uint8

// The operators.
const (
	Plain Operator = iota // the `=` of an assignment
	Add
	Subtract
	Multiply
	Divide
	Remainder
	RangeTo
	RangeUntil
	Elvis
	Contained
	NotContained
	Less
	LessEqual
	Greater
	GreaterEqual
	Equal
	NotEqual
	Identical
	NotIdentical
	And
	Or
	Not
	UnaryMinus
	UnaryPlus
	Increment
	Decrement
)

var operators = [...]struct{ spelling, function string }{
	Plain:        {"=", ""},
	Add:          {"+", "plus"},
	Subtract:     {"-", "minus"},
	Multiply:     {"*", "times"},
	Divide:       {"/", "div"},
	Remainder:    {"%", "rem"},
	RangeTo:      {"..", "rangeTo"},
	RangeUntil:   {"..<", "rangeUntil"},
	Elvis:        {"?:", ""},
	Contained:    {"in", "contains"},
	NotContained: {"!in", "contains"},
	Less:         {"<", "compareTo"},
	LessEqual:    {"<=", "compareTo"},
	Greater:      {">", "compareTo"},
	GreaterEqual: {">=", "compareTo"},
	Equal:        {"==", "equals"},
	NotEqual:     {"!=", "equals"},
	Identical:    {"===", ""},
	NotIdentical: {"!==", ""},
	And:          {"&&", ""},
	Or:           {"||", ""},
	Not:          {"!", "not"},
	UnaryMinus:   {"-", "unaryMinus"},
	UnaryPlus:    {"+", "unaryPlus"},
	Increment:    {"++", "inc"},
	Decrement:    {"--", "dec"},
}

// String returns the operator as it is written.
func (o Operator) String() string { return operators[o].spelling }

// Function returns the name of the `operator fun` behind the operator, or "" if it has none.
func (o Operator) Function() string { return operators[o].function }
