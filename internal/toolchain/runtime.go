package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/cache"
	"github.com/effc/effc/verifier"
)

const (
	// runtimeTime bounds the one-time build, downloads included.
	runtimeTime      = 30 * time.Minute
	progressInterval = 5 * time.Second
	// importFile maps each package of a runtime to its archive, which is named relative to the file.
	importFile = "importcfg"
)

// listArgs makes the go command compile packages, and print the archive of each.
var listArgs = []string{
	"list", "-export", "-deps", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false",
	"-f", "{{if .Export}}{{.ImportPath}}={{.Export}}{{end}}",
}

// DefaultShape is the lean shape wherever there is one.
func DefaultShape() artifact.Shape {
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" {
		return artifact.Lean
	}
	return artifact.Portable
}

// guestRuntime is all that a script is linked with: one shape, and the optional packages that it imports.
type guestRuntime struct {
	shape    artifact.Shape
	optional []string
	files    []sourceFile
	tools    goTools
	cache    *cache.Cache
	key      cache.Key
	progress io.Writer
}

func (t *Toolchain) runtimeFor(ctx context.Context, shape artifact.Shape, imports []string) (*guestRuntime, error) {
	source, err := t.guest()
	if err != nil {
		return nil, err
	}
	r := &guestRuntime{shape: shape, progress: t.progress}
	r.optional = slices.DeleteFunc(slices.Clone(imports), func(path string) bool { return path == verifier.GuestPath })
	if shape == "" {
		r.shape = DefaultShape()
	}
	module := source.requirements
	switch r.shape {
	case artifact.Portable:
	case DefaultShape():
		// A module that requires nothing cannot need the network.
		alone := fmt.Appendf(nil, "module %s\n\ngo %s\n", verifier.ModulePath, strings.TrimPrefix(verifier.Language, "go"))
		module = []sourceFile{{"go.mod", alone}}
	default:
		return nil, fmt.Errorf("%s has no link shape %q", runtime.GOOS, shape)
	}
	if r.tools, err = findGo(ctx); err != nil {
		return nil, err
	}
	r.files = slices.Concat(source.code, module)
	digest := digestOf(module)
	r.key = cache.KeyOf([]byte("runtime"), source.digest[:], digest[:], fmt.Append(nil, r.tools, r.packages(), r.tools.targetEnv(), listArgs))
	r.cache, err = t.cache()
	return r, err
}

func (r *guestRuntime) shapePackage() string { return verifier.GuestPath + "/" + string(r.shape) }

func (r *guestRuntime) packages() []string { return append([]string{r.shapePackage()}, r.optional...) }

// open returns the runtime's archives once check has passed them. It builds them if they are missing, and again if
// check finds them changed.
func (r *guestRuntime) open(ctx context.Context, check func(*cache.Tree) error) (*cache.Tree, error) {
	attempt := func() (*cache.Tree, error) {
		tree, err := r.cache.Tree(ctx, r.key, func(dir string) error { return r.build(ctx, dir) })
		if err != nil {
			return nil, err
		}
		if err := check(tree); err != nil {
			tree.Close()
			return nil, err
		}
		return tree, nil
	}
	if tree, err := attempt(); !errors.Is(err, cache.ErrChanged) {
		return tree, err
	}
	return attempt()
}

func (r *guestRuntime) build(ctx context.Context, dir string) error {
	defer r.showProgress()()
	work, err := r.cache.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	module := filepath.Join(work, "module")
	if err := writeFiles(module, r.files...); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, runtimeTime)
	defer cancel()
	list := exec.CommandContext(ctx, r.tools.command(), slices.Concat(listArgs, r.packages())...)
	list.Dir, list.Env = module, r.goEnv(work)
	archives, err := run(list, 0)
	if err != nil && r.shape == artifact.Portable {
		return fmt.Errorf("building the portable runtime, which downloads go-plugin unless Go's module cache has it: %w", err)
	} else if err != nil {
		return fmt.Errorf("building the runtime with %s: %w", r.tools.command(), err)
	}
	return keepArchives(dir, string(archives))
}

// goEnv keeps the user's proxies and caches, and none of the settings that change what is built.
func (r *guestRuntime) goEnv(work string) []string {
	env := slices.Concat(os.Environ(), r.tools.targetEnv(), []string{
		"GOFLAGS=-mod=readonly", "GOWORK=off", "GO111MODULE=on", "GOTOOLCHAIN=local",
		"GOROOT=" + r.tools.root, "GOTMPDIR=" + work,
	})
	if !hasBuildCache() {
		env = append(env, "GOCACHE="+filepath.Join(work, "go-build"))
	}
	return env
}

// hasBuildCache reports whether the go command can use its own cache, which makes a second runtime quick to build.
func hasBuildCache() bool {
	if dir := os.Getenv("GOCACHE"); dir != "" {
		return filepath.IsAbs(dir)
	}
	dir, err := os.UserCacheDir()
	return err == nil && os.MkdirAll(filepath.Join(dir, "go-build"), 0o700) == nil
}

// keepArchives copies the listed archives, since the go command may remove its own at any time.
func keepArchives(dir, listing string) error {
	var imports []byte
	for i, line := range strings.Split(listing, "\n") {
		importPath, archive, listed := strings.Cut(line, "=")
		if !listed {
			continue
		}
		name := strconv.Itoa(i) + ".a"
		contents, err := os.ReadFile(archive)
		if err != nil {
			return err
		}
		if err := writeFiles(dir, sourceFile{name, contents}); err != nil {
			return err
		}
		imports = fmt.Appendf(imports, "packagefile %s=%s\n", importPath, name)
	}
	return writeFiles(dir, sourceFile{importFile, imports})
}

// showProgress reports on a build until the function that it returns is called.
func (r *guestRuntime) showProgress() (stop func()) {
	subject := "the " + string(r.shape) + " runtime"
	for _, importPath := range r.optional {
		subject += " + " + strings.TrimPrefix(importPath, verifier.GuestPath+"/")
	}
	fmt.Fprintf(r.progress, "effc: building %s with %s; this is done once\n", subject, r.tools.version)
	started, ticker, done := time.Now(), time.NewTicker(progressInterval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				fmt.Fprintf(r.progress, "effc: still building (%s)\n", time.Since(started).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
	}
}
