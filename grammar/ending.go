package grammar

import (
	"bytes"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// Ending is what is still open where an unfinished text stops.
type Ending struct {
	// Open holds the brackets, strings and templates that are not closed, outermost first. A `<` among them may be
	// a comparison.
	Open []Opener
	// InComment and InString are set if the next character would not be code.
	InComment, InString bool
	// Unfinished is set if a further line could complete the text, and the text is not complete without one.
	Unfinished bool
}

// Opener is a bracket or a quote that is not closed.
type Opener struct {
	Offset int
	Closer string
}

// EndingOf scans a text that is being typed. One that is past a limit has nothing open.
func EndingOf(text []byte) (ending Ending) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, refused := cause.(refusal); !refused {
				panic(cause)
			}
		}
	}()
	in := &input{source: diag.NewSource("", text)}
	checkText(in.source)
	s := in.scanToEnd()
	open := unclosed(s.tokens)
	for _, t := range open {
		ending.Open = append(ending.Open, Opener{t.start, in.closerText(t)})
	}
	inBlockComment := slices.ContainsFunc(in.problems, func(d *diag.Diagnostic) bool { return d.Span.Text() == "/*" })
	last := len(in.comments) - 1
	ending.InComment = inBlockComment || last >= 0 && in.comments[last].kind == tLineComment && in.comments[last].end == len(text)
	ending.InString = len(open) > 0 && open[len(open)-1].kind == tStringOpen
	inBrackets := slices.ContainsFunc(open, func(t *token) bool { return t.kind != tLess })
	spoiled := len(in.problems) > 0 || ending.InString && ending.Open[len(open)-1].Closer == `"`
	ending.Unfinished = inBlockComment || !spoiled && (inBrackets || len(s.tokens) > 0 && in.needsMore(&s.tokens[len(s.tokens)-1]))
	return ending
}

// unclosed takes a `<` that touches a name for a bracket, until its line or the bracket around it ends.
func unclosed(tokens []token) (open []*token) {
	inAngles := func() bool { return len(open) > 0 && open[len(open)-1].kind == tLess }
	for i := range tokens {
		t := &tokens[i]
		for inAngles() && (t.firstWord || t.isCloser()) {
			open = open[:len(open)-1]
		}
		switch {
		case closerOf(t.kind) != 0, t.kind == tLess && i > 0 && tokens[i-1].kind == tName && tokens[i-1].touches(t):
			open = append(open, t)
		case t.kind == tGreater && inAngles(), len(open) > 0 && t.kind == closerOf(open[len(open)-1].kind):
			open = open[:len(open)-1]
		}
	}
	return open
}

func (in *input) closerText(t *token) string {
	switch t.kind {
	case tStringOpen:
		return in.text(t)
	case tTemplateOpen:
		return "}"
	case tLess:
		return ">"
	}
	return spelling(closerOf(t.kind))
}

// needsMore leaves out `*` and `>`, which also end an import and a type.
func (in *input) needsMore(last *token) bool {
	return slices.Contains([]string{
		"=", "+=", "-=", "*=", "/=", "%=", "+", "-", "/", "%", "&&", "||", "?:", ".", "?.", "->", ",", ":", "==", "!=", "<=", ">=", "else",
	}, in.text(last))
}

// Continues reports whether a line must be followed by another: it leaves something open, or its only fault is to stop early.
func Continues(text []byte) bool {
	if EndingOf(text).Unfinished {
		return true
	}
	file, problems := Parse(diag.NewSource("", text))
	stopsEarly := len(problems) == 1 && problems[0].Span.End >= endOfCode(text) && strings.HasPrefix(problems[0].Message, "expected")
	return stopsEarly || awaitsHandler(file)
}

// awaitsHandler reports whether a file ends in `try { … }`, or in `handle { … }`, which alone passes for a call.
func awaitsHandler(file *syntax.File) (awaits bool) {
	end := endOfCode(file.Span().Source.Text)
	syntax.Inspect(file, func(node syntax.Node) {
		if call, isCall := node.(*syntax.Call); isCall && call.Span().End >= end && len(call.Args) == 1 && call.Args[0].Trailing {
			awaits = awaits || call.Callee.Span().Text() == "handle"
		} else if try, isTry := node.(*syntax.Try); isTry && try.Span().End >= end {
			awaits = awaits || try.Catches == nil && try.Finally == nil
		}
	})
	return awaits
}

func endOfCode(text []byte) int { return len(bytes.TrimRight(text, " \t\r\n")) }
