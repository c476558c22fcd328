package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest"
	"github.com/effc/effc/runner"
)

func TestResultAndUsage(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		request := acting("return", "é", 2, echo)
		request.Input = append([]byte("\uFEFF"), append(request.Input, "\r\n"...)...)
		first, second := mustRun(t, program, request), mustRun(t, program, request)
		if first.Status != runner.OK || string(first.Value) != `"éé"` {
			t.Errorf("got %+v", first)
		}
		if used := first.Usage; used.Fuel <= 0 || used.Fuel != second.Usage.Fuel || used.Wall <= 0 || used.Calls != 0 {
			t.Errorf("usage is %+v, and then %+v", used, second.Usage)
		}
		if peak := mustRun(t, program, acting("hoard", "", 100_000, echo)).Usage.PeakMemory; peak < 8_800_000 || peak > 20<<20 {
			t.Errorf("100,000 nodes of 88 bytes peak at %d", peak)
		}
	})
}

func TestLargeInputAndResult(t *testing.T) {
	text := strings.Repeat("0123456789", 300_000)
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		for _, act := range []string{"return", "call big"} {
			if result := mustRun(t, program, acting(act, text, 1, echo)); string(result.Value) != strconv.Quote(text) {
				t.Errorf("%s: got %d bytes", act, len(result.Value))
			}
		}
	})
}

func TestOutputIsKeptWhole(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		result := mustRun(t, program, acting("print", "déjà vu\n", 50_000, echo))
		if result.Output != strings.Repeat("déjà vu\n", 50_000) || result.Value != nil {
			t.Errorf("got %d bytes and the value %s", len(result.Output), result.Value)
		}
	})
}

func TestOutputArrivesWhileTheScriptRuns(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var streamed string
		request := acting("spin", "working", 0, echo)
		request.Output = writerFunc(func(data []byte) error {
			streamed += string(data)
			cancel()
			return nil
		})
		result, err := program.Run(ctx, request)
		wantEnding(t, err, runner.Cancelled, "stopped")
		if streamed != "working" || result.Output != "" || !errors.Is(err, context.Canceled) {
			t.Errorf("streamed %q, kept %q, error %v", streamed, result.Output, err)
		}
	})
}

func TestBrokenOutputEndsTheRun(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		request := acting("spin", "working", 0, echo)
		request.Output = writerFunc(func([]byte) error { return io.ErrClosedPipe })
		if _, err := program.Run(t.Context(), request); !errors.Is(err, io.ErrClosedPipe) {
			t.Error(err)
		}
	})
}

func TestNotesCannotSteerATerminal(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		var trace strings.Builder
		request := acting("note", "step \x1b[2J", 0, echo)
		request.Trace = &trace
		if mustRun(t, program, request); trace.String() != `step \x1b[2J`+"\n" {
			t.Errorf("got %q", trace.String())
		}
	})
}

func TestUncaughtEndings(t *testing.T) {
	cases := []struct {
		act    string
		fault  guest.FaultKind
		status runner.Status
		words  string
	}{
		{"throw", guest.IllegalStateFault, runner.Failed, "uncaught IllegalStateException: oh\\a\n    at main (actor.effc:9)"},
		{"throw", guest.DeniedFault, runner.Failed, "uncaught Denied"}, // the host denied nothing
		{"nil", 0, runner.Failed, "read before it was initialised"},
		{"cast", 0, runner.Failed, "ClassCastException"},
		{"abort", 0, runner.Failed, "resumed after it had been abandoned"},
		{"panic", 0, runner.Internal, "runtime failed"},
	}
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		for _, c := range cases {
			_, err := program.Run(t.Context(), acting(c.act, "oh\a", int64(c.fault), echo))
			wantEnding(t, err, c.status, c.words)
		}
	})
}

func TestBadRequestsStartNothing(t *testing.T) {
	program := load(t, actorArtifact(t, shapes()[0]))
	for words, spoil := range map[string]func(*runner.Request){
		"bad input":            func(r *runner.Request) { r.Input = json.RawMessage(`{"act":`) },
		"act":                  func(r *runner.Request) { r.Input = json.RawMessage(`{"act":1,"text":"","n":0}`) },
		`"other"; it has main`: func(r *runner.Request) { r.Entry = "other" },
		"fuel":                 func(r *runner.Request) { r.Policy.Budget.Fuel = -1 },
	} {
		request := acting("return", "", 0, echo)
		spoil(&request)
		result, err := program.Run(t.Context(), request)
		if _, ok := errors.AsType[*runner.InputError](err); !ok || result != nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, %v; want an InputError with %q", result, err, words)
		}
	}
}

type changedDesk struct{ desk }

func (changedDesk) Signature() effects.Signature {
	return effects.Signature{Name: "desk", Operations: []effects.Operation{{Name: "echo", Result: stringType}}}
}

func TestOtherHandlersOrPlatformAreUnverified(t *testing.T) {
	built := actorArtifact(t, shapes()[0])
	program := load(t, built)
	for _, handlers := range [][]effects.Handler{nil, {changedDesk{echo}}} {
		request := acting("return", "", 0, echo)
		request.Handlers = handlers
		_, err := program.Run(t.Context(), request)
		wantEnding(t, err, runner.Unverified, "built for other handlers")
	}
	built.Platform = "plan9/mips"
	_, err := runner.Load(built)
	wantEnding(t, err, runner.Unverified, "plan9/mips")
}

func TestCloseSparesRunsThatHaveStarted(t *testing.T) {
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		request := acting("call", "desk.echo", 2, func(context.Context, string, string) (any, error) {
			return "done", program.Close()
		})
		mustRun(t, program, request)
		if _, err := program.Run(t.Context(), request); !errors.Is(err, runner.ErrClosed) {
			t.Error(err)
		}
	})
}

func TestConcurrentRunsAreApart(t *testing.T) {
	const runs = 12
	inEachShape(t, func(t *testing.T, program *runner.Program) {
		var arrived, done sync.WaitGroup
		arrived.Add(runs)
		for i := range runs {
			done.Go(func() {
				result, err := program.Run(t.Context(), acting("call big", strconv.Itoa(i), 1,
					func(_ context.Context, _, text string) (any, error) {
						arrived.Done()
						arrived.Wait()
						return text, nil
					}))
				if err != nil || string(result.Value) != strconv.Quote(strconv.Itoa(i)) {
					t.Errorf("run %d gave %+v, %v", i, result, err)
				}
			})
		}
		done.Wait()
	})
}
