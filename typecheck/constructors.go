package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) newConstructor(cl *class, header *syntax.Header, at diag.Span, params []*syntax.Param) *function {
	f := c.newFunction(declaration{name: cl.name, span: cl.span, header: header, home: cl.scope, owner: cl, outside: cl.outside})
	f.constructs, f.typeParams = cl, cl.ir.TypeParams
	f.ir.Kind, f.ir.Span, f.ir.Virtual = ir.ConstructorFunc, at, false
	f.resolve = func() {
		// Not before now, since Any is declared before Unit.
		f.ir.Result = c.unit
		c.resolveHeading(cl)
		if cl.outerField != nil {
			f.receiver = &ir.Var{Name: "outer", Span: cl.span, Type: cl.outerField.Type}
		}
		if cl.ir.Kind == ir.EnumClass || cl.entry != nil {
			f.params = []*ir.Var{{Name: "entry name", Type: c.text}, {Name: "entry ordinal", Type: c.integer}}
			f.defaults = make([]syntax.Expr, len(f.params))
		}
		c.declareParams(f, params)
	}
	return f
}

func (c *checker) declareConstructors(cl *class) {
	if cl.ir.Kind == ir.InterfaceClass {
		if cl.decl.Primary != nil {
			c.errorf(cl.decl.Primary.Span(), "an interface has no constructor").WithHint("declare its properties in its body")
		}
		cl.initialiser = c.newConstructor(cl, noHeader, cl.ir.Span, nil)
		return
	}
	primary := cmp.Or(cl.decl.Primary, &syntax.PrimaryConstructor{})
	cl.initialiser = c.newConstructor(cl, &primary.Header, cl.ir.Span, primary.Params)
	cl.initialiser.define = func() { c.defineInitialiser(cl) }
	for _, member := range cl.decl.Members {
		if decl, isConstructor := member.(*syntax.ConstructorDecl); isConstructor {
			f := c.newConstructor(cl, &decl.Header, decl.Span(), decl.Params)
			f.define = func() { c.defineSecondary(f, decl) }
			cl.constructors = append(cl.constructors, f)
		}
	}
	if cl.decl.Primary != nil || len(cl.constructors) == 0 {
		cl.constructors = slices.Insert(cl.constructors, 0, cl.initialiser)
		cl.ir.Primary = cl.initialiser.ir
	}
	for _, param := range primary.Params {
		if param.Property {
			c.addMember(cl, c.declareProperty(propertyOf(param), cl.scope, cl))
		}
	}
}

// propertyOf rewrites a val or var parameter as a property whose initial value is the parameter.
func propertyOf(param *syntax.Param) *syntax.PropertyDecl {
	decl := &syntax.PropertyDecl{At: param.At, Header: param.Header, Mutable: param.Mutable, Name: param.Name, Init: param.Name}
	if !param.Has(syntax.ModVararg) {
		decl.Type = param.Type
	}
	return decl
}

// initialiserScope is the scope of property initialisers and init blocks.
func (c *checker) initialiserScope(cl *class) *scope {
	if cl.initialiserScope == nil {
		cl.initialiserScope = c.bodyScope(c.signature(cl.initialiser))
		c.within(surroundings{scope: cl.initialiserScope}, func() {
			for _, param := range cl.initialiser.params {
				c.bindVar(param)
			}
		})
	}
	return cl.initialiserScope
}

// beforeInstance checks the part of a constructor that cannot use the instance: its defaults, and what it passes on.
func (c *checker) beforeInstance(f *function, check func()) {
	s := f.scope
	if f.receiver != nil {
		s = c.instanceScope(s, f.owner.container, c.reader(f.receiver))
	}
	c.inFunction(f, s.localChild(f.ir.Span), func() {
		c.bindParams(f)
		check()
	})
}

func (c *checker) defineInitialiser(cl *class) {
	f := cl.initialiser
	body := &ir.Block{Node: ir.Node{Span: f.ir.Span, Type: c.unit}, Exprs: c.wakeCompanion(cl)}
	if f.receiver != nil {
		body.Exprs = append(body.Exprs, &ir.SetField{Node: body.Node, Object: get(f.this, f.span), Field: cl.outerField, Value: get(f.receiver, f.span)})
	}
	c.beforeInstance(f, func() {
		if cl.ir.Primary != nil {
			body.Exprs = append(body.Exprs, c.callSuper(f, c.superArguments(cl))...)
		}
	})
	// Constants come first, as in Kotlin they need no initialising.
	type step struct {
		start int
		run   func()
	}
	var steps []step
	for _, member := range cl.ordered {
		if p, isProperty := member.(*property); isProperty && p.field != nil {
			steps = append(steps, step{p.span.Start * count(!p.header.Has(syntax.ModConst)), func() {
				if c.typeOfProperty(p, p.span); c.initialValue(p) != nil {
					body.Exprs = append(body.Exprs, c.writeStorage(p, get(f.this, p.span), p.initial, p.span))
				}
			}})
		}
	}
	for _, block := range initBlocks(cl) {
		steps = append(steps, step{block.Span().Start, func() { body.Exprs = append(body.Exprs, c.statements(block)) }})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.start - b.start })
	c.inFunction(f, c.initialiserScope(cl), func() {
		c.requireFields(f, func() {
			for _, each := range steps {
				each.run()
			}
		})
	})
	f.ir.Body = body
}

func (c *checker) superArguments(cl *class) *syntax.ConstructorCall {
	if cl.entry != nil {
		return &syntax.ConstructorCall{At: cl.entry.At, Args: cl.entry.Args}
	}
	for _, written := range cl.decl.Supertypes {
		if written.Called {
			return &syntax.ConstructorCall{At: written.At, Args: written.Args}
		}
	}
	return &syntax.ConstructorCall{At: syntax.At{Range: cl.span}}
}

// callSuper calls the constructor of the superclass, if there is one.
func (c *checker) callSuper(f *function, call *syntax.ConstructorCall) []ir.Expr {
	super := c.superclass(f.owner)
	if super == nil {
		if len(call.Args) > 0 && !f.owner.damaged {
			c.errorf(call.Span(), "`%s` has no superclass to take these arguments", f.name).WithHint("an interface is named without `(…)`")
		}
		return nil
	}
	return []ir.Expr{c.callConstructor(f, super, call)}
}

// callConstructor has another constructor initialise the instance of f.
func (c *checker) callConstructor(f *function, of *ir.Type, call *syntax.ConstructorCall) ir.Expr {
	return c.settle(func() ir.Expr {
		s := &site{name: of.Class.Name, span: call.Span(), nameSpan: call.Span(), typeArgs: of.Args, initialises: f.this}
		if f.owner.ir.Kind == ir.EnumClass || f.owner.entry != nil {
			s.args = given(get(f.params[0], s.span), get(f.params[1], s.span))
		}
		s.args = append(s.args, c.arguments(call.Args)...)
		s.only = []found{{symbol: c.classes[of.Class]}}
		return c.resolve(s)
	})
}

func (c *checker) defineSecondary(f *function, decl *syntax.ConstructorDecl) {
	cl := f.owner
	body := &ir.Block{Node: ir.Node{Span: decl.Span(), Type: c.unit}}
	c.beforeInstance(f, func() {
		switch call := decl.Delegation; {
		case call != nil && !call.Super:
			body.Exprs = append(body.Exprs, c.callConstructor(f, cl.self, call))
			c.refuseCycle(f, body.Exprs[0])
		case cl.ir.Primary != nil:
			c.errorf(decl.Span(), "this constructor must call the primary one").WithHint("add `: this(…)`")
		default:
			body.Exprs = c.callSuper(f, cmp.Or(call, &syntax.ConstructorCall{At: decl.At}))
			initialise := &ir.Call{Node: body.Node, Func: c.signature(cl.initialiser).ir, TypeArgs: cl.self.Args, Direct: true}
			for _, param := range f.ir.Params[:len(initialise.Func.Params)] {
				initialise.Args = append(initialise.Args, get(param, decl.Span()))
			}
			body.Exprs = append(body.Exprs, initialise)
		}
	})
	c.inFunction(f, c.bodyScope(f), func() {
		for _, param := range f.params {
			c.bindVar(param)
		}
		check := func() {
			if decl.Block != nil {
				body.Exprs = append(body.Exprs, c.statements(decl.Block))
			}
		}
		if decl.Delegation == nil || decl.Delegation.Super {
			c.requireFields(f, check)
		} else {
			check()
		}
	})
	f.ir.Body = body
}

// refuseCycle notes the constructor that another calls, unless that leads back to it.
func (c *checker) refuseCycle(f *function, call ir.Expr) {
	made, isCall := call.(*ir.Call)
	if !isCall {
		return
	}
	for next := c.functions[made.Func]; next != nil; next = next.delegatesTo {
		if next == f {
			c.errorf(made.Span, "this constructor calls itself").WithHint("let one constructor do the work, and the others call it")
			return
		}
	}
	f.delegatesTo = c.functions[made.Func]
}
