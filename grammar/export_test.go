package grammar

import (
	"slices"

	"github.com/effc/effc/diag"
)

// Pieces gives the tokens and the comments of a source in order. A string is one piece, with its templates.
func Pieces(source *diag.Source) (pieces, comments []diag.Span) {
	in := &input{source: source}
	tokens := in.pairBrackets(in.scan())
	for i := 0; tokens[i].kind != tEOF; i++ {
		first := &tokens[i]
		if first.kind == tStringOpen {
			i = first.partner
		}
		pieces = append(pieces, source.Span(first.start, tokens[i].end))
	}
	code := pieces
	for _, comment := range in.comments {
		comments = append(comments, in.span(&comment))
		next, _ := slices.BinarySearchFunc(code, comment.start, func(p diag.Span, offset int) int { return p.Start - offset })
		if inTemplate := next > 0 && code[next-1].End > comment.start; !inTemplate {
			pieces = append(pieces, in.span(&comment))
		}
	}
	slices.SortFunc(pieces, func(a, b diag.Span) int { return a.Start - b.Start })
	return pieces, comments
}
