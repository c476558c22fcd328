package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// shortcut lowers a call of the library in a quicker way that no script can tell apart, or returns nil.
func (b *builder) shortcut(e *ir.Call) low.Expr {
	switch e.Func.Name {
	case "yield":
		if each, fused := b.scope.lookup(sinkOf{yielded(e)}).(sink); fused {
			if element := b.stable(b.expr(e.Args[1])); !b.dead {
				each(b, element)
			}
			return unit
		}
	case "iteratorForTurn":
		if !b.options.Plain && !b.mayResumeTwice() {
			return b.expr(e.Args[1])
		}
	case "sortWith", "sortedWith":
		return b.sortByKeys(e)
	case "PriorityQueue":
		return b.rankedQueue(e)
	case "contains":
		return b.testMembership(e)
	}
	return nil
}

// testMembership lowers `x in setOf(constants)` as comparisons, without making the set. It returns nil for any other call.
func (b *builder) testMembership(e *ir.Call) low.Expr {
	const most = 12
	if len(e.Args) != 2 || e.Args[1] == nil || b.options.Plain || !b.trustsCasts {
		return nil
	}
	made, isCall := e.Args[0].(*ir.Call)
	if !isCall || !made.Func.Library || made.Func.Name != "setOf" && made.Func.Name != "listOf" || len(made.Args) != 1 {
		return nil
	}
	members, isVararg := made.Args[0].(*ir.Vararg)
	rep := b.rep(e.Args[1].Info().Type)
	isOther := func(member ir.Expr) bool {
		value, isConst := member.(*ir.Const)
		return !isConst || constantOf(value).Rep() != rep
	}
	if !isVararg || len(members.Elements) > most || slices.ContainsFunc(members.Elements, isOther) ||
		rep != low.StringRep && rep != low.IntRep && rep != low.CharRep {
		return nil
	}
	sought := b.stable(b.expr(e.Args[1]))
	var found low.Expr = boolean(false)
	for _, member := range members.Elements {
		found = b.or(found, func() low.Expr {
			if rep == low.StringRep {
				return b.get(low.BoolRep, "guest.StringEqual($, $)", sought, b.expr(member))
			}
			return b.compare("==", b.atRunTime(sought)[0], b.expr(member))
		})
	}
	return found
}
