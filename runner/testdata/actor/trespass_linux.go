package main

import (
	"syscall"

	"github.com/effc/effc/guest"
)

// The filter answers every prctl with EINVAL, which tells an initialiser that it is in place.
var _, _, initialiserErrno = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_DUMPABLE, 0, 0)

// overmap gets memory as Go's runtime does, by replacing a reservation. It touches none of it.
func overmap(size uintptr) bool {
	const private, noFile = syscall.MAP_ANON | syscall.MAP_PRIVATE, ^uintptr(0)
	address, _, errno := syscall.RawSyscall6(syscall.SYS_MMAP, 0, size, syscall.PROT_NONE, private, noFile, 0)
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(syscall.SYS_MMAP, address, size, syscall.PROT_READ|syscall.PROT_WRITE, private|syscall.MAP_FIXED, noFile, 0)
		syscall.RawSyscall(syscall.SYS_MUNMAP, address, size, 0)
	}
	return errno == 0
}

// trespass makes a system call that the filter forbids. Each would be harmless if it were let through.
func trespass(name string) guest.Value {
	switch name {
	case "initialiser":
		return guest.Bool(initialiserErrno == syscall.EINVAL)
	case "open":
		syscall.Open(text, syscall.O_CREAT|syscall.O_WRONLY, 0o600)
	case "socket":
		syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	case "exec":
		syscall.Exec(text, nil, nil)
	case "fork":
		if child, _, _ := syscall.RawSyscall(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD), 0, 0); child == 0 {
			syscall.RawSyscall(syscall.SYS_EXIT, 0, 0, 0)
		}
	case "kill":
		syscall.Kill(syscall.Getppid(), 0)
	case "tgkill":
		syscall.Tgkill(syscall.Getppid(), syscall.Getppid(), 0)
	case "map code":
		syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_EXEC, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	case "raise limit":
		syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 1 << 40, Max: 1 << 40})
	case "map shared":
		syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_SHARED)
	case "map stack":
		syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_GROWSDOWN)
	case "poison":
		syscall.RawSyscall(syscall.SYS_MADVISE, 0, 0, 100)
	case "unshare":
		syscall.Unshare(0)
	case "raise priority":
		syscall.Setpriority(syscall.PRIO_PROCESS, 0, 19)
	case "overmap":
		return guest.Bool(overmap(uintptr(n)))
	case "other abi":
		syscall.RawSyscall(1<<30|syscall.SYS_GETPID, 0, 0, 0)
	}
	return guest.Unit()
}
