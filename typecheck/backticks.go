package typecheck

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
)

// spelled lists names as a script must write them.
func spelled(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = effects.Identifier(name)
	}
	return strings.Join(written, ", ")
}

// hintAtBackticks recognises an operation such as list-events, of which the parser took only the first word for a name.
func (c *checker) hintAtBackticks(d *diag.Diagnostic, first diag.Span, operations []string) {
	if d == nil || !first.IsValid() {
		return
	}
	meant := ""
	for _, name := range operations {
		if bytes.HasPrefix(first.Source.Text[first.Start:], []byte(name)) && len(name) > max(len(meant), first.End-first.Start) {
			meant = name
		}
	}
	if meant == "" {
		return
	}
	d.Edits = nil
	d.WithHint("put the whole name in backticks: %s", effects.Identifier(meant)).
		WithEdit(first.Source.Span(first.Start, first.Start+len(meant)), effects.Identifier(meant))
	for word := range strings.FieldsFuncSeq(meant, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		c.broken[word] = true
	}
}

// hostOperations names those of every effect that the host offers.
func (c *checker) hostOperations() (names []string) {
	for _, signature := range c.host.Signatures {
		for _, operation := range signature.Operations {
			names = append(names, operation.Name)
		}
	}
	return names
}
