//go:build unix

package runner

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxSocketParent leaves room for three random names in the 104 bytes of a socket's path.
const maxSocketParent = 40

// socketParent is where go-plugin makes a guest's private directory. On a disk that takes a tenth of a start.
func socketParent() string {
	for _, directory := range []string{os.Getenv("TMPDIR"), "/dev/shm"} {
		if len(directory) <= maxSocketParent && filepath.IsAbs(directory) && unix.Access(directory, unix.W_OK) == nil {
			return directory
		}
	}
	return "/tmp"
}

// mayDial accepts only a socket in the guest's private directory.
func mayDial(network, address, directory string) bool {
	if network != "unix" || address != filepath.Join(directory, filepath.Base(address)) {
		return false
	}
	info, err := os.Lstat(address)
	return err == nil && info.Mode().Type() == os.ModeSocket
}

// blockingPipe stays out of Go's poller, which would cost each call a switch of threads.
func blockingPipe() (reader, writer *os.File, err error) {
	// Not every system can make a pipe close-on-exec in one step, so no process may start in between.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "channel"), os.NewFile(uintptr(ends[1]), "channel"), nil
}

func killedByFilter(state *os.ProcessState) bool {
	if state == nil {
		return false
	}
	status, ok := state.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && status.Signal() == syscall.SIGSYS
}
