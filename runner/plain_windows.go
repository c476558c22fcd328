package runner

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/effc/effc/effects"
)

const (
	jobLimits = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	desktopLimits = windows.JOB_OBJECT_UILIMIT_DESKTOP | windows.JOB_OBJECT_UILIMIT_DISPLAYSETTINGS |
		windows.JOB_OBJECT_UILIMIT_EXITWINDOWS | windows.JOB_OBJECT_UILIMIT_GLOBALATOMS | windows.JOB_OBJECT_UILIMIT_HANDLES |
		windows.JOB_OBJECT_UILIMIT_READCLIPBOARD | windows.JOB_OBJECT_UILIMIT_SYSTEMPARAMETERS | windows.JOB_OBJECT_UILIMIT_WRITECLIPBOARD
)

type plain struct{}

func (plain) Confinement() (effects.Confinement, []string) {
	return effects.OwnProcess, []string{
		"a job object: a limit on memory, no new processes, no desktop, and death with the host",
		"nothing but the verifier keeps the script from files and the network",
	}
}

// Start puts the process in its job only once it runs. That is soon enough, since it waits for the start frame.
func (plain) Start(command *exec.Cmd, _ string) (Enclosure, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object: %w", err)
	}
	j := job(handle)
	err = errors.Join(j.setLimits(0, 0),
		setInformation(j, windows.JobObjectBasicUIRestrictions, &windows.JOBOBJECT_BASIC_UI_RESTRICTIONS{UIRestrictionsClass: desktopLimits}))
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		err = j.assign(command.Process.Pid)
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// job is a job object. The host holds its only handle, so its process dies with the host.
type job windows.Handle

func setInformation[T any](j job, class uint32, information *T) error {
	var pinned runtime.Pinner // the call takes the address as a number
	pinned.Pin(information)
	defer pinned.Unpin()
	_, err := windows.SetInformationJobObject(windows.Handle(j), class, uintptr(unsafe.Pointer(information)), uint32(unsafe.Sizeof(*information)))
	return err
}

func (j job) setLimits(flags uint32, memory uintptr) error {
	return setInformation(j, windows.JobObjectExtendedLimitInformation, &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{
		BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{LimitFlags: jobLimits | flags, ActiveProcessLimit: 1},
		ProcessMemoryLimit:    memory,
	})
}

func (j job) assign(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(windows.AssignProcessToJobObject(windows.Handle(j), process), windows.CloseHandle(process))
}

func (j job) Limit(memory int64) error {
	return j.setLimits(windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY, uintptr(min(memory, math.MaxInt)))
}

// OutOfMemory is false, since the limit kills nothing: it refuses the memory, and Go's runtime reports that.
func (job) OutOfMemory() bool { return false }

func (j job) Close() error { return windows.CloseHandle(windows.Handle(j)) }
