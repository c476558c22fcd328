package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// daemon is a real server, with the state directory "state" in its own.
type daemon struct {
	*exec.Cmd
	// url is the address that it printed, and lines what it prints from then on.
	url   string
	lines <-chan string
}

// startDaemon returns once the server listens.
func startDaemon(t *testing.T, dir string, words ...string) *daemon {
	t.Helper()
	d := spawn(t, dir, words...)
	d.url = d.await(t, `https?://127\.0\.0\.1:\S+`)
	return d
}

// spawn stops the process when the test ends, and expects that to be no error.
func spawn(t *testing.T, dir string, words ...string) *daemon {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	lines := make(chan string, 1000)
	d := &daemon{Cmd: exec.Command("effc", words...), lines: lines}
	d.Dir, d.Env, d.Stdout, d.Stderr = dir, append(os.Environ(), "EFFC_STATE_DIR="+dir+"/state"), writer, writer
	must(t, d.Start())
	t.Cleanup(func() { d.stop(t) })
	go func() {
		defer close(lines)
		defer reader.Close()
		for scanner := bufio.NewScanner(reader); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return d
}

// await gives the next text that matches a pattern.
func (d *daemon) await(t *testing.T, pattern string) string {
	t.Helper()
	for line := range d.lines {
		if found := regexp.MustCompile(pattern).FindString(line); found != "" {
			return found
		}
		t.Log(line)
	}
	t.Fatalf("the server ended before it printed %s", pattern)
	return ""
}

func (d *daemon) stop(t *testing.T) {
	t.Helper()
	if d.ProcessState == nil {
		must(t, d.Process.Signal(syscall.SIGTERM))
		must(t, d.Wait())
	}
}

// response is an answer that has been read whole.
type response struct {
	*http.Response
	text string
}

// fetch takes headers as names and values in turn.
func fetch(t *testing.T, client *http.Client, method, url, body string, headers ...string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	answer, err := client.Do(request)
	must(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	must(t, err)
	return response{answer, string(text)}
}

// withNodeModules gives a directory with copies of some files, in which tsx can run them. EFFC_TEST_NPM names a directory
// in which npm has installed testdata/npm.
func withNodeModules(t *testing.T, files ...string) (dir string) {
	t.Helper()
	installed := os.Getenv("EFFC_TEST_NPM")
	if t.Parallel(); installed == "" {
		t.Skip("EFFC_TEST_NPM is not set")
	}
	dir = t.TempDir()
	must(t, os.Symlink(filepath.Join(installed, "node_modules"), dir+"/node_modules"))
	for _, name := range append(files, "testdata/npm/package.json") {
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(name)), []byte(read(t, filepath.Join(repository, name))), 0o600))
	}
	return dir
}

func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s is not on PATH", name)
	}
}
