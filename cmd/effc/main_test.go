package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/testenv"
)

const repository = "../.."

func TestMain(m *testing.M) {
	natstest.Serve()
	testenv.Use()
	bin, err := os.MkdirTemp("", "effc-bin")
	if err == nil {
		defer os.RemoveAll(bin)
		err = install(bin)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// install puts a real effc first on PATH, and builds the runtime so that no transcript shows its progress.
func install(bin string) error {
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		return err
	}
	for _, words := range [][]string{{"go", "build", "-o", bin, "."}, {"effc", "doctor"}} {
		if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", words, err, out)
		}
	}
	return nil
}

// Each archive in testdata is a transcript, followed by the files that it uses.
func TestTranscripts(t *testing.T) {
	for _, path := range glob(t, "testdata/*.txtar") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			must(t, err)
			files, err := txtar.FS(archive)
			must(t, err)
			dir := t.TempDir()
			must(t, os.CopyFS(dir, files))
			replay(t, dir, string(archive.Comment))
		})
	}
}

func TestSignalCancelsTheRun(t *testing.T) {
	command := exec.CommandContext(t.Context(), "effc", "run", "-", "--fuel", "1e18", "--wall", "1h")
	command.Stdin = strings.NewReader(`println("started"); while (true) {}`)
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	must(t, command.Process.Signal(syscall.SIGTERM))
	if err := command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func glob(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(pattern)
		if len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}
