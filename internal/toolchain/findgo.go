package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/effc/effc/verifier"
)

const goVariable = "EFFC_GO"

// askTime bounds the wait for a go command to say where its files are.
const askTime = 30 * time.Second

// goTools is an installation of Go.
type goTools struct{ root, version string }

// FindGo returns the directory and the release of the Go that builds scripts. Its error says what to install.
func FindGo(ctx context.Context) (root, release string, err error) {
	tools, err := findGo(ctx)
	return tools.root, tools.version, classify(ctx, err)
}

func findGo(ctx context.Context) (goTools, error) {
	command, err := goCommand()
	if err != nil {
		return goTools{}, err
	}
	tools, err := toolsBeside(command)
	if err != nil {
		tools, err = toolsReportedBy(ctx, command)
	}
	if err != nil {
		return goTools{}, unsuitable("%s is not a complete Go for %s/%s (%v)", command, runtime.GOOS, runtime.GOARCH, err)
	}
	if version.Compare(tools.version, verifier.Language) < 0 {
		return goTools{}, unsuitable("%s is %q, which is too old", command, tools.version)
	}
	return tools, nil
}

// findGoQuickly finds only an installation that can be recognised without running it.
func findGoQuickly() (goTools, error) {
	command, err := goCommand()
	if err != nil {
		return goTools{}, err
	}
	return toolsBeside(command)
}

func goCommand() (string, error) {
	named := os.Getenv(goVariable)
	command, err := exec.LookPath(cmp.Or(named, "go"))
	switch {
	case err == nil:
		return filepath.Abs(command)
	case named != "":
		return "", unsuitable("%s is %q, which is not a program", goVariable, named)
	}
	return "", unsuitable("there is no go command on PATH")
}

func unsuitable(format string, args ...any) error {
	return fmt.Errorf("%s: install Go %s or later from https://go.dev/dl/ and put it on PATH, or set %s to its go command",
		fmt.Sprintf(format, args...), strings.TrimPrefix(verifier.Language, "go"), goVariable)
}

func toolsBeside(command string) (goTools, error) {
	resolved, err := filepath.EvalSymlinks(command)
	if err != nil {
		return goTools{}, err
	}
	return toolsIn(filepath.Dir(filepath.Dir(resolved)))
}

// toolsReportedBy asks the command, which may be a version manager's wrapper.
func toolsReportedBy(ctx context.Context, command string) (goTools, error) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	ask := exec.CommandContext(ctx, command, "env", "GOROOT")
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOFLAGS=", "GOWORK=off")
	root, err := run(ask, 0)
	if err != nil {
		return goTools{}, err
	}
	return toolsIn(strings.TrimSpace(string(root)))
}

func toolsIn(root string) (goTools, error) {
	text, err := os.ReadFile(filepath.Join(root, "VERSION"))
	if err != nil {
		return goTools{}, err
	}
	// A distribution may follow the release with its own remarks.
	release, _, _ := strings.Cut(strings.Join(strings.Fields(string(text)), " "), " ")
	tools := goTools{root, release}
	for _, tool := range []goTool{compiler, linker} {
		if _, err := os.Stat(tools.path(tool)); err != nil {
			return goTools{}, err
		}
	}
	return tools, nil
}

func (g goTools) command() string { return executable(filepath.Join(g.root, "bin", "go")) }

func (g goTools) path(tool goTool) string {
	return executable(filepath.Join(g.root, "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, tool.name))
}

// targetEnv fixes all that decides what code the tools make. They refuse to mix objects that differ in it.
func (g goTools) targetEnv() []string {
	// This changes nothing, where an empty variable would let the user's go env file speak.
	experiment := "nofieldtrack"
	if version.Lang(g.version) == "go1.26" {
		// It saves a quarter of the time where allocation dominates. Another release may not know the name.
		experiment = "sizespecializedmalloc"
	}
	return []string{
		"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GOFIPS140=off", "GOEXPERIMENT=" + experiment,
	}
}

func executable(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}
