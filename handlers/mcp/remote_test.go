package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc/handlers/mcp"
)

func addTool(server *sdk.Server, name string, handle func(context.Context, json.RawMessage) any) {
	server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{StructuredContent: handle(ctx, request.Params.Arguments)}, nil
		})
}

// listen serves the SDK's own server on loopback, to the bearer of one token.
func listen(t *testing.T, options sdk.StreamableHTTPOptions) (server *sdk.Server, web *httptest.Server, config mcp.Config) {
	t.Helper()
	server = sdk.NewServer(&sdk.Implementation{Name: "remote"}, &sdk.ServerOptions{PageSize: 1})
	addTool(server, "echo", func(_ context.Context, args json.RawMessage) any { return args })
	addTool(server, "spare", func(context.Context, json.RawMessage) any { return true })
	options.MaxRequestBodyBytes = 16 << 20
	streamable := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options)
	web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer opensesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("too fast")) {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		streamable.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	return server, web, mcp.Config{URL: web.URL, Bearer: "opensesame"}
}

func TestRemoteCalls(t *testing.T) {
	t.Parallel()
	for _, options := range []sdk.StreamableHTTPOptions{{}, {JSONResponse: true, Stateless: true}} {
		_, _, config := listen(t, options)
		handler := started(t, "", config)
		for _, args := range []string{`{"z":9007199254740993,"a":1}`, `{"text":"` + strings.Repeat("x", 5<<20) + `"}`} {
			expect(t, call(t, handler, "echo", args), args)
		}
		expect(t, call(t, handler, "spare", "{}"), "true")
	}
}

func TestRemoteListChanges(t *testing.T) {
	server, _, config := listen(t, sdk.StreamableHTTPOptions{})
	handler := started(t, "", config)
	server.RemoveTools("spare")
	eventually(t, "the change is noticed", func() bool { return strings.HasPrefix(call(t, handler, "spare", "{}"), "tool_changed") })
}

func TestRemoteHangIsCancelled(t *testing.T) {
	t.Parallel()
	server, _, config := listen(t, sdk.StreamableHTTPOptions{})
	var cancelled atomic.Bool
	addTool(server, "hang", func(ctx context.Context, _ json.RawMessage) any {
		<-ctx.Done()
		return cancelled.Swap(true)
	})
	config.Timeout = time.Second
	expect(t, call(t, started(t, "", config), "hang", "{}"), "unknown timeout: ")
	eventually(t, "the tool is cancelled", cancelled.Load)
}

func TestRemoteFailures(t *testing.T) {
	server, web, config := listen(t, sdk.StreamableHTTPOptions{JSONResponse: true})
	_, err := start(t, "", mcp.Config{URL: web.URL + "?key=private"})
	expect(t, fmt.Sprint(err), "the server answered 401 Unauthorized")

	redirecting := httptest.NewServer(http.RedirectHandler(web.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	_, err = start(t, "", mcp.Config{URL: redirecting.URL, Bearer: config.Bearer})
	expect(t, fmt.Sprint(err), "the server answered 307")

	addTool(server, "drop", func(context.Context, json.RawMessage) any {
		web.CloseClientConnections()
		return nil
	})
	handler := started(t, "", config)
	expect(t, call(t, handler, "echo", `{"text":"too fast"}`), "unavailable: the server answered 429")
	expect(t, call(t, handler, "drop", "{}"), "unknown unavailable: ")
	expect(t, call(t, handler, "echo", "{}"), "{}")
}
