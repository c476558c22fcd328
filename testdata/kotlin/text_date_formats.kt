import java.time.*
import java.time.format.*
import java.util.Locale

fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val moment = OffsetDateTime.of(2024, 12, 30, 0, 5, 9, 120_000_000, ZoneOffset.ofHours(-3))
    val patterns = listOf(
        "yyyy-MM-dd HH:mm:ss.SSS", "EEE, d MMM yy", "EEEE, MMMM dd, uuuu", "h:mm a", "kk KK", "D 'day''s' QQQ", "YYYY-'W'ww", "X XX XXX Z xxx", "M/d[ HH]",
    )
    for (pattern in patterns) println(moment.format(DateTimeFormatter.ofPattern(pattern, Locale.US)))
    val standard = listOf(
        DateTimeFormatter.ISO_LOCAL_DATE, DateTimeFormatter.ISO_DATE, DateTimeFormatter.BASIC_ISO_DATE, DateTimeFormatter.ISO_LOCAL_TIME,
        DateTimeFormatter.ISO_DATE_TIME, DateTimeFormatter.ISO_OFFSET_DATE_TIME, DateTimeFormatter.ISO_INSTANT,
    )
    for (formatter in standard) println(formatter.format(moment))
    println(moment.toLocalDate().format(DateTimeFormatter.ofLocalizedDate(FormatStyle.MEDIUM).withLocale(Locale.US)))
    println(DateTimeFormatter.ofPattern("dd HH:mm").withZone(ZoneOffset.UTC).format(moment.toInstant()))
    println(moment.dayOfWeek.getDisplayName(TextStyle.SHORT, Locale.US) + " " + moment.month.getDisplayName(TextStyle.FULL, Locale.ENGLISH))
    println(YearMonth.of(2024, 2).format(DateTimeFormatter.ofPattern("MMM yyyy", Locale.US)))

    val dates = listOf(
        "dd/MM/yyyy" to "05/03/2024", "M/d/yy" to "3/5/24", "yyyyMMdd" to "20240305", "MMM d, yyyy" to "Mar 5, 2024", "dd.MM.yyyy" to "31.04.2024",
        "EEE yyyy-MM-dd" to "Mon 2024-03-05", "dd/MM/yyyy" to "5/3/2024", "dd/MM/yyyy" to "05/13/2024", "MMMM d yyyy" to "march 5 2024",
    )
    for ((pattern, text) in dates) attempt { LocalDate.parse(text, DateTimeFormatter.ofPattern(pattern, Locale.US)) }
    for (text in listOf("2024-02-30", "2023-02-29", "2024-13-01", "2024-1-5", "2024-01-05T10:00", "soon", "")) attempt { LocalDate.parse(text) }
    attempt { LocalTime.parse("12:30 AM", DateTimeFormatter.ofPattern("hh:mm a", Locale.US)) }
    attempt { LocalDateTime.parse("2024-03-05 17:45", DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm[:ss]")) }
    attempt { ZonedDateTime.parse("10/Oct/2023:13:55:36 -0700", DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US)) }
    attempt { LocalDateTime.parse("2024-03-05") }
    attempt { moment.toLocalDate().format(DateTimeFormatter.ofPattern("HH")) }
    attempt { DateTimeFormatter.ofPattern("yyyy").format(moment.toInstant()) }
    attempt { DateTimeFormatter.ofPattern("yyyy-MM-ddTHH") }
    try {
        LocalDate.parse("2024/01/05")
    } catch (e: DateTimeParseException) {
        println("${e.parsedString} ${e.errorIndex}")
    }
}
