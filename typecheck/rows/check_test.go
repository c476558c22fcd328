package rows_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/typecheck"
	"github.com/effc/effc/typecheck/rows"
)

// prelude ends each script, so that its line numbers stay.
const prelude = `
effect Ask { fun number(): Int }
effect Log { fun line(text: String) }
effect Cell<S> { fun get(): S; fun set(value: S) }
fun <T> answered(body: () -> T): T = handle { body() } with Ask { number() -> resume(1) }
fun <T> logged(body: () -> T): T = handle { body() } with Log { line(text) -> resume() }
`

// host has the effect store, whose operations are allowed except wipe.
func host() typecheck.Host {
	store := effects.Signature{Name: "store"}
	for _, name := range []string{"read", "write", "wipe"} {
		store.Operations = append(store.Operations, effects.Operation{Name: name, Result: effects.Type{Kind: effects.Int}})
	}
	return typecheck.Host{Signatures: []effects.Signature{store}, Allowed: []string{"store.read", "store.write"}}
}

func check(script string) (*typecheck.Result, diag.List) {
	const store = "effect store { fun read(): Int; fun write(): Int; fun wipe(): Int }\n"
	return typecheck.Check([]*diag.Source{diag.NewSource("test.effc", []byte(script+prelude+store))}, host())
}

var expectation = regexp.MustCompile(`// (error|row|manifest): (.*)$`)

// TestScripts runs the scripts in testdata, each of which starts with "// === name". A comment expects an error on its
// line, the row of the function on its line, or the script's manifest. Any other error fails the test.
func TestScripts(t *testing.T) {
	for _, script := range testenv.Scripts(t, "testdata/*.effc") {
		t.Run(script.Name, func(t *testing.T) { checkScript(t, script.Text) })
	}
}

func checkScript(t *testing.T, script string) {
	result, errors := check(script)
	errors = slices.DeleteFunc(errors, func(d *diag.Diagnostic) bool { return d.Severity != diag.Error })
	for i, line := range strings.Split(script, "\n") {
		match := expectation.FindStringSubmatch(line)
		switch {
		case match == nil:
		case match[1] == "error":
			before := len(errors)
			errors = slices.DeleteFunc(errors, func(d *diag.Diagnostic) bool {
				return d.Span.Line() == i+1 && strings.Contains(d.Message, match[2])
			})
			if len(errors) == before {
				t.Errorf("line %d: no error with %q", i+1, match[2])
			}
		case result == nil:
			t.Errorf("line %d: no result to compare", i+1)
		case match[1] == "row":
			if got := rowOnLine(result.Functions, i+1); got != match[2] {
				t.Errorf("line %d: row is %q, want %q", i+1, got, match[2])
			}
		default:
			if got := "[" + strings.Join(result.Manifest.Effects, ", ") + "]"; got != match[2] {
				t.Errorf("manifest is %s, want %s", got, match[2])
			}
		}
	}
	if len(errors) > 0 {
		t.Errorf("unexpected:\n%v", errors)
	}
}

func rowOnLine(functions []rows.Summary, line int) string {
	for _, f := range slices.Backward(functions) {
		if f.Line == line {
			return f.Row
		}
	}
	return "no function"
}

func TestErrorShowsChainAndWhatIsAllowed(t *testing.T) {
	_, errors := check("fun purge() = store.wipe()\nfun tidy() = purge()\ntidy()\n")
	if len(errors) != 1 {
		t.Fatalf("want one error, got:\n%v", errors)
	}
	want := []string{
		"reached from: main (line 3) → tidy (line 2) → purge (line 1)",
		"allowed here: console.write, store.read, store.write",
	}
	if d := errors[0]; d.Message != "store.wipe is not allowed by this contract" || !slices.Equal(d.Notes, want) {
		t.Errorf("got:\n%v", d)
	}
}

func TestSummaryText(t *testing.T) {
	result, errors := check("fun <T> retry(times: Int, step: () -> T): T { Log.line(\"again\"); return step() }\n")
	if errors.HasErrors() {
		t.Fatal(errors)
	}
	const want = "retry: (times: Int, step: () -> T) -> T uses Log.line, step"
	if !slices.ContainsFunc(result.Functions, func(s rows.Summary) bool { return s.String() == want }) {
		t.Errorf("got %v, want %s", result.Functions, want)
	}
}
