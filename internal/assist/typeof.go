package assist

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck"
)

// probeName names the function whose body is the expression that TypeOf is asked about.
const probeName = "typeOfInput"

// TypeOf gives the type and the row of an expression that would follow the script, or the declaration of a function that
// it names. It runs nothing. The error is a diag.List.
func (s Script) TypeOf(expression string) (string, error) {
	analysis, source := s.withProbe(expression)
	if analysis.Typed() {
		use, _ := analysis.UseAt(source, len("fun "))
		probe := analysis.Describe(use)
		return strings.TrimPrefix(probe.Declaration, "fun "+probeName+"(): ") + " uses " + probe.Row, nil
	}
	// A reference to a function tells its row, but needs it to have one form.
	reference := "::" + expression
	if dot := strings.LastIndex(expression, "."); dot >= 0 {
		reference = expression[:dot] + "::" + expression[dot+1:]
	}
	if referring, source := s.withProbe(reference); referring.Typed() {
		if use, found := referring.UseAt(source, len(source.Text)); found {
			return referring.Describe(use).Heading(), nil
		}
	}
	word := wordAt(source, len(source.Text))
	named := Script{analysis.Sources, s.Host}.outlook(word, typecheck.Placeholder, func(o typecheck.Outlook) bool { return o.Names != nil })
	var forms []string
	for _, symbol := range named.Names {
		if symbol.Name == strings.Trim(word.Text(), "`") && symbol.Kind != typecheck.VariableSymbol && symbol.Kind != typecheck.PropertySymbol {
			forms = append(forms, symbol.Heading())
		}
	}
	if forms == nil {
		return "", analysis.Diagnostics.Err()
	}
	return strings.Join(forms, "\n"), nil
}

func (s Script) withProbe(expression string) (*typecheck.Analysis, *diag.Source) {
	source := diag.NewSource("expression", []byte("fun "+probeName+"() =\n"+expression))
	return typecheck.Analyse(append(slices.Clone(s.Sources), source), s.Host), source
}
