package assist

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

var tries = flag.Int("tries", 1, "how many names to try in each test program; with 1, half of the programs are left out")

// eachProgram visits the test programs that are whole scripts.
func eachProgram(t *testing.T, visit func(Script, *typecheck.Analysis, *rand.Rand)) {
	paths, _ := filepath.Glob("../../testdata/kotlin/*.kt*")
	samples, _ := filepath.Glob("../../samples/effects/*.effc")
	if len(paths) == 0 || len(samples) == 0 {
		t.Fatal("the test programs are missing")
	}
	for i, path := range append(paths, samples...) {
		if *tries == 1 && i%2 == 1 {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := Script{Sources: []*diag.Source{diag.NewSource(path, text)}}
		if analysis := typecheck.Analyse(s.Sources, s.Host); analysis.Result != nil {
			visit(s, analysis, rand.New(rand.NewPCG(1, uint64(i))))
		}
	}
}

// A fresh name can clash with nothing, so a refusal after the renamed script is checked means that a use was missed.
func TestRenamingToAFreshNameFindsEveryUse(t *testing.T) {
	t.Parallel()
	renamed := 0
	eachProgram(t, func(s Script, analysis *typecheck.Analysis, random *rand.Rand) {
		declared := slices.DeleteFunc(written(analysis), func(use typecheck.Use) bool {
			heading := use.Span.Source.LineSpan(use.Span.Line()).Text()
			return !use.Declares() || strings.Contains(heading, "operator")
		})
		for range *tries {
			at := declared[random.IntN(len(declared))].Span
			if _, err := Renamable(analysis, at.Source, at.Start); err != nil {
				continue
			}
			// A member may implement an interface only in a class further down, which is no override.
			if _, err := s.Rename(analysis, at.Source, at.Start, "aFreshName"); err != nil && !strings.Contains(err.Error(), "does not implement") {
				t.Errorf("%s: %v", at, err)
			}
			renamed++
		}
	})
	if renamed < 30 {
		t.Errorf("only %d names could be renamed", renamed)
	}
}

// Each name was once being typed, with the rest of its line still missing.
func TestCompletionOffersWhatTheAuthorWrote(t *testing.T) {
	t.Parallel()
	tried, missed := 0, 0
	eachProgram(t, func(_ Script, analysis *typecheck.Analysis, random *rand.Rand) {
		used := slices.DeleteFunc(written(analysis), typecheck.Use.Declares)
		for range *tries {
			use := used[random.IntN(len(used))]
			analysis.Describe(use)
			text := use.Span.Source.Text
			cut := diag.NewSource(use.Span.File(), slices.Concat(text[:use.Span.Start], text[use.Span.Source.LineSpan(use.Span.Line()).End:]))
			typing := Script{Sources: []*diag.Source{cut}}
			typing.CallAt(cut, use.Span.Start)
			describeBroken(t, typecheck.Analyse(typing.Sources, typing.Host))
			_, suggestions := typing.Complete(cut, use.Span.Start)
			name := effects.Identifier(use.Target.Name)
			if tried++; !slices.ContainsFunc(suggestions, func(s Suggestion) bool { return strings.TrimSuffix(s.Text, " = ") == name }) {
				t.Logf("%s: %s is not among %d suggestions after %s", use.Span, name, len(suggestions), cut.LineSpan(use.Span.Line()).Text())
				missed++
			}
		}
	})
	// What was cut off may be what gave a name its meaning, as `to = ` does.
	if t.Logf("missed %d of %d", missed, tried); tried < 50 || missed*10 > tried {
		t.Fail()
	}
}

// describeBroken asks what hovering and hints would of a script that may have errors.
func describeBroken(t *testing.T, analysis *typecheck.Analysis) {
	analysis.InferredRows()
	for _, use := range written(analysis) {
		if use.Declares() && !strings.Contains(analysis.Describe(use).Declaration, use.Target.Name) {
			t.Errorf("%s is described as %+v", use.Span, analysis.Describe(use))
		}
	}
}
