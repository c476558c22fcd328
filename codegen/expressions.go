package codegen

import (
	"strconv"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// splitSize is the number of statements after which the rest of a block moves to a function of its own, since the Go
// compiler takes more than linear time in the size of a function. Code that may run often gets more, since the parts
// share their variables through the heap.
const (
	splitSize    = 300
	hotSplitSize = 1500
)

// expr lowers an expression. Its value comes in the representation of its type, or in one that says more.
func (b *builder) expr(e ir.Expr) low.Expr {
	if e == nil || b.dead {
		return unit
	}
	node := e.Info()
	if b.out.Effort.Spend(2); !b.scope.library {
		b.out.Effort.At(node.Span)
	}
	const hint = "remove `inline` from functions that call one another, or split the script"
	if b.statements > maxStatements {
		reject(b.out.Effort.Place(), "this script expands to more than "+strconv.Itoa(maxStatements)+" statements", hint)
	}
	if b.nesting++; b.nesting > maxNesting {
		reject(b.out.Effort.Place(), "this script expands to more than "+strconv.Itoa(maxNesting)+" levels of nesting", hint)
	}
	defer func() { b.nesting-- }()
	value := b.lowerExpr(e)
	if b.dead {
		return unit
	}
	if t := b.apply(node.Type); t.Class == b.source.Builtins.Nothing && !t.Nullable {
		// It can only have signalled, and that has been seen to; but Go must be told that it ends here.
		return b.propagate(b.lastSite())
	}
	return b.narrow(value, b.rep(node.Type))
}

// lastSite is the site of the call that has just been emitted, if there is one.
func (b *builder) lastSite() int {
	if n := len(b.stmts); n > 0 {
		return b.stmts[n-1].Site
	}
	return 0
}

func (b *builder) lowerExpr(e ir.Expr) low.Expr {
	switch e := e.(type) {
	case *ir.Const:
		return constantOf(e)
	case *ir.Let:
		return b.let(e)
	case *ir.Get:
		return b.read(e.Var)
	case *ir.Set:
		value := b.expr(e.Value)
		v, _ := b.scope.lookup(e.Var).(*low.Var)
		b.assign(v, value)
		return unit
	case *ir.GetGlobal:
		return b.getGlobal(e.Global, b.site(e.Span))
	case *ir.SetGlobal:
		return b.setGlobal(e.Global, b.expr(e.Value))
	case *ir.GetField:
		return b.getField(b.expr(e.Object), e.Field, e.Span)
	case *ir.SetField:
		values := b.operands(e.Object, e.Value)
		return b.setField(values[0], e.Field, values[1])
	case *ir.Template:
		return b.template(e)
	case *ir.Vararg:
		return b.vararg(e)
	case *ir.Equals:
		return b.equals(e)
	case *ir.Compare:
		values := b.operands(e.Left, e.Right)
		return b.compare(e.Op, values[0], values[1])
	case *ir.Is:
		return b.is(b.expr(e.Value), b.apply(e.Target))
	case *ir.Cast:
		return b.cast(e)
	}
	return b.lowerControl(e)
}

func (b *builder) lowerControl(e ir.Expr) low.Expr {
	switch e := e.(type) {
	case *ir.Block:
		return b.sequenceBlock(e)
	case *ir.If:
		return b.conditional(e)
	case *ir.Loop:
		b.block("done", func(done *target) {
			b.scope.bind(e.Label, done)
			b.forever(func() { b.expr(e.Body) })
		})
		return unit
	case *ir.For:
		return b.forLoop(e)
	case *ir.Break:
		return b.jump(b.scope.lookup(e.Label).(*target), b.expr(e.Value))
	case *ir.Return:
		return b.jump(b.scope.lookup(returnOf{e.From}).(*target), b.expr(e.Value))
	case *ir.Throw:
		return b.raise(b.site(e.Span), "guest.Throw($)", b.reference(b.expr(e.Value)))
	case *ir.Try:
		return b.try(e)
	}
	return b.lowerCall(e)
}

func (b *builder) lowerCall(e ir.Expr) low.Expr {
	switch e := e.(type) {
	case *ir.Call:
		return b.call(e)
	case *ir.New:
		if b.untakenFaults[e.Constructor.Owner] {
			return b.raise(0, "guest.Uncatch()")
		}
		return b.construct(e.Constructor, b.apply(e.Type), b.arguments(e.Args, nil), e.Into, e.Span)
	case *ir.Lambda:
		return b.closure(&lambda{fn: e.Func, scope: b.scope})
	case *ir.LocalFunc:
		b.keepResumes(e.Func, b.scope)
		b.scope.bind(e.Func, &lambda{fn: e.Func, scope: b.scope})
		return unit
	case *ir.Invoke:
		return b.invoke(e)
	case *ir.Perform:
		return b.perform(e)
	case *ir.Handle:
		return b.handle(e)
	case *ir.Abandon:
		return b.abandon(e)
	case *ir.Mask:
		return b.mask(e)
	case *ir.Without:
		return b.expr(e.Body)
	}
	panic("codegen: unknown expression")
}

func constantOf(e *ir.Const) low.Expr {
	switch value := e.Value.(type) {
	case bool:
		return boolean(value)
	case int64:
		return &low.Const{Type: low.IntRep, Value: value}
	case float64:
		return &low.Const{Type: low.DoubleRep, Value: value}
	case rune:
		return &low.Const{Type: low.CharRep, Value: value}
	case string:
		return text(value)
	case ir.Unit:
		return unit
	}
	return null(low.ValueRep)
}

// operands evaluates expressions in order.
func (b *builder) operands(list ...ir.Expr) []low.Expr {
	values := make([]low.Expr, len(list))
	for i, arg := range b.arguments(list, nil) {
		values[i] = arg.value
	}
	return values
}

func (b *builder) let(e *ir.Let) low.Expr {
	if l := b.pendingLambda(e.Value); l != nil && !e.Var.Mutable {
		b.scope.bind(e.Var, l)
		return unit
	}
	if e.Value != nil {
		b.bindValue(e.Var, b.expr(e.Value))
	} else if rep := b.rep(e.Var.Type); rep.Kind == low.Void {
		b.scope.bind(e.Var, unit)
	} else {
		b.scope.bind(e.Var, b.declare(e.Var.Name, rep, e.Var.Mutable))
	}
	return unit
}

// bindValue gives a variable its first value. A val is only a name for it.
func (b *builder) bindValue(v *ir.Var, value low.Expr) {
	rep := b.rep(v.Type)
	if v.Mutable && rep.Kind != low.Void {
		b.scope.bind(v, b.variable(v.Name, rep, value))
		return
	}
	value = b.narrow(b.stable(value), rep)
	if held, isVar := value.(*low.Var); isVar && held.Name == "" && !b.scope.library {
		held.Name = v.Name
	}
	b.scope.bind(v, value)
}

func (b *builder) read(v *ir.Var) low.Expr {
	switch meaning := b.scope.lookup(v).(type) {
	case *lambda:
		return b.closure(meaning)
	case *resumption:
		return b.storeResume(meaning)
	case low.Expr:
		return meaning
	}
	panic("codegen: variable " + v.Name + " is not in scope")
}

func (b *builder) sequenceBlock(e *ir.Block) low.Expr {
	rep := b.rep(e.Type)
	statements := func() low.Expr {
		return b.sequence(0, len(e.Exprs), rep, func(b *builder, i int) low.Expr { return b.expr(e.Exprs[i]) })
	}
	if e.Label == nil {
		return statements()
	}
	return b.labelled("done", rep, func(t *target) low.Expr {
		b.scope.bind(e.Label, t)
		return statements()
	})
}

func (b *builder) conditional(e *ir.If) low.Expr {
	const longChain = 8
	rep, chain := b.rep(e.Type), []*ir.If{e}
	for next, isIf := e.Else.(*ir.If); isIf && next.Type == e.Type; next, isIf = next.Else.(*ir.If) {
		chain = append(chain, next)
	}
	if len(chain) < longChain {
		return b.choose(rep, b.expr(e.Cond), func() low.Expr { return b.expr(e.Then) }, func() low.Expr { return b.expr(e.Else) })
	}
	// The links of a long chain follow one another, so that it has no depth and can be split.
	return b.labelled("chosen", rep, func(chosen *target) low.Expr {
		return b.sequence(0, len(chain)+1, rep, func(b *builder, i int) low.Expr {
			if i == len(chain) {
				return b.expr(chain[i-1].Else)
			}
			b.when(b.expr(chain[i].Cond), func() { b.jump(chosen, b.expr(chain[i].Then)) })
			return unit
		})
	})
}

// sequence lowers the steps from first up to end, and gives the value of the last.
func (b *builder) sequence(first, end int, rep low.Rep, step func(*builder, int) low.Expr) low.Expr {
	// Splitting is not worth a call for a few statements, and a loop's body should stay in one piece.
	const fewest = 8
	var value low.Expr = unit
	limit := hotSplitSize
	if b.cold {
		limit = splitSize
	}
	for i, start := first, b.size; i < end && !b.dead; i++ {
		if b.size-start > limit && end-i > fewest {
			b.escapeStaticHandlers(nil)
			rest := b.nested("continued", rep, func(inner *builder) low.Expr {
				inner.cold = b.cold
				return inner.sequence(i, end, rep, step)
			})
			return b.callFunc(0, rest)
		}
		value = step(b, i)
	}
	return value
}

// nested lowers code as a function of its own that is called directly.
func (b *builder) nested(name string, result low.Rep, body func(*builder) low.Expr) *low.Func {
	fn := newFunc(b.out.Name(name), result)
	b.define(fn, b.scope, body)
	return fn
}

func (b *builder) vararg(e *ir.Vararg) low.Expr {
	element := func(b *builder, i int) low.Expr { return b.expr(e.Elements[i]) }
	if b.mayPerform(&ir.Func{Body: e}, nil) {
		// An element may be resumed twice, and then each resumption needs an array of its own.
		values := b.operands(e.Elements...)
		element = func(_ *builder, i int) low.Expr { return values[i] }
	}
	array := b.get(listRep, "guest.NewArray($)", integer(len(e.Elements)))
	b.sequence(0, len(e.Elements), low.VoidRep, func(b *builder, i int) low.Expr {
		if i < len(e.Spread) && e.Spread[i] {
			b.do("guest.ListAddAll($, $)", array, b.coerce(element(b, i), listRep))
		} else {
			b.do("guest.ListAdd($, $)", array, b.coerce(element(b, i), low.ValueRep))
		}
		return unit
	})
	return array
}
