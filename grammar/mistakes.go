package grammar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
)

// mistake is a token that the parser could not accept.
type mistake struct {
	*input
	item     []token // the innermost item, from BEGIN to END
	index    int     // of the token, in item
	rule     antlr.ParserRuleContext
	expected []int
}

func (in *input) mistakeAt(parser antlr.Parser, s *stream) *mistake {
	m := &mistake{input: in, rule: parser.GetParserRuleContext()}
	item := m.rule
	for !isItem(item) {
		item = parentOf(item)
	}
	end := startOf(item).partner
	begin := s.tokens[end].partner
	m.item, m.index = s.tokens[begin:end+1], s.index-begin
	for _, kinds := range parser.GetExpectedTokens().GetIntervals() {
		for kind := kinds.Start; kind < kinds.Stop; kind++ {
			m.expected = append(m.expected, kind)
		}
	}
	return m
}

// at returns a token near the mistake, or the BEGIN or END of its item.
func (m *mistake) at(offset int) *token { return &m.item[min(max(m.index+offset, 0), len(m.item)-1)] }

func (m *mistake) expects(kind int) bool { return slices.Contains(m.expected, kind) }

// within reports whether the innermost rule that failed is of one of the kinds.
func (m *mistake) within(rules ...int) bool { return slices.Contains(rules, m.rule.GetRuleIndex()) }

func (m *mistake) report() {
	m.checkErrorCount(m.at(0))
	if slices.ContainsFunc(m.item, func(t token) bool { return t.kind == tBad }) {
		return
	}
	for _, recognise := range habits {
		if problem := recognise(m); problem != nil {
			m.problems.Add(problem)
			return
		}
	}
	m.problems.Add(m.general())
}

// blame returns an error at the token that lies offset from the mistake.
func (m *mistake) blame(offset int, message, hint string) *diag.Diagnostic {
	return &diag.Diagnostic{Span: m.span(m.at(offset)), Message: message, Hint: hint}
}

func (m *mistake) general() *diag.Diagnostic {
	found, previous := m.at(0), m.at(-1)
	switch {
	case m.expects(tEnd) || m.expects(tBegin):
		return m.blame(0, "unexpected "+m.quote(0), "put each statement on a line of its own, or add the missing operator")
	case previous.kind == tName && m.within(gen.EffcParserRULE_expression):
		return m.blame(-1, "unexpected "+m.quote(-1), "add the comma, operator or `.` that is missing before it")
	case found.kind == tEnd && previous.start == previous.end:
		return m.blame(0, "expected "+m.wanted(), m.form())
	case found.kind == tEnd:
		return m.blame(0, fmt.Sprintf("expected %s after %s", m.wanted(), m.quote(-1)), m.form())
	}
	return m.blame(0, fmt.Sprintf("expected %s, found %s", m.wanted(), m.quote(0)), m.form())
}

// quote shows the token at offset, or for a marker the token that it precedes.
func (m *mistake) quote(offset int) string {
	for m.at(offset).is(tBegin, tParameters, tEntries, tReceiver) && m.index+offset < len(m.item) {
		offset++
	}
	switch t := m.at(offset); {
	case t.kind == tStringOpen:
		return "`\"…\"`"
	case t.isCloser() && t.start == t.end:
		return "the end of the block"
	case t.start == t.end:
		return "the end of the line"
	}
	return "`" + strings.Trim(m.text(m.at(offset)), "`") + "`"
}

func (m *mistake) wanted() string {
	switch {
	case m.within(gen.EffcParserRULE_member):
		return "a declaration"
	case m.within(gen.EffcParserRULE_clause) && m.expects(tName):
		return "a clause"
	case m.expects(tNumber):
		return "an expression"
	case m.within(gen.EffcParserRULE_typeRef, gen.EffcParserRULE_typeArgument):
		return "a type"
	case m.expects(tName):
		return "a name"
	case m.within(gen.EffcParserRULE_arguments, gen.EffcParserRULE_parameters) && m.expects(tRparen):
		return "`,` or `)`"
	}
	return strings.Join(slices.Compact(each(m.expected, quoteKind)), " or ")
}

func quoteKind(kind int) string {
	switch kind {
	case tBodyOpen:
		kind = tLbrace
	case tTemplateClose:
		kind = tRbrace
	case tFunctionOpen:
		kind = tLparen
	case tLangle:
		kind = tLess
	case tRangle:
		kind = tGreater
	case tExtensionDot:
		kind = tDot
	case tDoWhile:
		kind = tWhile
	}
	return "`" + spelling(kind) + "`"
}

// form shows how to write the innermost construct around the mistake.
func (m *mistake) form() string {
	for rule := m.rule; ; rule = parentOf(rule) {
		if form, ok := forms[rule.GetRuleIndex()]; ok {
			return form
		}
	}
}

var forms = map[int]string{
	gen.EffcParserRULE_statement:         "complete the statement, or remove what is left over",
	gen.EffcParserRULE_directive:         importHint,
	gen.EffcParserRULE_loop:              "write `for (x in xs) { … }`, `while (condition) { … }` or `do { … } while (condition)`",
	gen.EffcParserRULE_function:          functionHint,
	gen.EffcParserRULE_parameters:        "write `(name: Type, other: Type = default)`",
	gen.EffcParserRULE_property:          "write `val name = value` or `var name: Type = value`",
	gen.EffcParserRULE_classDeclaration:  "write `class Name(val field: Type) : Supertype { … }`",
	gen.EffcParserRULE_enumEntries:       "write `enum class Name { A, B; fun member() = … }`",
	gen.EffcParserRULE_member:            "a body holds `val`, `var`, `fun` and classes; statements go in `init { … }` or a function",
	gen.EffcParserRULE_typeAlias:         "write `typealias Name = Type`",
	gen.EffcParserRULE_effect:            "write `effect Name { fun operation(parameter: Type): Result }`",
	gen.EffcParserRULE_typeRef:           "types look like `Int`, `List<String>?` or `(Int) -> Boolean`",
	gen.EffcParserRULE_row:               "write `uses Effect, other.operation` or `uses none`",
	gen.EffcParserRULE_operation:         "give the operator a value on each side",
	gen.EffcParserRULE_arguments:         "write `f(first, name = second)`",
	gen.EffcParserRULE_stringLiteral:     "a template holds one expression, as in `${a + b}`; a plain dollar sign is `\\$`",
	gen.EffcParserRULE_conditional:       "write `if (condition) { … } else { … }`",
	gen.EffcParserRULE_anonymousFunction: "write `fun name(x: Int) { … }`, or as a value `fun(x: Int) = …`",
	gen.EffcParserRULE_when:              "write `when (subject) { … }`",
	gen.EffcParserRULE_whenEntry:         "write `value -> result`, `is Type -> result` or `else -> result`",
	gen.EffcParserRULE_tryCatch:          "write `try { … } catch (e: Exception) { … }`",
	gen.EffcParserRULE_handler:           "write `handle { … } with Effect { operation(x) -> resume(…) }`",
	gen.EffcParserRULE_clause:            "write `operation(x) -> resume(…)` or `return(x) -> …`, without `fun`",
}
