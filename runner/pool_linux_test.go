package runner_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/census"
	"github.com/effc/effc/internal/priority"
	"github.com/effc/effc/runner"
)

var fewPools = runner.PoolLimits{Total: 3, PerProgram: 2, Idle: time.Hour}

func warm(t *testing.T, program *runner.Program, count int) {
	t.Helper()
	if err := program.Warm(t.Context(), count); err != nil {
		t.Fatal(err)
	}
}

func awaitProcesses(t *testing.T, supply *runner.Supply, count int) {
	t.Helper()
	eventually(t, "the pools settled", func() bool { return supply.Usage().Ready == count && len(census.Children(os.Getpid())) == count })
}

func TestAPooledGuestServesOneRunWithThatRunsBudget(t *testing.T) {
	for _, shape := range shapes() {
		supply := newSupply(t, nil, fewPools)
		program := loadFrom(t, supply, actorArtifact(t, shape))
		var served []int
		for _, memory := range []int64{1 << 20, 1 << 30, 2 << 20} {
			warm(t, program, 1)
			awaitProcesses(t, supply, 1)
			waiting := census.Children(os.Getpid())[0]
			request := acting("call", "desk.echo", 1, func(context.Context, string, string) (any, error) {
				return procFile(waiting, "limits"), nil
			})
			request.Policy.Budget.Memory = memory
			_, limit, _ := strings.Cut(string(mustRun(t, program, request).Value), "Max data size")
			if large := len(strings.Fields(limit)[0]) > len("999999999"); large != (memory == 1<<30) || slices.Contains(served, waiting) {
				t.Errorf("%s: process %d had the limit %.30s for %d bytes, after %v", shape, waiting, limit, memory, served)
			}
			served = append(served, waiting)
		}
		if usage := supply.Usage(); usage.Hits+usage.Misses != 3 || usage.Hits == 0 {
			t.Errorf("%s: got %+v", shape, usage)
		}
		if err := supply.Close(); err != nil || census.Children(os.Getpid()) != nil {
			t.Errorf("%s: %v, and the processes %v are left", shape, err, census.Children(os.Getpid()))
		}
	}
}

func TestALeanGuestWaitsBehindItsFilter(t *testing.T) {
	warm(t, loadFrom(t, newSupply(t, nil, fewPools), actorArtifact(t, artifact.Lean)), 1)
	if status := procFile(census.Children(os.Getpid())[0], "status"); !strings.Contains(status, "Seccomp:\t2") {
		t.Error(status)
	}
}

func TestOnlyAProgramThatIsRunAgainGetsAPool(t *testing.T) {
	supply := newSupply(t, nil, fewPools)
	once, again := loadFrom(t, supply, actorArtifact(t, artifact.Lean)), loadFrom(t, supply, actorArtifact(t, artifact.Lean))
	for _, program := range []*runner.Program{once, again, again} {
		mustRun(t, program, acting("return", "", 0, echo))
	}
	awaitProcesses(t, supply, 1)
	if mustRun(t, again, acting("return", "", 0, echo)); supply.Usage().Hits != 1 {
		t.Errorf("got %+v", supply.Usage())
	}
	if _, err := again.Run(priority.With(t.Context(), priority.Standing{Class: priority.Normal}), acting("return", "", 0, echo)); err != nil || supply.Usage().Hits != 1 {
		t.Errorf("a run took a guest of another class: %+v, %v", supply.Usage(), err)
	}
	_ = again.Close()
	awaitProcesses(t, supply, 0)
}

func TestPoolsAreBounded(t *testing.T) {
	supply := newSupply(t, nil, fewPools)
	var runs sync.WaitGroup
	for range 4 {
		program := loadFrom(t, supply, actorArtifact(t, artifact.Lean))
		if err := program.Warm(t.Context(), 3); !errors.As(err, new(*runner.InputError)) {
			t.Errorf("got %v", err)
		}
		for range 3 {
			runs.Go(func() {
				for range 8 {
					result, err := program.Run(t.Context(), acting("return", "a", 2, echo))
					if ready := supply.Usage().Ready; err != nil || string(result.Value) != `"aa"` || ready > fewPools.Total {
						t.Errorf("got %+v and %v, with %d guests ready", result, err, ready)
					}
				}
			})
		}
	}
	runs.Wait()
	latest := loadFrom(t, supply, actorArtifact(t, artifact.Lean))
	eventually(t, "older pools made room", func() bool { return latest.Warm(t.Context(), 2) == nil })
	eventually(t, "the pools kept to their bound", func() bool { return len(census.Children(os.Getpid())) <= fewPools.Total })
}

func TestAnIdlePoolEmpties(t *testing.T) {
	supply := newSupply(t, nil, runner.PoolLimits{Total: 2, PerProgram: 2, Idle: 20 * time.Millisecond})
	warm(t, loadFrom(t, supply, actorArtifact(t, artifact.Lean)), 2)
	awaitProcesses(t, supply, 0)
}

func TestAGuestThatDiedWaitingFailsNoRun(t *testing.T) {
	for _, shape := range shapes() {
		supply := newSupply(t, nil, fewPools)
		program := loadFrom(t, supply, actorArtifact(t, shape))
		warm(t, program, 2)
		for _, waiting := range census.Children(os.Getpid()) {
			_ = syscall.Kill(waiting, syscall.SIGKILL)
		}
		eventually(t, "they died", func() bool { return census.Children(os.Getpid()) == nil })
		mustRun(t, program, acting("return", "", 0, echo))
		_ = supply.Close()
	}
}
