const val INF = 1_000_000

fun main() {
    val names = "ABCDE"
    val n = names.length
    val dist = Array(n) { i -> IntArray(n) { j -> if (i == j) 0 else INF } }
    val next = Array(n) { arrayOfNulls<Int>(n) }
    for (edge in listOf("AB3", "BC4", "AC9", "CD1", "DA2", "DE7")) {
        val u = edge[0] - 'A'
        val v = edge[1] - 'A'
        dist[u][v] = edge[2] - '0'
        next[u][v] = v
    }
    for (k in 0 until n) {
        for (i in 0 until n) {
            for (j in 0 until n) {
                if (dist[i][k] + dist[k][j] < dist[i][j]) {
                    dist[i][j] = dist[i][k] + dist[k][j]
                    next[i][j] = next[i][k]
                }
            }
        }
    }
    println(names.toList().joinToString("   ", prefix = "    "))
    dist.forEachIndexed { i, row ->
        print(names[i])
        row.forEach { System.out.printf("%4s", if (it >= INF) "∞" else it) }
        println()
    }
    println(generateSequence(0) { next[it][4] }.map(names::get).joinToString(">"))
}
