package grammar_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// Each source has one mistake, whose error must start at the ‸ and mention the phrase.
func TestErrors(t *testing.T) {
	for marked, phrase := range map[string]string{
		"val a = b > 1 ‸? 2 : 3":              "if (condition) a else b",
		"val p = ‸new P()":                    "constructor",
		"val p = ‸new P(1)":                   "constructor",
		"f(‸new P(1, 2))":                     "constructor",
		"xs.map { x ‸=> x }":                  "`->`",
		"xs.map(x ‸-> x)":                     "inside its braces",
		"xs.map(‸(a, b) -> a)":                "inside its braces",
		"val xs = ‸[1, 2]":                    "listOf",
		"val m = {\"a\"‸: 1}":                 "mapOf",
		"val t = (1‸, 2)":                     "Pair",
		"‸let x = 5":                          "`val name",
		"L<T> ‸x = 5":                         "`val` or `var`",
		"‸function f(a) { return a }":         "`fun name",
		"public static ‸void main(S[] a) { }": "`fun name",
		"‸enum Color { A, B }":                "enum class",
		"class A ‸extends B { }":              "Child : Parent",
		"class A { ‸static fun f() { } }":     "companion",
		"class A { ‸f(1) }":                   "init",
		"a ‸instanceof T":                     "`is`",
		"fun f(‸Int x) { }":                   "`x: Int`",
		"fun f(‸x) { }":                       "needs a type",
		"fun f(‸val x: T) { }":                "primary constructor",
		"fun f() ‸-> T { }":                   "follows `:`",
		"fun f(x: T‸[]) { }":                  "List<Type>",
		"fun f(a: T ‸b: T) { }":               "`,` or `)`",
		"for (int ‸i = 0; i < 3; i++) { }":    "until",
		"for (‸val x in xs) { }":              "for (x in xs)",
		"if ‸a { }":                           "expected `(`",
		"if (a)‸:":                            "braces",
		"if (‸a = 1) b":                       "`==`",
		"a = b ‸= c":                          "chained",
		"‸f() = 1":                            "assigned",
		"‸else { }":                           "follows no `if`",
		"‸try { }":                            "`catch`",
		"f(name‸: 1)":                         "name = value",
		"f(a ‸b)":                             "comma",
		"xs[1‸:2]":                            "subList",
		"a ‸| b":                              "`or`",
		"a ‸<< 2":                             "`shl`",
		"val ‸in = 1":                         "keyword",
		"val x: ‸= 3":                         "expected a type",
		"val x: L‸<T = 1":                     "never closed",
		"val x =‸\nval y = 2":                 "expected an expression after `=`",
		"val x = 1\n  ‸* 2":                   "end of the line before",
		"val x = 1 ‸val y = 2":                "line of its own",
		"val ‸(a, b)":                         "destructuring",
		"print ‸\"a\"":                        "parentheses",
		"f(‸'ab')":                            "double quotes",
		"f(‸“a”)":                             "plain quotes",
		"val s = ‸`a ${b}`":                   "double quotes",
		"‸# note":                             "`//`",
		"\"a‸\\d\"":                           "not an escape",
		"‸09":                                 "not a number",
		"‸9223372036854775808":                "out of range",
		"f(‸\"a)\nval y = 2":                  "string is never closed",
		"f(‸\"a ${b\")\nval y = 2":            "`${`",
		"‸\"\"\"a\nb":                         "`\"\"\"`",
		"‸/* a /* b */":                       "comment is never closed",
		"f‸(g(1)\nval y = 2":                  "`)`, probably on line 1",
		"fun f() {\n  if (a) ‸{\n    b\n}\nc": "`}`, probably on line 3",
		"f(1‸]":                               "write `)`",
		"f(1)‸)":                              "closes nothing",
		"enum class E { A‸\n fun f() = 1 }":   "`;`",
		"when (a) { 1‸: 2 }":                  "expected `->`",
		"effect E { ‸val a: T }":              "only operations",
		"effect E { fun ‸f() = 1 }":           "no body",
		"handle { } with E { ‸fun op() = 1 }": "expected a clause",
		"fun f() { ‸@import(\"a\") }":         "top level",
		"fun f() { a ‸-> a }":                 "no parameters",
		"fun <T> f() where ‸U : A { }":        "not a type parameter",
		"val a: T get‸(b) = 1":                "`get()`",
	} {
		_, problems := parse(strings.Replace(marked, "‸", "", 1))
		if len(problems) != 1 || problems[0].Span.Start != strings.Index(marked, "‸") ||
			!strings.Contains(problems[0].Message+problems[0].Hint, phrase) {
			t.Errorf("%s\nwant one error that mentions %q, got:\n%v", marked, phrase, problems)
		}
	}
}

func TestAnErrorCostsOnlyItsItem(t *testing.T) {
	file, problems := parse(`val first = [1]
fun f(): T {
    val second = 1 +* 2
    return a
}
class A {
    fun third( = 1
    val kept = 2
}
handle { b } with E {
    broken -> 1
    fine() -> 2
}
let fourth = 4
c`)
	var lines []int
	for _, problem := range problems {
		lines = append(lines, problem.Span.Line())
	}
	if want := []int{1, 3, 7, 11, 14}; !slices.Equal(lines, want) {
		t.Errorf("errors on lines %v, want %v:\n%v", lines, want, problems)
	}
	want := "File([BadExpr() FunDecl(f NamedType(T) Body(Block([BadExpr() Return(a)]))) ClassDecl(A [PropertyDecl(kept 2)]) " +
		"Handle(Block([b]) [Handler(EffectRef(E) [Clause(fine Block([2]))] Broken)]) BadExpr() c] [first second third fourth])"
	if got := outline(file); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

var jargon = regexp.MustCompile("%!|(expected|found|after|or) ``|EOF")

// checkParse holds any source to the promises of Parse and Format.
func checkParse(t *testing.T, text string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Fatalf("source:\n%s", text)
		}
	}()
	file, problems := parse(text)
	inside := func(span diag.Span) bool {
		return span.IsValid() && 0 <= span.Start && span.Start <= span.End && span.End <= len(text)
	}
	for _, problem := range problems {
		if !inside(problem.Span) || problem.Hint == "" || jargon.MatchString(problem.Message) && !strings.Contains(text, "`") {
			t.Errorf("poor error: %v", problem)
		}
	}
	if len(problems) == 0 {
		checkFormat(t, t.Name(), text)
	}
	walk(reflect.ValueOf(file), func(node syntax.Node) {
		if !inside(node.Span()) {
			t.Errorf("%T has no place", node)
		}
		if _, bad := node.(*syntax.BadExpr); bad && len(problems) == 0 {
			t.Error("a broken tree has no error")
		}
	})
}

func TestMutations(t *testing.T) {
	pieces := regexp.MustCompile(`(?s)\w+|\s+|"""|\$\{|->|.`).FindAllString(tour, -1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		mutant := slices.Clone(pieces)
		if random.IntN(2) == 0 {
			start := random.IntN(len(mutant))
			mutant = mutant[start:min(start+1+random.IntN(60), len(mutant))]
		}
		for range 1 + random.IntN(4) {
			at, other := random.IntN(len(mutant)), pieces[random.IntN(len(pieces))]
			mutant[at] = []string{"", other, fmt.Sprint(other, " ", mutant[at])}[random.IntN(3)]
		}
		checkParse(t, strings.Join(mutant, ""))
	}
}
