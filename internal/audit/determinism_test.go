//go:build linux || darwin

package audit

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/runner"
)

var full = flag.Bool("full", false, "run every Kotlin case 100 times on each kind of processor, and read their code for arm64")

// A guest's environment is empty, and Go reads these settings from nowhere else. So a launcher of the test's own adds them.
const (
	asItIs     = ""
	withoutFMA = "GODEBUG=cpu.fma=off"
	withoutAny = "GODEBUG=cpu.all=off" // which also changes the functions that hash
)

type launcherWith struct {
	runner.Launcher
	variable string
	starts   atomic.Int64
}

func (l *launcherWith) Start(command *exec.Cmd, directory string) (runner.Enclosure, error) {
	if l.starts.Add(1); l.variable != asItIs {
		command.Env = append(slices.Clip(command.Env), l.variable)
	}
	return l.Launcher.Start(command, directory)
}

func programs(t *testing.T) []string {
	t.Helper()
	cases, _ := filepath.Glob("../../testdata/kotlin/*.kt")
	if len(cases) == 0 {
		t.Fatal("there are no Kotlin cases")
	}
	if !*full {
		cases = cases[:3]
	}
	return append(cases, "testdata/fragile.effc")
}

func generate(t *testing.T, path string) (string, *effects.Manifest) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	checked := scripttest.Check(t, filepath.Base(path), string(text))
	return scripttest.Generate(t, checked, codegen.Options{}), checked.Manifest
}

// The runs of a program overlap, and so are one another's load.
func TestRunsGiveTheSameOutputAndFuel(t *testing.T) {
	const atOnce = 2
	runs, total := 4, 0
	if *full {
		runs = 100
	}
	for _, path := range programs(t) {
		source, manifest := generate(t, path)
		if again, _ := generate(t, path); again != source {
			t.Errorf("%s: compiling it twice gives different Go", path)
		}
		built := toolchaintest.Build(t, source, manifest, artifact.Lean)
		var outcomes sync.Map
		var running sync.WaitGroup
		for _, variable := range slices.Repeat([]string{asItIs, withoutFMA, withoutAny}, atOnce) {
			running.Go(func() { runRepeatedly(t, built, variable, runs/atOnce, &outcomes) })
			total += runs / atOnce
		}
		running.Wait()
		var distinct []string
		for outcome, variable := range outcomes.Range {
			distinct = append(distinct, fmt.Sprintf("with %q: %.300s", variable, outcome))
		}
		if len(distinct) != 1 {
			t.Errorf("%s has %d outcomes:\n%s", path, len(distinct), strings.Join(distinct, "\n"))
		}
	}
	t.Logf("%d programs, %d runs", len(programs(t)), total)
}

func runRepeatedly(t *testing.T, built *artifact.Artifact, variable string, runs int, outcomes *sync.Map) {
	launcher := &launcherWith{Launcher: runner.Plain(), variable: variable}
	program, err := runner.NewSupply(launcher, runner.PoolLimits{}).Load(built, effects.OwnProcess)
	if err != nil {
		t.Error(err)
		return
	}
	defer program.Close()
	for range runs {
		result, err := program.Run(t.Context(), runner.Request{Policy: effects.AllowAll()})
		if err != nil || result.Usage.Fuel == 0 {
			t.Errorf("got %+v, %v", result.Usage, err)
		}
		outcomes.Store(fmt.Sprintf("fuel %d, output %s", result.Usage.Fuel, result.Output), variable)
	}
	if starts := launcher.starts.Load(); starts < int64(runs) {
		t.Errorf("only %d of %d runs went through the launcher", starts, runs)
	}
}

// Go's own Exp has other last digits with FMA than without, which shows that the settings are not ignored.
func TestTheSettingsSwitchFMAOff(t *testing.T) {
	const childVariable = "EFFC_TEST_PRINT_EXP"
	if os.Getenv(childVariable) != "" {
		var digest uint64
		for i := range 10_000 {
			digest = digest*31 + math.Float64bits(math.Exp(float64(i)/97))
		}
		fmt.Println(digest)
		return
	}
	if runtime.GOARCH != "amd64" || !cpu.X86.HasFMA {
		t.Skip("only some x86 processors have an FMA that can be switched off")
	}
	digestWith := func(variables ...string) string {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append([]string{childVariable + "=1"}, variables...)
		output, err := child.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	if usual := digestWith(); usual != digestWith() || usual == digestWith(withoutFMA) || usual == digestWith(withoutAny) {
		t.Error("the settings make no difference, or the digest varies by itself")
	}
}
