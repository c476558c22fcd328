package toolchain_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/effc/effc/internal/toolchain"
)

func writeProgram(t *testing.T, path, script string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the test's programs are shell scripts")
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

// fakeGo lays out an installation whose programs all fail, and returns its go command.
func fakeGo(t *testing.T, release string) string {
	t.Helper()
	root := t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, "VERSION"), []byte(release+"\ntime 2026-01-01\n"), 0o600))
	for _, name := range []string{"compile", "link"} {
		writeProgram(t, filepath.Join(root, "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, name), "exit 1")
	}
	return writeProgram(t, filepath.Join(root, "bin", "go"), "exit 1")
}

func TestGoIsFound(t *testing.T) {
	command := fakeGo(t, "go1.27.3")
	link := filepath.Join(t.TempDir(), "go")
	must(t, os.Symlink(command, link))
	wrapper := writeProgram(t, filepath.Join(t.TempDir(), "go"), "echo '"+filepath.Dir(filepath.Dir(command))+"'")
	t.Setenv("EFFC_GO", "")
	for _, onPath := range []string{command, link, wrapper} {
		t.Setenv("PATH", filepath.Dir(onPath))
		if _, release, err := toolchain.FindGo(t.Context()); err != nil || release != "go1.27.3" {
			t.Errorf("%s: %q, %v", onPath, release, err)
		}
	}
}

func TestUnsuitableGoSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for mention, command := range map[string]string{
		"no go command on PATH": "",
		"not a program":         filepath.Join(t.TempDir(), "go"),
		"too old":               fakeGo(t, "go1.21.13"),
		"not a complete Go":     writeProgram(t, filepath.Join(t.TempDir(), "go"), "exit 3"),
	} {
		t.Setenv("EFFC_GO", command)
		_, err := build(t.Context(), toolchain.New(privateOptions(t)), hello, toolchain.Request{})
		if !errors.Is(err, toolchain.ErrSetup) || !strings.Contains(err.Error(), mention) || !strings.Contains(err.Error(), "install Go 1.") {
			t.Errorf("%s: %v", mention, err)
		}
	}
}
