package typecheck_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

var scaleLines = flag.Int("lines", 1200, "the size of the larger script of each shape")

// repeated writes a line n times, with %[1]d as its number and %[2]d as that of the one before.
func repeated(n int, line string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("%[1]d", fmt.Sprint(i+1), "%[2]d", fmt.Sprint(i)).Replace(line) + "\n")
	}
	return text.String()
}

var shapes = []struct{ name, before, line, after string }{
	{"functions", "fun f0(x: Int) = x", "fun f%[1]d(x: Int) = f%[2]d(x) + listOf(x).sumOf { it }", ""},
	{"top-level values", "val v0 = 0", "val v%[1]d = v%[2]d + 1", ""},
	{"one function", "fun main() { var v0 = 0", "var v%[1]d = v%[2]d + 1; if (v%[1]d > 3) v%[2]d++", "}"},
	{"smart casts", "fun f(s: String?) { var v0 = s", "var v%[1]d = v%[2]d; if (v%[1]d != null) println(v%[1]d.length); for (i in 1..2) println(s?.length)", "}"},
	{"early returns", "fun f(s: Any?, t: String?) { t!!", "if (s == %[1]d) return; println(t.length + (s as Int))", "}"},
	{"call chain", "listOf(1)", ".map { it + %[1]d }", ""},
	{"sum", "val x = 0 +", "%[1]d +", "0"},
	{"conjunction", "fun f(x: Int?) = x != null &&", "x != %[1]d &&", "true"},
	{"list literal", "data class P(val n: Int, val s: String?)\nval xs = listOf(", "P(%[1]d, null),", ")"},
	{"map literal", "val m = mapOf(", "\"k%[1]d\" to listOf(%[1]d),", ")"},
	{"list of lambdas", "val fs = listOf<(Int) -> Int>(", "{ it + %[1]d },", ")"},
	{"classes", "sealed interface S", "data class C%[1]d(val n: Int) : S { fun next() = n + 1 }", ""},
	{"members", "class C { val p0 = 0", "val p%[1]d = p%[2]d + 1; fun f%[1]d() = p%[1]d", "}"},
	{"enum", "enum class E {", "E%[1]d,", "}"},
	{"when", "fun f(x: Int) = when (x) {", "%[1]d -> \"v%[1]d\"", "else -> null }"},
	{"else if", "fun f(x: Any?) =", "if (x == %[1]d) %[1]d else", "0"},
	{"builder", "val xs = buildList {", "add(%[1]d)", "}"},
	{"errors", "", "val v%[1]d: Int = missing%[1]d", ""},
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// TestCheckingGrowsLinearly compares the memory that is allocated, which unlike time repeats from run to run.
func TestCheckingGrowsLinearly(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			cost := func(lines int) uint64 {
				text, start := shape.before+"\n"+repeated(lines, shape.line)+shape.after, time.Now()
				defer func() { t.Logf("%d lines: %v", lines, time.Since(start)) }()
				return allocated(func() {
					if _, found := check(text); (len(found) > 0) != (shape.name == "errors") {
						t.Fatalf("got %d errors: %.500s", len(found), found.Error())
					}
				})
			}
			if small, large := cost(*scaleLines/4), cost(*scaleLines); large > 6*small {
				t.Errorf("four times the lines allocate %d bytes instead of %d", large, small)
			}
		})
	}
}

func TestWhatWouldExplodeIsCheap(t *testing.T) {
	nested := func(open, core, closing string) string {
		return strings.Repeat(open, 40) + core + strings.Repeat(closing, 40)
	}
	for _, each := range []struct{ name, text, want string }{
		{"doubling values", "val v0 = 1\n" + repeated(60, "val v%[1]d = v%[2]d to v%[2]d"), "parts"},
		{"doubling aliases", "typealias T0 = Int\n" + repeated(60, "typealias T%[1]d = Pair<T%[2]d, T%[2]d>"), "parts"},
		{"doubling functions", "fun <T> f0(x: T) = x to x\n" + repeated(30, "fun <T> f%[1]d(x: T) = f%[2]d(f%[2]d(x))"), "parts"},
		{"doubling members", "class D<T>(val next: D<Pair<T, T>>)\nfun f(d: D<Int>) = d" + strings.Repeat(".next", 60), "parts"},
		{"doubling lambdas", "val v0 = 1\n" + repeated(60, "val v%[1]d = { a: Int -> v%[2]d to v%[2]d }"), "parts"},
		{"doubling calls", "fun <T> twice(x: T) = x to x\nval v = " + nested("twice(", "1", ")"), "parts"},
		{"doubling supertypes", "open class C0<T>\n" + repeated(60, "open class C%[1]d<T> : C%[2]d<Pair<T, T>>()") + "val c: C0<Int> = C60<Int>()", "parts"},
		{"expanding supertypes", "interface N<in T>\nclass C<T> : N<N<C<C<T>>>>\nval n: N<C<Int>> = C<Int>()", "is expected"},
		{"stacked diamonds", "interface A0 { fun f() = 0 }\ninterface B0\ninterface Z\n" +
			repeated(40, "interface A%[1]d : A%[2]d, B%[2]d { override fun f() = 1 }\ninterface B%[1]d : A%[2]d, B%[2]d") + "fun g(a: A40): Z = a.f().let { a }", "is expected"},
		{"overriding diamonds", "interface A0 { fun f() = 0 }\ninterface B0\n" +
			repeated(40, "interface A%[1]d : A%[2]d, B%[2]d { override fun f() = 1 }\ninterface B%[1]d : A%[2]d, B%[2]d { override fun f() = 2 }"), "routes"},
		{"nested overloads", "val v = " + nested("listOf(1).sumOf { ", "1", " }"), ""},
		{"nested generic calls", "val v = " + nested("mutableListOf(", "1", ")"), ""},
		{"nested maps", "val v = " + nested("mapOf(1 to ", "emptyList<Int>()", ")"), ""},
		{"nested receivers", "val v = " + nested("with(1) { ", "toString()", " }"), ""},
		{"nested assignments", "val a = IntArray(1)\n" + nested("a[run { ", "a[0] += 1", "; 0 }] += 1"), ""},
	} {
		t.Run(each.name, func(t *testing.T) {
			const most = 200 << 20
			if bytes := allocated(func() {
				if _, found := check(each.text); (len(found) == 0) != (each.want == "") || !strings.Contains(found.Error(), each.want) {
					t.Errorf("want %q, got: %.500s", each.want, found.Error())
				}
			}); bytes > most {
				t.Errorf("allocated %d bytes", bytes)
			}
		})
	}
}
