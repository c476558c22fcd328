package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// Go's compiler takes most of a new script's time, in proportion to the code that it is given. These tell when a
// general path of the library cannot be taken, so that neither it nor what it calls is generated.

// nativeElements is never null unless some Iterable is written in the language.
func (b *builder) nativeElements(iterable low.Expr, class *ir.Class) low.Expr {
	if b.pipelineOf(iterable) != nil {
		return null(listRep)
	}
	rep := listRep
	rep.Nullable = b.mayBeOwn(class)
	return b.get(rep, "guest.Elements($)", b.coerce(iterable, low.ValueRep))
}

// mayBeOwn reports whether an instance of an interface may be of a class that is written in the language. The
// library's own such classes are mostly made on paths that are taken only if there is one already. So while it is
// hopeful, the generator presumes that none of those is made.
func (g *generator) mayBeOwn(of *ir.Class) bool {
	own, known := g.ownClasses[of]
	if !known {
		own = slices.DeleteFunc(slices.Clone(g.source.Classes), func(class *ir.Class) bool {
			return class.Kind == ir.InterfaceClass || isNative(class) || !ir.Inherits(class, of)
		})
		g.ownClasses[of] = own
	}
	return slices.ContainsFunc(own, func(class *ir.Class) bool { return !g.hopeful || !class.Library })
}

// presumedWrongly reports whether a class that mayBeOwn has left out has been made after all.
func (g *generator) presumedWrongly() bool {
	for of, own := range g.ownClasses {
		if !g.mayBeOwn(of) && slices.ContainsFunc(own, func(c *ir.Class) bool { return g.layouts[c] != nil && g.layouts[c].made }) {
			return true
		}
	}
	return false
}

// inheritedByAll reports whether every instance that there is uses an open class's own code for a method.
func (g *generator) inheritedByAll(method *ir.Func) bool {
	members := g.membersOf(method.Owner)
	return g.trustsCasts && len(members) > 1 && method.Owner.Kind != ir.InterfaceClass && !isNative(method.Owner) &&
		!slices.ContainsFunc(members, func(member *ir.Class) bool {
			return ir.Implementation(member, method) != method || g.remembersTypes(member)
		})
}

// faultMaker gives the function that makes an exception of a fault, or nil if the clauses can take no fault. It lets
// those go on that they cannot take, since each class that a script can make brings methods with it.
func (b *builder) faultMaker(e *ir.Try) *low.Func {
	source := b.source.Builtins.CaughtFault
	var taken string
	untaken := map[*ir.Class]bool{}
	ir.Inspect(source.Body, func(part ir.Expr) bool {
		if made, isNew := part.(*ir.New); isNew && b.mayCatch(e, made.Constructor.Owner) {
			taken += " " + made.Constructor.Owner.Name
		} else if isNew {
			untaken[made.Constructor.Owner] = true
		}
		return true
	})
	key := instanceKey{source, taken}
	if taken != "" && b.instances[key] == nil {
		out := b.signature(source, nil)
		b.instances[key] = out
		b.queue = append(b.queue, func() {
			b.define(out, &scope{function: source, library: true}, func(b *builder) low.Expr {
				b.untakenFaults = untaken
				return b.body(source, nil, b.rep(source.Result))
			})
		})
	}
	if taken == "" {
		return nil
	}
	return b.instances[key]
}

func (b *builder) mayCatch(e *ir.Try, fault *ir.Class) bool {
	return b.options.Plain || slices.ContainsFunc(e.Catches, func(catch ir.Catch) bool {
		class := b.apply(catch.Var.Type).Class
		return class == nil || ir.Inherits(fault, class)
	})
}

// caughtObject stops the throw of an exception that script code has made, and lets any other signal go on.
func (b *builder) caughtObject() low.Expr {
	b.when(b.not(b.get(low.BoolRep, "guest.ThrowingObject()")), func() { b.propagate(0) })
	return b.get(low.Rep{Kind: low.Any, Go: "any"}, "guest.Catch()")
}
