package grammar

import (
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
	return &syntax.Assign{
		At: b.at(rule), Target: b.assignable(left), Op: binaryOperator(text[:len(text)-1]), Value: value,
	}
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
		return &syntax.InfixCall{At: between(left, right), X: left, Name: c.nameOf(operator), Y: right}
	}
	return &syntax.Binary{
		At: between(left, right), X: left, Op: binaryOperator(c.text(operator)), OpSpan: c.span(operator), Y: right,
	}
}

// operand builds what precedes the first infix operator of rule, and returns that operation too.
func (b *builder) operand(rule gen.IExpressionContext) (syntax.Expr, gen.IOperationContext) {
	prefixes := rule.AllPrefix()
	for _, prefix := range prefixes {
		b.nest(b.at(prefix).Range)
	}
	x, rest := b.head(rule)
	x = b.postfixes(x, rest.AllPostfix())
	for i := len(prefixes) - 1; i >= 0; i-- {
		x = b.prefix(startOf(prefixes[i]), x)
		b.unnest()
	}
	return x, rest.Operation()
}

// head builds an operand without its prefixes and postfixes, and returns the rule that holds what follows it.
func (b *builder) head(rule gen.IExpressionContext) (syntax.Expr, gen.IExpressionContext) {
	if primary := rule.Primary(); primary != nil {
		if smallest := b.smallestInt(rule); smallest != nil {
			return smallest, rule
		}
		return b.primary(primary), rule
	}
	if conditional := rule.Conditional(); conditional != nil {
		return b.conditional(conditional, rule)
	}
	place := b.at(rule)
	b.nest(place.Range)
	defer b.unnest()
	if fun := rule.AnonymousFunction(); fun != nil {
		decl := b.function(fun.Receiver(), fun.Signature(), fun.FunctionBody())
		decl.At = b.at(fun)
		return &syntax.AnonymousFun{At: decl.At, Fun: decl}, rule
	}
	jump := rule.Jump()
	value := b.expression(jump.Expression())
	if jump.THROW() != nil {
		return &syntax.Throw{At: b.at(jump), X: value}, rule
	}
	return &syntax.Return{At: b.at(jump), Label: b.name(jump.AT_LABEL()), Value: value}, rule
}

func (b *builder) prefix(operator *token, x syntax.Expr) syntax.Expr {
	place := between(at(b.span(operator)), x)
	switch operator.kind {
	case tLabel:
		return b.labelled(b.nameOf(operator), x)
	case tIncrement, tDecrement:
		return &syntax.IncDec{At: place, Op: stepOperator(operator), Prefix: true, X: b.assignable(x)}
	case tMinus:
		if literal, ok := x.(*syntax.IntLit); ok && literal.Range.Start == operator.start {
			return x
		}
		return &syntax.Unary{At: place, Op: syntax.UnaryMinus, X: x}
	case tPlus:
		return &syntax.Unary{At: place, Op: syntax.UnaryPlus, X: x}
	case tNotNull:
		x = &syntax.Unary{At: place, Op: syntax.Not, X: x}
	}
	return &syntax.Unary{At: place, Op: syntax.Not, X: x}
}

func stepOperator(t *token) syntax.Operator {
	if t.kind == tIncrement {
		return syntax.Increment
	}
	return syntax.Decrement
}

func (b *builder) labelled(label *syntax.Name, x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Lambda:
		x.Label = label
	case *syntax.AnonymousFun:
		x.Label = label
	default:
		b.problems.Errorf(label.Range, "only a loop or a lambda takes a label").
			WithHint("put it just before `for`, `while`, `do` or `{`, as in `run %s@{ … }`", label.Text)
	}
	return x
}

func (b *builder) postfixes(x syntax.Expr, rules []gen.IPostfixContext) syntax.Expr {
	var open *syntax.Call // the call that a lambda would trail
	for _, rule := range rules {
		place := b.from(x, rule)
		switch first := startOf(rule); first.kind {
		case tLparen:
			open = b.call(place, x, b.arguments(rule.Arguments()))
			x = open
			b.link(x)
			continue
		case tLbrace, tLabel:
			if open == nil {
				open = b.call(place, x, nil)
			}
			lambda := b.lambda(rule.Block(), b.name(rule.LABEL()))
			open.At, open.Args = place, append(open.Args, &syntax.Arg{At: lambda.At, Trailing: true, Value: lambda})
			x = open
		default:
			x = b.selector(place, x, rule)
		}
		open = nil
		b.link(x)
	}
	return x
}

func (b *builder) call(place syntax.At, callee syntax.Expr, args []*syntax.Arg) *syntax.Call {
	if generic, ok := callee.(*syntax.Instantiation); ok {
		return &syntax.Call{At: place, Callee: generic.X, TypeArgs: generic.TypeArgs, Args: args}
	}
	return &syntax.Call{At: place, Callee: callee, Args: args}
}

func (b *builder) selector(place syntax.At, x syntax.Expr, rule gen.IPostfixContext) syntax.Expr {
	switch first := startOf(rule); first.kind {
	case tDot, tSafeDot:
		return &syntax.Member{At: place, X: x, Safe: first.kind == tSafeDot, Name: b.name(rule.NAME())}
	case tColons:
		return &syntax.Reference{At: place, X: x, Name: b.name(rule.NAME())}
	case tLbracket:
		return &syntax.Index{At: place, X: x, Indices: each(rule.AllExpression(), b.expression)}
	case tNotNull:
		return &syntax.NotNull{At: place, X: x}
	case tIncrement, tDecrement:
		return &syntax.IncDec{At: place, Op: stepOperator(first), X: b.assignable(x)}
	}
	args := b.typeArguments(rule.TypeArguments())
	if super, ok := x.(*syntax.Super); ok && len(args) == 1 {
		return &syntax.Super{At: place, Type: args[0].Type, Label: super.Label}
	}
	return &syntax.Instantiation{At: place, X: x, TypeArgs: args}
}

func (b *builder) arguments(list gen.IArgumentsContext) []*syntax.Arg {
	if list == nil {
		return nil
	}
	return each(list.AllArgument(), func(rule gen.IArgumentContext) *syntax.Arg {
		return &syntax.Arg{
			At: b.at(rule), Name: b.name(rule.ARGUMENT_NAME()),
			Spread: rule.STAR() != nil, Value: b.expression(rule.Expression()),
		}
	})
}
