package lsp

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/effc/effc/diag"
)

// The protocol counts lines from 0 and characters in UTF-16 units. A byte order mark that an editor sends is one of them.

func lineStart(source *diag.Source, line int) int {
	if line == 1 {
		return 0
	}
	return source.LineSpan(line).Start
}

func positionOf(source *diag.Source, offset int) protocol.Position {
	offset = min(max(offset, 0), len(source.Text))
	line := source.Line(offset)
	return protocol.Position{Line: uint32(line - 1), Character: unitsIn(string(source.Text[lineStart(source, line):offset]))}
}

func unitsIn(text string) (units uint32) {
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

func rangeOf(span diag.Span) protocol.Range {
	return protocol.Range{Start: positionOf(span.Source, span.Start), End: positionOf(span.Source, span.End)}
}

// offsetOf takes a position past the end of a line, or of the text, for that end.
func offsetOf(source *diag.Source, position protocol.Position) int {
	line := int(position.Line) + 1
	if line > source.Line(len(source.Text)) {
		return len(source.Text)
	}
	offset, end := lineStart(source, line), source.LineSpan(line).End
	for left := int(position.Character); offset < end; {
		r, size := utf8.DecodeRune(source.Text[offset:])
		if left -= utf16.RuneLen(r); left < 0 {
			break
		}
		offset += size
	}
	return offset
}

func spanOf(source *diag.Source, r protocol.Range) diag.Span {
	start := offsetOf(source, r.Start)
	return source.Span(start, max(start, offsetOf(source, r.End)))
}

// withLineEnds gives a text the line ends that a source has.
func withLineEnds(text string, source *diag.Source) string {
	if bytes.HasPrefix(source.Text[source.LineSpan(1).End:], []byte("\r\n")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func textEdit(edit diag.Edit) protocol.TextEdit {
	return protocol.TextEdit{Range: rangeOf(edit.Span), NewText: withLineEnds(edit.NewText, edit.Span.Source)}
}
