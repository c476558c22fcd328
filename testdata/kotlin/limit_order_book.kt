import java.util.Collections
import java.util.LinkedList
import java.util.TreeMap

enum class Side { BUY, SELL }
class Order(val trader: String, val side: Side, val price: Int, var qty: Int)

class Book {
    private val bids = TreeMap<Int, LinkedList<Order>>(Collections.reverseOrder())
    private val asks = TreeMap<Int, LinkedList<Order>>()

    fun submit(order: Order) {
        val (own, other) = if (order.side == Side.BUY) bids to asks else asks to bids
        while (order.qty > 0) {
            val (price, level) = other.firstEntry() ?: break
            if (if (order.side == Side.BUY) price > order.price else price < order.price) break
            val resting = level.peekFirst()
            val qty = minOf(order.qty, resting.qty)
            println("TRADE $qty @ $price ${order.trader}/${resting.trader}")
            order.qty -= qty
            resting.qty -= qty
            if (resting.qty == 0) level.pollFirst()
            if (level.isEmpty()) other.pollFirstEntry()
        }
        if (order.qty > 0) own.computeIfAbsent(order.price) { LinkedList() }.add(order)
    }

    fun depth() = listOf(bids, asks).map { side -> side.mapValues { (_, orders) -> orders.sumOf { it.qty } } }
}

fun main() {
    val book = Book()
    "a SELL 101 50;b SELL 102 30;c BUY 99 40;d BUY 102 60;e BUY 100 5;f SELL 99 20".split(";").forEach {
        val (trader, side, price, qty) = it.split(" ")
        book.submit(Order(trader, Side.valueOf(side), price.toInt(), qty.toInt()))
    }
    val (bids, asks) = book.depth()
    println("Bids $bids\nAsks $asks")
}
