import java.util.LinkedList
import java.util.PriorityQueue
import java.util.Queue
import java.util.Stack
import java.util.TreeMap
import java.util.TreeSet

data class Runner(val name: String, val age: Int, val club: String?)

class Release(val major: Int, val minor: Int) : Comparable<Release> {
    override fun compareTo(other: Release): Int = compareValuesBy(this, other, { it.major }, { it.minor })
    override fun toString() = "$major.$minor"
}

object ByLength : Comparator<String> {
    override fun compare(a: String, b: String): Int = a.length - b.length
}

fun main() {
    val runners = listOf(Runner("Di", 30, null), Runner("Al", 25, "x"), Runner("Cy", 30, "a"), Runner("Bo", 25, null))
    fun show(list: List<Runner>) = println(list.map { it.name })
    show(runners.sortedBy { it.age })
    show(runners.sortedByDescending { it.age })
    show(runners.sortedBy { it.club })
    show(runners.sortedWith(compareBy({ it.age }, { it.name })))
    show(runners.sortedWith(compareByDescending<Runner> { it.age }.thenBy { it.name }))
    show(runners.sortedWith(compareBy<Runner> { it.age }.thenByDescending { it.name }.reversed()))
    show(runners.sortedWith(compareBy(nullsLast<String>()) { it.club }))
    show(runners.sortedWith { a, b -> b.name.compareTo(a.name) })
    val releases = mutableListOf(Release(2, 0), Release(1, 10), Release(1, 2))
    releases.sort()
    println("$releases ${releases.sortedDescending()} ${maxOf(releases[0], releases[1])} ${Release(1, 5) in releases[0]..releases[1]}")
    println("${Release(3, 0).coerceIn(releases[0], releases[1])} ${minOf("b", "a", "c")} ${maxOf("aa", "b", ByLength)}")
    println(listOf(2.0, -0.0, Double.NaN, 0.0).sorted())
    println(listOf("ccc", "a", "bb", "d").sortedWith(ByLength then reverseOrder()))
    val heap = PriorityQueue<Pair<Int, String>>(compareBy { it.first })
    for (item in listOf(3 to "a", 1 to "b", 3 to "c", 1 to "d", 2 to "e")) heap.add(item)
    println("$heap ${heap.peek()} ${heap.size}")
    while (heap.isNotEmpty()) print(heap.poll().second)
    println(PriorityQueue(listOf(5, 2, 8, 1)))
    val largest = PriorityQueue<Int> { a, b -> b - a }
    largest.addAll(listOf(1, 9, 4))
    println(largest.poll())
    val deque = ArrayDeque(listOf(2, 3))
    deque.addFirst(1)
    deque.addLast(4)
    println("${deque.removeFirst()} ${deque.removeLast()} ${deque.first()} ${deque[1]} $deque")
    val queue: Queue<String> = LinkedList()
    queue.offer("a")
    queue.add("b")
    println("${queue.poll()} ${queue.peek()} ${queue.poll()} ${queue.poll()} ${queue.isEmpty()}")
    val stack = Stack<Int>()
    stack.push(1)
    stack.push(2)
    println("$stack ${stack.peek()} ${stack.pop()} ${stack.empty()}")
    val rates = TreeMap<Int, String>()
    for (key in listOf(50, 10, 30, 70)) rates[key] = "r$key"
    println("$rates ${rates.firstKey()} ${rates.lastEntry()} ${rates.floorKey(49)} ${rates.ceilingEntry(50)} ${rates.higherKey(70)} ${rates.lowerKey(30)}")
    println("${rates.headMap(50)} ${rates.tailMap(50)} ${rates.subMap(10, false, 70, true)} ${rates.descendingMap()} ${rates.pollFirstEntry()} $rates")
    println("${sortedMapOf("b" to 1, "a" to 2)} ${mapOf(1 to 'a', 2 to 'b').toSortedMap(reverseOrder())}")
    val marks = TreeSet(listOf(5, 1, 9))
    println("$marks ${marks.floor(4)} ${marks.higher(5)} ${marks.headSet(9)} ${marks.pollLast()} ${marks.last()} ${marks.descendingSet()}")
    println("${listOf("bb", "a", "cc").toSortedSet(ByLength)} ${sortedSetOf(3, 2)}")
}
