package grammar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"
)

// mistake is a token that the parser could not accept.
type mistake struct {
	item     []token // the innermost item, from BEGIN to END
	index    int     // of the token, in item
	rule     antlr.ParserRuleContext
	expected []int
}

func newMistake(parser antlr.Parser, s *stream) *mistake {
	m := &mistake{rule: parser.GetParserRuleContext()}
	item := m.rule
	for !isItem(item) {
		item, _ = item.GetParent().(antlr.ParserRuleContext)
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

func (in *input) explain(m *mistake) {
	if slices.ContainsFunc(m.item, func(t token) bool { return t.kind == tBad }) {
		return
	}
	in.errorAt(m.at(0), "expected %s, found %s", m.wanted(), in.describe(m.at(0)))
}

func (m *mistake) wanted() string {
	switch {
	case m.expects(tNumber):
		return "an expression"
	case m.expects(tFunctionOpen):
		return "a type"
	case m.expects(tName):
		return "a name"
	case m.expects(tEnd):
		return "the end of the statement"
	}
	return strings.Join(each(m.expected, func(kind int) string { return "`" + spelling(kind) + "`" }), " or ")
}

func (in *input) describe(t *token) string {
	if t.kind == tEnd {
		return "the end of the statement"
	}
	return fmt.Sprintf("`%s`", in.text(t))
}

func (in *input) foreignDeclaration([]token) string { return "" }
