package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/runner"
)

// The guests in testdata are built by go build, since the verifier would refuse them.
var (
	leanActor     = guestBinary("actor", "")
	portableActor = guestBinary("actor", "portable")
)

func guestBinary(name, tags string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		directory, err := os.MkdirTemp("", "guest")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(directory) }()
		path := filepath.Join(directory, name)
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-tags", tags, "-o", path, "./testdata/"+name)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		return os.ReadFile(path)
	})
}

func binaryOf(t testing.TB, build func() ([]byte, error)) []byte {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

var (
	stringType = effects.Type{Kind: effects.String}
	textParams = []effects.Field{{Name: "text", Type: stringType}}

	deskSignature = effects.Signature{Name: "desk", Operations: []effects.Operation{
		{Name: "echo", Params: textParams, Result: stringType, ReadOnly: true},
		{Name: "send", Params: textParams, Result: stringType},
	}}
)

func artifactOf(shape artifact.Shape, binary []byte) *artifact.Artifact {
	params := []effects.Field{{Name: "act", Type: stringType}, textParams[0], {Name: "n", Type: effects.Type{Kind: effects.Int}}}
	return &artifact.Artifact{
		Sources: []artifact.Source{{Name: "actor.effc"}},
		Manifest: &effects.Manifest{
			Version:    effects.ManifestVersion,
			Effects:    []string{effects.ConsoleWrite, "desk.echo", "desk.send"},
			Signatures: []effects.Signature{deskSignature},
			Entries:    []effects.Entry{{Name: "main", Params: params}},
		},
		Shape: shape, Platform: artifact.ThisPlatform, Binary: binary,
	}
}

func load(t testing.TB, built *artifact.Artifact) *runner.Program {
	t.Helper()
	return loadFrom(t, newSupply(t, nil, runner.PoolLimits{}), built)
}

func newSupply(t testing.TB, launcher runner.Launcher, limits runner.PoolLimits) *runner.Supply {
	supply := runner.NewSupply(launcher, limits)
	t.Cleanup(func() { _ = supply.Close() })
	return supply
}

func loadFrom(t testing.TB, supply *runner.Supply, built *artifact.Artifact) *runner.Program {
	t.Helper()
	program, err := supply.Load(built, effects.OwnProcess)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := program.Close(); err != nil {
			t.Error(err)
		}
	})
	return program
}

func shapes() []artifact.Shape {
	if runtime.GOOS == "windows" {
		return []artifact.Shape{artifact.Portable}
	}
	return []artifact.Shape{artifact.Lean, artifact.Portable}
}

func actorArtifact(t testing.TB, shape artifact.Shape) *artifact.Artifact {
	if shape == artifact.Lean {
		return artifactOf(shape, binaryOf(t, leanActor))
	}
	return artifactOf(shape, binaryOf(t, portableActor))
}

func inEachShape(t *testing.T, test func(*testing.T, *runner.Program)) {
	for _, shape := range shapes() {
		t.Run(string(shape), func(t *testing.T) { test(t, load(t, actorArtifact(t, shape))) })
	}
}

// desk handles both operations with one function.
type desk func(ctx context.Context, operation, text string) (any, error)

func echo(_ context.Context, _, text string) (any, error) { return text, nil }

func (desk) Signature() effects.Signature { return deskSignature }

func (d desk) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	var decoded struct{ Text string }
	if err := json.Unmarshal(args, &decoded); err != nil {
		return nil, err
	}
	answer, err := d(ctx, operation, decoded.Text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// acting asks the actor for one act, with everything allowed.
func acting(act, text string, n int64, handler desk) runner.Request {
	input, _ := json.Marshal(map[string]any{"act": act, "text": text, "n": n})
	return runner.Request{Input: input, Handlers: []effects.Handler{handler}, Policy: effects.AllowAll(deskSignature)}
}

func mustRun(t testing.TB, program *runner.Program, request runner.Request) *runner.Result {
	t.Helper()
	result, err := program.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantEnding also checks that nothing of Go shows in the error.
func wantEnding(t *testing.T, err error, status runner.Status, words string) {
	t.Helper()
	ending, ok := errors.AsType[*runner.Error](err)
	if !ok || ending.Status != status || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %#v\nwant status %s with %q", err, status, words)
	}
	for _, internal := range []string{"goroutine", "runtime.", "runtime error", ".go:", "0x"} {
		if strings.Contains(err.Error(), internal) {
			t.Errorf("the error shows %q: %v", internal, err)
		}
	}
}

// writerFunc makes a function an io.Writer.
type writerFunc func(data []byte) error

func (w writerFunc) Write(data []byte) (int, error) { return len(data), w(data) }
