//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/effc/effc/internal/testenv"
)

// keyboard is a person at a real terminal.
type keyboard struct {
	t        *testing.T
	terminal *os.File
	command  *exec.Cmd
	shown    chan string
	// unread is what has been shown since the last text that was awaited.
	unread string
}

func startREPL(t *testing.T, dir string) *keyboard {
	k := &keyboard{t: t, command: exec.CommandContext(t.Context(), "effc", "repl", "--contract", "contract.yaml"), shown: make(chan string, 1<<12)}
	k.command.Dir = dir
	k.command.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=1", "EFFC_STATE_DIR="+filepath.Join(dir, "state"))
	var err error
	k.terminal, err = pty.StartWithSize(k.command, &pty.Winsize{Rows: 24, Cols: 100})
	must(t, err)
	t.Cleanup(func() { _ = k.terminal.Close() })
	go func() {
		defer close(k.shown)
		for buffer := make([]byte, 1<<12); ; {
			n, err := k.terminal.Read(buffer)
			if k.shown <- string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	k.press("", ">>> ")
	return k
}

// press types keys, and waits for each text in turn. It returns what was shown before the last.
func (k *keyboard) press(keys string, texts ...string) (before string) {
	k.t.Helper()
	_, err := k.terminal.WriteString(keys)
	must(k.t, err)
	for _, text := range texts {
		for !strings.Contains(k.unread, text) {
			select {
			case more, open := <-k.shown:
				if k.unread += more; !open {
					k.t.Fatalf("after %q, it ended without showing %q:\n%q", keys, text, k.unread)
				}
			case <-time.After(3 * time.Minute):
				k.t.Fatalf("after %q, it did not show %q:\n%q", keys, text, k.unread)
			}
		}
		passed, rest, _ := strings.Cut(k.unread, text)
		before, k.unread = before+passed, rest
	}
	return before
}

func TestREPLAtATerminal(t *testing.T) {
	t.Parallel()
	const up, left, interrupt, end = "\x1b[A", "\x1b[D", "\x03", "\x04"
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/contract.yaml", []byte(
		"handlers: {fs: {fs: {mounts: {/out: {path: ., write: true}}}}}\nallow: {fs.write: {ask: true}}\nbudget: {fuel: 1e18, wall: 1h}\n"), 0o600))
	// The history is this test's own, and the shared key lets it use the shared cache.
	must(t, os.Mkdir(dir+"/state", 0o700))
	must(t, os.WriteFile(dir+"/state/signing.key", []byte(read(t, testenv.StateDir()+"/signing.key")), 0o600))
	k := startREPL(t, dir)
	k.press("fun twice(text: String) = (\r", "\n... ")
	k.press("text + text)\r", "\n>>> ")
	k.press("twi\t(\"é😀\").upperc\t()\r", "\n\"É😀É😀\"\r\n>>> ")
	k.press("(((\r", "\n... ")
	k.press(interrupt, "\n>>> ")
	k.press("fs.wr\t(\"/out/log\", \"a\")\r", `fs.write {"path":"/out/log","text":"a"}`, approvalPrompt)
	k.press("y\r", "\n>>> ")
	k.press(up+left+left+"b\r", `"text":"ab"`, approvalPrompt)
	k.press("n\r", "it was not approved", "\n>>> ")
	if shown := k.press("println(\"\\u001b]0;x\"); while (true) {}\r", "\n\\u001b]0;x"); strings.Contains(shown, approvalPrompt) {
		t.Errorf("it asked again: %q", shown)
	}
	k.press(interrupt, "cancelled", "\n>>> ")
	k.press(":type twice\r", "fun twice(text: String): String uses none", "\n>>> ")
	k.press(end)
	must(t, k.command.Wait())
	if log := read(t, dir+"/log"); log != "a" {
		t.Errorf("the file holds %q", log)
	}

	k = startREPL(t, dir)
	k.press(up, ":type twice")
	k.press(interrupt, "\n>>> ")
	k.press(":quit\r")
	must(t, k.command.Wait())
}
