package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// postponed is a lambda, an anonymous function or a reference that has its node, but has not been checked.
type postponed struct {
	written syntax.Expr
	node    *ir.Lambda
	want    *ir.Type
	place   surroundings
	// label is the name of the function that it is passed to.
	label string
	// inline is set if it is expanded in that function, inPlace if it cannot outlive the call, and once if it runs exactly once.
	inline, inPlace, once bool
	// bound gives the receiver of a reference such as x::f.
	bound func() ir.Expr
}

func isFunctionLiteral(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Lambda, *syntax.AnonymousFun:
		return true
	case *syntax.Reference:
		return e.Name.Text != "class"
	}
	return false
}

// writtenParams returns the types that are written on a literal's parameters, with nil for those that have none. Known
// reports whether the number of parameters can be told.
func (c *checker) writtenParams(e syntax.Expr) (types []*ir.Type, known bool) {
	var written []syntax.Type
	switch e := e.(type) {
	case *syntax.Lambda:
		for _, param := range e.Params {
			written = append(written, param.Type)
		}
		known = e.HasArrow
	case *syntax.AnonymousFun:
		for _, param := range e.Fun.Params {
			written = append(written, param.Type)
		}
		known = true
	}
	types = make([]*ir.Type, len(written))
	for i, t := range written {
		if t != nil {
			types[i] = c.resolveType(t, c.scope)
		}
	}
	return types, known
}

// shapeOf is the function type that a literal must have to be a wanted type, or nil if that does not say.
func (c *checker) shapeOf(want *ir.Type) *ir.Type {
	if u := c.unknownOf(want); u != nil {
		if i := slices.IndexFunc(u.upper, (*ir.Type).IsFunction); i >= 0 {
			return u.upper[i]
		}
		for _, upper := range u.upper {
			if outer := c.unknownOf(upper); outer != nil && outer.serial > u.serial {
				if shape := c.shapeOf(upper); shape != nil {
					return shape
				}
			}
		}
		return nil
	}
	if want.IsFunction() {
		return want
	}
	_, shape := c.singleMethod(want)
	return shape
}

// inputsOf returns the parameter types of a function type, without its receiver.
func inputsOf(shape *ir.Type) []*ir.Type {
	return shape.Args[count(shape.Receiver) : len(shape.Args)-1]
}

func (c *checker) acceptsLiteral(e syntax.Expr, want *ir.Type) bool {
	shape := c.shapeOf(want)
	if shape == nil {
		u := c.unknownOf(want)
		return want.Class == c.any.Class || c.isInvalid(want) ||
			u != nil && !slices.ContainsFunc(u.upper, func(upper *ir.Type) bool { return upper.Class != nil && upper.Class != c.any.Class })
	}
	if reference, isReference := e.(*syntax.Reference); isReference {
		return c.acceptsReference(reference, shape)
	}
	written, known := c.writtenParams(e)
	inputs := inputsOf(shape)
	if !known {
		return len(inputs) <= 1
	}
	return slices.EqualFunc(inputs, written, func(input, t *ir.Type) bool { return t == nil || c.subtype(input, t) })
}

// postpone makes the node for a literal, to be checked when its parameter types are known. Callee and param may be nil.
func (c *checker) postpone(e syntax.Expr, want *ir.Type, callee *function, param *ir.Var) ir.Expr {
	at := e.Span()
	p := &postponed{written: e, want: want}
	p.node = &ir.Lambda{Node: ir.Node{Span: at, Type: want.WithNullable(false)}}
	p.node.Func = &ir.Func{Name: "lambda", Span: at, Kind: ir.LambdaFunc, Library: c.scope.library, Result: c.invalid}
	if callee != nil {
		p.label, p.inline = callee.name, callee.ir.Inline && param.Type.IsFunction() && !param.NoInline
		if p.inPlace = p.inline && !c.hindsight.kept[originOf(param.Span)]; p.inPlace {
			c.takenInPlace[inlineParam{callee.ir, param}] = true
		}
		p.once = p.inline && callee.ir.Library && slices.Contains(runsOnce, callee.name)
	}
	var before []ir.Expr
	var result ir.Expr = p.node
	if reference, isReference := e.(*syntax.Reference); isReference {
		p.bound = c.boundReceiver(reference, &before)
	} else if !p.once {
		c.forgetAssignedIn(at)
	}
	if method, shape := c.singleMethod(want); method != nil {
		p.want, p.node.Type, p.label = shape, shape, cmp.Or(p.label, want.Class.Name)
		result = c.adapt(p.node, want)
	} else if !want.IsFunction() {
		p.node.Type = c.newUnknown("lambda", at).typ
		c.subtype(p.node.Type, want)
	}
	p.place = c.surroundings
	c.postponed = append(c.postponed, p)
	return c.sequence(append(before, result), typeOf(result))
}

// checkReady checks the literals postponed since a mark whose parameter types can be told.
func (c *checker) checkReady(since mark) {
	for i := since.postponed; i < len(c.postponed); i++ {
		shape := c.shapeOf(c.postponed[i].want)
		waits := func(input *ir.Type) bool {
			return c.anyUnknown(input, func(u *unknown) bool { return !c.isInformed(u) })
		}
		if shape != nil && !slices.ContainsFunc(shape.Args[:len(shape.Args)-1], waits) {
			c.checkPostponed(i)
			i = since.postponed - 1
		}
	}
}

func (c *checker) checkPostponed(index int) {
	p := c.postponed[index]
	c.postponed = slices.Delete(c.postponed, index, index+1)
	shape := c.shapeOf(p.want)
	if u := c.unknownOf(p.want); shape == nil && u != nil {
		// A literal beside others, as in a list of functions, takes their parameters.
		if i := slices.IndexFunc(u.lower, (*ir.Type).IsFunction); i >= 0 && c.suppose(func() bool { return c.acceptsLiteral(p.written, u.lower[i]) }) {
			shape = c.functionType(u.lower[i].Args[:len(u.lower[i].Args)-1], c.newUnknown("R", p.node.Span).typ)
		}
	}
	if shape != nil {
		for _, input := range shape.Args[:len(shape.Args)-1] {
			c.solveInformed(input)
		}
	}
	fn := p.node.Func
	inner := surroundings{scope: p.place.scope, flow: p.place.flow}
	inner.frame = &frame{fn: fn, parent: p.place.frame, label: p.label, lambda: true, transparent: p.inline, inPlace: p.inPlace, once: p.once}
	if len(c.postponed) > 0 {
		inner.frame.siblingsEnd = c.postponed[len(c.postponed)-1].node.Span.End
	}
	receiver, end := shape != nil && shape.Receiver, flow{}
	c.within(inner, func() {
		switch written := p.written.(type) {
		case *syntax.Lambda:
			c.lambda(written, fn, shape)
		case *syntax.AnonymousFun:
			receiver = c.anonymousFunction(written, fn, shape) || receiver
		case *syntax.Reference:
			c.reference(written, p.bound, fn, shape)
		}
		end = c.flow
	})
	if p.once && c.frame == p.place.frame && c.flow == p.place.flow && !inner.frame.returned {
		c.flow = end
	} else if p.once {
		c.forgetAssignedIn(p.node.Span)
	}
	c.finishLiteral(p, receiver)
}

func (c *checker) finishLiteral(p *postponed, receiver bool) {
	fn := p.node.Func
	actual := c.functionType(typesOfVars(fn.Params), fn.Result)
	actual.Receiver = receiver
	if fn.Body == nil || c.isInvalid(fn.Result) && !p.node.Type.IsFunction() {
		actual = c.invalid
	}
	if !c.fits(actual, p.node.Type) {
		c.errorf(p.node.Span, "this function has the type `%s`, but `%s` is expected", actual, p.want)
	}
	if u := c.unknownOf(p.node.Type); u != nil {
		c.solve(u)
	}
}

// resultFor is the result type of a literal that has a wanted shape, which may be nil.
func (c *checker) resultFor(shape *ir.Type, at diag.Span) *ir.Type {
	if shape == nil {
		return c.newUnknown("R", at).typ
	}
	result := shape.Result()
	if u := c.unknownOf(result); u != nil && slices.ContainsFunc(u.upper, func(upper *ir.Type) bool { return is(upper, c.unit) }) {
		c.solve(u)
	}
	return result
}

// enterLiteral opens a literal's scope, and returns the types of its parameters other than the receiver.
func (c *checker) enterLiteral(fn *ir.Func, shape *ir.Type, written []*ir.Type, label *syntax.Name) []*ir.Type {
	if label != nil {
		c.frame.label = label.Text
	}
	if shape != nil && shape.Receiver {
		c.enterReceiver(fn, shape.Args[0])
	}
	c.scope = c.scope.localChild(fn.Span)
	if shape == nil {
		return written
	}
	inputs := slices.Clone(inputsOf(shape))
	for i, t := range written {
		if i >= len(inputs) {
			inputs = append(inputs, c.invalid)
		}
		inputs[i] = cmp.Or(t, inputs[i])
	}
	return inputs
}

func (c *checker) enterReceiver(fn *ir.Func, t *ir.Type) {
	this := &ir.Var{Name: "this", Span: fn.Span, Type: t}
	fn.Params = append(fn.Params, this)
	c.scope = c.scope.child()
	c.scope.receiver, c.scope.label = c.reader(this), c.frame.label
}

func (c *checker) lambda(e *syntax.Lambda, fn *ir.Func, shape *ir.Type) {
	written, _ := c.writtenParams(e)
	inputs := c.enterLiteral(fn, shape, written, e.Label)
	params := e.Params
	if !e.HasArrow && len(inputs) == 1 {
		params = []*syntax.Binding{{At: e.At, Name: &syntax.Name{At: syntax.At{Range: e.Span().Before()}, Text: "it"}}}
	}
	if len(params) != len(inputs) || shape != nil && len(inputs) != len(inputsOf(shape)) {
		c.errorf(e.Span(), "this lambda has %d parameters, but `%s` is expected", len(params), shape)
		return
	}
	var body []ir.Expr
	for i, param := range params {
		fn.Params = append(fn.Params, c.bindPattern(param, c.knownInput(inputs[i], param.Span()), &body))
	}
	fn.Result = c.resultFor(shape, e.Span())
	result := c.resultOfBlock(e.Body, fn.Result)
	fn.Body = c.sequence(append(body, result), typeOf(result))
}

func (c *checker) knownInput(t *ir.Type, at diag.Span) *ir.Type {
	const hint = "write the parameter's type, as in `{ x: Int -> … }`"
	if t == nil {
		c.errorf(at, "there is not enough here to infer the type of this parameter").WithHint(hint)
		return c.invalid
	}
	if u := c.unknownOf(t); u != nil && u.hint == "" {
		u.hint = hint
	}
	return t
}

// resultOfBlock checks the body of a lambda, or of a part of a handle.
func (c *checker) resultOfBlock(body *syntax.Block, result *ir.Type) ir.Expr {
	if is(result, c.unit) {
		return c.statements(body)
	}
	return c.coerce(c.blockValue(body, result), result)
}

// anonymousFunction checks fun(…) as an expression, and reports whether it declares a receiver.
func (c *checker) anonymousFunction(e *syntax.AnonymousFun, fn *ir.Func, shape *ir.Type) bool {
	decl := e.Fun
	c.frame.lambda = false
	written, _ := c.writtenParams(e)
	if decl.Receiver != nil && (shape == nil || !shape.Receiver) {
		c.enterReceiver(fn, c.resolveType(decl.Receiver, c.scope))
		shape = nil
	}
	for i, input := range c.enterLiteral(fn, shape, written, e.Label)[:len(written)] {
		param := decl.Params[i]
		fn.Params = append(fn.Params, c.bindVar(&ir.Var{Name: param.Name.Text, Span: param.Name.Span(), Type: c.knownInput(input, param.Span())}))
	}
	switch {
	case decl.Result != nil:
		fn.Result = c.resolveType(decl.Result, c.scope)
	case decl.Expr == nil:
		fn.Result = c.unit
	default:
		fn.Result = nil
	}
	if c.functionBody(fn, &decl.Body); fn.Result == nil {
		fn.Result = c.invalid
	}
	return decl.Receiver != nil
}

// bindPattern declares a parameter or a loop variable. One that destructures adds statements that declare its parts.
func (c *checker) bindPattern(b *syntax.Binding, t *ir.Type, statements *[]ir.Expr) *ir.Var {
	v := &ir.Var{Span: b.Span(), Type: t}
	if b.Name != nil {
		v.Name, v.Span = b.Name.Text, b.Name.Span()
		return c.bindVar(v)
	}
	*statements = append(*statements, c.destructure(b.Parts, v, false)...)
	return v
}

func (c *checker) destructure(parts []*syntax.Binding, whole *ir.Var, mutable bool) (statements []ir.Expr) {
	for i, part := range parts {
		if part.Name != nil && part.Name.Text == "_" {
			continue
		}
		value := c.callMember(get(whole, part.Span()), componentName(i), part.Span())
		t := typeOf(value)
		if part.Type != nil {
			t = c.resolveType(part.Type, c.scope)
			value = c.coerce(value, t)
		}
		let := &ir.Let{Node: ir.Node{Span: part.Span(), Type: c.unit}, Value: value}
		statements = append(statements, let)
		if let.Var = c.bindPattern(part, t, &statements); mutable {
			c.makeMutable(let.Var)
		}
	}
	return statements
}
