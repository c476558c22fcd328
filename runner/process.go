package runner

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"

	"github.com/effc/effc/guest/wire"
)

// maxHandshake bounds what is read of a guest's standard output.
const maxHandshake = 4 << 10

// process is go-plugin's Runner for a guest. go-plugin's own would hand the guest the host's standard input, let it
// outlive the host, and dial any address that it names.
type process struct {
	placement
	launcher Launcher
	link     link
	portable bool
	// starting bounds the launch. unbind undoes the last bind, and reports false if that has killed the process.
	starting context.Context
	unbind   func() bool
	// parent holds go-plugin's directory, until that is removed.
	parent string
	// What go-plugin offers the guest:
	variables []string
	directory string
	// What the guest's handshake named:
	network, address string

	// command is nil until the process has started, and enclosure until its launcher has finished.
	command        *exec.Cmd
	enclosure      Enclosure
	stdout, stderr *os.File
	spool          *os.File
	crash          *crashWatch
	// drained is closed when crash has seen all of the standard error.
	drained chan struct{}
	wait    func() error
}

func newProcess(ctx context.Context, where placement) *process {
	p := &process{placement: where, starting: ctx, drained: make(chan struct{})}
	p.crash = &crashWatch{sources: where.program.sources, enough: p.kill}
	return p
}

// Start starts the process. Its context ends with the handshake, so it is not used.
func (p *process) Start(context.Context) error {
	if err := p.spawn(); err != nil {
		return err
	}
	p.bind(p.starting)
	if p.starting = nil; !p.portable {
		p.removeDirectory() // while the guest is busy with its own start
	}
	return nil
}

// bind has the process killed when the context ends.
func (p *process) bind(ctx context.Context) { p.unbind = context.AfterFunc(ctx, p.kill) }

func (p *process) removeDirectory() {
	_ = os.RemoveAll(p.parent) // or a later host's sweep does
	p.parent = ""
}

func (p *process) ended() bool {
	select {
	case <-p.drained:
		return true
	default:
		return false
	}
}

func (p *process) spawn() error {
	environment, channel, err := p.link.prepare(p.variables, p.directory)
	var stdout, stderr *os.File
	defer func() { closeFiles(append(channel, stdout, stderr)...) }()
	if err != nil {
		return err
	}
	if p.spool, err = newSpool(); err != nil {
		return err
	}
	if p.stdout, stdout, err = os.Pipe(); err != nil {
		return err
	}
	if p.stderr, stderr, err = os.Pipe(); err != nil {
		return err
	}
	// With more than one processor, Go would start threads that a script has no use for.
	command := &exec.Cmd{Args: []string{wire.ProcessName}, Env: append(environment, "GOMAXPROCS=1"), Stdout: stdout, Stderr: stderr}
	if p.spool != nil {
		command.ExtraFiles = append([]*os.File{p.spool}, channel...) // in the order of package wire
	}
	err = p.program.executable.start(command, p.class, func() error { return p.enclose(command) })
	if command.Process != nil {
		p.command, p.wait = command, sync.OnceValue(command.Wait)
	}
	return err
}

func (p *process) enclose(command *exec.Cmd) error {
	var directory string
	if p.portable {
		directory = p.directory
	}
	enclosure, err := p.launcher.Start(command, directory)
	switch {
	case err != nil:
		return err
	case command.Process == nil:
		return errors.New("the launcher has not started it")
	case enclosure == nil:
		enclosure = unenclosed{}
	}
	p.enclosure = enclosure
	return nil
}

// kill fails only for a process that has ended.
func (p *process) kill() { _ = p.command.Process.Kill() }

// release frees the host's side of a process that has been reaped, or has never started.
func (p *process) release() {
	if p.unbind != nil {
		p.unbind()
	}
	if p.enclosure != nil {
		_ = p.enclosure.Close() // the run's end does not depend on it
	}
	p.link.close()
	closeFiles(p.stdout, p.stderr, p.spool)
}

// closeFiles passes over nil. Nothing is lost if closing a pipe or a memory file fails.
func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// readSpool copies the spool of a guest that has ended.
func (p *process) readSpool() (*wire.Spool, error) {
	if p.spool == nil {
		return nil, errors.ErrUnsupported
	}
	spool := new(wire.Spool)
	return spool, binary.Read(io.NewSectionReader(p.spool, 0, wire.SpoolSize), binary.NativeEndian, spool)
}

// Wait is called once, when all that the guest wrote to its standard error has been read.
func (p *process) Wait(context.Context) error {
	close(p.drained)
	return p.wait()
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

// PluginToHost keeps the guest's address for the link to judge, and gives go-plugin one that cannot be dialled.
// So its Kill has no connection on which to ask the guest to quit, and wait for ever.
func (p *process) PluginToHost(network, address string) (hostNetwork, hostAddress string, err error) {
	p.network, p.address = network, address
	return "unix", "", nil
}

func (p *process) HostToPlugin(string, string) (network, address string, err error) {
	return "", "", errors.ErrUnsupported
}

func (p *process) Stdout() io.ReadCloser { return io.NopCloser(io.LimitReader(p.stdout, maxHandshake)) }
func (p *process) Stderr() io.ReadCloser { return p.stderr }
func (p *process) Name() string          { return wire.ProcessName }
func (p *process) ID() string            { return strconv.Itoa(p.command.Process.Pid) }

func (p *process) Diagnose(context.Context) string { return "" }
