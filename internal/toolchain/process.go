package toolchain

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/effc/effc/internal/priority"
)

const (
	// maxComplaint bounds how much of a tool's output is put in an error.
	maxComplaint = 2000
	// pipeDelay bounds the wait for a dead tool's children to close its output.
	pipeDelay = time.Second
)

// failure is a tool that ran and did not succeed.
type failure struct{ report string }

func (f *failure) Error() string { return f.report }

func (f *failure) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(f.report, phrase) })
}

// run returns a tool's standard output. Memory is its limit in bytes, or 0 for none.
func run(tool *exec.Cmd, memory int64) ([]byte, error) {
	return runAs(priority.Standing{}, tool, memory)
}

// runAs is run for work on one tenant's script. The runtime is built for all of them, and so is never lowered.
func runAs(standing priority.Standing, tool *exec.Cmd, memory int64) ([]byte, error) {
	var output, complaint bytes.Buffer
	tool.Stdout, tool.Stderr, tool.WaitDelay = &output, &complaint, pipeDelay
	// Where a child dies with its parent, the parent is the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := startLimited(tool, memory); err != nil {
		return nil, err
	}
	_ = standing.Apply(tool.Process.Pid) // it fails if the tool has ended already
	if err := tool.Wait(); err != nil {
		// The compiler reports errors on its standard output.
		said := bytes.TrimSpace(append(complaint.Bytes(), output.Bytes()...))
		return nil, &failure{strings.TrimSpace(fmt.Sprintf("%s: %v\n%.*s", filepath.Base(tool.Path), err, maxComplaint, said))}
	}
	return output.Bytes(), nil
}
