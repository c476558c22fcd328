package runner_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

func sent(number int64, outcome journal.Outcome) runner.Write {
	return runner.Write{Call: number, Operation: "desk.send", Line: 7, Outcome: outcome}
}

func TestOnlyWritesAreListed(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		for operation, want := range map[string][]runner.Write{
			"desk.echo": nil,
			"desk.send": {sent(1, runner.Completed), sent(2, runner.Completed)},
		} {
			result := mustRun(t, program, acting("call", operation, 2, echo))
			if string(result.Value) != `"hello"` || result.Usage.Calls != 2 || !slices.Equal(result.Writes, want) {
				t.Errorf("%s: got %+v", operation, result)
			}
		}
	})
}

func TestAScriptCatchesWhatAHandlerDoesWrong(t *testing.T) {
	const crashed = "panic|the handler of desk.send crashed"
	unknown := []runner.Write{sent(1, runner.Unknown)}
	busy := fmt.Errorf("wrapped: %w", &effects.HostError{Code: "busy", Message: "later", Retryable: true})
	cases := []struct {
		name   string
		send   func() (any, error)
		caught string
		writes []runner.Write
	}{
		{"error", func() (any, error) { return nil, errors.New("no \xff") }, "error|no \uFFFD", nil},
		{"coded error", func() (any, error) { return nil, busy }, "busy|" + busy.Error() + "|retryable", nil},
		{"panic", func() (any, error) { panic("secret") }, crashed, unknown},
		{"error that panics", func() (any, error) { return nil, (*effects.HostError)(nil) }, crashed, unknown},
		{"Goexit", func() (any, error) { runtime.Goexit(); return nil, nil }, crashed, unknown},
		{"wrong type", func() (any, error) { return 1, nil }, "invalid_answer|", []runner.Write{sent(1, runner.Completed)}},
	}
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		for _, c := range cases {
			result := mustRun(t, program, acting("catch", "", 0, func(_ context.Context, operation, text string) (any, error) {
				if operation == "send" {
					return c.send()
				}
				return text, nil
			}))
			if !strings.HasPrefix(string(result.Value), `"`+c.caught) || !slices.Equal(result.Writes, c.writes) {
				t.Errorf("%s: caught %s, with the writes %v", c.name, result.Value, result.Writes)
			}
		}
	})
}

func TestUncaughtFailuresOfCalls(t *testing.T) {
	failing := func(err error) desk { return func(context.Context, string, string) (any, error) { return nil, err } }
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		_, err := program.Run(t.Context(), acting("call", "desk.send", 1, failing(errors.New("down"))))
		wantEnding(t, err, runner.Failed, "uncaught HostError: down")

		_, err = program.Run(t.Context(), acting("call", "desk.send", 1, failing(&effects.Denied{Reason: "not yours"})))
		wantEnding(t, err, runner.Denied, "not yours")

		unreached := failing(errors.New("the handler was called"))
		request := acting("call", "desk.send", 1, unreached)
		delete(request.Policy.Allow, "desk.send")
		_, err = program.Run(t.Context(), request)
		wantEnding(t, err, runner.Denied, "desk.send is not allowed")

		_, err = program.Run(t.Context(), acting("call", "desk.shred", 1, unreached))
		wantEnding(t, err, runner.Denied, "not in its manifest")
	})
}

func TestAHandlerThatHangsDoesNotHoldTheRun(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		hang := desk(func(ctx context.Context, operation, text string) (any, error) {
			<-t.Context().Done()
			return echo(ctx, operation, text)
		})
		request := acting("call", "desk.send", 1, hang)
		request.Policy.Budget.Wall = 200 * time.Millisecond
		_, err := program.Run(t.Context(), request)
		wantEnding(t, err, runner.Exhausted, "wall")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result, err := program.Run(ctx, acting("call", "desk.send", 1, func(context.Context, string, string) (any, error) {
			cancel()
			return hang(ctx, "", "")
		}))
		wantEnding(t, err, runner.Cancelled, "stopped")
		if !slices.Equal(result.Writes, []runner.Write{sent(1, runner.Unknown)}) || result.Usage.Fuel == 0 {
			t.Errorf("got %+v", result)
		}
	})
}

func TestAnswersMayComeInAnyOrder(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		secondSeen := make(chan struct{})
		request := acting("overlap", "", 0, func(_ context.Context, _, text string) (any, error) {
			if text == "first" {
				<-secondSeen
			}
			return text, nil
		})
		request.Output = writerFunc(func([]byte) error {
			close(secondSeen)
			return nil
		})
		if result := mustRun(t, program, request); string(result.Value) != `"first"` {
			t.Errorf("got %s", result.Value)
		}
	})
}
