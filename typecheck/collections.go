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
	case written.Delegate != nil && c.descendsFrom(super, "Map") && !c.descendsFrom(super, "Entry"):
		c.delegateHolder(cl, delegateView, super, written.Delegate)
	default:
		return false
	}
	return true
}

func (c *checker) explainView(d *diag.Diagnostic, cl *class) {
	if cl != nil && c.hasView(cl) {
		d.WithNote("`%s` lends a collection's functions, but is not itself a collection", cl.name).
			WithHint("keep the collection in a property, and write functions of your own around it")
	}
}
