package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolset"
)

// The most that a list of tools may have, so that one without end is an error.
const maxPages, maxTools = 1000, 10_000

// listLife is how long a list of tools from a URL is believed at most. Many such servers cannot announce a change.
const listLife = time.Minute

// link is a transport that also keeps each request's exchange.
type link interface {
	sdk.Transport
	// explain words a failure for someone who must not see the contract's settings.
	explain(err error) string
	// stop frees all that the link holds, and fails the requests in flight.
	stop()
}

// session is one connection to a server.
type session struct {
	link    link
	client  *sdk.ClientSession
	timeout time.Duration

	tools []toolset.Tool
	// expiry is when the tools must be listed again. It is zero for a process.
	expiry      time.Time
	stale, lost atomic.Bool
	// mourned is set once a call has failed because the session is lost.
	mourned atomic.Bool

	calls atomic.Int64
	// timers holds the *time.Timer of each call in flight, by its progress token.
	timers sync.Map
}

// handshakeVersion is the last version of the protocol that starts with `initialize`.
const handshakeVersion = "2025-11-25"

// connect tries the handshake first, since some servers die of any other first request, or ignore it.
func connect(ctx context.Context, config Config) (*session, error) {
	s, err := connectBy(ctx, config, handshakeVersion)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		return connectBy(ctx, config, "")
	}
	return s, err
}

// connectBy takes an empty version for the SDK's newest.
func connectBy(ctx context.Context, config Config, version string) (s *session, err error) {
	s = &session{timeout: config.Timeout}
	listChanged := func() { s.stale.Store(true) }
	if config.URL != "" {
		s.link = newRemote(config)
	} else if s.link, err = startProcess(config, listChanged); err != nil {
		return nil, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "effc", Version: "1"}, &sdk.ClientOptions{
		Capabilities:                &sdk.ClientCapabilities{},
		MultiRoundTrip:              &sdk.MultiRoundTripOptions{Disabled: true},
		ProgressNotificationHandler: s.progressed,
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { listChanged() },
	})
	client.AddSendingMiddleware(listOnlyWhenAsked)
	abandon := context.AfterFunc(ctx, s.link.stop)
	s.client, err = client.Connect(ctx, s.link, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if abandon(); err != nil {
		defer s.link.stop()
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && version != "" && isVersionRefusal(refusal.Code) {
			return nil, refusal
		}
		return nil, s.startFailure(ctx, err)
	}
	go func() {
		_ = s.client.Wait() // the calls in flight report why
		s.lost.Store(true)
	}()
	return s, nil
}

type callingKey struct{}

// listOnlyWhenAsked keeps the SDK from answering a listing from its cache, which rounds numbers, and from listing the
// tools in order to repeat a refused call, which could reach a tool that has changed.
func listOnlyWhenAsked(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method == "tools/list" && ctx.Value(callingKey{}) != nil {
			return nil, errors.ErrUnsupported
		}
		result, err := next(ctx, method, request)
		if page, ok := result.(*sdk.ListToolsResult); ok && page != nil {
			page.TTLMs = 0
		}
		return result, err
	}
}

func (s *session) outdated() bool {
	return s.stale.Load() || !s.expiry.IsZero() && time.Now().After(s.expiry)
}

func isVersionRefusal(code int64) bool {
	return code == jsonrpc.CodeMethodNotFound || code == sdk.CodeUnsupportedProtocolVersion
}

func (s *session) startFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.New(s.link.explain(err))
}

func (s *session) close() {
	s.lost.Store(true)
	if _, piped := s.link.(*process); !piped {
		// The server is told that the session is over, unless that takes long.
		defer time.AfterFunc(time.Second, s.link.stop).Stop()
		_ = s.client.Close()
	}
	s.link.stop()
	_ = s.client.Close() // nothing is left that could fail
}

// list reads every page of the server's tools.
func (s *session) list(ctx context.Context) error {
	s.stale.Store(false) // first, so that a change during the listing counts
	tools, cursor, life := []toolset.Tool{}, "", listLife
	for pages := 0; pages < maxPages && len(tools) <= maxTools; pages++ {
		page, sent, err := record(ctx, func(ctx context.Context) (any, error) {
			return s.client.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		})
		if err != nil {
			// The calls in flight need not pay for a caller who gives up, or for a busy moment.
			s.stale.Store(true)
			s.lost.CompareAndSwap(false, !sent.busy.Load() && !errors.Is(ctx.Err(), context.Canceled))
			return s.startFailure(ctx, err)
		}
		if millis := page.Get("ttlMs").Int(); millis > 0 && millis < life.Milliseconds() {
			life = time.Duration(millis) * time.Millisecond
		}
		for _, tool := range page.Get("tools").ForEach {
			tools = append(tools, toolOf(tool))
		}
		if cursor = page.Get("nextCursor").Str; cursor == "" {
			s.tools = tools
			if _, piped := s.link.(*process); !piped {
				s.expiry = time.Now().Add(life)
			}
			return nil
		}
	}
	s.stale.Store(true)
	return fmt.Errorf("the server's list of tools goes on past %d pages or %d tools", maxPages, maxTools)
}

func toolOf(listed gjson.Result) toolset.Tool {
	tool := toolset.Tool{Input: "{}"}
	for key, value := range listed.ForEach {
		switch {
		case key.Str == "name":
			tool.Name = value.Str
		case key.Str == "description" && value.Str != "", key.Str == "title" && tool.Description == "":
			tool.Description = value.Str
		case key.Str == "inputSchema" && value.IsObject():
			tool.Input = value.Raw
		case key.Str == "outputSchema" && value.IsObject():
			tool.Output = value.Raw
		case key.Str == "annotations":
			tool.ReadOnly = value.Get("readOnlyHint").Type == gjson.True
		}
	}
	return tool
}

var (
	errTimeout = errors.New("timeout")
	errExpired = &effects.HostError{Code: "unavailable", Message: "the server has ended the session, and forgotten its state", Retryable: true}
)

// call returns a tool's result as the server wrote it. When the context ends, the SDK tells the server.
func (s *session) call(ctx context.Context, tool string, args json.RawMessage) (gjson.Result, error) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, callingKey{}, true))
	defer cancel(nil)
	token := strconv.FormatInt(s.calls.Add(1), 10)
	timer := time.AfterFunc(s.timeout, func() { cancel(errTimeout) })
	s.timers.Store(token, timer)
	defer timer.Stop()
	defer s.timers.Delete(token)

	result, sent, err := record(ctx, func(ctx context.Context) (any, error) {
		return s.client.CallTool(ctx, &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": token}, Name: tool, Arguments: args})
	})
	if err != nil {
		return result, s.callFailure(ctx, err, sent)
	}
	return result, nil
}

func (s *session) progressed(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	if request.Params == nil {
		return
	}
	token, _ := request.Params.ProgressToken.(string)
	if timer, found := s.timers.Load(token); found {
		timer.(*time.Timer).Reset(s.timeout)
	}
}

func (s *session) callFailure(ctx context.Context, err error, sent *exchange) error {
	if sent.expired.Load() {
		s.lost.Store(true)
		s.mourned.Store(true)
		return errExpired
	}
	if refusal := sent.refusal(); refusal != nil {
		if refusal.Code == sdk.CodeHeaderMismatch {
			s.stale.Store(true)
		}
		code := "server_error"
		if refusal.Code == jsonrpc.CodeInvalidParams {
			code = "invalid_argument"
		}
		return &effects.HostError{Code: code, Message: toolset.Excerpt(refusal.Message)}
	}
	failure := effects.HostError{Code: "timeout", Message: fmt.Sprintf("the server was silent for %v (timeout)", s.timeout), Retryable: true}
	if ctx.Err() == nil {
		if !sent.busy.Load() {
			s.lost.Store(true)
			s.mourned.Store(true)
		}
		failure.Code, failure.Message = "unavailable", s.link.explain(err)
	}
	if !sent.delivered.Load() {
		return &failure
	}
	return &silence{failure}
}
