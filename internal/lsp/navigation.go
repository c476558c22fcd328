package lsp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck"
)

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	use, found := v.analysis().UseAt(v.source, offset)
	at := use.Target.Span
	if !found || !at.IsValid() {
		return nil, nil
	}
	address := v.uriOf(at.Source)
	if !slices.Contains(v.Sources, at.Source) {
		if address, err = s.copyOut(at.Source); err != nil {
			return nil, refusal(fmt.Errorf("cannot show the declaration: %w", err))
		}
	}
	return &protocol.Location{URI: address, Range: rangeOf(at)}, nil
}

// copyOut makes a read-only file of a declaration of the library's or the host's, which lasts as long as the server.
func (s *server) copyOut(source *diag.Source) (uri.URI, error) {
	if s.declarations == "" {
		dir, err := os.MkdirTemp("", "effc-declarations-")
		if err != nil {
			return "", err
		}
		// In the form in which the editor will name it.
		s.declarations = uri.File(dir).FsPath()
	}
	path := filepath.Join(s.declarations, fmt.Sprintf("declaration-%.6x.effc", sha256.Sum256(source.Text)))
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(path, source.Text, 0o400)
	}
	return uri.File(path), err
}

func (v *view) references(offset int) []typecheck.Use {
	if use, found := v.analysis().UseAt(v.source, offset); found {
		return v.analysis().References(use.Target)
	}
	return nil
}

func (s *server) References(_ context.Context, params *protocol.ReferenceParams) (locations []protocol.Location, _ error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	v = s.withTests(v)
	for _, use := range v.references(offset) {
		if params.Context.IncludeDeclaration || !use.Declares() {
			locations = append(locations, protocol.Location{URI: v.uriOf(use.Span.Source), Range: rangeOf(use.Span)})
		}
	}
	return locations, nil
}

func (s *server) DocumentHighlight(_ context.Context, params *protocol.DocumentHighlightParams) (highlights []protocol.DocumentHighlight, _ error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	for _, use := range v.references(offset) {
		if use.Span.Source == v.source {
			highlights = append(highlights, protocol.DocumentHighlight{Range: rangeOf(use.Span), Kind: protocol.DocumentHighlightKindText})
		}
	}
	return highlights, nil
}

func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	v, err := s.viewOf(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	for _, file := range v.analysis().Files() {
		if file.Span().Source == v.source {
			return protocol.DocumentSymbolSlice(outline(file.Stmts)), nil
		}
	}
	return nil, nil
}

func outline[S syntax.Stmt](statements []S) []protocol.DocumentSymbol {
	symbols := []protocol.DocumentSymbol{}
	for _, statement := range statements {
		add := func(name *syntax.Name, kind protocol.SymbolKind, members []protocol.DocumentSymbol) {
			symbol := protocol.DocumentSymbol{Name: name.Text, Kind: kind, Range: rangeOf(statement.Span()), Children: members}
			symbol.SelectionRange = rangeOf(name.Span())
			symbols = append(symbols, symbol)
		}
		switch decl := any(statement).(type) {
		case *syntax.FunDecl:
			add(decl.Name, protocol.SymbolKindFunction, nil)
		case *syntax.PropertyDecl:
			add(decl.Name, protocol.SymbolKindVariable, nil)
		case *syntax.ClassDecl:
			add(decl.Name, protocol.SymbolKindClass, outline(decl.Members))
		case *syntax.EffectDecl:
			add(decl.Name, protocol.SymbolKindInterface, outline(decl.Operations))
		case *syntax.TypeAliasDecl:
			add(decl.Name, protocol.SymbolKindClass, nil)
		case *syntax.EffectAliasDecl:
			add(decl.Name, protocol.SymbolKindInterface, nil)
		}
	}
	return symbols
}
