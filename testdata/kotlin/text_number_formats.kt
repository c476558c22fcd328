import java.math.BigDecimal
import java.math.RoundingMode
import java.text.DecimalFormat
import java.text.NumberFormat
import java.util.Locale
import java.util.concurrent.TimeUnit

fun main() {
    val numbers = listOf(0.0, 0.5, 0.125, 1.005, -0.001, 1234567.891, 2.5, 1e18)
    for (pattern in listOf("#,##0.00", "#.##", "#.00", "000", "0.#%", "\$#,###", "0.0 kg")) {
        println(numbers.map { DecimalFormat(pattern).format(it) })
    }
    val money = NumberFormat.getCurrencyInstance(Locale.US)
    println(listOf(money.format(-1234.5), money.format(7L), money.format(BigDecimal("0.125")), NumberFormat.getPercentInstance(Locale.US).format(0.256)))
    val plain = NumberFormat.getNumberInstance(Locale.US).apply {
        minimumFractionDigits = 4
        roundingMode = RoundingMode.DOWN
    }
    println(plain.format(9876.543219))
    println(listOf(TimeUnit.HOURS.toMillis(2), TimeUnit.MILLISECONDS.toMinutes(150_000)))
    println(listOf(1, 2).joinTo(StringBuilder("n"), "+", "(", ")") { "#$it" })
}
