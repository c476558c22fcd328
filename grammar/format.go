package grammar

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
)

// Format returns source with standard indentation, spacing, braces, blank lines and line endings, and without needless
// semicolons. It keeps the author's other line breaks, comments and strings. If source has syntax errors, the error is a diag.List of them.
func Format(source *diag.Source) ([]byte, error) {
	if _, problems := Parse(source); problems.HasErrors() {
		return nil, problems
	}
	in := &input{source: source}
	scanned, filtered := in.tokenize()
	tree := in.parse(filtered).root
	// In the rare script where a semicolon only looks needless, all of them stay.
	for _, keepSemicolons := range []bool{false, true} {
		p := newPrinter(in, scanned)
		p.keepSemicolons = keepSemicolons
		p.rule(tree, nil)
		formatted := p.finish()
		if len(formatted) > MaxSourceBytes {
			return nil, diag.List{diag.Errorf(source.Span(0, 0), "once formatted, the script would be larger than 1 MiB").
				WithHint("pass large data as input, or read it through an effect")}
		}
		if in.readsTheSame(filtered, diag.NewSource(source.Name, formatted)) {
			return formatted, nil
		}
	}
	return nil, diag.List{diag.Errorf(source.Span(0, 0), "formatting would change what this script means").
		WithHint("leave it as it is, and report this as a fault of the formatter")}
}

// readsTheSame reports whether the parser would be given the same tokens by text.
func (in *input) readsTheSame(filtered []token, text *diag.Source) bool {
	if _, problems := Parse(text); problems.HasErrors() {
		return false
	}
	other := &input{source: text}
	_, again := other.tokenize()
	return slices.EqualFunc(filtered, again, func(a, b token) bool {
		return a.kind == b.kind && unixLines(in.text(&a)) == unixLines(other.text(&b))
	})
}

// printer writes the leaves of a parse tree, and between them what the parser never saw.
type printer struct {
	*input
	out    bytes.Buffer
	unseen []token // scanned tokens and comments that lie ahead; most turn out to be leaves
	offset int     // in the source, of the end of what is written
	last   leaf
	// lastStartsLine is set if nothing precedes the last token on its line.
	lastStartsLine bool
	// afterEntries is set while a semicolon would be the one that ends an enum's entries.
	afterEntries, keepSemicolons bool
	// level is the indentation of the current line, or after a closing bracket, of the line that opened it.
	level  int
	levels map[int]int // level at each written token, by its offset
}

// leaf is a token and the index of the rule that matched it.
type leaf struct {
	*token
	rule int
}

const noRule = -1

func newPrinter(in *input, scanned []token) *printer {
	p := &printer{input: in, unseen: slices.Concat(scanned, in.comments), levels: map[int]int{}}
	slices.SortFunc(p.unseen, func(a, b token) int { return cmp.Compare(a.start, b.start) })
	p.offset = codeStart(in.source.Text)
	p.out.Write(bytes.TrimSpace(bytes.TrimPrefix(in.source.Text[:p.offset], []byte(diag.ByteOrderMark))))
	p.last = leaf{&token{kind: tLineComment}, noRule}
	return p
}

func (p *printer) finish() []byte {
	p.catchUp(len(p.source.Text), 0)
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
	return p.out.Bytes()
}

// rule writes a rule. A line that starts with its first token is indented from the line of owner,
// which is nil at the top level.
func (p *printer) rule(rule antlr.ParserRuleContext, owner *token) {
	index, first := rule.GetRuleIndex(), startOf(rule)
	if index == gen.EffcParserRULE_stringLiteral {
		whole := token{kind: tStringOpen, start: first.start, end: tokenOf(rule.GetStop()).end}
		p.leaf(leaf{&whole, index}, owner)
		return
	}
	aligned := false
	for _, child := range rule.GetChildren() {
		if p.offset > first.start && !aligned && indentsItsParts(rule) {
			owner = first
		}
		aligned = alignsWhatFollows(child, rule)
		switch child := child.(type) {
		case antlr.ParserRuleContext:
			p.rule(child, owner)
			p.afterEntries = p.afterEntries || child.GetRuleIndex() == gen.EffcParserRULE_enumEntries
		case antlr.TerminalNode:
			if t := tokenOf(child.GetSymbol()); t.start < t.end {
				p.leaf(leaf{t, index}, owner)
			}
		}
	}
}

func (p *printer) leaf(next leaf, owner *token) {
	outer := -1
	if owner != nil {
		outer = p.levels[owner.start]
	}
	level := outer + 1
	if owner != nil && next.alignsWithOwner(p.last) {
		level = outer
	}
	if next.isCloser() {
		p.catchUp(next.start, outer+1)
	} else {
		p.catchUp(next.start, level)
	}
	p.write(next, level)
	if p.afterEntries = false; next.isCloser() {
		p.level = level
	}
}

// catchUp writes the comments, semicolons, trailing commas and ignored annotations before offset.
func (p *printer) catchUp(offset, level int) {
	for ; len(p.unseen) > 0 && p.unseen[0].start < offset; p.unseen = p.unseen[1:] {
		if t := &p.unseen[0]; t.start >= p.offset && !p.isNeedless(p.unseen) {
			p.write(leaf{t, noRule}, level)
		}
	}
}

// isNeedless reports whether the first of some tokens is a semicolon that ends a line or a block, before what could not
// continue the statement.
func (p *printer) isNeedless(tokens []token) bool {
	if tokens[0].kind != tSemicolon || tokens[0].doc != 0 || p.keepSemicolons {
		return false
	}
	next := tokens[slices.IndexFunc(tokens, func(t token) bool { return !t.is(tSemicolon, tLineComment, tCommentOpen) })]
	return next.is(tRbrace, tEOF) || next.firstWord && !next.is(tLbrace, tElse, tWhile) && !p.afterEntries
}

const indentation = "    "

// write adds a token, at level if it starts a line.
func (p *printer) write(next leaf, level int) {
	gap := string(p.source.Text[p.offset:next.start])
	breaks := strings.Count(unixLines(gap), "\n")
	if next.joinsLineOf(p.last, p.lastStartsLine) {
		breaks = 0
	}
	switch p.lastStartsLine = breaks > 0; {
	case p.out.Len() == 0:
	case breaks > 0:
		if breaks > 1 && !p.last.is(tLbrace, tBodyOpen, tLparen) && !next.isCloser() {
			p.out.WriteByte('\n')
		}
		p.level = level
		p.out.WriteString("\n" + strings.Repeat(indentation, level))
	case spaced(p.last, next, gap != ""):
		p.out.WriteByte(' ')
	}
	p.out.WriteString(p.spell(next))
	p.levels[next.start], p.last, p.offset = p.level, next, next.end
}

func (p *printer) spell(next leaf) string {
	text := unixLines(p.text(next.token))
	if !next.isComment() {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
		if starred := strings.TrimLeft(lines[i], " \t"); strings.HasPrefix(starred, "*") {
			lines[i] = strings.Repeat(indentation, p.level) + " " + starred
		}
	}
	return strings.Join(lines, "\n")
}
