package labels_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// generatedPrelude is shared by the generated programs.
const generatedPrelude = `class Box(var n: Int)
class Stop(val n: Int) : Exception()
class Spy(val look: () -> Int) { override fun toString() = "${look()}" }
abstract class Shape { abstract fun sides(): Int }
class Round : Shape() { override fun sides() = 0 }
class Flat(val n: Int) : Shape() { override fun sides() = n }
effect Ask { fun number(n: Int): Int }
fun same(n: Int) = n
fun store(box: Box, n: Int) { box.n = n }
fun twice(f: () -> Unit) { f(); f() }
fun shift(x: Int, y: Int, z: Int, n: Int): Int = if (n == 0) x else shift(y, z, x, n - 1)
fun climb(n: Int, sum: Int): Int = if (n <= 0 || n > 5) sum else climb(n - 1, sum + 1)
`

const generatedState = `var a = 0; var b = 1; var c = 2
val box = Box(0); var other = Box(1)
val list = mutableListOf(0, 1, 2); val alias = list; val table = mutableMapOf(0 to 0); val text = StringBuilder()
var f: () -> Int = { 0 }; var later: (Int) -> Unit = { }
`

// In a template, E is an expression, C a condition, V a variable and S some statements. # numbers its own names, and
// SITE is the line. L is statements in a loop, which they may leave; F is those of a function that may have several
// callers; H is those under a handler of Ask; T is those of a task.
var (
	leaves      = []string{"0", "1", "2", "V", "V", "box.n", "other.n", "list[0]", "list.size", "table.size", "text.length", "f()"}
	labelledOne = []string{"source.number()", "source.number()", "source.notes()[0].text.length", `source.json()["items"][0]["text"].string.length`}
	composites  = []string{
		"(E + E) % 3", "same(E)", "(if (C) E else E)", "climb(E, 0)", "shift(0, 0, E, 2)", "(table[E] ?: 2)", "list[E % list.size]", "listOf(E, E).max()",
		"listOf(0, 1, 2).filter { it != E }.first()", "listOf(0, 1, 2).sortedBy { (it + E) % 3 }[0]", "setOf(E, E).size", "Box(E).n", "(E to E).first",
		`E.let { seen -> "${Spy { seen }}" }.toInt()`, "(if (C) Round() else Flat(E)).sides()", "run { if (C) return@run 1; 2 }", "runCatching { 2 / E }.getOrDefault(0)",
		"sequence { if (C) yield(1); yield(2) }.first()", "source.notes()[0].id", `source.json()["items"][0]["id"].int`, "lazy { E }.value",
		"(handle { if (C) Ask.number(0) else 1 } with Ask { number(n) -> 2 })", "Json.parse(toJson(listOf(E)))[0].int", `helper.echo("${E}").toInt()`,
		"list.indexOf(E) + 1", "list.drop(E).size", "list.groupBy { it == E }.size", "list.distinctBy { it * E }.size", "list.partition { it < E }.first.size",
		"list.withIndex().last().index", "list.asSequence().map { it * E }.last()", "(table.keys.maxOrNull() ?: 0)", "table.values.sum()",
		"table.getOrPut(E) { 1 }", "sortedSetOf(E, 1).first()", "list.windowed(2).count { it[0] == E }", "(0..E).count()", "IntArray(E + 1).size",
		"java.util.PriorityQueue(listOf(E, 1)).poll()!!", "list.toSet().count { it != E }", `"%d".format(E).toInt()`, "(Box(0).hashCode() and 1)",
	}
	simpleStatements = []string{
		"V = E", "V = E", "V = (V + 1) % 3", "box.n = E", "other = box", "other.n = E", "store(other, E)", "alias.add(E)", "list[0] = E",
		"list.subList(0, 1)[0] = E", "list.reverse()", "table[E] = E", "text.append(E)", "f = { E }", "later(E)", "source.secret()",
		"list.sortBy { it * E % 3 }", "list.removeAll { it == E + 2 }", "list.listIterator().let { it.next(); it.set(E) }", "table.keys.remove(E)",
		"table.entries.forEach { it.setValue(E) }", "table.putAll(mapOf(E to 1))", "list.asReversed()[0] = E", "text.insert(0, E)", "list.fill(E)",
		`sink.fetch("SITE")`, `sink.act("SITE ${E}")`,
	}
	compoundStatements = []string{
		"if (C) {\nS}", "if (C) {\nS}", "if (C) {\nS} else {\nS}", "for (i# in 0..2) {\nL}", "for (i# in 0..E) {\nL}",
		"var i# = 0\nwhile (i#++ < 2) {\nL}", "for (i# in 0..2) if (i# == E) {\nL}", "twice {\nF}",
		"try {\nif (C) throw Stop(E)\nS} catch (e#: Stop) {\nV = e#.n\n}", "try {\nV = 2 / E\nS} catch (e#: Exception) {\nS}",
		"try {\ntry {\ncheck(C)\nS} finally {\nS}\n} catch (e#: IllegalStateException) { }",
		"fun r#(n: Int) {\nif (n > 0 && C) r#(n - 1)\nF}\nr#(3)", "fun g#() {\nif (C) return\nF}\ng#()",
		"handle {\nH} with Ask { number(n) -> resume(E) }", "handle {\nH} with Ask { number(n) -> { if (C) resume(n) } }",
		"handle {\nH} with Ask { number(n) -> { resume(0); resume(E) } }", "handle {\nH} with Ask { number(n) -> {\nresume(n)\nF} }",
		"handle {\nH} with Ask { number(n) -> later = { later = { }; resume(it) } }",
		"handle {\nH} with Ask { number(n) -> later = { later = { }; resume(it) } }\nS\nif (C) later(0)\nV = a + b + c",
	}
	taskStatement = "val t# = async {\nT}\nS\nif (C) t#.await()\nS"
)

// generator writes one program. Each call of a sink is on a line of its own, and passes that line's number.
type generator struct {
	random *rand.Rand
	names  int
	// hasTask keeps a program to one task, so that the order of the host's answers decides nothing.
	hasTask bool
}

// place is what the statements around allow.
type place struct {
	depth int
	// counter is the variable of the loop around, which may be left unless a function is between.
	counter             string
	mayLeave, asks      bool
	repeated, manyCalls bool
}

func generateProgram(seed uint64) string {
	g := &generator{random: rand.New(rand.NewPCG(seed, 7))}
	body := generatedState + g.statements(place{}, 3+g.random.IntN(3)) + "later(1)\n"
	for _, observed := range []string{"a", "b", "c", "box.n", "other.n", "list", "table", "text", "f()"} {
		body += fmt.Sprintf("sink.send(\"${%s}\", \"SITE\")\n", observed)
	}
	body += "sink.act(\"SITE\")\nsink.fetch(\"SITE\")\n"
	var numbered strings.Builder
	for i, line := range strings.Split(body, "\n") {
		numbered.WriteString(strings.ReplaceAll(line, "SITE", strconv.Itoa(i+1)) + "\n")
	}
	return numbered.String()
}

func (g *generator) pick(choices []string) string { return choices[g.random.IntN(len(choices))] }

func (g *generator) statements(at place, count int) (text string) {
	for range count {
		text += g.statement(at) + "\n"
	}
	return text
}

func (g *generator) statement(at place) string {
	switch roll := g.random.IntN(20); {
	case roll < 1 && !g.hasTask && !at.repeated:
		g.hasTask = true
		return g.expand(taskStatement, at)
	case roll < 12-4*at.depth:
		return g.expand(g.pick(compoundStatements), at)
	case roll == 12 && at.mayLeave:
		return g.expand(g.pick([]string{"if (C) break", "if (C) continue"}), at)
	case roll == 13 && at.asks:
		return g.expand("V = Ask.number(E)", at)
	case roll >= 17 && !at.manyCalls:
		// Which of several written calls is made is not a choice of an argument, so a send has one caller.
		return g.expand(`sink.send("${E}", "SITE")`, at)
	}
	return g.expand(g.pick(simpleStatements), at)
}

func (g *generator) expression(at place) string {
	switch roll := g.random.IntN(12); {
	case roll < 2:
		return g.pick(labelledOne)
	case roll < 6-at.depth:
		return g.expand(g.pick(composites), at)
	case roll > 8 && at.counter != "":
		return at.counter
	}
	return g.expand(g.pick(leaves), at)
}

func (g *generator) condition(at place) string {
	if g.random.IntN(2) == 0 {
		return g.pick(labelledOne) + " == 1"
	}
	return g.expand(g.pick([]string{"E == 1", "E < E"}), at)
}

func (g *generator) expand(template string, at place) string {
	g.names++
	name := strconv.Itoa(g.names)
	template = strings.ReplaceAll(template, "#", name)
	at.depth++
	return holes.ReplaceAllStringFunc(template, func(letter string) string { return g.fill(letter[0], name, at) })
}

var holes = regexp.MustCompile(`\b[ECVSLFHT]\b`)

func (g *generator) fill(letter byte, name string, at place) string {
	count := 1 + g.random.IntN(2)
	switch letter {
	case 'E':
		return g.expression(at)
	case 'C':
		return g.condition(at)
	case 'V':
		return g.pick([]string{"a", "b", "c"})
	case 'L':
		at.counter, at.mayLeave, at.repeated = "i"+name, true, true
	case 'F':
		at.mayLeave, at.asks, at.repeated, at.manyCalls = false, false, true, true
	case 'H':
		at.mayLeave, at.asks, at.repeated = false, true, true
		return g.expand(g.pick([]string{"V = Ask.number(E)", "Ask.number(0)", "if (C) Ask.number(0)"}), at) + "\n" + g.statements(at, count) + "Unit\n"
	case 'T':
		at.mayLeave, at.asks = false, false
		return g.expand(g.pick([]string{`helper.echo("")`, `if (C) helper.echo("")`}), at) + "\n" + g.statements(at, count) + "Unit\n"
	}
	return g.statements(at, count)
}
