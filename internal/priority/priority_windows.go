package priority

import (
	"errors"

	"golang.org/x/sys/windows"
)

func (s Standing) lower(pid int) error {
	if s.Class == High {
		return nil // Windows has no step so small
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_INFORMATION, false, uint32(pid))
	if err != nil {
		return err
	}
	class := uint32(windows.BELOW_NORMAL_PRIORITY_CLASS)
	if s.Class == Low {
		class = windows.IDLE_PRIORITY_CLASS
	}
	return errors.Join(windows.SetPriorityClass(process, class), windows.CloseHandle(process))
}
