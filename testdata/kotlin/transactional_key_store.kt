class Store {
    private val layers = mutableListOf(mutableMapOf<String, String?>())

    operator fun get(key: String): String? = layers.lastOrNull { it.containsKey(key) }?.get(key)
    operator fun set(key: String, value: String?) { layers.last()[key] = value }

    fun <R> transaction(block: Store.() -> R): R? {
        layers.add(mutableMapOf())
        return try {
            block().also { layers[layers.size - 2].putAll(layers.last()) }
        } catch (e: IllegalStateException) {
            println("rollback: ${e.message}")
            null
        } finally {
            layers.removeAt(layers.lastIndex)
        }
    }

    fun snapshot() = layers.flatMap { it.keys }.distinct().sorted().mapNotNull { k -> this[k]?.let { k to it } }.toMap()
}

fun main() {
    val store = Store()
    store["a"] = "1"
    store["b"] = "2"
    val result = store.transaction {
        this["a"] = null
        transaction {
            set("b", "99")
            println("inner ${snapshot()}")
            check(get("a") != null) { "a is missing" }
        }
        this["c"] = "3"
        snapshot().size
    }
    println("$result keys: ${store.snapshot()}")
}
