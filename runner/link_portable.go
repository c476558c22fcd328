package runner

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/rpc"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-plugin"

	"github.com/effc/effc/guest/wire"
)

var plugins = plugin.PluginSet{wire.PluginName: scriptPlugin{}}

// portableLink dispenses the guest's plugin, and carries the frames over a stream of go-plugin's broker.
type portableLink struct {
	directory string
	socket    net.Conn
}

func (l *portableLink) prepare(variables []string, directory string) ([]string, []*os.File, error) {
	l.directory = directory
	return variables, nil, nil
}

func (l *portableLink) connect(network, address string, spool *os.File) (io.ReadWriter, error) {
	if network == "unix" && filepath.IsLocal(address) { // from a guest that cannot name the host's directories
		address = filepath.Join(l.directory, address)
	}
	if !mayDial(network, address, l.directory) {
		return nil, fmt.Errorf("it named the address %.100q, which is not its own", address)
	}
	var err error
	if l.socket, err = net.Dial(network, address); err != nil {
		return nil, err
	}
	// Nobody else may connect.
	if err := os.RemoveAll(l.directory); err != nil {
		return nil, err
	}
	client, err := plugin.NewRPCClient(quietConn{l.socket, &muxGuard{source: bufio.NewReader(l.socket)}}, plugins)
	if err != nil {
		return nil, err
	}
	dispensed, err := client.Dispense(wire.PluginName)
	if err != nil {
		return nil, err
	}
	return dispensed.(script).openStream(spool != nil)
}

func (l *portableLink) close() {
	if l.socket != nil {
		_ = l.socket.Close()
	}
}

// quietConn shows the guest's death only as the end of its data.
type quietConn struct {
	net.Conn
	guard *muxGuard
}

func (c quietConn) Read(data []byte) (int, error) { return c.guard.Read(data) }

func (c quietConn) Write(data []byte) (int, error) {
	_, _ = c.Conn.Write(data)
	return len(data), nil
}

type scriptPlugin struct{}

func (scriptPlugin) Server(*plugin.MuxBroker) (any, error) { return nil, errors.ErrUnsupported }

func (scriptPlugin) Client(broker *plugin.MuxBroker, client *rpc.Client) (any, error) {
	return script{broker, client}, nil
}

// script is what a portable guest dispenses.
type script struct {
	broker *plugin.MuxBroker
	client *rpc.Client
}

func (s script) openStream(spooled bool) (net.Conn, error) {
	request := wire.Connect{Stream: s.broker.NextId(), Spooled: spooled}
	var stream net.Conn
	accepted := make(chan error, 1)
	// The broker does not notice a guest that dies, so it must not be the one to wait first.
	go func() {
		var err error
		stream, err = s.broker.Accept(request.Stream)
		accepted <- err
	}()
	if err := s.client.Call(wire.ConnectMethod, request, &struct{}{}); err != nil {
		return nil, err
	}
	err := <-accepted
	return stream, err
}
