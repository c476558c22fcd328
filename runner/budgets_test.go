package runner_test

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
)

func TestEachBudgetIsReportedByName(t *testing.T) {
	verbose := func(context.Context, string, string) (any, error) { return strings.Repeat("x", 2000), nil }
	cases := []struct {
		name, budget string
		request      runner.Request
		limit        effects.Budget
		output       string
		words        string
	}{
		{"endless loop", "fuel", acting("spin", "said", 0, echo), effects.Budget{Fuel: 100_000}, "said", "at spin (actor.effc:3)"},
		{"many objects", "memory", acting("hoard", "", 1<<40, echo), effects.Budget{Memory: 8 << 20}, "", "8 MiB"},
		{"one large request", "memory", acting("reserve", "", 1<<40, echo), effects.Budget{}, "", "256 MiB"},
		{"past the meter", "memory", acting("grab", "said", 16<<20, echo), effects.Budget{Memory: 8 << 20}, "said", "8 MiB"},
		{"endless recursion", "stack", acting("recurse", "said", -1, echo), effects.Budget{}, "said", "at actor.effc:25, repeated"},
		{"recursion in little memory", "stack", acting("recurse", "", -1, echo), effects.Budget{Memory: 1 << 20}, "", "nested"},
		{"loop that pays nothing", "wall", acting("stall", "", 0, echo), effects.Budget{Wall: 100 * time.Millisecond}, "", "100ms"},
		{"wall spent by the start", "wall", acting("stall", "", 0, echo), effects.Budget{Wall: time.Microsecond}, "", "1µs"},
		{"endless printing", "output", acting("print", "aé", 1<<40, echo), effects.Budget{Output: 5}, "aéa", "5 bytes"},
		{"endless calls", "calls", acting("call", "desk.echo", 1<<40, echo), effects.Budget{Calls: 3}, "", "desk.echo, line 7"},
		{"large argument", "message", acting("call big", "x", 2000, echo), effects.Budget{Message: 1 << 10}, "", "1 KiB"},
		{"large answer", "message", acting("call", "desk.echo", 1, verbose), effects.Budget{Message: 1 << 10}, "", "desk.echo"},
		{"large result", "message", acting("return", "x", 2000, echo), effects.Budget{Message: 1 << 10}, "", "1 KiB"},
	}
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				if c.name == "past the meter" && runtime.GOOS != "linux" {
					t.Skip("only Linux has a limit behind the meter")
				}
				c.request.Policy.Budget = orDefault(c.limit)
				result, err := program.Run(t.Context(), c.request)
				wantEnding(t, err, runner.Exhausted, c.words)
				ending, _ := errors.AsType[*runner.Error](err)
				if ending.Budget != c.budget || result.Status != runner.Exhausted || result.Output != c.output {
					t.Errorf("got the budget %q and %+v", ending.Budget, result)
				}
			})
		}
	})
}

func orDefault(limit effects.Budget) effects.Budget {
	usual := effects.DefaultBudget()
	return effects.Budget{
		Fuel: cmp.Or(limit.Fuel, usual.Fuel), Memory: cmp.Or(limit.Memory, usual.Memory), Wall: cmp.Or(limit.Wall, usual.Wall),
		Output: cmp.Or(limit.Output, usual.Output), Calls: cmp.Or(limit.Calls, usual.Calls), Message: cmp.Or(limit.Message, usual.Message),
	}
}

func TestABudgetMayBeSpentExactly(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		request := acting("call", "desk.echo", 3, echo)
		request.Policy.Budget.Calls = 3
		request.Policy.Budget.Fuel = mustRun(t, program, request).Usage.Fuel
		mustRun(t, program, request)
		request.Policy.Budget.Fuel--
		_, err := program.Run(t.Context(), request)
		wantEnding(t, err, runner.Exhausted, "fuel")
	})
}

func TestGarbageIsNotCharged(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		request := acting("churn", "", 1_000_000, echo)
		request.Policy.Budget.Memory = 4 << 20
		mustRun(t, program, request)
	})
}

func TestDeepRecursionFitsTheDefaultBudget(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		if result := mustRun(t, program, acting("recurse", "", 100_000, echo)); string(result.Value) != "100000" {
			t.Errorf("got %s", result.Value)
		}
	})
}
