import java.util.Optional
import java.util.TreeMap
import java.util.stream.Collectors

class Employee(val name: String, val department: String, val salary: Int)

class Directory(private val employees: List<Employee>) {
    fun find(name: String): Optional<Employee> = Optional.ofNullable(employees.find { it.name == name })

    fun earningOver(limit: Int): List<String> = employees.stream()
        .filter { it.salary > limit }
        .sorted(Comparator.comparing(Employee::name))
        .map { it.name }
        .collect(Collectors.toList())

    fun payroll(): Map<String, Int> {
        val totals = TreeMap<String, Int>()
        for (e in employees) totals.merge(e.department, e.salary) { a, b -> a + b }
        return totals
    }
}

fun main() {
    val directory = Directory(listOf(Employee("Tess", "R&D", 91000), Employee("Abe", "Sales", 64000), Employee("Moe", "R&D", 58000)))
    println(directory.earningOver(60000))
    for (entry in directory.payroll().entries) System.out.println(entry.key + ": " + entry.value)
    println(directory.find("Abe").map { it.department }.orElse("unknown"))
    println(directory.find("Zed").isPresent)
}
