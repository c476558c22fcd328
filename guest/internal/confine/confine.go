// Package confine takes from a guest's process all that a script does not need.
package confine

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

// These are the functions behind runtime/debug, which would link fmt and os into every script.

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) int32

//go:linkname setMemoryLimit runtime/debug.setMemoryLimit
func setMemoryLimit(bytes int64) int64

//go:linkname setMaxStack runtime/debug.setMaxStack
func setMaxStack(bytes int) int

const (
	// gcPercent lets the heap grow to 16 MiB, or five times what is live, between collections. Under a small budget
	// the meter collects sooner.
	gcPercent = 400
	// softMargin and hardMargin leave room for Go's own memory.
	softMargin = 16 << 20
	hardMargin = 64 << 20
)

// StaticData is the address space that the link shape's own variables take. The kernel counts it, used or not.
var StaticData int64

// Enter sets the limits that stand behind a run's memory and stack budgets, and then gives up every system call
// that the platform lets it. It must be called from an init function, where Go stays on one thread.
func Enter(memory, stack int64) error {
	runtime.GOMAXPROCS(1)
	setGCPercent(gcPercent)
	setMemoryLimit(memory + memory/2 + softMargin)
	setMaxStack(int(stack))
	if err := limitResources(uint64(2*memory + hardMargin + StaticData)); err != nil {
		return err
	}
	return filterSystemCalls()
}

// stepError says which step of confinement the system refused.
type stepError struct {
	step  string
	cause error
}

func (e stepError) Error() string { return e.step + ": " + e.cause.Error() }
