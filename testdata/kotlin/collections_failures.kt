import java.util.PriorityQueue
import java.util.Stack
import java.util.TreeMap

private fun attempt(block: () -> Any?) {
    try {
        println(block())
    } catch (e: Throwable) {
        println(e)
    }
}

fun main() {
    val none = mutableListOf<Int>()
    val xs = mutableListOf(1, 2, 3)
    attempt { none.first() }
    attempt { none.last() }
    attempt { none.toSet().first() }
    attempt { IntArray(0).first() }
    attempt { none.asSequence().first() }
    attempt { (1..0).first() }
    attempt { xs.first { it > 3 } }
    attempt { xs.last { it > 3 } }
    attempt { xs.asSequence().last { it > 3 } }
    attempt { xs.single() }
    attempt { xs.single { it > 1 } }
    attempt { none.reduce { a, b -> a + b } }
    attempt { none.reduceRight { a, b -> a + b } }
    attempt { none.max() }
    attempt { none.minBy { it } }
    attempt { xs[3] }
    attempt { listOf(1, 2)[2] }
    attempt { listOf(1)[1] }
    attempt { emptyList<Int>()[0] }
    attempt { intArrayOf(1)[-1] }
    attempt { xs.add(5, 0) }
    attempt { xs.removeAt(3) }
    attempt { xs.subList(1, 4) }
    attempt { xs.toSet().elementAt(3) }
    attempt { xs.take(-1) }
    attempt { xs.chunked(0) }
    attempt { xs.windowed(2, 0) }
    attempt { 1..5 step 0 }
    attempt { IntArray(-1) }
    attempt { List(-1) { it } }
    attempt { mapOf(1 to 2).getValue(3) }
    attempt { for (x in xs) xs.add(x) }
    attempt { mutableMapOf(1 to 1, 2 to 2).let { m -> for (k in m.keys) m.remove(k) } }
    attempt { none.iterator().next() }
    attempt { ArrayDeque<Int>().removeFirst() }
    attempt { none.removeLast() }
    attempt { Stack<Int>().pop() }
    attempt { PriorityQueue<Int>().remove() }
    attempt { TreeMap<Int, Int>().firstKey() }
    attempt { "b".coerceIn("c", "a") }
    attempt { xs.iterator().asSequence().let { it.count() + it.count() } }
}
