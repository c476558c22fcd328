package lsp

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/effc/effc/typecheck"
)

const forbiddenNote = "The contract does not allow this operation."

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	use, found := v.analysis().UseAt(v.source, offset)
	if !found {
		return nil, nil
	}
	symbol := v.analysis().Describe(use)
	code, fence := symbol.Heading(), "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	text := fence + "effc\n" + code + "\n" + fence + "\n\n" + docOf(symbol, v.Forbids(symbol))
	return &protocol.Hover{Contents: markdown(strings.TrimSpace(text)), Range: new(rangeOf(use.Span))}, nil
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func docOf(symbol typecheck.Symbol, forbidden bool) string {
	if forbidden {
		return strings.TrimSpace(asText(symbol.Doc) + "\n\n" + forbiddenNote)
	}
	return asText(symbol.Doc)
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`\n\\[<\\\\]+`|[`\\[<\\\\*]") })

// asText keeps a tool's description from becoming a link, an image or HTML. Harmless code spans stay.
func asText(doc string) string {
	return markup().ReplaceAllStringFunc(doc, func(mark string) string {
		if len(mark) > 1 {
			return mark
		}
		return `\` + mark
	})
}

func (s *server) InlayHint(_ context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	v, err := s.viewOf(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	shown, hints := spanOf(v.source, params.Range), []protocol.InlayHint{}
	for _, inferred := range v.analysis().InferredRows() {
		if at := inferred.At; at.Source == v.source && shown.Start <= at.Start && at.Start <= shown.End {
			hints = append(hints, protocol.InlayHint{
				Position: positionOf(v.source, at.Start), Label: protocol.String("uses " + inferred.Row),
				Kind: protocol.InlayHintKindType, PaddingLeft: new(true),
			})
		}
	}
	return hints, nil
}
