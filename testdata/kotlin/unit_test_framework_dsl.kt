class Suite(private val name: String) {
    private val tests = LinkedHashMap<String, () -> Unit>()
    private var setup: (() -> Unit)? = null

    fun beforeEach(block: () -> Unit) { setup = block }
    fun test(title: String, body: () -> Unit) { tests[title] = body }

    fun run() {
        val failed = tests.count { (title, body) ->
            setup?.invoke()
            val error = try { body(); null } catch (t: Throwable) { t }
            println(if (error == null) "✓ $title" else "✗ $title: ${error.message}")
            error != null
        }
        println("$name: ${tests.size - failed} passed, $failed failed")
    }
}

infix fun <T> T.shouldBe(expected: T) {
    if (this != expected) throw AssertionError("expected <$expected> but was <$this>")
}

inline fun <reified E : Throwable> shouldThrow(block: () -> Unit) {
    if (runCatching(block).exceptionOrNull() !is E) throw AssertionError("expected an exception")
}

fun main() {
    lateinit var list: MutableList<Int>
    Suite("lists").apply {
        beforeEach { list = mutableListOf(3, 1, 2) }
        test("sorts") { list.sort(); list shouldBe listOf(1, 2, 3) }
        test("sums") { list.sum() shouldBe 7 }
        test("empty first") { list.clear(); shouldThrow<NoSuchElementException> { list.first() } }
        test("bounds") { shouldThrow<IndexOutOfBoundsException> { list[5] } }
        test("later") { TODO("not written") }
    }.run()
}
