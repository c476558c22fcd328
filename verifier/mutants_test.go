package verifier_test

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/typecheck"
	"github.com/effc/effc/verifier"
)

var (
	wantedMutants = flag.Int("mutants", 0, "how many mutants of all the test programs must be refused; 0 takes a few of the compiler's own")
	seed          = flag.Uint64("seed", 1, "the seed of the mutants")
)

// companion is a second file for each program, so that each has host calls to change.
const companion = "@import(\"probe\")\nprintln(probe.listed())"

// compileForMutation gives nil for a script that is meant to be rejected, or that needs another host.
func compileForMutation(t *testing.T, name, text string) *subject {
	t.Helper()
	number := effects.Type{Kind: effects.Int}
	checked, _ := typecheck.Check([]*diag.Source{diag.NewSource(name, []byte(text)), diag.NewSource("companion.effc", []byte(companion))}, typecheck.Host{
		Signatures: []effects.Signature{{Name: "probe", Operations: []effects.Operation{{Name: "listed", Result: number}, {Name: "unlisted", Result: number}}}},
		Allowed:    []string{"probe.listed", effects.ConsoleWrite},
	})
	if checked == nil {
		return nil
	}
	source := scripttest.Generate(t, checked, codegen.Options{})
	s, err := newSubject(name, source, checked.Manifest)
	if err == nil {
		_, err = judge.Verify([]byte(source), checked.Manifest)
	}
	if err != nil {
		t.Fatalf("%s, unchanged: %v", name, err)
	}
	return s
}

// subjectsIn compiles the scripts in a directory of the module. A line "// === name" starts another script.
func subjectsIn(t *testing.T, dir string) (subjects []*subject) {
	t.Helper()
	module := os.DirFS("..")
	err := fs.WalkDir(module, dir, func(name string, _ fs.DirEntry, err error) error {
		if extension := path.Ext(name); err != nil || extension != ".kt" && extension != ".effc" || path.Dir(name) == "stdlib" {
			return err
		}
		text, err := fs.ReadFile(module, name)
		for script := range strings.SplitSeq(strings.ReplaceAll(string(text), "// === ", "\x00// "), "\x00") {
			if s := compileForMutation(t, name, script); s != nil {
				subjects = append(subjects, s)
			} else if path.Dir(name) == "testdata/kotlin" || path.Dir(name) == "codegen/testdata" {
				t.Errorf("%s does not compile", name)
			}
		}
		return err
	})
	if err != nil || len(subjects) == 0 {
		t.Fatalf("no programs in %s: %v", dir, err)
	}
	return subjects
}

// TestMutantsAreRefused changes the compiler's output. Each mutant is valid Go, and must be refused by the rule that
// it breaks. One that lacks a charge is accepted if, and only if, the oracle finds that others still cover it.
func TestMutantsAreRefused(t *testing.T) {
	dir, wanted := ".", *wantedMutants
	if wanted == 0 {
		dir, wanted = "codegen/testdata", 2*len(mutations)
	}
	subjects := subjectsIn(t, dir)
	random := rand.New(rand.NewPCG(*seed, 0))
	byRule, refused, equivalent := map[verifier.Rule]int{}, 0, 0
	seen, mutated := map[[sha256.Size]byte]bool{}, map[*subject]bool{}
	for turn := 0; turn < 4*wanted && refused < wanted; turn++ {
		s, how := pick(random, subjects), mutations[turn%len(mutations)]
		m := how.apply(s, random)
		id := sha256.Sum256(fmt.Append(nil, m.source, m.manifest.Effects))
		if seen[id] {
			continue
		}
		seen[id], mutated[s] = true, true
		if _, err := typeCheck(m.source, nil); err != nil {
			t.Fatalf("%s, %s: the mutant is not valid Go: %v", s.name, how.name, err)
		}
		_, err := judge.Verify([]byte(m.source), m.manifest)
		switch refusal, _ := errors.AsType[*verifier.Error](err); {
		case m.equivalent && err == nil:
			equivalent++
		case err == nil:
			t.Errorf("%s, %s: the mutant was accepted", s.name, how.name)
		case m.equivalent || refusal == nil || refusal.Rule != how.rule || refusal.Line == 0:
			t.Errorf("%s, %s (equivalent: %t): got %v, want the rule %s", s.name, how.name, m.equivalent, err, how.rule)
		default:
			byRule[how.rule]++
			refused++
		}
	}
	if refused < wanted || len(mutated) < len(subjects) {
		t.Errorf("only %d mutants, of %d programs, were refused", refused, len(mutated))
	}
	t.Logf("%d programs passed unchanged; %d mutants were refused, and %d equivalent ones accepted\n%v", len(subjects), refused, equivalent, byRule)
}
