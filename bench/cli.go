package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// effcCommand is the command as it is shipped, with directories of its own. It is built once.
func (b *bench) effcCommand(args ...string) (process *exec.Cmd, err error) {
	if b.cli == "" {
		if b.cli, err = b.install(); err != nil {
			return nil, err
		}
	}
	process = exec.Command(b.cli, args...)
	process.Env = append(os.Environ(),
		"EFFC_CACHE_DIR="+filepath.Join(b.scratch, "cache"), "EFFC_STATE_DIR="+filepath.Join(b.scratch, "state"))
	return process, nil
}

// install copies the command, as a package or an archive would. The file that the linker has written piecemeal takes
// milliseconds longer to map, until the system reads it afresh.
func (b *bench) install() (string, error) {
	built, err := b.buildGo("..", "./cmd/effc")
	if err != nil {
		return "", err
	}
	binary, err := os.ReadFile(built)
	installed := built + "-installed"
	return installed, errors.Join(err, os.WriteFile(installed, binary, 0o700))
}

// commandLine gives effc the script on its standard input. The answer is all that it prints, without the last newline.
func (b *bench) commandLine(script func() []byte, args ...string) side {
	return func() (string, error) {
		process, err := b.effcCommand(append(slices.Clone(args), "-")...)
		if err != nil {
			return "", err
		}
		process.Stdin = bytes.NewReader(script())
		output, err := outputOf(process)
		return stamp.ReplaceAllString(strings.TrimSuffix(output, "\n"), ""), err
	}
}

var stamp = regexp.MustCompile(`^<\d+>`)

func same(script []byte) func() []byte { return func() []byte { return script } }

// unseen gives a script that no cache has met: it first prints a stamp, so no compiler can leave that out.
func unseen(script []byte) func() []byte {
	return func() []byte {
		imports := 0
		for bytes.HasPrefix(bytes.TrimPrefix(script[imports:], []byte("@")), []byte("import")) {
			imports += bytes.IndexByte(script[imports:], '\n') + 1
		}
		return fmt.Appendf(nil, "%sprint(\"<%d>\"); %s", script[:imports], time.Now().UnixNano(), script[imports:])
	}
}
