import java.math.BigDecimal
import java.math.RoundingMode
import java.time.*
import java.time.format.*
import java.time.temporal.*
import java.util.*
import kotlin.math.*

data class Inv(val due: LocalDate, val amount: BigDecimal)
fun String.title() = split(" ").joinToString(" ") { w -> w.lowercase().replaceFirstChar(Char::uppercase) }
fun Double.fmt(d: Int) = "%.${d}f".format(this)
fun StringBuilder.row(vararg c: Any) { c.forEach { append(it.toString().padEnd(6)) }; appendLine() }
fun describe(m: MatchResult.Destructured) = m.toList()
val ClosedRange<LocalDate>.days get() = ChronoUnit.DAYS.between(start, endInclusive)
fun main() {
    println("hello big WORLD".title() + 2.0.fmt(3))
    println(listOf("a","b").map(String::uppercase) + listOf("1","2").map(String::toInt) + listOf(" a").map(String::trim) + listOf("1", "x").mapNotNull(String::toIntOrNull))
    println("a1".filter(Char::isDigit) + "ab".map(Char::uppercaseChar) + listOf("", "a").filter(String::isNotBlank) + listOf("aa").map(String::length))
    println("ab".replaceFirstChar(Char::titlecase) + "ab".replaceFirstChar { it.titlecase(Locale.getDefault()) } + "12".map(Char::digitToInt).sum())
    println(listOf(1,2).reduce(Int::plus) + listOf(1,2).fold(1, Int::times) + listOf(1, 5).reduce(::max) + listOf(-1).map(::abs)[0] + listOf(1,2).reduce(Math::max))
    println(listOf(4.0).map(::sqrt) + listOf(1).map(Int::toDouble) + listOf("1.5").map(::BigDecimal) + listOf("2024-01-01").map(LocalDate::parse) + listOf("2").map(String::toBigDecimal))
    val inv = listOf(Inv(LocalDate.parse("2024-03-01"), BigDecimal("1.10")), Inv(LocalDate.of(2024, 1, 5), 2.toBigDecimal()))
    println(inv.sortedBy { it.due }.groupBy { YearMonth.from(it.due) }.toSortedMap().mapValues { (_, v) -> v.sumOf { it.amount } })
    println(inv.maxOf { it.due }.toString() + inv.map { it.amount }.reduce(BigDecimal::plus) + inv.minByOrNull { it.amount } + inv.map { it.due }.sortedDescending())
    var total = BigDecimal.ZERO; for (i in inv) total += i.amount; println(total.coerceAtLeast(BigDecimal.TEN).setScale(2, RoundingMode.HALF_UP))
    println(generateSequence(inv[1].due) { it.plusDays(1) }.takeWhile { !it.isAfter(inv[0].due) }.count { it.dayOfWeek !in setOf(DayOfWeek.SATURDAY, DayOfWeek.SUNDAY) })
    println((inv[1].due..inv[0].due).days)
    println(when (inv[0].due.dayOfWeek) { DayOfWeek.FRIDAY -> "f"; else -> "o" } + DayOfWeek.values().size + Month.valueOf("MAY").value)
    println(buildString { row("a", 1); append("x").append('\n'); insert(0, "> "); deleteAt(lastIndex); setLength(length - 1) })
    println(describe(Regex("(a)(b)").find("ab")!!.destructured))
    println(Regex("\\{(\\w+)}").replace("a {x} b") { m -> mapOf("x" to "1")[m.groupValues[1]] ?: m.value })
    println(Regex("""\$\{(\w+)\}|[\w.+-]+@[\w-]+\.[a-z]{2,}""").findAll("\${v} a.b+c@d-e.org").joinToString { it.value })
    println("a|b".split("\\|".toRegex()).toString() + "a\\b".replace("\\", "/") + Regex("[\\[\\]]").replace("[a]", "") + Regex("[^a-z0-9\\s-]").replace("a-é!", "") + Regex("[\\w-.]+").find("a-b.c")?.value)
    println(Regex("(\\d+)").find("a 12")?.let { it.range.first to it.range.last })
    println("abc".toList().reversed().joinToString("") + "abc".toCharArray().sorted().joinToString("") + "abc".toCharArray().apply { reverse() }.concatToString() + String("ba".toCharArray().sortedArray()))
    println("x".repeat(3).length.toString().padStart(3) + "%-5s|%5.1f%%".format("a", 100.0 * 1 / 3) + 'a'.toString().repeat(2) + ('a'..'e').joinToString("") + (('z' - 'a' + 3) % 26 + 'a'.code).toChar())
    println(1234567.toString().reversed().chunked(3).joinToString(",").reversed() + (2.567 * 100).roundToInt() / 100.0 + Math.round(2.567 * 10) / 10.0 + 10.0.pow(2).toInt() + ceil(7 / 2.0).toInt())
    println("%3d %s".format(*arrayOf<Any>(1, "a")) + 5.toString(2).padStart(8, '0') + 255.toChar().code + "a".first().isLowerCase() + "é".toByteArray(Charsets.UTF_8).size)
    val cs: CharSequence = StringBuilder("hey"); println("" + cs.length + cs[0] + cs.trim() + cs.startsWith("h") + (cs is String))
    val any: Any = "s"; println(any is CharSequence); println(any is Comparable<*>); println((BigDecimal.ONE as Any) is Number); val n: Number = BigDecimal("2.5"); println(n.toDouble() + n.toInt())
    println(Year.of(2024).isLeap.toString() + Year.of(2023).length() + inv[0].due.with(TemporalAdjusters.lastDayOfMonth()).dayOfMonth)
    println(Duration.ofSeconds(3725).let { "%d:%02d:%02d".format(it.toHours(), it.toMinutesPart(), it.toSecondsPart()) } + listOf(Duration.ofMinutes(1)).fold(Duration.ZERO) { a, b -> a + b } + listOf(Duration.ofMinutes(1)).reduce(Duration::plus))
    println(LocalTime.of(9, 0).let { it + Duration.ofMinutes(30) in it..LocalTime.NOON }); println(LocalTime.of(9,0).until(LocalTime.NOON, ChronoUnit.MINUTES))
    println(Instant.ofEpochSecond(0).atZone(ZoneOffset.UTC).format(DateTimeFormatter.ISO_INSTANT) + Instant.from(OffsetDateTime.parse("2024-01-01T00:00:00+01:00")))
    println(Objects.hash(1, "a").toString() + "a".compareTo("A", ignoreCase = true) + "abc".substring(1..1) + "a,b".split(",").let { (a, b) -> b + a } + "Hi".sumOf { it.code.toLong() })
    println(0.1 + 0.2 == 0.3); println(1e-9 > abs(0.1 + 0.2 - 0.3)); println(5.0.rem(2)); println(5 % -3); println(7.5.toInt().toFloat() / 2); println(10.mod(3L)); println(2147483647.toLong() + 1); println(3.0.coerceIn(0.0..1.0))
    println(Double.NaN.isNaN() && java.lang.Double.compare(1.0, 2.0) < 0); println("a b".split(" ").first().capitalize()); println("tab\t".trimEnd().isBlank()); println(Character.toString('a') + String.format("%10.3s|", "abcdef"))
}
