fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val word = "mississippi"
    println(listOf(word.count { it == 's' }, word.any { it == 'p' }, word.all { it.isLetter() }, word.none { it.isDigit() }, word.find { it > 'm' }))
    println(listOf(word.filter { it in "aeiou" }, word.filterNot { it == 's' }, word.filterIndexed { i, _ -> i % 2 == 0 }, word.partition { it < 'n' }))
    println(listOf(word.toSet(), word.toSortedSet(), word.toList().distinct(), word.map { it.code - 96 }, word.mapIndexed { i, c -> "$i$c" }.take(2)))
    println(word.groupingBy { it }.eachCount())
    println(word.groupBy { it }.mapValues { it.value.size })
    println(listOf(word.associateWith { it.code }, word.associateBy { it.uppercaseChar() }, word.associate { it to 1 }))
    println(listOf(word.chunked(4), word.windowed(9), word.windowed(4, 5, true), word.chunked(5) { it.length }, "abc".zip("xy"), "abc".zipWithNext()))
    println(listOf(word.fold(0) { sum, c -> sum + c.code }, word.sumOf { it.code }, word.maxOrNull(), word.minOf { it.code }, word.reduce { a, b -> if (a > b) a else b }))
    println(listOf("a1b2".mapNotNull { it.digitToIntOrNull() }, "ab".flatMap { listOf(it, it) }, "123".runningFold(0) { n, c -> n * 10 + (c - '0') }))
    for ((index, char) in "hé".withIndex()) println("$index $char")
    "ok".forEachIndexed { index, char -> print("$char$index") }
    println()
    val chars = word.toCharArray()
    chars.sort()
    println(String(chars) + " " + chars.concatToString(1, 4) + " " + word.toCharArray().joinToString("-"))

    println(listOf('a' + 2, 'z' - 'a', 'z' - 1, 'a'.code, 98.toChar(), Char(99), '7'.digitToInt(), 'f'.digitToInt(16), 11.digitToChar(16), 'a' + "b"))
    println(listOf('é'.isLetter(), '5'.isDigit(), '_'.isLetterOrDigit(), '\t'.isWhitespace(), 'É'.isUpperCase(), 'ß'.uppercase(), 'q'.uppercaseChar(), 'a'.equals('A', true)))
    println(listOf(Character.getNumericValue('9'), Character.isDigit('x'), Character.toUpperCase('x'), Character.forDigit(12, 16), 'a'.compareTo('d')))
    var letter = 'a'
    letter++
    println(letter)
    attempt { 'x'.digitToInt() }
    attempt { 12.digitToChar() }

    val builder = StringBuilder("ab")
    builder.append(1).append('c').append(2.5).append(true).appendLine().insert(0, "é>")
    print(builder)
    val before = builder.toString()
    builder.setLength(5)
    builder[1] = '<'
    builder.deleteCharAt(builder.length - 1).reverse()
    println(listOf(before.trim(), builder, builder.length, builder.last(), builder.indexOf("<"), builder.isNotEmpty()))
    println(builder.replace(0, 2, "xyz").delete(1, 2).toString() + builder.clear().length)
    println(buildString {
        for (i in 1..3) {
            if (isNotEmpty()) append(", ")
            append(i)
        }
        appendLine("!")
        append("-".repeat(length))
    })
    attempt { builder.deleteCharAt(0) }
}
