package toolchain_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/priority"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/verifier"
)

const hello = `package main

import "github.com/effc/effc/guest"

var text = guest.Literal("hello\n")

func run(fields []guest.Value) guest.Value {
	guest.Write(text)
	return guest.Int(42)
}

func Program() *guest.Program {
	return &guest.Program{
		Entries: []guest.Entry{{Name: "main"}},
		Shapes:  []guest.Shape{{Kind: guest.ShapeRecord, Make: run}},
	}
}
`

// unseen returns a script that no cache holds.
func unseen() string { return strings.Replace(hello, "hello", rand.Text(), 1) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sharedOptions() toolchain.Options {
	return toolchain.Options{Module: toolchaintest.Module(), CacheDir: testenv.CacheDir(), StateDir: testenv.StateDir()}
}

func privateOptions(t *testing.T) toolchain.Options {
	return toolchain.Options{Module: toolchaintest.Module(), CacheDir: t.TempDir(), StateDir: t.TempDir(), ConfigDir: t.TempDir()}
}

func build(ctx context.Context, tools *toolchain.Toolchain, source string, request toolchain.Request) (*artifact.Artifact, error) {
	proof, err := tools.Verify([]byte(source), toolchaintest.Manifest("crm.get"))
	if err != nil {
		return nil, err
	}
	return tools.Build(ctx, proof, request)
}

// buildUnseen builds with a new toolchain, as a new process would, and reports whether that built a runtime.
func buildUnseen(t *testing.T, options toolchain.Options) (builtRuntime bool) {
	t.Helper()
	var progress strings.Builder
	options.Progress = &progress
	_, err := build(t.Context(), toolchain.New(options), unseen(), toolchain.Request{})
	must(t, err)
	return strings.Contains(progress.String(), "runtime")
}

func TestWhatTheVerifierAcceptsCompiles(t *testing.T) {
	paths, _ := fs.Glob(toolchaintest.Module(), "verifier/testdata/accepted/*.go")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		source, err := fs.ReadFile(toolchaintest.Module(), path)
		must(t, err)
		built := toolchaintest.Build(t, string(source), toolchaintest.Manifest("crm.get"), toolchain.DefaultShape())
		if !bytes.Equal(built.Go, source) || built.Runnable() != nil {
			t.Errorf("%s: the artifact does not describe what was built", path)
		}
	}
}

func TestOnlyWhatIsUsedIsLinked(t *testing.T) {
	links := func(source string, shape artifact.Shape, importPath string) bool {
		return bytes.Contains(toolchaintest.Build(t, source, nil, shape).Binary, []byte(importPath+"."))
	}
	const plugin = "hashicorp/go-plugin"
	if !links(hello, artifact.Portable, plugin) {
		t.Error("the portable shape lacks go-plugin")
	}
	if toolchain.DefaultShape() != artifact.Lean {
		return
	}
	for _, heavy := range append(verifier.Packages()[1:], plugin, "\x00fmt", "\x00reflect", "\x00os", "\x00net") {
		if links(hello, artifact.Lean, heavy) {
			t.Errorf("a lean script links %q", heavy)
		}
	}
}

func TestEachLibraryLinksOnDemand(t *testing.T) {
	uses := map[string]string{
		"decimal": "library.OfInt(1)", "digest": "library.SHA256(nil)", "elementary": "library.Sin(1)", "regex": "library.Compile(text)",
	}
	for name, use := range uses {
		source := strings.NewReplacer(
			"var text", fmt.Sprintf("import library %q\nvar text", verifier.GuestPath+"/"+name),
			"guest.Write(text)", use,
		).Replace(hello)
		toolchaintest.Build(t, source, nil, toolchain.DefaultShape())
	}
}

func TestRuntimeIsBuiltOnce(t *testing.T) {
	if toolchain.DefaultShape() == artifact.Lean {
		t.Setenv("GOPROXY", "off")
		t.Setenv("GOMODCACHE", t.TempDir())
	}
	t.Setenv("GOFLAGS", "-race")
	t.Setenv("GOOS", "plan9")
	options := privateOptions(t)
	var first [3]bool
	var racers sync.WaitGroup
	for i := range first {
		racers.Go(func() { first[i] = buildUnseen(t, options) })
	}
	racers.Wait()
	if strings.Count(fmt.Sprint(first), "true") != 1 {
		t.Errorf("of three first builds, these built the runtime: %v", first)
	}
	if options.StateDir = t.TempDir(); buildUnseen(t, options) {
		t.Error("another state directory built the runtime again")
	}
	for _, pattern := range []string{"importcfg", "1.a"} {
		inputs, _ := filepath.Glob(filepath.Join(options.CacheDir, "*", "entries", "*", pattern))
		stored, err := os.ReadFile(inputs[0])
		must(t, err)
		// The tools would accept the file with this at its end.
		must(t, os.WriteFile(inputs[0], append(stored, '\n'), 0o600))
		if !buildUnseen(t, options) {
			t.Errorf("a changed %s was linked", pattern)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(options.CacheDir, "*", "scratch", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestBinaryDoesNotDependOnWhereItWasBuilt(t *testing.T) {
	source := unseen()
	elsewhere, err := build(t.Context(), toolchain.New(privateOptions(t)), source, toolchain.Request{})
	must(t, err)
	here, err := build(t.Context(), toolchain.New(sharedOptions()), source, toolchain.Request{})
	must(t, err)
	if !bytes.Equal(elsewhere.Binary, here.Binary) {
		t.Error("two builds of one script differ")
	}
}

func TestCachedNeedsNoGo(t *testing.T) {
	tools, key := toolchaintest.New(t), []byte(rand.Text())
	if _, found := tools.Cached(key, ""); found {
		t.Fatal("found what was never built")
	}
	sources := []artifact.Source{{Name: "main.effc", Text: []byte("42")}}
	built, err := build(t.Context(), tools, hello, toolchain.Request{Sources: sources, Key: key})
	must(t, err)
	t.Setenv("EFFC_GO", filepath.Join(t.TempDir(), "none"))
	cached, found := toolchain.New(sharedOptions()).Cached(key, built.Shape)
	if !found || !bytes.Equal(cached.Binary, built.Binary) || string(cached.Sources[0].Text) != "42" {
		t.Error("the artifact was not kept")
	}
	if _, found := tools.Cached(key, artifact.Portable); found && built.Shape != artifact.Portable {
		t.Error("found an artifact of another shape")
	}
	t.Setenv("EFFC_GO", fakeGo(t, "go1.99.0"))
	if _, found := tools.Cached(key, built.Shape); found {
		t.Error("an artifact outlived an upgrade of Go")
	}
}

func TestOnlyThisToolchainsProofsAreBuilt(t *testing.T) {
	foreign, err := verifier.New(toolchaintest.Module()).Verify([]byte(hello), toolchaintest.Manifest())
	must(t, err)
	for _, proof := range []*verifier.Proof{nil, {}, foreign} {
		if _, err := toolchaintest.New(t).Build(t.Context(), proof, toolchain.Request{}); !errors.Is(err, toolchain.ErrInternal) {
			t.Errorf("got %v", err)
		}
	}
}

func TestGoThatDoesNotCompileIsInternal(t *testing.T) {
	// The verifier does not see the trusted main, whose import has this name.
	_, err := build(t.Context(), toolchaintest.New(t), hello+"var _shape int\n", toolchain.Request{})
	if !errors.Is(err, toolchain.ErrInternal) || !strings.Contains(err.Error(), "script.go:") {
		t.Errorf("got %v", err)
	}
}

func TestAScriptIsNotBlamedForTimeThatItWasNotGiven(t *testing.T) {
	options := sharedOptions()
	options.Limits.Time = time.Nanosecond
	ctx := priority.With(t.Context(), priority.Standing{Class: priority.Low})
	if _, err := build(ctx, toolchain.New(options), unseen(), toolchain.Request{}); !errors.Is(err, toolchain.ErrStarved) {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	limits := map[string]toolchain.Limits{"1ns": {Time: time.Nanosecond}}
	if runtime.GOOS == "linux" {
		limits["1.0 MiB of memory"] = toolchain.Limits{Memory: 1 << 20}
	}
	source := unseen() + "func long(n int64) {\n" + strings.Repeat("if guest.CaughtKind() < n { guest.Pay(n) }\n", 5000) + "}\n"
	for mention, limit := range limits {
		options := sharedOptions()
		options.Limits = limit
		_, err := build(t.Context(), toolchain.New(options), source, toolchain.Request{})
		if !errors.Is(err, toolchain.ErrBudget) || !strings.Contains(err.Error(), mention) {
			t.Errorf("with %s: %v", mention, err)
		}
	}
}

func TestCancellingIsNotABudget(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := build(ctx, toolchaintest.New(t), unseen(), toolchain.Request{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAccountWithoutAHome(t *testing.T) {
	options := privateOptions(t)
	options.ConfigDir = filepath.Join(os.Args[0], "not-a-directory")
	if !buildUnseen(t, options) || buildUnseen(t, options) {
		t.Error("the runtime must be built exactly once")
	}
}

func TestBadSettingsNameTheirVariable(t *testing.T) {
	options := privateOptions(t)
	options.CacheDir = os.Args[0]
	for _, variable := range []string{"EFFC_CACHE_DIR", "EFFC_CACHE_SIZE"} {
		err := toolchain.New(options).Warm(t.Context(), "")
		if !errors.Is(err, toolchain.ErrSetup) || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s: %v", variable, err)
		}
		t.Setenv("EFFC_CACHE_SIZE", "plenty")
	}
}

func BenchmarkNewScript(b *testing.B) {
	must(b, toolchaintest.New(b).Warm(b.Context(), ""))
	for b.Loop() {
		_, err := build(b.Context(), toolchain.New(sharedOptions()), unseen(), toolchain.Request{})
		must(b, err)
	}
}

func BenchmarkCacheHit(b *testing.B) {
	key := []byte("hello")
	_, err := build(b.Context(), toolchaintest.New(b), hello, toolchain.Request{Key: key})
	must(b, err)
	for b.Loop() {
		if _, found := toolchain.New(sharedOptions()).Cached(key, ""); !found {
			b.Fatal("no hit")
		}
	}
}
