package grammar

// place is what a pair of brackets holds.
type place uint8

const (
	inBlock place = iota
	inFile
	inClass
	inEnum
	inWhen
	inHandler
	// From here on, line breaks mean nothing.
	inExpression
	inArguments
	inParameters
	inTypes
	inFunctionType
	inLambdaParameters
	inEnumEntries
)

// filter copies tokens, deciding what each one is from the item so far and from a look ahead.
type filter struct {
	*input
	tokens []token
	next   int // index in tokens
	out    []token
}

// item is what the filter remembers of the statement, or the element of a list, that it is in.
type item struct {
	place place
	begin int // index in out of its first token

	operand    bool  // the last token ended an operand or a type, so the item could end here
	prelude    bool  // only modifiers so far
	pattern    bool  // before the `->` of a `when` entry or a clause
	heading    bool  // in a declaration, before its body or initialiser
	parameters bool  // the next `(` opens parameters
	accessors  bool  // a property that may have them
	enum       bool  // the modifier was seen
	typed      bool  // a function type was seen, which `uses` may follow
	row        bool  // in a list of effects
	tries      bool  // `try` was seen
	handles    bool  // `handle` was seen
	braces     place // what the next `{` opens
	ifs, dos   int   // that still lack their `else` or `while`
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

// items copies the tokens before end, with BEGIN and END around each item.
func (f *filter) items(where place, end int) {
	for f.next < end {
		if f.peek(0).kind == tSemicolon {
			f.next++
			continue
		}
		it := item{place: where, begin: len(f.out), prelude: true, pattern: where == inWhen || where == inHandler}
		f.mark(tBegin)
		f.step(&it)
		for f.next < end && !f.endsItem(&it) {
			f.step(&it)
		}
		f.out[it.begin].partner = len(f.out)
		f.out = append(f.out, token{kind: tEnd, start: f.last().end, end: f.last().end, partner: it.begin})
	}
}

// elements copies the comma-separated tokens before end.
func (f *filter) elements(where place, end int) {
	fresh := func() item {
		it := item{place: where, begin: len(f.out), prelude: true}
		if where == inEnumEntries {
			it.braces = inClass
		}
		return it
	}
	for it := fresh(); f.next < end; {
		switch {
		case f.peek(0).kind != tComma || f.continuesRow(&it):
			f.step(&it)
		case f.next+1 == end && len(f.out) > it.begin && where != inExpression:
			f.next++
		default:
			f.copy()
			it = fresh()
		}
	}
}

func (f *filter) endsItem(it *item) bool {
	t, last := f.peek(0), f.last()
	switch {
	case t.kind == tSemicolon:
		return f.endsAtSemicolon(it)
	case last.is(tModifier, tAnnotation) || it.prelude:
		return false
	case t.kind == tElse && it.place == inWhen && f.peek(1).kind == tArrow:
		return true
	case last.kind == tEmpty:
		return t.kind != tElse
	case (t.firstWord || last.kind == tRbrace) && f.startsDeclaration():
		return true
	case !t.firstWord:
		return false
	}
	return (it.operand || last.is(tReturn, tAtLabel, tBad, tUnknown)) && !f.continuesLine(it)
}

func (f *filter) endsAtSemicolon(it *item) bool {
	if !it.operand && f.last().kind == tRparen {
		f.peek(0).kind = tEmpty
		return false
	}
	if it.ifs > 0 && f.peek(1).kind == tElse && f.peek(2).kind != tArrow || f.startsAccessor(it, f.next+1) {
		f.next++
		return false
	}
	return true
}

func (f *filter) startsDeclaration() bool {
	t := f.peek(0)
	return t.is(tVal, tVar, tClass, tInterface, tTypealias) ||
		t.kind == tFun && f.peek(1).kind == tName && f.peek(2).kind == tLparen
}

// continuesLine reports whether the next token, which starts a line, belongs to an item that could have ended.
func (f *filter) continuesLine(it *item) bool {
	switch f.peek(0).kind {
	case tDot, tSafeDot, tElvis, tAnd, tOr, tAs, tAsSafe, tAssign, tColon, tArrow, tComma, tQuestion:
		return true
	case tElse:
		return it.ifs > 0
	case tWhile:
		return it.dos > 0
	case tLbrace:
		return it.heading || f.last().is(tName, tRparen, tRangle)
	case tName, tAnnotation:
		return f.infixKeyword(it) != tName || f.startsAccessor(it, f.next) || f.startsPrimaryConstructor(it)
	}
	return false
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
		it.operand = f.last().kind == tRangle
		it.heading = it.heading && it.operand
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

// note records the effect on the item of a token that has been copied.
func (it *item) note(kind int) {
	switch kind {
	case tIncrement, tDecrement, tNotNull, tAtLabel:
		return
	case tNumber, tCharacter, tTrue, tFalse, tNull, tThis, tSuper, tBreak, tContinue, tQuestion, tWhenElse:
		it.operand = true
		return
	case tIf:
		it.ifs++
	case tElse:
		it.ifs--
	case tDo:
		it.dos++
	case tDoWhile:
		it.dos--
	case tArrow:
		it.pattern = false
	case tColon:
		it.parameters = false
	case tAssign:
		it.assign()
	default:
		it.noteKeyword(kind)
	}
	it.operand = false
}

func (it *item) assign() {
	it.row = it.heading && it.braces == inClass // `effect Name = a, b`
	it.heading, it.parameters, it.typed, it.braces = false, false, false, inBlock
}

func (it *item) noteKeyword(kind int) {
	switch kind {
	case tWhen:
		it.braces = inWhen
	case tWith:
		it.braces = inHandler
	case tTry:
		it.tries = true
	case tHandle:
		it.handles = true
	case tUses, tWhere:
		it.row = kind == tUses
	case tBy:
		it.heading = it.braces != inBlock
	case tCatch:
		it.parameters = true
	case tGet, tSet, tConstructor:
		it.heading, it.parameters = true, true
	case tEffect:
		it.heading, it.braces = true, inClass
	}
}
