package confine

import "syscall"

// Idle reports whether the host has put the process in the kernel's lowest class.
func Idle() bool {
	const schedIdle = 5
	policy, _, errno := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, 0, 0, 0)
	return errno == 0 && policy == schedIdle
}

// Yield lets the kernel choose again who is to run.
func Yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
