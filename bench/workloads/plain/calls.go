package main

import (
	"strconv"
	"strings"
)

func calls(n int) string {
	value := 1
	for range n {
		value = int(hostNext(int64(value)))
	}
	return strconv.Itoa(value)
}

func blobs(n int) string {
	sent, total := strings.Repeat("0123456789", n/10), 0
	for range 3 {
		total += len(hostEcho(sent))
	}
	return strconv.Itoa(total)
}
