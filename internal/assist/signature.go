package assist

import (
	"bytes"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/typecheck"
)

// CallAt finds the innermost call whose parentheses hold an offset, or nil.
func (s Script) CallAt(source *diag.Source, offset int) *typecheck.OpenCall {
	ending := grammar.EndingOf(source.Text[:offset])
	if ending.InComment || !slices.ContainsFunc(ending.Open, func(o grammar.Opener) bool { return o.Closer == ")" }) {
		return nil
	}
	// An operator, or an argument's name, lacks its operand.
	filler := ""
	if before := bytes.TrimSpace(source.Text[:offset]); !ending.InString && bytes.ContainsAny(before[len(before)-1:], "=+-*/%.:&|<>") &&
		wordAt(source, offset).End == offset && !bytes.HasPrefix(source.Text[offset:], []byte(`"`)) {
		filler = typecheck.Placeholder
	}
	s.Host.AutoImport = true
	return s.outlook(source.Span(offset, offset), filler, func(o typecheck.Outlook) bool { return o.Call != nil }).Call
}

// ActiveParam is the index of the parameter that takes the argument being typed. It is len(overload.Params) if none does.
func ActiveParam(call *typecheck.OpenCall, overload typecheck.Symbol) int {
	params := overload.Params
	index := slices.IndexFunc(params, func(p typecheck.Param) bool { return p.Vararg })
	switch {
	case call.At < len(call.Args) && call.Args[call.At] != "":
		index = slices.IndexFunc(params, func(p typecheck.Param) bool { return p.Name == call.Args[call.At] })
	case index < 0 || call.At < index:
		index = call.At
	}
	if index < 0 {
		return len(params)
	}
	return min(index, len(params))
}
