sealed class Expr {
    operator fun plus(o: Expr): Expr = Add(this, o)
    operator fun times(o: Expr): Expr = Mul(this, o)
}
data class Num(val value: Int) : Expr()
object X : Expr()
data class Add(val l: Expr, val r: Expr) : Expr()
data class Mul(val l: Expr, val r: Expr) : Expr()

operator fun Int.times(e: Expr) = Num(this) * e

fun Expr.derive(): Expr = when (this) {
    is Num -> Num(0)
    X -> Num(1)
    is Add -> l.derive() + r.derive()
    is Mul -> l.derive() * r + l * r.derive()
}

fun Expr.simplify(): Expr = when (this) {
    is Add -> {
        val (a, b) = l.simplify() to r.simplify()
        if (a is Num && b is Num) Num(a.value + b.value) else if (a == Num(0)) b else if (b == Num(0)) a else a + b
    }
    is Mul -> {
        val parts = listOf(l, r).map { it.simplify() }
        if (Num(0) in parts) Num(0) else parts.filter { it != Num(1) }.reduceOrNull(Expr::times) ?: Num(1)
    }
    else -> this
}

fun Expr.show(): String = when (this) {
    is Num -> value.toString()
    is X -> "x"
    is Add -> "(${l.show()} + ${r.show()})"
    is Mul -> "${l.show()}*${r.show()}"
}

fun main() {
    generateSequence(3 * X * X + 5 * X + Num(7)) { it.derive().simplify() }
        .take(4)
        .forEachIndexed { i, e -> println("f${"'".repeat(i)} = ${e.show()}") }
}
