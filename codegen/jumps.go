package codegen

import (
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// target is the end of a block, with the variable that takes the block's value.
type target struct {
	label  *low.Label
	result *low.Var
	owner  *low.Func
	// finallies is the number of finally blocks that were open when the block began.
	finallies int
	jumps     int
	// last is the latest jump's Break and the value that it carried, if it went straight here.
	last      *low.Stmt
	lastValue low.Expr
	// exit, if set, is the prompt by which a nested function aborts to the block.
	exit *low.Var
}

// labelled lowers a block that jumps may leave.
func (b *builder) labelled(name string, rep low.Rep, body func(*target) low.Expr) low.Expr {
	if b.dead {
		return unit
	}
	t := &target{label: &low.Label{Name: name}, owner: b.fn, finallies: len(b.finallies)}
	t.result = b.declare("", rep, false)
	stmts := b.collect(func() { b.jump(t, body(t)) })
	b.dead = false
	if n := len(stmts); t.jumps == 1 && n > 0 && stmts[n-1] == t.last {
		// The only way out is at the end, so there is no need for a block.
		b.stmts = append(b.stmts, stmts[:n-1]...)
		if t.result != nil {
			b.stmts = b.stmts[:len(b.stmts)-1]
		}
		return t.lastValue
	}
	if t.exit != nil {
		b.emit(&low.Stmt{Kind: low.Do, Dst: t.exit, Text: "new(int64)"})
		stmts = b.collect(func() {
			b.emit(&low.Stmt{Kind: low.Block, Label: &low.Label{Name: "signalled", Catches: true}, Body: stmts})
			b.when(b.not(b.get(low.BoolRep, "guest.Arrived($)", t.exit)), func() { b.propagate(0) })
		})
	}
	b.emit(&low.Stmt{Kind: low.Block, Label: t.label, Body: stmts})
	b.dead = t.jumps == 0
	return valueOf(t.result)
}

// block lowers a block without a value.
func (b *builder) block(name string, body func(*target)) {
	b.labelled(name, low.VoidRep, func(t *target) low.Expr { body(t); return unit })
}

// jump leaves a block with a value.
func (b *builder) jump(t *target, value low.Expr) low.Expr {
	if b.dead {
		return unit
	}
	t.jumps++
	t.lastValue = unit
	if t.result != nil {
		t.lastValue = value
		b.assign(t.result, value)
	}
	b.goTo(t)
	return unit
}

func (b *builder) goTo(t *target) {
	switch {
	case t.owner != b.fn:
		if t.exit == nil {
			t.exit = &low.Var{Name: "exit", Type: low.PlumbingRep("*int64"), Owner: t.owner}
		}
		if t.result != nil {
			// It becomes a cell, and must be treated like any var that resumptions share.
			t.result.Mutable = true
		}
		b.raise(0, "guest.Abort($, guest.Null())", t.exit)
	case len(b.finallies) > t.finallies:
		through := b.finallies[len(b.finallies)-1]
		through.exits = append(through.exits, t)
		b.assign(through.exit, integer(len(through.exits)))
		b.emit(&low.Stmt{Kind: low.Break, Label: through.label})
	default:
		t.last = &low.Stmt{Kind: low.Break, Label: t.label}
		b.emit(t.last)
	}
}

// finallyBlock is a finally whose try is being lowered. A jump out of the try notes its number in exit, runs the
// block, and then goes on.
type finallyBlock struct {
	label *low.Label
	exit  *low.Var
	exits []*target
}

func (b *builder) try(e *ir.Try) low.Expr {
	rep := b.rep(e.Type)
	if e.Finally == nil {
		return b.tryCatch(e, rep)
	}
	b.keepsHistory = true
	outcomeRep := low.PlumbingRep("*guest.Outcome")
	result := b.declare("", rep, false)
	pending := b.declare("pending", outcomeRep, false)
	b.assign(pending, &low.Const{Type: outcomeRep})
	finally := &finallyBlock{label: &low.Label{Name: "finally"}, exit: b.declare("exit", low.IntRep, false)}
	completes := false
	b.assign(finally.exit, integer(0))
	b.finallies = append(b.finallies, finally)
	body := b.collect(func() {
		b.catching(func() {
			b.assign(result, b.tryCatch(e, rep))
			completes = !b.dead
			b.emit(&low.Stmt{Kind: low.Break, Label: finally.label})
		})
		b.assign(pending, b.get(outcomeRep, "guest.Suspend()"))
	})
	b.finallies = b.finallies[:len(b.finallies)-1]
	b.emit(&low.Stmt{Kind: low.Block, Label: finally.label, Body: body})

	b.expr(e.Finally)
	b.when(b.compute(low.BoolRep, "$ != nil", pending), func() { b.raise(0, "guest.Proceed($)", pending) })
	for i, t := range finally.exits {
		b.when(b.compute(low.BoolRep, "$ == $", finally.exit, integer(i+1)), func() { b.goTo(t) })
		t.last = nil
	}
	if !completes {
		return b.propagate(0)
	}
	return valueOf(result)
}

// catching lowers code that never runs off its end, and continues after it when it throws or aborts.
func (b *builder) catching(body func()) {
	s := &low.Stmt{Kind: low.Block, Label: &low.Label{Name: "signalled", Catches: true}, Body: b.collect(body)}
	b.dead = false
	b.emit(s)
}

func (b *builder) tryCatch(e *ir.Try, rep low.Rep) low.Expr {
	if len(e.Catches) == 0 {
		return b.expr(e.Body)
	}
	return b.labelled("tried", rep, func(done *target) low.Expr {
		b.catches++
		b.catching(func() { b.jump(done, b.expr(e.Body)) })
		b.catches--
		exception := b.caught(e)
		for _, catch := range e.Catches {
			b.when(b.is(exception, b.apply(catch.Var.Type)), func() {
				b.bindValue(catch.Var, exception)
				b.jump(done, b.expr(catch.Body))
			})
		}
		return b.raise(0, "guest.Throw($)", exception)
	})
}

// caught stops a throw that one of the clauses may take, and gives the exception.
func (b *builder) caught(e *ir.Try) low.Expr {
	maker := b.faultMaker(e)
	if maker == nil {
		return b.caughtObject()
	}
	b.when(b.not(b.get(low.BoolRep, "guest.Throwing()")), func() { b.propagate(0) })
	thrown := b.get(low.AnyRep, "guest.Catch()")
	exception := b.choose(low.AnyRep, b.isNull(thrown), func() low.Expr {
		made := b.coerce(b.callFunc(0, maker), low.AnyRep)
		b.do("guest.Adopt($)", made)
		return made
	}, func() low.Expr { return thrown })
	return b.hold(low.Rep{Kind: low.Any, Go: "any"}, exception)
}
