// Package peer is what the hosts of the embedded interpreters share. Each is a program of its own, so that none pays
// for another's start.
package peer

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
)

// Main runs the workload in the file of the first argument at the size in the last, and prints its answer.
func Main(run func(path string, source []byte, size int) (string, error)) {
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("give a file and a size")
	}
	answer, err := load(flag.Arg(0), flag.Arg(flag.NArg()-1), run)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(answer)
}

func load(path, digits string, run func(string, []byte, int) (string, error)) (string, error) {
	size, err := strconv.Atoi(digits)
	if err != nil {
		return "", err
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return run(path, source, size)
}

// Next is the host's side of a small call.
func Next(value int64) int64 { return value * 48271 % 2147483647 }
