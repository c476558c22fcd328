// Package typecheck resolves names and infers types, turning syntax trees into an ir.Program.
package typecheck

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/rows"
)

// Host is what the host offers a script.
type Host struct {
	Signatures []effects.Signature
	// Allowed holds the operations that the contract allows, as "effect.operation".
	Allowed []string
	// AutoImport puts every effect with an allowed operation in scope.
	AutoImport bool
}

// Result is a checked script.
type Result struct {
	Program   *ir.Program
	Manifest  *effects.Manifest
	Functions []rows.Summary
}

// Check parses and checks a script.
func Check(sources []*diag.Source, host Host) (*Result, diag.List) { return nil, nil }

// Signatures reads effect declarations, and the data types that they mention, as a host's signatures.
func Signatures(source *diag.Source) ([]effects.Signature, diag.List) { return nil, nil }
