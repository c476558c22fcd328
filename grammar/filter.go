package grammar

// filter copies tokens, deciding what each one is from the item so far and from a look ahead.
type filter struct {
	*input
	tokens []token
	next   int // index in tokens
	out    []token
}

func (in *input) filter(tokens []token) []token {
	f := &filter{input: in, tokens: tokens, out: make([]token, 0, len(tokens)+len(tokens)/2+2)}
	f.items(inFile, len(tokens)-1)
	f.copy()
	return f.out
}

// at returns the token at index, or EOF past the end.
func (f *filter) at(index int) *token { return &f.tokens[min(index, len(f.tokens)-1)] }

func (f *filter) peek(ahead int) *token { return f.at(f.next + ahead) }

// after returns the index that follows the token at index, or the whole group that it opens.
func (f *filter) after(index int) int { return max(index, f.at(index).partner) + 1 }

func (f *filter) last() *token { return &f.out[len(f.out)-1] }

func (f *filter) copy() { f.copyAs(f.peek(0).kind) }

func (f *filter) copyAs(kind int) {
	f.out = append(f.out, *f.peek(0))
	f.last().kind = kind
	f.next++
}

// mark adds a token without text before the next one.
func (f *filter) mark(kind int) {
	next := f.peek(0)
	f.out = append(f.out, token{kind: kind, start: next.start, end: next.start, doc: next.doc})
}

// split copies a token of two characters as two tokens.
func (f *filter) split(first, second int) {
	start := f.peek(0).start
	f.out = append(f.out, token{kind: first, start: start, end: start + 1})
	f.copyAs(second)
	f.last().start++
}

// step copies one token, or one group in brackets.
func (f *filter) step(it *item) {
	if f.prelude(it) {
		return
	}
	switch t := f.peek(0); t.kind {
	case tLparen:
		f.parentheses(it)
	case tLbrace:
		f.braces(it)
	case tLangle:
		f.group(tLangle, inTypes)
		it.note(f.last().kind)
	case tLbracket:
		f.group(tLbracket, inArguments)
		it.operand = true
	case tStringOpen, tTemplateOpen:
		f.group(t.kind, inExpression)
		it.operand = true
	case tName:
		f.name(it)
	case tFun, tVal, tVar, tClass, tInterface, tObject, tTypealias:
		f.declarationKeyword(it)
	default:
		f.simple(it)
	}
}

func (f *filter) group(opener int, where place) {
	end := f.peek(0).partner
	f.copyAs(opener)
	f.elements(where, end)
	if f.peek(0).kind == tRangleAssign {
		f.split(tRangle, tAssign)
	} else {
		f.copy()
	}
}

func (f *filter) parentheses(it *item) {
	last := f.last()
	condition := last.is(tIf, tFor, tWhile, tWhen, tCatch)
	switch {
	case it.parameters:
		it.parameters = false
		f.group(tLparen, inParameters)
	case !it.pattern && f.opensFunctionType(f.next):
		it.typed = true
		f.group(tFunctionOpen, inFunctionType)
	case condition:
		f.group(tLparen, inExpression)
	default:
		f.group(tLparen, inArguments)
	}
	it.operand = !condition
}

func (f *filter) opensFunctionType(index int) bool {
	return f.at(index).kind == tLparen && f.at(f.after(index)).kind == tArrow && f.at(f.after(index)).partner == 0
}

func (f *filter) braces(it *item) {
	end, where := f.peek(0).partner, it.braces
	if where == inClass || where == inEnum {
		f.copyAs(tBodyOpen)
	} else {
		f.copy()
	}
	switch where {
	case inBlock:
		f.lambdaParameters()
	case inEnum:
		f.enumEntries(end)
		where = inClass
	}
	f.items(where, end)
	f.copy()
	it.braces, it.operand, it.heading, it.parameters, it.row = inBlock, true, false, false, false
}

func (f *filter) lambdaParameters() {
	inType := false
	for i := f.next; ; i = f.after(i) {
		switch t := f.at(i); t.kind {
		case tArrow:
			// A partner marks this arrow as the lambda's own: `{ (a, b) -> … }` holds no function type.
			t.partner = i
			f.mark(tParameters)
			f.elements(inLambdaParameters, i)
			f.copy()
			return
		case tLparen:
			if inType && f.opensFunctionType(i) {
				i = f.after(i)
			}
		case tColon, tComma:
			inType = t.kind == tColon
		case tName, tDot, tSafeDot, tQuestion, tLangle, tAmpersand:
		default:
			return
		}
	}
}

func (f *filter) enumEntries(end int) {
	stop := f.next
	for stop < end && !f.at(stop).is(tSemicolon, tFun, tVal, tVar) {
		stop = f.after(stop)
	}
	if stop == f.next {
		return
	}
	f.mark(tEntries)
	f.elements(inEnumEntries, stop)
	if stop < end && f.at(stop).kind != tSemicolon {
		f.problems.Errorf(f.span(f.last()).After(), "expected `;` after the last entry of the enum").
			WithHint("a `;` separates the entries from the members")
	}
}

// simple copies a token that is no name, bracket or declaration's keyword.
func (f *filter) simple(it *item) {
	t := f.peek(0)
	switch {
	case t.kind == tComma && it.pattern && f.peek(1).kind == tArrow:
		f.next++
		return
	case t.kind == tSafeDot && f.peek(1).kind == tLparen:
		f.split(tQuestion, tReceiverDot)
	default:
		f.copyAs(f.kindInContext(it))
	}
	it.note(f.last().kind)
}

func (f *filter) kindInContext(it *item) int {
	switch kind := f.peek(0).kind; {
	case kind == tDot && f.peek(1).kind == tLparen:
		return tReceiverDot
	case kind == tComma && f.continuesRow(it):
		return tRowComma
	case kind == tLabel && f.peek(1).is(tFor, tWhile, tDo):
		return tLoopLabel
	case kind == tWhile && it.dos > 0 && (it.operand || f.last().is(tReturn, tAtLabel)):
		return tDoWhile
	case kind == tElse && it.place == inWhen && f.last().kind == tBegin:
		return tWhenElse
	case kind == tIf && it.pattern && it.operand:
		return tGuard
	default:
		return kind
	}
}
