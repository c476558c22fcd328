package rows_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A conduit is an expression that gives back the function f, or one that calls it, after passing it through something.
// The exact ones keep it apart from every other function.
var (
	exactConduits = []string{
		"{ f() }", "f.let { it }", "run { f }", "with(f) { this }", "f.takeIf { true }!!", "f.also { }", "same(f)", "Box(f).item",
		"Box(f).copy().item", "(1 to f).second", "Triple(f, 1, 2).component1()", "lazy { f }.value", "runCatching { f }.getOrThrow()",
		"listOf(f).first()", "listOf(1).map { f }.last()", "listOf(listOf(f)).flatten().single()", "(listOf(f) + f).reversed()[0]",
		"listOf(f).filter { true }.sortedBy { 1 }.distinct().take(1)[0]", "listOf(f).withIndex().first().value",
		"listOf(f).groupBy { 1 }.getValue(1)[0]", "listOf(f).associateBy { 1 }.values.first()", "listOf(f).zip(listOf(1))[0].first",
		"listOf(f).associateWith { 1 }.keys.first()", "listOf(f).chunked(1)[0][0]", "listOf(f).partition { true }.first[0]",
		"listOf(f).iterator().next()", "listOf(f).reduce { a, _ -> a }", "listOf(1).fold(f) { a, _ -> a }", "listOf(f).maxBy { 1 }",
		"listOf(f).toTypedArray().copyOf()[0]", "Array(1) { f }[0]", "setOf(f).toList()[0]", "buildList { add(f) }[0]",
		"ArrayDeque<() -> Int>().apply { addLast(f) }.removeFirst()", "mutableListOf<() -> Int>().also { it += listOf(f) }[0]",
		"mapOf(1 to f).mapValues { it.value }[1]!!", "mapOf(1 to f).toList()[0].second", "mapOf(1 to f).entries.first().value",
		"mutableMapOf<Int, () -> Int>().apply { putAll(mapOf(1 to f)) }.getOrDefault(1) { 0 }",
		"mutableMapOf<Int, () -> Int>().getOrPut(1) { f }", "sortedMapOf(1 to f).firstEntry()!!.value",
		"sequenceOf(f).map { it }.filter { true }.drop(0).first()", "generateSequence(f) { null }.toList()[0]",
		"sequence { yield(f()) }.let { s -> { s.sum() } }", "sequenceOf(1).flatMap { listOf(f()) }.let { s -> { s.count() } }",
		"compareBy<Int> { f() }.reversed().let { c -> { listOf(1, 2).sortedWith(c)[0] } }",
		"handle { Log.line(\"\"); f } with Log { line(text) -> resume() }",
	}
	mergingConduits = []string{
		"Task(f).step", "unchecked<() -> Int>(f)", "unchecked<List<() -> Int>>(listOf(f))[0]", "sequence { yield(f) }.first()",
		"listOf<Any>(Box(f)).filterIsInstance<Box<*>>().map { unchecked<() -> Int>(it.item) }[0]",
		"mapOf<Int, () -> Int>().withDefault { f }.getValue(1)", "listOf(f).groupingBy { 1 }.reduce { _, a, _ -> a }.getValue(1)",
		"handle { Cell<() -> Int>.get() } with Cell<() -> Int> { get() -> resume(f); set(value) -> resume() }",
	}
)

const conduitTypes = `
data class Box<T>(val item: T)
class Task(val step: () -> Int)
fun <T> same(x: T) = x
fun <T> unchecked(x: Any?) = x as T
`

// pipeline declares the function pass, which puts its argument through each conduit in turn.
func pipeline(conduits []string) string {
	script, call := conduitTypes, "f"
	for i, conduit := range conduits {
		script += fmt.Sprintf("fun pass%d(f: () -> Int): () -> Int = %s\n", i, conduit)
		call = fmt.Sprintf("pass%d(%s)", i, call)
	}
	return script + "fun pass(f: () -> Int) = " + call + "\n"
}

// pipelines returns each conduit alone, and then some seeded combinations.
func pipelines(conduits []string) [][]string {
	all := slices.Collect(slices.Chunk(conduits, 1))
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var chosen []string
		for range 2 + random.IntN(4) {
			chosen = append(chosen, conduits[random.IntN(len(conduits))])
		}
		all = append(all, chosen)
	}
	return all
}

func expectManifest(t *testing.T, script, want string) {
	t.Helper()
	result, errors := check(script)
	if errors.HasErrors() {
		t.Errorf("%s\n%v", script, errors)
	} else if got := strings.Join(result.Manifest.Effects, " "); got != want {
		t.Errorf("%s\nmanifest is %q, want %q", script, got, want)
	}
}

func TestNoConduitLosesAnOperation(t *testing.T) {
	for _, conduits := range pipelines(slices.Concat(exactConduits, mergingConduits)) {
		expectManifest(t, pipeline(conduits)+"pass { store.read() }()\n", "store.read")
	}
}

func TestExactConduitsKeepFunctionsApart(t *testing.T) {
	for _, conduits := range pipelines(exactConduits) {
		expectManifest(t, pipeline(conduits)+"answered(pass { Ask.number() }) + pass { store.read() }()\n", "store.read")
	}
}
