package typecheck

import (
	"cmp"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// statement checks a statement completely.
func (c *checker) statement(s syntax.Stmt) (made []ir.Expr) {
	start := c.mark()
	made = c.openStatement(s)
	c.complete(start)
	for _, e := range made {
		c.noteDivergence(e)
	}
	return made
}

func (c *checker) openStatement(s syntax.Stmt) []ir.Expr {
	var e ir.Expr
	switch s := s.(type) {
	case *syntax.PropertyDecl:
		return c.localVariable(s)
	case *syntax.DestructuringDecl:
		value := c.known(s.Init)
		whole := &ir.Let{Node: ir.Node{Span: s.Span(), Type: c.unit}, Var: &ir.Var{Span: s.Span(), Type: typeOf(value)}, Value: value}
		return append([]ir.Expr{whole}, c.destructure(s.Parts, whole.Var, s.Mutable)...)
	case *syntax.FunDecl:
		e = c.localFunction(s)
	case *syntax.ClassDecl:
		c.localClass(s)
		return nil
	case syntax.Decl:
		c.checkDeclaration(c.declare(s, c.scope, nil))
		return nil
	case *syntax.Assign:
		e = c.assign(s)
	case *syntax.For:
		e = c.forLoop(s)
	case *syntax.While:
		e = c.whileLoop(s)
	case *syntax.DoWhile:
		e = c.doWhileLoop(s)
	case *syntax.If:
		e = c.ifExpr(s, c.discarding())
	case *syntax.When:
		e = c.when(s, c.discarding(), false)
	case *syntax.Try:
		e = c.try(s, c.discarding())
	case syntax.Expr:
		e = c.infer(s, nil)
	}
	return []ir.Expr{e}
}

// inBlock runs check in a new local scope.
func (c *checker) inBlock(extent diag.Span, check func()) {
	outer := c.scope
	c.scope = outer.localChild(extent)
	check()
	c.scope = outer
}

// statements checks a block whose value is not used.
func (c *checker) statements(b *syntax.Block) *ir.Block {
	block := &ir.Block{Node: ir.Node{Span: b.Span(), Type: c.unit}}
	c.inBlock(b.Span(), func() {
		for _, s := range b.Stmts {
			block.Exprs = append(block.Exprs, c.statement(s)...)
		}
	})
	return block
}

// blockValue checks a block whose last expression is its value.
func (c *checker) blockValue(b *syntax.Block, want *ir.Type) ir.Expr {
	if len(b.Stmts) == 0 {
		return c.constant(b.Span(), ir.Unit{})
	}
	var exprs []ir.Expr
	c.inBlock(b.Span(), func() {
		for _, s := range b.Stmts[:len(b.Stmts)-1] {
			exprs = append(exprs, c.statement(s)...)
		}
		exprs = append(exprs, c.lastValue(b.Stmts[len(b.Stmts)-1], want)...)
	})
	last := &exprs[len(exprs)-1]
	if c.flow.dead && is(typeOf(*last), c.unit) {
		return c.sequence(exprs, c.nothing)
	}
	if is(want, c.unit) {
		// That may have turned out only while the block was being checked.
		return c.sequence(exprs, c.unit)
	}
	*last = c.coerce(*last, want)
	return c.sequence(exprs, typeOf(*last))
}

// lastValue checks the last statement of a block that has a value. What is no expression gives Unit.
func (c *checker) lastValue(s syntax.Stmt, want *ir.Type) []ir.Expr {
	mayBeUnit := want == nil || c.wouldFit(c.unit, want)
	switch s := s.(type) {
	case *syntax.If:
		if hasElse(s) || !mayBeUnit {
			return []ir.Expr{c.infer(s, want)}
		}
	case *syntax.When:
		return []ir.Expr{c.when(s, c.branching(want), !mayBeUnit)}
	case syntax.Expr:
		return []ir.Expr{c.infer(s, want)}
	}
	made := c.statement(s)
	if len(made) == 0 || !is(typeOf(made[len(made)-1]), c.unit) {
		made = append(made, c.constant(s.Span(), ir.Unit{}))
	}
	return made
}

// hasElse reports whether a chain of ifs ends in an else.
func hasElse(e *syntax.If) bool {
	for e.Else != nil {
		next, isIf := soleStatement(e.Else).(*syntax.If)
		if !isIf {
			return true
		}
		e = next
	}
	return false
}

func soleStatement(b *syntax.Block) syntax.Stmt {
	if len(b.Stmts) != 1 {
		return nil
	}
	return b.Stmts[0]
}

func (c *checker) localVariable(decl *syntax.PropertyDecl) []ir.Expr {
	v := &ir.Var{Name: decl.Name.Text, Span: decl.Name.Span()}
	let := &ir.Let{Node: ir.Node{Span: decl.Span(), Type: c.unit}, Var: v}
	if decl.Type != nil {
		v.Type = c.resolveType(decl.Type, c.scope)
	}
	switch {
	case decl.Receiver != nil || decl.Getter != nil || decl.Setter != nil:
		c.errorf(decl.Span(), "a local variable cannot have accessors or a receiver").WithHint("write a function, or move it to the top level")
		v.Type = c.invalid
	case decl.Delegate != nil:
		let.Value = c.delegate(decl.Delegate, v.Type)
		sym := c.delegated(decl, v.Type, func(at diag.Span) ir.Expr { return get(v, at) }, func(at diag.Span) ir.Expr { return c.constant(at, nil) })
		v.Type = typeOf(let.Value)
		sym.typ = cmp.Or(sym.typ, typeOf(sym.read(v.Span)))
		c.bind(c.scope, sym)
		return []ir.Expr{let}
	case decl.Init != nil:
		if let.Value = c.value(decl.Init, v.Type); v.Type == nil {
			v.Type = c.declaredType(let.Value, decl.Mutable)
		}
	case v.Type == nil:
		c.errorf(v.Span, "`%s` needs a type or a value", v.Name)
		v.Type = c.invalid
	}
	if c.bindVar(v); decl.Mutable {
		c.makeMutable(v)
	}
	if let.Value != nil {
		c.learnDeclared(c.placeOf(nil, v), let.Value, decl)
	} else if !decl.Has(syntax.ModLateinit) && !c.isInvalid(v.Type) {
		c.awaitValue(c.placeOf(nil, v))
	}
	return []ir.Expr{let}
}

// awaitValue notes a variable that is declared without a value.
func (c *checker) awaitValue(p *place) {
	c.deferred[p], c.declaredAt[p] = true, position{c.frame, len(c.frame.loops)}
	c.watch(p)
	c.flow = c.flow.declare(p)
}

func (c *checker) returnExpr(e *syntax.Return) ir.Expr {
	at := e.Span()
	target := c.frame
	for ; target != nil && (e.Label == nil && target.lambda || e.Label != nil && target.label != e.Label.Text); target = target.parent {
		if !target.transparent {
			return c.refuseReturn(e, target)
		}
	}
	if target == nil || target == c.topLevel {
		return c.refuseReturn(e, target)
	}
	jump := &ir.Return{Node: ir.Node{Span: at, Type: c.nothing}, From: target.fn}
	target.returned = true
	switch result := target.fn.Result; {
	case result == nil:
		c.errorf(at, "`%s` uses `return`, so its result type must be written", target.fn.Name)
	case e.Value == nil && !c.fits(c.unit, result):
		c.errorf(at, "this `return` needs a value of type `%s`", result)
	case e.Value == nil:
	case target.lambda && is(result, c.unit):
		return c.sequence(append(c.statement(e.Value), jump), c.nothing)
	case c.hasUnknowns(result):
		// What it leaves open is settled with the call that the lambda is passed to.
		start := c.mark()
		jump.Value = c.coerce(c.infer(e.Value, result), result)
		c.handOver(start, result)
	default:
		jump.Value = c.value(e.Value, result)
	}
	return jump
}

func (c *checker) refuseReturn(e *syntax.Return, barrier *frame) ir.Expr {
	switch {
	case barrier != nil && barrier.lambda && e.Label == nil:
		c.errorf(e.Span(), "`return` cannot leave this lambda, since it may run after the function has ended").
			WithHint("write `return@%s` to leave the lambda alone", cmp.Or(barrier.label, "label"))
	case e.Label != nil:
		c.errorf(e.Span(), "there is no function or lambda labelled `%s` that this can return from", e.Label.Text)
	default:
		c.errorf(e.Span(), "`return` is not allowed outside a function").WithHint("move this code into `fun main()`")
	}
	c.flow.dead = true
	return c.invalidExpr(e.Span())
}
