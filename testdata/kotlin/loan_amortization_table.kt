import java.math.BigDecimal
import java.math.MathContext
import java.math.RoundingMode
import java.time.YearMonth

data class Installment(val month: YearMonth, val interest: BigDecimal, val principal: BigDecimal, val balance: BigDecimal)

fun BigDecimal.cents(): BigDecimal = setScale(2, RoundingMode.HALF_UP)

fun amortize(amount: BigDecimal, annualPercent: BigDecimal, months: Int, start: YearMonth): List<Installment> {
    require(months > 0) { "Term must be positive" }
    val rate = annualPercent.divide(BigDecimal(1200), MathContext.DECIMAL64)
    val growth = (BigDecimal.ONE + rate).pow(months)
    val payment = (amount * rate * growth).divide(growth - BigDecimal.ONE, 2, RoundingMode.HALF_UP)
    var balance = amount
    return List(months) { i ->
        val interest = (balance * rate).cents()
        val principal = if (i == months - 1) balance else payment - interest
        balance -= principal
        Installment(start.plusMonths(i.toLong()), interest, principal, balance)
    }
}

fun main() {
    val plan = amortize(BigDecimal("12000.00"), BigDecimal("6.5"), 12, YearMonth.of(2024, 9))
    plan.forEach { println(String.format("%s %8.2f %9.2f %,11.2f", it.month, it.interest, it.principal, it.balance)) }
    println("Total interest: ${plan.sumOf { it.interest }}")
}
