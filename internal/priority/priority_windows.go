package priority

import (
	"errors"

	"golang.org/x/sys/windows"
)

func (c Class) lower(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_INFORMATION, false, uint32(pid))
	if err != nil {
		return err
	}
	class := uint32(windows.BELOW_NORMAL_PRIORITY_CLASS)
	if niceness[c] == nicest {
		class = windows.IDLE_PRIORITY_CLASS
	}
	return errors.Join(windows.SetPriorityClass(process, class), windows.CloseHandle(process))
}
