package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	pluginrunner "github.com/hashicorp/go-plugin/runner"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/artifact"
)

// link is the part of a launch that differs between the two shapes.
type link interface {
	// prepare comes before the process. It is given go-plugin's variables and the private directory that it made,
	// and returns the guest's environment and, if it inherits them, its ends of the channel.
	prepare(variables []string, directory string) (environment []string, channel []*os.File, err error)
	// started comes before the handshake.
	started()
	// connect follows the handshake, which named the address. The connection has carried the start frame.
	connect(network, address string, spool *os.File) (io.ReadWriter, error)
	// close follows the guest's end, whichever of the steps above were taken.
	close()
}

// guest is a process together with the go-plugin client that started it.
type guest struct {
	*process
	client *plugin.Client
	conn   io.ReadWriter
}

// launch starts a guest and sends it the start frame. The guest is killed when the context ends.
func launch(ctx context.Context, p *Program, start []byte) (*guest, error) {
	parent, err := newLaunchDirectory()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(parent)
	g := &guest{process: newProcess(ctx, p)}
	if p.shape == artifact.Lean {
		g.link = &leanLink{start: start}
	} else {
		g.link = &portableLink{start: start}
	}
	g.client = plugin.NewClient(g.clientConfig(parent))
	_, err = g.client.Start()
	if err == nil {
		g.conn, err = g.link.connect(g.network, g.address, g.spool)
	} else if g.command != nil {
		err = fmt.Errorf("it did not shake hands as a script of this version of effc: %w", err)
	}
	if err != nil {
		g.stop()
		g.release()
		return nil, err
	}
	return g, nil
}

func (g *guest) clientConfig(parent string) *plugin.ClientConfig {
	return &plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: wire.Version, MagicCookieKey: wire.CookieKey, MagicCookieValue: wire.CookieValue,
		},
		Plugins: plugins,
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, directory string) (pluginrunner.Runner, error) {
			// The template holds the host's standard input, so only its variables are used.
			g.variables, g.directory = template.Env, directory
			return g.process, nil
		},
		SkipHostEnv:         true,
		UnixSocketConfig:    &plugin.UnixSocketConfig{TempDir: parent},
		Logger:              silence,
		Stderr:              g.crash,
		PluginLogBufferSize: maxCrashLine,
	}
}

// silence is at level Off, which the null logger is not, so go-plugin does not parse what a guest writes.
var silence = hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard})

// stop returns when the guest has been killed and reaped.
func (g *guest) stop() {
	if g.command == nil {
		return
	}
	g.kill()
	_ = g.wait() // how it ended is in the command's state
	// The client also flushes the host's standard error to disk, which a run need not wait for.
	go g.client.Kill()
}

// causeOfDeath follows stop, for a guest that sent no last frame.
func (g *guest) causeOfDeath(budget effects.Budget) *Error {
	<-g.drained
	return g.crash.explain(g.command.ProcessState, budget)
}
