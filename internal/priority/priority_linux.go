package priority

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// lower visits each thread, since Linux schedules those and not processes. A new thread takes after the one that
// started it, so it is enough to go on until a look finds none that is new.
func (s Standing) lower(pid int) error {
	own, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if err != nil {
		return os.NewSyscallError("getpriority", err)
	}
	// The system call gives 20 less the niceness.
	wanted := &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: int32(min(20-own+s.niceness(), nicest))}
	if inherited, err := unix.SchedGetAttr(0, 0); s.Class == Low {
		wanted.Policy = unix.SCHED_IDLE
	} else if err == nil && inherited.Policy == unix.SCHED_IDLE {
		return nil // the host is as low as can be
	}
	lowered := map[string]bool{}
	for known := -1; known < len(lowered); {
		known = len(lowered)
		threads, err := os.ReadDir("/proc/" + strconv.Itoa(pid) + "/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			if lowered[thread.Name()] {
				continue
			}
			lowered[thread.Name()] = true
			id, err := strconv.Atoi(thread.Name())
			if err == nil {
				err = unix.SchedSetAttr(id, wanted, 0)
			}
			if err != nil && !errors.Is(err, unix.ESRCH) {
				return os.NewSyscallError("sched_setattr", err)
			}
		}
	}
	return nil
}
