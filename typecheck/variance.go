package typecheck

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// occurs reports whether a parameter is in t at a position that is not of the allowed variance, given that of t.
func occurs(param *ir.TypeParam, t *ir.Type, position, allowed ir.Variance) bool {
	if t.Param != nil {
		return t.Param == param && position != allowed
	}
	for i, arg := range t.Args {
		inner := varianceAt(t, i)
		if position == ir.Invariant {
			inner = ir.Invariant
		} else if position == ir.Contravariant && inner != ir.Invariant {
			inner = ir.Covariant + ir.Contravariant - inner
		}
		if occurs(param, arg, inner, allowed) {
			return true
		}
	}
	return false
}

// checkVariance reports the members and supertypes of a script's class that use an in or out parameter the wrong way.
func (c *checker) checkVariance(cl *class) {
	for _, param := range cl.ir.TypeParams {
		if param.Variance == ir.Invariant || cl.ir.Library {
			continue
		}
		check := func(t *ir.Type, position ir.Variance, d *declaration) {
			if t != nil && occurs(param, t, position, param.Variance) {
				c.reportVariance(param, d)
			}
		}
		for _, super := range cl.ir.Supers {
			check(super, ir.Covariant, &cl.declaration)
		}
		for _, member := range cl.ordered {
			for _, f := range accessorsOf(member) {
				if f.header.Has(syntax.ModPrivate) || strings.Contains(f.ir.Span.Text(), "@UnsafeVariance") {
					continue
				}
				check(c.signature(f).ir.Result, ir.Covariant, member.common())
				for _, input := range f.params {
					check(f.elementType(input), ir.Contravariant, member.common())
				}
			}
		}
	}
}

func (c *checker) reportVariance(param *ir.TypeParam, d *declaration) {
	keyword, misuse := "out", "takes"
	if param.Variance == ir.Contravariant {
		keyword, misuse = "in", "gives"
	}
	c.errorf(d.span, "`%s` is declared `%s`, but `%s` %s one", param.Name, keyword, d.name, misuse).
		WithHint("remove `%s`, or make `%s` private or an extension", keyword, d.name)
}

// losesProjection reports whether taking a for b would let a script write what an argument's out or star forbids.
// A generic function may still take it, since it knows nothing of the argument.
func (c *checker) losesProjection(a, b *ir.Type, i int) bool {
	return varianceAt(a, i) == ir.Covariant && varianceAt(b, i) == ir.Invariant && !c.scope.library && c.depth == 1 &&
		!c.hasUnknowns(b.Args[i]) && !c.hasUnknowns(a.Args[i])
}

// storingFunctions are those of the library that keep their arguments. Its others only compare them.
var storingFunctions = []string{"add", "addAll", "addFirst", "addLast", "fill", "offer", "plusAssign", "push", "put", "putAll", "set"}

// checkProjections refuses to pass values to a receiver whose type arguments are known only by out or a star.
func (c *checker) checkProjections(f *function, cand *candidate, at diag.Span) {
	receiver, declared := cand.dispatch, f.this
	if f.receiver != nil {
		receiver, declared = cand.extension, f.receiver
	}
	if receiver == nil || declared == nil || declared.Type.Class == nil || c.scope.library ||
		f.ir.Library && !slices.Contains(storingFunctions, f.name) {
		return
	}
	t := typeOf(receiver)
	for i, projection := range t.Projections {
		if projection != ir.Covariant || t.Class.TypeParams[i].Variance == ir.Covariant {
			continue
		}
		general := c.classes[t.Class].self.As(declared.Type.Class)
		if general == nil {
			continue
		}
		for j, arg := range general.Args {
			if arg.Param == t.Class.TypeParams[i] && varianceAt(declared.Type, j) != ir.Covariant && f.takes(declared.Type.Args[j].Param) {
				c.errorf(at, "a `%s` can only be read, since its exact type is not known", t).WithHint("write the type without `*` or `out`")
				return
			}
		}
	}
}

// takes reports whether a caller passes the function values of a type parameter.
func (f *function) takes(param *ir.TypeParam) bool {
	return slices.ContainsFunc(f.params, func(input *ir.Var) bool { return occurs(param, f.elementType(input), ir.Contravariant, ir.Covariant) })
}

// elementType is the type that is written on a parameter, which for a vararg is not the parameter's own.
func (f *function) elementType(param *ir.Var) *ir.Type {
	if param == f.vararg {
		return param.Type.Args[0]
	}
	return param.Type
}

// widenConsumed makes what is read from a receiver such as Box<in Int> an Any?, since it may hold any supertype.
func (c *checker) widenConsumed(cand *candidate) {
	if cand.dispatch == nil {
		return
	}
	t := typeOf(cand.dispatch)
	for i, projection := range t.Projections {
		for _, param := range cand.fn.owner.ir.TypeParams {
			if projection == ir.Contravariant && cand.types[param] == t.Args[i] && !cand.fn.takes(param) {
				cand.types[param] = c.anything
			}
		}
	}
}
