package grammar

import "slices"

// angle is a `<` that may yet prove to open type arguments, or a `(` inside such a list.
type angle struct {
	index int
	comma bool
}

// pairAngles makes brackets of each `<` and `>` that have only types between them.
func (in *input) pairAngles(tokens []token) {
	var open []angle
	for i := 1; i < len(tokens); i++ {
		t, previous := &tokens[i], &tokens[i-1]
		if t.kind == tLess && previous.is(tName, tFun, tVal, tVar, tSuper) {
			open = append(open, angle{index: i})
			continue
		}
		if len(open) == 0 {
			continue
		}
		top := &open[len(open)-1]
		opener := &tokens[top.index]
		switch {
		case t.is(tGreater, tGreaterEqual) && opener.kind == tLess && in.closesAngle(tokens, *top, i):
			opener.kind, opener.partner = tLangle, i
			if t.kind == tGreater {
				t.kind = tRangle
			} else {
				t.kind = tRangleAssign
			}
			open = open[:len(open)-1]
		case t.kind == tRparen && opener.kind == tLparen:
			open = open[:len(open)-1]
		case !in.followsInType(previous, t):
			open = open[:0]
		case t.kind == tLparen:
			open = append(open, angle{index: i})
		case t.kind == tComma:
			top.comma = true
		}
	}
	in.checkAngleDepth(tokens)
}

func (in *input) checkAngleDepth(tokens []token) {
	depth := 0
	for i := range tokens {
		switch tokens[i].kind {
		case tLangle:
			if depth++; depth > MaxNesting {
				refuseNesting(in.span(&tokens[i]))
			}
		case tRangle, tRangleAssign:
			depth--
		}
	}
}

func (in *input) followsInType(previous, t *token) bool {
	switch t.kind {
	case tName, tLparen:
		return !previous.is(tName, tRparen, tRangle, tQuestion, tStar) || in.isTypePrefix(previous) || in.isWord(t, "uses")
	case tStar, tIn:
		return previous.is(tLess, tComma) || in.isTypePrefix(previous)
	case tArrow:
		return previous.kind == tRparen
	}
	return t.is(tComma, tDot, tSafeDot, tQuestion, tColon, tAmpersand)
}

func (in *input) isTypePrefix(t *token) bool {
	switch string(in.bytes(t)) {
	case "out", "reified", "effect", "suspend", "uses":
		return true
	}
	return false
}

// closesAngle tells `f<A, B>(x)` from the two comparisons in `f(a < b, c > d)`.
func (in *input) closesAngle(tokens []token, open angle, closer int) bool {
	if tokens[open.index-1].kind != tName || followsTypeKeyword(tokens, open.index-1) {
		return true
	}
	if tokens[closer].kind == tGreaterEqual {
		return false
	}
	next := &tokens[closer+1]
	if !open.comma || next.firstWord {
		return true
	}
	if next.kind == tName {
		return slices.Contains([]string{"by", "get", "uses", "where"}, in.text(next))
	}
	return !next.is(tNumber, tCharacter, tStringOpen, tMinus, tPlus, tNot, tThis, tIf, tWhen, tIncrement, tDecrement)
}

func followsTypeKeyword(tokens []token, name int) bool {
	return name > 0 && tokens[name-1].is(tColon, tAs, tAsSafe, tIs, tNotIs, tClass, tInterface, tTypealias)
}
