package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// While a constructor runs, a field that is declared without a value is followed like a local variable. Its
// place is keyed by its property.

// isConstructing reports whether an instance is that of a constructor of its class, and the code is in that constructor.
func (c *checker) isConstructing(cl *class, instance ir.Expr) bool {
	f := c.frame
	for f.once {
		f = f.parent
	}
	read, isGet := unnarrowed(instance).(*ir.Get)
	return isGet && f.fn.Kind == ir.ConstructorFunc && f.fn.Owner == cl.ir && read.Var == f.fn.Params[0]
}

// awaitsValue reports whether a constructor has to assign the property.
func (p *property) awaitsValue() bool {
	return p.field != nil && p.decl.Init == nil && p.decl.Delegate == nil && !p.field.Lateinit
}

// requireFields runs check, which is the part of a constructor that must assign the fields that are its job. Without a
// primary constructor, those that no init block assigns are the job of the secondary ones.
func (c *checker) requireFields(f *function, check func()) {
	cl := f.owner
	var awaited []*property
	for _, member := range cl.ordered {
		p, isProperty := member.(*property)
		if !isProperty || !p.awaitsValue() || !c.isAssignedIn(p.name, cl.ir.Span) {
			continue
		}
		early := cl.ir.Primary != nil || slices.ContainsFunc(initBlocks(cl), func(b *syntax.Block) bool { return c.isAssignedIn(p.name, b.Span()) })
		if early == (f == cl.initialiser) {
			awaited = append(awaited, p)
			c.awaitValue(c.placeOf(nil, p))
		}
	}
	check()
	for _, p := range awaited {
		c.requireAssigned(c.placeOf(nil, p), p.name, p.span)
	}
}

func initBlocks(cl *class) (blocks []*syntax.Block) {
	for _, member := range cl.decl.Members {
		if init, isInit := member.(*syntax.InitDecl); isInit {
			blocks = append(blocks, init.Block)
		}
	}
	return blocks
}

// initialisesField reports whether an assignment here gives a field its first value, and notes that it has one.
func (c *checker) initialisesField(p *property, instance ir.Expr) bool {
	if !p.awaitsValue() || !c.isConstructing(p.owner, instance) {
		return false
	}
	followed := c.placeOf(nil, p)
	first := c.mayInitialise(followed)
	c.flow = c.flow.assign(followed)
	return first
}

// requireInitialised refuses a constructor's read of a field that it has not set yet.
func (c *checker) requireInitialised(p *property, instance ir.Expr, at diag.Span) {
	if p.field == nil || c.isInvalid(p.typ) || c.frame == nil || !c.isConstructing(p.owner, instance) {
		return
	}
	c.requireAssigned(c.placeOf(nil, p), p.name, at)
	if p.decl.Init != nil && at.Start < p.decl.Span().End && !c.isInSecondaryConstructor(p.owner, at) {
		c.errorf(at, "`%s` is used before line %d gives it a value", p.name, p.span.Line()).WithHint("declare it earlier in the class")
	}
}

func (c *checker) isInSecondaryConstructor(cl *class, at diag.Span) bool {
	return slices.ContainsFunc(cl.constructors, func(f *function) bool {
		return f != cl.initialiser && f.ir.Span.Start <= at.Start && at.Start < f.ir.Span.End
	})
}

// constantOf is the value of a const val that is a literal, or nil. Reading it initialises nothing.
func (c *checker) constantOf(p *property, at diag.Span) ir.Expr {
	if !p.header.Has(syntax.ModConst) || p.decl.Mutable {
		return nil
	}
	if constant, isConst := c.initialValue(p).(*ir.Const); isConst && !c.isInvalid(constant.Type) {
		return &ir.Const{Node: ir.Node{Span: at, Type: constant.Type}, Value: constant.Value}
	}
	return nil
}

// wakeCompanion runs the init blocks of a class's companion before the class's first instance is made.
func (c *checker) wakeCompanion(cl *class) []ir.Expr {
	if cl.companion == nil || cl.companion.ir.Instance == nil || cl.ir.Kind != ir.PlainClass || initBlocks(cl.companion) == nil {
		return nil
	}
	return []ir.Expr{c.instance(cl.companion, cl.span)}
}

// guardInitialiser turns what an initialiser throws into ExceptionInInitializerError, and clears started so that no
// later use sees what it left half made. Without started there is no guard.
func (c *checker) guardInitialiser(body ir.Expr, started *ir.Global, at diag.Span) ir.Expr {
	if started == nil {
		return body
	}
	node := ir.Node{Span: at, Type: c.unit}
	thrown := &ir.Var{Name: "thrown", Span: at, Type: c.libraryType("Throwable")}
	failure := c.sequence([]ir.Expr{
		&ir.SetGlobal{Node: node, Global: started, Value: c.constant(at, false)},
		c.callLibrary("initialiserFailed", at, get(thrown, at)),
	}, c.nothing)
	return &ir.Try{Node: node, Body: c.sequence([]ir.Expr{body, c.constant(at, ir.Unit{})}, c.unit), Catches: []ir.Catch{{Var: thrown, Body: failure}}}
}
