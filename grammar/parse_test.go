package grammar_test

import (
	_ "embed"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

//go:embed testdata/tour.effc
var tour string

func TestTrees(t *testing.T) {
	for text, want := range map[string]string{
		"a - b * c":                         "Binary(a - Binary(b * c))",
		"f<Int>(x, n = 1) { it }":           "Call(f [TypeArg(NamedType(Int))] [Arg(x) Arg(n 1) Arg(Trailing Lambda(Block([it])))])",
		"State<Int>.get()":                  "Call(Member(Instantiation(State [TypeArg(NamedType(Int))]) get))",
		"a?.b!![0]++":                       "IncDec(++ Index(NotNull(Member(a Safe b)) [0]))",
		"x.y %= 2":                          "Assign(Member(x y) % 2)",
		"x as? T ?: y !is U":                "Is(Binary(Cast(x Safe NamedType(T)) ?: y) Negated NamedType(U))",
		"super<A>.f":                        "Member(Super(NamedType(A)) f)",
		"this@A::class":                     "Reference(This(A) class)",
		"`a b`.`in`":                        "Member(a b in)",
		"größe + 名前":                        "Binary(größe + 名前)",
		"-9223372036854775808":              "-9223372036854775808",
		"-1":                                "Unary(- 1)",
		"0b1_01 + 0xfFL + 1_000u":           "Binary(Binary(5 + 255) + 1000)",
		".5f + 1e3 + 2F":                    "Binary(Binary(DoubleLit(0.5) + DoubleLit(1000)) + DoubleLit(2))",
		"1..2.f":                            "Binary(1 .. Member(2 f))",
		`'\n' + '😀'`:                        "Binary(CharLit(10) + CharLit(128512))",
		`"\uD83D\uDE00 \$a $ $1 \\"`:        `"😀 $a $ $1 \\"`,
		`"a$b.c${"$this"}"`:                 `Template(["a" b ".c" Template([This()])])`,
		`""""a\n"$b""""`:                    `Template(["\"a\\n\"" b "\""])`,
		`"" + """"""`:                       `Binary("" + "")`,
		"{ (a, _), c: T -> }":               "Lambda(HasArrow [Binding([Binding(a) Binding(_)]) Binding(c NamedType(T))] Block())",
		"{ f: (A) -> B -> f }":              "Lambda(HasArrow [Binding(f FuncType([FuncTypeParam(NamedType(A))] NamedType(B)))] Block([f]))",
		"if (a) { x -> x } else { y }":      "If(a Block([Lambda(HasArrow [Binding(x)] Block([x]))]) Block([y]))",
		"fun A?.() = 1":                     "AnonymousFun(FunDecl(NullableType(NamedType(A)) Body(1)))",
		"fun a.B?.f() uses none":            "FunDecl(NullableType(NamedType(NamedType(a) B)) f Row())",
		"fun f(): () -> A uses E":           "FunDecl(f FuncType(NamedType(A) Row([EffectRef(E)])))",
		"fun f(g: () -> A uses E, h: B)":    "FunDecl(f [Param(g FuncType(NamedType(A) Row([EffectRef(E)]))) Param(h NamedType(B))])",
		"fun <T : A> f() where T : B":       "FunDecl([TypeParam(T [NamedType(A) NamedType(B)] [T])] f)",
		"/** One.\n * Two. */ open class A": "ClassDecl(Header(One.\nTwo. open) A)",
		"class A { companion object }":      "ClassDecl(A [ClassDecl(Header(companion) 2 Companion)])",
		"var a = 1; private set":            "PropertyDecl(Mutable a 1 Accessor(Header(private)))",
		"effect Io = a, S<T>.get":           "EffectAliasDecl(Io Row([EffectRef(a) EffectRef(S [TypeArg(NamedType(T))] get)]))",
		"l@ while (a);":                     "While(l a Block())",
		"when (x) { !in a if b -> 1 }":      "When(x [WhenEntry([WhenCondition(1 Negated a)] b Block([1]))])",
		"handle { s -> 1 } with shallow E { return(x) -> x }": "Handle([Binding(s)] Block([1]) " +
			"[Handler(Shallow EffectRef(E) Clause(return [Binding(x)] Block([x])))])",
	} {
		if got := outline(mustParse(t, text).Stmts); got != "["+want+"]" {
			t.Errorf("%s\n got %s\nwant [%s]", text, got, want)
		}
	}
}

// Each source must give the tree of its plainer spelling.
func TestSpellings(t *testing.T) {
	for _, pair := range [][2]string{
		{"a || b && c == d < e in f ?: g to h..i + j * k as T", "a || (b && (c == (d < (e in (f ?: (g to (h..(i + (j * (k as T))))))))))"},
		{"a - b - c / d / e", "(a - b) - ((c / d) / e)"},
		{"-a.b + !!c", "(-(a.b)) + (!(!c))"},
		{"a as T + 1 is U && b", "(((a as T) + 1) is U) && b"},
		{"a ?: return b + c", "a ?: (return (b + c))"},
		{"f(a < b, c > d)", "f((a < b), (c > d))"},
		{"f(a < b, c >= d, e < f, g > -1)", "f((a < b), (c >= d), (e < f), (g > -1))"},
		{"when { a < b -> c\n d > e -> f }", "when { (a < b) -> c; (d > e) -> f }"},
		{"val a: L<L<T>>= b", "val a: L<L<T>> = b"},
		{"a\n.b\n?.c\n?: d\n&& e\n|| f\nas T", "a.b?.c ?: d && e || f as T"},
		{"a\n-b\n(c)\n++d\n::e\n!f", "a; -b; c; ++d; ::e; !f"},
		{"a +\nb to\nc", "a + b to c"},
		{"f(a\n+ b\n, c,\n)", "f(a + b, c)"},
		{"f()\n{ a }", "f { a }"},
		{"return\na", "return; a"},
		{"return@l\na", "return@l; a"},
		{"if (a)\nb\n\nelse\nc", "if (a) { b } else { c }"},
		{"if (a) b; else c", "if (a) b else c"},
		{"if (a) if (b) c else d", "if (a) { if (b) c else d }"},
		{"if (a) b = 1 else for (c in d) e += 2", "if (a) { b = 1 } else { for (c in d) { e += 2 } }"},
		{"if (a) { b } else { c }.d + e", "(if (a) b else c).d + e"},
		{"when (a) { 1, -> if (b) c\nelse -> d }", "when (a) { 1 -> { if (b) c }; else -> d }"},
		{"when (a) { 1 -> b else -> c }", "when (a) { 1 -> b; else -> c }"},
		{"when (a) { f(b) -> c\n(d) -> e\nis T -> g\nin h -> i }", "when (a) { f(b) -> c; d -> e; is T -> g; in h -> i }"},
		{"try { a }\ncatch (e: E)\n{ b }\nfinally\n{ c }", "try { a } catch (e: E) { b } finally { c }"},
		{"do { a }\nwhile (b)\nwhile (c) { d }", "do a while (b); while (c) d"},
		{"handle { a }\nwith E\n{ }\nwith(b) { c }", "handle { a } with E { }; `with`(b) { c }"},
		{"class A\nprivate constructor(a: T)\n: B(),\nC\n{ }", "class A private constructor(a: T) : B(), C { }"},
		{"class A { fun f() { } fun g() { } }", "class A { fun f() { }; fun g() { } }"},
		{"class A { class B\nconstructor() }", "class A { class B; constructor() }"},
		{"@A\n@B(1)\nprivate fun f(): T\nuses E\n= a", "@A @B(1) private fun f(): T uses E = a"},
		{"private\nfun f() { }", "private fun f() { }"},
		{"val a = @Suppress(\"x\") b as T", "val a = b as T"},
		{"value\nval a = 1", "`value`; val a = 1"},
		{"val a = b\nset(1)\nget", "val a = b; `set`(1); `get`"},
		{"a /* b /* c */ */ + // d\n e", "a + e"},
	} {
		if got, want := outline(mustParse(t, pair[0])), outline(mustParse(t, pair[1])); got != want {
			t.Errorf("%s\n got %s\nwant %s", pair[0], got, want)
		}
	}
}

func TestSoftKeywordsAreNames(t *testing.T) {
	const script = `fun W(W: W, vararg a: W.W): W = W
class A(val W: W) { val W = W; fun W() = W(W) }
var W = W(W = W).W { W -> W }
W = W
W.W(W)
W[W] += W
val b = W to W
for (W in W) if (W < W) W else W
when (W) { W -> W }
W
`
	for word := range strings.FieldsSeq(`by catch constructor effect finally get handle import init mask out package set
		shallow suspend uses where with without data value open inner enum export operator const field resume it new
		from default match await async`) {
		got := outline(mustParse(t, strings.ReplaceAll(script, "W", word)))
		if want := outline(mustParse(t, strings.ReplaceAll(script, "W", "`"+word+"`"))); got != want {
			t.Errorf("%s\n got %s\nwant %s", word, got, want)
		}
	}
}

func TestFileHeading(t *testing.T) {
	file := mustParse(t, tour)
	got := outline(file.Annotations) + outline(file.Package) + outline(file.Imports)
	want := `[Annotation(file Suppress [Arg("unused")]) Annotation(import [Arg("shop") Arg("post")])]` +
		`[demo tour][Import([kotlin math] Star) Import([kotlin math max] larger)]`
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestSpans(t *testing.T) {
	const line = "private val é = a.f(1) { b } + 2"
	property := mustParse(t, "// é\n"+line+" // c\n").Stmts[0].(*syntax.PropertyDecl)
	sum := property.Init.(*syntax.Binary)
	for want, span := range map[string]diag.Span{
		line: property.Range, "é": property.Name.Range, "a.f(1) { b }": sum.X.Span(), "+": sum.OpSpan,
	} {
		if span.Text() != want {
			t.Errorf("span holds %q, want %q", span.Text(), want)
		}
	}
}

func TestEditorsDoNotChangeTheTree(t *testing.T) {
	clean := tour + "val raw = \"\"\"a\nb\"\"\"\n"
	want := outline(mustParse(t, clean))
	for name, text := range map[string]string{
		"BOM":  diag.ByteOrderMark + clean,
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":   strings.ReplaceAll(clean, "\n", "\r"),
		"tabs": strings.ReplaceAll(clean, "    ", "\t"),
	} {
		if outline(mustParse(t, text)) != want {
			t.Errorf("%s changes the tree", name)
		}
	}
}

func TestConcurrentParses(t *testing.T) {
	outlines := make([]string, 8)
	var group sync.WaitGroup
	for i := range outlines {
		group.Go(func() { outlines[i] = outline(mustParse(t, tour)) })
	}
	group.Wait()
	for _, got := range outlines {
		if got != outlines[0] {
			t.Fatal("concurrent parses disagree")
		}
	}
}

func TestOneTokenDecidesAllButTwoChoices(t *testing.T) {
	generated, err := os.ReadFile("gen/effc_parser.go")
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(generated), "AdaptivePredict"); count != 2 {
		t.Errorf("%d decisions need adaptive prediction; only a dangling `else` and `uses` may", count)
	}
}

func BenchmarkParse(b *testing.B) {
	_, body, _ := strings.Cut(tour, "\n")
	for name, text := range map[string]string{
		"declaration": "inline fun <T> Iterable<T>.any(test: (T) -> Boolean): Boolean = find(test) != null",
		"100 lines":   body,
		"10000 lines": strings.Repeat(body, 10_000/strings.Count(body, "\n")),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, problems := parse(text); problems.HasErrors() {
					b.Fatal(problems)
				}
			}
		})
	}
}
