import kotlin.math.sqrt

fun Int.isPrime() = this >= 2 && (2..sqrt(toDouble()).toInt()).none { this % it == 0 }

val primes = generateSequence(2) { it + 1 }.filter { it.isPrime() }

fun factors(number: Long) = sequence {
    var n = number
    var d = 2L
    while (d * d <= n) {
        while (n % d == 0L) {
            yield(d)
            n /= d
        }
        d++
    }
    if (n > 1) yield(n)
}

fun main() {
    primes.take(30).chunked(10).forEach { row -> println(row.joinToString("") { it.toString().padStart(5) }) }
    println("Twins: " + primes.zipWithNext().filter { (a, b) -> b - a == 2 }.take(5).toList())
    println("100th prime: ${primes.elementAt(99)}")
    println("Sum below 1000: ${primes.takeWhile { it < 1000 }.sum()}")
    for (n in listOf(360L, 9973L, 600_851_475_143L)) {
        val powers = factors(n).groupingBy { it }.eachCount().map { (p, e) -> if (e > 1) "$p^$e" else "$p" }
        println("$n = ${powers.joinToString(" × ")}")
    }
}
