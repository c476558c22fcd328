import java.math.*

fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    val price = BigDecimal("19.99")
    val rate = "0.0825".toBigDecimal()
    println(listOf(price + rate, price - rate, price * rate, price / BigDecimal(3), price % BigDecimal("0.3"), -price, price.pow(2), price.max(rate)))
    println(listOf(BigDecimal(0.1), BigDecimal.valueOf(0.1), 2.50.toBigDecimal(), 7.toBigDecimal(), BigDecimal.valueOf(1999, 2), BigDecimal(1e20), BigDecimal("-.5e-7"), BigDecimal("1E3")))
    for (mode in RoundingMode.entries.dropLast(1)) {
        println("$mode " + listOf("2.5", "3.5", "-2.5", "2.51", "-0.4").map { BigDecimal(it).setScale(0, mode) })
    }
    println(listOf(BigDecimal.ONE.divide(BigDecimal(8)), BigDecimal("10.00").divide(BigDecimal(4)), BigDecimal(100).divide(BigDecimal("0.5")), BigDecimal("0.00").divide(BigDecimal(3))))
    println(listOf(BigDecimal.ONE.divide(BigDecimal(3), 4, RoundingMode.HALF_UP), BigDecimal(2).divide(BigDecimal(3), MathContext.DECIMAL64), BigDecimal(6).divide(BigDecimal(3), MathContext(5))))
    println(listOf(BigDecimal("999.9").round(MathContext(3)), BigDecimal("1.005").pow(360, MathContext.DECIMAL64), BigDecimal("1.05").pow(-3, MathContext(8)), BigDecimal(2).sqrt(MathContext(12)), BigDecimal("6.25").sqrt(MathContext(5))))
    println(listOf(BigDecimal("600.00").stripTrailingZeros(), BigDecimal("600.00").stripTrailingZeros().toPlainString(), price.movePointRight(3), price.movePointLeft(4), price.divideToIntegralValue(rate)))
    println(listOf(price.scale(), price.precision(), price.signum(), price.unscaledValue(), price.toInt(), price.toDouble(), price.toBigInteger(), price.hashCode()))
    println(listOf(BigDecimal("2.0") == BigDecimal("2.00"), BigDecimal("2.0").compareTo(BigDecimal("2.00")), price > rate, "x".toBigDecimalOrNull()))
    println(listOf(price, rate, BigDecimal.ZERO).sorted().toString() + listOf(price, rate).sumOf { it } + listOf(price, rate).fold(BigDecimal.ZERO, BigDecimal::add))
    println("%.2f|%,12.1f|%s|%,d".format(BigDecimal("2.675"), BigDecimal("1234567.25"), price, BigInteger.TEN.pow(21)))
    attempt { BigDecimal.ONE.divide(BigDecimal(3)) }
    attempt { BigDecimal.ONE.divide(BigDecimal.ZERO) }
    attempt { price / BigDecimal.ZERO }
    attempt { price.setScale(1) }
    attempt { price.intValueExact() }
    attempt { BigDecimal("12a") }
    attempt { BigDecimal("1.2.3") }

    val factorial = (1..30).fold(BigInteger.ONE) { product, n -> product * n.toBigInteger() }
    println(listOf(factorial, factorial.bitLength(), factorial.toString(36), factorial.sqrt(), factorial.toLong(), factorial.toDouble(), factorial.hashCode()))
    val prime = BigInteger("1000000007")
    println(listOf(factorial % prime, (-factorial).mod(prime), factorial.gcd(BigInteger.TWO.pow(40)), BigInteger.TWO.modPow(factorial, prime), BigInteger.TEN.modInverse(prime)))
    println(listOf(prime.isProbablePrime(10), BigInteger("561").isProbablePrime(10), prime.nextProbablePrime(), BigInteger.ONE.shiftLeft(70), prime.negate() shr 3, prime.testBit(2)))
    attempt { prime / BigInteger.ZERO }
    attempt { factorial.longValueExact() }
    attempt { BigInteger("1.5") }
}
