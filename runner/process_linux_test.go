package runner_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/census"
	"github.com/effc/effc/runner"
)

// shortTempDir is short enough for the path of a socket, which t.TempDir is not.
func shortTempDir(t *testing.T) string {
	directory, err := os.MkdirTemp("/tmp", "run") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(directory) })
	return directory
}

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(data)
}

func openFiles(pid int) map[string]string {
	files := map[string]string{}
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			files[filepath.Base(link)] = target
		}
	}
	return files
}

// whileIdle looks at a guest that is waiting for an answer.
func whileIdle(t testing.TB, program *runner.Program, look func(pid int)) (*runner.Result, error) {
	return program.Run(t.Context(), acting("call", "desk.echo", 1, func(context.Context, string, string) (any, error) {
		look(slices.Min(census.Children(os.Getpid()))) // a pool gives out its oldest
		return "", nil
	}))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func wantEmpty(t *testing.T, directory string) {
	t.Helper()
	if left, err := os.ReadDir(directory); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestForbiddenSystemCallsEndTheGuest(t *testing.T) {
	inEachPlace(t, func(t *testing.T, program *runner.Program) {
		directory := t.TempDir()
		for _, act := range []string{
			"open", "socket", "exec", "fork", "kill", "tgkill", "map code", "map shared", "map stack", "poison", "unshare",
			"raise limit", "raise priority", "other abi",
		} {
			t.Run(act, func(t *testing.T) {
				_, err := program.Run(t.Context(), acting(act, filepath.Join(directory, "file"), 0, echo))
				wantEnding(t, err, runner.Internal, "forbidden system call")
			})
		}
		wantEmpty(t, directory)
		if result := mustRun(t, program, acting("initialiser", "", 0, echo)); string(result.Value) != "true" {
			t.Error("the script's initialisers ran before the filter")
		}
	})
}

func TestTheGuestInheritsNothing(t *testing.T) {
	t.Setenv("HOST_SECRET", "hunter2")
	private, err := os.Create(filepath.Join(t.TempDir(), "private"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = private.Close() }()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = private
	inEachPlace(t, func(t *testing.T, program *runner.Program) {
		leaked, _ := syscall.Dup(int(private.Fd())) // without close-on-exec
		defer func() { _ = syscall.Close(leaked) }()
		_, err := whileIdle(t, program, func(pid int) {
			if environment := procFile(pid, "environ"); strings.Contains(environment, "hunter2") {
				t.Errorf("the environment is %q", environment)
			}
			for number, target := range openFiles(pid) {
				if target == private.Name() || strings.Contains(target, "memfd") {
					t.Errorf("file %s is %s", number, target)
				}
			}
			threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
			for _, thread := range threads {
				if !strings.Contains(procFile(pid, "task/"+thread.Name()+"/status"), "Seccomp:\t2") {
					t.Errorf("thread %s has no filter", thread.Name())
				}
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestTheBinaryCannotChangeAfterLoading(t *testing.T) {
	built := actorArtifact(t, artifact.Lean)
	built.Binary = append([]byte(nil), built.Binary...)
	program := load(t, built)
	clear(built.Binary)
	images := 0
	for number, target := range openFiles(os.Getpid()) {
		if strings.Contains(target, "memfd:effc-script") {
			images++
			if err := os.WriteFile("/proc/self/fd/"+number, []byte("changed"), 0); err == nil {
				t.Error("the binary was overwritten")
			}
		}
	}
	if mustRun(t, program, acting("return", "", 0, echo)); images != 1 {
		t.Errorf("the program has %d sealed copies", images)
	}
}

func TestNoEndingLeavesAnythingBehind(t *testing.T) {
	underEachLauncher(t, func(t *testing.T, program *runner.Program) {
		temporary := shortTempDir(t)
		t.Setenv("TMPDIR", temporary)
		mustRun(t, program, acting("return", "", 0, echo)) // starts the threads and pollers that stay
		files, goroutines := len(openFiles(os.Getpid())), runtime.NumGoroutine()
		for _, act := range []string{"return", "nil", "socket"} {
			_, _ = program.Run(t.Context(), acting(act, "", 0, echo))
		}
		for delay := 10 * time.Microsecond; delay < 30*time.Millisecond; delay += delay / 4 {
			ctx, cancel := context.WithTimeout(t.Context(), delay)
			_, err := program.Run(ctx, acting("call", "desk.echo", 1<<40, echo))
			cancel()
			wantEnding(t, err, runner.Cancelled, "deadline")
			wantEmpty(t, temporary)
		}
		if children := census.Children(os.Getpid()); len(children) > 0 {
			t.Errorf("processes are left: %v", children)
		}
		eventually(t, "files and goroutines were freed", func() bool {
			return len(openFiles(os.Getpid())) <= files && runtime.NumGoroutine() <= goroutines
		})
	})
}

func TestAnUnusableTemporaryDirectoryIsPassedOver(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		long := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
		if err := os.Mkdir(long, 0o700); err != nil {
			t.Fatal(err)
		}
		for _, directory := range []string{long, filepath.Join(shortTempDir(t), "missing")} {
			t.Setenv("TMPDIR", directory)
			mustRun(t, program, acting("return", "", 0, echo))
		}
	})
}

func TestAGuestThatIsKilledIsReported(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		_, err := whileIdle(t, program, func(pid int) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		})
		wantEnding(t, err, runner.Internal, "ended without a result (signal: killed)")
	})
}

// A goroutine that ends while it is locked takes its thread with it, and any child that the thread started.
func TestGuestsOutliveTheHostsThreads(t *testing.T) {
	underEachLauncher(t, func(t *testing.T, program *runner.Program) {
		_, err := whileIdle(t, program, func(int) {
			for range 100 {
				locked := make(chan struct{})
				go func() {
					runtime.LockOSThread()
					close(locked)
				}()
				<-locked
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
}

// TestHostProcess is the host that other tests start. It runs a script that ends, and then one that never does.
func TestHostProcess(t *testing.T) {
	shape := artifact.Shape(os.Getenv("HOST_SHAPE"))
	if shape == "" {
		t.Skip("only another test starts this")
	}
	binary := binaryOf(t, func() ([]byte, error) { return os.ReadFile(os.Getenv("HOST_BINARY")) })
	program := loadFrom(t, newSupply(t, launchers[os.Getenv("HOST_LAUNCHER")], runner.PoolLimits{}), artifactOf(shape, binary))
	for _, act := range []string{"return", "recurse"} {
		request := acting(act, "", -1, echo)
		request.Policy.Budget.Memory = 1 << 20
		_, _ = program.Run(t.Context(), request)
	}
	request := acting("stall", strings.Repeat("running\n", 1<<13), 0, echo) // enough to be sent at once
	request.Output = os.Stdout
	mustRun(t, program, request)
}

func TestAKilledHostLeavesNothingAndHasLoggedNothing(t *testing.T) {
	forEachLauncherAndShape(t, func(t *testing.T, launcher string, shape artifact.Shape) {
		binary, temporary := filepath.Join(t.TempDir(), "guest"), shortTempDir(t)
		if err := os.WriteFile(binary, actorArtifact(t, shape).Binary, 0o600); err != nil {
			t.Fatal(err)
		}
		host := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestHostProcess$")
		host.Env = append(os.Environ(), "HOST_SHAPE="+string(shape), "HOST_BINARY="+binary, "TMPDIR="+temporary, "HOST_LAUNCHER="+launcher)
		var logged strings.Builder
		host.Stderr = &logged
		output, _ := host.StdoutPipe()
		if err := host.Start(); err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(output).ReadString('\n')
		guests := census.Children(host.Process.Pid)
		_ = host.Process.Kill()
		_ = host.Wait()
		if line != "running\n" || len(guests) != 1 || logged.Len() > 0 {
			t.Fatalf("%s: the host printed %q, logged %q, and had the guests %v", shape, line, logged.String(), guests)
		}
		eventually(t, "the guest died", func() bool { return procFile(guests[0], "cmdline") == "" })
		wantEmpty(t, temporary)
	})
}
