package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/effc/effc/diag"
)

// document is a file that is open in the editor.
type document struct {
	uri uri.URI
	// path is empty for a document that has not been saved.
	path    string
	version int32
	source  *diag.Source
	// view is the latest analysis, and published the one whose diagnostics the editor has. Either may be nil.
	view, published *view
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	opened := params.TextDocument
	// A decoded string shares the memory of its whole message.
	d := &document{uri: uri.URI(strings.Clone(string(opened.URI))), version: opened.Version}
	name := string(d.uri)
	if d.uri.IsFile() {
		d.path = d.uri.FsPath()
		name = d.path
	}
	d.source, s.documents[d.uri] = diag.NewSource(name, []byte(opened.Text)), d
	s.typing.Reset(0)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	d, err := s.document(params.TextDocument.URI)
	if err != nil {
		return err
	}
	for _, change := range params.ContentChanges {
		var text []byte
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = []byte(change.Text)
		case *protocol.TextDocumentContentChangePartial:
			at := spanOf(d.source, change.Range)
			text = slices.Concat(d.source.Text[:at.Start], []byte(change.Text), d.source.Text[at.End:])
		}
		d.source = diag.NewSource(d.source.Name, text)
	}
	d.version = params.TextDocument.Version
	s.typing.Reset(pause)
	return nil
}

// DidSave reloads the contracts, for the sake of what they depend on and the server does not watch: an OpenAPI document, a mount.
func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	for _, contract := range s.contracts {
		contract.stamp = ""
	}
	s.typing.Reset(0)
	return nil
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, params.TextDocument.URI)
	s.typing.Reset(0)
	return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: params.TextDocument.URI, Diagnostics: []protocol.Diagnostic{}})
}

func (s *server) document(address uri.URI) (*document, error) {
	if d := s.documents[address]; d != nil {
		return d, nil
	}
	return nil, refusal(fmt.Errorf("%s is not open", address))
}

// viewOf gives the analysis of a document as it is now.
func (s *server) viewOf(address uri.URI) (*view, error) {
	d, err := s.document(address)
	if err != nil {
		return nil, err
	}
	return s.currentView(d), nil
}

// viewAt also finds the offset of a position.
func (s *server) viewAt(params protocol.TextDocumentPositionParams) (*view, int, error) {
	v, err := s.viewOf(params.TextDocument.URI)
	if err != nil {
		return nil, 0, err
	}
	return v, offsetOf(v.source, params.Position), nil
}
