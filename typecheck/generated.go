package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// newMember makes a method that the script does not write. It is checked only if it is used.
func (c *checker) newMember(cl *class, name string, modifiers syntax.Modifiers) *function {
	header := &syntax.Header{Modifiers: modifiers}
	f := c.newFunction(declaration{name: name, span: cl.span, header: header, home: cl.scope, owner: cl, outside: cl.outside})
	cl.members[name] = append(cl.members[name], f)
	return f
}

func (c *checker) declareDataMembers(cl *class) {
	var properties []*property
	declaredAt := map[diag.Span]symbol{}
	for _, member := range slices.Backward(cl.ordered) {
		declaredAt[member.common().span] = member
	}
	for _, param := range cl.decl.Primary.Params {
		p, isProperty := declaredAt[param.Name.Span()].(*property)
		if !isProperty {
			c.errorf(param.Span(), "each parameter of a data class must be a `val` or a `var`").WithEdit(param.Span().Before(), "val ")
			return
		}
		properties = append(properties, p)
	}
	for i, p := range properties {
		component := c.newMember(cl, componentName(i), syntax.ModOperator)
		component.resolve = func() { component.ir.Result = c.typeOfProperty(p, p.span) }
		c.synthesise(component, func(at diag.Span) ir.Expr { return c.readStorage(p, get(component.this, at), nil, at) })
	}
	copier := c.newMember(cl, "copy", 0)
	copier.resolve = func() {
		copier.ir.Result = cl.self
		for _, p := range properties {
			param := &ir.Var{Name: p.name, Span: p.span, Type: c.typeOfProperty(p, p.span)}
			param.Default = c.readStorage(p, get(copier.this, p.span), nil, p.span)
			copier.params, copier.defaults = append(copier.params, param), append(copier.defaults, p.decl.Name)
		}
	}
	c.synthesise(copier, func(at diag.Span) ir.Expr {
		made := &ir.New{Node: ir.Node{Span: at, Type: cl.self}, Constructor: c.signature(cl.initialiser).ir}
		for _, param := range copier.params {
			made.Args = append(made.Args, get(param, at))
		}
		return made
	})
}

// declareEntries gives an enum its entries, and values, valueOf and entries.
func (c *checker) declareEntries(cl *class) {
	classes := make([]*class, len(cl.decl.Entries))
	for i, entry := range cl.decl.Entries {
		global := &ir.Global{Name: entry.Name.Text, Span: entry.Name.Span(), Type: cl.self}
		cl.ir.Entries = append(cl.ir.Entries, global)
		c.bind(cl.static, c.staticValue(cl, entry.Name, func(at diag.Span) ir.Expr { return c.readEntry(cl, global, at) }))
		if classes[i] = cl; entry.HasBody {
			classes[i] = c.declareClass(&syntax.ClassDecl{At: entry.At, Name: entry.Name, Members: entry.Members}, cl.static, cl)
			classes[i].entry, classes[i].ir.Supers = entry, []*ir.Type{cl.self}
			cl.ordered = append(cl.ordered, classes[i])
		}
	}
	c.lazyGlobals(cl, cl.ir.Entries, func(at diag.Span) ir.Expr {
		body := &ir.Block{Node: ir.Node{Span: at, Type: c.unit}}
		for i, entry := range cl.decl.Entries {
			body.Exprs = append(body.Exprs, &ir.SetGlobal{Node: body.Node, Global: cl.ir.Entries[i], Value: c.makeEntry(classes[i], entry, i)})
		}
		return body
	})
	c.declareEnumFunctions(cl)
}

func (c *checker) readEntry(cl *class, entry *ir.Global, at diag.Span) ir.Expr {
	c.resolveHeading(cl)
	return &ir.GetGlobal{Node: ir.Node{Span: at, Type: cl.self}, Global: entry}
}

func (c *checker) staticValue(cl *class, name *syntax.Name, read func(diag.Span) ir.Expr) *variable {
	return &variable{declaration: c.newDeclaration(name, noHeader, cl.static, nil), read: read}
}

func (c *checker) makeEntry(of *class, entry *syntax.EnumEntry, ordinal int) ir.Expr {
	return c.settle(func() ir.Expr {
		s := &site{name: of.name, span: entry.Span(), nameSpan: entry.Name.Span(), only: []found{{symbol: of}}}
		s.args = given(c.constant(s.span, entry.Name.Text), c.constant(s.span, int64(ordinal)))
		if !entry.HasBody {
			s.args = append(s.args, c.arguments(entry.Args)...)
		}
		return c.resolve(s)
	})
}

func (c *checker) declareEnumFunctions(cl *class) {
	static := func(name string, resolve func(*function), body func(*function, diag.Span) ir.Expr) *function {
		f := c.newFunction(declaration{name: name, span: cl.span, header: noHeader, home: cl.static})
		f.resolve = func() { c.resolveHeading(cl); resolve(f) }
		c.synthesise(f, func(at diag.Span) ir.Expr { return body(f, at) })
		cl.static.add(name, f)
		return f
	}
	values := static("values", func(f *function) { f.ir.Result = c.libraryType("Array", cl.self) }, func(f *function, at diag.Span) ir.Expr {
		array := &ir.Vararg{Node: ir.Node{Span: at, Type: f.ir.Result}}
		for _, entry := range cl.ir.Entries {
			array.Elements, array.Spread = append(array.Elements, c.readEntry(cl, entry, at)), append(array.Spread, false)
		}
		return array
	})
	all := func(at diag.Span) ir.Expr {
		return &ir.Call{Node: ir.Node{Span: at, Type: c.resultOf(values, at)}, Func: values.ir}
	}
	static("valueOf", func(f *function) {
		f.params, f.ir.Result = []*ir.Var{{Name: "value", Span: cl.span, Type: c.text}}, cl.self
	}, func(f *function, at diag.Span) ir.Expr {
		return c.callLibrary("enumNamed", at, all(at), c.constant(at, cl.name), get(f.params[0], at))
	})
	entries := &syntax.Name{At: syntax.At{Range: cl.span}, Text: "entries"}
	cl.static.add("entries", c.staticValue(cl, entries, func(at diag.Span) ir.Expr { return c.callLibrary("enumList", at, all(at)) }))
}

// abstractMethods returns the methods of an interface, own and inherited, that have no body.
func (c *checker) abstractMethods(of *class) []*function {
	var abstract []*function
	for _, holder := range c.lineage(of) {
		for _, member := range holder.ordered {
			if f, isFunction := member.(*function); isFunction && f.abstract {
				abstract = append(abstract, f)
			}
		}
	}
	return abstract
}

// singleMethod returns the method that a lambda supplies for a fun interface, and its type, or nil.
func (c *checker) singleMethod(t *ir.Type) (*function, *ir.Type) {
	cl := c.classes[t.Class]
	if cl == nil || cl.ir.Kind != ir.InterfaceClass || !cl.header.Has(syntax.ModFun) {
		return nil, nil
	}
	abstract := c.abstractMethods(cl)
	if len(abstract) != 1 || len(c.signature(abstract[0]).typeParams) > 0 {
		return nil, nil
	}
	method := abstract[0]
	shape := c.functionType(typesOfVars(method.ir.Params[1:]), method.ir.Result)
	shape.Receiver = method.receiver != nil
	return method, bindingOf(t, method.owner.ir).Apply(shape)
}

// bindingOf gives the type parameters of one of t's classes their arguments.
func bindingOf(t *ir.Type, class *ir.Class) ir.Substitution {
	if super := t.As(class); super != nil {
		return ir.Bind(class.TypeParams, super.Args)
	}
	return ir.Substitution{}
}

// adapterOf is the class that implements a fun interface by calling a function value.
func (c *checker) adapterOf(cl *class) *class {
	if cl.adapter != nil {
		return cl.adapter
	}
	method, shape := c.singleMethod(cl.self)
	adapter := c.newClass(declaration{name: cl.name, span: cl.span, header: noHeader, home: cl.scope}, ir.PlainClass, nil, nil)
	adapter.inherited, adapter.heading, adapter.layout, cl.adapter = cl.inherited, finished, finished, adapter
	field := &ir.Field{Name: "function", Owner: adapter.ir, Type: shape}
	adapter.ir.Supers, adapter.ir.Fields = []*ir.Type{cl.self}, []*ir.Field{field}

	constructor := c.newConstructor(adapter, noHeader, cl.span, nil)
	constructor.params = []*ir.Var{{Name: field.Name, Span: cl.span, Type: shape}}
	adapter.constructors, adapter.ir.Primary = []*function{c.signature(constructor)}, constructor.ir
	c.synthesise(constructor, func(at diag.Span) ir.Expr {
		return &ir.SetField{Node: ir.Node{Span: at, Type: c.unit}, Object: get(constructor.this, at), Field: field, Value: get(constructor.params[0], at)}
	})
	c.forward(adapter, method, func(f *function, args []ir.Expr) ir.Expr {
		callee := &ir.GetField{Node: ir.Node{Span: f.span, Type: shape}, Object: get(f.this, f.span), Field: field}
		return &ir.Invoke{Node: ir.Node{Span: f.span, Type: f.ir.Result}, Callee: callee, Args: args}
	})
	return adapter
}

// forward gives a class an override of a method, or an accessor, that passes its arguments on.
func (c *checker) forward(cl *class, method *function, body func(f *function, args []ir.Expr) ir.Expr) {
	f := c.newMember(cl, method.name, syntax.ModOverride)
	f.resolve = func() {
		types := bindingOf(cl.self, method.owner.ir)
		copyOf := func(v *ir.Var) *ir.Var { return &ir.Var{Name: v.Name, Span: cl.span, Type: types.Apply(v.Type)} }
		f.typeParams, f.ir.Result = c.signature(method).typeParams, types.Apply(c.resultOf(method, cl.span))
		if method.receiver != nil {
			f.receiver = copyOf(method.receiver)
		}
		for _, param := range method.params {
			if f.params = append(f.params, copyOf(param)); param == method.vararg {
				f.vararg = f.params[len(f.params)-1]
			}
		}
		f.overridden = []*function{method}
	}
	c.synthesise(f, func(at diag.Span) ir.Expr {
		var args []ir.Expr
		for _, param := range f.ir.Params[1:] {
			args = append(args, get(param, at))
		}
		return body(f, args)
	})
	if method.property != nil {
		// Scripts reach it through the interface's property.
		cl.members[f.name] = cl.members[f.name][:len(cl.members[f.name])-1]
	}
	cl.forwarded = append(cl.forwarded, f)
}

// delegateInterface implements `Interface by value`.
func (c *checker) delegateInterface(cl *class, super *ir.Type, value syntax.Expr) {
	if super.Class.Kind != ir.InterfaceClass {
		c.errorf(value.Span(), "only an interface can be implemented with `by`")
		return
	}
	c.forwardAll(cl, super, c.delegateHolder(cl, "delegate for "+super.Class.Name, super, value))
}

// delegateHolder gives a class a hidden property for the value after by.
func (c *checker) delegateHolder(cl *class, name string, t *ir.Type, value syntax.Expr) *property {
	at := syntax.At{Range: value.Span()}
	holder := c.declareProperty(&syntax.PropertyDecl{At: at, Name: &syntax.Name{At: at, Text: name}, Init: value}, cl.scope, cl)
	holder.setType(t)
	c.addMember(cl, holder)
	return holder
}

// forwardAll passes the methods of an interface that a class does not override on to the value of a property.
func (c *checker) forwardAll(cl *class, super *ir.Type, holder *property) {
	for _, method := range c.methodsOf(c.classes[super.Class]) {
		if c.ownOverride(cl, method) != nil {
			continue
		}
		c.forward(cl, method, func(f *function, args []ir.Expr) ir.Expr {
			return &ir.Call{
				Node: ir.Node{Span: f.span, Type: f.ir.Result}, Func: method.ir,
				TypeArgs: slices.Concat(super.As(method.owner.ir).Args, typesOfParams(f.typeParams)),
				Args:     slices.Insert(args, 0, c.readStorage(holder, get(f.this, f.span), nil, f.span)),
			}
		})
	}
}
