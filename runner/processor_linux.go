package runner

import (
	"time"

	"golang.org/x/sys/unix"
)

// processorTime is what all threads of a process have used.
func processorTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // the kernel's encoding of what clock_getcpuclockid(3) gives
	var used unix.Timespec
	err := unix.ClockGettime(^int32(pid)<<3|schedulerClock, &used)
	return time.Duration(used.Nano()), err
}
