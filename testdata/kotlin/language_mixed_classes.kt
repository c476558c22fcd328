interface Animal { val name: String }; interface Pet { fun pat() = "purr" }
abstract class Base { fun b() = 1 }
class Cat(override val name: String) : Animal, Pet, Base(); class Dog(override val name: String) : Animal, Pet, Base()
fun <T> T.tag(): String where T : Animal, T : Pet = name + pat()
fun take(p: Pet) = p.pat(); fun all(ps: List<Base>) = ps.sumOf { it.b() }
class Box<out T>(val v: T)
fun main() {
 val pets = listOf(Cat("c"), Dog("d")); println(pets.map { it.name + it.pat() + it.b() }); println(pets[0].tag()); val p = if (pets.size > 1) Cat("x") else Dog("y"); println(p.pat() + p.name + take(p))
 println(all(pets)); println(pets.map(::take)); println(pets.map(Pet::pat)); for (q in pets) println(q.b()); val m = mutableListOf(Cat("c"), Dog("d")); m += Cat("z"); m.add(Dog("k")); println(m.size)
 val bx: Box<Base> = Box(p); println(bx.v.b()); val n = pets.firstOrNull(); println(n?.pat()); if (n != null) println(n.pat()); val b2 = Box(p); val b3: Box<Base> = b2; println(b3.v.b())
 val ml: MutableList<Animal> = mutableListOf(Cat("c"), Dog("d")); println(mapOf(1 to Cat("c"), 2 to Dog("d")).values.map { it.pat() })
}
