package blowups

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

var full = flag.Bool("full", false, "also compile the scripts that are as long as a script may be")

// The caps on each compilation. They are of processor time and of memory, which a loaded machine does not change.
const (
	mostTime   = 30 * time.Second
	mostMemory = 1536 << 20
)

// compileVariable makes the test binary compile its input instead, so that each script is measured alone.
const compileVariable = "EFFC_TEST_COMPILE"

func TestMain(m *testing.M) {
	if os.Getenv(compileVariable) == "" {
		m.Run()
		return
	}
	for resource, limit := range map[int]uint64{syscall.RLIMIT_CPU: uint64(mostTime.Seconds()), syscall.RLIMIT_DATA: mostMemory} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
			panic(err)
		}
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		panic(err)
	}
	fmt.Print(translate(text))
}

const compiled = "compiled"

// translate runs the stages that share the host's process. Go's tools have limits of their own.
func translate(text []byte) string {
	checked, problems := typecheck.Check([]*diag.Source{diag.NewSource("a.effc", text)}, typecheck.Host{Allowed: []string{effects.ConsoleWrite}})
	err := problems.Err()
	if err == nil {
		_, err = codegen.Generate(checked.Program, checked.Manifest, codegen.Options{})
	}
	if err == nil {
		return compiled
	}
	verdict, _, _ := strings.Cut(err.Error(), "\n")
	return verdict
}

// expectVerdict requires Go, or an error that is placed in the script, within the caps.
func expectVerdict(t *testing.T, script string) (verdict string) {
	t.Helper()
	compiler := exec.CommandContext(t.Context(), os.Args[0])
	compiler.Env, compiler.Stdin = append(os.Environ(), compileVariable+"=1", "GOMAXPROCS=1"), strings.NewReader(script)
	output, err := compiler.CombinedOutput()
	if verdict = string(output); err != nil || verdict != compiled && !strings.HasPrefix(verdict, "a.effc:") {
		t.Fatalf("%v: %.500s", err, verdict)
	}
	state := compiler.ProcessState
	t.Logf("%.1f s, %d MiB: %.120s", (state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss>>10, verdict)
	return verdict
}

func TestShortScriptsStayCheap(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(exponential)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdict := expectVerdict(t, exponential[name])
			if want := rejections[name]; !strings.Contains(verdict, cmp.Or(want, compiled)) {
				t.Errorf("got %q, want %q", verdict, want)
			}
		})
	}
}

func TestLongScriptsStayWithinTheCaps(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(long)) {
		if *full || name == "many live values" || name == "a long chain" {
			t.Run(name, func(t *testing.T) { expectVerdict(t, long[name]()) })
		}
	}
}
