import kotlin.math.*

fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    println(listOf(7 / 2, -7 / 2, -7 % 3, (-7).mod(3), (-7).floorDiv(2), 7 / 2.0, 2.5 * 2, 1 + 0.5, 7.5 % 2, (-7.5).mod(2.0), 1 < 1.5, 2.5 >= 2))
    println(listOf(1 shl 10, -16 shr 2, -1L ushr 60, 6 and 3, 6 or 3, 6 xor 3, 5.inv(), 255.countOneBits(), 40.takeHighestOneBit(), true xor true))
    println(listOf(200.toByte(), 70000.toShort(), 3.99.toInt(), (-3.99).toLong(), Double.NaN.toInt(), 3.toDouble(), 255.toString(16), (-5).toString(2)))
    println(listOf(Int.MAX_VALUE > 0, Int.MIN_VALUE < 0, Long.MAX_VALUE, Long.MIN_VALUE, Double.MAX_VALUE, Double.MIN_VALUE, Double.NEGATIVE_INFINITY))
    println(listOf(Integer.toBinaryString(10), Integer.toHexString(-1), Integer.bitCount(-1), Integer.parseInt("-12"), Integer.compare(1, 2)))
    println(listOf(1e7, 1234567.0, 0.001, 0.0001, 1.0 / 3, 0.1 + 0.2, -0.0, 1e21, 100.0, 0.0 / 0.0, 1.0 / 0))
    println(listOf(minOf(3, 1, 2), maxOf(1.5, 2.5), 15.coerceIn(0, 10), (-1).coerceAtLeast(0), 0.5.coerceAtMost(0.25), 5.coerceIn(1..3), min(1, 2), max(0.0, -0.0)))
    println(listOf(round(2.5), round(3.5), 2.5.roundToInt(), (-2.5).roundToInt(), Math.round(0.49999999999999994), floor(-1.5), ceil(-1.5), truncate(1.9)))
    println(listOf(abs(-3), abs(-3.5), (-3).absoluteValue, (-3).sign, 2.5.sign, Math.floorMod(-1, 5), Math.abs(-2), Math.max(1L, 2L), 1.0.ulp, 1.0.nextUp()))
    println(listOf(sqrt(2.0), 2.0.pow(10), 1.05.pow(12), 2.0.pow(0.5), 10.0.pow(-3), Math.pow(1.0 + 0.05 / 12, 360.0), (-8.0).pow(3), (-8.0).pow(0.5), cbrt(27.0)))
    println(listOf(exp(1.0), exp(-2.5), ln(10.0), ln(0.0), log10(1000.0), log10(2.0), log2(8.0), log2(10.0), log(81.0, 3.0), hypot(3.0, 4.0), ln1p(1e-10), expm1(1e-10)))
    println(listOf(sin(PI), sin(PI / 6), cos(PI / 3), tan(PI / 4), sin(1e22), cos(100.0), asin(1.0), acos(0.0), atan(1.0), atan2(-1.0, -1.0), tanh(0.5), sinh(1.0)))
    println(listOf(Math.toRadians(51.5), Math.toDegrees(1.0), E))
    val numbers: List<Number> = listOf(1, 2.5)
    println(numbers.map { it.toDouble() } + numbers.map { it.toInt() })
    var x = 1.5
    x++
    println(-x)
    println(listOf("42".toInt(), "+7".toLong(), "ff".toInt(16), "4.2".toIntOrNull(), " 1".toIntOrNull(), "1e3".toDouble(), " 2.5 ".toDouble(), "1,5".toDoubleOrNull()))
    println(listOf("TRUE".toBoolean(), "yes".toBoolean(), "True".toBooleanStrictOrNull(), "300".toByteOrNull()))
    attempt { "12x".toInt() }
    attempt { "".toLong() }
    attempt { "zz".toInt(16) }
    attempt { "abc".toDouble() }
    attempt { "".toDouble() }
    attempt { "maybe".toBooleanStrict() }
    attempt { 1.coerceIn(5, 2) }
    attempt { Double.NaN.roundToInt() }
    attempt { 1.toString(99) }
}
