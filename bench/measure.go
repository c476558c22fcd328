package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/effc/effc"
)

// side does some work once, and gives its answer.
type side func() (string, error)

// race has the sides take turns, so that they meet the same load, and returns the median wall time of each.
// Every answer must be the wanted one.
func race(turns int, want string, sides ...side) ([]time.Duration, error) {
	times := make([][]time.Duration, len(sides))
	for range turns {
		for i, work := range sides {
			began := time.Now()
			answer, err := work()
			times[i] = append(times[i], time.Since(began))
			if err != nil {
				return nil, err
			}
			if answer != want {
				return nil, fmt.Errorf("side %d answered %q, not %q", i+1, answer, want)
			}
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][turns/2]
	}
	return medians, nil
}

func command(name string, args ...string) side {
	return func() (string, error) { return outputOf(exec.Command(name, args...)) }
}

func outputOf(process *exec.Cmd) (string, error) {
	var complaint strings.Builder
	process.Stderr = &complaint
	output, err := process.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", process.Args[0], err, &complaint)
	}
	return string(output), nil
}

// running runs a program through the Go API. Its answer is what the command line would print, without the last newline.
func running(program *effc.Program, input any) side {
	return func() (string, error) {
		result, err := program.Run(context.Background(), input)
		return result.Output + string(result.Value), err
	}
}

func (b *bench) compileFile(path string, options ...effc.CompileOption) (*effc.Program, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return b.host.Compile(context.Background(), filepath.Base(path), source, options...)
}

// buildGo builds a package as it would be shipped, and returns the binary's path.
func (b *bench) buildGo(dir, pkg string, flags ...string) (string, error) {
	binary := filepath.Join(b.scratch, filepath.Base(pkg))
	build := exec.Command("go", slices.Concat([]string{"build", "-C", dir, "-ldflags=-s -w", "-o", binary}, flags, []string{pkg})...)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return binary, build.Run()
}

var tableWriter = io.MultiWriter(os.Stdout, &printed)

func row(cells ...string) { fmt.Fprintln(tableWriter, "| "+strings.Join(cells, " | ")+" |") }

func heading(cells ...string) {
	fmt.Fprintln(tableWriter)
	row(cells...)
	fmt.Fprintln(tableWriter, strings.Repeat("|---", len(cells))+"|")
}

func milliseconds(d time.Duration) string {
	digits := 0
	if d < 20*time.Millisecond {
		digits = 2
	}
	return fmt.Sprintf("%.*f ms", digits, d.Seconds()*1000)
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func geometricMean(ratios []float64) float64 {
	logs := 0.0
	for _, r := range ratios {
		logs += math.Log(r)
	}
	return math.Exp(logs / float64(len(ratios)))
}

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func verdict(figure, most float64) string {
	if figure <= most {
		return "met"
	}
	return "missed"
}
