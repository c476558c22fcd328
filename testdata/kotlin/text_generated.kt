import java.math.*
import java.time.*
import java.time.format.DateTimeFormatter
import java.time.temporal.*
import kotlin.math.*
import kotlin.time.toKotlinDuration

var seed = 1L

fun below(limit: Long): Long {
    seed = seed * 48271 % 2147483647
    return seed % limit
}

fun decimal() = BigDecimal.valueOf(below(if (below(2) == 0L) 41 else 200001) * (1 - 2 * below(2)), below(8).toInt() - 2)

fun moment(): LocalDateTime = LocalDate.of(1996, 1, 1).atStartOfDay().plusDays(below(2000)).plusSeconds(below(86400)).plusNanos(below(3) * 250_000_000)

// Each line is a digest of the results for many generated arguments.
fun check(name: String, results: () -> List<Any?>) {
    var digest = 0L
    repeat(400) {
        val text = try { results().toString() } catch (e: ArithmeticException) { "failed" }
        digest = (digest * 31 + text.hashCode()).mod(1_000_000_007L)
    }
    println("$name $digest")
}

fun main() {
    check("arithmetic") {
        val a = decimal()
        val b = decimal()
        listOf(a + b, a * b, a.compareTo(b), a.toPlainString(), a.hashCode(), a / b)
    }
    check("exact division") { listOf(decimal().divide(decimal())) }
    check("rounded division") { listOf(decimal().divide(decimal(), MathContext(below(6).toInt() + 1, RoundingMode.entries[below(7).toInt()]))) }
    check("remainder") { decimal().divideAndRemainder(decimal()).toList() }
    check("scale") {
        val a = decimal()
        listOf(a.setScale(below(5).toInt() - 2, RoundingMode.entries[below(7).toInt()]), a.stripTrailingZeros(), a.movePointLeft(below(5).toInt() - 2))
    }
    check("power") { listOf(decimal().pow(below(20).toInt() - 5, MathContext(6))) }
    check("root") { listOf(decimal().sqrt(MathContext(below(8).toInt() + 1))) }
    check("format") {
        val x = decimal().toDouble() / 7
        listOf(x, "%.2f %,.0f %12.4e %g %08.1f".format(x, x, x, x, x), "%.1f".format(decimal()), BigDecimal(x))
    }
    check("geometry") {
        val x = below(20001) / 10000.0 - 1
        val y = decimal().toDouble()
        listOf(asin(x), acos(x), atan(3 * x), atan2(x, y), hypot(x, y)).map { "%.9e".format(it) }
    }
    check("units") {
        val a = moment()
        val b = moment()
        ChronoUnit.entries.take(12).map { listOf(it.between(a, b), a.plus(below(99) - 50, it)) }
    }
    check("periods") {
        val a = moment().toLocalDate()
        val p = Period.between(a, moment().toLocalDate())
        listOf(p, a + p, a - p, Period.parse("$p") == p)
    }
    check("durations") {
        val d = Duration.between(moment(), moment()).dividedBy(below(9) * below(99999) + 1)
        listOf(d, d.toMillis(), d.toMinutes(), d.toSecondsPart(), Duration.parse("$d") == d)
    }
    check("kotlin durations") {
        val d = Duration.between(moment(), moment()).dividedBy(1L shl below(50).toInt()).toKotlinDuration()
        listOf(d, d.toIsoString(), d.inWholeSeconds)
    }
    check("weeks") {
        val a = moment()
        listOf(a.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), a.get(IsoFields.WEEK_BASED_YEAR), a.format(DateTimeFormatter.ofPattern("Y w D E h a")))
    }
    check("offsets") {
        val a = moment().atOffset(ZoneOffset.ofTotalSeconds((below(49).toInt() - 24) * 1800))
        listOf(a, a.toInstant(), OffsetDateTime.parse("$a") == a)
    }
}
