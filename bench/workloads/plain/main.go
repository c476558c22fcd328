// Plain does each workload in ordinary Go, natively or as WebAssembly.
//
//	plain WORKLOAD SIZE
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
)

var workloads = map[string]func(n int) string{
	"records": records, "text": text, "maps": tables, "json": encoding, "regex": regexes, "recursion": recursion,
	"numeric": numeric, "closures": closures, "exceptions": exceptions, "calls": calls, "blobs": blobs,
}

func main() {
	if len(os.Args) != 3 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: plain WORKLOAD SIZE")
	}
	fmt.Print(workloads[os.Args[1]](must(strconv.Atoi(os.Args[2]))))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
