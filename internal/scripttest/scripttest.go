// Package scripttest takes scripts through the compiler's stages for tests, with options that the root package hides.
package scripttest

import (
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/runner"
	"github.com/effc/effc/typecheck"
)

// Check checks a script that may use only the console, or fails the test.
func Check(t testing.TB, name, source string) *typecheck.Result {
	t.Helper()
	host := typecheck.Host{Allowed: []string{effects.ConsoleWrite}}
	checked, diagnostics := typecheck.Check([]*diag.Source{diag.NewSource(name, []byte(source))}, host)
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return checked
}

// Generate returns a script's Go, after checking the invariants of each pass.
func Generate(t testing.TB, checked *typecheck.Result, options codegen.Options) string {
	t.Helper()
	options.CheckPasses = true
	generated, err := codegen.Generate(checked.Program, checked.Manifest, options)
	if err != nil {
		t.Fatal(err)
	}
	return string(generated)
}

// Run verifies, links and runs a script within the default budget.
func Run(t testing.TB, checked *typecheck.Result, options codegen.Options) (*runner.Result, error) {
	t.Helper()
	program, err := runner.Load(toolchaintest.Build(t, Generate(t, checked, options), checked.Manifest, artifact.Lean))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	return program.Run(t.Context(), runner.Request{Policy: effects.AllowAll()})
}
