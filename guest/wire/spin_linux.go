package wire

import (
	"syscall"
	"unsafe"
)

// readable also holds if the file has ended or cannot be polled, which the read then finds out.
func readable(file uintptr) bool {
	const pollIn = 1
	request := struct {
		file             int32
		events, happened int16
	}{file: int32(file), events: pollIn}
	var now syscall.Timespec
	ready, _, _ := syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&now)), 0, 0, 0)
	return ready != 0
}
