var trace = ""
fun <T> t(s: String, v: T): T { trace += s; return v }
fun flush() { println(trace); trace = "" }
class Cell(var v: Int) { operator fun plusAssign(n: Int) { v += n } }
data class V(val x: Int) { operator fun inc() = V(x + 1); operator fun unaryMinus() = V(-x); operator fun rem(o: Int) = V(x % o)
    operator fun compareTo(o: V) = x - o.x; operator fun invoke(a: Int, b: Int = 2) = x * a * b; operator fun rangeTo(o: V) = (x..o.x).map(::V) }
class Grid { val m = HashMap<Pair<Int, Int>, Int>(); operator fun get(a: Int, b: Int) = m[a to b] ?: 0; operator fun set(a: Int, b: Int, v: Int) { m[a to b] = v } }
fun main() {
    var i = 0; val a = IntArray(4)
    a[i++] = i++; a[i] += i++ + ++i; println("${a.toList()} $i")
    var x = 1; x += run { x = 10; 5 }; println(x)
    var y = 1; println(y + run { y = 7; y } + y); println(listOf(y, y++, y, --y))
    var s = "a"; println("$s${run { s = "b"; s }}$s")
    val sb = StringBuilder("p"); println("$sb ${sb.append("q")} $sb")
    val ml = mutableListOf(1); println("" + ml + ml.add(2) + ml)
    t("a", 1) in t("b", listOf(1)); flush()
    t("a", 5) in t("b", 1)..t("c", 3); flush()
    t("r", a)[t("i", 0)] = t("v", 1); flush()
    t("r", Cell(1)).v += t("v", 1); flush()
    t("c", Cell(1)) += t("v", 1); flush()
    val n: Cell? = null; n?.v = t("never", 1); n?.plusAssign(t("never", 2)); flush()
    val g = Grid(); g[t("a", 1), t("b", 2)]++; g[1, 2] += 5; println(g[1, 2]); flush()
    var v = V(1); println(v++); println(++v); println(-v % 2); println(v > V(2)); println(v(2)); println(V(1)..v)
    var f = { 1 }; fun call(p: () -> Int, q: Int) = p() + q
    println(call(f, run { f = { 100 }; 1 }))
    var w = 1; when (w) { run { w = 2; 2 } -> println("two"); 1 -> println("one") }
    var list = listOf(1, 2); for (e in list) { list = list + e }; println(list)
    var hi = 3; for (k in 0..hi) { hi = 0; print(k) }; println()
    fun fin(): Int { var r = 1; try { return r } finally { r = 2 } }; println(fin())
    val z: Any = 0.0; println(z == -0.0); println(0.0 == -0.0); val nan: Double? = Double.NaN; println(nan == nan); println(listOf(nan) == listOf(nan))
    println(1 < 1.5); println(7 / 2.0); println(-7 / 2); println(-7 % 3); println('a' + 1); println('c' - 'a'); println('a' + "b"); println(null + "x")
}
