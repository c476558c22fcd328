class Parser<out T>(val parse: (String) -> Pair<T, String>?) {
    fun <R> map(f: (T) -> R) = Parser { s -> parse(s)?.let { (v, rest) -> f(v) to rest } }
    fun <R> flatMap(f: (T) -> Parser<R>) = Parser { s -> parse(s)?.let { (v, rest) -> f(v).parse(rest) } }
}

fun token(pattern: String): Parser<String> {
    val regex = Regex("^\\s*($pattern)")
    return Parser { s -> regex.find(s)?.let { it.groupValues[1] to s.substring(it.range.last + 1) } }
}

fun <T> pure(value: T) = Parser { value to it }
infix fun <T> Parser<T>.or(other: Parser<T>): Parser<T> = Parser { parse(it) ?: other.parse(it) }
infix fun <T> Parser<*>.then(next: Parser<T>) = flatMap { next }
infix fun <T> Parser<T>.skip(next: Parser<*>) = flatMap { v -> next.map { v } }

fun <T> Parser<T>.separatedBy(sep: Parser<*>): Parser<List<T>> =
    flatMap { head -> ((sep then separatedBy(sep)) or pure(emptyList())).map { listOf(head) + it } }

fun value(): Parser<Any> = token("-?\\d+").map(String::toInt) or token("[a-z]+").map { it.uppercase() } or
    token("\\[").flatMap { value().separatedBy(token(",")) skip token("]") }

fun main() {
    for (input in listOf("42", "[1, two, [3, -4]]", "[1, 2", "abc!")) {
        val result = value().parse(input)
        println(if (result == null) "$input: syntax error" else "$input: ${result.first} rest='${result.second}'")
    }
}
