typealias Scope = MutableMap<String, Int>
typealias Expr = (Scope) -> Int

sealed class Stmt
class Assign(val name: String, val value: Expr) : Stmt()
class If(val test: Expr, val body: List<Stmt>) : Stmt()
class While(val test: Expr, val body: List<Stmt>) : Stmt()
class Print(val name: String) : Stmt()
object Break : Stmt()

private class BreakSignal : RuntimeException()

fun List<Stmt>.exec(scope: Scope) {
    for (s in this) when (s) {
        is Assign -> scope[s.name] = s.value(scope)
        is If -> if (s.test(scope) != 0) s.body.exec(scope)
        is While -> try {
            while (s.test(scope) != 0) s.body.exec(scope)
        } catch (_: BreakSignal) {
            println("(break)")
        }
        is Print -> println("${s.name} = ${scope[s.name]}")
        Break -> throw BreakSignal()
    }
}

fun const(n: Int): Expr = { n }
fun ref(name: String): Expr = { it.getValue(name) }
operator fun Expr.plus(o: Expr): Expr = { this(it) + o(it) }
infix fun Expr.above(o: Expr): Expr = { if (invoke(it) > o(it)) 1 else 0 }

fun main() {
    val program = listOf(
        Assign("i", const(0)), Assign("sum", const(0)),
        While(const(1), listOf(
            Assign("i", ref("i") + const(1)), Assign("sum", ref("sum") + ref("i")),
            If(ref("sum") above const(20), listOf(Break)), Print("sum")
        ))
    )
    println(mutableMapOf<String, Int>().also(program::exec))
}
