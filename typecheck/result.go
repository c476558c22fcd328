package typecheck

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// neverData holds the library's classes that are not data, though their declarations look it.
var neverData = []string{"StringBuilder", "Sequence", "Iterator", "Lazy", "Result"}

// dropResultUnlessData gives top-level code no result if its last expression is there only for what it does.
func (c *checker) dropResultUnlessData(setup *ir.Func) {
	if body := setup.Body.(*ir.Block); body.Type != c.unit && !c.mayBeData(body.Type, map[*ir.Class]bool{}) {
		body.Exprs = append(body.Exprs, c.constant(setup.Span, ir.Unit{}))
		body.Type, setup.Result = c.unit, c.unit
	}
}

// mayBeData reports whether a value of a type may have a JSON form. For Any and the like, only the run can tell.
func (c *checker) mayBeData(t *ir.Type, seen map[*ir.Class]bool) bool {
	cl := c.classes[t.Class]
	switch {
	case t.IsFunction() || cl != nil && cl.ir.Library && slices.Contains(neverData, cl.name):
		return false
	case cl == nil || c.isScalar(t) || t.Class == c.any.Class || t.Class == c.nothing.Class || t.Class == c.unit.Class:
		return true
	}
	parts := slices.Clone(t.Args)
	if cl.ir.Data && !cl.ir.Library && cl.ir.Primary != nil && !seen[cl.ir] {
		seen[cl.ir] = true
		for _, param := range cl.ir.Primary.Params[1:] {
			parts = append(parts, param.Type)
		}
	}
	return c.mayHaveJSONForm(cl) && !slices.ContainsFunc(parts, func(part *ir.Type) bool { return !c.mayBeData(part, seen) })
}

// mayHaveJSONForm reports whether a class, or one below it, is written to JSON.
func (c *checker) mayHaveJSONForm(cl *class) bool {
	if cl.ir.Library && (cl.ir.Annotations["Native"] != nil || cl.ir.Kind == ir.InterfaceClass || cl.name == "Number" || cl.name == "Enum") {
		return true
	}
	return hasJSONForm(cl) || slices.ContainsFunc(c.program.Classes, func(below *ir.Class) bool {
		other := c.classes[below]
		return other != nil && other.self.As(cl.ir) != nil && hasJSONForm(other)
	})
}

func hasJSONForm(cl *class) bool {
	return cl.ir.Data || len(cl.ir.Entries) > 0 || cl.ir.Instance != nil && len(cl.ir.Supers) > 0 ||
		slices.ContainsFunc(cl.self.Ancestors(), func(above *ir.Class) bool { return above.IsLibrary("JsonForm") })
}
