package runner_test

import (
	"context"
	"math"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/runner"
)

var impostorBinary = guestBinary("impostor", "")

// impostor makes a guest that prints the handshake, sends the frames, and never exits or answers.
func impostor(t *testing.T, shape artifact.Shape, handshake string, frames ...[]byte) *artifact.Artifact {
	part := "\nimpostor:" + strings.TrimSpace(handshake) + "\n"
	return artifactOf(shape, slices.Concat(binaryOf(t, impostorBinary), []byte(part), slices.Concat(frames...)))
}

func callFrame(id int64, operation, args string) []byte {
	return wire.Append(nil, wire.KindCall, id, wire.Call{Operation: operation, Args: []byte(args)})
}

func endFrame(end wire.End) []byte { return wire.Append(nil, wire.KindEnd, 0, end) }

func rawFrame(kind wire.Kind, payload string) []byte {
	return wire.Append(nil, kind, 1, wire.Raw(payload))
}

// hugeFrame is a header that promises four gigabytes.
func hugeFrame(kind wire.Kind) []byte {
	return append(rawFrame(kind, "")[:wire.HeaderSize-4], 0xff, 0xff, 0xff, 0xff)
}

func TestTheGatewayTrustsNoFrame(t *testing.T) {
	const args = `{"text":""}`
	var flood []byte
	for id := range int64(wire.MaxInFlight + 1) {
		flood = append(flood, callFrame(id+1, "desk.echo", args)...)
	}
	cases := []struct {
		name   string
		frames []byte
		status runner.Status
		words  string
	}{
		{"unknown kind", rawFrame(99, ""), runner.Internal, "kind 99"},
		{"the host's kind", rawFrame(wire.KindAnswer, "1"), runner.Internal, "broke the rules"},
		{"huge call", hugeFrame(wire.KindCall), runner.Exhausted, "message"},
		{"huge output", hugeFrame(wire.KindOutput), runner.Internal, "in one frame"},
		{"short call", rawFrame(wire.KindCall, "\xff\xff\xff\xff"), runner.Internal, "malformed"},
		{"short end", rawFrame(wire.KindEnd, "\x00"), runner.Internal, "malformed"},
		{"skipped number", callFrame(2, "desk.send", args), runner.Internal, "numbered call 1 as 2"},
		{"outside the manifest", callFrame(1, "fs.read\x1b", args), runner.Denied, `fs.read\x1b`},
		{"too many in flight", flood, runner.Internal, "in flight"},
		{"too much output", rawFrame(wire.KindOutput, "0123456789!"), runner.Exhausted, "output"},
		{"result that is not JSON", endFrame(wire.End{Result: []byte("{")}), runner.Internal, "not JSON"},
		{"invented budget", endFrame(wire.End{Ending: wire.Exhausted, Message: "luck"}), runner.Internal, "unknown budget"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			request := acting("", "", 0, func(ctx context.Context, _, _ string) (any, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			})
			request.Policy.Budget.Output = 10
			result, err := load(t, impostor(t, artifact.Lean, wire.LeanHandshake, c.frames)).Run(t.Context(), request)
			if wantEnding(t, err, c.status, c.words); len(result.Output) > 10 || len(result.Writes) > 0 {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestArgumentsOfTheWrongTypeReachNoHandler(t *testing.T) {
	var frames [][]byte
	for i, args := range []string{``, `[]`, `{}`, `{"text":1}`, `{"text":"a","text":"b"}`, `{"text":"a","Text":"b"}`} {
		frames = append(frames, callFrame(int64(i+1), "desk.send", args))
	}
	frames = append(frames, endFrame(wire.End{Usage: wire.Usage{Fuel: math.MaxInt64, PeakMemory: -1}}))
	result := mustRun(t, load(t, impostor(t, artifact.Lean, wire.LeanHandshake, frames...)), acting("", "", 0, echo))
	if len(result.Writes) > 0 || result.Usage.Fuel != effects.DefaultBudget().Fuel || result.Usage.PeakMemory != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestOutputNeedsTheManifest(t *testing.T) {
	built := impostor(t, artifact.Lean, wire.LeanHandshake, rawFrame(wire.KindOutput, "hello"))
	built.Manifest.Effects = built.Manifest.Effects[1:]
	_, err := load(t, built).Run(t.Context(), acting("", "", 0, echo))
	wantEnding(t, err, runner.Denied, effects.ConsoleWrite)
}

func TestNoCallIsServedBeforeTheHandshakeIsChecked(t *testing.T) {
	for _, handshake := range []string{"1|99|unix|inherited|netrpc", "2|1|unix|inherited|netrpc", "1|1|unix|x|grpc", "hello"} {
		built := impostor(t, artifact.Lean, handshake, callFrame(1, "desk.send", `{"text":""}`))
		result, err := load(t, built).Run(t.Context(), acting("", "", 0, echo))
		if wantEnding(t, err, runner.Internal, "did not shake hands"); result.Usage.Calls > 0 {
			t.Errorf("%s: got %+v", handshake, result)
		}
	}
}

func TestASilentGuestMeetsTheWall(t *testing.T) {
	for _, handshake := range []string{"", wire.LeanHandshake} {
		request := acting("", strings.Repeat("x", 4<<20), 0, echo) // more than the channel holds
		request.Policy.Budget.Wall = 100 * time.Millisecond
		_, err := load(t, impostor(t, artifact.Lean, handshake, rawFrame(wire.KindNote, "half")[:15])).Run(t.Context(), request)
		wantEnding(t, err, runner.Exhausted, "wall")
	}
}

// go-plugin dials what a handshake names, both to connect and to kill.
func TestTheHostDialsNoAddressOfTheGuestsChoosing(t *testing.T) {
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(shortTempDir(t), "bait")} {
		bait, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = bait.Close() }()
		var dialled atomic.Bool
		go func() {
			_, err := bait.Accept()
			dialled.Store(err == nil)
		}()
		handshake := "1|1|" + network + "|" + bait.Addr().String() + "|netrpc"
		mustRun(t, load(t, impostor(t, artifact.Lean, handshake, endFrame(wire.End{}))), acting("", "", 0, echo))
		_, err = load(t, impostor(t, artifact.Portable, handshake)).Run(t.Context(), acting("", "", 0, echo))
		if wantEnding(t, err, runner.Internal, "not its own"); dialled.Load() {
			t.Errorf("the host dialled %s", bait.Addr())
		}
	}
}
