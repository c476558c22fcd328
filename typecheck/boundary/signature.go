// Package boundary relates a script's types to the data that crosses between it and its host.
package boundary

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// Signatures describes each effect that the program's own source declares.
func Signatures(program *ir.Program) ([]effects.Signature, diag.List) {
	var signatures []effects.Signature
	var errors diag.List
	for _, class := range program.Classes {
		if class.Kind != ir.EffectClass || class.Library {
			continue
		}
		signature, faults := signatureOf(class)
		if len(faults) == 0 {
			if err := signature.Validate(); err != nil {
				faults.Errorf(class.Span, "%v", err)
			}
		}
		signatures, errors = append(signatures, signature), append(errors, faults...)
	}
	return signatures, errors
}

// signatureOf describes an effect. It leaves out, and reports, each operation that a host could not have.
func signatureOf(effect *ir.Class) (effects.Signature, diag.List) {
	c := newConverter()
	signature := effects.Signature{Name: effect.Name, Doc: effect.Doc}
	if len(effect.TypeParams) > 0 {
		c.errors.Errorf(effect.Span, "the host effect `%s` cannot have type parameters", effect.Name).
			WithHint("remove them, or give an effect that the script handles itself another name")
		return signature, c.errors
	}
	for _, op := range effect.Methods {
		before := len(c.errors)
		if operation := c.operation(op); len(c.errors) == before {
			signature.Operations = append(signature.Operations, operation)
		}
	}
	signature.Types = c.definitions
	return signature, c.errors
}

func (c *converter) operation(op *ir.Func) effects.Operation {
	operation := effects.Operation{Name: op.Name, Doc: op.Doc, Params: c.params(op.Params, op.Span)}
	if len(op.TypeParams) > 1 {
		c.errors.Errorf(op.Span, "the host operation `%s` can have only one type parameter", op.Name)
	}
	if c.generic = len(op.TypeParams) > 0; c.generic {
		operation.Params = append(operation.Params, effects.SchemaField())
	}
	operation.Result = c.root(op.Result, "the result of `"+op.Name+"`", op.Span)
	c.generic = false
	return operation
}
