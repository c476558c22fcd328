package toolchain

import (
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

	"github.com/dustin/go-humanize"

	"github.com/effc/effc/internal/cache"
	"github.com/effc/effc/verifier"
)

// Neither tool writes debugging data, which takes longer than the code.
var (
	compileFlags = []string{"-p=main", "-lang=" + verifier.Language, "-complete", "-nolocalimports", "-dwarf=false", "-pack"}
	linkFlags    = []string{"-s", "-w", "-buildmode=exe", "-buildid="}
)

// mainSource is the only code in the script's package that is not verified. No script's name begins with an underscore.
func (r *guestRuntime) mainSource() string {
	return fmt.Sprintf("package main\n\nimport _shape %q\n\nfunc main() { _shape.Main(Program()) }\n", r.shapePackage())
}

func (r *guestRuntime) buildScript(ctx context.Context, source []byte, limits Limits) (binary []byte, err error) {
	work, err := r.cache.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	if err := writeFiles(work, sourceFile{verifier.FileName, source}, sourceFile{"main.go", []byte(r.mainSource())}); err != nil {
		return nil, err
	}
	err = r.use(ctx, func(archives *cache.Tree) error {
		// The archives are checked while the tools read them. Nothing that the tools made is used unless they pass.
		checked := make(chan error, 1)
		go func() { checked <- archives.Check() }()
		job := &scriptJob{tools: r.tools, limits: limits, work: work, archives: archives.Dir}
		binary, err = job.run(ctx)
		if changed := <-checked; changed != nil {
			return changed
		}
		return err
	})
	return binary, err
}

// scriptJob is one run of the compiler and the linker.
type scriptJob struct {
	tools          goTools
	limits         Limits
	work, archives string
}

func (j *scriptJob) run(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, j.limits.Time)
	defer cancel()
	object, binary := filepath.Join(j.work, "script.a"), filepath.Join(j.work, "script")
	err := j.runTool(ctx, "compile", slices.Concat(compileFlags, []string{
		"-c=" + strconv.Itoa(runtime.GOMAXPROCS(0)), "-trimpath=" + j.work + ";" + j.archives, "-o", object,
		filepath.Join(j.work, verifier.FileName), filepath.Join(j.work, "main.go"),
	}))
	if err != nil {
		return nil, err
	}
	if err := j.runTool(ctx, "link", slices.Concat(linkFlags, []string{"-o", binary, object})); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func (j *scriptJob) runTool(ctx context.Context, name string, args []string) error {
	tool := exec.CommandContext(ctx, j.tools.tool(name), append([]string{"-importcfg", importFile}, args...)...)
	tool.Dir = j.archives
	tool.Env = slices.Concat(targetEnv, collectorEnv(j.limits.Memory), []string{"TMPDIR=" + j.work})
	_, err := run(tool, j.limits.Memory)
	var failed *failure
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return overBudget(j.limits.Time.String())
	case !errors.As(err, &failed), failed.mentions("no space left on device", "disk quota exceeded"):
		return err
	case failed.mentions("out of memory", "cannot allocate memory", "signal: killed"):
		return overBudget(humanize.IBytes(uint64(j.limits.Memory)) + " of memory")
	}
	return fmt.Errorf("%w: %s", ErrInternal, strings.ReplaceAll(err.Error(), j.work+string(filepath.Separator), ""))
}

// collectorEnv keeps the tools from collecting garbage on an ordinary script, and within their limit on a large one.
func collectorEnv(memory int64) []string {
	return []string{"GOGC=1000", "GOMEMLIMIT=" + strconv.FormatInt(memory/2, 10)}
}

func overBudget(limit string) error {
	return fmt.Errorf("%w: Go's tools need more than %s for it; shorten its longest functions, or split it", ErrBudget, limit)
}
