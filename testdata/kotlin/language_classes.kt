interface Named { val name: String; fun hi() = "I am $name" }
interface L : Named { override fun hi() = "L" + super.hi() }; interface R : Named { override fun hi() = "R" }
class D(override val name: String) : L, R { override fun hi() = super<L>.hi() + super<R>.hi() }
open class Impl { fun size() = 3; open val label = "impl" }; interface Sized { fun size(): Int }; class Both : Impl(), Sized { override val label get() = super.label + "!" }
class Wrap(n: Named) : Named by n { override val name = "wrap" }
class Outer(val x: Int) { inner class In(val y: Int) { inner class Deep { fun s() = x + y + this@Outer.x }; fun o() = this@Outer }; class Nest { fun z() = K }; companion object F { const val K = 4; operator fun invoke(s: String) = Outer(s.length) } }
abstract class Shape : Comparable<Shape> { abstract val area: Double; override fun compareTo(other: Shape) = area.compareTo(other.area); override fun toString() = "${this::class.simpleName}($area)" }
class Sq(s: Double) : Shape() { override val area = s * s }
class Temp { var c = 0.0; set(v) { field = v.coerceAtLeast(-273.0) }; var f get() = c * 9 / 5 + 32; set(v) { c = (v - 32) * 5 / 9 }; var n = 0; private set
    fun bump() = apply { n++ } }
fun interface Op { fun on(a: Int): Int; fun twice(a: Int) = on(on(a)) }
@JvmInline value class Id(val v: Int) { fun next() = Id(v + 1) }
open class Def { open fun f(a: Int = 1, b: Int = a + 1) = "D$a$b" }; class Sub : Def() { override fun f(a: Int, b: Int) = "S$a$b" + super.f(b, a) }
class Dsl { val out = mutableListOf<String>(); operator fun String.unaryPlus() { out += this }; infix fun String.means(n: Int) { out += "$this=$n" }; val Int.twice get() = this * 2 }
fun Def.ext() = "def"; fun Sub.ext() = "sub"
abstract class Self<T : Self<T>> { abstract fun me(): T; fun chain() = me() }; class Me : Self<Me>() { override fun me() = this; fun only() = "only" }
class MyErr(val code: Int, cause: Throwable? = null) : RuntimeException("code $code", cause) { override val message get() = "m:" + super.message }
fun counter(start: Int): Iterator<Int> { var n = start; return object : Iterator<Int> { override fun hasNext() = n < start + 3; override fun next() = n++ } }
fun main() {
    println(D("d").hi()); val s: Sized = Both(); println(s.size()); println(Both().label); println(Wrap(D("x")).hi() + Wrap(D("x")).name)
    println(Outer(1).In(2).Deep().s()); println(Outer.Nest().z()); println(Outer("abc").x); println(Outer.F.K)
    println(listOf(Sq(2.0), Sq(1.0)).sorted()); val t = Temp(); t.f = 212.0; t.c += 1; println("${t.c} ${t.bump().bump().n}")
    println(Op { it * 3 }.twice(1)); println(Id(1).next()); println(Sub().f()); val d: Def = Sub(); println(d.f(b = 7) + d.ext())
    println(Dsl().apply { +"a"; "b" means 2.twice }.out); println(Me().chain().only()); println(MyErr(3, Exception("c")).let { "${it.message} ${it.cause?.message}" })
    for (i in counter(5)) print(i); println()
    var total = 0; val base = 10
    data class Local(val a: Int) { fun add() { total += a + base } }
    Local(1).copy(a = 2).add(); println("$total ${Local(1) == Local(1)} ${Local(3)}")
    open class LB { open fun v() = base }; class LC : LB() { override fun v() = super.v() + total }; println(LC().v())
    val anon = object { var hits = 0; fun hit() = ++hits }; anon.hit(); println(anon.hit())
    val fs = (1..3).map { i -> object : Named { override val name = "n$i" } }; println(fs.map { it.hi() })
    val caps = mutableListOf<() -> Int>(); for (i in 1..2) { var j = i; caps += { j++ } }; println(caps.map { it() + it() })
}
