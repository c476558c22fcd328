sealed interface S; data class A(val n: Int, val next: S? = null) : S; data class B(val s: String?) : S; data object C : S
interface P { fun p() = "p" }; interface Q { fun q() = "q" }; class PQ : P, Q
class Node(val v: Int, var next: Node? = null)
fun f(x: Any?): String {
    if (x !is String && x !is Int) return "other"
    if (x is String && x.length > 1 || x is Int && x > 1) return "big"
    return when (x) { is String -> x.uppercase(); else -> "$x" }
}
fun g(s: S?): Int = when (s) { null -> 0; is A if s.n > 5 -> 99; is A -> s.n + g(s.next); is B -> s.s?.length ?: -1; C -> 7 }
fun both(x: Any) = if (x is P && x is Q) x.p() + x.q() else ""
fun <T> len(x: T): Int { if (x is CharSequence) return x.length; return if (x != null) 1 else 0 }
fun <T : Any> id(x: T) = x
fun <T> nn(x: T?): T & Any = x!!
fun <T> viaNull(x: T) = if (x != null) id(x).toString() else "nil"
fun Any?.kind() = when (this) { is String -> length; is List<*> -> size; is Int -> this + 1; else -> 0 }
fun safe(b: B?): Int { if (b?.s != null) return b.s.length; return 0 }
fun boolVal(x: Any): Int { val ok = x is String; return if (ok) x.length else 0 }
fun loop(h: Node?): Int { var c = h; var n = 0; while (c != null) { n += c.v; c = c.next }; return n }
fun rev(h: Node?): Node? { var p: Node? = null; var c = h; while (c != null) { val nx = c.next; c.next = p; p = c; c = nx }; return p }
fun orThrow(s: String?): Int { s ?: throw IllegalStateException(); return s.length }
fun asCast(x: Any): Int { x as String; return x.length }
fun eq(a: String?, b: String) = if (a == b) a.length else -1
fun trueCall(s: String?) = if (s?.isNotEmpty() == true) s.length else 0
fun cmp(s: String?) = if ((s?.length ?: 0) > 1) 1 else 0
fun main() {
    println(listOf(null, "a", "bb", 1, 2).map(::f)); println(listOf(A(1, B("xy")), A(6), B(null), C, null).map(::g))
    println(both(PQ())); println(len("abc") + len(null) + len(2)); println(nn("a").length); println(viaNull(3) + viaNull(null))
    println(listOf("ab", listOf(1), 4, null).map { it.kind() }); println(safe(B("four"))); println(boolVal("xyz"))
    println(loop(rev(Node(1, Node(2))))); println(orThrow("a") + asCast("bc") + eq("d", "d") + trueCall("ee") + cmp("ee"))
    var m: String? = null; m = "set"; println(m.length)
    var best: Int? = null; for (i in listOf(3, 1, 2)) if (best == null || i < best) best = i; println(best)
    var top: Int? = null; listOf(1, 5).forEach { if (top == null || it > top!!) top = it }; println(top)
    var o: Any = 1; if (o is Int) { o += 1; println(o); o = "s"; println(o.length) }
    var k: Int? = 1; k = k!! + 1; k++; k += 2; println(k * 2)
    val r: Int; try { r = "1".toInt() } catch (e: Exception) { return }; println(r)
    val q: String; run { q = "run" }; println(q)
    var cache: MutableList<Int>? = null; if (cache == null) cache = mutableListOf(); cache.add(1); println(cache)
    var line: String?; val it = listOf("a", null).iterator(); while (it.next().also { s -> line = s } != null) println(line)
    val e: Any = listOf(1, 2); if (e is List<*>) for (z in e) print(z); println()
    val mp: Any = mapOf("a" to 1); if (mp is Map<*, *>) { for ((a, b) in mp) println("$a$b"); println(mp["a"]); println(mp.containsKey("a")); println(mp.entries.joinToString { "${it.key}" }) }
}
