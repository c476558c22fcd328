package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// remote is a link over streamable HTTP. It follows no redirect, so its headers go to the contract's URL alone.
type remote struct {
	sdk.StreamableClientTransport
	config    Config
	transport *http.Transport
	life      context.Context
	end       context.CancelFunc
	// status is that of the last message that was posted.
	status atomic.Int64
}

func newRemote(config Config) *remote {
	r := &remote{config: config, transport: &http.Transport{ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16}}
	r.life, r.end = context.WithCancel(context.Background())
	r.Endpoint, r.MaxEventSize, r.MaxRetries = config.URL, int(config.MaxMessage), 2
	r.HTTPClient = &http.Client{
		Transport:     r,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return r
}

func (r *remote) stop() {
	r.end()
	r.transport.CloseIdleConnections()
}

// explain never quotes Go's error, which holds the URL.
func (r *remote) explain(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "the connection to the server failed: " + errno.Error()
	}
	if status := int(r.status.Load()); status >= http.StatusMultipleChoices {
		return fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))
	}
	return "the server cannot be reached, or its answer is cut short, malformed or larger than max_message"
}

// RoundTrip implements http.RoundTripper.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	unlink := context.AfterFunc(r.life, cancel)
	body := &tappedBody{left: int64(r.config.MaxMessage), release: func() { unlink(); cancel() }}
	posts := request.Method == http.MethodPost
	if body.exchange = exchangeOf(ctx); body.exchange != nil && posts {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { body.exchange.delivered.Store(true) }})
	}
	response, err := r.transport.RoundTrip(r.authorise(request.Clone(ctx)))
	if err != nil {
		body.release()
		return nil, err
	}
	if posts {
		r.status.Store(int64(response.StatusCode))
	}
	if body.exchange != nil && posts {
		body.noteStatus(response.StatusCode, request.Header.Get("Mcp-Session-Id") != "")
	}
	body.events = strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

func (r *remote) authorise(request *http.Request) *http.Request {
	for name, value := range r.config.Headers {
		request.Header.Set(name, value)
	}
	if r.config.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+string(r.config.Bearer))
	}
	return request
}

// tappedBody finds an exchange's response in a body while the SDK reads it.
type tappedBody struct {
	io.ReadCloser
	exchange *exchange
	events   bool
	// suspect is set for a 400 within a session, by which many servers mean what the protocol says with 404.
	suspect bool
	// left is how much more a body that is one message may have. The SDK bounds events itself.
	left    int64
	release func()
	// pending is the body so far or, of a stream, the line so far. data is the event so far.
	pending, data []byte
}

func (b *tappedBody) noteStatus(status int, inSession bool) {
	if status/100 != 2 && status/100 != 5 {
		b.exchange.delivered.Store(false)
	}
	b.exchange.busy.Store(status == http.StatusTooManyRequests || status/100 == 5)
	b.exchange.expired.Store(inSession && status == http.StatusNotFound)
	b.suspect = inSession && status == http.StatusBadRequest
}

func (b *tappedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if b.left -= int64(n); b.left < 0 && !b.events {
		return 0, errTooLarge
	}
	switch {
	case b.exchange == nil:
	case b.events:
		if b.scan(into[:n]); errors.Is(err, io.EOF) {
			b.scan([]byte("\n\n")) // the SDK takes an event that the stream's end cuts off
		}
	default:
		if b.pending = append(b.pending, into[:n]...); errors.Is(err, io.EOF) {
			b.offer(b.pending)
		}
	}
	return n, err
}

func (b *tappedBody) scan(chunk []byte) {
	for part := range bytes.Lines(chunk) {
		if b.pending = append(b.pending, part...); !bytes.HasSuffix(part, []byte("\n")) {
			return
		}
		if field, isData := bytes.CutPrefix(b.pending, []byte("data:")); isData {
			b.data = append(b.data, field...)
		} else if len(bytes.TrimSpace(b.pending)) == 0 {
			b.offer(b.data)
			b.data = nil
		}
		b.pending = b.pending[:0]
	}
}

func (b *tappedBody) offer(text []byte) {
	const transportError = -32000
	if b.suspect && gjson.GetBytes(text, "error.code").Int() == transportError {
		b.exchange.expired.Store(true)
	}
	message, _ := jsonrpc.DecodeMessage(text) // the SDK reports what is malformed
	if response, ok := message.(*jsonrpc.Response); ok {
		b.exchange.response.Store(response)
	}
}

func (b *tappedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
