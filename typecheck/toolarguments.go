package typecheck

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// toolConversion returns what makes a value into the type of a tool's parameter, or nil. Literals are taken apart and
// checked piece by piece, so a conversion that is returned may still report errors.
func (c *checker) toolConversion(value ir.Expr, want *ir.Type, callee *function) func() ir.Expr {
	at := spanOf(value)
	if entries, literal := mapLiteral(value); literal && c.tools[want.Class] != nil && want.Class.Data {
		return func() ir.Expr {
			cl := c.classes[want.Class]
			return c.resolve(&site{name: cl.name, span: at, nameSpan: at, only: []found{{symbol: cl}}, args: entries})
		}
	}
	if callee == nil || c.toolFields(callee) == nil {
		return nil
	}
	switch elements, literal := literalElements(value, "listOf"); {
	case literal && want.Class.IsLibrary("List"):
		return func() ir.Expr { return c.convertList(elements, want, callee, at) }
	case want.Class.IsLibrary("List") && want.Args[0].Class.IsLibrary("Json") &&
		c.fits(typeOf(value), c.libraryType("List", c.anything).WithNullable(want.Nullable)):
		return func() ir.Expr { return c.jsonElements(value, want) }
	case is(typeOf(value), c.integer) && want.Class == c.double.Class:
		return func() ir.Expr { return c.callMember(value, "toDouble", at) }
	}
	return nil
}

func (c *checker) convertFor(value ir.Expr, want *ir.Type, callee *function) ir.Expr {
	if convert := c.conversion(value, want, callee); convert != nil {
		return convert()
	}
	return c.coerce(value, want)
}

func (c *checker) convertList(elements []ir.Expr, want *ir.Type, callee *function, at diag.Span) ir.Expr {
	converted := make([]ir.Expr, len(elements))
	for i, element := range elements {
		converted[i] = c.convertFor(element, want.Args[0], callee)
	}
	var list ir.Expr
	c.within(surroundings{scope: c.library, frame: c.frame, flow: c.flow}, func() {
		list = c.resolve(&site{name: "listOf", span: at, nameSpan: at, typeArgs: want.Args, args: given(converted...)})
	})
	return list
}

func (c *checker) jsonElements(list ir.Expr, want *ir.Type) ir.Expr {
	convert := func(e ir.Expr) ir.Expr { return c.callLibrary("jsonElementsOf", spanOf(e), c.toJSON(e, want.Args[0])) }
	if typeOf(list).Nullable {
		return c.ifNotNull(list, convert)
	}
	return convert(list)
}

func libraryCall(value ir.Expr, name string) *ir.Call {
	if call, isCall := value.(*ir.Call); isCall && call.Func.Library && call.Func.Name == name {
		return call
	}
	return nil
}

// literalElements returns what is written out in a call such as listOf(a, b).
func literalElements(value ir.Expr, function string) ([]ir.Expr, bool) {
	if call := libraryCall(value, function); call != nil && len(call.Args) == 1 {
		if written, isVararg := call.Args[0].(*ir.Vararg); isVararg && !slices.Contains(written.Spread, true) {
			return written.Elements, true
		}
	}
	return nil, false
}

// mapLiteral reads mapOf("a" to x, "b" to y) as the arguments (a = x, b = y).
func mapLiteral(value ir.Expr) (entries []*argument, literal bool) {
	pairs, literal := literalElements(value, "mapOf")
	for _, element := range pairs {
		pair := libraryCall(element, "to")
		if pair == nil {
			return nil, false
		}
		key, constant := constantText(pair.Args[0])
		if !constant || key == "" {
			return nil, false
		}
		entries = append(entries, &argument{name: key, nameSpan: withinQuotes(spanOf(pair.Args[0]), key), span: spanOf(pair), value: pair.Args[1]})
	}
	return entries, literal || libraryCall(value, "emptyMap") != nil
}

// withinQuotes finds a key in its literal, so that an edit of the key leaves the quotes.
func withinQuotes(literal diag.Span, key string) diag.Span {
	if at := strings.Index(literal.Text(), key); at >= 0 {
		return literal.Source.Span(literal.Start+at, literal.Start+at+len(key))
	}
	return literal
}

func constantText(value ir.Expr) (text string, constant bool) {
	if literal, isConst := value.(*ir.Const); isConst {
		text, constant = literal.Value.(string)
	}
	return text, constant
}

// refineToolArguments checks what the declared types of a tool's parameters cannot say.
func (c *checker) refineToolArguments(cand *candidate, s *site) {
	fields := c.toolFields(cand.fn)
	for i, arg := range s.args {
		if fields == nil || arg.value == nil {
			continue
		}
		field := &fields[cand.params[i]]
		t := &field.Type
		if t.Kind == effects.JSON && t.Elem != nil && !typeOf(arg.value).Class.IsLibrary("Json") {
			t = t.Elem
			c.checkChoices(arg.value, t, field.Name)
			arg.value = c.convertFor(arg.value, c.toolType(t, cand.fn), cand.fn)
		} else {
			c.checkChoices(arg.value, t, field.Name)
		}
	}
}

// checkChoices reports each string literal that an enum does not have.
func (c *checker) checkChoices(value ir.Expr, t *effects.Type, name string) {
	if branches, isIf := value.(*ir.If); isIf {
		c.checkChoices(branches.Then, t, name)
		c.checkChoices(branches.Else, t, name)
	}
	if elements, _ := literalElements(value, "listOf"); t.Kind == effects.List {
		for _, element := range elements {
			c.checkChoices(element, t.Elem, name)
		}
	}
	if text, constant := constantText(value); constant && t.Values != nil && !slices.Contains(t.Values, text) {
		d := c.errorf(spanOf(value), "%s is not a value of `%s`", effects.QuoteAll([]string{text}), name)
		c.suggest(d.WithNote("its values: %s", effects.QuoteAll(t.Values)), text, diag.Span{}, t.Values)
	}
}
