package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc/internal/toolset"
)

// How long a server has to exit once its input is closed, and then once it has been asked to.
const closeGrace, terminateGrace = 300 * time.Millisecond, time.Second

// process is a link to a server that runs as a child, in a process group of its own.
type process struct {
	*stream
	command *exec.Cmd
	stderr  tail
	// exited is closed once the server has been waited for.
	exited   chan struct{}
	stopping sync.Once
}

func startProcess(config Config, listChanged func()) (*process, error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	p := &process{stream: newStream(input, output, int(config.MaxMessage), listChanged), exited: make(chan struct{})}
	p.command = exec.Command(config.Command, config.Args...) //nolint:noctx // it outlives the request that starts it
	p.command.Dir, p.command.Env, p.command.SysProcAttr = config.Dir, environment(config.Env), processAttributes()
	p.command.Stdin, p.command.Stdout, p.command.Stderr, p.command.WaitDelay = theirInput, theirOutput, &p.stderr, closeGrace
	started := make(chan error)
	go p.supervise(started)
	if err := <-started; err != nil {
		return nil, errors.Join(cannotStart(config.Command, err), input.Close(), output.Close())
	}
	return p, nil
}

func cannotStart(command string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("cannot start the server: there is no program %.80q on PATH", command)
	}
	if placed, ok := errors.AsType[*fs.PathError](err); ok {
		err = placed.Err
	}
	return fmt.Errorf("cannot start the server: %w; check `command` and `cwd`", err)
}

func environment(named map[string]string) []string {
	inherited := []string{"PATH", "HOME"}
	if runtime.GOOS == "windows" { // little starts without these
		inherited = append(inherited, "SYSTEMROOT", "USERPROFILE", "APPDATA", "PATHEXT")
	}
	variables := []string{} // nil would pass on the host's
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, name+"="+value)
		}
	}
	for name, value := range named {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// supervise keeps its thread, since Linux sends the death signal when the thread that started a process ends.
func (p *process) supervise(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.command.Start()
	if started <- err; err != nil {
		return
	}
	_ = p.command.Wait() // explain reads the status
	killGroup(p.command.Process)
	close(p.exited)
	// A descendant that has left the group may still hold the pipe.
	_ = p.output.SetReadDeadline(time.Now().Add(terminateGrace))
}

func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

func (p *process) stop() {
	p.stopping.Do(func() {
		if _ = p.input.Close(); !p.exitsWithin(closeGrace) {
			if terminateGroup(p.command.Process); !p.exitsWithin(terminateGrace) {
				killGroup(p.command.Process)
			}
		}
		<-p.exited
		_ = p.output.Close()
	})
}

func (p *process) explain(err error) string {
	text := "the connection to the server failed: " + toolset.Excerpt(err.Error())
	if !errors.Is(err, errTooLarge) && p.exitsWithin(terminateGrace) {
		text = "the server ended (" + p.command.ProcessState.String() + ")"
	}
	if said := p.stderr.String(); said != "" {
		text += "; it last wrote: " + said
	}
	return text
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 2000
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, data...); len(t.text) > kept {
		t.text, t.cut = append(t.text[:0], t.text[len(t.text)-kept:]...), true
	}
	return len(data), nil
}

// String leaves out a line that was cut, in which the rest of a secret would not be recognised.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	if t.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	return toolset.Excerpt(text)
}
