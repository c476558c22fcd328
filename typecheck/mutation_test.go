package typecheck_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
)

var (
	mutants   = flag.Int("mutants", 500, "the number of mutated programs to compile")
	firstSeed = flag.Int("seed", 1, "the seed of the first mutant")
)

// TestMutantsNeverCrashTheCompiler compiles damaged programs. Each must get a diagnostic, or Go that verifies.
func TestMutantsNeverCrashTheCompiler(t *testing.T) {
	originals := slices.Concat(testenv.Scripts(t, "../testdata/kotlin/*.kt"), testenv.Scripts(t, "testdata/*.effc"), testenv.Scripts(t, "rows/testdata/*.effc"))
	accepted := 0
	for seed := *firstSeed; seed < *firstSeed+*mutants; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		original := originals[random.IntN(len(originals))]
		mutant := mutate(lineWithError.ReplaceAllString(original.Text, ""), random)
		verified, err := compile(t, mutant)
		if err != nil {
			t.Errorf("seed %d, from %s: %v\n%s", seed, original.Name, err, changedLines(original.Text, mutant))
		} else if verified {
			accepted++
		}
	}
	t.Logf("%d of %d mutants were accepted", accepted, *mutants)
}

func compile(t *testing.T, text string) (verified bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	checked, found := check(text)
	for _, d := range found {
		if !d.Span.IsValid() || strings.HasPrefix(d.Span.File(), "stdlib/") {
			return false, fmt.Errorf("an error is not placed in the script: %s", d)
		}
	}
	if checked == nil {
		return false, nil
	}
	generated, err := codegen.Generate(checked.Program, checked.Manifest, codegen.Options{CheckPasses: true})
	if errors.As(err, new(diag.List)) {
		return false, nil
	}
	if err == nil {
		_, err = toolchaintest.New(t).Verify(generated, checked.Manifest)
	}
	return err == nil, err
}

var (
	lineWithError = regexp.MustCompile(`.*// error: .*`)
	piece         = regexp.MustCompile(`"[^"\n$]*"|\w+|->|[-+*/=!<>?:.&|]+|\s+|.`)
	word          = regexp.MustCompile(`^["\w]`)
	fillers       = strings.Fields(`null this super it Unit Any Nothing Int Double String T 0 1.5 "" true listOf() TODO() return break
		throw(Error()) {} ::main object{} val var fun class object interface open abstract sealed data enum inner override private
		inline vararg lateinit const companion`)
	suffixes = strings.Fields(`? !! () ++ [0] .let{it} ?.also{} ?:null <Int> <*> ::class .toString()`)
)

// mutate makes a few small changes, most of which keep the syntax whole so that the checker is reached.
func mutate(text string, random *rand.Rand) string {
	for range 1 + random.IntN(3)/2 {
		if lines := strings.SplitAfter(text, "\n"); random.IntN(6) == 0 {
			i, j := random.IntN(len(lines)), random.IntN(len(lines))
			lines[i], lines[j] = lines[j], []string{lines[i], lines[j], ""}[random.IntN(3)]
			text = strings.Join(lines, "")
		} else if pieces := piece.FindAllString(text, -1); slices.ContainsFunc(pieces, word.MatchString) {
			mutatePiece(pieces, random)
			text = strings.Join(pieces, "")
		}
	}
	return text
}

func mutatePiece(pieces []string, random *rand.Rand) {
	anyWord := func() int {
		for {
			if i := random.IntN(len(pieces)); word.MatchString(pieces[i]) {
				return i
			}
		}
	}
	switch i := anyWord(); random.IntN(8) {
	case 0:
		pieces[random.IntN(len(pieces))] = ""
	case 1, 2:
		pieces[i] = fillers[random.IntN(len(fillers))]
	case 3:
		pieces[i] = fillers[random.IntN(len(fillers))] + " " + pieces[i]
	case 4, 5:
		pieces[i] += suffixes[random.IntN(len(suffixes))]
	default:
		pieces[i] = pieces[anyWord()]
	}
}

func changedLines(original, mutant string) string {
	before := strings.Split(original, "\n")
	return strings.Join(slices.DeleteFunc(strings.Split(mutant, "\n"), func(line string) bool { return slices.Contains(before, line) }), "\n")
}
