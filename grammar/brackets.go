package grammar

// pairer gives every bracket a partner, so that later stages see only balanced groups. Where closers are missing,
// indentation says which opener lacks one, and where it belongs.
type pairer struct {
	*input
	tokens  []token
	open    []openBracket
	missing map[int]int // by closing kind: how many more openers than closers the source has
	depth   int
	indent  int // of the current line, or of the line on which its statement began
	lastBad int // index of the latest BAD token
}

type openBracket struct{ index, indent int }

func (in *input) pairBrackets(tokens []token) []token {
	p := &pairer{input: in, tokens: make([]token, 0, len(tokens)), missing: map[int]int{}, lastBad: -1}
	for i := range tokens {
		if closer := closerOf(tokens[i].kind); closer != 0 {
			p.missing[closer]++
		} else if tokens[i].isCloser() {
			p.missing[tokens[i].kind]--
		}
	}
	for _, t := range tokens {
		if t.firstWord {
			p.startLine(&t)
		}
		if t.isCloser() {
			p.closeWith(t)
		} else {
			p.add(t)
		}
	}
	return p.tokens
}

func (p *pairer) add(t token) {
	if t.kind == tBad {
		p.lastBad = len(p.tokens)
	}
	if closerOf(t.kind) != 0 {
		p.open = append(p.open, openBracket{index: len(p.tokens), indent: p.indent})
		if t.kind != tStringOpen {
			p.depth++
		}
		if p.depth > MaxNesting {
			refuseNesting(p.span(&t))
		}
	}
	p.tokens = append(p.tokens, t)
}

func (p *pairer) wanted(open openBracket) int { return closerOf(p.tokens[open.index].kind) }

func (p *pairer) startLine(t *token) {
	indent := 0
	for text := p.source.Text; indent < t.start && (text[t.start-indent-1] == ' ' || text[t.start-indent-1] == '\t'); {
		indent++
	}
	for len(p.open) > 0 {
		top := p.open[len(p.open)-1]
		outdented := indent < top.indent || indent == top.indent && t.kind != p.wanted(top)
		if t.kind != tEOF && (!outdented || p.missing[p.wanted(top)] <= 0) {
			break
		}
		p.supplyCloser()
	}
	p.indent = indent
}

func (p *pairer) closeWith(t token) {
	level := len(p.open) - 1
	for level >= 0 && p.wanted(p.open[level]) != t.kind {
		level--
	}
	surplus := p.missing[t.kind] < 0
	switch top := len(p.open) - 1; {
	case level >= 0 && (level == top || !surplus):
		for len(p.open)-1 > level {
			p.supplyCloser()
		}
		p.close(t)
	case top >= 0 && surplus && p.missing[p.wanted(p.open[top])] > 0:
		p.replaceCloser(t)
	default:
		p.dropCloser(t)
	}
}

func (p *pairer) close(t token) {
	top := p.open[len(p.open)-1]
	p.open, p.indent = p.open[:len(p.open)-1], top.indent
	p.tokens[top.index].partner = len(p.tokens)
	p.tokens = append(p.tokens, t)
	if t.kind != tStringClose {
		p.depth--
	}
}

// supplyCloser closes the innermost bracket after the last token.
func (p *pairer) supplyCloser() {
	top := p.open[len(p.open)-1]
	opener, last, closer := &p.tokens[top.index], &p.tokens[len(p.tokens)-1], p.wanted(top)
	// An unclosed string swallows the closers on its line, and is reported already.
	if p.lastBad < top.index {
		end := p.span(last).After()
		p.errorAt(opener, "this `%s` is never closed", p.text(opener)).
			WithHint("add `%s`, probably on line %d", spelling(closer), end.Line())
	}
	p.missing[closer]--
	supplied := token{kind: closer, start: last.end, end: last.end}
	if closer != tRbrace {
		p.spoil(top.index)
	}
	p.close(supplied)
}

// spoil makes the parser drop a group without a further error. Its extent is a guess, so errors in it would be too.
func (p *pairer) spoil(opener int) {
	end := p.tokens[len(p.tokens)-1].end
	p.tokens = p.tokens[:opener+1]
	p.add(token{kind: tBad, start: p.tokens[opener].end, end: end})
}

func (p *pairer) replaceCloser(t token) {
	top := p.open[len(p.open)-1]
	opener, closer := &p.tokens[top.index], p.wanted(top)
	p.errorAt(&t, "`%s` does not match the `%s` on line %d", p.text(&t), p.text(opener), p.span(opener).Line()).
		WithHint("write `%s`", spelling(closer)).WithEdit(p.span(&t), spelling(closer))
	p.missing[t.kind]++
	p.missing[closer]--
	t.kind = closer
	p.close(t)
}

func (p *pairer) dropCloser(t token) {
	p.missing[t.kind]++
	if !t.is(tStringClose, tTemplateClose) {
		p.errorAt(&t, "this `%s` closes nothing", p.text(&t)).WithHint("remove it, or add the bracket that opens it")
	}
	t.kind = tBad
	p.add(t)
}
