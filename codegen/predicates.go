package codegen

import (
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

func (b *builder) isNull(value low.Expr) low.Expr {
	rep := value.Rep()
	if _, isConst := value.(*low.Const); isConst || !rep.Nullable {
		return boolean(isNull(value))
	}
	if origin := b.origins[value]; origin != nil && !origin.Rep().Nullable {
		return boolean(false)
	}
	return b.isNil(value)
}

// isNil tests a value whatever its type promises.
func (b *builder) isNil(value low.Expr) low.Expr {
	if value.Rep().Kind == low.Value {
		value = b.reference(value)
	}
	return b.compute(low.BoolRep, "$ == nil", value)
}

func (b *builder) and(first low.Expr, second func() low.Expr) low.Expr {
	return b.choose(low.BoolRep, first, second, func() low.Expr { return boolean(false) })
}

func (b *builder) or(first low.Expr, second func() low.Expr) low.Expr {
	return b.choose(low.BoolRep, first, func() low.Expr { return boolean(true) }, second)
}

func (b *builder) equals(e *ir.Equals) low.Expr {
	if right, isConst := e.Right.(*ir.Const); isConst && right.Value == nil && b.pendingLambda(e.Left) != nil {
		return boolean(false)
	}
	values := b.operands(e.Left, e.Right)
	x, y := values[0], values[1]
	left, right := x.Rep(), y.Rep()
	// Only what is known to be Doubles compares as IEEE 754 says. Otherwise NaN equals itself, and the zeros differ.
	double := b.source.Builtins.Double
	ieee := e.Left.Info().Type.Class == double && e.Right.Info().Type.Class == double
	switch {
	case b.dead:
		return unit
	case isNull(y):
		return b.isNull(x)
	case isNull(x):
		return b.isNull(y)
	case !ieee && (left.Kind == low.Double || right.Kind == low.Double):
	case ieee && left.Kind == low.Value && right.Kind == low.Value:
		return b.choose(low.BoolRep, b.isNull(y), func() low.Expr { return b.isNull(x) },
			func() low.Expr { return b.holds(x, b.coerce(y, low.DoubleRep)) })
	case left.Scalar() != "" && left.Kind == right.Kind:
		return b.compare("==", x, y)
	case left.Kind == low.Value && right.Scalar() != "":
		return b.holds(x, y)
	case right.Kind == low.Value && left.Scalar() != "":
		return b.holds(y, x)
	case left == low.StringRep && right == low.StringRep:
		return b.get(low.BoolRep, "guest.StringEqual($, $)", x, y)
	case e.Identity || b.equalsOnlyItself(left):
		return b.identical(x, y)
	}
	return b.attempt(b.site(e.Span), low.BoolRep, "guest.Equal($, $)", b.coerce(x, low.ValueRep), b.coerce(y, low.ValueRep))
}

// holds reports whether a Value is the given scalar.
func (b *builder) holds(value, scalar low.Expr) low.Expr {
	return b.and(b.hasTag(value, scalar.Rep()), func() low.Expr { return b.compare("==", b.coerce(value, scalar.Rep()), scalar) })
}

func (b *builder) identical(x, y low.Expr) low.Expr {
	if x.Rep().Kind == low.Pointer && x.Rep().Go == y.Rep().Go {
		return b.compute(low.BoolRep, "$ == $", x, y)
	}
	return b.get(low.BoolRep, "guest.Same($, $)", b.coerce(x, low.ValueRep), b.coerce(y, low.ValueRep))
}

func (g *generator) equalsOnlyItself(rep low.Rep) bool {
	l := g.layoutByGo[rep.Go]
	return l != nil && !l.class.Data && runtimeOverride(l.class, "equals") == nil
}

// compare applies a Go comparison to two scalars of one kind.
func (b *builder) compare(operator string, x, y low.Expr) low.Expr {
	if b.dead {
		return unit
	}
	return b.compute(low.BoolRep, "$ "+operator+" $", x, b.coerce(y, x.Rep()))
}

func (b *builder) compareTo(site int, x, y low.Expr) low.Expr {
	switch {
	case x.Rep() == low.StringRep && y.Rep() == low.StringRep:
		return b.get(low.IntRep, "guest.StringCompare($, $)", x, y)
	case x.Rep() == low.IntRep && y.Rep() == low.IntRep:
		return b.choose(low.IntRep, b.compare("<", x, y), func() low.Expr { return integer(-1) }, func() low.Expr {
			return b.choose(low.IntRep, b.compare(">", x, y),
				func() low.Expr { return integer(1) }, func() low.Expr { return integer(0) })
		})
	}
	return b.attempt(site, low.IntRep, "guest.Compare($, $)", b.coerce(x, low.ValueRep), b.coerce(y, low.ValueRep))
}

// is tests a value against a type, whose arguments are erased.
func (b *builder) is(value low.Expr, target *ir.Type) low.Expr {
	switch {
	case b.dead:
		return unit
	case target.Param != nil:
		return boolean(true)
	case target.Nullable:
		return b.or(b.isNull(value), func() low.Expr { return b.isInstance(value, target.Class) })
	}
	return b.isInstance(value, target.Class)
}

func (b *builder) isInstance(value low.Expr, class *ir.Class) low.Expr {
	from, to := value.Rep(), b.classRep(class)
	refinement := annotation(class.Annotations, "Test")
	switch {
	case class == b.source.Builtins.Nothing || isNull(value):
		return boolean(false)
	case class == b.source.Builtins.Any:
		return b.not(b.isNull(value))
	case to.Kind == low.Void || to.Scalar() != "":
		return b.hasTag(value, to)
	case to.Kind == low.Pointer && from.Go == to.Go && refinement == "":
		return b.not(b.isNull(value))
	case to.Kind == low.Pointer || to.Kind == low.Function:
		to.Nullable = false
		instance, ok := b.pair(to, "$.("+to.Go+")", b.inInterface(value))
		if refinement == "" {
			return ok
		}
		return b.and(ok, func() low.Expr { return b.get(low.BoolRep, b.runtimeName(refinement)+"($)", instance) })
	}
	if exact := b.layoutByGo[from.Go]; exact != nil {
		return b.and(boolean(ir.Inherits(exact.class, class)), func() low.Expr { return b.not(b.isNull(value)) })
	}
	return b.callFunc(0, b.classTest(class), b.inInterface(value))
}

func (b *builder) hasTag(value low.Expr, scalar low.Rep) low.Expr {
	if from := value.Rep(); from.Kind != low.Value {
		return boolean(from.Kind == scalar.Kind)
	}
	return b.isTag(b.reference(value), scalar)
}

func (b *builder) isTag(reference low.Expr, scalar low.Rep) low.Expr {
	tag := "guest." + scalar.Scalar() + "Tag"
	if scalar.Kind == low.Void {
		tag = "guest.UnitTag"
	}
	_, ok := b.pair(low.PlumbingRep(tag), "$.("+tag+")", reference)
	return ok
}

// classTest is the function that tells whether a reference belongs to an interface or an open class.
func (g *generator) classTest(class *ir.Class) *low.Func {
	return g.openSet(openSetKey{class, "is"}, func() *openSet {
		fn := newFunc(g.out.Name("is"+class.Name), low.BoolRep, low.AnyRep)
		return &openSet{fn: fn, size: func() int { return len(g.membersOf(class)) }, build: func(b *builder) low.Expr {
			found := func() { b.leave(boolean(true)) }
			for _, scalar := range g.scalarsIn(class) {
				b.when(b.isTag(fn.Params[0], scalar), found)
			}
			for _, member := range g.membersOf(class) {
				ok := b.isExactly(fn.Params[0], member)
				if annotation(member.Annotations, "Test") != "" {
					ok = b.isInstance(fn.Params[0], member)
				}
				b.when(ok, found)
			}
			return boolean(false)
		}}
	})
}

func (b *builder) isExactly(reference low.Expr, class *ir.Class) low.Expr {
	_, ok := b.asExactly(reference, class)
	return ok
}

// asExactly tests whether a reference points to the class's own Go type.
func (b *builder) asExactly(reference low.Expr, class *ir.Class) (instance, ok *low.Var) {
	rep := b.instanceRep(class)
	return b.pair(rep, "$.("+rep.Go+")", reference)
}

// requireRep throws, as the JVM would, where a value turns out not to be what an unchecked cast said.
func (b *builder) requireRep(value low.Expr, to low.Rep) {
	var fits low.Expr
	name := strings.TrimPrefix(to.Go, "*guest.")
	switch {
	case to.Scalar() != "":
		fits, name = b.hasTag(b.coerce(value, low.ValueRep), to), strings.Replace(to.Scalar(), "Bool", "Boolean", 1)
	case to.Kind == low.Pointer:
		if _, fits = b.pair(to, "$.("+to.Go+")", b.inInterface(value)); to.Nullable {
			fits = b.or(fits, func() low.Expr { return b.isNil(value) })
		}
		if l := b.layoutByGo[to.Go]; l != nil {
			name = l.class.Name
		}
	default:
		return
	}
	b.when(b.not(fits), func() { b.raise(b.latestSite, "guest.CastFailed($, $)", b.coerce(value, low.ValueRep), text(name)) })
}

func (b *builder) cast(e *ir.Cast) low.Expr {
	value := b.expr(e.Value)
	if !e.Checked || b.dead {
		return value
	}
	from, to := e.Value.Info().Type, b.apply(e.Type)
	if from.Class == e.Type.Class && from.Param == e.Type.Param {
		if !e.Type.Nullable {
			b.when(b.isNull(value), func() { b.raise(b.site(e.Span), `guest.Raise(guest.NullFault, "")`) })
		}
		return value
	}
	// As in Kotlin, a cast to a type parameter that is not reified checks nothing.
	if e.Type.Param == nil || e.Type.Param.Reified {
		b.when(b.not(b.is(value, to)), func() {
			name, _, _ := strings.Cut(to.WithNullable(false).String(), "<")
			b.raise(b.site(e.Span), "guest.CastFailed($, $)", b.coerce(value, low.ValueRep), text(name))
		})
	}
	return value
}
