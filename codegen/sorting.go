package codegen

import (
	"slices"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// A comparator that is written as compareBy and thenBy asks for two keys at each comparison. Where no script could tell
// how often that happens, each key is computed once, and the list is sorted by one key after another from the last,
// which comes to the same since each sort is stable.

// sortKey is one of the keys that a comparator orders by.
type sortKey struct {
	selector   *ir.Func
	descending bool
}

// sortByKeys lowers a call of sortedWith or sortWith in that way, or returns nil.
func (b *builder) sortByKeys(e *ir.Call) low.Expr {
	if len(e.Args) != 2 {
		return nil
	}
	inPlace := e.Func.Name == "sortWith" && e.Func.Params[0].Type.Class.IsLibrary("MutableList")
	copying := e.Func.Name == "sortedWith" && e.Func.Params[0].Type.Class.IsLibrary("Iterable")
	if !inPlace && !copying || !b.mayFuse() {
		return nil
	}
	keys := sortKeys(e.Args[1])
	for i, key := range keys {
		// Any sort asks for each element's first key, so the failure of one of those is no surprise.
		if !b.ordersPlainly(key.selector) || !onlyReads(key.selector.Body, i == 0, 0) {
			return nil
		}
	}
	source := b.apply(e.Args[0].Info().Type)
	if keys == nil || source.Class == nil || !slices.ContainsFunc(source.Ancestors(), isNative) && !source.Class.IsLibrary("Collection") {
		return nil
	}
	site, collection := b.site(e.Span), b.stable(b.expr(e.Args[0]))
	elements := b.get(listRep, "guest.Elements($)", b.coerce(collection, low.ValueRep))
	sorted := b.variable("sorted", listRep, b.attempt(site, listRep, "guest.ListCopy($)", elements))
	b.when(b.compare(">", b.get(low.IntRep, "guest.ListSize($)", sorted), integer(1)), func() {
		for _, key := range slices.Backward(keys) {
			b.assign(sorted, b.attempt(site, listRep, "guest.ListSortedByKeys($, $, $)", sorted, b.keysOf(sorted, key, site), boolean(key.descending)))
		}
	})
	if inPlace {
		b.attempt(site, low.VoidRep, "guest.ListOverwrite($, 0, $)", elements, sorted)
		b.do("guest.ListNoteSorted($)", elements)
		return unit
	}
	return b.stable(sorted)
}

func (b *builder) keysOf(list low.Expr, key sortKey, site int) low.Expr {
	keys := b.get(listRep, "guest.NewList(guest.ListSize($))", list)
	b.block("done", func(done *target) {
		next := b.listElements(list, boolean(true), b.rep(key.selector.Params[0].Type), site, done)
		b.forever(func() {
			value := b.expandLambda(key.selector, (&lambda{scope: b.scope}).calledAt(site), given(next()))
			b.do("guest.ListAdd($, $)", keys, b.coerce(value, low.ValueRep))
		})
	})
	return keys
}

// rankedQueue lowers the making of a PriorityQueue whose first key is a number that an element holds in a val. It returns
// nil for any other call.
func (b *builder) rankedQueue(e *ir.Call) low.Expr {
	if len(e.Args) == 0 || !b.mayFuse() || !b.trustsCasts {
		return nil
	}
	keys := sortKeys(e.Args[len(e.Args)-1])
	if keys == nil || !isFixedPartOf(keys[0].selector.Body, keys[0].selector.Params[0]) {
		return nil
	}
	if rep := b.repOf(b.keyType(keys[0].selector)); rep != low.IntRep && rep != low.DoubleRep {
		return nil
	}
	queue := b.applyFunc(&application{fn: e.Func, typeArgs: b.applyAll(e.TypeArgs), args: b.arguments(e.Args, nil), span: e.Span})
	selector := b.closure(&lambda{fn: keys[0].selector, scope: b.scope})
	b.do("guest.HeapRankBy($, $, $, $)", queue, selector, boolean(keys[0].descending), boolean(len(keys) == 1))
	return queue
}

func isFixedPartOf(e ir.Expr, element *ir.Var) bool {
	switch e := e.(type) {
	case *ir.Block:
		return len(e.Exprs) == 1 && isFixedPartOf(e.Exprs[0], element)
	case *ir.GetField:
		return !e.Field.Mutable && !e.Field.Lateinit && isFixedPartOf(e.Object, element)
	}
	return varOf(e) == element
}

// sortKeys lists the keys of a comparator that is written out, or is nil.
func sortKeys(comparator ir.Expr) (keys []sortKey) {
	call, isCall := comparator.(*ir.Call)
	if !isCall || !call.Func.Library {
		return nil
	}
	name, descending := strings.CutSuffix(call.Func.Name, "Descending")
	selectors := call.Args
	switch {
	case name == "reversed" && len(selectors) == 1:
		keys = sortKeys(selectors[0])
		for i := range keys {
			keys[i].descending = !keys[i].descending
		}
		return keys
	case name == "thenBy" && len(selectors) == 2:
		if keys, selectors = sortKeys(selectors[0]), selectors[1:]; keys == nil {
			return nil
		}
	case name == "compareBy" && len(selectors) == 1:
		if several, isVararg := selectors[0].(*ir.Vararg); isVararg {
			selectors = several.Elements
		}
	default:
		return nil
	}
	for _, selector := range selectors {
		written, isLambda := selector.(*ir.Lambda)
		if !isLambda {
			return nil
		}
		keys = append(keys, sortKey{written.Func, descending})
	}
	return keys
}

// keyType is the type that a selector's results have, which says more than the type it is declared to give.
func (b *builder) keyType(selector *ir.Func) *ir.Type {
	result := selector.Body
	for block, isBlock := result.(*ir.Block); isBlock && len(block.Exprs) > 0; block, isBlock = result.(*ir.Block) {
		result = block.Exprs[len(block.Exprs)-1]
	}
	return b.apply(result.Info().Type)
}

// ordersPlainly reports whether a selector's results are of one type whose comparison runs no script code.
func (b *builder) ordersPlainly(selector *ir.Func) bool {
	class := b.keyType(selector).Class
	return b.trustsCasts && class != nil &&
		(slices.Contains(b.scalars, class) || class == b.source.Builtins.String || class.Kind == ir.EnumClass)
}

// readers names the primitives that only read, and cannot fail.
var readers = []string{"EntryKey", "EntryValue", "IndexedElement", "IndexedPosition", "ListSize", "MapSize", "SetSize", "StringLength", "TextLength"}

// onlyReads reports whether an expression has no effect and cannot fail, unless perhaps by overflow.
func onlyReads(root ir.Expr, mayOverflow bool, depth int) bool {
	const deepest = 3
	return depth <= deepest && !contains(root, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Const, *ir.Get, *ir.Let, *ir.Block, *ir.If, *ir.Compare:
			return false
		case *ir.Cast:
			return e.Checked
		case *ir.GetField:
			return e.Field.Lateinit
		case *ir.Call:
			intrinsic := annotation(e.Func.Annotations, "Intrinsic")
			switch {
			case slices.Contains(e.Args, nil):
				return true
			case intrinsic == "int +" || intrinsic == "int -" || intrinsic == "int *":
				return !mayOverflow
			case e.Func.Body != nil:
				return e.Func.Virtual || !onlyReads(e.Func.Body, mayOverflow, depth+1)
			}
			return operatorTemplates[intrinsic] == "" && intrinsic != "not" && intrinsic != "convert" &&
				!slices.Contains(readers, annotation(e.Func.Annotations, "Pure"))
		}
		return true
	})
}
