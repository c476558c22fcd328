package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/internal/assist"
	"github.com/effc/effc/typecheck"
)

var itemKinds = [...]protocol.CompletionItemKind{
	typecheck.VariableSymbol:      protocol.CompletionItemKindVariable,
	typecheck.PropertySymbol:      protocol.CompletionItemKindProperty,
	typecheck.FunctionSymbol:      protocol.CompletionItemKindFunction,
	typecheck.OperationSymbol:     protocol.CompletionItemKindMethod,
	typecheck.ClassSymbol:         protocol.CompletionItemKindClass,
	typecheck.EffectSymbol:        protocol.CompletionItemKindModule,
	typecheck.TypeParameterSymbol: protocol.CompletionItemKindTypeParameter,
}

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	replaced, suggestions := v.Complete(v.source, offset)
	list := &protocol.CompletionList{Items: make([]protocol.CompletionItem, len(suggestions))}
	for i, suggestion := range suggestions {
		list.Items[i] = itemOf(suggestion, replaced)
		list.Items[i].SortText.Set(fmt.Sprintf("%05d", i))
	}
	return list, nil
}

func itemOf(suggestion assist.Suggestion, replaced diag.Span) protocol.CompletionItem {
	item := protocol.CompletionItem{Label: suggestion.Name, Kind: itemKinds[suggestion.Kind]}
	edit := diag.Edit{Span: replaced, NewText: suggestion.Text}
	if added := suggestion.Import; added != nil && added.Span.Start == replaced.Start {
		edit.NewText = added.NewText + edit.NewText // two edits may not start at one place
	} else if added != nil {
		item.AdditionalTextEdits = []protocol.TextEdit{textEdit(*added)}
	}
	item.TextEdit = new(textEdit(edit))
	if item.FilterText.Set(suggestion.Name); strings.HasPrefix(replaced.Text(), "`") {
		item.FilterText.Set("`" + suggestion.Name + "`")
	}
	detail := suggestion.Declaration
	if suggestion.Overloads > 0 {
		detail += fmt.Sprintf(" (and %d more)", suggestion.Overloads)
	}
	if detail != "" {
		item.Detail.Set(detail)
	}
	if doc := docOf(suggestion.Symbol, suggestion.Forbidden); doc != "" {
		item.Documentation = markdown(doc)
	}
	if suggestion.Keyword {
		item.Kind = protocol.CompletionItemKindKeyword
	}
	if suggestion.Forbidden {
		item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
	}
	return item
}

func (s *server) SignatureHelp(_ context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	call := v.CallAt(v.source, offset)
	if call == nil {
		return nil, nil
	}
	help := &protocol.SignatureHelp{ActiveSignature: new(uint32(call.Chosen))}
	for _, overload := range call.Overloads {
		signature := signatureOf(overload)
		signature.ActiveParameter = protocol.NewNullable(uint32(assist.ActiveParam(call, overload)))
		if doc := docOf(overload, v.Forbids(overload)); doc != "" {
			signature.Documentation = markdown(doc)
		}
		help.Signatures = append(help.Signatures, signature)
	}
	help.ActiveParameter = help.Signatures[call.Chosen].ActiveParameter
	return help, nil
}

func signatureOf(overload typecheck.Symbol) protocol.SignatureInformation {
	signature := protocol.SignatureInformation{Label: overload.Declaration}
	end := 0
	for _, param := range overload.Params {
		start := end + strings.Index(signature.Label[end:], param.Text)
		end = start + len(param.Text)
		described := protocol.ParameterInformation{
			Label: protocol.ParameterInformationLabelTuple{unitsIn(signature.Label[:start]), unitsIn(signature.Label[:end])},
		}
		if param.Doc != "" {
			described.Documentation = markdown(asText(param.Doc))
		}
		signature.Parameters = append(signature.Parameters, described)
	}
	return signature
}
