package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/effc/effc/internal/cache"
	"github.com/effc/effc/internal/priority"
	"github.com/effc/effc/verifier"
)

// The files of a job, beside the script.
const (
	mainFile   = "main.go"
	objectFile = "script.a"
	binaryFile = "script"
)

// goTool is how one of Go's tools is run.
type goTool struct {
	name  string
	flags []string
	// gcPercent is high enough that an ordinary script needs no collection.
	gcPercent int
}

// Neither tool writes debugging data, which takes longer than the code.
var (
	compiler = goTool{"compile", []string{
		"-p=main", "-lang=" + verifier.Language, "-complete", "-nolocalimports", "-dwarf=false", "-pack",
	}, 400}
	linker = goTool{"link", []string{
		"-s", "-w", "-buildmode=exe", "-buildid=",
		// A tight loop can take twice as long, by where in a cache line its function happens to start.
		"-funcalign=64",
		// A guest has one processor. So it need not read its cgroup's files as it starts, and gains nothing by marking
		// while the script runs, which would keep write barriers on for a third of its time.
		"-X=runtime.godebugDefault=containermaxprocs=0,updatemaxprocs=0,gcstoptheworld=1",
	}, 1000}
)

// mainSource is the only code in the script's package that is not verified. No script's name begins with an underscore.
func (r *guestRuntime) mainSource() string {
	return fmt.Sprintf("package main\n\nimport _shape %q\n\nfunc main() { _shape.Main(Program()) }\n", r.shapePackage())
}

// scriptJob is one run of the compiler and then, if the script is proved, one of the linker.
type scriptJob struct {
	tools    goTools
	limits   Limits
	work     string
	archives *cache.Tree
	// spent is the time that the compiler has had.
	spent time.Duration
	// computed is the processor time that the tools have had.
	computed atomic.Int64
	// waiting is nil where the linker cannot be started early.
	waiting *waitingLinker
}

// compile returns a job that is ready to link, for the caller to close.
func (r *guestRuntime) compile(ctx context.Context, source []byte, limits Limits) (*scriptJob, error) {
	work, err := r.cache.Scratch()
	if err != nil {
		return nil, err
	}
	j := &scriptJob{tools: r.tools, limits: limits, work: work}
	err = writeFiles(work, sourceFile{verifier.FileName, source}, sourceFile{mainFile, []byte(r.mainSource())})
	if err == nil {
		_, err = r.open(ctx, func(archives *cache.Tree) error { return j.compile(ctx, archives) })
	}
	if err != nil {
		_ = os.RemoveAll(work) // or a later Scratch does
		return nil, err
	}
	return j, nil
}

func (j *scriptJob) compile(ctx context.Context, archives *cache.Tree) error {
	j.archives = archives
	// The archives are checked while the compiler runs. Its verdict and its output count only if they pass.
	checked := make(chan error, 1)
	go func() {
		err := archives.Check()
		if err == nil {
			j.waiting = j.startLinker(ctx)
		}
		checked <- err
	}()
	began := time.Now()
	timed, cancel := context.WithTimeout(ctx, j.limits.Time)
	defer cancel()
	compiled := j.runTool(timed, compiler, nil,
		"-c="+strconv.Itoa(runtime.GOMAXPROCS(0)), "-trimpath="+j.work, "-o", j.path(objectFile),
		j.path(verifier.FileName), j.path(mainFile))
	j.spent = time.Since(began)
	err := cmp.Or(<-checked, compiled)
	if err != nil {
		j.waiting.stop()
	}
	return err
}

func (j *scriptJob) link(ctx context.Context) (binary []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, j.limits.Time-j.spent)
	defer cancel()
	if j.waiting != nil {
		err = j.waiting.release(ctx, filepath.Join(j.archives.Dir, importFile))
	} else {
		err = j.runLinker(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(j.path(binaryFile))
}

func (j *scriptJob) runLinker(ctx context.Context, imports *os.File) error {
	return j.runTool(ctx, linker, imports, "-o", j.path(binaryFile), j.path(objectFile))
}

func (j *scriptJob) path(file string) string { return filepath.Join(j.work, file) }

func (j *scriptJob) close() {
	j.waiting.stop()
	j.archives.Close()
	_ = os.RemoveAll(j.work) // or a later Scratch does
}

// runTool has the tool read the list of archives from imports, or from its file if that is nil.
func (j *scriptJob) runTool(ctx context.Context, tool goTool, imports *os.File, args ...string) error {
	command := exec.CommandContext(ctx, j.tools.path(tool), tool.flags...)
	list := importFile
	if imports != nil {
		list, command.Stdin = standardInput, imports
	}
	command.Args = slices.Concat(command.Args, []string{"-importcfg", list}, args)
	command.Dir = j.archives.Dir
	command.Env = append(j.tools.targetEnv(), "TMPDIR="+j.work,
		"GOGC="+strconv.Itoa(tool.gcPercent), "GOMEMLIMIT="+strconv.FormatInt(j.limits.Memory/2, 10))
	_, err := runAs(priority.Of(ctx), command, j.limits.Memory)
	if state := command.ProcessState; state != nil {
		j.computed.Add(int64(state.UserTime() + state.SystemTime()))
	}
	var failed *failure
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && priority.Of(ctx) != priority.Standing{} && time.Duration(j.computed.Load()) <= j.limits.Time/2:
		return ErrStarved
	case ctx.Err() != nil:
		return overBudget(j.limits.Time.String())
	case !errors.As(err, &failed), failed.mentions("no space left on device", "disk quota exceeded"):
		return err
	// Go's runtime dies of a signal if the limit refuses memory that it takes for granted.
	case failed.mentions("out of memory", "cannot allocate memory", "signal: killed", "signal: segmentation fault"):
		return overBudget(humanize.IBytes(uint64(j.limits.Memory)) + " of memory")
	}
	return fmt.Errorf("%w: %s", ErrInternal, strings.ReplaceAll(err.Error(), j.work+string(filepath.Separator), ""))
}

func overBudget(limit string) error {
	return fmt.Errorf("%w: Go's tools need more than %s for it; shorten its longest functions, or split it", ErrBudget, limit)
}
