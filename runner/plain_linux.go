package runner

import (
	"os"
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/effc/effc/effects"
)

// filtered says that the guest's runtime has a system call filter for this processor.
const filtered = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

type plain struct{}

func (plain) Confinement() (effects.Confinement, []string) {
	if !filtered {
		return effects.OwnProcess, nil
	}
	return effects.Sandbox, nil
}

func (plain) Start(command *exec.Cmd, _ string) (Enclosure, error) { return nil, command.Start() }

// ownProtections are those that hold under any launcher.
func ownProtections() []string {
	filter := "a seccomp allow list: no files, sockets, new processes or signals to others"
	if !filtered {
		filter = "no system call filter on this platform"
	}
	return []string{
		"the binary is executed from sealed memory", "the kernel kills the process when its host dies",
		"a kernel limit on memory, and no core dumps", filter,
	}
}

// limitMemory keeps a lower limit that the host itself is under.
func limitMemory(pid int, data, space uint64) error {
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: data, unix.RLIMIT_AS: space} {
		var own unix.Rlimit
		err := unix.Getrlimit(resource, &own)
		if most = min(most, own.Max); err == nil {
			err = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil)
		}
		if err != nil {
			return os.NewSyscallError("prlimit", err)
		}
	}
	return nil
}
