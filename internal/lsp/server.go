// Package lsp is the language server. docs/editors.md says what it offers.
//
// Messages are handled one at a time, in order. A document is checked when typing pauses or a request needs it, and the
// analysis is kept until the document, another file of its script or its contract changes.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/effc/effc/typecheck"
)

// Options configure Serve.
type Options struct {
	Version string
	// Contract is for the scripts that name none. If it is empty, each has the nearest.
	Contract string
	// Load says what a contract offers. It must run nothing and read no secret, since the contract may be a stranger's.
	Load func(contract string) (typecheck.Host, error)
}

const (
	// pause is how long after a keystroke a check waits for the next.
	pause = 15 * time.Millisecond
	// watchInterval is how often the files behind the open documents are looked at. Not every editor reports changes.
	watchInterval = 500 * time.Millisecond
)

// ErrNoShutdown says that the editor left without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor left without a `shutdown` request")

type server struct {
	protocol.UnimplementedServer
	Options
	client protocol.Client
	typing *time.Timer
	exit   context.CancelFunc

	mutex                 sync.Mutex
	initialised, shutDown bool
	refreshesHints        bool
	documents             map[uri.URI]*document
	contracts             map[string]*contractFile
	// declarations is the directory of the library's and the host's declarations that have been visited, or "".
	declarations string
}

// Serve talks to one editor until it leaves.
func Serve(ctx context.Context, channel io.ReadWriteCloser, options Options) error {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(channel), jsonrpc2.WithCodec(codec{}))
	s := &server{
		Options: options, client: protocol.ClientDispatcher(conn), typing: time.NewTimer(watchInterval), exit: exit,
		documents: map[uri.URI]*document{}, contracts: map[string]*contractFile{},
	}
	// The library's own server would handle notifications out of order.
	conn.Go(ctx, s.inOrder(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	for {
		select {
		case <-s.typing.C:
			s.publish(ctx)
		case <-conn.Done():
			return s.end(conn.Err())
		case <-ctx.Done():
			return s.end(nil)
		}
	}
}

func (s *server) end(cause error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.declarations != "" {
		_ = os.RemoveAll(s.declarations) // they are only copies
	}
	switch {
	case s.shutDown:
		return nil
	case cause != nil && !errors.Is(cause, io.EOF):
		return fmt.Errorf("cannot read the editor's message: %w", cause)
	}
	return ErrNoShutdown
}

type codec struct{}

func (codec) Marshal(value any) ([]byte, error)     { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, into any) error { return protocol.Unmarshal(data, into) }

// inOrder keeps the session's state, and lets neither a bad notification nor a fault of the checker end it.
func (s *server) inOrder(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, fmt.Sprintf("effc has a fault: %v", cause))
			}
			if !request.IsCall() {
				result, err = nil, nil
			}
		}()
		switch method := request.Method(); {
		case method == protocol.MethodExit:
		case !s.initialised && method != protocol.MethodInitialize:
			return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the first request must be `initialize`")
		case s.shutDown:
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
		}
		return handle(ctx, request)
	}
}

// refusal is the error of a request that is well formed, but cannot be met. Editors show its message.
func refusal(err error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.initialised = true
	if workspace := params.Capabilities.Workspace; workspace != nil && workspace.InlayHint != nil && workspace.InlayHint.RefreshSupport != nil {
		s.refreshesHints = *workspace.InlayHint.RefreshSupport
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "effc", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes,
			},
			CompletionProvider:    &protocol.CompletionOptions{TriggerCharacters: []string{".", "`"}},
			SignatureHelpProvider: &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
			RenameProvider:        &protocol.RenameOptions{PrepareProvider: new(true)},
			CodeActionProvider:    &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},

			HoverProvider: yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentHighlightProvider: yes,
			DocumentSymbolProvider: yes, InlayHintProvider: yes, DocumentFormattingProvider: yes,
		},
	}, nil
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error { return nil }

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}
