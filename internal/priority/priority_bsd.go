//go:build unix && !linux

package priority

import (
	"os"

	"golang.org/x/sys/unix"
)

func (s Standing) lower(pid int) error {
	own, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if err != nil {
		return os.NewSyscallError("getpriority", err)
	}
	return os.NewSyscallError("setpriority", unix.Setpriority(unix.PRIO_PROCESS, pid, min(own+s.niceness(), nicest)))
}
