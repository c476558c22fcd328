import kotlin.math.ln

class Index(private val docs: Map<Int, String>) {
    private val postings = HashMap<String, MutableMap<Int, Int>>()

    init {
        for ((id, text) in docs) {
            Regex("\\w+").findAll(text.lowercase()).forEach { match ->
                postings.getOrPut(match.value) { sortedMapOf() }.compute(id) { _, n -> (n ?: 0) + 1 }
            }
        }
    }

    fun all(vararg terms: String): Set<Int> = terms.map { postings[it]?.keys?.toSet() ?: emptySet() }.reduce { a, b -> a intersect b }

    fun rank(query: String): List<Pair<Int, Double>> = docs.keys.map { id ->
        id to query.split(" ").mapNotNull { postings[it] }.sumOf { (it[id] ?: 0) * ln(docs.size.toDouble() / it.size) }
    }.filter { it.second > 0.0 }.sortedByDescending { it.second }
}

fun main() {
    val docs = mapOf(1 to "The quick brown fox", 2 to "The lazy dog sleeps", 3 to "Quick dog, quick fox!", 4 to "Brown bread")
    val index = Index(docs)
    println(index.all("quick", "fox"))
    println(index.all("dog", "cat"))
    index.rank("quick dog").forEach { (id, score) -> println("%.3f %s".format(score, docs[id])) }
}
