class LruCache<K, V>(private val capacity: Int, private val onEvict: (K, V) -> Unit = { _, _ -> }) {
    private val map = object : LinkedHashMap<K, V>(16, 0.75f, true) {
        override fun removeEldestEntry(eldest: MutableMap.MutableEntry<K, V>): Boolean {
            val full = size > capacity
            if (full) onEvict(eldest.key, eldest.value)
            return full
        }
    }
    var hits = 0
        private set
    var misses = 0
        private set

    fun get(key: K, loader: (K) -> V): V {
        map[key]?.let {
            hits++
            return it
        }
        misses++
        return loader(key).also { map[key] = it }
    }

    override fun toString() = map.keys.toString()
}

fun main() {
    val cache = LruCache<String, Int>(3) { k, v -> println("  evicted $k=$v") }
    for (page in "home about home shop cart home about shop".split(' ')) {
        cache.get(page) { it.length * 100 }
        println("$page -> $cache")
    }
    println("Hit rate: ${100.0 * cache.hits / (cache.hits + cache.misses)}%")
}
