package grammar

import (
	"fmt"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
)

// habits recognise mistakes that have a known cure, most of them the syntax of another language. The first to
// return an error wins.
var habits = []func(*mistake) *diag.Diagnostic{
	(*mistake).foreignOperator,
	(*mistake).strayCharacter,
	(*mistake).foreignLoop,
	(*mistake).foreignWord,
	(*mistake).typeBeforeName,
	(*mistake).misplacedKeyword,
	(*mistake).misplacedColon,
	(*mistake).foreignExpression,
}

const (
	lambdaHint   = "write a lambda as `{ x -> x + 1 }`"
	functionHint = "write `fun name(parameter: Type): Result { … }`"
	variableHint = "write `val name = value`, or `var` if it changes"
	whenHint     = "write `when (x) { 1 -> …; else -> … }`"
	inheritHint  = "write `class Child : Parent(), Interface`"
	staticHint   = "declare it at the top level, or in a `companion object`"
	importHint   = "write `import kotlin.math.abs`, or for an effect `@import(\"name\")`"
	catchHint    = "write `catch (e: Exception) { … }`"
	elseIfHint   = "write `else if (condition)`"
)

var foreignWords = map[string]string{
	"let": variableHint, "const": variableHint, "auto": variableHint,
	"def": functionHint, "function": functionHint, "func": functionHint, "fn": functionHint, "void": functionHint,
	"switch": whenHint, "case": whenHint, "default": whenHint, "match": whenHint,
	"extends": inheritHint, "implements": inheritHint,
	"elif": elseIfHint, "elsif": elseIfHint,
	"static":     staticHint,
	"lambda":     lambdaHint,
	"from":       importHint,
	"except":     catchHint,
	"new":        "call the constructor without it, as in `Point(1, 2)`",
	"await":      "call the function directly; for the result of `async { … }`, write `.await()`",
	"async":      "any function may wait; to overlap calls, write `async { … }`",
	"not":        "write `!`",
	"raise":      "write `throw`",
	"throws":     "remove it: exceptions are not declared",
	"instanceof": "write `is`",
	"typeof":     "test a type with `x is Type`",
	"struct":     "write `data class Name(val field: Type)`",
	"enum":       "write `enum class Name { A, B }`",
	"perform":    "call the operation as `Effect.operation(…)`",
}

// foreignKeyword returns the error for a keyword of another language, and nil for any other word.
func foreignKeyword(word diag.Span) *diag.Diagnostic {
	hint, foreign := foreignWords[word.Text()]
	if !foreign {
		return nil
	}
	return diag.Errorf(word, "`%s` cannot be used this way in Kotlin", word.Text()).WithHint("%s", hint)
}

// foreignWord looks at the start of the item, at the mistake, and at what has the shape of `new Point(`.
func (m *mistake) foreignWord() *diag.Diagnostic {
	for offset := 1 - m.index; offset <= 0; offset++ {
		word, next, first := m.at(offset), m.at(offset+1), m.index+offset == 1
		if !word.is(tName, tModifier, tForeign) || m.at(offset-1).is(tDot, tSafeDot, tVal, tVar) {
			continue
		}
		leads := next.is(tName, tNumber, tStringOpen, tCharacter, tFun, tVal, tVar) && (first || offset >= -2)
		calls := next.kind == tName && m.at(offset+2).kind == tLparen && next.touches(m.at(offset+2))
		if !leads && !calls && (!first || next.kind != tColon) {
			continue
		}
		if problem := foreignKeyword(m.span(word)); problem != nil {
			return problem
		}
	}
	return nil
}

// foreignOperators holds longer spellings before their prefixes.
var foreignOperators = []struct{ spelling, hint string }{
	{"=>", "write `->`; a lambda is `{ x -> x + 1 }`"},
	{"??", "write `?:`"},
	{":=", variableHint},
	{"**", "write `x.pow(n)`, from kotlin.math"},
	{"...", "spread an array with `*xs`; a range is `a..b`"},
	{"<>", "write `!=`"},
	{"<<", "write `shl`"},
	{">>>", "write `ushr`"},
	{">>", "write `shr`"},
	{"&", "write `&&`, or for bits `and`"},
	{"|", "write `||`, or for bits `or`"},
	{"^", "write `xor`, or for a power `x.pow(n)`"},
	{"~", "write `x.inv()`"},
}

func (m *mistake) foreignOperator() *diag.Diagnostic {
	found, text := m.at(0), m.source.Text
	if found.is(tAnd, tOr, tEnd) {
		return nil
	}
	for _, operator := range foreignOperators {
		for _, start := range []int{m.at(-1).start, found.start} {
			end := start + len(operator.spelling)
			if found.start < end && end <= len(text) && string(text[start:end]) == operator.spelling {
				return diag.Errorf(m.source.Span(start, end), "Kotlin has no operator `%s`", operator.spelling).
					WithHint("%s", operator.hint)
			}
		}
	}
	return nil
}

func (m *mistake) strayCharacter() *diag.Diagnostic {
	if m.at(0).kind != tUnknown {
		return nil
	}
	character, hint := []rune(m.text(m.at(0)))[0], "remove it, or put it inside a string"
	switch {
	case strings.ContainsRune("“”‘’", character):
		hint = "write plain quotes: `\"`"
	case character == '`':
		hint = "write a string in double quotes, or for several lines in `\"\"\"`"
	case character == '\\':
		hint = "to continue a line, end it with the operator or start the next with `.`"
	}
	return m.blame(0, fmt.Sprintf("unexpected character %#U", character), hint)
}

func (m *mistake) foreignLoop() *diag.Diagnostic {
	if !m.expects(tIn) && m.at(-2).kind != tFor || !m.within(gen.EffcParserRULE_loop, gen.EffcParserRULE_binding) {
		return nil
	}
	return m.blame(0, "a `for` loop takes a name, `in` and what to iterate over",
		"write `for (x in xs)`, or to count `for (i in 0 until n)`")
}

func (m *mistake) typeBeforeName() *diag.Diagnostic {
	found, previous := m.at(0), m.at(-1)
	switch {
	case found.kind == tAssign && previous.kind == tName && m.within(gen.EffcParserRULE_expression):
		return m.blame(-1, "a declaration starts with `val` or `var`", "write `val name: Type = value`")
	case found.kind == tName && previous.kind == tName && m.at(-2).is(tLparen, tComma) &&
		m.within(gen.EffcParserRULE_parameters, gen.EffcParserRULE_catchClause):
		return m.blame(-1, "the name comes before the type",
			fmt.Sprintf("write `%s: %s`", m.text(found), m.text(previous)))
	case found.kind == tLess && previous.kind == tName:
		return m.blame(0, "this `<` is never closed", "end the type arguments with `>`")
	case found.kind == tLbracket && m.at(1).kind == tRbracket && !m.expects(tNumber):
		return m.blame(0, "`[]` is not part of a type", "write `List<Type>` or `Array<Type>`")
	case found.kind == tArrow && previous.kind == tRparen && m.at(1-m.index).is(tFun, tModifier):
		return m.blame(0, "a function's result type follows `:`", "write `fun name(…): Result`").
			WithEdit(m.span(found), ":")
	}
	return nil
}

func (m *mistake) misplacedKeyword() *diag.Diagnostic {
	found := m.at(0)
	_, reserved := reservedWords()[m.text(found)]
	switch {
	case found.kind == tElse && m.index == 1:
		return m.blame(0, "this `else` follows no `if`", "put braces around the statements of the `if`")
	case reserved && m.expects(tName) && !m.expects(tNumber) && !m.within(gen.EffcParserRULE_clause):
		return m.blame(0, m.quote(0)+" is a keyword, so it cannot be a name", "choose another name, or put it in backticks")
	case found.is(tFor, tIf) && !m.expects(tNumber) && m.at(-1).is(tName, tRparen, tNumber, tStringClose):
		return m.blame(0, "unexpected "+m.quote(0),
			"write `if (condition) a else b`, or for a collection `xs.filter { … }.map { … }`")
	case found.is(tFor, tWhile, tDo, tVal, tVar) && m.expects(tNumber):
		return m.blame(0, "expected an expression, found "+m.quote(0),
			"a loop or a declaration has no value; make it a statement of its own")
	}
	return nil
}

func (m *mistake) misplacedColon() *diag.Diagnostic {
	switch {
	case m.at(0).kind != tColon:
		return nil
	case m.within(gen.EffcParserRULE_arguments) && m.at(-1).kind == tName:
		return m.blame(0, "a named argument takes `=`", "write `f(name = value)`").WithEdit(m.span(m.at(0)), " =")
	case m.expects(tRbracket) || m.at(-1).kind == tLbracket:
		return m.blame(0, "Kotlin has no slices with `:`", "write `xs.subList(from, to)` or `s.substring(from, to)`")
	case m.at(-1).kind == tRparen && m.expects(tNumber), m.at(-1).is(tElse, tTry):
		return m.blame(0, "a body does not start with `:`", "put it in braces: `{ … }`")
	case m.expects(tEnd) && m.at(1-m.index).is(tName, tStringOpen, tNumber):
		return m.blame(0, "unexpected `:`", "write a map as `mapOf(\"key\" to value)`, and a variable as `val name: Type`")
	}
	return nil
}

func (m *mistake) foreignExpression() *diag.Diagnostic {
	found, previous := m.at(0), m.at(-1)
	switch {
	case found.kind == tQuestion:
		return m.blame(0, "Kotlin has no `? :` operator", "write `if (condition) a else b`")
	case found.kind == tLbracket && m.expects(tNumber):
		return m.blame(0, "Kotlin has no list literals", "write `listOf(1, 2)` or `mutableListOf(1, 2)`")
	case found.kind == tFunctionOpen && (m.expects(tNumber) || m.within(gen.EffcParserRULE_arguments)),
		found.kind == tArrow && !m.expects(tName) && !m.expects(tLparen):
		return m.blame(0, "a lambda's parameters go inside its braces", lambdaHint)
	case found.kind == tStringOpen && previous.kind == tName && previous.touches(found):
		return m.blame(-1, "a string takes no prefix", "write `\"${value}\"` for a template, and `\"\"\"…\"\"\"` for a raw string")
	case found.kind == tNumber && previous.touches(found) && strings.HasPrefix(m.text(found), "."):
		return m.blame(0, "a name cannot start with a digit", "put it in backticks, as in server.`2fa`(); for an element, write `xs[0]`")
	case found.is(tStringOpen, tNumber) && previous.kind == tName && m.expects(tEnd):
		return m.blame(0, "unexpected "+m.quote(0), "a call needs parentheses, and two values need an operator between them")
	case found.kind == tComma && m.within(gen.EffcParserRULE_primary):
		return m.blame(0, "Kotlin has no tuples", "write `Pair(a, b)`, `Triple(a, b, c)` or a data class")
	case m.index == 1 && found.is(tStar, tSlash, tPercent, tEquality, tLess, tGreater, tLessEqual, tGreaterEqual):
		return m.blame(0, "a statement cannot start with "+m.quote(0), "put the operator at the end of the line before")
	}
	return nil
}
