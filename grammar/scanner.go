package grammar

import (
	"bytes"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
)

// scanner turns text into tokens. It drops space and comments, and leaves every string closed.
type scanner struct {
	*input
	lexer   antlr.ILexerATNSimulator
	chars   characters
	tokens  []token
	strings []openString // innermost last
	// What is known of the next token.
	firstWord bool
	doc       int
}

type openString struct {
	first  int // index of its opening quote
	mode   int
	braces int // open in its current template, that of `${` included
}

func (in *input) scan() []token {
	s, end := in.scanToEnd(), len(in.source.Text)
	if len(s.strings) > 0 {
		s.abandonString(0, end)
	}
	return append(s.tokens, token{kind: tEOF, start: end, end: end, firstWord: true})
}

// scanToEnd leaves open the strings in which the text ends.
func (in *input) scanToEnd() *scanner {
	text := in.source.Text
	s := &scanner{input: in, chars: characters{text: text, offset: codeStart(text)}, firstWord: true}
	s.lexer = gen.NewEffcLexer(&s.chars).Interpreter
	s.tokens = make([]token, 0, len(text)/3+1)
	for s.chars.offset < len(text) {
		if open := s.innermost(); open != nil && open.braces == 0 {
			s.stringPart(open)
		} else {
			s.code(open)
		}
	}
	return s
}

// codeStart skips a byte order mark and a `#!` line.
func codeStart(text []byte) int {
	rest := bytes.TrimPrefix(text, []byte(diag.ByteOrderMark))
	start := len(text) - len(rest)
	if bytes.HasPrefix(rest, []byte("#!")) {
		return lineEnd(text, start)
	}
	return start
}

func lineEnd(text []byte, offset int) int {
	if length := bytes.IndexAny(text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(text)
}

func (s *scanner) innermost() *openString {
	if len(s.strings) == 0 {
		return nil
	}
	return &s.strings[len(s.strings)-1]
}

func (s *scanner) match(mode int) token {
	start := s.chars.offset
	kind := s.lexer.Match(&s.chars, mode)
	return token{kind: kind, start: start, end: s.chars.offset}
}

func (s *scanner) add(t token) {
	t.firstWord, t.doc = s.firstWord, s.doc
	s.firstWord, s.doc = false, 0
	if last := len(s.tokens) - 1; last < 0 || !s.join(last, &t) {
		s.tokens = append(s.tokens, t)
	}
}

func (s *scanner) code(open *openString) {
	t := s.match(antlr.LexerDefaultMode)
	switch t.kind {
	case tSpace:
		return
	case tLineComment:
		s.comments = append(s.comments, t)
		return
	case tNewline:
		s.firstWord = true
		return
	case tCommentOpen:
		s.comment(&t)
		return
	case tName:
		if kind, reserved := reservedWords()[string(s.bytes(&t))]; reserved {
			t.kind = kind
		}
	case tStringOpen:
		s.openString(&t, gen.EffcLexerInString)
	case tRawOpen:
		s.openString(&t, gen.EffcLexerInRawString)
	case tLbrace, tRbrace:
		open.countBrace(&t)
	case tUnknown:
		if !s.unknown(&t) {
			return
		}
	}
	s.add(t)
}

func (o *openString) countBrace(t *token) {
	switch {
	case o == nil:
	case t.kind == tLbrace:
		o.braces++
	default:
		if o.braces--; o.braces == 0 {
			t.kind = tTemplateClose
		}
	}
}

// unknown reports a `#` comment and skips it. Any other stray character is kept for the parser to refuse.
func (s *scanner) unknown(t *token) (keep bool) {
	if s.text(t) != "#" || len(s.strings) > 0 {
		return true
	}
	s.errorAt(t, "`#` does not start a comment").WithHint("write `//`").WithEdit(s.span(t), "//")
	s.chars.offset = lineEnd(s.source.Text, t.end)
	return false
}

func (s *scanner) comment(open *token) {
	for depth := 1; depth > 0; {
		if s.chars.offset == len(s.source.Text) {
			s.errorAt(open, "this comment is never closed").
				WithHint("end it with `*/`; comments nest, so each `/*` inside it needs a `*/` too")
			return
		}
		switch s.match(gen.EffcLexerInComment).kind {
		case tCommentNested:
			depth++
		case tCommentClose:
			depth--
		}
	}
	s.comments = append(s.comments, token{kind: tCommentOpen, start: open.start, end: s.chars.offset})
	if body := s.source.Text[open.end:s.chars.offset]; len(body) > len("*/") && body[0] == '*' {
		s.doc = open.end + 1
	}
}

func (s *scanner) openString(t *token, mode int) {
	if len(s.strings) > MaxNesting {
		refuseNesting(s.span(t))
	}
	t.kind = tStringOpen
	s.strings = append(s.strings, openString{first: len(s.tokens), mode: mode})
}

func (s *scanner) stringPart(open *openString) {
	t := s.match(open.mode)
	switch t.kind {
	case tUnclosed:
		s.abandonString(s.outermostOnLine(t.start), t.start)
		return
	case tRawClose, tStringClose:
		if quotes := t.end - len(`"""`); quotes > t.start {
			s.add(token{kind: tRawText, start: t.start, end: quotes})
			t.start = quotes
		}
		t.kind = tStringClose
		s.strings = s.strings[:len(s.strings)-1]
	case tTemplateOpen, tRawTemplateOpen:
		t.kind, open.braces = tTemplateOpen, 1
	case tRawField:
		t.kind = tField
	}
	s.add(t)
}

// outermostOnLine finds the string to blame for a line that ends inside one: in `"${a"` the last quote opens a
// second string, but the first is at fault.
func (s *scanner) outermostOnLine(offset int) int {
	level := len(s.strings) - 1
	for ; level > 0; level-- {
		outer := s.strings[level-1]
		if outer.mode != gen.EffcLexerInString || s.source.Line(s.tokens[outer.first].start) != s.source.Line(offset) {
			break
		}
	}
	return level
}

// abandonString reports an open string, and makes one BAD token of it and of the rest of the line at offset.
func (s *scanner) abandonString(level, offset int) {
	open := s.strings[level]
	quote := &s.tokens[open.first]
	problem := s.errorAt(quote, "this string is never closed")
	switch {
	case open.braces > 0:
		problem.WithHint("a `${` in it needs its `}`")
	case open.mode == gen.EffcLexerInRawString:
		problem.WithHint("end it with `\"\"\"`")
	default:
		problem.WithHint("end it with `\"` on the same line; for several lines use `\\n` or `\"\"\"`")
	}
	s.chars.offset = lineEnd(s.source.Text, offset)
	quote.kind, quote.end = tBad, s.chars.offset
	s.tokens, s.strings = s.tokens[:open.first+1], s.strings[:level]
}

// join extends the last token with next where the two touch and are one: labels, annotations, `as?`, `!in`, `!is`.
func (s *scanner) join(index int, next *token) bool {
	last := &s.tokens[index]
	if !last.touches(next) {
		return false
	}
	kind := joinedKind(last.kind, next.kind)
	if kind == tAnnotation && index > 0 && s.tokens[index-1].touches(last) &&
		s.tokens[index-1].is(tReturn, tBreak, tContinue, tThis, tSuper) {
		kind = tAtLabel
	}
	if last.kind == tAnnotation && next.kind == tName {
		kind = tAnnotation
	}
	if kind != 0 {
		last.kind, last.end = kind, next.end
	}
	return kind != 0
}

func joinedKind(first, second int) int {
	switch [2]int{first, second} {
	case [2]int{tAs, tQuestion}:
		return tAsSafe
	case [2]int{tNot, tIn}:
		return tNotIn
	case [2]int{tNot, tIs}:
		return tNotIs
	case [2]int{tName, tAt}:
		return tLabel
	case [2]int{tAt, tName}, [2]int{tAnnotation, tColon}, [2]int{tAnnotation, tDot}:
		return tAnnotation
	}
	return 0
}
