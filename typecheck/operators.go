package typecheck

import (
	"math"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) binary(e *syntax.Binary, want *ir.Type) ir.Expr {
	at := e.Span()
	switch e.Op {
	case syntax.And, syntax.Or:
		return c.logical(e)
	case syntax.Elvis:
		return c.elvis(e, want)
	case syntax.Equal, syntax.NotEqual, syntax.Identical, syntax.NotIdentical:
		test := c.equality(c.known(e.X), e.Y, e.Op == syntax.Identical || e.Op == syntax.NotIdentical, at)
		return c.negateIf(e.Op == syntax.NotEqual || e.Op == syntax.NotIdentical, c.byIEEE(test))
	case syntax.Less, syntax.LessEqual, syntax.Greater, syntax.GreaterEqual:
		return c.comparison(e)
	case syntax.Contained, syntax.NotContained:
		return c.negateIf(e.Op == syntax.NotContained, c.contains(c.argument(e.X), e.Y, e.OpSpan, at))
	default:
		return c.arithmetic(e.Op, e.OpSpan, at, c.known(e.X), c.argument(e.Y), want)
	}
}

func (c *checker) arithmetic(op syntax.Operator, opSpan, at diag.Span, left ir.Expr, right *argument, want *ir.Type) ir.Expr {
	if op == syntax.Add && typeOf(left).Class == c.text.Class && right.value != nil {
		return &ir.Template{Node: ir.Node{Span: at, Type: c.text}, Parts: []ir.Expr{left, right.value}}
	}
	return c.resolve(&site{name: op.Function(), span: at, nameSpan: opSpan, receiver: left, args: []*argument{right}, want: want})
}

func (c *checker) contains(element *argument, collection syntax.Expr, opSpan, at diag.Span) ir.Expr {
	s := &site{name: "contains", span: at, nameSpan: opSpan, receiver: c.known(collection), args: []*argument{element}}
	return c.coerce(c.resolve(s), c.boolean)
}

func (c *checker) unary(e *syntax.Unary) ir.Expr {
	operand := c.known(e.X)
	if constant, isConst := operand.(*ir.Const); isConst && e.Op == syntax.UnaryMinus {
		if n, isInt := constant.Value.(int64); isInt && n != math.MinInt64 {
			return c.constant(e.Span(), -n)
		}
	}
	if e.Op == syntax.Not && is(typeOf(operand), c.boolean) {
		return c.negateIf(true, operand)
	}
	return c.operatorCall(e.Op.Function(), e.Span(), e.Span(), operand, nil)
}

func (c *checker) negateIf(negate bool, test ir.Expr) ir.Expr {
	if !negate {
		return test
	}
	negation, implied := c.callMember(test, "not", spanOf(test)), c.implicationsOf(test)
	c.implied[negation] = implications{ifTrue: implied.ifFalse, ifFalse: implied.ifTrue}
	return negation
}

// condition checks a Boolean expression, and returns what each outcome implies.
func (c *checker) condition(e syntax.Expr) (ir.Expr, implications) {
	test := c.value(e, c.boolean)
	return test, c.implicationsOf(test)
}

func (c *checker) logical(e *syntax.Binary) ir.Expr {
	left, _ := c.condition(e.X)
	return c.shortCircuit(e.Op == syntax.And, left, func() ir.Expr { return c.value(e.Y, c.boolean) })
}

// shortCircuit joins two conditions by && or ||.
func (c *checker) shortCircuit(and bool, left ir.Expr, checkRight func() ir.Expr) ir.Expr {
	// Swapping the outcomes turns the rules for && into those for ||.
	outcomes := func(e ir.Expr) (goesOn, stops []fact) {
		implied := c.implicationsOf(e)
		if and {
			return implied.ifTrue, implied.ifFalse
		}
		return implied.ifFalse, implied.ifTrue
	}
	start := c.flow
	leftGoesOn, leftStops := outcomes(left)
	c.learn(leftGoesOn...)
	right := checkRight()
	rightGoesOn, rightStops := outcomes(right)
	leftGoesOn = c.outlasting(leftGoesOn, spanOf(right))
	both, either := c.bothFacts(leftGoesOn, rightGoesOn), c.eitherFact(leftStops, slices.Concat(rightStops, leftGoesOn))
	if evaluated := c.flow; evaluated.dead {
		c.knowing(start, leftStops)
	} else {
		c.flow = c.merge(start, evaluated)
	}
	at := spanOf(left).To(spanOf(right))
	choice := &ir.If{Node: ir.Node{Span: at, Type: c.boolean}, Cond: left, Then: right, Else: c.constant(at, !and)}
	c.implied[choice] = implications{ifTrue: both, ifFalse: either}
	if !and {
		choice.Then, choice.Else = choice.Else, choice.Then
		c.implied[choice] = implications{ifTrue: either, ifFalse: both}
	}
	return choice
}

func (c *checker) elvis(e *syntax.Binary, want *ir.Type) ir.Expr {
	branches := c.branching(want)
	var nullable *ir.Type
	if want != nil && !is(want, c.unit) {
		nullable = want.WithNullable(true)
	}
	left := c.infer(e.X, nullable)
	if u := c.unknownOf(typeOf(left)); u != nil && len(c.postponed) == branches.start.postponed && c.isInformed(u) {
		c.solve(u)
	}
	var statements []ir.Expr
	facts, start := c.factsIfNotNull(left), c.flow
	read := c.hold(left, &statements)
	present := typeOf(left).WithNullable(false)
	if c.unknownOf(present) != nil {
		present = c.newUnknown("T", e.Span()).typ
		c.subtype(typeOf(left), present.WithNullable(true))
	}
	choice := &ir.If{Node: ir.Node{Span: e.Span()}, Cond: c.isNull(read()), Else: assume(read(), present)}
	choice.Then = c.infer(e.Y, want)
	if absent := c.flow; absent.dead {
		c.knowing(start, facts)
	} else {
		c.flow = c.merge(start, absent)
	}
	branches.results = []*ir.Expr{&choice.Then, &choice.Else}
	choice.Type = branches.join(e.Span())
	whole := c.sequence(append(statements, choice), choice.Type)
	if constant, isConst := choice.Then.(*ir.Const); isConst && constant.Value == any(false) {
		c.implied[whole] = implications{ifTrue: facts}
	} else if isConst && constant.Value == any(true) {
		c.implied[whole] = implications{ifFalse: facts}
	}
	return whole
}

func (c *checker) notNull(e *syntax.NotNull) ir.Expr {
	operand := c.known(e.X)
	t := typeOf(operand)
	c.learn(c.factsIfNotNull(operand)...)
	checked := &ir.Cast{Node: ir.Node{Span: e.Span(), Type: t.WithNullable(false)}, Value: operand, Checked: true}
	if !t.Nullable && mayBeNull(t) {
		return assume(checked, t.Param.Bounds[0].WithNullable(false))
	}
	return checked
}

func (c *checker) equality(left ir.Expr, written syntax.Expr, identity bool, at diag.Span) *ir.Equals {
	right := c.settle(func() ir.Expr {
		right := c.infer(written, nil)
		if c.hasUnknowns(typeOf(right)) {
			c.fits(typeOf(right), typeOf(left))
		}
		return right
	})
	if a, b := typeOf(unnarrowed(left)), typeOf(unnarrowed(right)); !c.mayOverlap(a, b) {
		d := c.errorf(at, "`%s` and `%s` are never equal", a, b)
		if c.isNumber(a) && c.isNumber(b) {
			d.WithHint("convert one side with `toDouble()`, or write the number as in `1.0`")
		} else if a.Class.IsLibrary("Json") || b.Class.IsLibrary("Json") {
			d.WithHint("compare its `.string`, `.int`, `.double` or `.boolean`")
		}
	}
	if !identity {
		c.checkNoViewCompared(typeOf(left), typeOf(right), at)
	}
	test := &ir.Equals{Node: ir.Node{Span: at, Type: c.boolean}, Left: left, Right: right, Identity: identity}
	var implied implications
	for _, pair := range [][2]ir.Expr{{left, right}, {right, left}} {
		if other := typeOf(pair[1]); is(other, c.null) {
			implied.ifFalse = append(implied.ifFalse, c.factsIfNotNull(pair[0])...)
		} else if !other.Nullable && other.Param == nil {
			implied.ifTrue = append(implied.ifTrue, c.factsIfNotNull(pair[0])...)
		}
	}
	c.implied[test] = implied
	return test
}

// byIEEE makes a test of two Doubles, of which one may be null, compare them as numbers rather than as objects.
func (c *checker) byIEEE(test *ir.Equals) ir.Expr {
	a, b := typeOf(test.Left), typeOf(test.Right)
	if a.Class != c.double.Class || b.Class != c.double.Class || !a.Nullable && !b.Nullable || test.Identity {
		return test
	}
	call := c.callLibrary("doublesEqual", test.Span, test.Left, test.Right)
	c.implied[call] = c.implied[test]
	return call
}

func (c *checker) isNumber(t *ir.Type) bool {
	return t.Class == c.integer.Class || t.Class == c.double.Class
}

// mayOverlap reports whether values of two types could be equal. Like Kotlin, it rules out only the builtin ones and enums.
func (c *checker) mayOverlap(a, b *ir.Type) bool {
	if a.Class == nil || b.Class == nil || c.isInvalid(a) || c.isInvalid(b) {
		return true
	}
	closed := func(t *ir.Type) bool {
		return c.isScalar(t.WithNullable(false)) || t.Class == c.text.Class || t.Class.Kind == ir.EnumClass
	}
	within := func(a, b *ir.Type) bool {
		return a.Class == c.nothing.Class || b.Class == c.any.Class || ir.Inherits(a.Class, b.Class)
	}
	return !closed(a) && !closed(b) || within(a, b) || within(b, a)
}

func (c *checker) comparison(e *syntax.Binary) ir.Expr {
	at := e.Span()
	left, right := c.known(e.X), c.known(e.Y)
	a, b := typeOf(left), typeOf(right)
	switch {
	case c.isScalar(a) && a.Class != c.boolean.Class && is(a, b):
	case is(a, c.integer) && is(b, c.double):
		left = c.callMember(left, "toDouble", at)
	case is(a, c.double) && is(b, c.integer):
		right = c.callMember(right, "toDouble", at)
	default:
		order := c.resolve(&site{name: "compareTo", span: at, nameSpan: e.OpSpan, receiver: left, args: given(right)})
		left, right = c.coerce(order, c.integer), c.constant(at, int64(0))
	}
	return &ir.Compare{Node: ir.Node{Span: at, Type: c.boolean}, Op: e.Op.String(), Left: left, Right: right}
}
