sealed class Res<out T> { data class Ok<T>(val v: T) : Res<T>(); data class Err(val m: String) : Res<Nothing>() }
fun <T, R> Res<T>.map(f: (T) -> R): Res<R> = when (this) { is Res.Ok -> Res.Ok(f(v)); is Res.Err -> this }
fun <T, R> Res<T>.flatMap(f: (T) -> Res<R>) = when (this) { is Res.Ok -> f(v); is Res.Err -> this }
sealed interface Either<out L, out R>; data class Left<L>(val l: L) : Either<L, Nothing>; data class Right<R>(val r: R) : Either<Nothing, R>
infix fun <A, B, C> ((A) -> B).then(g: (B) -> C): (A) -> C = { g(this(it)) }
fun <A, B, C> curry(f: (A, B) -> C) = { a: A -> { b: B -> f(a, b) } }
fun <T, R> memo(f: ((T) -> R, T) -> R): (T) -> R { val c = HashMap<T, R>(); fun go(x: T): R = c.getOrPut(x) { f(::go, x) }
    return ::go }
fun <T> maxOf3(a: T, b: T, c: T): T where T : Comparable<T> = listOf(a, b, c).max()
class Parser<T>(val run: (String) -> Pair<T, String>?) { fun <R> map(f: (T) -> R) = Parser { s -> run(s)?.let { (v, r) -> f(v) to r } }
    infix fun or(o: Parser<T>) = Parser { s -> run(s) ?: o.run(s) } }
fun ch(c: Char) = Parser { s -> if (s.firstOrNull() == c) c to s.drop(1) else null }
inline fun <reified T> List<Any?>.only() = filter { it is T }.map { it as T }
inline fun <reified T : Enum<T>> parse(s: String): T? = enumValues<T>().firstOrNull { it.name == s }
inline fun <reified T> nameOf() = T::class.simpleName
enum class E { X, Y }
fun main() {
    println(Res.Ok(1).map { it + 1 }.flatMap { if (it > 1) Res.Err("e") else Res.Ok("s") })
    val es = listOf(1, 2).map { if (it > 1) Left("l") else Right(it) }; println(es)
    println((String::length then { it * 2 } then Int::toString)("abc")); println(curry { a: Int, b: Int -> a - b }(5)(2))
    println(memo<Int, Long> { f, n -> if (n < 2) 1L else f(n - 1) + f(n - 2) }(50)); println(maxOf3("a", "c", "b"))
    println((ch('a') or ch('b')).map { it.code }.run("bz"))
    println(buildList { add(1); addAll(listOf(2, 3)); if (size > 2) add(last() * 2) }.sum()); println(buildMap { put("a", 1); this["b"] = 2 })
    println(sequence { yield(1); yieldAll(listOf(2)) }.map { it * 2 }.toList()); println(buildSet { for (i in 1..3) add(i % 2) })
    println(listOf(1, 2).fold(mutableListOf<Int>()) { acc, x -> acc.apply { add(x) } }); println(listOf(1, 2).fold(emptyList<Int>()) { a, x -> a + x })
    val m: Map<String, List<Int>> = mapOf("a" to emptyList(), "b" to listOf(1)); println((m["z"] ?: emptyList()).size); println(m["b"].orEmpty() + 2)
    val ops = mapOf<String, (Int, Int) -> Int>("+" to { a, b -> a + b }, "*" to Int::times, "m" to ::maxOf); println(ops.map { it.value(3, 4) })
    val fs = listOf({ x: Int -> x + 1 }, { x: Int -> x * 2 }); println(fs.fold(3) { a, f -> f(a) }); println(fs.reduce { f, g -> f then g }(1))
    println(listOf(1, "a", null, 2.0).only<String>()); println(parse<E>("Y")); println(nameOf<E>())
    println(listOf(1, 2.5).sumOf { it.toDouble() }); println(listOf("b" to 1, "a" to 1).sortedWith(compareBy({ it.second }, { it.first })))
    println(listOf("b" to 1, "a" to 2).sortedWith(compareByDescending<Pair<String, Int>> { it.second }.thenBy { it.first }))
    val nested = mutableMapOf<String, MutableMap<Int, MutableSet<Char>>>(); nested.getOrPut("a") { mutableMapOf() }.getOrPut(1, ::mutableSetOf) += 'c'; println(nested)
    println(generateSequence(1 to 1) { (a, b) -> b to a + b }.map { it.first }.take(5).toList())
    val arr = Array(2) { i -> Array<Int?>(2) { j -> if (i == j) null else i } }; println(arr.map { it.toList() })
    println(runCatching { error("x") }.getOrElse { 5 }); println(runCatching { 1 }.fold({ "v$it" }, { null })); println(listOf(listOf(1), emptyList()).flatten())
    val cmp: Comparator<String> = compareBy<String> { it.length } then naturalOrder(); println(listOf("bb", "c", "a").sortedWith(cmp.reversed()))
    val u: () -> Unit = { 5 }; println(u()); val lng: Long = if (m.isEmpty()) 0 else 1; println(lng)
}
