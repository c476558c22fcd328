package boundary_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

const shop = `
enum class Size { SMALL, LARGE }
sealed interface Payment
data class Card(val last: String) : Payment
data object Cash : Payment
data class Item(val name: String, val price: Int, val note: String?, val parts: List<Item>)
data class Query(val text: String, val limit: Int = 10)

/** A shop. */
effect shop {
    /** Finds items. */
    fun find(query: Query, size: Size = Size.SMALL, tags: List<String> = listOf("new"), after: String? = null): List<Item>
    fun pay(amount: Double, how: Payment): Payment
    fun size(): Size
    fun stock(): Map<Size, Int>
    fun note(): String?
    fun log(data: Json)
}
`

func source(text string) *diag.Source { return diag.NewSource("test.effc", []byte(text)) }

func signatures(t *testing.T, text string) []effects.Signature {
	t.Helper()
	found, errors := typecheck.Signatures(source(text))
	if errors.HasErrors() {
		t.Fatal(errors)
	}
	return found
}

func check(t *testing.T, script string) (*typecheck.Result, diag.List) {
	t.Helper()
	host := typecheck.Host{Signatures: signatures(t, shop), Allowed: []string{"shop.find", "shop.size"}}
	return typecheck.Check([]*diag.Source{source(script)}, host)
}

// expect checks a script, which must have an error with the given text, or none if that is empty.
func expect(t *testing.T, script, want string) {
	t.Helper()
	_, errors := check(t, script)
	if errors.HasErrors() != (want != "") || want != "" && !strings.Contains(errors.Error(), want) {
		t.Errorf("%s\nwant %q, got:\n%v", script, want, errors)
	}
}

func TestSignatureSurvivesPrinting(t *testing.T) {
	first := signatures(t, shop)
	if again := signatures(t, first[0].Declaration()); !reflect.DeepEqual(first, again) {
		t.Errorf("first:\n%s\nagain:\n%s", first[0].Declaration(), again[0].Declaration())
	}
	for _, want := range []string{"/** Finds items. */", `size: Size = Size.SMALL, tags: List<String> = listOf("new"), after: String? = null`} {
		if text := first[0].Declaration(); !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestDeclarationsMatchByStructure(t *testing.T) {
	const query = "data class Q(val text: String)\n"
	for _, c := range []struct{ types, operation, want string }{
		{query + "data class Thing(val name: String, val parts: List<Thing>)", "find(query: Q): List<Thing>", ""},
		{query, "find(after: String, query: Q): Json", ""},
		{"", "note(): String?", ""},
		{"", "log(data: List<Int>)", ""},
		{"enum class S { SMALL, LARGE, HUGE }", "size(): S", ""},
		{"sealed interface P\ndata object Cash : P", "pay(amount: Int, how: P): Json", ""},
		{"", "refund()", "the host has no operation shop.refund"},
		{"", "note(): String", "the result is `String?` for the host and `String` for the script"},
		{"", "note(id: Int): String?", "the host does not have the parameter `id`"},
		{"", "find(): Json", "the host needs the parameter `query`"},
		{"data class Q(val limit: Int)", "find(query: Q): Json", "the host needs the field `Query.text`"},
		{"data class Q(val text: String?)", "find(query: Q): Json", "the field `Query.text` is `String?`"},
		{query + "data class T(val price: String)", "find(query: Q): List<T>", "the field `T.price` is `Int` for the host"},
		{query + "data class T(val colour: String)", "find(query: Q): List<T>", "the host does not have the field `T.colour`"},
		{"enum class S { SMALL }", "size(): S", "the host may send `LARGE`"},
		{"sealed interface P\ndata object Cash : P", "pay(amount: Int, how: P): P", "the host may send `Card`"},
		{"", "stock(): Map<String, Int>", "a key of the result"},
		{"", "log(data: () -> Int)", "the parameter `data` cannot cross"},
		{"", "<T> note(): T", "only one of them has a type parameter"},
	} {
		expect(t, c.types+"\neffect shop { fun "+c.operation+" }\n", c.want)
	}
	expect(t, `@import("shop")`+"\nshop.size()\n", "")
}

func TestOnlyDataEntersAndLeaves(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{"fun main(a: Set<Char>, b: Map<Int, Json>, c: IntArray, d: ByteArray, e: Pair<Int, String?>) = 0", ""},
		{"fun main(): Any = mapOf(1 to listOf(2))", ""},
		{"class Plain\nfun main(p: Plain) = 0", "`Plain` is not data"},
		{"data class Job(val step: () -> Int)\nexport fun run(jobs: List<Job>) = 0", "in `Job.step`, `() -> Int` is not data"},
		{"fun main(m: Map<Double, Int>) = 0", "the keys of a map must be"},
		{"sealed interface S\nclass Open : S\nfun main(s: S) = 0", "neither a data class nor an object"},
		{"sealed interface S\ndata class A(val type: Int) : S\nfun main(s: S) = 0", "has a field `type`"},
		{"data class Grow<T>(val next: Grow<List<T>>?)\nfun main(g: Grow<Int>) = 0", "ever larger forms"},
		{"class A { data class Id(val n: Int) }\ndata class Id(val s: String)\nfun main(a: A.Id, b: Id) = 0", "both named `Id`"},
		{"fun main() = listOf({ 1 })", "the result of `main` cannot go to the host"},
	} {
		expect(t, c.script, c.want)
	}
}

func TestManifest(t *testing.T) {
	result, errors := check(t, `@import("shop")
data class Page(val number: Int = 1)
export fun browse(page: Page, word: String? = null) = shop.size()
println("ready")`)
	if errors.HasErrors() {
		t.Fatal(errors)
	}
	if err := result.Manifest.Validate(); err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(result.Manifest)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"version":1,"effects":["console.write","shop.size"],"signatures":[{"name":"shop","doc":"A shop.",` +
		`"operations":[{"name":"size","result":{"kind":"Enum","name":"Size"}}],` +
		`"types":[{"name":"Size","kind":"Enum","entries":["SMALL","LARGE"]}]}],` +
		`"entries":[{"name":"main"},{"name":"browse","params":[{"name":"page","type":{"kind":"Record","name":"Page"}},` +
		`{"name":"word","type":{"kind":"String","nullable":true},"optional":true}]}],` +
		`"types":[{"name":"Page","kind":"Record","fields":[{"name":"number","type":{"kind":"Int"},"optional":true,"default":1}]}]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHandlesAndTypeParameters(t *testing.T) {
	const db = "external class Cursor\nexternal class Lock\neffect db {\nfun open(): Cursor\nfun lock(): Lock\nfun <T> next(cursor: Cursor): List<T?>\n}"
	provided := signatures(t, db)
	if again := signatures(t, provided[0].Declaration()); !reflect.DeepEqual(provided, again) {
		t.Errorf("printing changes it:\n%s", provided[0].Declaration())
	}
	for operation, want := range map[string]string{
		"fun <R> next(cursor: Cursor): List<R?>":    "",
		"fun open(): String":                        "the result is `Cursor` for the host and `String` for the script",
		"fun open(): Lock":                          "the handle `Cursor` for the host and `Lock` for the script",
		"fun next(cursor: Cursor): Json":            "only one of them has a type parameter",
		"fun <T> next(cursor: T): List<T?>":         "`T` is a type parameter",
		"fun <T> next(cursor: Cursor): Box<T>":      "`T` is a type parameter",
		"fun <A, B> next(cursor: Cursor): List<A?>": "only one type parameter",
	} {
		script := "external class Cursor\nexternal class Lock\ndata class Box<T>(val v: T)\neffect db { " + operation + " }"
		_, errors := typecheck.Check([]*diag.Source{source(script)}, typecheck.Host{Signatures: provided})
		if errors.HasErrors() != (want != "") || want != "" && !strings.Contains(errors.Error(), want) {
			t.Errorf("%s: want %q, got:\n%v", operation, want, errors)
		}
	}
}
