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
	"github.com/effc/effc/internal/priority"
)

// link is the part of a launch that differs between the two shapes.
type link interface {
	// prepare comes before the process. It is given go-plugin's variables and the private directory that it made,
	// and returns the guest's environment and, if it inherits them, its ends of the channel.
	prepare(variables []string, directory string) (environment []string, channel []*os.File, err error)
	// connect follows the handshake, which named the address.
	connect(network, address string, spool *os.File) (io.ReadWriter, error)
	// close follows the guest's end, whichever of the steps above were taken.
	close()
}

// guest is a process together with the go-plugin client that started it.
type guest struct {
	*process
	client *plugin.Client
	conn   io.ReadWriter
	// warm says that it came from a pool.
	warm bool
}

// launch gives a run its guest, which has been sent the start frame. The guest is killed when the context ends.
func launch(ctx context.Context, run *gateway) (*guest, error) {
	p, start := run.program, wire.Append(nil, wire.KindStart, 0, *run.start)
	wanted := placement{p, run.required(), priority.Of(ctx).Class}
	// One that has died while it waited has run nothing, so another can take its place.
	if g := p.supply.take(wanted); g != nil {
		if g.bind(ctx); g.limit(ctx, run.budget) == nil && g.send(start) == nil {
			return g, nil
		}
		p.supply.dismiss(g)
	}
	g, err := spawn(ctx, wanted)
	if err != nil {
		return nil, err
	}
	g.bind(ctx)
	if err := g.limit(ctx, run.budget); err != nil {
		g.discard()
		return nil, err
	}
	_ = g.send(start) // a guest that has gone is noticed by the reader
	return g, nil
}

// spawn starts a guest, and takes it as far as it goes without a start frame. The context bounds only that.
func spawn(ctx context.Context, where placement) (_ *guest, err error) {
	g := &guest{process: newProcess(ctx, where)}
	if g.launcher, err = where.program.supply.launcherFor(where.level); err != nil {
		return nil, err
	}
	if g.parent, err = newLaunchDirectory(); err != nil {
		return nil, err
	}
	defer g.removeDirectory()
	if g.portable = where.program.shape != artifact.Lean; g.portable {
		g.link = new(portableLink)
	} else {
		g.link = &leanLink{patient: where.class == priority.Low}
	}
	g.client = plugin.NewClient(g.clientConfig())
	if err = g.shakeHands(); err == nil && !g.unbind() {
		err = ctx.Err()
	}
	if err != nil {
		g.discard()
		return nil, err
	}
	return g, nil
}

func (g *guest) shakeHands() (err error) {
	if _, err = g.client.Start(); err != nil {
		if g.enclosure != nil {
			err = fmt.Errorf("it did not shake hands as a script of this version of effc: %w", err)
		}
		return err
	}
	if g.conn, err = g.link.connect(g.network, g.address, g.spool); err != nil {
		return err
	}
	return g.lower(priority.Standing{Class: g.class})
}

func (g *guest) lower(standing priority.Standing) error {
	if weighed, ok := g.enclosure.(interface{ weigh(priority.Standing) error }); ok {
		if err := weighed.weigh(standing); err != nil {
			return err
		}
	}
	return standing.Apply(g.command.Process.Pid)
}

func (g *guest) clientConfig() *plugin.ClientConfig {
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
		UnixSocketConfig:    &plugin.UnixSocketConfig{TempDir: g.parent},
		Logger:              silence,
		Stderr:              g.crash,
		PluginLogBufferSize: maxCrashLine,
	}
}

// silence is at level Off, which the null logger is not, so go-plugin does not parse what a guest writes.
var silence = hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard})

// limit has the kernel hold the guest to its share of the processors and stand behind its memory budget, whatever it does.
func (g *guest) limit(ctx context.Context, budget effects.Budget) error {
	if standing := priority.Of(ctx); standing.Peers > 0 && standing.Class != priority.Low {
		if err := g.lower(standing); err != nil {
			return err
		}
	}
	data, space := wire.KernelLimits(budget.Memory, g.portable)
	if err := limitMemory(g.command.Process.Pid, data, space); err != nil {
		return err
	}
	return g.enclosure.Limit(int64(data))
}

func (g *guest) send(frame []byte) error {
	_, err := g.conn.Write(frame)
	return err
}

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

func (g *guest) discard() {
	g.stop()
	g.release()
}

// causeOfDeath follows stop, for a guest that sent no last frame.
func (g *guest) causeOfDeath(budget effects.Budget) *Error {
	<-g.drained
	if g.enclosure.OutOfMemory() {
		return exhausted(wire.BudgetMemory, budget)
	}
	return g.crash.explain(g.command.ProcessState, budget)
}
