import kotlin.properties.Delegates

fun interface Listener {
    fun onChange(property: String, old: Any, new: Any)
}

enum class Mode { OFF, HEAT, COOL }

class Thermostat(private val listener: Listener) {
    var mode: Mode by Delegates.observable(Mode.OFF) { prop, old, new ->
        if (old != new) listener.onChange(prop.name, old, new)
    }
    var target: Double by Delegates.vetoable(20.0) { _, _, new -> new in 10.0..30.0 }

    fun update(reading: Double) {
        mode = when {
            reading < target - 0.5 -> Mode.HEAT
            reading > target + 0.5 -> Mode.COOL
            else -> Mode.OFF
        }
    }
}

fun main() {
    val thermostat = Thermostat { name, old, new -> println("$name: $old -> $new") }
    thermostat.target = 22.0
    thermostat.target = 45.0
    println("Target ${thermostat.target}°C")
    doubleArrayOf(18.0, 20.5, 21.8, 24.0, 22.2).forEach(thermostat::update)
}
