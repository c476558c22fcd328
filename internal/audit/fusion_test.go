//go:build linux || darwin

package audit

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/verifier"
)

var fusedInstruction = regexp.MustCompile(`\((.+):(\d+)\)\s+FN?M(ADD|SUB)[SD]\b`)

func TestProductsAndQuotientsAreRoundedBeforeASum(t *testing.T) {
	checked := scripttest.Check(t, "a.effc", "fun main(a: Double, b: Double) = listOf(a * b + 1.5, a / 2.0 + b)")
	if source := scripttest.Generate(t, checked, codegen.Options{}); strings.Count(source, "float64(a ") != 2 {
		t.Errorf("a conversion must forbid Go to fuse each of the two:\n%s", source)
	}
}

// On arm64 Go fuses a product with a sum wherever it may, and that cannot be switched off. So this reads the code: each
// fused instruction must come from math.FMA, which rounds alike everywhere.
func TestNothingIsFusedOnArm64(t *testing.T) {
	if !*full {
		t.Skip("it compiles part of Go's library for arm64, so it needs -full")
	}
	module := t.TempDir()
	guest, err := fs.Sub(toolchaintest.Module(), "guest")
	err = errors.Join(err, os.CopyFS(filepath.Join(module, "guest"), guest))
	files := map[string]string{
		"go.mod":           "module " + verifier.ModulePath + "\ngo " + strings.TrimPrefix(verifier.Language, "go"),
		"canary/canary.go": "package canary\nfunc Fused(a, b, c float64) float64 { return a*b + c }",
	}
	patterns := append(verifier.Packages(), "./canary", "./scripts/...")
	for _, path := range programs(t) {
		if source, _ := generate(t, path); strings.Contains(source, "float64") {
			files["scripts/"+filepath.Base(path)+".d/script.go"] = strings.Replace(source, "package main", "package script", 1)
		}
	}
	for name, text := range files {
		path := filepath.Join(module, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	asked, canaries := 0, 0
	for _, place := range fusedPlaces(t, module, patterns) {
		text, _ := os.ReadFile(filepath.Join(module, place.file))
		switch line := strings.Split(string(text)+strings.Repeat("\n", place.line), "\n")[place.line-1]; {
		case strings.Contains(line, "math.FMA("):
			asked++
		case strings.HasPrefix(place.file, "canary"):
			canaries++
		default:
			t.Errorf("%s:%d is fused: %s", place.file, place.line, line)
		}
	}
	if asked == 0 || canaries == 0 {
		t.Errorf("the listing shows %d instructions of math.FMA, and %d of the canary", asked, canaries)
	}
	t.Logf("the runtime and %d programs have %d fused instructions of math.FMA", len(files)-2, asked)
}

type place struct {
	file string
	line int
}

func fusedPlaces(t *testing.T, module string, patterns []string) (places []place) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-trimpath", "-gcflags=-S"}, patterns...)...)
	build.Dir, build.Env = module, append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "GOARM64=v8.0", "CGO_ENABLED=0", "GOWORK=off")
	listing, err := build.StderrPipe()
	if err := errors.Join(err, build.Start()); err != nil {
		t.Fatal(err)
	}
	var last string
	lines := bufio.NewScanner(listing)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		if last = lines.Text(); !strings.Contains(last, "\tF") {
			continue
		}
		if match := fusedInstruction.FindStringSubmatch(last); match != nil {
			line, _ := strconv.Atoi(match[2])
			places = append(places, place{strings.TrimPrefix(match[1], verifier.ModulePath+"/"), line})
		}
	}
	if err := errors.Join(lines.Err(), build.Wait()); err != nil {
		t.Fatalf("%v: %s", err, last)
	}
	return places
}
