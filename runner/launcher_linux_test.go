package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/census"
	"github.com/effc/effc/internal/priority"
	"github.com/effc/effc/runner"
)

// launchers has a cgroup only if the variable names one that has been delegated to whoever runs the tests.
var launchers = map[string]runner.Launcher{
	"plain": runner.Plain(), "namespaces": runner.Namespaces{}, "cgroup": runner.Namespaces{Cgroup: os.Getenv("EFFC_TEST_CGROUP")},
}

// namespacesRefused asks the kernel without the launcher, so that a fault in that cannot make its tests skip.
var namespacesRefused = sync.OnceValue(func() error {
	trial := exec.Command("/proc/self/exe", "-test.run=^$")
	trial.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Chroot: "/"}
	return trial.Run()
})

func needLauncher(t *testing.T, name string) {
	if name == "cgroup" && os.Getenv("EFFC_TEST_CGROUP") == "" {
		t.Skip("EFFC_TEST_CGROUP names no delegated cgroup")
	}
	if name != "plain" && namespacesRefused() != nil {
		t.Skip("this machine does not let the user make namespaces:", namespacesRefused())
	}
}

func forEachLauncherAndShape(t *testing.T, test func(t *testing.T, launcher string, shape artifact.Shape)) {
	for name := range launchers {
		for _, shape := range shapes() {
			t.Run(name+"/"+string(shape), func(t *testing.T) {
				needLauncher(t, name)
				test(t, name, shape)
			})
		}
	}
}

func underEachLauncher(t *testing.T, test func(*testing.T, *runner.Program)) {
	forEachLauncherAndShape(t, func(t *testing.T, launcher string, shape artifact.Shape) {
		test(t, loadFrom(t, newSupply(t, launchers[launcher], runner.PoolLimits{}), actorArtifact(t, shape)))
	})
}

// inEachPlace is underEachLauncher, and then the same from a pool.
func inEachPlace(t *testing.T, test func(*testing.T, *runner.Program)) {
	underEachLauncher(t, test)
	t.Run("pooled", func(t *testing.T) {
		forEachLauncherAndShape(t, func(t *testing.T, launcher string, shape artifact.Shape) {
			supply := newSupply(t, launchers[launcher], runner.PoolLimits{Total: 2, PerProgram: 2, Idle: time.Hour})
			program := loadFrom(t, supply, actorArtifact(t, shape))
			warm(t, program, 2)
			if test(t, program); supply.Usage().Hits == 0 {
				t.Error("no run was served from the pool")
			}
		})
	})
}

func TestNamespacesLeaveNothingOfTheHostToSee(t *testing.T) {
	needLauncher(t, "namespaces")
	for _, shape := range shapes() {
		program := loadFrom(t, newSupply(t, runner.Namespaces{}, runner.PoolLimits{}), actorArtifact(t, shape))
		_, err := whileIdle(t, program, func(pid int) {
			for _, kind := range []string{"user", "mnt", "net", "pid", "ipc", "uts"} {
				ours, _ := os.Readlink("/proc/self/ns/" + kind)
				if theirs, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", pid, kind)); err != nil || theirs == ours {
					t.Errorf("%s: the %s namespace is %s: %v", shape, kind, theirs, err)
				}
			}
			for _, link := range []string{"root", "cwd"} {
				if target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, link)); target != fmt.Sprintf("/proc/%d/fd", pid) {
					t.Errorf("%s: its %s is %s", shape, link, target)
				}
			}
			for number, target := range openFiles(pid) {
				if info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%s", pid, number)); err == nil && info.IsDir() {
					t.Errorf("%s: it has the directory %s open", shape, target)
				}
			}
			if status := procFile(pid, "status"); !strings.Contains(status, "CapPrm:\t0000000000000000") {
				t.Errorf("%s: it has capabilities:\n%s", shape, status)
			}
		})
		if err != nil {
			t.Error(err)
		}
	}
}

// The guest of this test has no filter, so only the launcher stands between it and the test's own file, socket and
// process. The plain launcher shows that each attempt can succeed.
func TestNamespacesHoldWithoutTheFilter(t *testing.T) {
	needLauncher(t, "namespaces")
	listener := listenOnLoopback(t)
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	built := artifactOf(artifact.Lean, binaryOf(t, guestBinary("unfiltered", "")))
	targets := strings.Join([]string{file, self, strconv.Itoa(listener), strconv.Itoa(os.Getpid())}, "\n")
	for name, want := range map[string]string{"plain": `"open climb run connect signal"`, "namespaces": `""`} {
		program := loadFrom(t, newSupply(t, launchers[name], runner.PoolLimits{}), built)
		if result := mustRun(t, program, acting("", targets, 0, echo)); string(result.Value) != want {
			t.Errorf("%s: these got through: %s", name, result.Value)
		}
	}
}

func listenOnLoopback(t *testing.T) (port int) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	err = errors.Join(err, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), syscall.Listen(socket, 4))
	address, unnamed := syscall.Getsockname(socket)
	if err := errors.Join(err, unnamed); err != nil {
		t.Fatal(err)
	}
	return address.(*syscall.SockaddrInet4).Port
}

func TestNoSingleMappingEscapesTheKernelsLimit(t *testing.T) {
	inEachPlace(t, func(t *testing.T, program *runner.Program) {
		for size, want := range map[int64]string{1 << 20: "true", 3 << 30: "false"} {
			request := acting("overmap", "", size, echo)
			request.Policy.Budget.Memory = 16 << 20
			if result := mustRun(t, program, request); string(result.Value) != want {
				t.Errorf("a mapping of %d bytes gave %s", size, result.Value)
			}
		}
	})
}

func TestBudgetsAreNamedInEachPlace(t *testing.T) {
	inEachPlace(t, func(t *testing.T, program *runner.Program) {
		for act, budget := range map[string]string{"grab": "memory", "recurse": "stack"} {
			request := acting(act, "", map[string]int64{"grab": 8 << 20, "recurse": -1}[act], echo)
			request.Policy.Budget.Memory = 2 << 20
			_, err := program.Run(t.Context(), request)
			wantEnding(t, err, runner.Exhausted, "the "+budget+" budget")
		}
	})
}

func TestEveryThreadHasItsClass(t *testing.T) {
	own, err := unix.SchedGetAttr(0, 0)
	if err != nil || own.Policy != unix.SCHED_NORMAL {
		t.Skip("the test is not scheduled in the usual way:", err)
	}
	underEachLauncher(t, func(t *testing.T, program *runner.Program) {
		for class, holds := range map[priority.Standing]func(*unix.SchedAttr) bool{
			{Class: priority.High}:             func(a *unix.SchedAttr) bool { return a.Policy == own.Policy && a.Nice == own.Nice },
			{Class: priority.Normal, Peers: 3}: func(a *unix.SchedAttr) bool { return a.Nice == min(own.Nice+11, 19) },
			{Class: priority.Normal}:           func(a *unix.SchedAttr) bool { return a.Policy == own.Policy && a.Nice == min(own.Nice+5, 19) },
			{Class: priority.Low}:              func(a *unix.SchedAttr) bool { return a.Policy == unix.SCHED_IDLE },
		} {
			var seen []*unix.SchedAttr
			ctx, stop := context.WithCancel(priority.With(t.Context(), class))
			_, _ = program.Run(ctx, acting("call", "desk.echo", 1, func(context.Context, string, string) (any, error) {
				defer stop()
				threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", census.Children(os.Getpid())[0]))
				for _, thread := range threads {
					id, _ := strconv.Atoi(thread.Name())
					if attributes, err := unix.SchedGetAttr(id, 0); err == nil {
						seen = append(seen, attributes)
					}
				}
				return "", nil
			}))
			if stop(); len(seen) < 2 || slices.ContainsFunc(seen, func(a *unix.SchedAttr) bool { return !holds(a) }) {
				t.Errorf("%+v: %d threads, of which not all are in the class", class, len(seen))
			}
		}
	})
}

// watchful is a launcher that notes what it is asked, and refuses at one step.
type watchful struct {
	refuses string
	steps   []string
}

func (w *watchful) step(name string) error {
	if w.steps = append(w.steps, name); name == w.refuses {
		return errors.New("refused at " + name)
	}
	return nil
}

func (*watchful) Confinement() (effects.Confinement, []string) { return effects.Sandbox, nil }

func (w *watchful) Start(command *exec.Cmd, _ string) (runner.Enclosure, error) {
	if err := w.step("before"); err != nil {
		return nil, err
	}
	return w, errors.Join(command.Start(), w.step("started"))
}

func (w *watchful) Limit(int64) error { return w.step("limit") }
func (w *watchful) OutOfMemory() bool { return true }
func (w *watchful) Close() error      { return w.step("close") }

func TestALauncherThatFailsLetsNothingRun(t *testing.T) {
	for refuses, want := range map[string]string{"before": "before", "started": "before started", "limit": "before started limit close"} {
		for _, shape := range shapes() {
			launcher := &watchful{refuses: refuses}
			program := loadFrom(t, newSupply(t, launcher, runner.PoolLimits{}), actorArtifact(t, shape))
			result, err := program.Run(t.Context(), acting("print", "ran", 1, echo))
			wantEnding(t, err, runner.Internal, "refused at "+refuses)
			if got, left := strings.Join(launcher.steps, " "), census.Children(os.Getpid()); got != want || result.Output != "" || left != nil {
				t.Errorf("%s: the steps were %q, the output %q, and the processes left %v", refuses, got, result.Output, left)
			}
		}
	}
}

func TestAKillForMemoryIsTheBudgets(t *testing.T) {
	program := loadFrom(t, newSupply(t, &watchful{}, runner.PoolLimits{}), actorArtifact(t, artifact.Lean))
	_, err := whileIdle(t, program, func(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) })
	wantEnding(t, err, runner.Exhausted, "the memory budget")
}

func TestADirectoryThatIsNoCgroupIsRefused(t *testing.T) {
	for directory, words := range map[string]string{t.TempDir(): "not a directory of cgroup v2", filepath.Join(t.TempDir(), "none"): "no such file"} {
		program := loadFrom(t, newSupply(t, runner.Namespaces{Cgroup: directory}, runner.PoolLimits{}), actorArtifact(t, artifact.Lean))
		_, err := program.Run(t.Context(), acting("return", "", 0, echo))
		wantEnding(t, err, runner.Internal, words)
	}
}

// A guest of the lowest class pays in short slices, and yields between them.
func TestYieldingChangesNoBudget(t *testing.T) {
	program := load(t, actorArtifact(t, artifact.Lean))
	low := priority.With(t.Context(), priority.Standing{Class: priority.Low})
	request := acting("churn", "", 70_000, echo)
	request.Policy.Budget.Wall = time.Hour
	result, err := program.Run(low, request)
	if want := mustRun(t, program, request).Usage.Fuel; err != nil || result.Usage.Fuel != want {
		t.Errorf("got %+v and %v, not %d units of fuel", result, err, want)
	}
	request.Policy.Budget.Fuel = 69_000
	_, err = program.Run(low, request)
	wantEnding(t, err, runner.Exhausted, "fuel")
}
