fun describe(range: ClosedRange<Int>) = "${range.start}-${range.endInclusive} ${3 in range} ${range.isEmpty()}"

fun main() {
    println("${1..5} ${1 until 5} ${1..<5} ${5 downTo 1} ${1..10 step 4} ${10 downTo 1 step 4} ${(1..4).reversed()}")
    println("${(1..10 step 4).toList()} ${(1..10 step 4).last} ${(5..1).toList()} ${(5..1).isEmpty()} ${(1..100).sum()} ${(1..9).count()}")
    println("${4 in 1..5} ${5 !in 1 until 5} ${4 in 1..10 step 4} ${(1..3) == (1..3)} ${(3..1) == (5..2)} ${(1..3).hashCode()}")
    val absent: Int? = null
    println("${absent in 1..5} ${describe(2..4)} ${describe(IntRange.EMPTY)}")
    println("${'a'..'e'} ${('a'..'e' step 2).toList()} ${('c' downTo 'a').joinToString("")} ${'q' in 'a'..'z'} ${('a' until 'c').last}")
    println("${0.0..1.0} ${0.5 in 0.0..1.0} ${-0.0 in 0.0..1.0} ${Double.NaN in 0.0..1.0} ${1.0 in 0.0..<1.0} ${1.5.coerceIn(0.0..1.0)}")
    println("${"a".."m"} ${"kiwi" in "a".."m"} ${("b".."a").isEmpty()}")
    for (c in 'x'..'z') print(c)
    for (i in (0..6 step 3).reversed()) print(i)
    for (i in Long.MAX_VALUE - 1..Long.MAX_VALUE) print(" ${i % 10}")
    println()
    for (n in listOf(3, 12, 99)) println(when (n) {
        in 0..9 -> "digit"
        !in 10..20 -> "large"
        else -> "teen"
    })
    println("${(1..Int.MAX_VALUE).take(2)} ${(1..Int.MAX_VALUE).first { it * it > 50 }} ${(1..6).chunked(4)}")
}
