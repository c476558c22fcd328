// Fib is scripts/fib.effc in Go, without fuel or overflow checks.
package main

import (
	"os"
	"strconv"
)

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	times, _ := strconv.Atoi(os.Args[2])
	sum := 0
	for range times {
		sum += fib(n)
	}
	_, _ = os.Stdout.WriteString(strconv.Itoa(sum))
}
