// Package boundary relates a script's types to the data that crosses between it and its host.
package boundary

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// Signatures describes each effect that the program's own source declares.
func Signatures(program *ir.Program) ([]effects.Signature, diag.List) { return nil, nil }
