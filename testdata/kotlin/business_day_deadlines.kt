import java.time.DayOfWeek
import java.time.LocalDate
import java.time.Month
import java.time.format.DateTimeFormatter
import java.time.temporal.ChronoUnit
import java.time.temporal.TemporalAdjusters
import java.util.Locale

class BusinessCalendar(year: Int) {
    private val holidays = setOf(
        LocalDate.of(year, Month.JULY, 4),
        LocalDate.of(year, Month.NOVEMBER, 1).with(TemporalAdjusters.dayOfWeekInMonth(4, DayOfWeek.THURSDAY)),
        LocalDate.of(year, Month.DECEMBER, 25)
    )

    fun isOpen(date: LocalDate) = date.dayOfWeek < DayOfWeek.SATURDAY && date !in holidays

    tailrec fun add(date: LocalDate, days: Int): LocalDate {
        if (days == 0) return date
        val next = date.plusDays(1)
        return add(next, if (isOpen(next)) days - 1 else days)
    }
}

fun main() {
    val calendar = BusinessCalendar(2024)
    val format = DateTimeFormatter.ofPattern("EEE, MMM d", Locale.US)
    for ((text, days) in listOf("2024-07-01" to 5, "2024-11-25" to 4, "2024-12-20" to 3)) {
        val start = LocalDate.parse(text)
        val due = calendar.add(start, days)
        println("${start.format(format)} + $days -> ${format.format(due)} (${ChronoUnit.DAYS.between(start, due)} calendar days)")
    }
}
