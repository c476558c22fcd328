fun log(s: String): Int { println(s); return s.length }
val early = usesLimit()
fun usesLimit() = LIMIT * 2
const val LIMIT = 21
open class Base(val tag: String) {
    val a = log("base a $tag")
    init { log("base init"); hook() }
    open fun hook() { log("base hook") }
    constructor() : this("none") { log("base secondary") }
}
class Derived(n: Int) : Base("d" + log("arg")) {
    val b = log("derived b") + n
    val c: Int
    var d: String
    init { if (n > 0) c = 1 else c = 2; d = "x$c" }
    override fun hook() { log("derived hook $b") }
    companion object { init { log("companion") } }
}
enum class Level(val n: Int = Level.DEFAULT) {
    LOW, HIGH(9) { override fun next() = LOW };
    open fun next(): Level = HIGH
    companion object { const val DEFAULT = 3; val byN = entries.associateBy { it.n } }
}
object Lazy1 { init { log("object") }; val v by lazy { log("lazy") } }
class NoPrimary { val x: Int; val y = log("y")
    constructor(a: Int) { x = a; log("ctor $y") }
    constructor(s: String) : this(s.length) }
class Late { lateinit var s: String; fun ok() = ::s.isInitialized }
fun named(a: Int = log("a"), b: Int = log("bb") + a, c: Int = 0) = a * 100 + b * 10 + c
fun main() {
    println(early); Base(); val d = Derived(1); println("${d.b} ${d.c} ${d.d}")
    println(Level.LOW.n); println(Level.byN); println(Level.HIGH.next())
    log("before"); println(Lazy1.v + Lazy1.v); println(NoPrimary("abc").x)
    val l = Late(); println(l.ok()); try { l.s } catch (e: UninitializedPropertyAccessException) { println(e.message) }
    l.s = ""; println(l.ok())
    println(named(c = log("ccc"), a = log("z"))); println(named())
}
