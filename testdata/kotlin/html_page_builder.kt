@DslMarker
annotation class HtmlDsl

sealed interface Node
class Text(val value: String) : Node

@HtmlDsl
class Tag(private val name: String, private val attrs: Map<String, String> = emptyMap()) : Node {
    private val children = mutableListOf<Node>()

    operator fun String.unaryPlus() {
        children += Text(replace("&", "&amp;").replace("<", "&lt;"))
    }

    fun tag(name: String, vararg attrs: Pair<String, String>, body: Tag.() -> Unit = {}) {
        children += Tag(name, attrs.toMap()).apply(body)
    }

    fun render(out: StringBuilder, indent: String = "") {
        val attributes = attrs.entries.joinToString("") { (k, v) -> " $k=\"$v\"" }
        out.appendLine("$indent<$name$attributes>")
        for (child in children) when (child) {
            is Text -> out.append(indent).append("  ").appendLine(child.value)
            is Tag -> child.render(out, "$indent  ")
        }
        out.appendLine("$indent</$name>")
    }

    override fun toString() = buildString { render(this) }
}

fun html(body: Tag.() -> Unit) = Tag("html").apply(body)

fun main() {
    val page = html {
        tag("h1", "class" to "title") { +"Fish & Chips" }
        tag("ul") {
            listOf("Cod", "Haddock").forEachIndexed { i, fish -> tag("li", "id" to "item$i") { +fish } }
        }
    }
    print(page)
}
