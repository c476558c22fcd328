// Package grammar parses scripts into syntax trees.
//
// The scanner runs the generated lexer and pairs brackets. A filter then settles all that needs more than one
// token of lookahead: which `<` opens type arguments, which names are keywords, which line breaks end an item (a
// statement, member, `when` entry or handler clause). The generated parser reads the filtered tokens, and the
// builder turns its parse tree into package syntax. A syntax error costs only the innermost item that holds it.
package grammar

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// Parse returns the tree of source, which is never nil, and its syntax errors in source order. A source past a
// limit gives an error and an empty tree. Parse is safe for concurrent use.
func Parse(source *diag.Source) (file *syntax.File, problems diag.List) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			file, problems = &syntax.File{At: syntax.At{Range: source.Span(0, 0)}}, diag.List(cause)
		default:
			panic(cause)
		}
	}()
	checkText(source)
	in := &input{source: source}
	_, filtered := in.tokenize()
	file = in.build(in.parse(filtered))
	return file, in.problems.Sorted()
}

// input is the source and what has been found wrong with it, which every stage shares.
type input struct {
	source   *diag.Source
	problems diag.List
	comments []token // in order; only Format reads them
}

func (in *input) tokenize() (scanned, filtered []token) {
	scanned = in.pairBrackets(in.scan())
	in.pairAngles(scanned)
	return scanned, in.filter(scanned)
}

func (in *input) span(t *token) diag.Span { return in.source.Span(t.start, t.end) }

func (in *input) bytes(t *token) []byte { return in.source.Text[t.start:t.end] }

func (in *input) text(t *token) string { return string(in.bytes(t)) }

// isWord reports whether t is a name that is spelled word, without backticks.
func (in *input) isWord(t *token, word string) bool {
	return t.kind == tName && string(in.bytes(t)) == word
}

func (in *input) errorAt(t *token, format string, args ...any) *diag.Diagnostic {
	in.checkErrorCount(t)
	return in.problems.Errorf(in.span(t), format, args...)
}
