fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val entry = Regex("""(?<key>\w+)=(\d+)(px)?""")
    val text = "é width=10px, height=7"
    val first = entry.find(text)!!
    println(listOf(first.value, first.range, first.groupValues, first.groups["key"]?.value, first.groups[2], first.groups.size, first.next()?.groups?.get(3)))
    val (key, number) = first.destructured
    println("$key $number")
    println(entry.findAll(text).map { it.groupValues[1] to it.groupValues[2].toInt() }.toList())
    println(listOf(entry.matches(text), entry.containsMatchIn(text), "a=1" matches entry, entry in text, entry.matchEntire("a=1px")?.value, entry.matchesAt(text, 2), entry.find(text, 9)?.value))
    println(listOf(text.replace(entry, "$2:\${key}\\$"), text.replaceFirst(entry, "_"), text.replace(entry) { it.value.uppercase() }))
    println(listOf("a  b\tc ".split(Regex("\\s+")), "a1b22c".split("\\d+".toRegex(), 2), "abc".split(Regex("")), Regex("x*").replace("abc", "-")))
    println(listOf(Regex("a|ab").matchEntire("ab")?.value, Regex("<.+?>").find("<a><b>")?.value, Regex("\\bcat\\b").findAll("cat concat cat.").count()))
    println(Regex("^\\w+$", RegexOption.MULTILINE).findAll("one\r\ntwo\nthree four\n").map { it.value }.toList())
    println(listOf(Regex("\\d+$").find("total 12\n")?.value, Regex("\\d+\\z").find("total 12\n")?.value, Regex("a.b").matches("a\rb"), Regex("(?s)a.b").matches("a\nb")))
    println(listOf(Regex("école", RegexOption.IGNORE_CASE).matches("ÉCOLE"), Regex("a . b # note", setOf(RegexOption.COMMENTS, RegexOption.DOT_MATCHES_ALL)).matches("a\nb")))
    println(listOf("Hé, you!".replace(Regex("\\p{Punct}"), ""), "Hé 1".replace(Regex("[^\\p{L}]"), "_"), "a-b_c.d".split(Regex("[\\s._-]")), Regex("[a-c[x-z]]+").find("mbyd")?.value))
    println(listOf(Regex.escape("1+1"), Regex(Regex.escape("1+1")).matches("1+1"), Regex.fromLiteral("a.b").matches("axb"), Regex.escapeReplacement("$1"), entry, entry.pattern))
    println("camelCaseName".replace(Regex("([a-z])([A-Z])"), "$1_$2").lowercase())
    attempt { text.replace(entry, "$9") }
    attempt { text.replace(entry, "$") }
    attempt { first.groups["other"] }
    println(runCatching { Regex("(a") }.exceptionOrNull() is IllegalArgumentException)
}
