import java.util.*
private const val WIDTH = 2 * 4
@Target(AnnotationTarget.CLASS) annotation class Marker(val why: String = "")
@Marker("x") data class P(val x: Int, val y: Int,)
@DslMarker annotation class Dsl
enum class Op(val sym: Char, val f: (Int, Int) -> Int) { ADD('+', Int::plus), SUB('-', { a, b -> a - b }),;
    operator fun invoke(p: Int) = f(p, 1) }
class Adder(val n: Int) { operator fun invoke(x: Int) = x + n }
fun `with spaces`(`in`: Int) = `in` + 1
@Throws(IllegalStateException::class) fun risky(): Nothing = error("no")
class Res(val n: String) : AutoCloseable { override fun close() = println("close $n") }
object Registry { @JvmStatic val items = mutableListOf<String>(); operator fun plusAssign(s: String) { items += s }; operator fun contains(s: String) = s in items }
class Span(val a: Int, val b: Int) { operator fun iterator() = (a..b).iterator(); operator fun component1() = a; operator fun component2() = b }
data class Ver(val n: Int) : Comparable<Ver> { override fun compareTo(other: Ver) = compareValuesBy(this, other, { it.n }) }
class Money { companion object }
fun Money.Companion.zero() = 0
val <T> List<T>.second: T get() = this[1]
var StringBuilder.lastChar: Char get() = this[length - 1]; set(c) { setCharAt(length - 1, c) }
fun main() {
    println(P(1, 2).copy(y = WIDTH)); println(Op.entries.map { it(5) }); println(listOf(1).map(Adder(2)::invoke)); println(`with spaces`(1))
    println(runCatching { risky() }.exceptionOrNull()); Res("a").use { println(it.n) }; Registry += "q"; println("q" in Registry)
    for (i in Span(1, 3)) print(i); val (a, b) = Span(4, 5); println(a * b); println(Ver(2) in Ver(1)..Ver(3)); println(maxOf(Ver(1), Ver(4)))
    println(Money.zero()); println(listOf(1, 2).second); println(StringBuilder("ab").apply { lastChar = 'z' })
    println(0b101 + 0xF + 1_000 + 1e2 + 2f); println("\u0041\t\$a ${'$'} ${"${"${1}"}"}"); println("""a\n${a}$""")
    val r = when (val n = a - b) { in Int.MIN_VALUE..<0, 7 -> "neg $n"; !in 0..9 -> "big"; else -> "small" }; println(r)
    val long = listOf(1, 2, 3)
        .map { it * 2 }
        // between
        ?.filter { it > 2 }
        ?: emptyList()
    println(long); println(if (a > 1) "x" else "y" + "z"); println(-a.coerceAtMost(2)); println(1 shl 2 + 1); println(a < b == b > a)
    val f: suspend () -> Int = { 1 }; val table = arrayOf(intArrayOf(1, 2), intArrayOf(3)); table[0][1] *= 5; println(table.sumOf { it.sum() })
    var ch = 'a'; ch++; ch += 2; println(ch); var d = 1.0; d++; d /= 4; d += 1; println(d); var l = 1L; l *= a; println(l)
    val m = mutableMapOf("a" to 1); m["a"] = m["a"]!! + 1; m += "b" to 2; m -= "a"; println(m); var ro = setOf(1); ro += 2; ro -= 1; println(ro)
    repeat(2) { print(it) }; println(); lateinit var late: String; late = "l"; println(late); val lz by lazy { a }; println(lz)
    println(synchronized(m) { m.size }); println(a.let(::listOf)); println(buildString { for (i in 3 downTo 1 step 2) append(i).append(',') }.dropLast(1))
}
