import java.time.LocalDateTime

data class Payment(val card: String, val amount: Int, val country: String, val at: LocalDateTime)

class Context(val payment: Payment, val previous: List<Payment>)
class Rule(val name: String, val score: Int, val applies: Context.() -> Boolean)

fun rules(block: MutableList<Rule>.() -> Unit): List<Rule> = buildList(block)
fun MutableList<Rule>.rule(name: String, score: Int = 10, applies: Context.() -> Boolean) { add(Rule(name, score, applies)) }

val RULES = rules {
    rule("night") { payment.at.hour < 5 }
    rule("large", 40) { previous.isNotEmpty() && payment.amount > 5 * previous.map { it.amount }.average() }
    rule("travel", score = 50) {
        val last = previous.lastOrNull() ?: return@rule false
        last.country != payment.country && last.at.plusHours(2).isAfter(payment.at)
    }
}

fun main() {
    val t = LocalDateTime.of(2024, 8, 3, 22, 0)
    val payments = listOf(
        Payment("A", 40, "FR", t), Payment("B", 900, "US", t.plusMinutes(5)), Payment("A", 25, "FR", t.plusHours(3)),
        Payment("A", 700, "BR", t.plusHours(4)), Payment("B", 5000, "US", t.plusDays(1).withHour(9))
    )
    payments.forEachIndexed { i, p ->
        val context = Context(p, payments.take(i).filter { it.card == p.card })
        val hits = RULES.filter { it.applies(context) }
        val verdict = when (hits.sumOf { it.score }) { in 0..<30 -> "allow"; in 30..<70 -> "review"; else -> "block" }
        println("${p.at} ${p.card} ${p.amount}: $verdict ${hits.map(Rule::name)}")
    }
}
