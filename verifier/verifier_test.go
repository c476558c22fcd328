package verifier_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/verifier"
)

// preamble begins each fixture that has no package clause of its own.
const preamble = `package main
import "` + verifier.GuestPath + `"
func Program() *guest.Program { return nil }
`

// marker stands on the line that must be refused, before a part of the message.
const marker = " // refused: "

var judge = verifier.New(os.DirFS(".."))

func manifest() *effects.Manifest {
	return &effects.Manifest{Version: effects.ManifestVersion, Effects: []string{"crm.get"}, Entries: []effects.Entry{{Name: "main"}}}
}

func refusalOf(t *testing.T, source string) *verifier.Error {
	t.Helper()
	proof, err := judge.Verify([]byte(source), manifest())
	refusal, refused := errors.AsType[*verifier.Error](err)
	if !refused || proof != nil {
		t.Fatalf("got the error %v, want a refusal", err)
	}
	return refusal
}

func fixtures(t testing.TB, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("no fixture matches %s", pattern)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = text
	}
	return files
}

// Each archive is named for the rule that its fixtures break.
func TestRefused(t *testing.T) {
	for rule, archive := range fixtures(t, "refused/*.txtar") {
		for _, fixture := range txtar.Parse(archive).Files {
			t.Run(rule+"/"+fixture.Name, func(t *testing.T) {
				source := string(fixture.Data)
				if !strings.Contains("\n"+source, "\npackage ") {
					source = preamble + source
				}
				before, after, _ := strings.Cut(source, marker)
				message, rest, _ := strings.Cut(after, "\n")
				line := 1 + strings.Count(before, "\n")
				got := refusalOf(t, before+"\n"+rest)
				if got.Rule != verifier.Rule(rule) || got.Line != line || !strings.Contains(got.Message, message) {
					t.Errorf("got %v\nwant %q on line %d, by the rule %s", got, message, line, rule)
				}
			})
		}
	}
}

func TestAccepted(t *testing.T) {
	for name, source := range fixtures(t, "accepted/*.go") {
		windows := append([]byte("\ufeff"), bytes.ReplaceAll(source, []byte("\n"), []byte("\r\n"))...)
		for _, variant := range [][]byte{source, windows} {
			if _, err := judge.Verify(variant, manifest()); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestEveryPaymentOfTheLoopsIsNeeded(t *testing.T) {
	pieces := strings.Split(string(fixtures(t, "accepted/loops.go")["loops"]), "guest.Spend()")
	for i := 1; i < len(pieces); i++ {
		source := strings.Join(pieces[:i], "guest.Spend()") + strings.Join(pieces[i:], "guest.Spend()")
		if got := refusalOf(t, source); got.Rule != verifier.RuleFuel {
			t.Errorf("without payment %d: %v", i, got)
		}
	}
}

func TestProofIsBeyondTheCallersReach(t *testing.T) {
	source, granted := []byte(preamble), manifest()
	proof, err := judge.Verify(source, granted)
	if err != nil {
		t.Fatal(err)
	}
	clear(source)
	clear(proof.Source())
	clear(proof.Imports())
	granted.Effects[0] = "mail.send"
	kept, err := proof.Manifest()
	if err != nil || string(proof.Source()) != preamble || kept.Effects[0] != "crm.get" ||
		!slices.Equal(proof.Imports(), []string{verifier.GuestPath}) {
		t.Errorf("the proof changed: %q, %v, %v, %v", proof.Source(), kept, proof.Imports(), err)
	}
	if !judge.Made(proof) || judge.Made(new(verifier.Proof)) || judge.Made(nil) || verifier.New(os.DirFS("..")).Made(proof) {
		t.Error("a proof must belong to the verifier that made it, and to no other")
	}
}

func TestManifestMustBeValid(t *testing.T) {
	for _, invalid := range []*effects.Manifest{nil, {Version: effects.ManifestVersion + 1}} {
		_, err := judge.Verify([]byte(preamble), invalid)
		if refusal, ok := errors.AsType[*verifier.Error](err); !ok || refusal.Rule != verifier.RuleManifest {
			t.Errorf("with %v: %v", invalid, err)
		}
	}
}

type panicking struct{}

func (panicking) Open(string) (fs.File, error) { panic("a fault in the analysis") }

func TestUnanalysableFilesAreRefused(t *testing.T) {
	proof, err := verifier.New(panicking{}).Verify([]byte(preamble), manifest())
	if refusal, _ := errors.AsType[*verifier.Error](err); proof != nil || refusal == nil || refusal.Rule != verifier.RuleGo {
		t.Errorf("got %v, %v", proof, refusal)
	}
}

func TestCarriageReturnHidesNoDirective(t *testing.T) {
	if got := refusalOf(t, preamble+"//\rgo:nosplit\nfunc f() {}\n"); got.Rule != verifier.RuleDirective {
		t.Error(got)
	}
}

func TestRefusalIsOnePrintableLine(t *testing.T) {
	got := refusalOf(t, preamble+"var n int = `\x1b[2J\n"+strings.Repeat("x", 5000)+"`\n").Error()
	if strings.ContainsAny(got, "\x1b\n") || len(got) > 600 {
		t.Errorf("got %q", got)
	}
}

func TestMangledFilesGetAVerdict(t *testing.T) {
	for name, source := range fixtures(t, "accepted/*.go") {
		random := rand.New(rand.NewPCG(1, 2))
		for range 150 {
			words := strings.Split(string(source), " ")
			words[random.IntN(len(words))] = words[random.IntN(len(words))]
			_, err := judge.Verify([]byte(strings.Join(words, " ")), manifest())
			if refusal, ok := errors.AsType[*verifier.Error](err); err != nil && (!ok || refusal.Line == 0) {
				t.Fatalf("%s: %v, for\n%s", name, err, strings.Join(words, " "))
			}
		}
	}
}

func BenchmarkFirstSmallScript(b *testing.B) {
	source := fixtures(b, "accepted/effects.go")["effects"]
	for b.Loop() {
		if _, err := verifier.New(os.DirFS("..")).Verify(source, manifest()); err != nil {
			b.Fatal(err)
		}
	}
}
