class Node<K>(val key: K) {
    var left: Node<K>? = null
    var right: Node<K>? = null
    var height = 1
}

val Node<*>?.h: Int get() = this?.height ?: 0
val Node<*>.balance: Int get() = left.h - right.h

fun <K> Node<K>.refresh() = apply { height = 1 + maxOf(left.h, right.h) }
fun <K> Node<K>.rotateRight(): Node<K> = left!!.also { left = it.right; it.right = refresh() }.refresh()
fun <K> Node<K>.rotateLeft(): Node<K> = right!!.also { right = it.left; it.left = refresh() }.refresh()

fun <K> insert(node: Node<K>?, key: K): Node<K> where K : Comparable<K> {
    node ?: return Node(key)
    if (key < node.key) node.left = insert(node.left, key) else node.right = insert(node.right, key)
    node.refresh()
    if (node.balance > 1) {
        if (node.left!!.balance < 0) node.left = node.left?.rotateLeft()
        return node.rotateRight()
    }
    if (node.balance < -1) {
        if (node.right!!.balance > 0) node.right = node.right?.rotateRight()
        return node.rotateLeft()
    }
    return node
}

fun main() {
    var root: Node<Char>? = null
    for (c in "ABCDKJIHEFG") root = insert(root, c)
    var level = listOfNotNull(root)
    while (level.isNotEmpty()) {
        println(level.joinToString(" ") { "${it.key}(${it.balance})" })
        level = level.flatMap { listOfNotNull(it.left, it.right) }
    }
}
