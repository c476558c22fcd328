//go:build linux || darwin

package confine

import (
	"runtime"
	"syscall"
	"unsafe"

	"github.com/effc/effc/guest/wire"
)

var parent = syscall.Getppid()

// Orphaned reports whether the process that started this one has ended.
func Orphaned() bool { return syscall.Getppid() != parent }

// mostFiles bounds the pollers that the filter lets a process make, whose memory no other limit counts.
const mostFiles = 64

func limitResources() error {
	if runtime.GOOS != "linux" {
		return lowerLimit(syscall.RLIMIT_CORE, 0)
	}
	// Linux pipes a core dump to its collector whatever the limit is, unless it is 1, which no dump fits in.
	if err := lowerLimit(syscall.RLIMIT_CORE, 1); err != nil {
		return err
	}
	return lowerLimit(syscall.RLIMIT_NOFILE, mostFiles)
}

func limitMemory(memory int64) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	data, space := wire.KernelLimits(memory, true)
	if err := lowerLimit(syscall.RLIMIT_AS, space); err != nil {
		return err
	}
	return lowerLimit(syscall.RLIMIT_DATA, data)
}

func lowerLimit(resource int, to uint64) error {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(resource, &limit)
	if err == nil {
		to = min(to, limit.Max)
		err = syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: to})
	}
	if err != nil {
		return stepError{"setrlimit", err}
	}
	return nil
}

// MapSpool maps the inherited spool and closes its file. It returns nil if there is none.
func MapSpool() *wire.Spool {
	memory, err := syscall.Mmap(wire.SpoolFile, 0, wire.SpoolSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	_ = syscall.Close(wire.SpoolFile)
	return (*wire.Spool)(unsafe.Pointer(&memory[0]))
}

// CloseInherited closes the files from first on that the host left open by accident. Go opens its own with
// close-on-exec, which no inherited file has.
func CloseInherited(first int) {
	directory := -1
	// In namespaces, the root is the directory of descriptors.
	for _, path := range [...]string{"/dev/fd", "/proc/self/fd", "/"} {
		if directory < 0 {
			directory, _ = syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		}
	}
	var names []string
	var buffer [1024]byte
	for {
		n, _ := syscall.ReadDirent(directory, buffer[:])
		if n <= 0 {
			break
		}
		_, _, names = syscall.ParseDirent(buffer[:n], -1, names)
	}
	_ = syscall.Close(directory)
	for _, name := range names {
		file := 0
		for _, digit := range name {
			file = file*10 + int(digit-'0')
		}
		flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(file), syscall.F_GETFD, 0)
		if file >= first && errno == 0 && flags&syscall.FD_CLOEXEC == 0 {
			_ = syscall.Close(file)
		}
	}
}

// CloseFrom closes every file from first on. It is the quick form of CloseInherited, for a process that has opened
// nothing it needs.
func CloseFrom(first int) {
	const sysCloseRange = 436
	if runtime.GOOS == "linux" {
		if _, _, errno := syscall.RawSyscall(sysCloseRange, uintptr(first), 1<<31-1, 0); errno == 0 {
			return
		}
	}
	CloseInherited(first)
}
