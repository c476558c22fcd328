//go:build amd64 || arm64

package confine

import (
	"syscall"
	"unsafe"

	"github.com/effc/effc/guest/wire"
)

// allowed lists the system calls that Go's runtime and the channel need, whatever their arguments. None of them names a file, an
// address or another process.
var allowed = [...]uint32{
	syscall.SYS_READ, syscall.SYS_WRITE, syscall.SYS_PPOLL, syscall.SYS_CLOSE,
	syscall.SYS_FUTEX, syscall.SYS_NANOSLEEP, syscall.SYS_SCHED_YIELD, syscall.SYS_CLOCK_GETTIME,
	syscall.SYS_MUNMAP,
	syscall.SYS_EPOLL_CREATE1, syscall.SYS_EPOLL_CTL, syscall.SYS_EPOLL_PWAIT, syscall.SYS_EVENTFD2,
	syscall.SYS_RT_SIGACTION, syscall.SYS_RT_SIGPROCMASK, syscall.SYS_RT_SIGRETURN, syscall.SYS_SIGALTSTACK,
	syscall.SYS_RESTART_SYSCALL, syscall.SYS_GETPID, syscall.SYS_GETPPID, syscall.SYS_GETTID,
	syscall.SYS_EXIT, syscall.SYS_EXIT_GROUP,
}

// threadFlags are the flags with which Go starts a thread.
const threadFlags = syscall.CLONE_VM | syscall.CLONE_FS | syscall.CLONE_FILES | syscall.CLONE_SIGHAND |
	syscall.CLONE_SYSVSEM | syscall.CLONE_THREAD | archCloneFlags

// mapFlags are those with which Go maps memory. A mapping that is shared, or grows down, would not count as data.
const mapFlags = syscall.MAP_PRIVATE | syscall.MAP_ANONYMOUS | syscall.MAP_FIXED

// firstPoison starts the advice with which a privileged process can take memory away from the whole machine.
const firstPoison = 100

// From linux/seccomp.h and linux/prctl.h.
const (
	verdictKill  = 0x80000000 // the whole process
	verdictErrno = 0x00050000
	verdictAllow = 0x7fff0000

	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16

	setModeFilter = 1
	allThreads    = 1
	setNoNewPrivs = 38
)

type filter []syscall.SockFilter

func (f filter) load(offset uint32) filter {
	return append(f, syscall.SockFilter{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, K: offset})
}

// skip passes over yes or no instructions, by the outcome of a test of the loaded word.
func (f filter) skip(test uint16, operand uint32, yes, no int) filter {
	return append(f, syscall.SockFilter{Code: syscall.BPF_JMP | test, K: operand, Jt: uint8(yes), Jf: uint8(no)})
}

func (f filter) give(verdict uint32) filter {
	return append(f, syscall.SockFilter{Code: syscall.BPF_RET, K: verdict})
}

// judge decides one call by a test of an argument's low half, which is all that the kernel reads of these.
func (f filter) judge(call, argument uint32, test uint16, operand, yes, no uint32) filter {
	return f.skip(syscall.BPF_JEQ, call, 0, 4).load(offsetArgs+8*argument).skip(test, operand, 0, 1).give(yes).give(no)
}

func allowList(self uint32) filter {
	// A filter that looks at an argument first spares each start the kernel's trial of every call number, which takes
	// longer than a script's calls gain by it.
	f := make(filter, 0, 64).load(offsetArgs)
	f = f.load(offsetArch).skip(syscall.BPF_JEQ, auditArch, 1, 0).give(verdictKill).load(offsetNumber)
	for i, call := range allowed {
		f = f.skip(syscall.BPF_JEQ, call, len(allowed)-1-i, (i+1)/len(allowed))
	}
	f = f.give(verdictAllow)
	f = f.skip(syscall.BPF_JEQ, syscall.SYS_MMAP, 0, 6).
		load(offsetArgs+8*2).skip(syscall.BPF_JSET, syscall.PROT_EXEC, 2, 0).
		load(offsetArgs+8*3).skip(syscall.BPF_JSET, ^uint32(mapFlags), 0, 1).give(verdictKill).give(verdictAllow)
	f = f.judge(syscall.SYS_MADVISE, 2, syscall.BPF_JGE, firstPoison, verdictKill, verdictAllow)
	f = f.judge(syscall.SYS_CLONE, 0, syscall.BPF_JEQ, threadFlags, verdictAllow, verdictKill)
	f = f.judge(syscall.SYS_TGKILL, 0, syscall.BPF_JEQ, self, verdictAllow, verdictKill)
	f = f.judge(syscall.SYS_SCHED_GETSCHEDULER, 0, syscall.BPF_JEQ, 0, verdictAllow, verdictKill)
	// Go names its mappings with prctl until the kernel says that it cannot.
	f = f.skip(syscall.BPF_JEQ, syscall.SYS_PRCTL, 0, 1).give(verdictErrno | uint32(syscall.EINVAL))
	return f.give(verdictKill)
}

func filterSystemCalls() error {
	// Started from memory, the process would be listed by the number of a file.
	name := []byte(wire.ProcessName + "\x00")
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0); errno != 0 {
		return stepError{"no_new_privs", errno}
	}
	list := allowList(uint32(syscall.Getpid()))
	program := syscall.SockFprog{Len: uint16(len(list)), Filter: &list[0]}
	unsynced, _, errno := syscall.RawSyscall(sysSeccomp, setModeFilter, allThreads, uintptr(unsafe.Pointer(&program)))
	if errno == 0 && unsynced != 0 {
		errno = syscall.ESRCH
	}
	if errno != 0 {
		return stepError{"seccomp", errno}
	}
	return nil
}
