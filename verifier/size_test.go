package verifier_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/verifier"
)

// repeat writes the template n times, with the turn's number for # and the next one's for @.
func repeat(n int, template string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(template, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)))
	}
	return text.String()
}

func TestOversizedFilesAreRefused(t *testing.T) {
	for name, source := range map[string]string{
		"bytes":                strings.Repeat("\n", verifier.MaxSource),
		"nesting":              "var n = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000),
		"statements":           "func f(n int) {" + strings.Repeat("n++;", 100_001) + "}",
		"cases":                "func f(n int) { switch n {" + repeat(10_001, "case #:\n") + "}}",
		"methods":              "type t struct{}\n" + repeat(4097, "func (*t) m#() {}\n"),
		"methods to implement": "type t interface {" + repeat(65, "m#()\n") + "}",
		"parameters":           "func f(" + repeat(1025, "p# int, ") + ") {}",
		"fields":               "type t struct {" + repeat(4097, "f# bool\n") + "}",
		"bytes of a struct":    "type t struct {" + repeat(3000, "f# guest.Value\n") + "}\nfunc f(a, b *t) { *a = *b }",
		"doubling structs":     repeat(60, "type t# struct{ a, b t@ }\n") + "type t60 struct{}",
		"fields in all":        "type t struct {" + repeat(4000, "f# bool\n") + "}\n" + repeat(300, "type u# struct{ t }\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if got := refusalOf(t, preamble+source); got.Rule != verifier.RuleSize {
				t.Error(got)
			}
		})
	}
}

// largeSources are the ways in which generated code grows.
var largeSources = map[string]func(n int) string{
	"calls down": func(n int) string {
		return repeat(n, "var s# = guest.Literal(\"#\")\nfunc f#() { guest.Spend(); guest.Note(s#); f@() }\n") +
			fmt.Sprintf("func f%d() {}", n)
	},
	"calls up": func(n int) string {
		return "func f0() {}\n" + repeat(n, "var s# = guest.Literal(\"#\")\nfunc f@() { guest.Spend(); guest.Note(s#); f#() }\n")
	},
	"one long function": func(n int) string {
		return "func f() {\n" + repeat(n, "var v# int64\n") +
			repeat(n, "if v# = guest.CaughtKind(); v# < 0 { goto unwind }\n") + "unwind:\n}"
	},
	"labels": func(n int) string {
		return "func f(n int) {\n" + repeat(n, "if n == # { goto l# }\nif guest.Signalled() { goto unwind }\nl#:\n") + "unwind:\n}"
	},
	"classes": func(n int) string {
		return repeat(n, "type t# struct{ n int64 }\nfunc (v *t#) Call0() guest.Value { return guest.Ref(&t#{v.n}) }\n")
	},
	"sites": func(n int) string {
		return "var sites = []guest.Site{\n" + repeat(n, "{Function: \"f\", File: \"a.effc\", Line: #},\n") + "}"
	},
}

func TestLargeFilesAreAccepted(t *testing.T) {
	for name, source := range largeSources {
		if _, err := judge.Verify([]byte(preamble+source(2000)), manifest()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The rate in MB/s should be about the same for both sizes.
func BenchmarkLargeFiles(b *testing.B) {
	for name, generate := range largeSources {
		for _, n := range []int{1000, 10_000} {
			source := []byte(preamble + generate(n))
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					if _, err := judge.Verify(source, manifest()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
