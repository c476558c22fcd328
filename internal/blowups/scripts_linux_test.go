package blowups

import (
	"strconv"
	"strings"

	"github.com/effc/effc/grammar"
)

// lines writes a line n times, with # as its number from 1, and @ as that of the one before.
func lines(n int, line string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(line, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i)) + "\n")
	}
	return text.String()
}

// filled repeats a line until the script is nearly as large as one may be.
func filled(before, line, after string) string {
	longest := len(line) + 5*(strings.Count(line, "#")+strings.Count(line, "@")) + 1
	return before + "\n" + lines((grammar.MaxSourceBytes-len(before)-len(after)-1)/longest, line) + after
}

func nested(open, core, closing string) string {
	const n = 60
	return strings.Repeat(open, n) + core + strings.Repeat(closing, n)
}

const (
	ask  = "effect Ask { fun n(): Int }\n"
	many = " with Ask { n() -> resume(1) + resume(2) }"
)

// exponential holds short scripts whose meaning, written out, would be vast.
var exponential = map[string]string{
	"types that double":        "val v0 = 1\n" + lines(60, "val v# = v@ to v@"),
	"polymorphic recursion":    "fun <T> f(x: T, n: Int): Int = if (n == 0) 0 else f(x to x, n - 1)\nprintln(f(1, 3))",
	"reified recursion":        "inline fun <reified T> f(x: T, n: Int): Int = if (n == 0) 0 else f(x to x, n - 1)\nprintln(f(1, 3))",
	"branching recursion":      "inline fun <reified T> f(x: T): Int = f(listOf(x)) + f(setOf(x))\nprintln(f(1))",
	"recursive effect types":   "effect E<T> { fun op(x: T) }\nfun <T> f(x: T) { handle { E<T>.op(x) } with E<T> { op(y) -> { f(listOf(y)); f(setOf(y)) } } }\nf(1)",
	"classes that expand":      "class N<T>(val x: T) { fun a(): N<List<T>> = N(listOf(x)).also { it.a(); it.b() }; fun b(): N<Set<T>> = N(setOf(x)).also { it.a() } }\nN(1).a()",
	"decoding that expands":    "data class N<T>(val x: T, val a: N<List<T>>?, val b: N<Set<T>>?)\nprintln(Json.parse(\"1\").decode<N<Int>>())",
	"input that expands":       "data class N<T>(val x: T, val a: N<List<T>>?, val b: N<Map<String, T>>?)\nfun main(n: N<Int>) = n",
	"representations":          "fun <A, B, C, D, E, F, G, H, I, J, K, L> f(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L): Int =\n f(b, c, d, e, f, g, h, i, j, k, l, 1) + f(b, c, d, e, f, g, h, i, j, k, l, 1.0) + f(b, c, d, e, f, g, h, i, j, k, l, \"\")\nf(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)",
	"inline functions":         "inline fun f0(x: Int) = x + 1\n" + lines(60, "inline fun f#(x: Int) = f@(f@(x))") + "println(f60(1))",
	"empty inline functions":   "inline fun f0() {}\n" + lines(60, "inline fun f#() { f@(); f@() }") + "f60()",
	"small functions":          "fun f0(x: Int) = x\n" + lines(60, "fun f#(x: Int) = f@(f@(x))") + "println(f60(1))",
	"inline lambdas":           "inline fun twice(f: () -> Unit) { f(); f() }\n" + nested("twice { ", "println(1)", " }"),
	"empty inline lambdas":     "inline fun twice(f: () -> Unit) { f(); f() }\n" + nested("twice { ", "", " }"),
	"inline lambdas that nest": "inline fun f0(g: () -> Unit) { g(); g() }\n" + lines(30, "inline fun f#(g: () -> Unit) { f@ { f@(g) } }") + "f30 { println(1) }",
	"loops over yields":        "fun f() { val s = sequence { yield(1); yield(2); yield(3) }\n" + lines(14, "for (x# in s)") + "println(1) }\nf()",
	"library lambdas":          "println(" + nested("listOf(1).maxOf { ", "1", " }") + ")",
	"default arguments":        "fun f0(x: Int = 1) = x\n" + lines(60, "fun f#(x: Int = f@(), y: Int = f@()) = x + y") + "println(f60())",
	"constant strings":         "const val s0 = \"ab\"\n" + lines(60, "const val s# = s@ + s@") + "println(s60.length)",
	"constant templates":       "const val s0 = \"ab\"\n" + lines(60, "const val s# = \"$s@$s@\"") + "println(s60.length)",
	"constant sums":            "const val s0 = 0\n" + lines(60, "const val s# = s@ + s@") + "println(s60)",
	"finally in finally":       "fun f(b: Boolean) { " + nested("try { if (b) return; println(1) } finally { ", "println(2)", " }") + " }\nf(true)",
	"handlers in clauses":      ask + nested("handle { Ask.n() + Ask.n() } with Ask { n() -> resume(", "1", ") }"),
	"handlers that forward":    ask + "handle { " + nested("handle { ", "Ask.n()", " } with Ask { n() -> resume(Ask.n() + Ask.n()) }") + " } with Ask { n() -> resume(1) }",
	"rows that double":         "effect A0 { fun n() }\neffect B0 { fun n() }\n" + lines(60, "effect A# = A@, B@\neffect B# = A@, B@") + "fun f() uses A60 {}\nf()",
	"sealed diamonds":          "sealed interface A0\nsealed interface B0\n" + lines(45, "sealed interface A# : A@, B@\nsealed interface B# : A@, B@") + "class C : A45 { override fun toString() = \"c\" }\nfun f(a: A0) = when (a) { is C -> a }\nprintln(listOf(f(C()), C() as Any is B1))",
	"data that doubles":        "data class D0(val n: Int = 0)\n" + lines(60, "data class D#(val a: D@ = D@(), val b: D@ = D@())") + "fun main(d: D60) = d",
	"conditions that double":   "fun f(a: Any?, b: Any?) { val c0 = a is String && b is Int\n" + lines(60, "val c# = c@ && c@ || c@ && c@") + "if (c60) println(a) }",
	"conjunctions that double": "fun f(a: Any?, b: Any?) { val c0 = a is String && b is Int\n" + lines(60, "val c# = c@ && c@") + "if (c60) println(a) }",
	"compound assignments":     "val a = IntArray(1)\n" + nested("a[run { ", "a[0] += 1", "; 0 }] += 1"),
	"local classes":            "fun f(x: Int) { " + nested("class A { fun g() { println(x); ", "", " } }; A().g()") + " }\nf(1)",
}

// long holds scripts that are as large as the limits allow, each in one way.
var long = map[string]func() string{
	"a huge function": func() string {
		return filled("fun f(x: Int): Int { var v = x", "v = v * 3 + #", "return v }\nprintln(f(1))")
	},
	"huge top-level code": func() string { return filled("", "println(#)", "") },
	"many locals":         func() string { return filled("fun f(v0: Int) {", "val v# = v@ + 1", "}\nf(1)") },
	"many branches":       func() string { return filled("fun f(x: Int) { var v = x", "if (v > #) v--", "println(v) }\nf(1)") },
	"many loops":          func() string { return filled("fun f(x: List<Int>) {", "x.map { it + # }", "}\nf(listOf(1))") },
	"many suspensions": func() string {
		return filled(ask+"fun f(): Int { var v = 0", "v += Ask.n()", "return v }\nhandle { f() }"+many)
	},
	"many live values": func() string {
		return ask + "fun f(): Int {\n" + lines(3000, "val v# = Ask.n()") + lines(3000, "println(v#)") + "return 0 }\nhandle { f() }" + many
	},
	"many handlers": func() string { return filled(ask, "handle { Ask.n() }"+many, "") },
	"many effects": func() string {
		return filled("", "effect E# { fun n() }; handle { E#.n() } with E# { n() -> { resume(); resume() } }", "")
	},
	"many stored lambdas": func() string { return filled("val fs = mutableListOf<() -> Int>()", "fs.add { fs[#]() }", "") },
	"many overrides": func() string {
		return filled("interface I { fun f(i: I): I }\nvar v: I? = null", "class C# : I { override fun f(i: I) = i.f(C#()) }; v = v?.f(C#())", "")
	},
	"many overloads": func() string { return filled("", "class C#; fun f(c: C#) = #; f(C#())", "") },
	"many cases":     func() string { return filled("fun f(x: Int) = when (x) {", "# -> #", "else -> 0 }\nprintln(f(1))") },
	"many sealed classes": func() string {
		return "sealed interface S\n" + lines(15000, "class C# : S") + "fun f(s: S) = when (s) {\n" + lines(15000, "is C# -> C#()") + "}\nf(C1())"
	},
	"many entries":       func() string { return filled("enum class E {", "E#,", "}\nprintln(E.entries)") },
	"many fields":        func() string { return filled("data class D(", "val f#: Int = 0,", ")\nprintln(D().copy())") },
	"many elements":      func() string { return filled("println(listOf(", "#,", "))") },
	"many pairs":         func() string { return filled("println(mapOf(", "\"#\" to #,", "))") },
	"many unknown names": func() string { return filled("", "val name# = game#", "") },
	"many smart casts": func() string {
		return filled("fun f(a: Any) {", "a as I#; println(a)", "}\n"+lines(25000, "interface I#"))
	},
	"a long template":                 func() string { return "val x = 1\nprintln(\"" + strings.Repeat("$x ", 300_000) + "\")" },
	"a long sum":                      func() string { return "fun f(x: Int) = x" + strings.Repeat(" + x", 9000) + "\nprintln(f(1))" },
	"a long chain":                    func() string { return "println(listOf(1)" + strings.Repeat(".map { it + 1 }", 4500) + ")" },
	"a long lazy chain":               func() string { return "println(sequenceOf(1)" + strings.Repeat(".map { it + 1 }", 4500) + ".first())" },
	"a long else if":                  func() string { return "fun f(x: Int) =\n" + lines(9000, "if (x == #) # else") + "0\nprintln(f(1))" },
	"a long line of calls":            func() string { return filled("fun f0() = 0", "fun f#() = f@() + 1", "f20000()") },
	"a long line of inferred results": func() string { return lines(30000, "fun f@() = f#()") + "fun f30000() = 0\nf0()" },
	"a long line of inline calls": func() string {
		return "inline fun f0(g: () -> Int) = g()\n" + lines(15000, "inline fun f#(g: () -> Int): Int = f@ { g() }") + "f15000 { 1 }"
	},
	"a long line of classes": func() string { return lines(25000, "open class C@ : C#()") + "open class C25000\nC0()" },
	"a long line of aliases": func() string { return lines(35000, "typealias T@ = T#") + "typealias T35000 = Int\nval v: T0 = 1" },
}

// rejections says why some of the exponential scripts cannot be compiled. The others must be.
var rejections = map[string]string{
	"types that double":        "parts",
	"reified recursion":        "parts",
	"decoding that expands":    "parts",
	"input that expands":       "ever larger",
	"recursive effect types":   "not known here",
	"default arguments":        "default arguments",
	"branching recursion":      "this script",
	"data that doubles":        "this script",
	"inline functions":         "this script",
	"empty inline functions":   "this script",
	"inline lambdas that nest": "levels of nesting",
	"library lambdas":          "too much work",
	"representations":          "too much work",
	"rows that double":         "too much work",
}
