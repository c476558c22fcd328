import java.util.BitSet

fun sieve(limit: Int): BitSet {
    val prime = BitSet(limit + 1)
    prime.set(2, limit + 1)
    var p = 2
    while (p * p <= limit) {
        for (m in p * p..limit step p) prime.clear(m)
        p = prime.nextSetBit(p + 1)
    }
    return prime
}

fun main() {
    val limit = 10_000
    val prime = sieve(limit)
    println("${prime.cardinality()} primes up to $limit")
    for (n in intArrayOf(28, 100, 9_998)) {
        val splits = (2..n / 2).filter { prime[it] && prime[n - it] }
        println("$n = ${splits.first()} + ${n - splits.first()} (${splits.size} ways)")
    }
    val primes = (2..limit).filter(prime::get)
    val (a, b) = primes.zipWithNext().maxBy { it.second - it.first }
    println("Largest gap: $a..$b")
    println("Last digits: ${primes.groupingBy { it % 10 }.eachCount().toSortedMap()}")
}
