package typecheck_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/typecheck"
)

// check checks the files of a script for a host that has the effect store.
func check(files ...string) (*typecheck.Result, diag.List) {
	store := effects.Signature{Name: "store", Operations: []effects.Operation{{Name: "read", Result: effects.Type{Kind: effects.Int}}}}
	var sources []*diag.Source
	for i, text := range files {
		sources = append(sources, diag.NewSource(string(rune('a'+i))+".effc", []byte(text)))
	}
	result, found := typecheck.Check(sources, typecheck.Host{Signatures: []effects.Signature{store}, Allowed: []string{"store.read", effects.ConsoleWrite}})
	return result, slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Severity != diag.Error }).Sorted()
}

var expectation = regexp.MustCompile(`// error: (.*)$`)

// TestScripts checks the scripts in testdata. "// error: text" expects one error on its line, with the text in its
// message, notes or hint. Any other error fails the test, so a cascade does. A script without errors must verify.
func TestScripts(t *testing.T) {
	for _, each := range testenv.Scripts(t, "testdata/*.effc") {
		t.Run(each.Name, func(t *testing.T) {
			result, found := check(each.Text)
			for i, line := range strings.Split(each.Text, "\n") {
				if match := expectation.FindStringSubmatch(line); match != nil {
					found = expect(t, found, i+1, match[1])
				}
			}
			if len(found) > 0 {
				t.Fatalf("unexpected:\n%v", found)
			}
			if result != nil {
				generated := scripttest.Generate(t, result, codegen.Options{})
				if _, err := toolchaintest.New(t).Verify([]byte(generated), result.Manifest); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// expect returns the errors without the one that is expected.
func expect(t *testing.T, found diag.List, line int, text string) diag.List {
	t.Helper()
	i := slices.IndexFunc(found, func(d *diag.Diagnostic) bool {
		return d.Span.Line() == line && strings.Contains(d.Message+"\n"+strings.Join(d.Notes, "\n")+"\n"+d.Hint, text)
	})
	if i < 0 {
		t.Errorf("line %d: no error with %q", line, text)
		return found
	}
	return slices.Delete(found, i, i+1)
}

func TestEditsMendTheScript(t *testing.T) {
	for _, broken := range []string{
		"val total = 1\nprintln(totl)",
		"listOf(1).fitler { it > 0 }",
		"val s: Strng = \"\"",
		"val d: Double = 1",
		"fun f(s: String?) = s.length",
		"data class P(x: Int)",
		"store.read()",
		"val n = 1\nn = 2",
		"open class A { open fun f() = 1 }\nclass B : A() { fun f() = 2 }",
		"listOf(1).length",
		"val b = True",
		"fun f(width: Int) = width\nf(widht = 1)",
	} {
		_, found := check(broken)
		if len(found) != 1 || len(found[0].Edits) != 1 {
			t.Errorf("%s\nwant one error with one edit, got:\n%v", broken, found)
			continue
		}
		edit := found[0].Edits[0]
		mended := broken[:edit.Span.Start] + edit.NewText + broken[edit.Span.End:]
		if _, found := check(mended); len(found) > 0 {
			t.Errorf("%s\nis still wrong:\n%v", mended, found)
		}
	}
}

func TestFilesShareTheirDeclarations(t *testing.T) {
	const shapes = "package geo\nsealed interface Shape\nclass Dot : Shape\nval unit = 2\nprivate fun label() = \"shapes\"\nfun first() = label()"
	const main = "import geo.*\nclass Line : Shape\nfun size(s: Shape) = when (s) { is Dot -> 0; is Line -> unit }\n" +
		"private fun label() = \"main\"\nprintln(size(Line()).toString() + first() + label())"
	checked, found := check(shapes, main)
	if len(found) > 0 {
		t.Fatal(found)
	}
	if result, err := scripttest.Run(t, checked, codegen.Options{}); err != nil || result.Output != "2shapesmain\n" {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, found := check("class Twice", "\nclass Twice"); len(found) != 1 || !strings.Contains(found[0].Message, "a.effc") {
		t.Errorf("a clash should name the other file, got:\n%v", found)
	}
}

func TestAScriptsPackageQualifiesItsNames(t *testing.T) {
	const util = "package org.util\nfun one() = 1\nval Two = 2\nclass Box\nobject Tools { val three = 3 }"
	if _, found := check(util, "val box: org.util.Box = org.util.Box()\norg.util.one() + org.util.Two.inc() + org.util.Tools.three"); len(found) > 0 {
		t.Error(found)
	}
}

func TestUseBeforeALaterFileNamesThatFile(t *testing.T) {
	if _, found := check("val base = later + 1", "val later = listOf(1).size"); len(found) != 1 || !strings.Contains(found[0].Hint, "put b.effc before a.effc") {
		t.Errorf("got:\n%v", found)
	}
}

func TestWhatIsUnsupportedIsNeverSuggested(t *testing.T) {
	if _, found := check("Exception().addSuppresed(Exception())"); len(found) != 1 || found[0].Hint != "" {
		t.Errorf("got:\n%v", found)
	}
}

func TestOnlyDataIsTheResultOfTopLevelCode(t *testing.T) {
	const classes = "class Account\ninterface Shape\ndata class Dot(val x: Int) : Shape\ninterface Job\ndata class Holder(val job: Job?)\nenum class E { A }\n"
	for last, want := range map[string]bool{
		"Account()": false, "listOf(Account())": false, "Holder(null)": false, "async { 1 }": false, "StringBuilder()": false,
		"sequenceOf(1)": false, "run { { 1 } }": false, "runCatching { 1 }": false, `Regex("a")`: false, "Exception()": false,
		"Dot(1) as Shape": true, "1 as Any": true, "E.A": true, `mapOf("a" to (1 to 2.0))`: true, "emptyList<Nothing>()": true, `"a"`: true,
		"LocalDate.of(2024, 1, 2)": true, `Json.parse("1")`: true, "null": true, "BigDecimal(1)": true, "1.minutes": true, "1..2": true,
	} {
		checked, found := check(classes + last)
		if len(found) > 0 {
			t.Fatal(found)
		}
		if got := checked.Program.Entries[0].Setup.Result.String() != "Unit"; got != want {
			t.Errorf("%s: has a result is %v, want %v", last, got, want)
		}
	}
}
