import kotlin.properties.Delegates

private fun attempt(block: () -> Any?) {
    try {
        println(block())
    } catch (e: Throwable) {
        println(e)
    }
}

class QuotaException(val limit: Int, cause: Throwable? = null) : IllegalStateException("over $limit", cause)

class Latch(val name: String) : AutoCloseable {
    override fun close() = println("closed $name")
}

class Profile(fields: Map<String, Any?>) {
    val city: String by fields
    val greeting: String by lazy { println("computing"); "hello $city" }
    var level: Int by Delegates.observable(1) { property, old, new -> println("${property.name} $old>$new") }
    var score: Int by Delegates.vetoable(0) { _, old, new -> new > old }
    var owner: String by Delegates.notNull()
}

fun main() {
    println("abc".let { it.length } + "ab".run { length } + with(listOf(1)) { size } + run { 1 })
    println(mutableListOf(1).apply { add(2) }.also { it.add(3) }.takeIf { it.size > 2 }?.takeUnless { it.isEmpty() })
    repeat(3) { print(it) }
    println("${1 to "a"} ${Triple(1, 2, 3).toList()} ${(1 to 2).copy(second = 5)} ${(1 to 2).hashCode()}")
    attempt { require(false) }
    attempt { require(1 > 2) { "one is small" } }
    attempt { check(false) }
    attempt { requireNotNull(listOf(1).find { it > 1 }) }
    attempt { checkNotNull(listOf(1).find { it > 1 }) { "none" } }
    attempt { error(42) }
    attempt { TODO("later") }
    attempt { throw QuotaException(3) }
    attempt { throw RuntimeException(IllegalArgumentException("inner")) }
    attempt { QuotaException(1, Exception("root")).let { "${it.message} ${it.cause?.message} ${it::class.simpleName} ${it.javaClass.simpleName}" } }
    attempt { Latch("a").use { it.name + "!" } }
    attempt { Latch("b").use { error("broken") } }
    val good = runCatching { 6 / 2 }
    val bad = runCatching { listOf(0).map { 6 / it }.first() }
    println("$good $bad ${good.isSuccess} ${bad.getOrNull()} ${bad.exceptionOrNull()?.message} ${bad.getOrDefault(-1)} ${bad.getOrElse { -2 }}")
    println("${good.map { it + 1 }} ${good.mapCatching { check(it > 5) { "low" } }} ${bad.recover { 0 }} ${good.fold({ "ok $it" }, { "no" })}")
    bad.onSuccess { println("never") }.onFailure { println(it is ArithmeticException) }
    println(listOf(Result.success(1), Result.failure(Exception("x"))))
    attempt { bad.getOrThrow() }
    val profile = Profile(mapOf("city" to "Oslo"))
    println(profile.greeting + profile.greeting)
    profile.level = 2
    profile.score = 5
    profile.score = 4
    println(profile.score)
    attempt { profile.owner }
    val later = lazy { 7 }
    println("$later ${later.isInitialized()} ${later.value} $later")
}
