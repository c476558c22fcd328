import java.util.ArrayDeque
import java.util.Deque
import java.util.StringTokenizer

enum class Operator(val symbol: String, val precedence: Int, val apply: (Int, Int) -> Int) {
    PLUS("+", 1, Int::plus), MINUS("-", 1, { a, b -> a - b }), TIMES("*", 2, Int::times), DIVIDE("/", 2, { a, b -> a / b })
}

val operators = Operator.entries.associateBy { it.symbol }

fun toPostfix(expression: String): List<String> {
    val output = ArrayList<String>()
    val stack: Deque<String> = ArrayDeque()
    val tokens = StringTokenizer(expression.replace(" ", ""), "+-*/()", true)
    while (tokens.hasMoreTokens()) {
        when (val t = tokens.nextToken()) {
            "(" -> stack.push(t)
            ")" -> { while (stack.peek() != "(") output.add(stack.pop()); stack.pop() }
            in operators -> {
                while (stack.isNotEmpty() && (operators[stack.peek()]?.precedence ?: 0) >= operators[t]!!.precedence) output.add(stack.pop())
                stack.push(t)
            }
            else -> output.add(t)
        }
    }
    return output + stack
}

fun evaluate(postfix: List<String>) = postfix.fold(emptyList<Int>()) { stack, t ->
    operators[t]?.let { op -> stack.dropLast(2) + stack.takeLast(2).reduce(op.apply) } ?: (stack + t.toInt())
}.single()

fun main() {
    for (e in listOf("3 + 4 * (2 - 1)", "(10 - 4) * 7 / 3", "8 / (2 - 2)")) {
        val rpn = toPostfix(e)
        val value = try { evaluate(rpn).toString() } catch (ex: ArithmeticException) { "undefined" }
        println("${rpn.joinToString(" ")} => $value")
    }
}
