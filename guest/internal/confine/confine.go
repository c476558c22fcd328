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

// FreeMemory collects, and gives the free pages back to the system.
//
//go:linkname FreeMemory runtime/debug.freeOSMemory
func FreeMemory()

const (
	// gcPercent lets the heap grow to 16 MiB, or five times what is live, between collections. Under a small budget
	// the meter collects sooner.
	gcPercent = 400
	// softMargin leaves room for Go's own memory.
	softMargin = 16 << 20
)

var (
	sealed    bool
	sealFault error
)

// Seal gives up every system call that the platform lets it, and Enter reports a failure. A lean guest calls it before
// its handshake, so that one from a pool has that behind it. It can then set no limit on its memory, and its host does.
// It must be called from an init function, where Go stays on one thread.
func Seal() {
	sealed = true
	runtime.GOMAXPROCS(1)
	setGCPercent(gcPercent)
	if sealFault = limitResources(); sealFault == nil {
		sealFault = filterSystemCalls()
	}
}

// Enter sets the limits that stand behind a run's memory and stack budgets, and seals the process if it is not yet.
func Enter(memory, stack int64) error {
	setMemoryLimit(memory + memory/2 + softMargin)
	setMaxStack(int(stack))
	if !sealed {
		// A portable guest may have been started by any go-plugin host.
		if err := limitMemory(memory); err != nil {
			return err
		}
		Seal()
	}
	return sealFault
}

// stepError says which step of confinement the system refused.
type stepError struct {
	step  string
	cause error
}

func (e stepError) Error() string { return e.step + ": " + e.cause.Error() }
