@Suppress("UNCHECKED_CAST")
fun deepMerge(base: Map<String, Any?>, patch: Map<String, Any?>): Map<String, Any?> {
    val result = base.toMutableMap()
    for ((key, value) in patch) {
        val old = result[key]
        when {
            value == null -> result.remove(key)
            old is Map<*, *> && value is Map<*, *> -> result[key] = deepMerge(old as Map<String, Any?>, value as Map<String, Any?>)
            old is List<*> && value is List<*> -> result[key] = (old + value).distinct()
            else -> result[key] = value
        }
    }
    return result
}

fun flatten(node: Any?, path: String = ""): List<Pair<String, Any?>> = when (node) {
    is Map<*, *> -> node.flatMap { (k, v) -> flatten(v, "$path.$k".removePrefix(".")) }
    is List<*> -> node.flatMapIndexed { i, v -> flatten(v, "$path[$i]") }
    else -> listOf(path to node)
}

inline fun <reified T> Map<String, Any?>.setting(key: String, default: T): T = this[key] as? T ?: default

fun main() {
    val defaults = mapOf("db" to mapOf("pool" to 5, "timeout" to 2.5), "plugins" to listOf("auth"), "debug" to true)
    val production = mapOf("db" to mapOf("pool" to 50), "plugins" to listOf("cache", "auth"), "debug" to null)
    val flat = flatten(deepMerge(defaults, production)).toMap()
    flat.forEach { println("${it.key} = ${it.value}") }
    println(flat.setting("db.pool", 1) + 1)
    println(flat.setting("db.timeout", "unset"))
}
