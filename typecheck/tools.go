package typecheck

import (
	"bytes"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// mentioned narrows each imported effect to the operations and types whose names occur in the script, since a server
// may have hundreds and each must be parsed and checked. It reports whether that left any operation out.
func mentioned(sources []*diag.Source, host Host) (narrow Host, narrowed bool) {
	occurs := func(name string) bool {
		return slices.ContainsFunc(sources, func(s *diag.Source) bool { return bytes.Contains(s.Text, []byte(name)) })
	}
	host.Signatures = slices.Clone(host.Signatures)
	for i, signature := range host.Signatures {
		if !signature.Imported {
			continue
		}
		var named []string
		for _, definition := range signature.Types {
			if occurs(definition.Name) {
				named = append(named, definition.Name)
			}
		}
		host.Signatures[i] = signature.Filter(func(op effects.Operation) bool { return occurs(op.Name) }, named...)
		narrowed = narrowed || len(host.Signatures[i].Operations) < len(signature.Operations)
	}
	return host, narrowed
}

// noteTools remembers which signature an imported effect or one of its classes comes from.
func (c *checker) noteTools(sym symbol, signature *effects.Signature) {
	if cl, isClass := sym.(*class); isClass && signature.Imported {
		c.tools[cl.ir], cl.ir.Sparse = signature, true
	}
}

// toolFields returns the host's description of the parameters of a tool, or of the constructor of a tool's class.
func (c *checker) toolFields(f *function) []effects.Field {
	switch {
	case f.constructs != nil && c.tools[f.constructs.ir] != nil:
		types := c.tools[f.constructs.ir].Types
		return types[slices.IndexFunc(types, func(d effects.Definition) bool { return d.Name == f.constructs.name })].Fields
	case f.ir.Kind == ir.OperationFunc && c.tools[f.owner.ir] != nil:
		operation, _ := c.tools[f.owner.ir].Operation(f.name)
		return operation.Params
	}
	return nil
}

// toolType gives the meaning of one of a tool's types, among the classes that a function of the tool can see.
func (c *checker) toolType(t *effects.Type, f *function) *ir.Type {
	var meant *ir.Type
	switch t.Kind {
	case effects.Record:
		meant = c.classOfSymbol(c.lookupType(t.Name, f.home)).self
	case effects.List:
		meant = c.libraryType("List", c.toolType(t.Elem, f))
	default:
		meant = c.libraryType(effects.Type{Kind: t.Kind, Mixed: t.Mixed}.String())
	}
	return meant.WithNullable(t.Nullable)
}
