class Env(private val parent: Env? = null, val vars: MutableMap<String, Any> = HashMap()) {
    fun lookup(name: String): Any = vars[name] ?: parent?.lookup(name) ?: throw NoSuchElementException("unbound: $name")
}

class Procedure(val call: (List<Any>) -> Any)

fun read(tokens: ArrayDeque<String>): Any {
    val token = tokens.removeFirst()
    if (token != "(") return token.toLongOrNull() ?: token
    val list = mutableListOf<Any>()
    while (tokens.first() != ")") list.add(read(tokens))
    tokens.removeFirst()
    return list
}

fun eval(x: Any?, env: Env): Any = when (x) {
    is String -> env.lookup(x)
    is List<*> -> when (x.first()) {
        "if" -> eval(if (eval(x[1], env) == true) x[2] else x[3], env)
        "define" -> (x[1] as String).also { env.vars[it] = eval(x[2], env) }
        "lambda" -> Procedure { args ->
            val names = (x[1] as List<*>).map { it.toString() }
            eval(x[2], Env(env, names.zip(args).toMap().toMutableMap()))
        }
        else -> (eval(x[0], env) as Procedure).call(x.drop(1).map { eval(it, env) })
    }
    else -> x!!
}

fun main() {
    val env = Env()
    val ops = mapOf<String, (Long, Long) -> Long>("+" to Long::plus, "-" to Long::minus, "*" to Long::times)
    ops.forEach { (name, op) -> env.vars[name] = Procedure { args -> args.map { it as Long }.reduce(op) } }
    env.vars["<"] = Procedure { (a, b) -> (a as Long) < (b as Long) }
    listOf("(define fib (lambda (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))", "(fib 15)", "(* 2 3 7)", "(foo 1)").forEach { src ->
        val tokens = Regex("[()]|[^\\s()]+").findAll(src).mapTo(ArrayDeque()) { it.value }
        println(try { eval(read(tokens), env) } catch (e: NoSuchElementException) { e.message })
    }
}
