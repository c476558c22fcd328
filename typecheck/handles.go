package typecheck

import (
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// declareHandle makes an external class, whose instances stand for objects that stay in the host.
func (c *checker) declareHandle(cl *class) {
	decl := cl.decl
	bare := decl.Primary == nil && len(decl.Members)+len(decl.Supertypes)+len(decl.TypeParams) == 0
	if !bare || decl.Kind != syntax.Class || decl.Modifiers != syntax.ModExternal || cl.inherited > 0 {
		c.errorf(cl.span, "an `external class` names a handle of the host, and has nothing but a name").
			WithHint("write `external class %s`", cl.name)
		return
	}
	cl.ir.Annotations = map[string][]string{"Handle": {}}
	cl.ir.Supers = []*ir.Type{c.libraryType("HostHandle")}
}
