package boundary

import (
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// Actor describes a program that has a State, and whose Manifest had no errors.
func Actor(program *ir.Program) *effects.ActorManifest {
	actor := &effects.ActorManifest{Places: map[string]effects.SourcePlace{}}
	c := newConverter()
	for _, entry := range program.Entries {
		fn := entry.Func
		if fn == nil {
			continue
		}
		call := effects.Operation{Name: entry.Name, Doc: fn.Doc, Params: c.params(fn.Params, fn.Span)}
		var err error
		if call.Result, err = c.convert(fn.Result); err != nil {
			call.Result = effects.Type{Kind: effects.JSON}
		}
		actor.Calls.Operations = append(actor.Calls.Operations, call)
		actor.Places[entry.Name] = effects.SourcePlace{File: fn.Span.File(), Start: fn.Span.Start, End: fn.Span.End}
	}
	actor.Calls.Types = c.definitions
	for _, variable := range program.State.Variables {
		actor.Stored = append(actor.Stored, variable.Name)
	}
	return actor
}
