import kotlin.time.Duration
import kotlin.time.Duration.Companion.hours
import kotlin.time.Duration.Companion.minutes
import kotlin.time.DurationUnit

data class Entry(val day: String, val project: String, val time: Duration)

fun Iterable<Entry>.total() = fold(Duration.ZERO) { acc, e -> acc + e.time }

fun Duration.clock() = toComponents { h, m, _, _ -> "%d:%02d".format(h, m) }

fun main() {
    val entries = listOf(
        Entry("Mon", "api", 5.hours + 30.minutes),
        Entry("Mon", "support", 200.minutes),
        Entry("Tue", "api", 7.25.hours),
        Entry("Wed", "design", 9.hours),
        Entry("Wed", "support", 45.minutes)
    )
    entries.groupBy { it.day }.forEach { (day, list) ->
        val overtime = (list.total() - 8.hours).coerceAtLeast(Duration.ZERO)
        println("$day ${list.total().clock()} overtime $overtime")
    }
    val total = entries.total()
    println("API share: ${(entries.filter { it.project == "api" }.total() / total * 100).toInt()}%")
    println("Total ${total.inWholeMinutes} min, bill %.2f".format(total.toDouble(DurationUnit.HOURS) * 85))
}
