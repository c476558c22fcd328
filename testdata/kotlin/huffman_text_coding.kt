import java.util.PriorityQueue

sealed class Tree(val weight: Int, val label: String)
class Leaf(val char: Char, weight: Int) : Tree(weight, char.toString())
class Branch(val left: Tree, val right: Tree) : Tree(left.weight + right.weight, left.label + right.label)

fun Tree.codes(prefix: String = ""): Map<Char, String> = when (this) {
    is Leaf -> mapOf(char to prefix)
    is Branch -> left.codes(prefix + '0') + right.codes(prefix + '1')
}

fun main() {
    val text = "abracadabra alakazam"
    val heap = PriorityQueue(compareBy<Tree> { it.weight }.thenBy { it.label })
    text.groupingBy { it }.eachCount().mapTo(heap) { Leaf(it.key, it.value) }
    while (heap.size > 1) heap += Branch(heap.poll(), heap.poll())
    val root = heap.peek()
    val codes = root.codes()
    codes.toSortedMap().forEach { (c, bits) -> println("'$c' $bits") }

    val encoded = text.asIterable().joinToString("") { codes.getValue(it) }
    var node: Tree = root
    var decoded = ""
    for (bit in encoded) {
        val branch = node as Branch
        node = if (bit == '0') branch.left else branch.right
        if (node is Leaf) {
            decoded += node.char
            node = root
        }
    }
    println("${text.length * 8} -> ${encoded.length} bits, decoded: $decoded")
}
