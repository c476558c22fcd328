package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) errorf(at diag.Span, format string, args ...any) *diag.Diagnostic {
	return c.errors.Errorf(at, format, args...)
}

func isUnsupported(sym symbol) bool {
	d := sym.common()
	return d.home != nil && d.home.library && d.header.Annotation("Unsupported") != nil
}

// isSupported reports whether a symbol may be used from a scope, and if not says what to write instead.
func (c *checker) isSupported(sym symbol, at diag.Span, from *scope) bool {
	if sym == nil || from.library || !isUnsupported(sym) {
		return true
	}
	d := sym.common()
	if !c.broken[d.name] {
		c.broken[d.name] = true
		c.errorf(at, "`%s` is not available to scripts", d.name).WithHint("%s", strings.Join(annotationsOf(d.header)["Unsupported"], " "))
	}
	return false
}

func (c *checker) wrongTypeArgCount(name string, params []*ir.TypeParam, at diag.Span) {
	if len(params) == 0 {
		c.errorf(at, "`%s` takes no type arguments", name)
		return
	}
	c.errorf(at, "`%s` takes %d type arguments", name, len(params)).WithHint("write `%s%s`", name, typeParamList(params))
}

func typeParamList(params []*ir.TypeParam) string {
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Name
	}
	return "<" + strings.Join(names, ", ") + ">"
}

// show writes a type with what is known so far of its unknowns.
func (c *checker) show(t *ir.Type) string {
	types := ir.Substitution{}
	c.anyUnknown(t, func(u *unknown) bool {
		if bounds := slices.Concat(c.telling(u, u.lower), c.telling(u, u.upper)); len(bounds) > 0 {
			types[u.typ.Param] = bounds[0]
		}
		return false
	})
	return types.Apply(t).String()
}

func (c *checker) reportMismatch(value ir.Expr, want *ir.Type) {
	t, at := typeOf(value), spanOf(value)
	if c.isInvalid(t) || c.isInvalid(want) {
		return
	}
	d := c.errorf(at, "this has the type `%s`, but `%s` is expected", c.show(t), c.show(want))
	switch {
	case is(t, c.null):
		d.Message = fmt.Sprintf("this is null, but `%s` cannot be", c.show(want))
		d.WithHint("make the type `%s?`", c.show(want))
	case t.Nullable && c.wouldFit(t.WithNullable(false), want):
		d.Message = fmt.Sprintf("this may be null, but `%s` is expected", c.show(want))
		c.explainNull(d, value)
	case c.isNumber(t) && c.isNumber(want):
		d.WithHint("convert it with `.to%s()`", want.Class.Name)
		if _, isConst := value.(*ir.Const); isConst && t.Class == c.integer.Class {
			d.WithHint("write `%s.0`", at.Text()).WithEdit(at.After(), ".0")
		}
	case t.Class.IsLibrary("Json"):
		d.WithHint("read it with `.string`, `.int`, `.double`, `.boolean`, `.list`, `.map` or `.decode<T>()`")
	case want.Class == c.text.Class:
		d.WithHint("convert it with `.toString()`")
	default:
		c.explainView(d, c.classes[t.Class])
	}
}

func (c *checker) explainNull(d *diag.Diagnostic, value ir.Expr) {
	d.WithHint("test it with `!= null`, give a default with `?:`, or assert with `!!`")
	_, isField := unnarrowed(value).(*ir.GetField)
	if p := c.placeRead(value); isField && p == nil || p != nil && !c.isStable(p, spanOf(value)) {
		d.WithNote("a test does not hold for it, since other code can change it; copy it into a `val` first")
	}
}

func (c *checker) reportNullable(value ir.Expr, s *site) {
	at := spanOf(value)
	text := "this"
	if written := at.Text(); len(written) <= 40 && !strings.Contains(written, "\n") {
		text = "`" + written + "`"
	}
	d := c.errorf(at, "%s may be null, so `%s` cannot be used on it", text, s.name).WithNote("its type is `%s`", typeOf(value))
	c.explainNull(d, value)
	if s.nameSpan.Source == at.Source && s.nameSpan.Start == at.End+1 {
		d.WithHint("write `?.` to pass null on, or `!!.` to assert that it is not null").WithEdit(at.After(), "?")
	}
}

func (c *checker) reportHidden(f *function, at diag.Span) {
	visibility := f.header.Modifiers & (syntax.ModPrivate | syntax.ModProtected | syntax.ModInternal)
	c.errorf(at, "`%s` is %s in `%s`", f.name, visibility, f.owner.name)
}

func (c *checker) reportParameterName(f *function, arg *argument) {
	d := c.errorf(arg.nameSpan, "`%s` has no parameter named `%s`", f.name, arg.name).WithNote("declared: %s", c.describe(f))
	c.suggest(d, arg.name, arg.nameSpan, namesOf(f.params))
}

// reportArgument reports the first argument that a candidate cannot take.
func (c *checker) reportArgument(cand *candidate, s *site) {
	c.bindReceivers(cand, s)
	for i, arg := range s.args {
		want := cand.typeOfArgument(i, arg)
		if c.attempt(func() bool { return c.accepts(arg, want, cand.fn) }) {
			continue
		}
		reported := len(c.errors)
		if arg.lambda != nil {
			c.errorf(arg.span, "this function does not take the parameters of `%s`", c.show(want))
		} else {
			c.reportMismatch(arg.value, want)
		}
		if len(c.errors) > reported {
			c.errors[reported].WithNote("declared: %s", c.describe(cand.fn))
		}
		return
	}
}

// reportUnresolved says why no candidate suits a site.
func (c *checker) reportUnresolved(s *site, rejected []rejection) {
	furthest := wrongReceiver
	for _, each := range rejected {
		furthest = max(furthest, each.stage)
	}
	if i := slices.IndexFunc(rejected, func(each rejection) bool { return each.stage == nullReceiver }); i >= 0 && furthest < wrongArgument {
		rejected[i].report()
		return
	}
	var nearest, all []*candidate
	var report func()
	for _, each := range rejected {
		if each.stage > wrongReceiver {
			all = append(all, each.candidate)
		}
		if each.stage == furthest && each.stage > wrongReceiver {
			nearest, report = append(nearest, each.candidate), each.report
		}
	}
	switch {
	case c.broken[s.name]:
	case len(nearest) == 0:
		c.reportMissing(s, rejected)
	case len(nearest) == 1 || furthest == hidden:
		report()
	default:
		c.reportOverloads(s, all)
	}
}

// failedCall still looks for errors in the lambdas of a call that cannot be made, taking nothing about them as known.
func (c *checker) failedCall(s *site) ir.Expr {
	for _, arg := range s.args {
		if arg.value != nil {
			c.excuse(typeOf(arg.value))
		} else if written, isLambda := arg.lambda.(*syntax.Lambda); isLambda {
			c.checkOrphan(written, s.name)
		}
	}
	return c.invalidExpr(s.span)
}

func (c *checker) checkOrphan(written *syntax.Lambda, callee string) {
	mayHaveReceiver := c.index.Names[callee] == nil || slices.ContainsFunc(c.index.Names[callee], func(e *stdlib.Entry) bool {
		return strings.Contains(e.Text, ".() ->")
	})
	inputs := count(mayHaveReceiver) + len(written.Params) + count(!written.HasArrow)
	shape := c.functionType(slices.Repeat([]*ir.Type{c.invalid}, inputs), c.invalid)
	shape.Receiver = mayHaveReceiver
	c.postpone(written, shape, nil, nil)
	last := len(c.postponed) - 1
	c.postponed[last].label, c.postponed[last].inline = callee, true
	c.checkPostponed(last)
}

// excuse settles what a reported mistake has left open, which would only lead to more errors.
func (c *checker) excuse(t *ir.Type) {
	c.anyUnknown(t, func(u *unknown) bool {
		c.addLower(u, c.invalid)
		return false
	})
}

func (c *checker) reportOverloads(s *site, candidates []*candidate) {
	types := make([]string, len(s.args))
	var nullable ir.Expr
	for i, arg := range s.args {
		if types[i] = "a lambda"; arg.value != nil {
			if types[i] = c.show(typeOf(arg.value)); c.isInvalid(typeOf(arg.value)) {
				return
			} else if typeOf(arg.value).Nullable {
				nullable = arg.value
			}
		}
	}
	d := c.noteCandidates(c.errorf(s.nameSpan, "no form of `%s` takes (%s)", s.name, strings.Join(types, ", ")), candidates)
	if nullable != nil {
		c.explainNull(d.WithNote("`%s` may be null", spanOf(nullable).Text()), nullable)
	}
}

func (c *checker) noteCandidates(d *diag.Diagnostic, candidates []*candidate) *diag.Diagnostic {
	const mostShown = 6
	for _, cand := range candidates[:min(len(candidates), mostShown)] {
		d.WithNote("declared: %s", c.describe(cand.fn))
	}
	return d
}

// describe writes a function's signature.
func (c *checker) describe(f *function) string {
	text := f.name
	if f.receiver != nil && f.constructs == nil {
		text = f.receiver.Type.String() + "." + text
	} else if f.owner != nil && f.constructs == nil {
		text = f.owner.name + "." + text
	}
	if f.property == nil {
		params := make([]string, len(f.params))
		for i := range f.params {
			params[i] = f.describeParam(i)
		}
		text += "(" + strings.Join(params, ", ") + ")"
	}
	if f.ir.Result != nil && f.constructs == nil {
		text += ": " + f.ir.Result.String()
	}
	return text
}

func (f *function) describeParam(i int) string {
	param := f.params[i]
	switch {
	case param == f.vararg:
		return "vararg " + param.Name + ": " + param.Type.Args[0].String()
	case f.defaults[i] != nil:
		return param.Name + ": " + param.Type.String() + " = …"
	}
	return param.Name + ": " + param.Type.String()
}
