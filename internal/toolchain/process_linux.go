package toolchain

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startLimited starts a tool that dies with this process, and whose own children are killed when it is cancelled.
func startLimited(tool *exec.Cmd, memory int64) error {
	tool.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	tool.Cancel = func() error { return syscall.Kill(-tool.Process.Pid, syscall.SIGKILL) }
	if err := tool.Start(); err != nil {
		return err
	}
	if memory > 0 {
		// This fails if the tool has ended already, or has inherited a lower limit.
		_ = unix.Prlimit(tool.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: uint64(memory), Max: uint64(memory)}, nil)
	}
	return nil
}
