import java.util.PriorityQueue
import java.util.TreeMap

enum class Tier { FREE, PRO, TEAM }

data class Account(val id: Int, val tier: Tier, val region: String?, val spend: Double, val tags: List<String>)

sealed interface Shape
data class Circle(val r: Int) : Shape
data class Square(val side: Int) : Shape

fun <T, K : Comparable<K>> Iterable<T>.top(n: Int, key: (T) -> K): List<T> = sortedByDescending(key).take(n)

fun <K, V> Map<K, V>.inverted(): Map<V, List<K>> = entries.groupBy({ it.value }, { it.key })

fun <T> MutableList<T>.swap(i: Int, j: Int) {
    this[i] = this[j].also { this[j] = this[i] }
}

fun <T> List<T>.permutations(): List<List<T>> =
    if (isEmpty()) listOf(emptyList()) else flatMap { head -> (this - head).permutations().map { listOf(head) + it } }

fun main() {
    val accounts = listOf(
        Account(1, Tier.PRO, "eu", 10.5, listOf("a", "b")),
        Account(2, Tier.FREE, null, 0.0, emptyList()),
        Account(3, Tier.PRO, "us", 4.25, listOf("b")),
    )
    println(accounts.groupBy(Account::tier).mapValues { (_, group) -> group.sumOf(Account::spend) }.toSortedMap())
    println(accounts.flatMap { a -> a.tags.map { it to a.id } }.groupBy({ it.first }, { it.second }))
    println(accounts.sortedWith(compareBy(Account::tier, Account::region).reversed()).map(Account::id))
    println(accounts.sortedWith(compareBy<Account, String?>(nullsLast()) { it.region }.thenBy { it.id }).map { it.id })
    println(accounts.sortedWith(compareBy<Account> { it.tier }.thenByDescending(Account::spend)).first().id)
    println(accounts.sortedWith(Comparator.comparing(Account::spend)).last().id)
    println(accounts.mapNotNull(Account::region).toSortedSet(compareByDescending { it }))
    println(accounts.top(1) { it.spend }.single().id)
    println(accounts.associate { it.id to it.tier }.inverted())
    println(Tier.entries.associateWith { tier -> accounts.count { it.tier == tier } }.filterValues { it > 0 }.keys)
    println(accounts.fold(emptyList<Int>()) { ids, a -> ids + a.id })
    println(accounts.fold(mutableMapOf<Tier, Int>()) { seen, a -> seen.apply { merge(a.tier, 1, Int::plus) } })
    println(accounts.fold(0 to 0.0) { (n, sum), a -> n + 1 to sum + a.spend })
    println(accounts.sumOf { if (it.spend > 1) 1L else 0L })
    println(accounts.associateByTo(TreeMap(), { -it.id }) { it.tier })
    println(accounts.associateTo(mutableMapOf()) { it.id to it.region })
    println(accounts.map { it.tags }.reduce { a, b -> a + b }.groupingBy { it }.eachCount().maxBy { it.value }.key)
    println(accounts.map { it.tags.toSet() }.reduce(Set<String>::union))
    println(accounts.withIndex().filter { (i, _) -> i != 1 }.associate { (i, a) -> a.id to i })
    println(accounts.indices.sortedBy { accounts[it].spend })
    val index = HashMap<String, MutableList<Int>>()
    for (a in accounts) for (tag in a.tags) index.getOrPut(tag) { mutableListOf() } += a.id
    index.computeIfAbsent("c") { ArrayList() }.add(9)
    index.getOrPut("d", ::mutableListOf).add(8)
    println(index.toList().sortedBy { (_, ids) -> -ids.sum() }.toMap())
    println(index["zz"].orEmpty() + (index["a"] ?: emptyList()))
    val counts = mutableMapOf<String?, Int>()
    for (a in accounts) counts[a.region] = (counts[a.region] ?: 0) + 1
    val spent: Int = counts.merge("eu", 2) { a, b -> a + b }!!
    println("$counts $spent")
    var shapes: List<Shape> = listOf(Circle(1))
    shapes += Square(2)
    shapes = shapes + listOf(Circle(3))
    println(shapes.filterIsInstance<Circle>().sumOf { it.r })
    println(listOf(Circle(1)) + Square(1))
    var paths = listOf(listOf(1))
    paths = paths + listOf(listOf(2, 3))
    val rows = mutableListOf<List<Int>>()
    rows.add(listOf(1))
    rows += listOf(2, 3)
    println("$paths $rows ${rows[1].indices.map { c -> rows.map { it.getOrNull(c) } }}")
    var seen = setOf<Pair<Int, Int>>()
    seen += 1 to 2
    var limits = mapOf("a" to 1)
    limits += "b" to 2
    limits -= "a"
    println("$seen $limits ${(1 to 2) in seen} ${mapOf("x" to 1, "y" to "z", "n" to null)}")
    println(listOf(1, 2, 3).permutations().map { it.joinToString("") })
    println(mutableListOf('a', 'b').apply { swap(0, 1) })
    val open = PriorityQueue(compareBy<Pair<String, Int>> { it.second }.thenBy { it.first })
    open += "b" to 1
    open.offer("a" to 1)
    while (open.isNotEmpty()) {
        val (name, cost) = open.poll() ?: break
        print("$name$cost ")
    }
    val work = ArrayDeque<Int>().apply { add(3) }
    println(generateSequence { work.removeFirstOrNull() }.onEach { if (it > 0) work += it - 1 }.toList())
    val lookups: Map<String, (Int) -> Int> = mapOf("inc" to { it + 1 }, "dbl" to { it * 2 })
    println(lookups.values.fold(3) { n, f -> f(n) })
    println(listOf("1", "x").map { runCatching { it.toInt() } }.partition { it.isSuccess }.let { (ok, bad) -> ok.size to bad.size })
    println(runCatching { "x".toInt() }.getOrElse { null } ?: "none")
    println(listOf(1, 2).firstOrNull { it > 5 }?.let { listOf(it) } ?: emptyList<Int>())
    println(buildMap<String, Any> { put("a", 1); putAll(listOf("b" to 2.0)) })
    println(Array(2) { IntArray(2) { c -> c } }.sumOf { it.sum() } + List(2) { mutableListOf<Int>() }.size)
    println(listOf(3, 1).sortedBy { it }.zipWithNext().all { (a, b) -> a <= b })
    println(listOf("b", "A").sortedWith(String.CASE_INSENSITIVE_ORDER))
    println(listOf(1.5, 2.0).maxOfOrNull { it * 2 } ?: 0.0)
    println(emptyList<String>().joinToString().ifEmpty { "-" } + emptyMap<Int, Int>().ifEmpty { mapOf(1 to 1) })
    listOf(1, 2).forEach(::print)
    listOf(1, 2, 3).forEach { if (it == 2) return@forEach else print(it) }
    println()
}
