package grammar

import (
	"slices"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/grammar/gen"
)

func (l leaf) in(rules ...int) bool { return slices.Contains(rules, l.rule) }

func (l leaf) isComment() bool { return l.is(tLineComment, tCommentOpen) }

// indentsItsParts reports whether the later lines of a rule are indented from its first. The elements of a list
// and the links of a chain line up instead.
func indentsItsParts(rule antlr.ParserRuleContext) bool {
	switch rule.(type) {
	case *gen.FileContext, *gen.StatementsContext, *gen.EnumEntriesContext, *gen.BindingsContext,
		*gen.SupertypesContext, *gen.ConstraintsContext, *gen.RowContext, *gen.OperationContext,
		*gen.ClassBodyContext, *gen.SignatureContext:
		return false
	case *gen.ExpressionContext:
		_, link := rule.GetParent().(*gen.OperationContext)
		return !link
	}
	return true
}

// alignsWhatFollows reports whether the next part of rule lines up with child: a declaration with its annotations,
// and the conditions of a `when` entry with each other.
func alignsWhatFollows(child antlr.Tree, rule antlr.ParserRuleContext) bool {
	switch child := child.(type) {
	case *gen.ModifierContext, *gen.WhenConditionContext:
		return true
	case antlr.TerminalNode:
		return child.GetSymbol().GetTokenType() == tComma && rule.GetRuleIndex() == gen.EffcParserRULE_whenEntry
	}
	return false
}

func (l leaf) alignsWithOwner(last leaf) bool {
	return l.isCloser() || l.followsBlock() || l.opensBodyOf(last)
}

func (l leaf) followsBlock() bool { return l.is(tElse, tCatch, tFinally, tWith, tDoWhile) }

func (l leaf) opensBodyOf(last leaf) bool {
	return l.kind == tBodyOpen || l.kind == tLbrace && last.is(tRparen, tName, tRangle, tQuestion, tElse, tTry, tFinally, tDo, tHandle, tInit)
}

// joinsLineOf reports whether a token moves up: a brace to its heading, and an `else` or the like to a lone `}`.
func (l leaf) joinsLineOf(last leaf, lastStartsLine bool) bool {
	return !l.in(noRule) && !last.in(noRule) && (l.opensBodyOf(last) || l.followsBlock() && last.kind == tRbrace && lastStartsLine)
}

// spaced reports whether a space separates two tokens on one line.
func spaced(last, next leaf, wasSpaced bool) bool {
	switch {
	case last.isComment() || next.isComment():
		return !last.is(tLparen) && !next.is(tRparen, tComma) || wasSpaced
	case next.is(tComma, tRowComma, tSemicolon, tEmpty):
		return false
	case last.is(tComma, tSemicolon):
		return !next.is(tRparen, tRbracket, tRangle)
	case last.in(noRule) || next.in(noRule):
		return wasSpaced
	case next.kind == tRbrace:
		return !last.is(tLbrace, tBodyOpen)
	case last.in(gen.EffcParserRULE_prefix) && next.in(gen.EffcParserRULE_prefix):
		return wasSpaced // `- -x` is not `--x`
	}
	return !last.clingsToNext(next) && !next.clingsToLast(last)
}

func (l leaf) clingsToNext(next leaf) bool {
	switch l.kind {
	case tLparen, tFunctionOpen, tLbracket, tLangle, tColons, tAnnotationCall:
		return true
	case tLabel:
		return next.kind == tLbrace
	case tStar:
		return l.in(gen.EffcParserRULE_argument)
	}
	return l.joinsBothSides() || l.in(gen.EffcParserRULE_prefix)
}

func (l leaf) clingsToLast(last leaf) bool {
	switch l.kind {
	case tRparen, tRbracket, tRangle, tLbracket, tQuestion, tAtLabel:
		return true
	case tLangle:
		return !last.is(tFun, tVal, tVar)
	case tLparen:
		return l.in(gen.EffcParserRULE_arguments, gen.EffcParserRULE_parameters, gen.EffcParserRULE_clause) ||
			last.kind == tWithout
	case tColon:
		return !l.in(gen.EffcParserRULE_supertypes, gen.EffcParserRULE_secondaryConstructor,
			gen.EffcParserRULE_typeParameter, gen.EffcParserRULE_constraint)
	case tColons, tIncrement, tDecrement, tNotNull:
		return l.in(gen.EffcParserRULE_postfix)
	}
	return l.joinsBothSides()
}

func (l leaf) joinsBothSides() bool {
	return l.is(tDot, tSafeDot, tExtensionDot, tReceiverDot, tRange, tRangeUntil)
}
