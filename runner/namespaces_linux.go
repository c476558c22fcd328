package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/hashicorp/go-plugin"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/priority"
)

// A new mount namespace starts as a copy of the host's, and Go can mount nothing between fork and exec. It can change
// the root, though, and one directory holds the sealed binary and nothing else of the host's: that of the child's own
// descriptors. The child is not root in its user namespace, so exec takes away the capability to leave.

const (
	newNamespaces = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID |
		syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS
	nobody = 65534
)

// Confinement implements Launcher.
func (n Namespaces) Confinement() (effects.Confinement, []string) {
	level, lines := effects.Namespaces, []string{"its own user, mount, network, PID, IPC and UTS namespaces, with no capabilities and no file system"}
	if n.Cgroup != "" {
		level, lines = effects.Cgroup, append(lines, "a cgroup: a limit on memory, no swap, few threads and one processor's time")
	}
	if !filtered {
		level = effects.OwnProcess
	}
	return level, lines
}

// Start implements Launcher.
func (n Namespaces) Start(command *exec.Cmd, directory string) (Enclosure, error) {
	if n.Cgroup != "" {
		if err := checkDelegated(n.Cgroup); err != nil {
			return nil, err
		}
	}
	if err := startApart(command, directory); err != nil {
		return nil, err
	}
	enclosed := &apart{Enclosure: unenclosed{}, pid: command.Process.Pid, listened: directory != ""}
	if n.Cgroup != "" {
		group, err := joinCgroup(n.Cgroup, enclosed.pid)
		if err != nil {
			return nil, err
		}
		enclosed.Enclosure = group
	}
	return enclosed, nil
}

// startApart has a portable guest start in its private directory, outside its root. It leaves that once it is connected.
func startApart(command *exec.Cmd, directory string) error {
	attributes := command.SysProcAttr
	attributes.Cloneflags |= newNamespaces
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
	attributes.Chroot, command.Path = ownDescriptors, "/"+path.Base(command.Path)
	if directory != "" {
		private, err := os.Open(directory)
		if err != nil {
			return err
		}
		defer private.Close()
		// The child changes its directory while its descriptors still have the host's numbers.
		command.Dir = "/" + strconv.Itoa(int(private.Fd()))
		command.Env = append(slices.DeleteFunc(command.Env, func(variable string) bool {
			return strings.HasPrefix(variable, plugin.EnvUnixSocketDir+"=")
		}), plugin.EnvUnixSocketDir+"=.")
	}
	err := command.Start()
	for _, refusal := range []syscall.Errno{syscall.EPERM, syscall.EACCES, syscall.ENOSPC, syscall.EINVAL} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("this machine does not let the user make namespaces (%w); see the setting user.max_user_namespaces, "+
				"and any container's or AppArmor's rules", refusal)
		}
	}
	return err
}

// apart is a process in namespaces of its own.
type apart struct {
	Enclosure
	pid      int
	listened bool
}

func (a *apart) weigh(standing priority.Standing) error {
	if group, ok := a.Enclosure.(cgroup); ok {
		return group.weigh(standing)
	}
	return nil
}

func (a *apart) Limit(memory int64) error {
	if a.listened {
		root, rootErr := os.Stat(fmt.Sprintf("/proc/%d/root", a.pid))
		current, currentErr := os.Stat(fmt.Sprintf("/proc/%d/cwd", a.pid))
		if err := errors.Join(rootErr, currentErr); err != nil {
			return err
		}
		if !os.SameFile(root, current) {
			return errors.New("it still has a directory of the host's; build it again with this version of effc")
		}
	}
	return a.Enclosure.Limit(memory)
}
