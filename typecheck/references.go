package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// referenceOwner returns the type on the left of Type::member, or nil if the reference has a value there, or nothing.
func (c *checker) referenceOwner(e *syntax.Reference) *qualifier {
	if e.X == nil {
		return nil
	}
	if q := c.qualifierOf(e.X); q != nil && (q.class == nil || q.class.ir.Instance == nil) {
		return q
	}
	return nil
}

// boundReceiver evaluates the x of x::f, and returns a way to read it. It returns nil for any other reference.
func (c *checker) boundReceiver(e *syntax.Reference, statements *[]ir.Expr) func() ir.Expr {
	if e.X == nil || c.referenceOwner(e) != nil {
		return nil
	}
	value := c.value(e.X, nil)
	if read, isGet := value.(*ir.Get); isGet && !read.Var.Mutable {
		return func() ir.Expr { return new(*read) }
	}
	return c.hold(value, statements)
}

// ownerType is the class of Type::member, with unknowns for any type arguments that are not written.
func (c *checker) ownerType(q *qualifier, at diag.Span) *ir.Type {
	params := q.class.ir.TypeParams
	if len(q.args) == len(params) {
		return &ir.Type{Class: q.class.ir, Args: q.args}
	}
	types := ir.Substitution{}
	c.instantiate(params, types, at)
	return types.Apply(q.class.self)
}

// referenceSite is the use that a reference stands for, without its arguments. If it takes its receiver as the first
// argument, instance is that receiver's type.
func (c *checker) referenceSite(e *syntax.Reference, bound func() ir.Expr) (s *site, instance *ir.Type) {
	s = &site{name: e.Name.Text, span: e.Span(), nameSpan: e.Name.Span()}
	if bound != nil {
		s.receiver = bound()
	} else if s.qualifier = c.referenceOwner(e); s.qualifier != nil && s.qualifier.class != nil && s.qualifier.class.ir.Kind != ir.EffectClass {
		instance = c.ownerType(s.qualifier, s.span)
		onInstance := *s
		onInstance.qualifier, onInstance.receiver = nil, &ir.Const{Node: ir.Node{Span: s.span, Type: instance}}
		if len(c.referents(&onInstance)) > 0 || len(c.referents(s)) == 0 {
			return &onInstance, instance
		}
	}
	return s, nil
}

// referents returns the functions and getters that a reference may name.
func (c *checker) referents(s *site) (all []*candidate) {
	for _, reading := range []bool{false, true} {
		search := *s
		search.reading = reading
		for level := range c.levels(&search) {
			level = slices.DeleteFunc(slices.Clone(level), func(each found) bool { return isReadable(each.symbol) != reading })
			for _, cand := range c.candidates(level, &search) {
				if cand.fn != nil && c.suppose(func() bool { return c.bindReceivers(cand, &search) == nil }) {
					all = append(all, cand)
				}
			}
		}
	}
	return all
}

// acceptsReference tells the unknowns among a shape's parameters what a reference's declaration says of them.
func (c *checker) acceptsReference(e *syntax.Reference, shape *ir.Type) bool {
	q := c.referenceOwner(e)
	if q == nil || q.class == nil || len(q.class.ir.TypeParams) > 0 || len(shape.Args) < 2 {
		return true
	}
	if u := c.unknownOf(shape.Args[0]); u != nil && !c.hasLower(u) && len(c.membersNamed(q.class.self, e.Name.Text)) > 0 {
		return c.subtype(shape.Args[0], q.class.self)
	}
	return true
}

// reference makes fn a lambda that passes its parameters on to what a reference names.
func (c *checker) reference(e *syntax.Reference, bound func() ir.Expr, fn *ir.Func, shape *ir.Type) {
	s, instance := c.referenceSite(e, bound)
	if s.receiver != nil && c.isInvalid(typeOf(s.receiver)) {
		return
	}
	referents := c.referents(s)
	if len(referents) == 0 {
		c.resolve(s)
		return
	}
	inputs := c.referenceInputs(s, instance, referents, shape)
	if inputs == nil {
		return
	}
	var args []ir.Expr
	for _, input := range inputs.Args[:len(inputs.Args)-1] {
		param := &ir.Var{Span: s.span, Type: input}
		fn.Params, args = append(fn.Params, param), append(args, get(param, s.span))
	}
	if instance != nil && len(args) > 0 {
		if !slices.ContainsFunc(views(args[0]), func(view ir.Expr) bool { return c.fits(typeOf(view).WithNullable(false), instance) }) {
			c.reportMismatch(args[0], instance)
			return
		}
		s.receiver, args = args[0], args[1:]
	}
	s.args = given(args...)
	if len(args) == 0 {
		chosen, _ := c.choose(s)
		s.reading = (chosen == nil || chosen.invoked != nil) && slices.ContainsFunc(referents, func(cand *candidate) bool { return cand.fn.property != nil })
	}
	fn.Result = c.resultFor(shape, s.span)
	if is(fn.Result, c.unit) {
		fn.Body = c.resolve(s)
		return
	}
	s.want = fn.Result
	fn.Body = c.coerce(c.resolve(s), fn.Result)
}

// referenceInputs returns a function type with a reference's parameters: those that are wanted or, where they are not
// known, those that are declared. It is nil after an error.
func (c *checker) referenceInputs(s *site, instance *ir.Type, referents []*candidate, shape *ir.Type) *ir.Type {
	if shape != nil {
		inputs := shape.Args[:len(shape.Args)-1]
		if !slices.ContainsFunc(inputs, c.hasUnknowns) {
			return shape
		}
		referents = slices.DeleteFunc(referents, func(cand *candidate) bool { return len(cand.fn.params)+count(instance != nil) != len(inputs) })
	}
	if len(referents) != 1 && (len(referents) == 0 || referents[0].fn.home == referents[1].fn.home) {
		c.noteCandidates(c.errorf(s.nameSpan, "there is not enough here to tell which `%s` is meant", s.name), referents).
			WithHint("write a lambda with typed parameters")
		return nil
	}
	cand := referents[0]
	c.bindReceivers(cand, s)
	var declared []*ir.Type
	if instance != nil {
		declared = append(declared, instance)
	}
	for _, param := range cand.fn.params {
		declared = append(declared, cand.types.Apply(param.Type))
	}
	return c.functionType(declared, c.unit)
}

// classReference gives x::class or Type::class.
func (c *checker) classReference(e *syntax.Reference) ir.Expr {
	at := e.Span()
	if e.X == nil {
		c.errorf(at, "`::class` needs a value or a class before it")
		return c.invalidExpr(at)
	}
	if q := c.qualifierOf(e.X); q != nil && q.class != nil {
		name := c.constant(at, q.class.name)
		if q.class.ir.Kind == ir.EnumClass {
			entries := c.resolve(&site{name: "entries", span: at, nameSpan: at, qualifier: q, reading: true})
			return c.callLibrary("enumClassNamed", at, name, entries)
		}
		return c.callLibrary("classNamed", at, name)
	}
	if name, isName := e.X.(*syntax.Name); isName {
		if param, isParameter := c.lookupType(name.Text, c.scope).(*parameter); isParameter && param.typ != nil {
			c.host.table.note(name.Span(), param, nil)
			return c.classOfParameter(param.typ, at)
		}
	}
	return c.callLibrary("classOf", at, c.value(e.X, c.anything))
}

func (c *checker) classOfParameter(param *ir.TypeParam, at diag.Span) ir.Expr {
	if !param.Reified {
		c.errorf(at, "`%s` is erased, so its class is not known", param.Name).WithHint("declare `inline fun <reified %s>`", param.Name)
		return c.invalidExpr(at)
	}
	return c.resolveInLibrary(&site{name: "classOfType", span: at, nameSpan: at, typeArgs: []*ir.Type{{Param: param}}})
}

// isInitialised gives ::property.isInitialized, which is whether reading the property throws.
func (c *checker) isInitialised(e *syntax.Reference, at diag.Span) ir.Expr {
	var read syntax.Expr = e.Name
	if e.X != nil {
		read = &syntax.Member{At: e.At, X: e.X, Name: e.Name}
	}
	return &ir.Try{
		Node: ir.Node{Span: at, Type: c.boolean},
		Body: c.sequence([]ir.Expr{c.value(read, nil), c.constant(at, true)}, c.boolean),
		Catches: []ir.Catch{{
			Var: &ir.Var{Span: at, Type: c.libraryType("UninitializedPropertyAccessException")}, Body: c.constant(at, false),
		}},
	}
}

// isReadable reports whether a symbol is a variable or a property, which unlike a value may be an extension.
func isReadable(sym symbol) bool {
	_, isProperty := sym.(*property)
	return isProperty || isValue(sym)
}
