import java.util.Locale
import java.util.Base64
import java.security.MessageDigest
import java.net.URLEncoder
import java.net.URLDecoder

fun attempt(block: () -> Any?) = try {
    println(block())
} catch (e: Exception) {
    println("failed: ${e.message}")
}

fun main() {
    println("%5d|%-5d|%05d|%+d|%,d|%(d|% d".format(42, 42, -42, 42, 1234567, -42, 42))
    println("%.2f|%8.3f|%-8.1f|%08.2f|%,.2f|%+.0f|%f".format(1.005, 3.14159, 2.25, -3.5, 1234567.891, 2.5, 0.1))
    println("%.2f|%.0f|%.1f|%.2f|%.3f".format(0.004, 0.5, 99.95, -0.001, Double.NaN))
    println("%e|%.2E|%g|%.3g".format(12345.678, 0.00012, 12345.678, 0.00001234))
    println("%s|%10s|%-10s|%.3s|%S|%s|%s".format("é", "right", "left", "truncate", "up", null, listOf(1, 2)))
    println("%x|%X|%#x|%o|%04x|%x|%c|%b|%b|%%|%n".format(255, 255, 255, 8, 10, -1, 'z', true, null))
    println("%2\$s %1\$s %<s".format("a", "b"))
    println(String.format("%6.2f%%", 12.345) + String.format(Locale.US, " %,d", 1000000L) + "%.1f".format(Locale.ROOT, 0.25))
    attempt { "%d".format(1.5) }
    attempt { "%.2f".format(1) }
    attempt { "%s %s".format("one") }
    attempt { "%q".format(1) }
    attempt { "100%".format() }

    val bytes = "né?>".toByteArray()
    println(bytes.toList())
    println(listOf(String(bytes), bytes.decodeToString(), bytes.toString(Charsets.UTF_8), bytes.joinToString("") { "%02x".format(it) }, bytes.toHexString()))
    println(listOf(Base64.getEncoder().encodeToString(bytes), Base64.getUrlEncoder().withoutPadding().encodeToString(bytes), String(Base64.getDecoder().decode("aGk="))))
    println(MessageDigest.getInstance("SHA-256").digest("abc".toByteArray()).joinToString("") { "%02x".format(it) })
    println(URLEncoder.encode("a b&c=é*~", "UTF-8") + " " + URLDecoder.decode("a+b%26%C3%A9!", "UTF-8"))
}
