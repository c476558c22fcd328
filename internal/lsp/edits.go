package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/assist"
)

func (v *view) workspaceEdit(edits []diag.Edit) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range edits {
		address := v.uriOf(edit.Span.Source)
		changes[address] = append(changes[address], textEdit(edit))
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	v, err := s.viewOf(params.TextDocument.URI)
	if err != nil || len(params.Context.Only) > 0 && !slices.Contains(params.Context.Only, protocol.CodeActionKindQuickFix) {
		return nil, err
	}
	var actions []protocol.CommandOrCodeAction
	for _, d := range v.diagnostics() {
		at := rangeOf(d.Span)
		outside := slices.ContainsFunc(d.Edits, func(edit diag.Edit) bool { return !slices.Contains(v.Sources, edit.Span.Source) })
		if len(d.Edits) == 0 || outside || at.End.Line < params.Range.Start.Line || at.Start.Line > params.Range.End.Line {
			continue
		}
		actions = append(actions, &protocol.CodeAction{
			Title: titleOf(d.Edits), Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
			Diagnostics: []protocol.Diagnostic{diagnosticOf(d)}, Edit: v.workspaceEdit(d.Edits),
		})
	}
	return actions, nil
}

// titleOf says what the edits do, where a hint may offer several ways.
func titleOf(edits []diag.Edit) string {
	var steps []string
	for _, edit := range edits {
		switch old, text := strings.TrimSpace(edit.Span.Text()), strings.TrimSpace(edit.NewText); {
		case old == "":
			steps = append(steps, "insert `"+text+"`")
		case text == "":
			steps = append(steps, "remove `"+old+"`")
		default:
			steps = append(steps, "change `"+old+"` to `"+text+"`")
		}
	}
	title := diag.Printable(strings.Join(steps, ", "))
	return strings.ToUpper(title[:1]) + title[1:]
}

func (s *server) PrepareRename(_ context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	use, err := assist.Renamable(v.analysis(), v.source, offset)
	if err != nil {
		return nil, refusal(err)
	}
	return &protocol.PrepareRenamePlaceholder{Range: rangeOf(use.Span), Placeholder: use.Target.Name}, nil
}

func (s *server) Rename(_ context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	v, offset, err := s.viewAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	v = s.withTests(v)
	edits, err := v.Rename(v.analysis(), v.source, offset, params.NewName)
	if err != nil {
		return nil, refusal(err)
	}
	return v.workspaceEdit(edits), nil
}

// Formatting leaves alone a script that does not parse, whose errors are shown already. Line ends and the byte order mark are
// the editor's business.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, err := s.document(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	if formatted, err := grammar.Format(d.source); err == nil {
		return changedLines(d.source, withLineEnds(string(formatted), d.source)), nil
	}
	return nil, nil
}

// changedLines replaces no more than the lines from the first to the last that differ.
func changedLines(source *diag.Source, text string) []protocol.TextEdit {
	at := source.Span(source.LineSpan(1).Start, len(source.Text))
	old, lines := slices.Collect(strings.Lines(at.Text())), slices.Collect(strings.Lines(text))
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		at.Start, old, lines = at.Start+len(old[0]), old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		at.End, old, lines = at.End-len(old[len(old)-1]), old[:len(old)-1], lines[:len(lines)-1]
	}
	if len(old)+len(lines) == 0 {
		return nil
	}
	return []protocol.TextEdit{{Range: rangeOf(at), NewText: strings.Join(lines, "")}}
}
