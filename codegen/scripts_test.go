package codegen_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/internal/scripttest"
)

var printed = regexp.MustCompile(`(?m)^// prints: (.*\n)`)

// Each script in testdata says what it prints, and must do so with and without the optional expansions.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.effc")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scripts: ", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var want []byte
			for _, match := range printed.FindAllSubmatch(source, -1) {
				want = append(want, match[1]...)
			}
			checked := scripttest.Check(t, path, string(source))
			for _, options := range []codegen.Options{{}, {Plain: true}} {
				if result, err := scripttest.Run(t, checked, options); err != nil || result.Output != string(want) {
					t.Errorf("with %+v it ended in %v and printed:\n%s\nwant:\n%s", options, err, result.Output, want)
				}
			}
		})
	}
}

// Fuel counts steps, so it shows growth without a clock.
func TestResumptionsThatAreNotLastTakeLinearTime(t *testing.T) {
	const script = `effect Step { fun step(n: Int) }
fun deep(n: Int): Int = if (n == 0) 0 else { Step.step(n); deep(n - 1) + 1 }
handle { deep(%d) } with Step { step(n) -> maxOf(resume(), n) + 1 }`
	fuel := func(depth int) int64 {
		result, err := scripttest.Run(t, scripttest.Check(t, "deep.effc", fmt.Sprintf(script, depth)), codegen.Options{})
		if want := strconv.Itoa(2 * depth); err != nil || string(result.Value) != want {
			t.Fatalf("at depth %d: %s, %v; want %s", depth, result.Value, err, want)
		}
		return result.Usage.Fuel
	}
	if small, large := fuel(5_000), fuel(50_000); large > 11*small {
		t.Errorf("ten times the depth took %d fuel, against %d", large, small)
	}
}

func generate(t *testing.T, source string) string {
	t.Helper()
	return scripttest.Generate(t, scripttest.Check(t, "script.effc", source), codegen.Options{})
}

func TestKnownHandlersLeaveNothingBehind(t *testing.T) {
	generated := generate(t, `effect Counter { fun next(): Int }
fun sum(n: Int): Int = if (n == 0) 0 else (1..n).sumOf { Counter.next() }
fun main(n: Int): Int { var count = 0; return handle { sum(n) } with Counter { next() -> resume(++count) } }`)
	for _, word := range []string{"guest.Install", "guest.Lookup", "guest.Cell", "Capturing"} {
		if strings.Contains(generated, word) {
			t.Errorf("the Go has %s:\n%s", word, generated)
		}
	}
}

func TestCodeWithoutHandlersIsTheSameBesideThem(t *testing.T) {
	const plain = "fun fib(n: Int): Int = if (n < 2) n else fib(n - 1) + fib(n - 2)\nprintln(fib(5))\n"
	const handlers = `effect Choice { fun flip(): Boolean }
handle { if (Choice.flip()) fib(3) else fib(4) } with Choice { flip() -> resume(true) + resume(false) }`
	function, numbers := regexp.MustCompile(`(?s)\nfunc fib_.*?\n}\n`), regexp.MustCompile(`fib_\d+|site = \d+`)
	fibOf := func(source string) string {
		return numbers.ReplaceAllString(function.FindString(generate(t, source)), "")
	}
	if alone, beside := fibOf(plain), fibOf(plain+handlers); alone == "" || alone != beside {
		t.Errorf("alone:%s\nbeside a handler:%s", alone, beside)
	}
}

func TestEndlessSpecialisationIsRejected(t *testing.T) {
	checked := scripttest.Check(t, "grow.effc", `inline fun <reified T> grow(x: T, n: Int): Int = if (n == 0) 0 else grow(listOf(x), n - 1)
grow(1, 5)`)
	_, err := codegen.Generate(checked.Program, checked.Manifest, codegen.Options{})
	if _, rejected := errors.AsType[diag.List](err); !rejected {
		t.Errorf("got %v, want a diagnostic", err)
	}
}

func TestAKnownSequenceBecomesOneLoop(t *testing.T) {
	generated := generate(t, `fun squares() = sequence { var n = 0; while (true) yield(n++) }.map { it * it }
fun main(n: Int): Int = squares().filter { it % 2 == 0 }.take(n).sum()`)
	if body := regexp.MustCompile(`(?s)\nfunc main_\d+\(n .*?\n}\n`).FindString(generated); body == "" || strings.Contains(body, "&lambda") {
		t.Errorf("the loop is missing or makes a function value:\n%s", generated)
	}
}

func TestArithmeticThatCannotOverflowIsNotChecked(t *testing.T) {
	generated := generate(t, "fun main(text: String): Int { var n = 0; for (c in text) if (c.code % 7 * 3 > text.length - 1) n++; return n }")
	if strings.Contains(generated, "Overflow") {
		t.Errorf("the Go tests for overflow:\n%s", generated)
	}
}
