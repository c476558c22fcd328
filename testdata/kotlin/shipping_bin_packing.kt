data class Parcel(val id: String, val kg: Double, val fragile: Boolean = false)

class Crate(val number: Int, private val limit: Double, private val parcels: MutableList<Parcel> = mutableListOf()) : List<Parcel> by parcels {
    val free get() = limit - sumOf { it.kg }

    operator fun plusAssign(parcel: Parcel) { parcels.add(parcel) }
    fun accepts(parcel: Parcel) = parcel.kg <= free && all { it.fragile == parcel.fragile }
}

fun pack(parcels: List<Parcel>, limit: Double, choose: (List<Crate>) -> Crate?): List<Crate> {
    val crates = mutableListOf<Crate>()
    for (parcel in parcels.sortedByDescending(Parcel::kg)) {
        val crate = choose(crates.filter { it.accepts(parcel) }) ?: Crate(crates.size + 1, limit).also { crates.add(it) }
        crate += parcel
    }
    return crates
}

fun main() {
    val parcels = listOf(7.5, 2.0, 4.25, 5.5, 1.0, 3.75, 6.0, 0.5).mapIndexed { i, kg -> Parcel("${'A' + i}", kg, fragile = i % 4 == 1) }
    val strategies = listOf("first fit" to pack(parcels, 10.0) { it.firstOrNull() }, "loosest fit" to pack(parcels, 10.0) { it.maxByOrNull(Crate::free) })
    for ((name, crates) in strategies) {
        println(name)
        crates.forEach { c -> println("  #${c.number} ${c.joinToString("") { it.id }} (${c.size}) free ${c.free}") }
    }
}
