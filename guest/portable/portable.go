// Package portable links a script into an ordinary go-plugin plugin, which any go-plugin host can start. The host
// dispenses it and opens a broker stream for the frames. Importing this package confines the process.
package portable

import (
	"errors"
	"io"
	"net/rpc"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/effc/effc/guest"
	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// patience is how long a guest waits for a host that has started it to connect.
const patience = time.Minute

// Listening and accepting need system calls that a script may not make, and the script's initialisers run right
// after this. So the connection is made here.
func init() {
	confine.CloseInherited(wire.SpoolFile + 1)
	connections := make(chan connection)
	go func() {
		plugin.Serve(&plugin.ServeConfig{
			HandshakeConfig: plugin.HandshakeConfig{
				ProtocolVersion: wire.Version, MagicCookieKey: wire.CookieKey, MagicCookieValue: wire.CookieValue,
			},
			Plugins: plugin.PluginSet{wire.PluginName: script{connections}},
			Logger:  hclog.NewNullLogger(),
		})
		os.Exit(0)
	}()
	select {
	case c := <-connections:
		guest.Attach(c, c.spool)
	case <-time.After(patience):
		os.Exit(1)
	}
}

// Main runs the script and exits.
func Main(program *guest.Program) { guest.Serve(program) }

type connection struct {
	io.Reader
	io.Writer
	spool *wire.Spool
}

// Close waits for the host to hang up. Leaving first could reset a TCP connection before the last frame is read.
func (c connection) Close() error {
	_, err := io.Copy(io.Discard, c)
	return err
}

type script struct{ connections chan<- connection }

func (s script) Server(broker *plugin.MuxBroker) (any, error) {
	return &service{broker, s.connections}, nil
}

func (script) Client(*plugin.MuxBroker, *rpc.Client) (any, error) {
	return nil, errors.New("a guest dispenses no plugins")
}

type service struct {
	broker      *plugin.MuxBroker
	connections chan<- connection
}

// Connect is wire.ConnectMethod.
func (s *service) Connect(request wire.Connect, _ *struct{}) error {
	// A launcher may have started the process outside its root, for the sake of the socket.
	if err := os.Chdir(string(os.PathSeparator)); err != nil {
		return err
	}
	stream, err := s.broker.Dial(request.Stream)
	if err != nil {
		return err
	}
	// Reading all the time notices the host's end even while the script is busy.
	frames, received := io.Pipe()
	go func() {
		_, _ = io.Copy(received, stream)
		os.Exit(1)
	}()
	c := connection{Reader: frames, Writer: stream}
	if request.Spooled {
		c.spool = confine.MapSpool()
	} else {
		confine.CloseInherited(wire.SpoolFile)
	}
	s.connections <- c
	return nil
}
