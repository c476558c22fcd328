import kotlin.reflect.KProperty
import kotlin.properties.Delegates
import kotlin.math.abs as magnitude
data class U(val name: String, var age: Int) { fun greet(p: String = "hi") = "$p $name"; companion object { fun of(s: String) = U(s, 0) } }
fun over(x: Int) = "int"; fun over(x: String) = "str"; fun over(x: Any?) = "any"; fun over(x: Int, vararg r: Int) = "var${r.size}"
fun <T> over(x: List<T>) = "list"; fun over(x: Double, y: Int = 0) = "dbl"
fun sum(vararg n: Int, scale: Int = 1) = n.sum() * scale
fun <T> all(first: T, vararg rest: T) = listOf(first, *rest)
fun String.shout() = uppercase() + "!"
val String.half get() = take(length / 2)
class Up { var v = ""; operator fun getValue(t: Any?, p: KProperty<*>) = "${p.name}:$v"; operator fun setValue(t: Any?, p: KProperty<*>, x: String) { v = x.uppercase() } }
class Cfg(m: Map<String, Any?>) { val host: String by m; val port: Int by m; var seen by Delegates.observable(0) { _, o, n -> println("$o>$n") }; var who: String by Delegates.notNull(); var up by Up() }
tailrec fun gcd(a: Int, b: Int): Int = if (b == 0) a else gcd(b, a % b)
inline fun retry(n: Int, block: (Int) -> Unit) { for (i in 1..n) block(i) }
fun find(): Int { retry(5) { if (it == 3) return it }; return -1 }
typealias Rule<T> = T.() -> Boolean
fun main() {
    val us = listOf("a", "bb").map(U::of); println(us.map(U::name)); println(us.map(U::greet)); println(listOf("yo").map(us[0]::greet)); println(listOf("x").zip(listOf(1), ::U))
    println(listOf(over(1), over("s"), over(null), over(1, 2), over(listOf(1)), over(1.0), over('c'))); println(listOf(1).map(::over)); val o: (String) -> String = ::over; println(o(""))
    println(sum() + sum(1, 2, scale = 2) + sum(*intArrayOf(1, 2), 3) + sum(n = intArrayOf(4))); println(all(1, 2, null)); println(listOf("abcd").map(String::half).map(String::shout))
    val c = Cfg(mapOf("host" to "h", "port" to 1)); c.seen++; c.who = "w"; c.up = "u"; println("${c.host}${c.port}${c.who}${c.up}"); var loc by Up(); loc += "z"; println(loc)
    println(gcd(12, 18) + find() + magnitude(-1)); val r: Rule<String> = { length > 1 }; println("ab".r() && r("abc") && "ab".run(r)); println(listOf("a", "bb").filter(r))
    outer@ for (i in 1..3) { for (j in 1..3) { if (j == 2) continue@outer; if (i == 3) break@outer; print("$i$j ") } }; println()
    run loop@{ listOf(1, 2, 3).forEach { if (it == 1) return@forEach; if (it == 3) return@loop; println(it) } }
    listOf(1, 2).forEach(fun(x) { if (x == 1) return; println(x) }); val ext = fun Int.(b: Int) = this - b
    println(5.ext(2))
    val out = mutableListOf<Int>(); listOf(1, 2).forEach(out::add); out.forEach(::println); println(listOf(1, 5).filter(out::contains))
    with("o") o@{ with(1) { println("$this${this@o}$length") } }
    val age = U::age; println(age(us[0]))
    var i = 0; do { val d = i * 2; i++ } while (d < 4); println(i); val nf: ((Int) -> Int)? = null; println(nf?.invoke(1) ?: 0)
    println(try { "x".toInt() } catch (e: NumberFormatException) { -1 } finally { print("f") }); val (a, _, b) = listOf(1, 2, 3); println(a + b)
}
