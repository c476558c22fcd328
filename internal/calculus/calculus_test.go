package calculus_test

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/internal/calculus"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/typecheck/rows"
)

var (
	programs  = flag.Int("programs", 300, "the number of generated programs to compare")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
	perScript = flag.Int("together", 50, "the number of programs in each plugin")
)

// maxSteps leaves out the few programs whose resumptions multiply.
const maxSteps = 20_000

// sample is a program with what the reduction rules say it does.
type sample struct {
	seed    uint64
	program calculus.Program
	outcome calculus.Outcome
}

func TestCompilerAgreesWithTheRules(t *testing.T) {
	seed, escapes := *firstSeed, 0
	for left := *programs; left > 0; left -= *perScript {
		var samples []sample
		for ; len(samples) < min(left, *perScript); seed++ {
			program := calculus.Generate(seed)
			if outcome, finished := calculus.Evaluate(program, maxSteps); finished {
				samples = append(samples, sample{seed, program, outcome})
				escapes += len(outcome.Escapes)
			}
		}
		t.Run(fmt.Sprint("from seed ", samples[0].seed), func(t *testing.T) {
			t.Parallel()
			compare(t, samples)
		})
	}
	t.Logf("%d programs of %d seeds; %d operations left a function", *programs, seed-*firstSeed, escapes)
	if *programs >= 100 && escapes == 0 {
		t.Error("no operation left a function, so the rows were not tested")
	}
}

func compare(t *testing.T, samples []sample) {
	var source strings.Builder
	source.WriteString(calculus.Prelude)
	for _, s := range samples {
		source.WriteString(s.program.Source())
	}
	checked := scripttest.Check(t, "generated.effc", source.String())
	checkRows(t, checked.Functions, samples)
	for _, options := range []codegen.Options{{}, {Plain: true}} {
		result, err := scripttest.Run(t, checked, options)
		lines := strings.Split(result.Output, "\n")
		for i, s := range samples[:min(len(samples), len(lines))] {
			if lines[i] != s.outcome.String() {
				t.Fatalf("seed %d with %+v:\n%s\nthe plugin %s (%v)\nthe rules: %s", s.seed, options, s.program.Source(), lines[i], err, s.outcome)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// checkRows requires each operation that left a function to be in its row, with at least the count that it needed.
func checkRows(t *testing.T, summaries []rows.Summary, samples []sample) {
	counts := map[[2]string]int{}
	for _, summary := range summaries {
		for item := range strings.SplitSeq(summary.Row, ", ") {
			operation, times, counted := strings.Cut(item, "×")
			count, err := strconv.Atoi(times)
			if !counted {
				count = 1
			} else if err != nil {
				count = math.MaxInt
			}
			counts[[2]string{summary.Name, operation}] = count
		}
	}
	for _, s := range samples {
		for _, escape := range s.outcome.Escapes {
			if inferred := counts[[2]string{escape.Function, escape.Operation}]; inferred < escape.Count {
				t.Fatalf("seed %d: %+v, but its row has the count %d:\n%s", s.seed, escape, inferred, s.program.Source())
			}
		}
	}
}
