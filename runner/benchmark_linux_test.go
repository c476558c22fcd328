package runner_test

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
)

func benchmarkEachShape(b *testing.B, benchmark func(*testing.B, *runner.Program)) {
	for _, shape := range shapes() {
		program := load(b, actorArtifact(b, shape))
		b.Run(string(shape), func(b *testing.B) { benchmark(b, program) })
	}
}

// BenchmarkStart takes turns with an empty Go program, so that both meet the same load.
func BenchmarkStart(b *testing.B) {
	empty := filepath.Join(b.TempDir(), "empty")
	if err := os.WriteFile(empty, binaryOf(b, guestBinary("empty", "")), 0o700); err != nil {
		b.Fatal(err)
	}
	benchmarkEachShape(b, func(b *testing.B, program *runner.Program) {
		var ours, theirs []time.Duration
		request := acting("return", "", 0, echo)
		for b.Loop() {
			began := time.Now()
			mustRun(b, program, request)
			between := time.Now()
			if err := exec.Command(empty).Run(); err != nil {
				b.Fatal(err)
			}
			ours, theirs = append(ours, between.Sub(began)), append(theirs, time.Since(between))
		}
		b.ReportMetric(median(ours), "ns/op")
		b.ReportMetric(median(ours)/median(theirs), "x-empty")
	})
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// mute answers without work, so that only the round trip is measured.
type mute struct{ desk }

func (mute) Handle(context.Context, string, json.RawMessage) (json.RawMessage, error) {
	return json.RawMessage(`""`), nil
}

func BenchmarkCall(b *testing.B) {
	benchmarkEachShape(b, func(b *testing.B, program *runner.Program) {
		request := acting("call", "desk.echo", int64(b.N), nil)
		request.Handlers, request.Policy.Budget.Calls = []effects.Handler{mute{}}, math.MaxInt64
		mustRun(b, program, request)
	})
}

func BenchmarkPrint(b *testing.B) {
	benchmarkEachShape(b, func(b *testing.B, program *runner.Program) {
		request := acting("print", "a line of output\n", int64(b.N), echo)
		request.Output, request.Policy.Budget.Output = io.Discard, math.MaxInt64
		mustRun(b, program, request)
	})
}

func BenchmarkIdleMemory(b *testing.B) {
	private := regexp.MustCompile(`Anonymous: +(\d+) kB`)
	benchmarkEachShape(b, func(b *testing.B, program *runner.Program) {
		var kilobytes float64
		for b.Loop() {
			_, err := whileIdle(b, program, func(pid int) {
				kilobytes, _ = strconv.ParseFloat(private.FindStringSubmatch(procFile(pid, "smaps_rollup"))[1], 64)
			})
			if err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(kilobytes, "private-KiB")
	})
}
