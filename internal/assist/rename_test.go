package assist

import (
	"strings"
	"testing"

	"github.com/effc/effc/typecheck"
)

func rename(t *testing.T, text, name string) (string, error) {
	t.Helper()
	s, source, offset := scriptOf(t, text)
	edits, err := s.Rename(typecheck.Analyse(s.Sources, s.Host), source, offset, name)
	return string(apply(source, edits)), err
}

// In each script, every `old` must become `fresh`, and each `oLd`, which stands for an unrelated `old`, must stay.
func TestRename(t *testing.T) {
	for _, text := range []string{
		`val ‸old = 1; fun f(oLd: Int) = oLd; println("$old ${old + 1} oLd") // oLd`,
		"fun f(old: Int) = ‸old\nfun g(oLd: Int) = f(old = oLd)",
		"data class P(val ‸old: Int) { fun f() = old + this.old }\nprintln(P(old = 1).copy(old = 2).old); listOf(P(1)).map(P::old).size",
		"interface A { fun old(): Int }\nclass B : A { override fun ‸old() = 1 }\nclass C : A { override fun old() = B().old() }\nclass D { fun oLd() = 1 }",
		"interface A { val ‸old: Int }\nclass B(override val old: Int) : A\nprintln(B(old = 1).old)",
		"class ‸old<T>(val x: T) { companion object { val y = 1 }; inner class I { fun f() = this@old.x } }\nval a: old<Int> = old(old.y); println(a is old<*>)",
		"fun <‸old : Any> f(x: old): List<old> = listOf<old>(x)",
		"effect E { fun ‸old(): Int }\nfun f(): Int uses E.old = E.old()\nhandle { f() } with E { old() -> resume(1) }",
		"effect ‸old { fun a() }\neffect Both = old, console\nhandle { mask<old> { }; without(old) { }; old.a() } with old { a() -> resume(Unit) }",
		"fun ‸old(f: () -> Int) = f()\nold { return@old 1 }; ::old; Unit",
		"import E.old\nenum class E { ‸old, B }\nprintln(when (old) { E.old -> 1; E.B -> 2 })",
		"fun Int.‸old() = run { this@old }\nprintln(1.old())",
		"infix fun Int.‸old(b: Int) = b\nprintln(1 old 2)",
		"val (‸old, b) = 1 to 2\nprintln(old)",
		"for ((‸old, b) in mapOf(1 to 2)) println(old)",
		"when (val ‸old = 1) { else -> println(old) }",
		"var x = 1\n  set(‸old) { field = old }",
		"val f = fun(‸old: Int) = old\nUnit",
		"var ‸old = 1; old++; old += 2; old = 3",
		"try { } catch (‸old: Exception) { println(old) }",
		"val ‸old by lazy { 1 }\nprintln(old)",
		"interface ‸old { fun f() = 1 }\nclass B : old { override fun f() = super<old>.f() }",
		"fun <‸old> f(x: old) where old : Comparable<old> = x",
		"typealias ‸old = List<Int>\nval x: old = listOf()",
		"@import(\"mail\")\nval ‸old = 1; mail.purge(); println(old)",
	} {
		want := strings.NewReplacer("‸", "", "old", "fresh", "oLd", "old").Replace(text)
		if got, err := rename(t, strings.ReplaceAll(text, "oLd", "old"), "fresh"); got != want || err != nil {
			t.Errorf("%s\nbecame\n%s\n%v", text, got, err)
		}
	}
	if got, _ := rename(t, "val ‸`a b` = 1; println(`a b`)", "in"); got != "val `in` = 1; println(`in`)" {
		t.Errorf("got %s", got)
	}
}

func TestRenameRefuses(t *testing.T) {
	for _, c := range []struct{ text, name, reason string }{
		{"val a = 1\nfun f(‸b: Int) = a + b", "a", "line 2 would stand for another"},
		{"fun f() { val ‸a = 1; listOf(2).map { a + 1 } }", "it", "would stand for another"},
		{"fun ‸f(x: Int) = x\nprintln(1)", "println", "would stand for another"},
		{"fun Int.‸f() = 0\nprintln(1.f())", "toString", "would stand for another"},
		{"class A\nfun A.plus(b: A) = 1\nfun g() { fun A.‸f(b: A) = 2; println(A() + A()) }", "plus", "would stand for another"},
		{"inline fun ‸f(n: Int, b: () -> Unit) = b()\nfun g(b: () -> Unit) = b()\ng { f(1) { return@g } }", "g", "would stand for another"},
		{"val a = 1; val ‸b = 2", "a", "already declared"},
		{"class A { operator fun ‸plus(b: A) = 1 }\nA() + A()", "add", "on line 2"},
		{"‸println(1)", "say", "the library"},
		{"listOf(1).map { ‸it }", "x", "the language"},
		{"class A { override fun ‸toString() = \"\" }", "text", "the library"},
		{"@import(\"mail\")\nmail.send(‸to = \"a\", body = \"b\")", "x", "the host"},
		{"effect mail { fun ‸purge() }", "x", "the host knows it"},
		{"fun ‸main() {}", "start", "entry point"},
		{"fun ‸start() { println(1) }", "main", "with that name, it is an entry point"},
		{"export fun f(‸day: Int) = day", "x", "input"},
		{"data class P(val ‸a: Int)\nprintln(Json.parse(\"{}\").decode<List<P>>())", "x", "JSON"},
		{"data class P(val ‸a: Int)\ndata class Q(val p: P)\nQ(P(1))", "x", "JSON"},
		{"data class P(val ‸a: Int)\nfun show(x: Any) = println(toJson(x))", "x", "JSON"},
		{"enum class E { ‸A }\nprintln(E.valueOf(\"A\"))", "B", "JSON or text"},
		{"val ‸a: Int by mapOf(\"a\" to 1)", "b", "delegate"},
		{"val ‸a = 1\nprintln(a +)", "b", "errors"},
		{"val ‸a = 1", "", "not a name"},
		{"val ‸a = 1", "b`; println(1); val `c", "not a name"},
		{"val ‸a = 1", "_", "not a name"},
		{"val a ‸= 1", "b", "no name here"},
	} {
		if _, err := rename(t, c.text, c.name); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s\nto %q: got %v, want %q", c.text, c.name, err, c.reason)
		}
	}
}
