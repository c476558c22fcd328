sealed class Either<out L, out R> {
    data class Left<L>(val error: L) : Either<L, Nothing>()
    data class Right<R>(val value: R) : Either<Nothing, R>()

    inline fun <T> fold(left: (L) -> T, right: (R) -> T): T = when (this) {
        is Left -> left(error)
        is Right -> right(value)
    }
}

inline fun <L, R, T> Either<L, R>.flatMap(f: (R) -> Either<L, T>): Either<L, T> = fold({ Either.Left(it) }, f)
fun <L, R : Any> R?.orError(error: () -> L): Either<L, R> = if (this != null) Either.Right(this) else Either.Left(error())

enum class Problem { MALFORMED, UNKNOWN_SKU, OUT_OF_STOCK }
data class Order(val sku: String, val quantity: Int)

val stock = mutableMapOf("pen" to 10, "ink" to 2)

fun parse(text: String) = text.split("x").takeIf { it.size == 2 }
    ?.let { (n, sku) -> n.trim().toIntOrNull()?.let { Order(sku.trim(), it) } }
    .orError { Problem.MALFORMED }

fun reserve(order: Order): Either<Problem, Int> = stock[order.sku].orError { Problem.UNKNOWN_SKU }.flatMap { have ->
    if (have < order.quantity) Either.Left(Problem.OUT_OF_STOCK)
    else Either.Right(have - order.quantity).also { stock[order.sku] = it.value }
}

fun main() {
    for (text in listOf("3 x pen", "5 x ink", "1 x cap", "two x pen", "7 x pen")) {
        println("$text: " + parse(text).flatMap(::reserve).fold({ "failed with $it" }, { "$it left" }))
    }
    println(stock)
}
