sealed interface State {
    data object Idle : State
    data class Credit(val cents: Int) : State
}

sealed interface Input {
    data class Coin(val cents: Int) : Input
    data class Select(val item: String) : Input
    data object Refund : Input
}

val prices = mapOf("cola" to 125, "gum" to 40)

fun change(cents: Int): Map<Int, Int> = buildMap {
    var left = cents
    for (coin in intArrayOf(100, 25, 10, 5)) {
        if (left >= coin) put(coin, left / coin)
        left %= coin
    }
}

fun transition(state: State, input: Input): Pair<State, String> {
    val credit = (state as? State.Credit)?.cents ?: 0
    return when (input) {
        is Input.Coin -> State.Credit(credit + input.cents) to "accepted"
        Input.Refund -> State.Idle to "refund ${change(credit)}"
        is Input.Select -> when (val price = prices[input.item]) {
            null -> state to "unknown item"
            in 0..credit -> State.Idle to "vend ${input.item}, change ${change(credit - price)}"
            else -> state to "need ${price - credit} more"
        }
    }
}

fun main() {
    var state: State = State.Idle
    for (input in listOf(Input.Coin(100), Input.Select("cola"), Input.Select("tea"), Input.Select("gum"), Input.Coin(25), Input.Refund)) {
        val (next, message) = transition(state, input)
        println("$state + $input: $message")
        state = next
    }
}
