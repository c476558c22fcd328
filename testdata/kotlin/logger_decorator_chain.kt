enum class Level { DEBUG, INFO, WARN, ERROR }

interface Logger {
    fun log(level: Level, message: () -> String)
    fun info(text: String) = log(Level.INFO) { text }
}

class BufferLogger : Logger, AutoCloseable {
    private val lines = mutableListOf<String>()
    override fun log(level: Level, message: () -> String) { lines += "[%-5s] %s".format(level, message()) }
    override fun close() {
        lines.forEach(::println)
        println("closed after ${lines.size} lines")
    }
}

fun Logger.atLeast(min: Level): Logger = object : Logger {
    override fun log(level: Level, message: () -> String) {
        if (level >= min) this@atLeast.log(level, message)
    }
}

class Redacting(private val inner: Logger, private val secret: Regex) : Logger {
    override fun log(level: Level, message: () -> String) = inner.log(level) { secret.replace(message()) { "*".repeat(it.value.length) } }
}

fun main() {
    var evaluated = 0
    BufferLogger().use { sink ->
        val logger = Redacting(sink, Regex("\\b\\d{4,}\\b")).atLeast(Level.INFO)
        logger.log(Level.DEBUG) { "expensive ${++evaluated}" }
        logger.info("user 12 set pin 48213")
        logger.log(Level.ERROR) { "failure ${++evaluated}" }
    }
    println("evaluated=$evaluated")
}
