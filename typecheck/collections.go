package typecheck

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// The runtime knows every list, set and map, so no class of a script is one. A class that Kotlin would make one has a
// view instead: a hidden property that holds a real collection, on which a name is sought if the class itself lacks it.
const (
	// delegateView holds the value after by. It may also be passed where that collection is wanted.
	delegateView = "collection delegate"
	// libraryView is declared by the library's classes that stand in for AbstractList and LinkedHashMap.
	libraryView = "collection view"
)

// viewOf reads a value's view of the given name, or returns nil if it has none.
func (c *checker) viewOf(value ir.Expr, name string) ir.Expr {
	if t := typeOf(value); t.Class == nil || t.Nullable || len(c.membersNamed(t, name)) == 0 {
		return nil
	}
	return c.resolve(&site{name: name, span: spanOf(value), nameSpan: spanOf(value), receiver: value, reading: true})
}

func (c *checker) hasView(cl *class) bool {
	return len(c.membersNamed(cl.self, delegateView))+len(c.membersNamed(cl.self, libraryView)) > 0
}

// inheritCollection deals with a supertype that is one of the runtime's collections, if it can, and reports whether so.
func (c *checker) inheritCollection(cl *class, super *ir.Type, written *syntax.Supertype) bool {
	switch {
	case cl.ir.Library || super.Class == nil || !super.Class.Library:
		return false
	case written.Called && written.Type.Name.Text == "LinkedHashMap" && c.superclass(cl) == nil:
		c.inherit(cl, c.libraryType("EvictingMap", super.Args...))
	case written.Delegate != nil && c.descendsFrom(super, "Collection"):
		iterable := super.As(c.libraryClass("Iterable").ir)
		c.inherit(cl, iterable)
		c.forwardAll(cl, iterable, c.delegateHolder(cl, delegateView, super, written.Delegate))
	case written.Delegate != nil && c.isMap(super):
		c.delegateHolder(cl, delegateView, super, written.Delegate)
	default:
		return false
	}
	return true
}

func (c *checker) isMap(t *ir.Type) bool {
	return c.descendsFrom(t, "Map") && !c.descendsFrom(t, "Entry")
}

func (c *checker) isCollectionOrMap(t *ir.Type) bool {
	return t.Class != nil && t.Class.Library && (c.isMap(t) || c.descendsFrom(t, "Collection"))
}

// checkNoViewTested refuses a test for a collection that an instance of a class with a view might meet, and would fail.
func (c *checker) checkNoViewTested(value, target *ir.Type, at diag.Span) {
	if c.scope.library || c.isInvalid(value) || !c.isCollectionOrMap(target) {
		return
	}
	c.boundChecks = append(c.boundChecks, func() {
		var met *class
		for _, cl := range c.classes {
			if cl.ir.Library || value.Class != nil && value.Class != c.any.Class && !ir.Inherits(cl.ir, value.Class) {
				continue
			}
			if c.hasView(cl) && c.descendsFrom(cl.self, "Iterable") != c.isMap(target) && (met == nil || cl.name < met.name) {
				met = cl
			}
		}
		if met != nil {
			c.explainView(c.errorf(at, "this test would not recognise `%s` as a collection", met.name), met)
		}
	})
}

// checkNoViewCompared refuses an == that Kotlin decides by the elements, and the runtime would by identity.
func (c *checker) checkNoViewCompared(left, right *ir.Type, at diag.Span) {
	if c.scope.library || left.Class == nil || right.Class == nil {
		return
	}
	var met *class
	switch cl := c.classes[right.Class]; {
	case c.isCollectionOrMap(left) && cl != nil && !cl.ir.Library && c.hasView(cl):
		met = cl
	case c.descendsFrom(left, "EvictingMap") && (c.isMap(right) || c.descendsFrom(right, "EvictingMap")):
		met = c.classes[left.Class]
	default:
		return
	}
	c.explainView(c.errorf(at, "`%s` and `%s` would not be compared by their elements", left, right), met)
}

func (c *checker) explainView(d *diag.Diagnostic, cl *class) {
	if cl != nil && c.hasView(cl) {
		d.WithNote("`%s` lends a collection's functions, but is not itself a collection", cl.name).
			WithHint("keep the collection in a property, and write functions of your own around it")
	}
}
