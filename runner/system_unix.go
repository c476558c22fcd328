//go:build unix

package runner

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxSocketParent leaves room for go-plugin's two random names in the 104 bytes of a socket's path.
const maxSocketParent = 60

// socketParent is where go-plugin makes a guest's private directory.
func socketParent() string {
	directory := os.TempDir()
	if len(directory) > maxSocketParent || !filepath.IsAbs(directory) || unix.Access(directory, unix.W_OK) != nil {
		return "/tmp"
	}
	return directory
}

// mayDial accepts only a socket in the guest's private directory.
func mayDial(network, address, directory string) bool {
	if network != "unix" || address != filepath.Join(directory, filepath.Base(address)) {
		return false
	}
	info, err := os.Lstat(address)
	return err == nil && info.Mode().Type() == os.ModeSocket
}

// socketPair's ends block, which spares each call a trip through Go's poller.
func socketPair() (host, guest *os.File, err error) {
	// Not every system can make a socket close-on-exec in one step, so no process may start in between.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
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
