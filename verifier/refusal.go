package verifier

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"
	"unicode"
)

// Rule names a requirement. docs/verifier.md explains each.
type Rule string

// The rules.
const (
	RuleGo          Rule = "go"
	RuleSize        Rule = "size"
	RuleImport      Rule = "import"
	RuleDirective   Rule = "directive"
	RuleDeclaration Rule = "declaration"
	RuleConstruct   Rule = "construct"
	RuleAPI         Rule = "api"
	RuleManifest    Rule = "manifest"
	RuleFuel        Rule = "fuel"
	RuleStartup     Rule = "startup"
	RuleComparison  Rule = "comparison"
	RuleString      Rule = "string"
	RuleAllocation  Rule = "allocation"
	RuleRuntime     Rule = "runtime-struct"
)

// Error is the verifier's refusal of a file.
type Error struct {
	Rule Rule
	// Line and Column are the true place in the file, whatever its line directives say. Zero means the whole file.
	Line, Column int
	Message      string
}

// Error gives the place in the Go, the message and the rule.
func (e *Error) Error() string {
	place := FileName
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", FileName, e.Line, e.Column)
	}
	return fmt.Sprintf("%s: %s (verifier rule: %s)", place, e.Message, e.Rule)
}

func refusal(rule Rule, format string, args ...any) *Error {
	return &Error{Rule: rule, Message: printable(fmt.Sprintf(format, args...))}
}

func (s *script) refuse(pos token.Pos, rule Rule, format string, args ...any) error {
	return s.locate(pos, refusal(rule, format, args...))
}

func (s *script) locate(pos token.Pos, e *Error) error {
	place := s.files.PositionFor(pos, false)
	e.Line, e.Column = place.Line, place.Column
	return e
}

// printable makes one short line of a message, which may quote the hostile file.
func printable(message string) string {
	const maxLength = 400
	var line strings.Builder
	for _, c := range message {
		switch {
		case line.Len() > maxLength:
			return line.String() + "…"
		case unicode.IsSpace(c):
			line.WriteByte(' ')
		case unicode.IsPrint(c):
			line.WriteRune(c)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return line.String()
}
