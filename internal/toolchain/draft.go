package toolchain

import (
	"bytes"
	"context"
	"go/parser"
	"go/token"
	"slices"
	"strconv"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/verifier"
)

// Draft is a run of Go's compiler on source that is still being verified. Only Build can link what comes of it, and
// only with a proof of the same bytes. It is not for concurrent use.
type Draft struct {
	source []byte
	cancel context.CancelFunc
	done   chan struct{}
	// These are set once done is closed. The runtime is nil if the compiler was not run.
	runtime *guestRuntime
	job     *scriptJob
	err     error
}

// Draft starts to compile Go, so that the verifier takes none of a build's time. The caller must Discard it.
func (t *Toolchain) Draft(ctx context.Context, goSource []byte, shape artifact.Shape) *Draft {
	d := &Draft{source: bytes.Clone(goSource), done: make(chan struct{})}
	ctx, d.cancel = context.WithCancel(ctx)
	go func() {
		defer close(d.done)
		imports, plausible := guestImports(d.source)
		if !plausible {
			return
		}
		if runtime, err := t.runtimeFor(ctx, shape, imports); err == nil {
			d.runtime = runtime
			d.job, d.err = runtime.compile(ctx, d.source, t.limits)
		}
	}()
	return d
}

// guestImports returns what a proof's Imports would, unless it is plain that there will be no proof.
func guestImports(source []byte) (imports []string, plausible bool) {
	if len(source) > verifier.MaxSource {
		return nil, false
	}
	file, err := parser.ParseFile(token.NewFileSet(), verifier.FileName, source, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	for _, imported := range file.Imports {
		path, _ := strconv.Unquote(imported.Path.Value)
		if !slices.Contains(verifier.Packages(), path) {
			return nil, false
		}
		imports = append(imports, path)
	}
	slices.Sort(imports)
	return slices.Compact(imports), true
}

// take hands over the outcome of compiling the proved bytes for a runtime. It gives nothing if the draft is of others.
func (d *Draft) take(ctx context.Context, runtime *guestRuntime, proved []byte) (job *scriptJob, err error) {
	if d == nil || !bytes.Equal(d.source, proved) {
		return nil, nil
	}
	select {
	case <-d.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if d.runtime != nil && d.runtime.key == runtime.key {
		job, err, d.job, d.err = d.job, d.err, nil, nil
	}
	return job, err
}

// Discard stops the compiler and removes its files, unless a build has taken them.
func (d *Draft) Discard() {
	d.cancel()
	<-d.done
	if d.job != nil {
		d.job.close()
	}
	d.job, d.err = nil, nil
}
