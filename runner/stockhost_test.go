package runner_test

import (
	"errors"
	"io"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/effc/effc/guest/wire"
)

// stockPlugin is all that another go-plugin host needs to reach a portable guest's frames.
type stockPlugin struct{}

func (stockPlugin) Server(*plugin.MuxBroker) (any, error) { return nil, errors.ErrUnsupported }

func (stockPlugin) Client(broker *plugin.MuxBroker, client *rpc.Client) (any, error) {
	request := wire.Connect{Stream: broker.NextId()}
	connected := client.Go(wire.ConnectMethod, request, &struct{}{}, nil)
	stream, err := broker.Accept(request.Stream)
	return stream, errors.Join(err, (<-connected.Done).Error)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnyGoPluginHostCanRunThePortableShape(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guest.exe")
	if err := os.WriteFile(path, binaryOf(t, portableActor), 0o700); err != nil {
		t.Fatal(err)
	}
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: wire.Version, MagicCookieKey: wire.CookieKey, MagicCookieValue: wire.CookieValue,
		},
		Plugins: plugin.PluginSet{wire.PluginName: stockPlugin{}}, Cmd: exec.Command(path), Logger: hclog.NewNullLogger(),
	})
	defer client.Kill()
	stream := must(must(client.Client()).Dispense(wire.PluginName)).(io.ReadWriter)
	defer func() { _ = os.Remove(client.ReattachConfig().Addr.String()) }() // a confined guest cannot remove its socket

	const plenty = 1 << 24
	must(stream.Write(wire.Append(nil, wire.KindStart, 0, wire.Start{
		Fuel: plenty, Memory: plenty, Stack: plenty, Message: plenty, Entry: "main", Input: acting("return", "a", 2, nil).Input,
	})))
	frames := wire.NewReader(stream)
	if end := must(wire.ParseEnd(must(frames.Payload(must(frames.Header()))))); string(end.Result) != `"aa"` {
		t.Errorf("got %+v", end)
	}
}
