package grammar

import (
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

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
