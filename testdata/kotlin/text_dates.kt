import java.time.*
import java.time.temporal.*

fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val date = LocalDate.of(2024, 1, 31)
    println(listOf(date, date.year, date.month, date.monthValue, date.dayOfWeek, date.dayOfYear, date.isLeapYear, date.lengthOfMonth(), date.toEpochDay(), date.hashCode()))
    println(listOf(date.plusDays(30), date.plusMonths(1), date.plusMonths(13), date.minusWeeks(5), date.minusYears(2025), date.withDayOfMonth(1), date.withMonth(4), date.plus(2, ChronoUnit.DECADES)))
    println(listOf(-719528L, -1L, 0L, 11016L, 11017L, 47540L, 47541L, 2932897L).map { LocalDate.ofEpochDay(it) })
    val later = LocalDate.parse("2025-03-01")
    println(listOf(date < later, date.isAfter(later), date.compareTo(later), date == LocalDate.of(2024, Month.JANUARY, 31), date.plusDays(3) in date..later, maxOf(date, later)))
    println(listOf(ChronoUnit.DAYS.between(date, later), ChronoUnit.WEEKS.between(later, date), ChronoUnit.MONTHS.between(date, later), date.until(later, ChronoUnit.YEARS)))
    println(listOf(Period.between(date, later), later.until(date), Period.ofWeeks(2), Period.ZERO, Period.parse("P1Y14M").normalized(), date + Period.of(0, 1, 1)))
    println(listOf(date.with(TemporalAdjusters.firstDayOfNextMonth()), date.with(TemporalAdjusters.next(DayOfWeek.WEDNESDAY)), date.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY))))
    println(listOf(date.with(TemporalAdjusters.dayOfWeekInMonth(3, DayOfWeek.FRIDAY)), date.with(TemporalAdjusters.lastInMonth(DayOfWeek.SUNDAY)), date.with(DayOfWeek.SUNDAY)))
    println(listOf(LocalDate.of(2021, 1, 3).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), later.get(IsoFields.QUARTER_OF_YEAR), DayOfWeek.SUNDAY.plus(2), Month.of(2).length(true), ChronoUnit.HALF_DAYS))
    println(date.datesUntil(date.plusDays(3)).toList())
    val month = YearMonth.from(date).plusMonths(1)
    println(listOf(month, month.atEndOfMonth(), month.lengthOfMonth(), YearMonth.parse("2023-12") < month, ChronoUnit.MONTHS.between(YearMonth.of(2023, 5), month)))

    val time = LocalTime.of(23, 30)
    println(listOf(time, time.plusMinutes(45), time.minusSeconds(1), time.plusNanos(1_500_000), time.withHour(5), LocalTime.parse("08:05:09.25"), LocalTime.MAX, time.isBefore(LocalTime.NOON)))
    val start = date.atTime(time)
    val end = LocalDateTime.parse("2024-03-01T08:15:30")
    println(listOf(start.plusHours(25), start.minusMinutes(1411), start.toLocalDate(), end.hour, end.dayOfWeek, end.truncatedTo(ChronoUnit.HOURS), ChronoUnit.DAYS.between(start, end), ChronoUnit.HOURS.between(end, start)))
    val span = Duration.between(start, end)
    println(listOf(span, span.toDays(), span.toHoursPart(), span.toMinutes(), span.seconds, span.negated(), span.dividedBy(7), start + span, Duration.ZERO, Duration.ofMillis(-1500)))
    println(listOf(Duration.parse("P1DT2H0.5S"), Duration.ofMinutes(90).plusSeconds(5).multipliedBy(2), Duration.between(time, LocalTime.NOON).isNegative, Duration.ofHours(1) > Duration.ofMinutes(59)))

    val instant = Instant.parse("2024-03-10T22:15:00Z")
    println(listOf(instant, instant.epochSecond, instant.plusMillis(120), instant.plus(Duration.ofDays(1)), Instant.ofEpochMilli(-1), instant.truncatedTo(ChronoUnit.DAYS), instant.minus(2, ChronoUnit.DAYS)))
    val zoned = instant.atOffset(ZoneOffset.ofHoursMinutes(5, 30))
    println(listOf(zoned, zoned.toLocalDate(), zoned.withOffsetSameInstant(ZoneOffset.of("-08:00")), instant.atZone(ZoneId.of("UTC")), end.toInstant(ZoneOffset.UTC), Duration.between(instant, zoned)))
    println(listOf(OffsetDateTime.parse("2024-03-10T23:15+01:00").isEqual(zoned), ZonedDateTime.parse("2024-03-10T22:15:00Z[UTC]").plusDays(1), ChronoUnit.MINUTES.between(Instant.EPOCH, instant)))
    attempt { LocalDate.of(2023, 2, 29) }
    attempt { LocalDate.of(2023, 4, 31) }
    attempt { LocalDate.of(2023, 1, 32) }
    attempt { LocalTime.of(24, 0) }
    attempt { Duration.between(date, later) }
    attempt { instant.plus(1, ChronoUnit.MONTHS) }
    attempt { Duration.parse("90m") }
}
