fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val s = "Hello, wörld"
    println(listOf(s.length, s[8], s.lastIndex, s.indices, s.first(), s.last(), s.getOrNull(40), s.getOrElse(-1) { '?' }))
    println(listOf(s.take(3), s.takeLast(3), s.drop(7), s.dropLast(7), s.take(99), s.substring(7), s.substring(1, 3), s.slice(1..3)))
    println(listOf(s.takeWhile { it != ',' }, s.dropWhile { it != ' ' }, s.takeLastWhile { it.isLetter() }, s.dropLastWhile { it.isLetter() }))
    println(listOf(s.uppercase(), s.lowercase(), s.reversed(), "straße".uppercase(), "ΟΔΟΣ".lowercase(), "ab".repeat(3)))
    println(listOf("ada".replaceFirstChar { it.uppercase() }, "Ada".replaceFirstChar { it.lowercaseChar() }, "".replaceFirstChar { 'x' }))
    println("ada".replaceFirstChar { if (it.isLowerCase()) it.titlecase() else it.toString() })
    println(listOf("7".padStart(3, '0'), "é".padEnd(3) + "|", " \t x \n".trim(), "--x-".trim('-'), "00120".trimStart('0'), "a.. ".trimEnd { !it.isLetter() }))
    println(listOf(s.indexOf("l"), s.indexOf('l', 4), s.lastIndexOf("l"), s.lastIndexOf('z'), s.indexOf("WÖR", ignoreCase = true), s.indexOf("")))
    println(listOf("wör" in s, 'x' in s, s.contains("HELLO", true), s.startsWith("He"), s.startsWith('h', true), s.endsWith("LD", ignoreCase = true)))
    println(listOf(s.indexOfAny(charArrayOf('o', ',')), s.indexOfAny(listOf("ld", "wö")), s.findAnyOf(listOf("ll")), s.lastIndexOfAny(listOf("l", "H"))))
    println(listOf(s.regionMatches(7, "aWÖ", 1, 2, true), s.commonPrefixWith("Help"), s.commonSuffixWith("bold")))
    val path = "a/b/c.tar.gz"
    println(listOf(path.substringBefore('/'), path.substringAfter("/"), path.substringBeforeLast('.'), path.substringAfterLast('.'), path.substringAfter('#', "none")))
    println(listOf(path.replaceBefore('/', "x"), path.replaceAfterLast(".", "xz"), path.replace('/', '-'), path.replaceFirst("/", "::"), "abc".replace("", "-")))
    println(listOf(path.removePrefix("a/"), path.removeSuffix(".gz"), "'q'".removeSurrounding("'"), "<q>".removeSurrounding("<", ">"), path.removeRange(0, 2), path.replaceRange(0..2, "_")))
    println(listOf("a,b,,c,".split(","), "a b;c".split(' ', ';'), "k=v=w".split("=", limit = 2), "abc".split(""), "aXbxc".split("x", ignoreCase = true)))
    println("one\r\ntwo\rthree\n".lines())
    println("one\ntwo".lineSequence().map { it.length }.toList())
    val missing: String? = null
    println(listOf(missing.isNullOrEmpty(), " ".isNullOrBlank(), missing.orEmpty(), "".ifEmpty { "empty" }, " ".ifBlank { null }, missing + 1, "n" + 1 + 'c' + 2.5))
    println(listOf("a".equals("A", ignoreCase = true), missing.equals("a"), "a".compareTo("c"), "a".compareTo("B", true), "b" > "a", "abc".hashCode()))
    println(listOf("b", "A", "C").sortedWith(String.CASE_INSENSITIVE_ORDER))
    println("""
        first
          second

        third
    """.trimIndent().prependIndent("> "))
    println("""
        |left
        |  right
          none
    """.trimMargin())
    attempt { s[12] }
    attempt { s.substring(5, 2) }
    attempt { s.take(-1) }
    attempt { "".first() }
    attempt { s.single() }
    attempt { s.first { it == 'z' } }
    attempt { s.repeat(-1) }
    attempt { s.chunked(0) }
}
