package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/userdir"
)

// historyFile is in the state directory.
const historyFile = "repl_history"

// errDropped says that the person has given up the input that they were typing.
var errDropped = liner.ErrPromptAborted

// lineSource is whoever is at the other end of a REPL. It is written the script's output.
type lineSource interface {
	io.WriteCloser
	ReadLine(prompt string) (string, error)
	Ask(context.Context, effc.Pending) (bool, error)
}

// readLine gives up when the context ends, which a read of the standard input would not notice.
func readLine(ctx context.Context, lines lineSource, prompt string) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = lines.ReadLine(prompt)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func openLines(complete func(before string) (head string, words []string)) lineSource {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		lines := bufio.NewScanner(os.Stdin)
		lines.Buffer(nil, grammar.MaxSourceBytes)
		return &pipedLines{os.Stdout, lines}
	}
	t := &terminalLines{editor: liner.NewLiner()}
	t.editor.SetCtrlCAborts(true)
	t.editor.SetMultiLineMode(true)
	t.editor.SetTabCompletionStyle(liner.TabPrints)
	t.editor.SetWordCompleter(func(line string, cursor int) (head string, words []string, tail string) {
		runes := []rune(line)
		head, words = complete(string(runes[:cursor]))
		return head, words, string(runes[cursor:])
	})
	if state, err := userdir.State(); err == nil {
		t.history = filepath.Join(state, historyFile)
		if file, err := os.Open(t.history); err == nil {
			defer file.Close()
			_, _ = t.editor.ReadHistory(file) // what precedes a damaged line is kept
		}
	}
	fmt.Printf("effc %s; :help for help\n", version())
	return t
}

type pipedLines struct {
	io.Writer
	lines *bufio.Scanner
}

func (p *pipedLines) ReadLine(string) (string, error) {
	if p.lines.Scan() {
		return strings.TrimPrefix(p.lines.Text(), diag.ByteOrderMark), nil
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return "", usagef("an input is larger than 1 MiB")
	} else if p.lines.Err() != nil {
		return "", fileError("read", stdinName, p.lines.Err())
	}
	return "", io.EOF
}

// Ask refuses, since whatever writes the script must not approve its calls.
func (p *pipedLines) Ask(_ context.Context, pending effc.Pending) (bool, error) {
	fmt.Fprintf(os.Stderr, "effc: only a person at a terminal can approve %s\n", describeCall(pending))
	return false, nil
}

func (p *pipedLines) Close() error { return nil }

type terminalLines struct {
	// mutex is held while the editor reads, which a question may still do after its run has ended.
	mutex   sync.Mutex
	editor  *liner.State
	history string
}

func (t *terminalLines) ReadLine(prompt string) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	line, err := t.editor.Prompt(prompt)
	if errors.Is(err, io.EOF) {
		fmt.Println()
	} else if err == nil && strings.TrimSpace(line) != "" {
		t.editor.AppendHistory(line)
	}
	return line, err
}

func (t *terminalLines) Ask(ctx context.Context, pending effc.Pending) (bool, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	fmt.Printf("effc: the script asks for %s\n", describeCall(pending))
	answer, err := t.editor.Prompt(approvalPrompt)
	return err == nil && isYes(answer), nil
}

// Write keeps what a script prints, which may be a stranger's text, from steering the terminal.
func (t *terminalLines) Write(text []byte) (int, error) {
	var safe []byte
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b < 0x80 && unicode.IsControl(rune(b)) && b != '\n' && b != '\t':
			safe = fmt.Appendf(safe, `\u%04x`, b)
		case b == 0xC2 && i+1 < len(text) && unicode.IsControl(rune(text[i+1])):
			i++
			safe = fmt.Appendf(safe, `\u%04x`, text[i])
		default:
			safe = append(safe, b)
		}
	}
	_, err := os.Stdout.Write(safe)
	return len(text), err
}

func (t *terminalLines) Close() error {
	if t.history == "" {
		return t.editor.Close()
	}
	var lines strings.Builder
	_, err := t.editor.WriteHistory(&lines)
	err = errors.Join(err, os.MkdirAll(filepath.Dir(t.history), 0o700), os.WriteFile(t.history, []byte(lines.String()), 0o600))
	return errors.Join(t.editor.Close(), fileError("write", t.history, err))
}
