package grammar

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
