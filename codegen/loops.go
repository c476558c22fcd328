package codegen

import (
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// countedRange is a range of Ints whose making has been seen, so that it need not exist to be looped over.
type countedRange struct {
	first, bound, step low.Expr
	// exclusive ranges stop short of bound.
	exclusive, descending bool
}

// rangePrimitive lowers the primitives that make or test ranges, and returns nil for any other.
func (b *builder) rangePrimitive(name string, args []low.Expr, at diag.Span) low.Expr {
	switch name {
	case "IntRange", "IntUntil", "IntDownTo":
		r := &countedRange{b.stable(args[0]), b.stable(args[1]), integer(1), name == "IntUntil", name == "IntDownTo"}
		made := b.result(listRep, &low.Stmt{Kind: low.Do, Text: "guest." + name + "($, $)", Args: args, Removable: true})
		b.ranges[made] = r
		return made
	case "RangeStep":
		if r := b.ranges[args[0]]; r != nil && isOne(r.step) {
			stepped := *r
			stepped.step = b.stable(args[1])
			// Making it is what throws for a bad step. Otherwise it is dropped unless it is used.
			if n, known := constant[int64](stepped.step); !known || n <= 0 {
				b.when(b.compare("<=", b.atRunTime(stepped.step)[0], integer(0)), func() {
					b.do("guest.RangeStep(guest.IntRange(0, 0), $)", stepped.step)
					b.propagate(b.site(at))
				})
			}
			made := b.result(listRep, &low.Stmt{Kind: low.Do, Text: "guest.RangeStep($, $)", Args: args, Removable: true})
			b.ranges[made] = &stepped
			return made
		}
	case "RangeContains":
		if r := b.ranges[args[0]]; r != nil && isOne(r.step) && args[1].Rep().Kind == low.Int {
			return b.and(b.compare(r.from(), args[1], r.first), func() low.Expr { return b.compare(r.to(), args[1], r.bound) })
		}
	}
	return nil
}

func isOne(e low.Expr) bool {
	n, known := constant[int64](e)
	return known && n == 1
}

// from and to are the comparisons that a member makes with first and bound.
func (r *countedRange) from() string {
	if r.descending {
		return "<="
	}
	return ">="
}

func (r *countedRange) to() string {
	switch {
	case r.descending:
		return ">="
	case r.exclusive:
		return "<"
	}
	return "<="
}

// forLoop loops by an index in a local variable, so that each resumption of the body continues from its own place.
func (b *builder) forLoop(e *ir.For) low.Expr {
	over := b.stable(b.expr(e.Over))
	if origin := b.origins[over]; origin != nil && origin.Rep().Kind == low.Pointer {
		over = origin
	}
	b.block("done", func(done *target) {
		b.scope.bind(e.Label, done)
		turn := func(element low.Expr) {
			b.bindValue(e.Var, element)
			b.expr(e.Body)
		}
		switch rep := over.Rep(); {
		case b.pipelineOf(over) != nil && b.statements < fusedStatements:
			// The body is lowered once for each yield, so nested loops multiply it until the program is too long to fuse.
			outer := b.scope
			b.pipelineOf(over)(b, b.site(e.Span), func(b *builder, element low.Expr) {
				b.in(outer.child(), func() low.Expr {
					b.bindValue(e.Var, element)
					return b.expr(e.Body)
				})
			})
		case b.ranges[over] != nil:
			b.countedLoop(b.ranges[over], done, turn)
		case rep.Go == low.StringRep.Go:
			b.stringLoop(over, done, turn)
		default:
			next := b.elements(e, over, done)
			b.forever(func() { turn(next()) })
		}
	})
	return unit
}

func (b *builder) stopIf(condition low.Expr, done *target) {
	b.when(condition, func() { b.jump(done, unit) })
}

func (b *builder) countedLoop(r *countedRange, done *target, turn func(low.Expr)) {
	i := b.variable("i", low.IntRep, r.first)
	beyond := func() low.Expr { return b.not(b.compare(r.to(), i, r.bound)) }
	advance, ahead, behind := "$ + $", r.bound, low.Expr(i)
	if r.descending {
		advance, ahead, behind = "$ - $", behind, ahead
	}
	if !r.exclusive {
		b.stopIf(beyond(), done)
	}
	b.forever(func() {
		if r.exclusive {
			b.stopIf(beyond(), done)
		}
		turn(i)
		// The counter must stop before it can overflow.
		switch {
		case !isOne(r.step):
			b.stopIf(b.compute(low.BoolRep, "uint64($-$) < uint64($)", ahead, behind, b.atRunTime(r.step)[0]), done)
		case !r.exclusive:
			b.stopIf(b.compare("==", i, r.bound), done)
		}
		b.assign(i, b.compute(low.IntRep, advance, i, r.step))
	})
}

func (b *builder) stringLoop(over low.Expr, done *target, turn func(low.Expr)) {
	length := b.get(low.IntRep, "guest.StringLength($)", over)
	b.countedLoop(&countedRange{first: integer(0), bound: length, step: integer(1), exclusive: true}, done, func(i low.Expr) {
		// The index is in range, so reading cannot throw.
		turn(b.fastPrimitive("StringAt", []low.Expr{over, i}, low.CharRep, func() low.Expr {
			return b.get(low.CharRep, "guest.StringAt($, $)", over, i)
		}))
	})
}

// elements prepares to loop over a collection. The function that it returns gives the next element, or ends the loop.
func (b *builder) elements(e *ir.For, over low.Expr, done *target) (next func() low.Expr) {
	rep, site := b.rep(e.Var.Type), b.site(e.Span)
	if over.Rep().Go == listRep.Go {
		return b.listElements(over, boolean(true), rep, site, done)
	}
	if e.Fallback != nil && b.layoutByGo[over.Rep().Go] != nil {
		return b.iteratorElements(e.Fallback, over, boolean(true), done)
	}
	nullable := listRep
	nullable.Nullable = e.Fallback != nil && over.Rep().Kind != low.Pointer && b.anyOwnIterable(e.Fallback)
	list := b.get(nullable, "guest.Elements($)", b.coerce(over, low.ValueRep))
	foreign := b.isNull(list)
	fromList := b.listElements(list, b.not(foreign), rep, site, done)
	if !nullable.Nullable {
		return fromList
	}
	fromIterator := b.iteratorElements(e.Fallback, over, foreign, done)
	return func() low.Expr { return b.choose(rep, foreign, fromIterator, fromList) }
}

// anyOwnIterable reports whether a class that is written in the language can be the source of an iteration.
func (g *generator) anyOwnIterable(iteration *ir.Iteration) bool {
	start := callee(iteration.Start)
	return start == nil || start.Owner == nil || g.mayBeOwn(start.Owner)
}

func (b *builder) listElements(list, present low.Expr, rep low.Rep, site int, done *target) (next func() low.Expr) {
	i := b.variable("i", low.IntRep, integer(0))
	takeStamp := func() low.Expr { return b.get(low.IntRep, "guest.ListStamp($)", list) }
	stamp := b.choose(low.IntRep, present, takeStamp, func() low.Expr { return integer(0) })
	general := func() low.Expr {
		element, more := b.temporary(low.ValueRep), b.temporary(low.BoolRep)
		b.emit(&low.Stmt{
			Kind: low.Do, Dst: element, Ok: more, Pair: true, Text: "guest.ListNext($, $, $)", Args: []low.Expr{list, i, stamp},
			Checked: true, Site: site,
		})
		b.stopIf(b.not(more), done)
		return element
	}
	return func() low.Expr {
		var element low.Expr
		if b.wantsFastPaths() {
			element = b.tryElement(list, i, rep, op(low.BoolRep, "guest.ListUnchanged($, $)", list, stamp), general)
		} else {
			element = general()
		}
		b.increment(i)
		return element
	}
}

func (b *builder) iteratorElements(iteration *ir.Iteration, over, needed low.Expr, done *target) (next func() low.Expr) {
	b.bindValue(iteration.Source, over)
	rep := b.rep(iteration.Iterator.Type)
	b.bindValue(iteration.Iterator, b.choose(rep, needed,
		func() low.Expr { return b.expr(iteration.Start) },
		func() low.Expr { return null(rep) }))
	return func() low.Expr {
		b.stopIf(b.not(b.expr(iteration.HasNext)), done)
		return b.expr(iteration.Next)
	}
}
