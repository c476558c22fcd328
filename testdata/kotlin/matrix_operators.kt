class Matrix(val rows: Int, val cols: Int, init: (Int, Int) -> Double) {
    private val data = DoubleArray(rows * cols) { init(it / cols, it % cols) }

    constructor(vararg values: DoubleArray) : this(values.size, values[0].size, { r, c -> values[r][c] })

    operator fun get(r: Int, c: Int) = data[r * cols + c]
    operator fun plus(o: Matrix) = Matrix(rows, cols) { r, c -> this[r, c] + o[r, c] }
    operator fun times(k: Double) = Matrix(rows, cols) { r, c -> this[r, c] * k }
    operator fun times(o: Matrix): Matrix {
        require(cols == o.rows) { "Shape mismatch" }
        return Matrix(rows, o.cols) { r, c -> (0 until cols).sumOf { this[r, it] * o[it, c] } }
    }

    fun transposed() = Matrix(cols, rows) { r, c -> this[c, r] }
    override fun equals(other: Any?) = other is Matrix && cols == other.cols && data.contentEquals(other.data)
    override fun hashCode() = 31 * cols + data.contentHashCode()
    override fun toString() = data.toList().chunked(cols).joinToString("\n") { row -> row.joinToString(" ") { "%7.2f".format(it) } }
}

fun main() {
    val a = Matrix(doubleArrayOf(1.0, 2.0, 3.0), doubleArrayOf(4.0, 5.0, 6.0))
    val identity = Matrix(2, 2) { r, c -> if (r == c) 1.0 else 0.0 }
    println(a * a.transposed() + identity * 0.5)
    println(identity * a == a)
    println(runCatching { a * a }.exceptionOrNull()?.message)
}
