package typecheck_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/runner"
)

// FuzzCheck requires of any text either a diagnostic or Go that verifies, which includes Go's type checker. One
// accepted program in eight is also compiled and run, with and without optimisations. Changed bytes seldom parse, so
// the seed changes tokens too.
func FuzzCheck(f *testing.F) {
	const longestSeed = 3000
	for _, each := range slices.Concat(testenv.Scripts(f, "testdata/*.effc"), testenv.Scripts(f, "rows/testdata/*.effc"), testenv.Scripts(f, "../codegen/testdata/*.effc")) {
		if len(each.Text) < longestSeed {
			f.Add(lineWithError.ReplaceAllString(each.Text, ""), uint32(0))
		}
	}
	f.Add("println((1..9).asSequence().map { it * it }.filter { it % 2 == 1 }.take(3).toList())", uint32(1))
	f.Fuzz(func(t *testing.T, text string, seed uint32) {
		if seed > 1 {
			text = mutate(text, rand.New(rand.NewPCG(uint64(seed), 0)))
		}
		verified, err := compile(t, text)
		if err == nil && verified && seed%8 == 1 {
			err = compareRuns(t, text)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

// compareRuns gives an error if a program breaks in a way that is not its own fault, or if optimising it changes what it does.
func compareRuns(t *testing.T, text string) error {
	t.Helper()
	checked, _ := check(text)
	if slices.Contains(checked.Manifest.Effects, "store.read") {
		return nil
	}
	var outcomes []string
	for _, options := range []codegen.Options{{}, {Plain: true}} {
		program, err := runner.Load(toolchaintest.Build(t, scripttest.Generate(t, checked, options), checked.Manifest, artifact.Lean))
		if err != nil {
			return err
		}
		policy := effects.AllowAll()
		policy.Budget.Fuel, policy.Budget.Wall = 1_000_000, 3*time.Second
		result, err := program.Run(t.Context(), runner.Request{Policy: policy})
		switch program.Close(); result.Status {
		case runner.Internal:
			return err
		case runner.Exhausted:
			return nil
		default:
			outcomes = append(outcomes, fmt.Sprintf("%s %s\n%s", result.Status, result.Value, result.Output))
		}
	}
	if outcomes[0] != outcomes[1] {
		return fmt.Errorf("optimised, it gives %s\nand plain %s", outcomes[0], outcomes[1])
	}
	return nil
}
