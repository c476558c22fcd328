package grammar

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

// The precedences of infix operators, loosest first.
const (
	assigning = iota
	disjoining
	conjoining
	equating
	comparing
	testing
	defaulting
	naming
	ranging
	adding
	multiplying
	casting
)

func precedence(kind int) int {
	switch kind {
	case tAssign, tUpdate:
		return assigning
	case tOr:
		return disjoining
	case tAnd:
		return conjoining
	case tEquality:
		return equating
	case tLess, tLessEqual, tGreater, tGreaterEqual:
		return comparing
	case tIn, tNotIn, tIs, tNotIs:
		return testing
	case tElvis:
		return defaulting
	case tRange, tRangeUntil:
		return ranging
	case tPlus, tMinus:
		return adding
	case tStar, tSlash, tPercent:
		return multiplying
	case tAs, tAsSafe:
		return casting
	}
	return naming
}

func binaryOperator(text string) syntax.Operator {
	for op := syntax.Add; op <= syntax.Or; op++ {
		if op.String() == text {
			return op
		}
	}
	return syntax.Plain
}

// chain climbs the precedences of the flat list of operations that the grammar gives.
type chain struct {
	*builder
	next gen.IOperationContext // or nil
}

// link counts one more node above everything that has been built of the current expression.
func (b *builder) link(node syntax.Node) {
	if b.chain++; b.chain > MaxChain {
		refuseChain(node.Span())
	}
}

// expression returns nil for an expression that is absent.
func (b *builder) expression(rule gen.IExpressionContext) syntax.Expr {
	if rule == nil {
		return nil
	}
	stmt := b.expressionOrAssignment(rule)
	if expr, ok := stmt.(syntax.Expr); ok {
		return expr
	}
	b.problems.Errorf(stmt.Span(), "an assignment is not an expression").
		WithHint("to compare, write `==`; to assign, use a statement of its own")
	return &syntax.BadExpr{At: at(stmt.Span())}
}

func (b *builder) expressionOrAssignment(rule gen.IExpressionContext) syntax.Stmt {
	siblings := b.chain
	b.chain = 0
	defer func() { b.chain = max(b.chain, siblings) }()

	c := chain{builder: b}
	left := c.climb(rule, disjoining)
	if c.next == nil {
		return left
	}
	operator := startOf(c.next)
	value := c.climb(c.next.Expression(), disjoining)
	if c.next != nil {
		b.errorAt(startOf(c.next), "assignments cannot be chained").WithHint("assign each in a statement of its own")
		value = &syntax.BadExpr{At: at(value.Span())}
	}
	text := b.text(operator)
	op := binaryOperator(text[:len(text)-1])
	if op == syntax.Plain {
		left = b.assignable(left)
	}
	return &syntax.Assign{At: b.at(rule), Target: left, Op: op, Value: value}
}

func (b *builder) assignable(target syntax.Expr) syntax.Expr {
	switch target.(type) {
	case *syntax.Name, *syntax.Member, *syntax.Index, *syntax.BadExpr:
		return target
	}
	b.problems.Errorf(target.Span(), "this cannot be assigned to").
		WithHint("the left side must be a variable, a property or an element such as `xs[i]`")
	return &syntax.BadExpr{At: at(target.Span())}
}

// climb builds the operand with which rule starts, and the operations after it of at least the given precedence.
func (c *chain) climb(rule gen.IExpressionContext, least int) syntax.Expr {
	var left syntax.Expr
	left, c.next = c.operand(rule)
	for c.next != nil && precedence(startOf(c.next).kind) >= least {
		left = c.apply(left, c.next)
		c.link(left)
	}
	return left
}

func (c *chain) apply(left syntax.Expr, rule gen.IOperationContext) syntax.Expr {
	operator := startOf(rule)
	if target := c.typeRef(rule.TypeRef()); target != nil {
		c.next = rule.Operation()
		if operator.is(tIs, tNotIs) {
			return &syntax.Is{At: between(left, target), X: left, Negated: operator.kind == tNotIs, Type: target}
		}
		return &syntax.Cast{At: between(left, target), X: left, Safe: operator.kind == tAsSafe, Type: target}
	}
	leftChain := c.chain
	c.chain = 0
	right := c.climb(rule.Expression(), precedence(operator.kind)+1)
	c.chain = max(c.chain, leftChain)
	if operator.kind == tName {
		return c.infixCall(left, operator, right, startOf(rule.Expression()))
	}
	return &syntax.Binary{
		At: between(left, right), X: left, Op: binaryOperator(c.text(operator)), OpSpan: c.span(operator), Y: right,
	}
}

// infixCall also catches `new Point(1)` and `function f(x) { … }`, which have the shape of one.
func (b *builder) infixCall(left syntax.Expr, name *token, right syntax.Expr, next *token) syntax.Expr {
	call := &syntax.InfixCall{At: between(left, right), X: left, Name: b.nameOf(name), Y: right}
	var problem *diag.Diagnostic
	if call.Name.Text == "instanceof" {
		problem = foreignKeyword(call.Name.Range)
	} else if word, ok := left.(*syntax.Name); ok && next.kind == tLparen && name.touches(next) {
		problem = foreignKeyword(word.Range)
	}
	if problem == nil {
		return call
	}
	b.problems.Add(problem)
	b.file.Broken = append(b.file.Broken, call.Name)
	return &syntax.BadExpr{At: call.At}
}
