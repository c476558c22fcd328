interface Animal { val name: String }; interface Pet { fun pat() = "purr" }
class Cat(override val name: String) : Animal, Pet; class Dog(override val name: String) : Animal, Pet
enum class A : Pet { X }; enum class B : Pet { Y }
fun <T> T.tag(): String where T : Animal, T : Pet = name + pat()
fun describe(x: Number) = when (x) { is Int -> x + 1; is Double -> x / 2; else -> 0 }
fun <T> firstOr(xs: List<T>, d: T) = xs.firstOrNull() ?: d
fun <T : Comparable<T>> clamp(v: T, r: ClosedRange<T>) = if (v < r.start) r.start else if (v > r.endInclusive) r.endInclusive else v
fun <K, V> multi(vararg p: Pair<K, V>): Map<K, List<V>> = p.groupBy({ it.first }, { it.second })
fun <T, C : MutableCollection<in T>> Iterable<T>.into(c: C): C { for (x in this) c += x; return c }
class Builder<T> { val xs = mutableListOf<T>(); fun item(x: T) { xs += x } }
fun <T> make(f: Builder<T>.() -> Unit) = Builder<T>().apply(f).xs
class Lens<S, P>(val get: (S) -> P, val set: (S, P) -> S) { infix fun <Q> and(o: Lens<P, Q>) = Lens<S, Q>({ o.get(get(it)) }, { s, q -> set(s, o.set(get(s), q)) }) }
fun pick(f: () -> Int) = "none"; fun pick(f: (Int, Int) -> Int) = "two"
fun kind(x: Collection<Int>) = "coll"; fun kind(x: List<Int>) = "list"; fun kind(x: Int?) = "opt"; fun kind(x: Int) = "int"
typealias Graph<T> = MutableMap<T, MutableList<T>>
fun <T> Graph<T>.edge(a: T, b: T) { getOrPut(a) { mutableListOf() }.add(b) }
data class Box<T>(val v: T)
fun <T> orNull(f: () -> T): T? = try { f() } catch (e: Exception) { null }
fun main() {
    val pets = listOf(Cat("c"), Dog("d")); println(pets.map { it.name }); println(Cat("t").tag()); val p = if (pets.size > 1) Cat("x") else Dog("y"); println(p.name)
    println(listOf(A.X, B.Y).map { it.pat() }); println(listOf(1, 3.0).map(::describe)); println(firstOr(listOf<Int>(), null)); println(clamp("m", "a".."f"))
    println(multi(1 to "a", 1 to null)); println(listOf(1, 1).into(HashSet()).size); println(make { item("a"); item("b") }.map { it.length })
    val first = Lens<Pair<Box<Int>, Int>, Box<Int>>({ it.first }, { s, b -> s.copy(first = b) }) and Lens({ it.v }, { b, v: Int -> b.copy(v = v) }); println(first.set(Box(1) to 2, 9))
    println(pick { 1 } + pick { a, _ -> a }); println(kind(listOf(1)) + kind(setOf(1)) + kind(1) + kind(null))
    val g: Graph<String> = mutableMapOf(); g.edge("a", "b"); println(g); println(orNull { 1 / (g.size - 1) }); println(orNull { Box(listOf(1)) }?.v?.first())
    val mixed = mapOf("a" to 1, "b" to "s", "c" to listOf(1, null), "d" to mapOf("e" to 2.0)); println(mixed); println((mixed["d"] as Map<String, Any>)["e"])
    val grid = List(2) { MutableList(2) { 0L } }; grid[0][1] += 2; println(grid); val sets = Array(2) { mutableSetOf<Int>() }; sets[0] += 1; println(sets.toList())
    println(listOf("a" to 1).associate { (k, v) -> v to k }.mapValues { (_, v) -> v.ifEmpty { null } }); println(listOf(1, null).map { it ?: return@map "nil" })
    println((1..4).groupingBy { it % 2 }.fold(0.0) { a, x -> a + x }); println((1..3).runningFold("") { a, x -> a + x }); println((1..3).flatMap { a -> (a..2).map { a to it } })
    val e: List<Pair<String, Int?>> = listOf("a" to null); println(e.toMap().filterValues { it == null }); println(setOf(1).plus(listOf(2)).minus(1)); println(listOf(listOf(1)) + listOf(listOf(2)))
    val handlers = mutableMapOf<String, (List<Int>) -> Any>(); handlers["sum"] = { it.sum() }; handlers["max"] = List<Int>::max; println(handlers.map { (k, f) -> "$k=${f(listOf(1, 2))}" })
    val chosen = if (g.isEmpty()) { x: Int -> x } else { x: Int -> -x }; println(chosen(1)); val byName: (String) -> Int = when (g.size) { 1 -> String::length; else -> { _ -> 0 } }; println(byName("ab"))
    var acc = emptyList<Int>(); for (i in 1..2) acc = acc + i; println(acc.takeIf { it.isNotEmpty() }?.let { it.first() to it.last() } ?: (0 to 0))
}
