class RingBuffer<T>(private val capacity: Int) : AbstractList<T>() {
    private val slots = arrayOfNulls<Any>(capacity)
    private var head = 0
    override var size = 0
        private set

    fun push(item: T) {
        slots[(head + size) % capacity] = item
        if (size < capacity) size++ else head = (head + 1) % capacity
    }

    @Suppress("UNCHECKED_CAST")
    override fun get(index: Int): T {
        if (index !in 0 until size) throw IndexOutOfBoundsException("Index $index, size $size")
        return slots[(head + index) % capacity] as T
    }
}

fun main() {
    val recent = RingBuffer<Int>(4)
    for (reading in listOf(20, 21, 23, 22, 48, 24, 23)) {
        val spike = recent.isNotEmpty() && reading > recent.average() * 1.5
        recent.push(reading)
        println("$recent range=${recent.max() - recent.min()}${if (spike) " SPIKE" else ""}")
    }
    println(runCatching { recent[4] }.exceptionOrNull()?.message)
}
