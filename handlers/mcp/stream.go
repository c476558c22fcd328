package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var errTooLarge = errors.New("a message is larger than max_message")

// stream is a connection over a server's standard input and output. The SDK's own ends at the first line that is
// no message, and cannot give up a write that the server does not read.
type stream struct {
	input, output *os.File
	lines         *bufio.Scanner
	// writing is held during a write.
	writing chan struct{}
	// exchanges holds the *exchange of each request in flight, by its jsonrpc.ID.
	exchanges sync.Map
	// listChanged is called before any later answer is delivered, which the SDK's notifications do not promise.
	listChanged func()
}

func newStream(input, output *os.File, maxMessage int, listChanged func()) *stream {
	s := &stream{input: input, output: output, lines: bufio.NewScanner(output), writing: make(chan struct{}, 1), listChanged: listChanged}
	s.lines.Buffer(make([]byte, min(64<<10, maxMessage)), maxMessage)
	return s
}

// Connect implements sdk.Transport.
func (s *stream) Connect(context.Context) (sdk.Connection, error) { return s, nil }

// SessionID implements sdk.Connection.
func (s *stream) SessionID() string { return "" }

// Close implements sdk.Connection. Either file may be closed already.
func (s *stream) Close() error {
	_, _ = s.input.Close(), s.output.Close()
	return nil
}

// Read implements sdk.Connection.
func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	for s.lines.Scan() {
		switch message := messageIn(s.lines.Bytes()).(type) {
		case *jsonrpc.Request:
			if message.Method == "notifications/tools/list_changed" {
				s.listChanged()
			}
			return message, nil
		case *jsonrpc.Response:
			return s.keep(message), nil
		}
	}
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return nil, cmp.Or(s.lines.Err(), io.EOF)
}

// messageIn returns nil for noise. Noise that lacks its newline comes before a message on the same line.
func messageIn(line []byte) jsonrpc.Message {
	const mostTries = 16
	for range mostTries {
		start := bytes.IndexByte(line, '{')
		if start < 0 {
			break
		}
		if message, err := jsonrpc.DecodeMessage(line[start:]); err == nil {
			return message
		}
		line = line[start+1:]
	}
	return nil
}

// keep takes a result for its exchange, and spares the SDK the work of decoding it.
func (s *stream) keep(response *jsonrpc.Response) *jsonrpc.Response {
	e, found := s.exchanges.LoadAndDelete(response.ID)
	if !found {
		return response
	}
	e.(*exchange).response.Store(response)
	return &jsonrpc.Response{ID: response.ID, Result: json.RawMessage("{}"), Error: response.Error}
}

// Write implements sdk.Connection.
func (s *stream) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	e := exchangeOf(ctx)
	request, _ := message.(*jsonrpc.Request)
	if e == nil || request == nil || !request.IsCall() {
		return s.send(ctx, line)
	}
	s.exchanges.Store(request.ID, e)
	context.AfterFunc(ctx, func() { s.exchanges.Delete(request.ID) })
	err = s.send(ctx, line)
	e.delivered.Store(err == nil)
	return err
}

// send gives up when the context ends. Half a message spoils all that would follow, so the connection ends too.
func (s *stream) send(ctx context.Context, line []byte) error {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		if s.input.SetWriteDeadline(time.Now()) != nil {
			_ = s.input.Close() // this system's pipes have no deadlines
		}
	})
	_, err := s.input.Write(append(line, '\n'))
	if !stop() {
		<-interrupted
		_ = s.input.SetWriteDeadline(time.Time{})
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = s.Close()
	}
	return err
}
