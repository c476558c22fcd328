package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/effc/effc/internal/priority"
)

// A plain directory stands in for cgroupfs here, so these tests hold what is written, and not what the kernel makes of it.
func standInCgroup(t *testing.T, offered string) cgroup {
	parent := cgroup(t.TempDir())
	if parent.set("cgroup.controllers", offered) != nil || parent.set("cgroup.subtree_control", "memory\n") != nil {
		t.Fatal("cannot make", parent)
	}
	return parent
}

func TestACgroupIsGivenItsLimitsAndRemoved(t *testing.T) {
	parent := standInCgroup(t, "cpuset cpu io memory pids\n")
	group, err := joinCgroup(string(parent), 4711)
	if err != nil || group.Limit(1<<20) != nil || group.weigh(priority.Standing{Class: priority.Low}) != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"../cgroup.subtree_control": "+cpu +pids", "cgroup.procs": "4711", "pids.max": "32", "cpu.max": "100000 100000",
		"cpu.weight": "1", "memory.max": "1048576",
	} {
		if got, err := os.ReadFile(filepath.Join(string(group), file)); string(got) != want {
			t.Errorf("%s holds %q, not %q: %v", file, got, want, err)
		}
	}
	for events, want := range map[string]bool{"max 3\noom 1\noom_kill 0\noom_group_kill 0\n": false, "max 3\noom 1\noom_kill 1\n": true} {
		if err := group.set("memory.events", events); err != nil || group.OutOfMemory() != want {
			t.Errorf("%q is not read as %t: %v", events, want, err)
		}
	}
	if err := group.Close(); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(string(parent)); len(left) != 2 {
		t.Errorf("what is left is %v", left)
	}
}

func TestACgroupThatLacksAControllerIsLeftAsItIs(t *testing.T) {
	parent := standInCgroup(t, "cpu memory\n")
	_, err := joinCgroup(string(parent), 4711)
	enabled, _ := parent.words("cgroup.subtree_control")
	left, _ := os.ReadDir(string(parent))
	if err == nil || !strings.Contains(err.Error(), "pids has not been delegated") || len(enabled) != 1 || len(left) != 2 {
		t.Errorf("got %v, with %v enabled and %v left", err, enabled, left)
	}
}
