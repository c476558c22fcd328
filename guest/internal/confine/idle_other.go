//go:build !linux

package confine

// Idle reports false: only Linux has a class in which a process needs to yield.
func Idle() bool { return false }

// Yield does nothing.
func Yield() {}
