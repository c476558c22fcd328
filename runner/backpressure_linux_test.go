package runner_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/runner"
)

// flooding is a guest that sends calls, and never reads.
func flooding(t *testing.T, calls int64, text string) *runner.Program {
	var frames [][]byte
	for id := range calls {
		frames = append(frames, callFrame(id+1, "desk.echo", `{"text":"`+text+`"}`))
	}
	return load(t, impostor(t, artifact.Lean, wire.LeanHandshake, frames...))
}

func TestLargeCallsAreReadOnlyAsOthersFinish(t *testing.T) {
	var started atomic.Int64
	request := acting("", "", 0, func(ctx context.Context, _, _ string) (any, error) {
		started.Add(1)
		<-ctx.Done()
		return nil, ctx.Err()
	})
	request.Policy.Budget.Message, request.Policy.Budget.Wall = 1<<20, 500*time.Millisecond
	_, err := flooding(t, 8, strings.Repeat("x", 1e6)).Run(t.Context(), request)
	if wantEnding(t, err, runner.Exhausted, "wall"); started.Load() > 2 {
		t.Errorf("the host held %d calls", started.Load())
	}
}

func TestUnreadAnswersCountAgainstMemory(t *testing.T) {
	large := strings.Repeat("x", 1e6)
	request := acting("", "", 0, func(context.Context, string, string) (any, error) { return large, nil })
	request.Policy.Budget.Message, request.Policy.Budget.Memory = 1<<20, 4<<20
	_, err := flooding(t, 20, "").Run(t.Context(), request)
	wantEnding(t, err, runner.Exhausted, "memory")
}

func TestABlockedWriterDoesNotOutlastTheWall(t *testing.T) {
	request := acting("print", "text\n", 10, echo)
	request.Policy.Budget.Wall = 500 * time.Millisecond
	request.Output = writerFunc(func([]byte) error { <-t.Context().Done(); return nil })
	_, err := load(t, actorArtifact(t, artifact.Lean)).Run(t.Context(), request)
	wantEnding(t, err, runner.Exhausted, "wall")
}
