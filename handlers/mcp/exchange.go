package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// exchange is what a link saw of one request. The SDK's own types would reorder the members of an answer, round the
// numbers in a schema, and refuse content of a kind that they do not know.
type exchange struct {
	// over closes when the request is given up.
	over <-chan struct{}
	// delivered is set while the server may have acted on the request.
	delivered atomic.Bool
	// busy is set if the server turned this one request away, which says nothing against the connection.
	busy atomic.Bool
	// expired is set if the server no longer knows the session, and so has not acted.
	expired  atomic.Bool
	response atomic.Pointer[jsonrpc.Response]
}

type exchangeKey struct{}

// exchangeOf returns nil for a request that the SDK makes on its own. Its notice of a cancellation has the values of
// the cancelled request's context.
func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	if e == nil {
		return nil
	}
	select {
	case <-e.over:
		return nil
	default:
		return e
	}
}

// record makes a request through the SDK, and returns the result as it was written.
func record(ctx context.Context, request func(context.Context) (any, error)) (gjson.Result, *exchange, error) {
	e := &exchange{over: ctx.Done()}
	decoded, err := request(context.WithValue(ctx, exchangeKey{}, e))
	var text []byte
	if response := e.response.Load(); response != nil && response.Error == nil {
		text, err = response.Result, nil
	} else if err == nil {
		text, err = json.Marshal(decoded) // the SDK found it where the link did not
	}
	return gjson.Parse(strings.ToValidUTF8(string(text), "\uFFFD")), e, err
}

// refusal is the error with which the server itself answered, or nil.
func (e *exchange) refusal() *jsonrpc.Error {
	response := e.response.Load()
	if response == nil {
		return nil
	}
	refusal, _ := response.Error.(*jsonrpc.Error) //nolint:errorlint // decoding never wraps it
	return refusal
}
