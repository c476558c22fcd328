interface Listener { fun on(e: String): Boolean; val id: Int get() = 0 }
class Emitter { private val ls = mutableListOf<Listener>(); var count = 0
    private val own = object : Listener { var last = ""; override fun on(e: String): Boolean { last = e; count++; return this@Emitter.ls.isEmpty() } }
    fun add(prefix: String) = object : Listener { override fun on(e: String) = e.startsWith(prefix).also { if (it) count += 10 } }.also(ls::add)
    fun emit(e: String) = (ls + own).map { it.on(e) }.toString() + own.last }
abstract class Walker(val limit: Int) { abstract fun step(n: Int): Int; fun walk() = generateSequence(1, ::step).takeWhile { it < limit }.toList() }
fun <T> cyc(items: List<T>) = object : Iterable<T> { override fun iterator() = object : Iterator<T> { var i = 0; override fun hasNext() = i < 5; override fun next() = items[i++ % items.size] } }
class Tree<T : Comparable<T>> { private inner class Node(val v: T) { var l: Node? = null; var r: Node? = null; init { size++ } }
    private var root: Node? = null; var size = 0
    fun add(v: T) { fun go(n: Node?): Node = n?.apply { if (v < this.v) l = go(l) else r = go(r) } ?: Node(v)
        root = go(root) }
    fun all(): Sequence<T> = sequence { suspend fun SequenceScope<T>.go(n: Node?) { if (n == null) return; go(n.l); yield(n.v); go(n.r) }; go(root) } }
inline fun <T> guarded(crossinline f: () -> T): () -> T = { f() }
inline fun twice(f: () -> Unit) { try { f(); f() } finally { print("F") } }
fun early(): Int { var n = 0; twice { twice { if (++n == 3) return n } }; return -1 }
fun loops(): String { var s = ""; for (i in 1..3) { try { if (i == 1) continue; if (i == 3) break; s += i } finally { s += "f" } }; return s }
fun overriding(): Int { try { throw Exception() } finally { return 2 } }
sealed class State { abstract fun next(): State; object On : State() { override fun next() = Off }; object Off : State() { override fun next(): State = On }; override fun toString() = this::class.simpleName!! }
fun main() {
    val e = Emitter(); e.add("a"); println(e.emit("ab") + e.count)
    var k = 2; val w = object : Walker(k * 10) { override fun step(n: Int) = n * k }; k = 3; println(w.walk()); println(cyc(listOf("a", "b")).joinToString(""))
    val t = Tree<Int>(); listOf(2, 3, 1).forEach(t::add); println("${t.all().toList()} ${t.size}")
    println(guarded { k++ }() + k); println(early()); println(loops()); println(overriding()); println(State.On.next().next())
    var i = 0; val fs = mutableListOf<() -> Int>(); while (i < 2) { val j = i; fs.add { i * 10 + j }; i++ }; println(fs.map { it() })
    lateinit var odd: (Int) -> Boolean; val even = { n: Int -> n == 0 || odd(n - 1) }; odd = { it != 0 && even(it - 1) }; println(even(6))
    fun Int.scaled(by: Int = k) = this * by
    fun <T> List<T>.twice() = this + this
    println(2.scaled().scaled(2)); println(listOf(1).twice())
    class Acc(var total: Int = k) { operator fun plus(n: Int) = Acc(total + n + k) }; println((Acc() + 1).total)
    val cmp = object : Comparator<String> { override fun compare(a: String, b: String) = b.length - a.length }; println(listOf("a", "ccc").sortedWith(cmp))
    val nested = { a: Int -> { b: Int -> object { override fun toString() = "${a + b + k}" } } }; println(nested(1)(2))
    val h: Any = Unit; println(h); val x = if (k > 9) 1 else null; println(x?.plus(1) ?: "none"); val un = listOf(1).forEach { }; println(un)
}
