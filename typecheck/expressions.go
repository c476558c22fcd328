package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// infer checks an expression, and may leave unknowns in its type for what is around it to settle. Want, which may be
// nil, guides inference; the caller still has to coerce the result.
func (c *checker) infer(e syntax.Expr, want *ir.Type) ir.Expr {
	start := c.mark()
	result := c.expression(e, want)
	c.completeIfDetermined(start, typeOf(result))
	c.noteDivergence(result)
	return result
}

// value checks an expression completely. Want may be nil.
func (c *checker) value(e syntax.Expr, want *ir.Type) ir.Expr {
	return c.settle(func() ir.Expr { return c.coerce(c.infer(e, want), want) })
}

// known checks an expression whose members are about to be used.
func (c *checker) known(e syntax.Expr) ir.Expr {
	value := c.value(e, nil)
	c.force(typeOf(value))
	return value
}

func (c *checker) expression(e syntax.Expr, want *ir.Type) ir.Expr {
	if c.effort.Spend(stepsPerExpression); !c.scope.library {
		c.effort.At(e.Span())
	}
	switch e := e.(type) {
	case *syntax.Name:
		return c.resolve(&site{name: e.Text, span: e.Span(), nameSpan: e.Span(), reading: true, want: want})
	case *syntax.Member:
		if reference, isReference := e.X.(*syntax.Reference); isReference && e.Name.Text == "isInitialized" {
			return c.isInitialised(reference, e.Span())
		}
		return c.selecting(e, func(s *site) ir.Expr {
			s.reading = true
			return c.resolve(s)
		}, want)
	case *syntax.Call:
		return c.call(e, want)
	case *syntax.InfixCall:
		return c.operatorCall(e.Name.Text, e.Name.Span(), e.Span(), c.known(e.X), want, e.Y)
	case *syntax.Index:
		return c.operatorCall("get", e.Span(), e.Span(), c.known(e.X), want, e.Indices...)
	case *syntax.This:
		return c.this(e.Label, e.Span())
	case *syntax.Template:
		parts := make([]ir.Expr, len(e.Parts))
		for i, part := range e.Parts {
			parts[i] = c.value(part, nil)
		}
		return &ir.Template{Node: ir.Node{Span: e.Span(), Type: c.text}, Parts: parts}
	case *syntax.ObjectExpr:
		return c.objectExpr(e)
	case *syntax.Lambda, *syntax.AnonymousFun, *syntax.Reference:
		if !isFunctionLiteral(e) {
			return c.classReference(e.(*syntax.Reference))
		}
		return c.literal(e, want)
	}
	return c.operation(e, want)
}

func (c *checker) operation(e syntax.Expr, want *ir.Type) ir.Expr {
	switch e := e.(type) {
	case *syntax.Binary:
		return c.binary(e, want)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.IncDec:
		return c.increment(e)
	case *syntax.NotNull:
		return c.notNull(e)
	case *syntax.Is:
		return c.typeTest(c.known(e.X), e.Type, e.Negated, e.Span())
	case *syntax.Cast:
		return c.cast(e)
	case *syntax.Handle:
		return c.handle(e, len(e.Handlers)-1, want)
	case *syntax.Mask:
		return c.mask(e, e.Effects, want)
	case *syntax.Without:
		return c.without(e, want)
	}
	return c.control(e, want)
}

func (c *checker) control(e syntax.Expr, want *ir.Type) ir.Expr {
	switch e := e.(type) {
	case *syntax.If:
		if e.Else == nil {
			c.errorf(e.Span(), "this `if` is used as a value, so it needs an `else`")
			return c.sequence([]ir.Expr{c.ifExpr(e, c.discarding())}, c.invalid)
		}
		return c.ifExpr(e, c.branching(want))
	case *syntax.When:
		return c.when(e, c.branching(want), true)
	case *syntax.Try:
		return c.try(e, c.branching(want))
	case *syntax.Throw:
		return &ir.Throw{Node: ir.Node{Span: e.Span(), Type: c.nothing}, Value: c.value(e.X, c.throwable())}
	case *syntax.Return:
		return c.returnExpr(e)
	case *syntax.Break:
		return c.leaveLoop(e.Label, "break", e.Span())
	case *syntax.Continue:
		return c.leaveLoop(e.Label, "continue", e.Span())
	}
	return c.constantExpr(e)
}

func (c *checker) constantExpr(e syntax.Expr) ir.Expr {
	at := e.Span()
	switch e := e.(type) {
	case *syntax.IntLit:
		if e.Unsigned {
			c.errorf(at, "there are no unsigned types").WithHint("Int has 64 bits; for hashes use `wrappingPlus`, `wrappingTimes` and `ushr`")
			return c.invalidExpr(at)
		}
		return c.constant(at, e.Value)
	case *syntax.DoubleLit:
		return c.constant(at, e.Value)
	case *syntax.BoolLit:
		return c.constant(at, e.Value)
	case *syntax.CharLit:
		return c.constant(at, e.Value)
	case *syntax.StringLit:
		return c.constant(at, e.Value)
	case *syntax.NullLit:
		return c.constant(at, nil)
	case *syntax.Super:
		c.errorf(at, "`super` is not a value").WithHint("write `super.name`")
	case *syntax.Instantiation:
		c.errorf(at, "this is a type, not a value").WithHint("to make an instance, add `(…)`")
	}
	return c.invalidExpr(at)
}

func (c *checker) constant(at diag.Span, value any) ir.Expr {
	t := c.null
	switch value.(type) {
	case int64:
		t = c.integer
	case float64:
		t = c.double
	case bool:
		t = c.boolean
	case rune:
		t = c.char
	case string:
		t = c.text
	case ir.Unit:
		t = c.unit
	}
	return &ir.Const{Node: ir.Node{Span: at, Type: t}, Value: value}
}

func (c *checker) invalidExpr(at diag.Span) ir.Expr {
	return &ir.Const{Node: ir.Node{Span: at, Type: c.invalid}}
}

// literal checks a lambda or a reference that is not an argument.
func (c *checker) literal(e syntax.Expr, want *ir.Type) ir.Expr {
	start := c.mark()
	if want == nil || c.shapeOf(want) == nil && c.unknownOf(want) == nil {
		if want != nil && c.isInvalid(want) {
			return c.invalidExpr(e.Span())
		}
		want = c.newUnknown("lambda", e.Span()).typ
	}
	made := c.postpone(e, want, nil, nil)
	c.checkReady(start)
	return made
}

func (c *checker) this(label *syntax.Name, at diag.Span) ir.Expr {
	for s := c.scope; s != nil; s = s.parent {
		if s.receiver != nil && (label == nil || label.Text == s.label) {
			return s.receiver(at)
		}
	}
	if label != nil {
		c.errorf(at, "nothing around here is labelled `%s`", label.Text)
	} else {
		c.errorf(at, "there is no `this` here").WithHint("`this` is for members, extensions and lambdas with a receiver")
	}
	return c.invalidExpr(at)
}

// selecting checks the left side of a dot, and has use make something of the name on its right.
func (c *checker) selecting(e *syntax.Member, use func(*site) ir.Expr, want *ir.Type) ir.Expr {
	s := &site{name: e.Name.Text, span: e.Span(), nameSpan: e.Name.Span(), want: want}
	if super, isSuper := e.X.(*syntax.Super); isSuper {
		c.selectSuper(s, super)
		return use(s)
	}
	if s.qualifier = c.qualifierOf(e.X); s.qualifier != nil {
		if s.qualifier.class != nil && !c.isSupported(s.qualifier.class, e.X.Span(), c.scope) {
			s.qualifier, s.receiver = nil, c.invalidExpr(e.X.Span())
		}
		return use(s)
	}
	if s.receiver = c.known(e.X); !e.Safe {
		return use(s)
	}
	if want != nil && c.unknownOf(want) == nil && !is(want, c.unit) {
		s.want = want.WithNullable(true)
	} else {
		s.want = nil
	}
	return c.ifNotNull(s.receiver, func(receiver ir.Expr) ir.Expr {
		s.receiver = receiver
		return use(s)
	})
}

func (c *checker) selectSuper(s *site, e *syntax.Super) {
	s.receiver = c.invalidExpr(e.Span())
	for around := c.scope; around != nil; around = around.parent {
		if around.receiver == nil || around.class == nil {
			continue
		}
		this := unnarrowed(around.receiver(e.Span()))
		if cl := c.classes[typeOf(this).Class]; cl != nil && typeOf(this) == cl.self && (e.Label == nil || e.Label.Text == cl.name) {
			s.receiver, s.super = this, append(slices.Clone(cl.ir.Supers), c.any)
			if named, isNamed := e.Type.(*syntax.NamedType); isNamed {
				s.super = slices.DeleteFunc(s.super, func(t *ir.Type) bool { return t.Class.Name != named.Name.Text })
				c.host.table.note(named.Name.Span(), c.lookupType(named.Name.Text, c.scope), nil)
			}
			return
		}
	}
	c.errorf(e.Span(), "there is no `super` here")
}

// ifNotNull gives null if a value is null, and otherwise what use makes of it.
func (c *checker) ifNotNull(value ir.Expr, use func(ir.Expr) ir.Expr) ir.Expr {
	at, t := spanOf(value), typeOf(value)
	if t.Class == c.invalid.Class {
		return use(value)
	}
	var statements []ir.Expr
	facts, before := c.factsIfNotNull(value), c.flow
	read := c.hold(value, &statements)
	c.learn(facts...)
	present := read()
	if t.Nullable {
		present = assume(present, t.WithNullable(false))
	} else if mayBeNull(t) {
		present = assume(present, t.Param.Bounds[0].WithNullable(false))
	}
	if p := c.placeRead(value); p != nil {
		c.standIns[c.placeRead(present)] = p
	}
	result := use(present)
	c.flow = c.merge(before, c.flow)
	resultType := typeOf(result).WithNullable(true)
	choice := &ir.If{Node: ir.Node{Span: at, Type: resultType}, Cond: c.isNull(read()), Then: c.constant(at, nil), Else: result}
	whole := &ir.Block{Node: ir.Node{Span: spanOf(result), Type: resultType}, Exprs: append(statements, choice)}
	if selected := c.placeThrough(result, value); selected != nil {
		c.safeReads[whole] = selected
	}
	c.implied[whole] = implications{ifNotNull: facts}
	return whole
}

// placeThrough is the place that x?.name reads if x is not null, or nil.
func (c *checker) placeThrough(selection, x ir.Expr) *place {
	field, isField := unnarrowed(selection).(*ir.GetField)
	if !isField || field.Field.Mutable {
		return nil
	}
	if parent := cmp.Or(c.placeRead(x), c.safeReads[x]); parent != nil {
		return c.placeOf(parent, field.Field)
	}
	return nil
}

func (c *checker) isNull(value ir.Expr) ir.Expr {
	at := spanOf(value)
	return &ir.Equals{Node: ir.Node{Span: at, Type: c.boolean}, Left: value, Right: c.constant(at, nil)}
}

func (c *checker) call(e *syntax.Call, want *ir.Type) ir.Expr {
	finish := func(s *site) ir.Expr {
		if s.span = e.Span(); e.TypeArgs != nil {
			s.typeArgs = c.resolveTypeArgs(e.TypeArgs, nil, c.scope)
		}
		s.args = c.arguments(e.Args)
		return c.specialCall(s)
	}
	switch callee := e.Callee.(type) {
	case *syntax.Name:
		return finish(&site{name: callee.Text, nameSpan: callee.Span(), want: want})
	case *syntax.Member:
		return c.selecting(callee, finish, want)
	}
	return finish(&site{name: "invoke", nameSpan: e.Callee.Span(), receiver: c.known(e.Callee), want: want})
}

// specialCall makes a call, seeing first to those that no declaration stands behind.
func (c *checker) specialCall(s *site) ir.Expr {
	if s.receiver == nil && s.qualifier == nil && s.name == "invoke" {
		s.receiver = c.implicitReceiver(s.nameSpan, func(t *ir.Type) bool { return t.IsFunction() })
	}
	if s.receiver == nil {
		return c.resolve(s)
	}
	callee := c.functionView(s.receiver)
	switch {
	case callee == nil:
	case s.name == "invoke":
		s.only, s.receiver = []found{{symbol: &variable{declaration: declaration{header: noHeader, home: c.scope}, read: func(diag.Span) ir.Expr { return callee }}}}, nil
	case len(typeOf(callee).Args) == 2 && (s.name == "discard" && len(s.args) == 0 || s.name == "raise" && len(s.args) == 1 && s.args[0].value != nil):
		return c.abandon(callee, s)
	}
	return c.resolve(s)
}

func (c *checker) operatorCall(name string, nameSpan, at diag.Span, receiver ir.Expr, want *ir.Type, operands ...syntax.Expr) ir.Expr {
	s := &site{name: name, span: at, nameSpan: nameSpan, receiver: receiver, want: want}
	for _, operand := range operands {
		s.args = append(s.args, c.argument(operand))
	}
	return c.resolve(s)
}

// bindVar brings a parameter or a val into scope.
func (c *checker) bindVar(v *ir.Var) *ir.Var {
	c.bind(c.scope, &variable{declaration: declaration{name: v.Name, span: v.Span, header: noHeader, home: c.scope}, ir: v, typ: v.Type})
	return v
}

func (c *checker) makeMutable(v *ir.Var) {
	v.Mutable = true
	p := c.placeOf(nil, v)
	c.mutables[p] = &mutableVar{place: p, name: v.Name, frame: c.frame, declared: originOf(v.Span), extent: v.Span.Source.Span(v.Span.Start, c.scope.end)}
}

func (c *checker) readVariable(v *variable, at diag.Span) ir.Expr {
	if v.ir == nil {
		return v.read(at)
	}
	return c.narrow(get(v.ir, at))
}

func (c *checker) requireAssigned(p *place, name string, at diag.Span) {
	if c.deferred[p] && !c.flow.dead && c.flow.stateOf(p) != assigned {
		c.errorf(at, "`%s` may not have been given a value here", name).WithHint("give it one where it is declared, or on every path")
	}
}
