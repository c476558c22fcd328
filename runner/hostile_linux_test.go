package runner_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/runner"
)

func TestAGuestThatPaysNoFuelMeetsTheProcessorLimit(t *testing.T) {
	t.Parallel()
	request := acting("stall", "", 0, echo)
	request.Policy.Budget.Fuel, request.Policy.Budget.Wall = 10_000, time.Hour
	_, err := load(t, artifactOf(artifact.Lean, binaryOf(t, leanActor))).Run(t.Context(), request)
	wantEnding(t, err, runner.Exhausted, "processor time")
}

func tallying(calls *atomic.Int64) desk {
	return func(context.Context, string, string) (any, error) {
		calls.Add(1)
		return "", nil
	}
}

func awaitedFrame(id int64, operation, args string) []byte {
	return wire.Append(nil, wire.KindCallNow, id, wire.Call{Operation: operation, Args: []byte(args)})
}

func TestARepeatedFrameRepeatsNoWrite(t *testing.T) {
	send := awaitedFrame(1, "desk.send", `{"text":""}`)
	var calls atomic.Int64
	_, err := load(t, impostor(t, artifact.Lean, wire.LeanHandshake, send, send)).Run(t.Context(), acting("", "", 0, tallying(&calls)))
	if wantEnding(t, err, runner.Internal, "numbered call 2 as 1"); calls.Load() != 1 {
		t.Errorf("the handler was called %d times", calls.Load())
	}
}

// Whatever is done to a good conversation, the run ends, within its budget, and lists each write that it made.
func TestDamagedConversations(t *testing.T) {
	t.Parallel()
	good := slices.Concat(
		awaitedFrame(1, "desk.send", `{"text":"a"}`), rawFrame(wire.KindOutput, "01234567"),
		awaitedFrame(2, "desk.send", `{"text":"b"}`), endFrame(wire.End{Result: []byte("1"), Usage: wire.Usage{Fuel: 5}}),
	)
	random, statuses := rand.New(rand.NewPCG(1, 2)), map[runner.Status]int{}
	for range 60 {
		frames, at := slices.Clone(good), random.IntN(len(good))
		if random.IntN(3) == 0 {
			frames = slices.Insert(frames, at, good[random.IntN(at+1):at]...)
		} else {
			frames[at] ^= 1 << random.IntN(8)
		}
		var calls atomic.Int64
		request := acting("", "", 0, tallying(&calls))
		budget := &request.Policy.Budget
		budget.Calls, budget.Output, budget.Message, budget.Fuel = 2, 10, 100, 1_000_000
		// The padding completes a frame whose length has grown, so that no run has to wait for its wall.
		program := load(t, impostor(t, artifact.Lean, wire.LeanHandshake, frames, make([]byte, 2*wire.MaxEnvelope)))
		result, err := program.Run(t.Context(), request)
		if program.Close(); result == nil {
			continue // it claimed that its input was bad
		}
		statuses[result.Status]++
		if made := calls.Load(); made > 2 || made != int64(len(result.Writes)) || len(result.Output) > 10 ||
			result.Usage.Fuel < 0 || result.Usage.Fuel > budget.Fuel {
			t.Errorf("%q made %d calls: %+v, %v", frames, made, result, err)
		}
	}
	if statuses[runner.OK] == 0 || statuses[runner.Internal] == 0 || statuses[runner.Denied] == 0 {
		t.Errorf("the runs ended as %v", statuses)
	}
}
