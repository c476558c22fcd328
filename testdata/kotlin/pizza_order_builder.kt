import java.util.EnumMap
import java.util.EnumSet
import java.util.StringJoiner

enum class Size(val price: Int) { SMALL(800), MEDIUM(1100), LARGE(1400) }
enum class Topping { CHEESE, HAM, OLIVES, PEPPERS }

class Pizza private constructor(builder: Builder) {
    val size: Size = builder.size
    val toppings: Set<Topping> = EnumSet.copyOf(builder.toppings)

    class Builder {
        internal var size = Size.MEDIUM
        internal val toppings: EnumSet<Topping> = EnumSet.of(Topping.CHEESE)

        fun size(size: Size): Builder { this.size = size; return this }
        fun add(topping: Topping): Builder { toppings.add(topping); return this }
        fun build() = Pizza(this)
    }

    override fun toString(): String {
        val joiner = StringJoiner("+", "$size(", ")")
        for (t in toppings) joiner.add(t.name.lowercase())
        return joiner.toString()
    }
}

fun main() {
    val order = listOf(
        Pizza.Builder().size(Size.LARGE).add(Topping.PEPPERS).add(Topping.HAM).build(),
        Pizza.Builder().add(Topping.HAM).build()
    )
    val usage = EnumMap<Topping, Int>(Topping::class.java)
    for (pizza in order) {
        println("$pizza ${(pizza.size.price + 150 * pizza.toppings.size) / 100.0}")
        for (t in pizza.toppings) usage[t] = usage.getOrDefault(t, 0) + 1
    }
    println(usage)
}
