package grammar

import (
	"slices"
	"strings"
	"sync"

	"github.com/effc/effc/grammar/gen"
)

// token is a piece of the source, or a marker that the filter adds.
type token struct {
	unasked

	kind       int
	start, end int
	// partner is, for an opening bracket or a BEGIN, the index of the token that closes it; for an END, of its BEGIN.
	partner int
	// doc is the offset just inside the doc comment that precedes the token, or 0.
	doc       int
	firstWord bool // only space and comments precede it on its line
}

func (t *token) GetTokenType() int { return t.kind }

func (t *token) is(kinds ...int) bool { return slices.Contains(kinds, t.kind) }

// touches reports whether next follows t without a gap.
func (t *token) touches(next *token) bool { return t.end == next.start }

// closerOf returns the kind that closes an opening bracket, and 0 for any other kind.
func closerOf(kind int) int {
	switch kind {
	case tLparen:
		return tRparen
	case tLbracket:
		return tRbracket
	case tLbrace:
		return tRbrace
	case tLangle:
		return tRangle
	case tStringOpen:
		return tStringClose
	case tTemplateOpen:
		return tTemplateClose
	}
	return 0
}

func (t *token) isCloser() bool {
	return t.is(tRparen, tRbracket, tRbrace, tRangle, tRangleAssign, tStringClose, tTemplateClose)
}

// spelling returns how the lexer's grammar spells a kind, or "" if it has no one spelling.
func spelling(kind int) string {
	gen.EffcLexerInit()
	if names := gen.EffcLexerLexerStaticData.LiteralNames; kind > 0 && kind < len(names) {
		return strings.Trim(names[kind], "'")
	}
	return ""
}

var reservedWords = sync.OnceValue(func() map[string]int {
	words := make(map[string]int, tWhile-tAs+1)
	for kind := tAs; kind <= tWhile; kind++ {
		words[spelling(kind)] = kind
	}
	return words
})
