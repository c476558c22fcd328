fun main() {
    val stock = mutableMapOf("bolt" to 4, "nut" to 0)
    stock["gear"] = 7
    stock += "axle" to 2
    println("${stock.put("nut", 1)} ${stock.remove("cog")} ${stock["gear"]} ${"nut" in stock} ${stock.containsValue(9)} $stock")
    println("${stock.keys} ${stock.values} ${stock.entries} ${stock.toList()} ${stock.hashCode()}")
    println("${stock.getOrDefault("cog", -1)} ${stock.getOrElse("cog") { -2 }} ${stock.getOrPut("cog") { 3 }} ${stock.getValue("cog")}")
    stock.merge("bolt", 10) { a, b -> a + b }
    stock.merge("pin", 1, Int::plus)
    stock.compute("nut") { _, _ -> null }
    stock.computeIfAbsent("cam") { it.length }
    stock.computeIfPresent("gear") { _, n -> n * 2 }
    println("${stock.putIfAbsent("cam", 0)} $stock")
    for ((name, n) in stock) print("$name:$n ")
    stock.forEach { (name, n) -> print(name[0] + "$n") }
    stock.forEach { name, n -> print(name.length + n) }
    println()
    println("${stock.filter { it.value > 3 }} ${stock.filterKeys { it < "c" }} ${stock.filterValues { it == 3 }}")
    println("${stock.mapValues { it.value * 2 }} ${stock.mapKeys { (name, _) -> name[0] }} ${stock.map { it.key.length }}")
    println("${stock.maxByOrNull { it.value }} ${stock.minOf { it.value }} ${stock.any { it.value == 1 }} ${stock.count { it.value > 2 }}")
    println("${stock - "bolt" - listOf("gear", "cog") + ("x" to 0) + mapOf("pin" to 5)}")
    println(stock.entries.sortedByDescending { it.value }.take(2).associate { it.key to it.value })
    for (entry in stock.entries) entry.setValue(entry.value + 1)
    stock.entries.removeIf { it.value == 4 }
    stock.values.removeAll { it == 2 }
    stock.keys.remove("axle")
    println("$stock ${stock == mapOf("gear" to 15, "bolt" to 15)}")
    val counts = mutableMapOf<Char, Int>().withDefault { 0 }
    for (c in "abca") counts[c] = counts.getValue(c) + 1
    println("$counts ${counts['z']}")
    val words = listOf("pear", "fig", "plum", "apple", "fir")
    println("${words.associateBy { it[0] }} ${words.associateBy({ it.length }, { it[1] })} ${words.take(2).associateWith { it.length }}")
    println("${words.groupBy { it.length }} ${words.groupBy({ it[0] }, { it.length })}")
    println(words.groupByTo(mutableMapOf()) { it.length > 3 })
    println(words.groupingBy { it[0] }.eachCount())
    println(words.groupingBy { it[0] }.fold(0) { sum, w -> sum + w.length })
    println(words.groupingBy { it.length }.reduce { _, a, b -> "$a+$b" })
    println(words.groupingBy { it[0] }.aggregate { key, text: String?, w, first -> if (first) "$key:$w" else "$text,$w" })
    println(buildMap { put(1 to 2, "a"); this[1 to 2] = "b"; put(2 to 1, "c") })
    val recent = LinkedHashMap<Int, String>(16, 0.75f, true)
    for (key in listOf(1, 2, 3, 1)) recent[key] = "v$key"
    recent[2]
    println(recent)
    val nested: Any = mapOf("a" to mapOf("b" to null))
    println(((nested as Map<*, *>)["a"] as Map<*, *>).containsKey("b"))
}
