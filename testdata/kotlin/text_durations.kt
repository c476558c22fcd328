import kotlin.time.*
import kotlin.time.Duration.Companion.days
import kotlin.time.Duration.Companion.hours
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.Duration.Companion.minutes
import kotlin.time.Duration.Companion.nanoseconds
import kotlin.time.Duration.Companion.seconds

fun main() {
    println(listOf(90.minutes, 1.5.seconds, 250.milliseconds, 1.days + 5.seconds, 0.seconds, -(61.seconds), 1234567.nanoseconds, 2.hours + 3.milliseconds, 999.nanoseconds))
    val shift = 7.hours + 45.minutes
    println(listOf(shift * 5, shift / 2, shift / 15.minutes, shift - 8.hours, shift.inWholeMinutes, shift > 7.hours, shift.toDouble(DurationUnit.HOURS), shift.toIsoString()))
    println(shift.toComponents { hours, minutes, _, _ -> "%02d:%02d".format(hours, minutes) })
    println(listOf(100.toDuration(DurationUnit.SECONDS), shift.toJavaDuration(), shift.toString(DurationUnit.HOURS, 1)))
}
