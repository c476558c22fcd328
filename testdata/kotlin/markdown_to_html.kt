val inlineRules = listOf(
    Regex("""\*\*(.+?)\*\*""") to "<b>$1</b>",
    Regex("""\*(.+?)\*""") to "<i>$1</i>",
    Regex("""`([^`]+)`""") to "<code>$1</code>",
    Regex("""\[([^\]]+)]\(([^)]+)\)""") to "<a href=\"$2\">$1</a>"
)

fun inlineHtml(text: String) = inlineRules.fold(text) { acc, (regex, replacement) -> regex.replace(acc, replacement) }

fun block(text: String): String {
    val lines = text.lines()
    val level = text.takeWhile { it == '#' }.length
    return when {
        level > 0 -> "<h$level>${inlineHtml(text.drop(level).trimStart())}</h$level>"
        lines.all { it.startsWith("- ") } ->
            lines.joinToString("\n", "<ul>\n", "\n</ul>") { "<li>${inlineHtml(it.removePrefix("- "))}</li>".prependIndent("  ") }
        else -> "<p>${inlineHtml(lines.joinToString(" "))}</p>"
    }
}

fun main() {
    val markdown = """
        ## Release *notes*

        This is **important**: run `make`
        and read [the docs](docs/index.html).

        - faster builds
        - fewer **bugs**
    """.trimIndent()
    markdown.split("\n\n").map(::block).forEach(::println)
}
