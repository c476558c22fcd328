interface Event
data class UserJoined(val name: String) : Event
data class MessagePosted(val author: String, val text: String) : Event
object Shutdown : Event

typealias Handler = (Event) -> Unit

class EventBus {
    val handlers = mutableListOf<Handler>()

    inline fun <reified T : Event> subscribe(crossinline action: (T) -> Unit): () -> Unit {
        val handler: Handler = { if (it is T) action(it) }
        handlers += handler
        return { handlers -= handler }
    }

    fun publish(event: Event) = handlers.toList().forEach { it(event) }
}

fun main() {
    val bus = EventBus()
    var count = 0
    bus.subscribe<Event> { count++ }
    val cancel = bus.subscribe<UserJoined> { bus.publish(MessagePosted("bot", "Welcome ${it.name}")) }
    bus.subscribe<MessagePosted> { (author, text) -> println("<$author> $text") }
    bus.subscribe<Shutdown> { println("Bye after $count events") }
    bus.publish(UserJoined("Zoe"))
    cancel()
    bus.publish(UserJoined("Max"))
    bus.publish(MessagePosted("Max", "Anyone here?"))
    bus.publish(Shutdown)
}
