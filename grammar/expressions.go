package grammar

import (
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

func (b *builder) primary(rule gen.IPrimaryContext) syntax.Expr {
	place := b.at(rule)
	switch first := startOf(rule); first.kind {
	case tName:
		return b.nameOf(first)
	case tNumber:
		return b.number(first)
	case tCharacter:
		return b.character(first)
	case tTrue, tFalse:
		return &syntax.BoolLit{At: place, Value: first.kind == tTrue}
	case tNull:
		return &syntax.NullLit{At: place}
	case tThis:
		return &syntax.This{At: place, Label: b.name(rule.AT_LABEL())}
	case tSuper:
		return &syntax.Super{At: place, Label: b.name(rule.AT_LABEL())}
	case tBreak:
		return &syntax.Break{At: place, Label: b.name(rule.AT_LABEL())}
	case tContinue:
		return &syntax.Continue{At: place, Label: b.name(rule.AT_LABEL())}
	case tColons:
		return &syntax.Reference{At: place, Name: b.name(rule.NAME())}
	}
	return b.compound(rule, place)
}

func (b *builder) compound(rule gen.IPrimaryContext, place syntax.At) syntax.Expr {
	switch startOf(rule).kind {
	case tLparen:
		return b.expression(rule.Expression())
	case tStringOpen:
		return b.stringLiteral(rule.StringLiteral())
	case tLbrace:
		return b.lambda(rule.Block(), nil)
	case tObjectLiteral:
		literal := rule.ObjectLiteral()
		return &syntax.ObjectExpr{At: place, Class: &syntax.ClassDecl{
			At: place, Kind: syntax.Object,
			Supertypes: b.supertypes(literal.Supertypes()), Members: b.members(literal.ClassBody()),
		}}
	case tWhen:
		return b.when(rule.When())
	case tTry:
		return b.try(rule.TryCatch())
	case tHandle:
		return b.handle(rule.Handle())
	}
	effects, body := each(rule.EffectRefs().AllEffectRef(), b.effectRef), b.block(rule.Block())
	if rule.MASK() != nil {
		return &syntax.Mask{At: place, Effects: effects, Body: body}
	}
	return &syntax.Without{At: place, Effects: effects, Body: body}
}

func (b *builder) lambda(rule gen.IBlockContext, label *syntax.Name) *syntax.Lambda {
	return &syntax.Lambda{
		At: b.at(rule), Label: label, HasArrow: rule.ARROW() != nil,
		Params: b.bindings(rule.Bindings()), Body: b.blockBody(rule),
	}
}

// conditional builds an `if`. Operators after its last `}` apply to the `if`, although the grammar gives them to
// the braces; so it also returns the rule that holds them, which is holder if there are none.
func (b *builder) conditional(
	rule gen.IConditionalContext, holder gen.IExpressionContext,
) (syntax.Expr, gen.IExpressionContext) {
	node := &syntax.If{At: b.at(rule), Cond: b.expression(rule.Expression())}
	last, slot := rule.GetThen(), &node.Then
	if otherwise := rule.GetOtherwise(); otherwise != nil {
		node.Then = b.body(last)
		last, slot = otherwise, &node.Else
	}
	switch block := leadingBlock(last); {
	case block != nil:
		*slot = b.block(block)
		node.At = between(node, *slot)
		return node, last.Expression()
	case slot == &node.Else && startOf(last).kind == tIf:
		// An `else if` lengthens a chain, and is no deeper.
		node.Else = &syntax.Block{At: b.at(last), Stmts: []syntax.Stmt{b.expressionOrAssignment(last.Expression())}}
		b.link(node)
	default:
		*slot = b.body(last)
	}
	return node, holder
}

func (b *builder) when(rule gen.IWhenContext) syntax.Expr {
	when := &syntax.When{At: b.at(rule), Binding: b.binding(rule.Binding()), Subject: b.expression(rule.Expression())}
	broken := false
	for _, entry := range rule.AllWhenEntry() {
		if b.isBroken(entry) {
			broken = true
			continue
		}
		when.Entries = append(when.Entries, &syntax.WhenEntry{
			At: b.at(entry), Conditions: each(entry.AllWhenCondition(), b.whenCondition),
			Guard: b.expression(entry.Expression()), Body: b.body(entry.Body()),
		})
	}
	if broken {
		// Without one of its entries it would be blamed for not being exhaustive.
		return &syntax.BadExpr{At: when.At}
	}
	return when
}

func (b *builder) whenCondition(rule gen.IWhenConditionContext) *syntax.WhenCondition {
	first := startOf(rule)
	condition := &syntax.WhenCondition{
		At: b.at(rule), Negated: first.is(tNotIn, tNotIs),
		Value: b.expression(rule.Expression()), Type: b.typeRef(rule.TypeRef()),
	}
	switch first.kind {
	case tIn, tNotIn:
		condition.Kind = syntax.WhenIn
	case tIs, tNotIs:
		condition.Kind = syntax.WhenIs
	}
	return condition
}

func (b *builder) try(rule gen.ITryCatchContext) syntax.Expr {
	try := &syntax.Try{At: b.at(rule), Body: b.block(rule.GetAttempt()), Finally: b.block(rule.GetCleanup())}
	try.Catches = each(rule.AllCatchClause(), func(clause gen.ICatchClauseContext) *syntax.Catch {
		return &syntax.Catch{
			At: b.at(clause), Name: b.name(clause.NAME()), Type: b.typeRef(clause.TypeRef()), Body: b.block(clause.Block()),
		}
	})
	if try.Catches == nil && try.Finally == nil {
		b.errorAt(startOf(rule), "`try` needs a `catch` or a `finally`").
			WithHint("add `catch (e: Exception) { … }` after its block")
	}
	return try
}

func (b *builder) handle(rule gen.IHandleContext) syntax.Expr {
	// Each handler wraps those before it.
	handlers := rule.AllHandler()
	if b.nesting+len(handlers) > MaxNesting {
		refuseNesting(b.at(rule).Range)
	}
	return &syntax.Handle{
		At: b.at(rule), Names: b.bindings(rule.Block().Bindings()),
		Body: b.blockBody(rule.Block()), Handlers: each(handlers, b.handler),
	}
}

func (b *builder) handler(rule gen.IHandlerContext) *syntax.Handler {
	handler := &syntax.Handler{At: b.at(rule), Shallow: rule.SHALLOW() != nil, Effect: b.effectRef(rule.EffectRef())}
	for _, item := range rule.AllClause() {
		if b.isBroken(item) {
			handler.Broken = true
			continue
		}
		name, returns := item.NAME(), item.RETURN() != nil
		if returns {
			name = item.RETURN()
		}
		clause := &syntax.Clause{
			At: b.at(item), Name: b.name(name), Params: b.bindings(item.Bindings()), Body: b.body(item.Body()),
		}
		switch {
		case !returns:
			handler.Clauses = append(handler.Clauses, clause)
		case handler.Return != nil:
			b.problems.Errorf(clause.Name.Range, "this handler already has a `return` clause").WithHint("remove one")
		default:
			handler.Return = clause
		}
	}
	return handler
}
