object Bad { val x: Int = "x".toInt() }
object Unfinished { val x: Int = TODO() }
enum class Level(val n: Int) { LOW("low".toInt()) }
enum class Op { ADD { override fun f() = 1 }; abstract fun f(): Int }

fun failure(block: () -> Any?) = println(runCatching(block).exceptionOrNull()?.let { it::class.simpleName })

fun main() {
    try { println(Bad.x) } catch (e: Exception) { println("exception") } catch (e: ExceptionInInitializerError) { println(e.cause) }
    println(runCatching { Bad.x }.exceptionOrNull() is Error)
    failure { Unfinished.x }
    failure { Level.LOW }
    println(Op.ADD::class.simpleName)

    failure { "%d".format(1.5) }
    failure { "%s %s".format(1) }
    failure { "%q".format(1) }
    println(runCatching { "%.2d".format(1) }.exceptionOrNull() is java.util.IllegalFormatException)

    failure { val l = mutableListOf(3, 1, 2); l.forEach { if (it == 3) l.sort() } }
    failure { val l = mutableListOf(3, 1, 2); for (x in l) l.sortBy { -it } }
    failure { val a = intArrayOf(3, 1, 2); for (x in a) a.sort() }
    failure { val m = HashMap<Int, Int>(); m.computeIfAbsent(1) { m.computeIfAbsent(2) { 5 } } }
    failure { val m = hashMapOf(1 to 1); m.compute(1) { _, _ -> m.put(2, 2) } }
    failure { val m = hashMapOf(1 to 1); m.computeIfAbsent(2) { m.put(1, 3) ?: 0 } }

    println("-١٢".toIntOrNull())
    println("é".toIntOrNull())
}
