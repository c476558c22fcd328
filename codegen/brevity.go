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
	rep := listRep
	rep.Nullable = slices.ContainsFunc(b.source.Classes, func(own *ir.Class) bool {
		return own.Kind != ir.InterfaceClass && !isNative(own) && ir.Inherits(own, class)
	})
	return b.get(rep, "guest.Elements($)", b.coerce(iterable, low.ValueRep))
}

// inheritedByAll reports whether every instance that there is uses an open class's own code for a method.
func (g *generator) inheritedByAll(method *ir.Func) bool {
	members := g.membersOf(method.Owner)
	return g.trustsCasts && len(members) > 1 && method.Owner.Kind != ir.InterfaceClass && !isNative(method.Owner) &&
		!slices.ContainsFunc(members, func(member *ir.Class) bool {
			return implementation(member, method) != method || g.remembersTypes(member)
		})
}

// mayCatchFault reports whether one of the clauses could take an exception that the runtime throws.
func (b *builder) mayCatchFault(e *ir.Try) bool {
	return contains(b.source.Builtins.CaughtFault.Body, func(part ir.Expr) bool {
		made, isNew := part.(*ir.New)
		return isNew && slices.ContainsFunc(e.Catches, func(catch ir.Catch) bool {
			class := b.apply(catch.Var.Type).Class
			return class == nil || ir.Inherits(made.Constructor.Owner, class)
		})
	})
}

// caughtObject stops the throw of an exception that script code has made, and lets any other signal go on.
func (b *builder) caughtObject() low.Expr {
	b.when(b.not(b.get(low.BoolRep, "guest.ThrowingObject()")), func() { b.propagate(0) })
	return b.get(low.Rep{Kind: low.Any, Go: "any"}, "guest.Catch()")
}
