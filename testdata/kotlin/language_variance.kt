open class Animal(val n: String) { override fun toString() = n }; class Cat : Animal("cat")
interface Src<out T> { fun get(): T }; interface Sink<in T> { fun put(x: T) }
class Box<T>(var v: T) : Src<T>, Sink<T> { override fun get() = v; override fun put(x: T) { v = x } }
fun <T> copy(from: Box<out T>, to: Box<in T>) { to.v = from.v }
fun fill(to: MutableList<in Cat>) { to.add(Cat()) }
fun show(b: Box<*>) = "${b.v}"
fun first(a: Array<out Animal>) = a[0]
fun <T> swap(l: MutableList<T>) { val t = l[0]; l[0] = l[1]; l[1] = t }
sealed class Lst<out T> { object Nil : Lst<Nothing>(); class Cons<out T>(val h: T, val t: Lst<T>) : Lst<T>()
    fun <R> fold(z: R, f: (R, T) -> R): R = when (this) { Nil -> z; is Cons -> t.fold(f(z, h), f) }
    fun has(x: @UnsafeVariance T) = fold(false) { a, e -> a || e == x } }
sealed interface Ex<T>; class I(val v: Int) : Ex<Int>; class If<T>(val c: Boolean, val a: Ex<T>, val b: Ex<T>) : Ex<T>
@Suppress("UNCHECKED_CAST") fun <T> ev(e: Ex<T>): T = when (e) { is I -> e.v as T; is If -> if (e.c) ev(e.a) else ev(e.b) }
class Key<T>(val name: String); class Bag { private val m = HashMap<Key<*>, Any?>(); operator fun <T> set(k: Key<T>, v: T) { m[k] = v }; operator fun <T> get(k: Key<T>) = m[k] as T? }
class Bus { val hs = mutableMapOf<String, MutableList<(Any) -> Unit>>()
    inline fun <reified T : Any> on(noinline h: (T) -> Unit) { hs.getOrPut(T::class.simpleName!!) { mutableListOf() }.add { h(it as T) } }
    fun post(e: Any) = hs[e::class.simpleName]?.forEach { it(e) } }
class Ring<T>(n: Int) { private val a = arrayOfNulls<Any?>(n); operator fun get(i: Int): T = a[i] as T; operator fun set(i: Int, v: T) { a[i] = v } }
fun <T : Number> avg(xs: List<T>) = xs.sumOf { it.toDouble() } / xs.size
fun <K, V : Comparable<V>> Map<K, V>.top() = entries.maxByOrNull { it.value }?.key
fun main() {
    val c = Box(Cat()); val a = Box<Animal>(Animal("a")); copy(c, a); println(show(a)); val s: Src<Animal> = c; val k: Sink<Cat> = a; k.put(Cat()); println(s.get())
    val l = mutableListOf<Any>(1); fill(l); swap(l); println(l); println(first(arrayOf(Cat())))
    val xs = Lst.Cons(1, Lst.Cons(2, Lst.Nil)); println(xs.fold(0, Int::plus)); println(xs.has(2)); println(ev(If(false, I(1), I(2))) + 1)
    val key = Key<Int>("k"); val bag = Bag(); bag[key] = 2; println(bag[key]!! + 1)
    val bus = Bus(); bus.on<Cat> { println("got ${it.n}") }; bus.post(Cat()); bus.post(1)
    val r = Ring<String>(2); r[0] = "z"; println(r[0].length); println(avg(listOf(1, 2))); println(mapOf(1 to "a", 2 to "b").top())
    val boxes = listOf(Box(1), Box("s")); println(boxes.map(::show)); val any: Any = "s"; println(any as? Int); println((any as? Comparable<String>)?.compareTo("s"))
    println(try { any as Int } catch (e: ClassCastException) { "cce" })
    val q = java.util.PriorityQueue(listOf(3, 1, 2)); val got = List(2) { q.poll() }; println(got.sum() + q.peek()); println(got.sorted()); q.poll(); println(q.poll() ?: "none")
}
