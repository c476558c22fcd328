// Package census counts what this process holds, for the tests and benchmarks that look for leaks. It needs Linux.
package census

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// Counts is what a process holds at one moment.
type Counts struct{ Processes, Descriptors, Goroutines, Files int }

// Take counts the process's children, descriptors and goroutines, and the files under a temporary directory.
func Take(temporary string) (Counts, error) {
	c := Counts{Processes: len(Children(os.Getpid())), Goroutines: runtime.NumGoroutine(), Files: -1}
	open, openErr := os.ReadDir("/proc/self/fd")
	c.Descriptors = len(open)
	walkErr := filepath.WalkDir(temporary, func(string, fs.DirEntry, error) error { c.Files++; return nil })
	return c, errors.Join(openErr, walkErr)
}

// Children gives the ids of a process's children, with those that it has not reaped.
func Children(parent int) (children []int) {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status") // only a bad pattern is an error
	for _, path := range statuses {
		status, _ := os.ReadFile(path) // other processes come and go
		pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if err == nil && strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			children = append(children, pid)
		}
	}
	return children
}

// Within reports whether no count is above the other's.
func (c Counts) Within(other Counts) bool {
	return c.Processes <= other.Processes && c.Descriptors <= other.Descriptors && c.Goroutines <= other.Goroutines && c.Files <= other.Files
}

// Settle waits until the counts are within the goal, or for a minute, and gives them as they then are.
func Settle(temporary string, goal Counts) (Counts, error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if now, err := Take(temporary); err != nil || now.Within(goal) || time.Now().After(deadline) {
			return now, err
		}
	}
}

// Heap gives the bytes that are live. It collects twice, since a sync.Pool outlasts one collection.
func Heap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
