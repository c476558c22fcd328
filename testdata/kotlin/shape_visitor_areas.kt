import kotlin.math.PI
import kotlin.math.sqrt

interface Visitor<out R> {
    fun visit(circle: Circle): R
    fun visit(triangle: Triangle): R
    fun visit(group: Group): R
}

interface Shape { fun <R> accept(v: Visitor<R>): R }

class Circle(val radius: Double) : Shape { override fun <R> accept(v: Visitor<R>) = v.visit(this) }
class Triangle(val a: Double, val b: Double, val c: Double) : Shape { override fun <R> accept(v: Visitor<R>) = v.visit(this) }
class Group(vararg val shapes: Shape) : Shape { override fun <R> accept(v: Visitor<R>) = v.visit(this) }

object Area : Visitor<Double> {
    override fun visit(circle: Circle) = PI * circle.radius * circle.radius
    override fun visit(triangle: Triangle) = with(triangle) {
        val s = (a + b + c) / 2
        sqrt(s * (s - a) * (s - b) * (s - c))
    }
    override fun visit(group: Group): Double = group.shapes.sumOf { it.accept(this) }
}

fun main() {
    val describe = object : Visitor<String> {
        override fun visit(circle: Circle) = "circle r=${circle.radius}"
        override fun visit(triangle: Triangle) = "triangle ${triangle.a}/${triangle.b}/${triangle.c}"
        override fun visit(group: Group): String = group.shapes.joinToString(prefix = "{", postfix = "}") { it.accept(this) }
    }
    val basics = arrayOf(Circle(1.5), Triangle(3.0, 4.0, 5.0))
    for (shape in listOf(*basics, Group(Circle(1.0), Group(*basics)))) {
        println("%8.3f %s".format(shape.accept(Area), shape.accept(describe)))
    }
}
