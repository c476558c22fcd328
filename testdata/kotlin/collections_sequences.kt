class Countdown(private val from: Int) : Iterable<Int> {
    override fun iterator(): Iterator<Int> = object : Iterator<Int> {
        var left = from
        override fun hasNext() = left > 0
        override fun next() = left--
    }
}

class Branch(val label: Int, val children: List<Branch> = emptyList()) {
    fun labels(): Sequence<Int> = sequence {
        yield(label)
        for (child in children) yieldAll(child.labels())
    }
}

fun main() {
    val traced = listOf(1, 2, 3, 4, 5).asSequence().map { print("m$it "); it * it }.filter { print("f$it "); it % 2 == 0 }
    println(traced.first())
    println(traced.take(2).toList())
    val fibonacci = sequence {
        var a = 0
        var b = 1
        while (true) {
            yield(a)
            a = b.also { b += a }
        }
    }
    println("${fibonacci.take(8).toList()} ${fibonacci.elementAt(10)} ${fibonacci.takeWhile { it < 50 }.sum()} ${13 in fibonacci}")
    val naturals = generateSequence(1) { it + 1 }
    println(naturals.drop(3).dropWhile { it % 5 != 0 }.take(2).toList())
    println(naturals.zip(fibonacci).take(3).toList())
    println(naturals.zipWithNext { a, b -> a * b }.take(3).toList())
    println("${naturals.chunked(2).take(2).toList()} ${naturals.take(7).windowed(3, 2, true).toList()} ${naturals.take(8).windowed(2, 3).toList()}")
    println(naturals.flatMap { n -> List(n) { n } }.take(6).toList())
    println(naturals.map { it / 3 }.distinct().take(3).toList())
    println("${naturals.runningFold(0) { a, b -> a + b }.take(4).toList()} ${naturals.runningReduce { a, b -> a * b }.take(4).last()}")
    println(naturals.joinToString(limit = 3))
    println(naturals.mapNotNull { if (it % 2 == 0) "e$it" else null }.withIndex().take(2).toList())
    println((sequenceOf(3, 1) + 2 + listOf(1) - 1).sortedDescending().toList())
    println("${emptySequence<Int>().ifEmpty { sequenceOf(0) }.toList()} ${sequenceOf<Any>(1, "a").filterIsInstance<String>().toList()}")
    println(naturals.take(5).onEach { print(it) }.groupBy { print("k"); it % 2 })
    println(generateSequence(27) { if (it == 1) null else if (it % 2 == 0) it / 2 else 3 * it + 1 }.count())
    println(naturals.filter { it % 100000 == 0 }.first())
    var fuse = 3
    println(generateSequence { (fuse--).takeIf { it > 0 } }.toList())
    val letters = iterator {
        println("started")
        yield('a')
        yieldAll(listOf('b', 'c'))
    }
    println("made")
    println("${letters.next()} ${letters.hasNext()}")
    for (c in letters) print(c)
    println(Branch(1, listOf(Branch(2, listOf(Branch(3))), Branch(4))).labels().toList())
    for (n in Countdown(2)) print(n)
    println("${Countdown(4).map { it * 2 }} ${Countdown(4).sorted()} ${Countdown(4).take(2)} ${2 in Countdown(4)} ${Countdown(3).toSet()}")
    println(Countdown(2).withIndex().map { (i, n) -> i + n })
}
