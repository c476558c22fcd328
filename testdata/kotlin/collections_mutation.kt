import java.util.Collections

fun main() {
    val xs = mutableListOf(5, 3, 8)
    xs.add(1)
    xs.add(0, 7)
    xs += 3
    xs += listOf(4, 4)
    xs -= 3
    xs[1] += 10
    println("${xs.set(0, 2)} ${xs.removeAt(2)} ${xs.remove(99)} $xs")
    xs.addAll(1, listOf(6, 6))
    println("${xs.removeAll { it == 6 }} ${xs.retainAll { it < 10 }} ${xs.removeIf { it > 50 }} $xs")
    xs.replaceAll { it * 3 % 7 }
    xs.reverse()
    println(xs)
    val part = xs.subList(1, 4)
    part.sort()
    part.add(0)
    println("$part $xs")
    part.clear()
    val mirror = xs.asReversed()
    xs.add(9)
    println("$mirror ${xs.removeFirstOrNull()} ${xs.removeLastOrNull()} $mirror")
    val digits = MutableList(6) { it }
    val cursor = digits.iterator()
    while (cursor.hasNext()) if (cursor.next() % 3 == 0) cursor.remove()
    val editor = digits.listIterator()
    while (editor.hasNext()) {
        val digit = editor.next()
        if (digit == 2) editor.add(20) else editor.set(-digit)
    }
    println("$digits ${editor.hasPrevious()} ${editor.previous()} ${editor.nextIndex()}")
    Collections.swap(digits, 0, 4)
    Collections.rotate(digits, 2)
    println("$digits ${Collections.max(digits)} ${Collections.frequency(digits, 2)}")
    for ((i, x) in digits.withIndex()) if (i < 4) digits[i + 1] += x
    println(digits)
    println(buildList { add("a"); addAll(listOf("b", "c")); removeAt(size - 2) })
    val mixed = mutableListOf<Any?>(1, 2)
    mixed.add("three")
    mixed.add(null)
    mixed.add(mixed.size > 2)
    println("$mixed ${mixed == listOf(1, 2, "three", null, true)} ${mixed.hashCode()}")
    val seen = mutableSetOf(3, 1)
    println("${seen.add(1)} ${seen.add(2)} ${seen.remove(3)} ${seen.addAll(listOf(5, 1))} $seen")
    println("${seen + 7} ${seen - 1} ${seen union listOf(0)} ${seen intersect setOf(5, 1)} ${seen subtract listOf(2)}")
    seen.removeAll(listOf(2))
    println("${seen == setOf(5, 1)} ${seen.hashCode()} ${seen.first()} ${seen.last()} ${buildSet { add(1); add(1) }}")
    val values = listOf<Any>(xs, seen, mapOf(1 to 2), mapOf(1 to 2, 3 to 4).values, arrayOf(1), 1..2)
    println(values.map { "${it is List<*>} ${it is Set<*>} ${it is Collection<*>} ${it is Map<*, *>} ${it is Array<*>}" })
    println(listOf<Any>(xs, seen, ArrayDeque<Int>(), "text").map { it is MutableCollection<*> })
}
