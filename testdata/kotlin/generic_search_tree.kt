class SearchTree<T : Comparable<T>> : Iterable<T> {
    private inner class Node(val value: T, var left: Node? = null, var right: Node? = null)

    private var root: Node? = null
    val height: Int get() = heightOf(root)

    fun add(value: T) {
        root = insert(root, value)
    }

    private fun insert(node: Node?, value: T): Node {
        if (node == null) return Node(value)
        if (value < node.value) node.left = insert(node.left, value)
        else if (value > node.value) node.right = insert(node.right, value)
        return node
    }

    private fun heightOf(node: Node?): Int = node?.run { 1 + maxOf(heightOf(left), heightOf(right)) } ?: 0

    private fun walk(node: Node?): Sequence<T> = sequence {
        if (node != null) {
            yieldAll(walk(node.left))
            yield(node.value)
            yieldAll(walk(node.right))
        }
    }

    override fun iterator() = walk(root).iterator()
}

fun <T : Comparable<T>> treeOf(vararg items: T) = SearchTree<T>().apply { items.forEach(::add) }

fun main() {
    val numbers = treeOf(50, 30, 70, 20, 40, 60, 80, 30, 65)
    println("${numbers.toList()} height=${numbers.height} sum=${numbers.sum()}")
    println(numbers.firstOrNull { it > 60 })
    println(treeOf("pear", "apple", "fig").joinToString { it.replaceFirstChar(Char::uppercase) })
}
