//go:build !linux

package wire

// readable never holds back a read here.
func readable(uintptr) bool { return true }
