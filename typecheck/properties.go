package typecheck

import (
	"cmp"
	"math"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) declareProperty(decl *syntax.PropertyDecl, home *scope, owner *class) *property {
	p := &property{declaration: c.newDeclaration(decl.Name, &decl.Header, home, owner), decl: decl}
	if p.storesValue() || decl.Delegate != nil {
		c.declareStorage(p)
	}
	p.getter = c.declareAccessor(p, p.name, decl.Getter)
	p.getter.resolve = func() {
		p.getter.typeParams, _ = c.declareTypeParams(decl.TypeParams, p.getter.scope)
		c.declareReceiver(p.getter, decl.Receiver)
		if decl.Getter != nil {
			p.getter.ir.Uses = c.resolveRow(decl.Getter.Uses, p.getter.scope)
		}
		if written := p.writtenType(); written != nil {
			p.setType(c.resolveType(written, p.getter.scope))
		}
	}
	p.getter.define = func() { c.defineGetter(p) }
	if decl.Mutable {
		p.setter = c.declareAccessor(p, p.name+"=", decl.Setter)
		p.setter.resolve = func() { c.resolveSetter(p) }
		p.setter.define = func() { c.defineSetter(p) }
	}
	return p
}

func hasBody(accessor *syntax.Accessor) bool { return accessor != nil && accessor.HasBody() }

func (p *property) writtenType() syntax.Type {
	if p.decl.Type == nil && p.decl.Getter != nil {
		return p.decl.Getter.Result
	}
	return p.decl.Type
}

func (p *property) isAbstract() bool {
	inInterface := p.owner != nil && p.owner.ir.Kind == ir.InterfaceClass && !hasBody(p.decl.Getter)
	return !p.header.Has(syntax.ModExternal) && (inInterface || p.header.Has(syntax.ModAbstract))
}

func (p *property) storesValue() bool {
	decl := p.decl
	if p.isAbstract() || p.header.Has(syntax.ModExternal) || decl.Receiver != nil || decl.Delegate != nil {
		return false
	}
	return decl.Init != nil || !hasBody(decl.Getter) || decl.Mutable && !hasBody(decl.Setter)
}

// isPlain reports whether an accessor does nothing but read or write the storage, and so need not be called.
func (p *property) isPlain(accessor *function) bool {
	written := p.decl.Getter
	if accessor == p.setter {
		written = p.decl.Setter
	}
	return p.storesValue() && !hasBody(written) && !accessor.ir.Virtual
}

func (c *checker) declareStorage(p *property) {
	mutable, lateinit := p.decl.Mutable && p.decl.Delegate == nil, p.header.Has(syntax.ModLateinit)
	if p.owner != nil {
		p.field = &ir.Field{Name: p.name, Owner: p.owner.ir, Mutable: mutable, Lateinit: lateinit}
		return
	}
	p.global = &ir.Global{Name: p.name, Span: p.span, Mutable: mutable, Lateinit: lateinit}
	if p.awaited = !p.home.library; p.awaited && mutable {
		extent := p.span.Source.Span(0, math.MaxInt)
		global := c.placeOf(nil, p.global)
		c.mutables[global] = &mutableVar{place: global, name: p.name, frame: c.topLevel, declared: originOf(p.span), extent: extent}
	}
}

func (c *checker) declareAccessor(p *property, name string, written *syntax.Accessor) *function {
	f := c.newFunction(p.declaration)
	f.name, f.ir.Name, f.ir.Span, f.property = name, name, p.decl.Span(), p
	f.abstract, f.extends = p.isAbstract(), p.decl.Receiver != nil
	if written != nil && written.Modifiers != 0 {
		header := *p.header
		header.Modifiers |= written.Modifiers
		f.header = &header
	}
	return f
}

func (p *property) setType(t *ir.Type) {
	p.typ, p.getter.ir.Result = t, t
	if p.decl.Delegate == nil {
		p.setStorageType(t)
	}
}

func (p *property) setStorageType(t *ir.Type) {
	if p.field != nil {
		p.field.Type = t
	} else if p.global != nil {
		p.global.Type = t
	}
}

// typeOfProperty is a property's type, which may have to be inferred for a use of it.
func (c *checker) typeOfProperty(p *property, use diag.Span) *ir.Type {
	if c.signature(p.getter); p.typ != nil {
		return p.typ
	}
	inferred := p.typing.once(func() {
		switch {
		case p.decl.Init != nil && p.storesValue():
			p.setType(c.declaredType(c.initialValue(p), p.decl.Mutable))
		case p.decl.Delegate != nil || p.decl.Getter != nil && p.decl.Getter.Expr != nil:
			c.checkBody(p.getter)
			p.setType(p.getter.ir.Result)
		default:
			if p.decl.Init == nil {
				c.errorf(p.span, "`%s` needs a type or a value", p.name)
			}
			p.setType(c.invalid)
		}
	})
	if !inferred {
		c.errorf(use, "the value of `%s` depends on itself, so its type must be written", p.name)
		return c.invalid
	}
	return p.typ
}

// initialValue checks a property's initialiser or delegate. It is nil if there is none.
func (c *checker) initialValue(p *property) ir.Expr {
	c.signature(p.getter)
	p.initialising.once(func() {
		check := func() {
			if p.decl.Delegate != nil {
				p.initial = c.delegate(p.decl.Delegate, p.typ)
				p.setStorageType(typeOf(p.initial))
			} else if p.decl.Init != nil {
				p.initial = c.value(p.decl.Init, p.typ)
			}
		}
		switch {
		case p.owner != nil:
			c.inFunction(p.owner.initialiser, c.initialiserScope(p.owner), check)
		case p.home.library:
			c.within(surroundings{scope: p.home, frame: &frame{fn: c.lazyInitialiser(p)}}, check)
			if p.global != nil && p.initial != nil {
				p.global.Init.Body = &ir.SetGlobal{Node: ir.Node{Span: p.span, Type: c.unit}, Global: p.global, Value: p.initial}
			}
		case c.frame == c.topLevel:
			check()
		default:
			c.within(surroundings{scope: p.home, frame: c.topLevel}, check)
		}
	})
	return p.initial
}

func (c *checker) lazyInitialiser(p *property) *ir.Func {
	init := &ir.Func{Name: p.name, Span: p.span, Result: c.unit, Library: true}
	if p.global != nil {
		p.global.Init = init
	}
	return init
}

// readStorage reads a property's field, of an instance whose type arguments are given, or its global.
func (c *checker) readStorage(p *property, instance ir.Expr, types ir.Substitution, at diag.Span) ir.Expr {
	if p.decl.Delegate != nil && c.initialValue(p) == nil {
		c.errorf(at, "the value of `%s` depends on itself, so its type must be written", p.name)
		return c.invalidExpr(at)
	}
	if p.field != nil {
		return &ir.GetField{Node: ir.Node{Span: at, Type: types.Apply(p.field.Type)}, Object: instance, Field: p.field}
	}
	if p.home.library {
		if constant, isConst := c.initialValue(p).(*ir.Const); isConst && !p.decl.Mutable {
			return &ir.Const{Node: ir.Node{Span: at, Type: p.typ}, Value: constant.Value}
		}
	}
	return &ir.GetGlobal{Node: ir.Node{Span: at, Type: p.global.Type}, Global: p.global}
}

func (c *checker) writeStorage(p *property, instance, value ir.Expr, at diag.Span) ir.Expr {
	if p.field != nil {
		return &ir.SetField{Node: ir.Node{Span: at, Type: c.unit}, Object: instance, Field: p.field, Value: value}
	}
	return &ir.SetGlobal{Node: ir.Node{Span: at, Type: c.unit}, Global: p.global, Value: value}
}

func instanceOf(accessor *function, at diag.Span) ir.Expr {
	if accessor.this == nil {
		return nil
	}
	return get(accessor.this, at)
}

// backing is a property's storage or its delegate, as a variable in one of its accessors.
func (c *checker) backing(accessor *function) *variable {
	p := accessor.property
	v := &variable{declaration: declaration{name: "field", span: p.span, header: noHeader}, typ: p.typ}
	v.read = func(at diag.Span) ir.Expr { return c.readStorage(p, instanceOf(accessor, at), nil, at) }
	if p.decl.Mutable {
		v.write = func(at diag.Span, value ir.Expr) ir.Expr {
			return c.writeStorage(p, instanceOf(accessor, at), value, at)
		}
	}
	if p.decl.Delegate == nil {
		return v
	}
	return c.delegated(p.decl, p.typ, v.read, func(at diag.Span) ir.Expr {
		if owner := cmp.Or(accessor.receiver, accessor.this); owner != nil {
			return get(owner, at)
		}
		return c.constant(at, nil)
	})
}

func (c *checker) defineAccessor(f *function, written *syntax.Accessor, plain func(*variable) ir.Expr) {
	p := f.property
	stores := p.field != nil || p.global != nil
	if p.storesValue() && p.typing == notStarted {
		c.typeOfProperty(p, p.span)
	}
	switch {
	case hasBody(written):
		c.defineBody(f, &written.Body, func() {
			if stores {
				c.scope.add("field", c.backing(f))
			}
		})
	case stores:
		c.inFunction(f, c.bodyScope(f), func() { f.ir.Body = plain(c.backing(f)) })
		if f.ir.Result == nil {
			f.ir.Result = typeOf(f.ir.Body)
		}
		fallthrough
	default:
		c.checkOverride(f)
	}
}

func (c *checker) defineGetter(p *property) {
	if p.decl.Getter != nil && p.decl.Getter.Block != nil && p.typing == notStarted {
		c.typeOfProperty(p, p.span)
	}
	c.defineAccessor(p.getter, p.decl.Getter, func(v *variable) ir.Expr { return v.read(p.span) })
}

func (c *checker) resolveSetter(p *property) {
	f, getter := p.setter, c.signature(p.getter)
	f.scope, f.typeParams, f.ir.Result = getter.scope, getter.typeParams, c.unit
	if getter.receiver != nil {
		f.receiver = new(*getter.receiver)
	}
	value := &ir.Var{Name: "value", Span: p.span, Type: c.typeOfProperty(p, p.span)}
	if written := p.decl.Setter; written != nil && written.Param != nil {
		value.Name, value.Span, f.ir.Uses = written.Param.Name.Text, written.Param.Name.Span(), c.resolveRow(written.Uses, f.scope)
	}
	f.params = []*ir.Var{value}
}

func (c *checker) defineSetter(p *property) {
	c.defineAccessor(p.setter, p.decl.Setter, func(v *variable) ir.Expr { return v.write(p.span, get(p.setter.params[0], p.span)) })
}

func (c *checker) checkProperty(p *property) {
	t := c.typeOfProperty(p, p.span)
	decl, stores := p.decl, p.storesValue()
	switch lateinit := p.header.Has(syntax.ModLateinit); {
	case p.header.Has(syntax.ModExternal) && !p.home.library:
		c.errorf(p.span, "a script cannot declare `external` properties")
	case decl.Init != nil && !stores:
		c.errorf(decl.Init.Span(), "`%s` stores nothing, so it cannot have an initial value", p.name).WithHint("write `get() = …`")
	case decl.Receiver != nil && decl.Delegate == nil && !p.header.Has(syntax.ModExternal) && !p.isAbstract() &&
		(!hasBody(decl.Getter) || decl.Mutable && !hasBody(decl.Setter)):
		c.errorf(p.span, "the extension property `%s` stores nothing, so it needs accessors", p.name)
	case lateinit && (!decl.Mutable || decl.Init != nil || t.Nullable || c.isScalar(t)):
		c.errorf(p.span, "`lateinit` needs a `var` without a value, whose type is not nullable, a number, Char or Boolean")
	case stores && decl.Init == nil && !lateinit && p.owner != nil && !c.isAssignedIn(p.name, p.owner.ir.Span):
		c.errorf(p.span, "`%s` is never given a value", p.name).WithHint("write `= …`, or assign it in an `init` block")
	}
	if stores || decl.Delegate != nil {
		c.initialValue(p)
	}
	for _, accessor := range []*function{p.getter, p.setter} {
		if accessor != nil && (!p.isPlain(accessor) || p.owner != nil) {
			c.checkBody(accessor)
			if !p.isPlain(accessor) && (hasBody(decl.Getter) || hasBody(decl.Setter) || decl.Delegate != nil) {
				c.checkDeclaration(accessor)
			}
		}
	}
}

func (c *checker) isScalar(t *ir.Type) bool {
	return is(t, c.integer) || is(t, c.double) || is(t, c.char) || is(t, c.boolean)
}

// delegate checks the expression after by, for a property whose type may be nil.
func (c *checker) delegate(written syntax.Expr, propertyType *ir.Type) ir.Expr {
	if propertyType == nil {
		return c.value(written, nil)
	}
	if call, isCall := written.(*syntax.Call); isCall && call.Callee.Span().Text() == "lazy" {
		return c.value(written, c.libraryType("Lazy", propertyType))
	}
	return c.settle(func() ir.Expr {
		// What getValue gives is the property's type, which may settle the delegate's type arguments.
		value := c.infer(written, nil)
		for _, member := range c.membersNamed(typeOf(value), "getValue") {
			if f, isFunction := member.(*function); isFunction && c.hasUnknowns(typeOf(value)) {
				result := bindingOf(typeOf(value), f.owner.ir).Apply(c.resultOf(f, written.Span()))
				c.attempt(func() bool { return c.subtype(result, propertyType) && c.subtype(propertyType, result) })
			}
		}
		return value
	})
}

// delegated makes a variable that is read and written through a delegate. Its type may be nil.
func (c *checker) delegated(decl *syntax.PropertyDecl, t *ir.Type, delegate, owner func(diag.Span) ir.Expr) *variable {
	v := &variable{declaration: c.newDeclaration(decl.Name, &decl.Header, c.scope, nil), typ: t}
	call := func(name string, at diag.Span, want *ir.Type, more ...ir.Expr) ir.Expr {
		s := &site{name: name, span: at, nameSpan: decl.Delegate.Span(), receiver: delegate(at), want: want}
		if typeOf(s.receiver).Class.IsLibrary("Lazy") && name == "getValue" {
			s.name, s.reading = "value", true
		} else {
			s.args = given(append([]ir.Expr{owner(at), c.callLibrary("KProperty", at, c.constant(at, v.name))}, more...)...)
		}
		return c.settle(func() ir.Expr { return c.coerce(c.resolve(s), want) })
	}
	v.read = func(at diag.Span) ir.Expr { return call("getValue", at, t) }
	if decl.Mutable {
		v.write = func(at diag.Span, value ir.Expr) ir.Expr { return call("setValue", at, nil, value) }
	}
	return v
}
