package runner

import (
	"fmt"
	"os/exec"
	"slices"

	"github.com/effc/effc/effects"
)

// Launcher starts the processes of scripts, on behalf of go-plugin's RunnerFunc, and may confine them further than
// they confine themselves. It must be safe for concurrent use.
type Launcher interface {
	// Confinement gives the level that its processes have, and a short line for each protection that it adds.
	// The evidence of every run records them.
	Confinement() (effects.Confinement, []string)
	// Start may change the command, and then starts it. The process must be the script's, or become it by exec.
	// A portable script listens on a socket in the directory, which is empty for a lean one. The Enclosure may be nil.
	// After an error, a process that has started is killed.
	Start(command *exec.Cmd, directory string) (Enclosure, error)
}

// Enclosure is what a Launcher keeps around one process.
type Enclosure interface {
	// Limit comes just before the script may start, and can stop it from doing so. It is given the most memory, in
	// bytes, that the process could need.
	Limit(memory int64) error
	// OutOfMemory reports whether the process, which has ended, was killed for passing that.
	OutOfMemory() bool
	// Close follows the end of the process.
	Close() error
}

// unenclosed is the Enclosure of a process that has none.
type unenclosed struct{}

func (unenclosed) Limit(int64) error { return nil }
func (unenclosed) OutOfMemory() bool { return false }
func (unenclosed) Close() error      { return nil }

// Plain gives the usual launcher, which needs no privileges and no set-up. On macOS it adds a sandbox profile, and on
// Windows a job object.
func Plain() Launcher { return plain{} }

// Confinement lists the protections that a launcher's processes have, one short line for each. A run that cannot have
// one of them does not start.
func Confinement(launcher Launcher) []string {
	level, added := launcher.Confinement()
	first := fmt.Sprintf("level %s: a new process for each run, without the host's environment, standard input or files", level)
	return slices.Concat([]string{first}, ownProtections(), added)
}

// CheckConfinement gives the error that a run which requires the level would end with.
func (s *Supply) CheckConfinement(required effects.Confinement) error {
	_, err := s.launcherFor(required)
	return err
}

// launcherFor fails unless the supply can give the level. One that was given no launcher takes the least that does.
func (s *Supply) launcherFor(required effects.Confinement) (Launcher, error) {
	launcher := s.launcher
	if launcher == nil {
		if launcher = Plain(); required >= effects.Namespaces {
			launcher = Namespaces{}
		}
	}
	if level, _ := launcher.Confinement(); level < required {
		message := fmt.Sprintf("the contract requires the confinement `%s`, and this host gives only `%s`; `effc doctor` shows what the machine offers",
			required, level)
		return nil, &Error{Status: Unverified, Message: message}
	}
	return launcher, nil
}

// Namespaces is a Launcher that gives each process user, mount, network, PID, IPC and UTS namespaces of its own. The
// process has no capabilities, and no directory but that of its own descriptors. It needs a Linux that lets users make
// namespaces, and starts nothing elsewhere.
type Namespaces struct {
	// Cgroup, if it is set, is a directory of cgroup v2 that has been delegated to this user, with the controllers cpu,
	// memory and pids, and that holds no process itself. Each process gets a group within it.
	Cgroup string
}
