package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// target is something that can be assigned. Its receivers have been evaluated, so it can be both read and written.
type target struct {
	read func() ir.Expr
	// typ is the type of what it takes, or nil if that is left to write.
	typ   *ir.Type
	write func(value *argument) ir.Expr
}

// withTarget has use make an expression of what e names. Unless the target is also read, its receivers are used directly.
func (c *checker) withTarget(e syntax.Expr, alsoRead bool, use func(*target) ir.Expr) ir.Expr {
	var statements []ir.Expr
	keep := func(value ir.Expr) func() ir.Expr {
		if !alsoRead || value == nil {
			return func() ir.Expr { return value }
		}
		return c.hold(value, &statements)
	}
	finish := func(t *target) ir.Expr {
		result := use(t)
		return c.sequence(append(statements, result), typeOf(result))
	}
	switch e := e.(type) {
	case *syntax.Name:
		return finish(c.namedTarget(func() *site { return &site{name: e.Text, span: e.Span(), nameSpan: e.Span(), reading: true} }))
	case *syntax.Member:
		return c.selecting(e, func(s *site) ir.Expr {
			receiver := keep(s.receiver)
			return finish(c.namedTarget(func() *site {
				again := *s
				again.receiver, again.reading = receiver(), true
				return &again
			}))
		}, nil)
	case *syntax.Index:
		operands := []func() ir.Expr{keep(c.known(e.X))}
		for _, index := range e.Indices {
			operands = append(operands, keep(c.value(index, nil)))
		}
		return finish(c.indexedTarget(operands, e.Span()))
	}
	// Any other value may still be changed in place, as in `lists.getOrPut(key) { … } += item`.
	value := c.known(e)
	return finish(&target{read: keep(value), write: func(*argument) ir.Expr {
		if !c.isInvalid(typeOf(value)) {
			c.errorf(e.Span(), "only a variable, a property or an element can be assigned")
		}
		return c.invalidExpr(e.Span())
	}})
}

func (c *checker) invalidTarget(at diag.Span) *target {
	return &target{read: func() ir.Expr { return c.invalidExpr(at) }, typ: c.invalid, write: func(*argument) ir.Expr { return c.invalidExpr(at) }}
}

func (c *checker) indexedTarget(operands []func() ir.Expr, at diag.Span) *target {
	call := func(name string, more ...*argument) ir.Expr {
		s := &site{name: name, span: at, nameSpan: at, receiver: operands[0]()}
		for _, index := range operands[1:] {
			s.args = append(s.args, given(index())...)
		}
		s.args = append(s.args, more...)
		return c.resolve(s)
	}
	return &target{
		read:  func() ir.Expr { return c.settle(func() ir.Expr { return call("get") }) },
		write: func(value *argument) ir.Expr { return call("set", value) },
	}
}

func (c *checker) namedTarget(newSite func() *site) *target {
	s := newSite()
	if s.receiver != nil && c.isInvalid(typeOf(s.receiver)) {
		return c.invalidTarget(s.span)
	}
	chosen, rejected := c.choose(s)
	if chosen == nil {
		c.reportUnresolved(s, rejected)
		return c.invalidTarget(s.span)
	}
	t := &target{read: func() ir.Expr { return c.settle(func() ir.Expr { return c.resolve(newSite()) }) }}
	var write func(ir.Expr) ir.Expr
	switch sym := chosen.symbol.(type) {
	case *variable:
		t.typ, write = sym.typ, func(value ir.Expr) ir.Expr { return c.writeVariable(sym, value, s.span) }
	case *property:
		declared := c.typeOfProperty(sym, s.nameSpan)
		c.bindReceivers(chosen, s)
		t.typ, write = chosen.types.Apply(declared), func(value ir.Expr) ir.Expr { return c.writeProperty(sym, chosen, s, value) }
	}
	if t.typ == nil {
		t.write = func(*argument) ir.Expr {
			c.errorf(s.nameSpan, "`%s` is not a variable, so it cannot be assigned", s.name)
			return c.invalidExpr(s.span)
		}
		return t
	}
	t.write = func(value *argument) ir.Expr {
		return write(c.settle(func() ir.Expr { return c.coerce(value.value, t.typ) }))
	}
	return t
}

// position is a place in the nesting of functions and loops.
type position struct {
	frame *frame
	loops int
}

// mayInitialise reports whether an assignment here is sure to be the first of a val that was declared without a value.
func (c *checker) mayInitialise(p *place) bool {
	declared, f := c.declaredAt[p], c.frame
	for f != declared.frame && f.once && len(f.loops) == 0 {
		f = f.parent
	}
	return c.deferred[p] && f == declared.frame && len(f.loops) == declared.loops && c.flow.stateOf(p) == unassigned
}

func (c *checker) writeVariable(v *variable, value ir.Expr, at diag.Span) ir.Expr {
	if v.write != nil {
		return v.write(at, value)
	}
	if v.ir == nil || !v.ir.Mutable && !c.mayInitialise(c.placeOf(nil, v.ir)) {
		return c.refuseAssignment(&v.declaration, at)
	}
	c.learnAssigned(c.placeOf(nil, v.ir), v.typ, typeOf(value))
	return &ir.Set{Node: ir.Node{Span: at, Type: c.unit}, Var: v.ir, Value: value}
}

func (c *checker) refuseAssignment(d *declaration, at diag.Span) ir.Expr {
	if refusal := c.errorf(at, "`%s` is a `val`, so it cannot be assigned again", d.name); d.span.IsValid() && (d.home == nil || !d.home.library) {
		refusal.WithHint("declare it with `var`; for a parameter, copy it into a `var` first")
		const keyword = "val "
		if written := d.span.Source.Span(max(0, d.span.Start-len(keyword)), d.span.Start); written.Text() == keyword {
			refusal.WithEdit(written, "var ")
		}
	}
	return c.invalidExpr(at)
}

func (c *checker) writeProperty(p *property, cand *candidate, s *site, value ir.Expr) ir.Expr {
	at := s.span
	initialises := c.initialisesField(p, cand.dispatch) || p.global != nil && c.mayInitialise(c.placeOf(nil, p.global))
	if p.setter != nil {
		c.checkProjections(c.signature(p.setter), cand, s.nameSpan)
	}
	switch {
	case p.setter == nil && !initialises:
		return c.refuseAssignment(&p.declaration, at)
	case p.setter != nil && !c.isVisible(p.setter):
		c.errorf(s.nameSpan, "`%s` can be set only inside `%s`", p.name, p.owner.name)
		return c.invalidExpr(at)
	case p.setter == nil || p.isPlain(p.setter):
		if p.global != nil {
			c.learnAssigned(c.placeOf(nil, p.global), p.typ, typeOf(value))
		}
		return c.writeStorage(p, cand.dispatch, value, at)
	}
	call := &ir.Call{Node: ir.Node{Span: at, Type: c.unit}, Func: c.signature(p.setter).ir, Direct: s.super != nil}
	for _, param := range typesOfParams(call.Func.TypeParams) {
		call.TypeArgs = append(call.TypeArgs, cand.types.Apply(param))
	}
	call.Args = slices.DeleteFunc([]ir.Expr{cand.dispatch, cand.extension, value}, func(e ir.Expr) bool { return e == nil })
	return call
}

func (c *checker) assign(s *syntax.Assign) ir.Expr {
	made := c.withTarget(s.Target, s.Op != syntax.Plain, func(t *target) ir.Expr {
		if s.Op != syntax.Plain {
			return c.update(s, t)
		}
		if t.typ == nil {
			return t.write(c.argument(s.Value))
		}
		return t.write(given(c.value(s.Value, t.typ))[0])
	})
	return c.sequence([]ir.Expr{made}, c.unit)
}

// update makes a compound assignment, in place if there is an operator for that.
func (c *checker) update(s *syntax.Assign, t *target) ir.Expr {
	start := c.mark()
	current := t.read()
	c.force(typeOf(current))
	operand := c.argument(s.Value)
	at, declared := s.Span(), typeOf(unnarrowed(current))
	if !c.isScalar(typeOf(current)) && !is(declared, c.text) && !c.isInvalid(declared) {
		inPlace := &site{name: s.Op.Function() + "Assign", span: at, nameSpan: at, args: []*argument{operand}}
		inPlace.receiver = assume(unnarrowed(current), declared.WithNullable(typeOf(current).Nullable))
		if chosen, _ := c.choose(inPlace); chosen != nil {
			return c.commit(chosen, inPlace)
		}
	}
	value := c.arithmetic(s.Op, at, at, current, operand, t.typ)
	if t.typ != nil {
		value = c.coerce(value, t.typ)
		c.complete(start)
	}
	return t.write(given(value)[0])
}

func (c *checker) increment(e *syntax.IncDec) ir.Expr {
	return c.withTarget(e.X, true, func(t *target) ir.Expr {
		step := func(value ir.Expr) ir.Expr {
			if is(typeOf(value), c.integer) {
				name := map[syntax.Operator]string{syntax.Increment: "plus", syntax.Decrement: "minus"}[e.Op]
				return c.callMember(value, name, e.Span(), c.constant(e.Span(), int64(1)))
			}
			return c.callMember(value, e.Op.Function(), e.Span())
		}
		var statements []ir.Expr
		var result func() ir.Expr
		var next ir.Expr
		if e.Prefix {
			result = c.hold(step(t.read()), &statements)
			next = result()
		} else {
			result = c.hold(t.read(), &statements)
			next = step(result())
		}
		return c.sequence(append(statements, t.write(given(next)[0]), result()), typeOf(result()))
	})
}
