data class Request(val method: String, val path: String, val user: String? = null)
data class Response(val status: Int, val body: String = "")

typealias Endpoint = (Request) -> Response
typealias Middleware = (Endpoint) -> Endpoint

class Router {
    private class Route(val method: String, val parts: List<String>, val action: (Map<String, String>) -> Response)
    private val routes = arrayListOf<Route>()

    fun on(method: String, pattern: String, action: (Map<String, String>) -> Response) {
        routes += Route(method, pattern.trim('/').split('/'), action)
    }

    fun handle(request: Request): Response {
        val parts = request.path.trim('/').split('/')
        for (route in routes.filter { it.method == request.method && it.parts.size == parts.size }) {
            val (params, fixed) = (route.parts zip parts).partition { it.first.startsWith(":") }
            if (fixed.all { (a, b) -> a == b }) return route.action(params.toMap().mapKeys { it.key.drop(1) })
        }
        return Response(404)
    }
}

fun main() {
    val router = Router().apply {
        on("GET", "/users/:id") { Response(200, "user ${it["id"]}") }
        on("DELETE", "/posts/:slug") { Response(204) }
    }
    val logging: Middleware = { next -> { req -> next(req).also { println("${req.method} ${req.path} -> $it") } } }
    val auth: Middleware = { next -> { req -> if (req.method != "GET" && req.user == null) Response(401) else next(req) } }
    val app = listOf(logging, auth).foldRight<Middleware, Endpoint>(router::handle) { layer, next -> layer(next) }
    app(Request("GET", "/users/42"))
    app(Request("DELETE", "/posts/hello"))
    app(Request("DELETE", "/posts/hello", user = "root"))
    app(Request("GET", "/nowhere"))
}
