// Package toolchain turns verified Go into an artifact.
//
// The go command runs only to compile the guest runtime, once for each link shape and set of optional packages. Its
// archives are kept in the cache, and each script then costs one run of Go's compiler and one of its linker.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/cache"
	"github.com/effc/effc/verifier"
)

// An error of Build or Warm wraps one of these, or the context's error.
var (
	// ErrSetup means that the machine lacks something, such as Go or room on a disk. The message says what to do.
	ErrSetup = errors.New("cannot compile scripts")
	// ErrBudget means that the script is more than Go's tools can build within the Limits. It is rejected.
	ErrBudget = errors.New("the script is too large to compile")
	// ErrStarved means that work of a lowered priority ran out of time while others had the processors.
	ErrStarved = errors.New("the machine was too busy to compile the script")
	// ErrInternal means that verified Go, or the runtime, did not compile.
	ErrInternal = errors.New("the generated code could not be built")
)

// Limits bounds the work of Go's tools on one script. A zero field has its default.
type Limits struct {
	// Time is for compiling and linking together.
	Time time.Duration
	// Memory is in bytes, for each tool.
	Memory int64
}

const (
	defaultTime   = 2 * time.Minute
	defaultMemory = 4 << 30
)

// Options configures a Toolchain. Only Module is required.
type Options struct {
	// Module holds go.mod, go.sum and the directory guest, as they were when this program was built.
	Module fs.FS
	// CacheDir, StateDir and ConfigDir default to those of package userdir.
	CacheDir, StateDir, ConfigDir string
	// Progress is told about a build of the runtime, in whole lines.
	Progress io.Writer
	Limits   Limits
}

// Toolchain verifies and builds scripts. It is safe for concurrent use, also by several processes.
type Toolchain struct {
	verifier *verifier.Verifier
	progress io.Writer
	limits   Limits
	cache    func() (*cache.Cache, error)
	guest    func() (*guestSource, error)
	program  func() ([]byte, error)
}

// New returns a toolchain. It looks for nothing yet, so it works without Go until something is built.
func New(options Options) *Toolchain {
	t := &Toolchain{
		verifier: verifier.New(options.Module),
		progress: options.Progress,
		limits:   Limits{cmp.Or(options.Limits.Time, defaultTime), cmp.Or(options.Limits.Memory, defaultMemory)},
		cache:    sync.OnceValues(func() (*cache.Cache, error) { return openCache(options) }),
		guest:    sync.OnceValues(func() (*guestSource, error) { return readGuest(options.Module) }),
		program:  sync.OnceValues(programIdentity),
	}
	if t.progress == nil {
		t.progress = io.Discard
	}
	return t
}

// Verify judges Go against the runtime that this toolchain links. A refusal is a *verifier.Error.
func (t *Toolchain) Verify(goSource []byte, manifest *effects.Manifest) (*verifier.Proof, error) {
	return t.verifier.Verify(goSource, manifest)
}

// Request says how to build a proof.
type Request struct {
	// Sources is the script that the Go was generated from, for the artifact to carry.
	Sources []artifact.Source
	// Shape defaults to DefaultShape.
	Shape artifact.Shape
	// Key lets Cached find the artifact without a proof. It must hold, or be a digest of, all that the compiler was
	// given: sources, signatures and options. The version of the compiler itself is added here.
	Key []byte
	// Draft, which may be nil, saves running the compiler if it was made of the very bytes that were then proved.
	Draft *Draft
	// Fresh runs Go's tools even if the cache has the result.
	Fresh bool
}

// Cached returns the artifact that this program has built for the key, if the cache has it. It starts no process.
func (t *Toolchain) Cached(key []byte, shape artifact.Shape) (*artifact.Artifact, bool) {
	program, err := t.program()
	if err != nil || len(key) == 0 {
		return nil, false
	}
	built, found := t.load(requestKey(program, key, shape))
	if !found {
		return nil, false
	}
	// A new release of Go may mend the runtime. With no Go at all, what was built is the best there is.
	if installed, err := findGoQuickly(); err == nil && installed.version != built.GoVersion {
		return nil, false
	}
	return built, true
}

// Warm builds the runtime of a link shape, unless the cache has it.
func (t *Toolchain) Warm(ctx context.Context, shape artifact.Shape) error {
	runtime, err := t.runtimeFor(ctx, shape, nil)
	if err != nil {
		return classify(ctx, err)
	}
	archives, err := runtime.open(ctx, (*cache.Tree).Check)
	if err == nil {
		archives.Close()
	}
	return classify(ctx, err)
}

// Prepare reads, in the background, what a process's first build would otherwise wait for.
func (t *Toolchain) Prepare() {
	go func() { _, _ = t.guest() }() // the build meets any error again
}

// Build compiles exactly the bytes that were verified, and links them with the runtime.
func (t *Toolchain) Build(ctx context.Context, proof *verifier.Proof, request Request) (*artifact.Artifact, error) {
	if !t.verifier.Made(proof) {
		return nil, fmt.Errorf("%w: it has not passed this toolchain's verifier", ErrInternal)
	}
	built, err := t.build(ctx, proof, request)
	return built, classify(ctx, err)
}

func (t *Toolchain) build(ctx context.Context, proof *verifier.Proof, request Request) (*artifact.Artifact, error) {
	runtime, err := t.runtimeFor(ctx, request.Shape, proof.Imports())
	if err != nil {
		return nil, err
	}
	built := &artifact.Artifact{
		Sources: request.Sources, Go: proof.Source(),
		Shape: runtime.shape, Platform: artifact.ThisPlatform, GoVersion: runtime.tools.version,
	}
	if built.Manifest, err = proof.Manifest(); err != nil {
		return nil, err
	}
	key, err := t.keyFor(request, runtime, built)
	if err != nil {
		return nil, err
	}
	if len(request.Key) == 0 && !request.Fresh {
		if earlier, found := t.load(key); found {
			return earlier, nil
		}
	}
	job, err := request.Draft.take(ctx, runtime, built.Go)
	if job == nil && err == nil {
		job, err = runtime.compile(ctx, built.Go, t.limits)
	}
	if err != nil {
		return nil, err
	}
	built.Binary, err = job.link(ctx)
	var closing sync.WaitGroup
	closing.Go(job.close)
	defer closing.Wait()
	if err != nil {
		return nil, err
	}
	body, err := built.Marshal()
	if err != nil {
		return nil, err
	}
	_ = runtime.cache.Put(key, body) // the artifact is good whether or not there is room to keep it
	return artifact.Unmarshal(body)
}

// keyFor names an artifact by its request's key or, without one, by all that goes into it.
func (t *Toolchain) keyFor(request Request, runtime *guestRuntime, unlinked *artifact.Artifact) (cache.Key, error) {
	if program, err := t.program(); err == nil && len(request.Key) > 0 {
		return requestKey(program, request.Key, request.Shape), nil
	}
	body, err := unlinked.Marshal()
	recipe := fmt.Append(nil, compiler, linker, runtime.mainSource())
	return cache.KeyOf([]byte("contents"), runtime.key[:], recipe, body), err
}

func requestKey(program, key []byte, shape artifact.Shape) cache.Key {
	return cache.KeyOf([]byte("request"), program, key, []byte(cmp.Or(shape, DefaultShape())))
}

func (t *Toolchain) load(key cache.Key) (*artifact.Artifact, bool) {
	store, err := t.cache()
	if err != nil {
		return nil, false
	}
	body, found := store.Get(key)
	if !found {
		return nil, false
	}
	built, err := artifact.Unmarshal(body)
	return built, err == nil
}

// classify blames the machine for whatever is nobody else's fault.
func classify(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrBudget), errors.Is(err, ErrStarved), errors.Is(err, ErrInternal):
		return err
	}
	return fmt.Errorf("%w: %w", ErrSetup, err)
}
