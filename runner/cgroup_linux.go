package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/effc/effc/internal/priority"
)

const (
	cgroupPrefix = "effc-script"
	// mostThreads is several times what Go's runtime starts for one processor.
	mostThreads = "32"
	// oneProcessor is a quota and its period, in microseconds.
	oneProcessor = "100000 100000"
)

var controllers = []string{"cpu", "memory", "pids"}

// checkDelegated refuses a directory that would take the limits as plain files, and enforce none.
func checkDelegated(parent string) error {
	var system unix.Statfs_t
	if err := unix.Statfs(parent, &system); err != nil {
		return fmt.Errorf("the cgroup %s: %w", parent, err)
	}
	if system.Type != unix.CGROUP2_SUPER_MAGIC {
		return fmt.Errorf("%s is not a directory of cgroup v2", parent)
	}
	return nil
}

// cgroup is the directory of one process's group.
type cgroup string

// sweptCgroups holds the parents in which what dead hosts left has been removed.
var sweptCgroups sync.Map

func joinCgroup(parent string, pid int) (cgroup, error) {
	if err := cgroup(parent).enableControllers(); err != nil {
		return "", err
	}
	if _, done := sweptCgroups.LoadOrStore(parent, true); !done {
		sweep(parent, cgroupPrefix, os.Remove) // which the kernel refuses for a group that has a process
	}
	directory, err := os.MkdirTemp(parent, cgroupPrefix)
	if err != nil {
		return "", err
	}
	group := cgroup(directory)
	err = errors.Join(group.set("pids.max", mostThreads), group.set("cpu.max", oneProcessor), group.forbidSwap())
	if err == nil {
		err = group.set("cgroup.procs", strconv.Itoa(pid))
	}
	if err != nil {
		return "", errors.Join(err, group.Close())
	}
	return group, nil
}

func (c cgroup) words(file string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(string(c), file))
	return strings.Fields(string(text)), err
}

func (c cgroup) set(file, value string) error {
	return os.WriteFile(filepath.Join(string(c), file), []byte(value), 0o600)
}

// enableControllers changes nothing unless all of them have been delegated.
func (c cgroup) enableControllers() error {
	offered, offeredErr := c.words("cgroup.controllers")
	enabled, enabledErr := c.words("cgroup.subtree_control")
	if err := errors.Join(offeredErr, enabledErr); err != nil {
		return err
	}
	var changes []string
	for _, controller := range controllers {
		if !slices.Contains(offered, controller) {
			return fmt.Errorf("the controller %s has not been delegated to the cgroup %s", controller, c)
		}
		if !slices.Contains(enabled, controller) {
			changes = append(changes, "+"+controller)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if err := c.set("cgroup.subtree_control", strings.Join(changes, " ")); err != nil {
		return fmt.Errorf("%w; the cgroup must be this user's, and hold no process itself", err)
	}
	return nil
}

// forbidSwap has nothing to do on a kernel without swap, which lacks the file.
func (c cgroup) forbidSwap() error {
	const file = "memory.swap.max"
	if _, err := c.words(file); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return c.set(file, "0")
}

// weigh is needed because between groups, the kernel does not look at the priority of their threads.
func (c cgroup) weigh(standing priority.Standing) error {
	return c.set("cpu.weight", strconv.Itoa(standing.Weight()))
}

func (c cgroup) Limit(memory int64) error { return c.set("memory.max", strconv.FormatInt(memory, 10)) }

func (c cgroup) OutOfMemory() bool {
	events, _ := c.words("memory.events")
	at := slices.Index(events, "oom_kill")
	return at >= 0 && at+1 < len(events) && events[at+1] != "0"
}

// Close is one rmdir on cgroupfs, whose files go with their directory.
func (c cgroup) Close() error { return os.RemoveAll(string(c)) }
