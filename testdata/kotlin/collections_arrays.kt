fun total(vararg parts: Int): Int = parts.sum()

fun main() {
    val counts = IntArray(5)
    counts[1]++
    counts[3] += 4
    println("${counts.contentToString()} ${counts.sum()} ${counts.max()} ${counts.indices} ${counts.lastIndex} ${total(*counts, 2)}")
    val grid = Array(2) { row -> DoubleArray(3) { row + it / 2.0 } }
    grid[1][2] = -1.0
    println("${grid.contentDeepToString()} ${grid.map { it.sum() }}")
    println("${BooleanArray(2).toList()} ${charArrayOf('b', 'a').sorted()} ${arrayOfNulls<String>(2).toList()} ${LongArray(2) { it * 3L }.asList()}")
    val xs = intArrayOf(4, 2, 9, 1)
    val copy = xs.copyOf()
    xs.sort()
    println("${xs.toList()} ${copy.toList()} ${xs == copy} ${xs contentEquals copy.sortedArray()} ${xs.binarySearch(4)}")
    println("${xs.copyOf(6).toList()} ${xs.copyOfRange(1, 3).toList()} ${xs.sliceArray(2..3).toList()} ${(xs + 7 + copy).toList()}")
    println("${doubleArrayOf().copyOf(1).toList()} ${emptyArray<String>().copyOf(1).toList()}")
    xs.fill(0, 1, 3)
    xs.reverse()
    copy.copyInto(xs, 1, 2, 4)
    copy.sortDescending()
    println("${xs.joinToString()} ${copy.joinToString("") { "<$it>" }}")
    val names = arrayOf("bb", "a", "ccc")
    val view = names.asList()
    names.sortByDescending { it.length }
    val (longest, middle) = names
    println("$view $longest $middle ${"a" in names} ${names.getOrNull(3)} ${names.reversedArray().toList()}")
    println((listOf(intArrayOf(1)) + intArrayOf(2, 3)).map { it.size })
    println("${listOf(1, 2).toIntArray().size} ${setOf("x").toTypedArray()[0]} ${(byteArrayOf(1, -2) + ByteArray(1)).toList()}")
}
