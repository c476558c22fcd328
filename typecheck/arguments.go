package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// argument is an argument of a call. A lambda or a reference waits, unchecked, for the type that is wanted of it.
type argument struct {
	name             string
	span, nameSpan   diag.Span
	spread, trailing bool
	value            ir.Expr
	lambda           syntax.Expr
}

func given(values ...ir.Expr) []*argument {
	args := make([]*argument, len(values))
	for i, value := range values {
		args[i] = &argument{span: spanOf(value), value: value}
	}
	return args
}

func (c *checker) argument(e syntax.Expr) *argument {
	if isFunctionLiteral(e) {
		return &argument{span: e.Span(), lambda: e}
	}
	return &argument{span: e.Span(), value: c.infer(e, nil)}
}

func (c *checker) arguments(written []*syntax.Arg) []*argument {
	args := make([]*argument, len(written))
	for i, each := range written {
		args[i] = c.argument(each.Value)
		if args[i].spread, args[i].trailing = each.Spread, each.Trailing; each.Name != nil {
			args[i].name, args[i].nameSpan = each.Name.Text, each.Name.Span()
		}
	}
	return args
}

// matchArguments finds the parameter that takes each argument.
func (c *checker) matchArguments(cand *candidate, s *site) *mismatch {
	f := cand.fn
	refuse := func(at diag.Span, format string, args ...any) *mismatch {
		return &mismatch{wrongShape, func() { c.errorf(at, format, args...).WithNote("declared: %s", c.describe(f)) }}
	}
	cand.params = make([]int, len(s.args))
	taken := make([]bool, len(f.params))
	next, inOrder := 0, true
	for i, arg := range s.args {
		index := next
		switch {
		case arg.name != "":
			if index = slices.IndexFunc(f.params, func(param *ir.Var) bool { return param.Name == arg.name }); index < 0 {
				return &mismatch{wrongShape, func() { c.reportParameterName(f, arg) }}
			}
			inOrder = inOrder && index == next
		case arg.trailing && len(f.params) > 0:
			index = len(f.params) - 1
		case !inOrder:
			return refuse(arg.span, "this argument follows named ones that are out of order, so it needs a name too")
		}
		if index >= len(f.params) || taken[index] && f.params[index] != f.vararg {
			return refuse(arg.span, "`%s` has no parameter left for this argument", s.name)
		}
		if arg.spread && f.params[index] != f.vararg {
			return refuse(arg.span, "`*` spreads an array into a vararg, and `%s` is not one", f.params[index].Name)
		}
		cand.params[i], taken[index], next = index, true, index+count(f.params[index] != f.vararg)
	}
	cand.defaults = 0
	for i, param := range f.params {
		if !taken[i] && param != f.vararg {
			if cand.defaults++; f.defaults[i] == nil {
				return refuse(s.span, "this call of `%s` gives no value for `%s`", s.name, param.Name)
			}
		}
	}
	return nil
}

// isWholeArray reports whether an argument for a vararg holds many elements.
func (arg *argument) isWholeArray() bool {
	return arg.spread || arg.name != "" && arg.value != nil && typeOf(arg.value).Class.IsLibrary("Array")
}

func (cand *candidate) declaredTypeOf(i int, arg *argument) *ir.Type {
	param := cand.fn.params[cand.params[i]]
	if param == cand.fn.vararg && arg.isWholeArray() {
		return projected(param.Type, 0, ir.Covariant)
	}
	return cand.fn.elementType(param)
}

func (cand *candidate) typeOfArgument(i int, arg *argument) *ir.Type {
	return cand.types.Apply(cand.declaredTypeOf(i, arg))
}

// accepts reports whether an argument can be passed as a type, and adds the bounds that this takes.
func (c *checker) accepts(arg *argument, want *ir.Type, callee *function) bool {
	if arg.lambda != nil {
		return c.acceptsLiteral(arg.lambda, want)
	}
	return c.conversion(arg.value, want, callee) != nil
}

// conversion returns what makes a value into a wanted type, or nil if nothing does. Callee may be nil.
func (c *checker) conversion(value ir.Expr, want *ir.Type, callee *function) func() ir.Expr {
	if view := c.viewFitting(value, want); view != nil {
		return func() ir.Expr { return view }
	}
	t, at := typeOf(value), spanOf(value)
	if _, shape := c.singleMethod(want); shape != nil && t.IsFunction() && c.fits(t, shape) {
		return func() ir.Expr { return c.adapt(value, want) }
	}
	if view := c.viewOf(value, delegateView); view != nil && c.fits(typeOf(view), want) {
		return func() ir.Expr { return view }
	}
	if want.Class.IsLibrary("Json") && !t.IsFunction() && t.Class != c.unit.Class {
		return func() ir.Expr { return c.toJSON(value, want) }
	}
	if callee != nil && callee.ir.Kind == ir.OperationFunc && callee.owner.ir.Host && is(t, c.integer) && want.Class == c.double.Class {
		return func() ir.Expr { return c.callMember(value, "toDouble", at) }
	}
	return c.toolConversion(value, want, callee)
}

func (c *checker) toJSON(value ir.Expr, want *ir.Type) ir.Expr {
	at := spanOf(value)
	convert := func(e ir.Expr) ir.Expr {
		// The value's unknowns belong to the statement around it, so this call must not complete them.
		return c.callLibrary("jsonOf", at, c.sequence([]ir.Expr{e}, c.anything))
	}
	if want.Nullable && typeOf(value).Nullable {
		return c.ifNotNull(value, convert)
	}
	return convert(value)
}

// adapt makes a function value into an instance of a fun interface.
func (c *checker) adapt(value ir.Expr, want *ir.Type) ir.Expr {
	adapter := c.adapterOf(c.classes[want.Class])
	node := ir.Node{Span: spanOf(value), Type: &ir.Type{Class: adapter.ir, Args: want.Args}}
	return c.sequence([]ir.Expr{&ir.New{Node: node, Constructor: adapter.ir.Primary, Args: []ir.Expr{value}}}, want.WithNullable(false))
}

// coerce makes a value into a wanted type, which may be nil, or reports that it cannot.
func (c *checker) coerce(value ir.Expr, want *ir.Type) ir.Expr {
	if want == nil {
		return value
	}
	if convert := c.conversion(value, want, nil); convert != nil {
		return convert()
	}
	c.reportMismatch(value, want)
	return c.invalidExpr(spanOf(value))
}

// passArguments converts the arguments for a candidate that suits them, and postpones the lambdas.
func (c *checker) passArguments(cand *candidate, s *site) []ir.Expr {
	c.refineToolArguments(cand, s)
	conversions := make([]func() ir.Expr, len(s.args))
	for i, arg := range s.args {
		want := cand.typeOfArgument(i, arg)
		if arg.lambda != nil {
			conversions[i] = func() ir.Expr { return c.postponeArgument(arg, want, cand, cand.fn.params[cand.params[i]]) }
			c.acceptsLiteral(arg.lambda, want)
		} else if conversions[i] = c.conversion(arg.value, want, cand.fn); conversions[i] == nil {
			conversions[i] = func() ir.Expr { return c.coerce(arg.value, want) }
		}
	}
	values := make([]ir.Expr, len(s.args))
	for i, convert := range conversions {
		values[i] = convert()
	}
	return values
}

// orderArguments puts values in the order of the parameters, after those that come first. If that is not the order in
// which they are written, it evaluates them beforehand.
func (c *checker) orderArguments(cand *candidate, s *site, first, values []ir.Expr) (before, args []ir.Expr) {
	if !slices.IsSorted(cand.params) {
		for _, list := range [][]ir.Expr{first, values} {
			for i, value := range list {
				if _, isLambda := value.(*ir.Lambda); !isLambda {
					list[i] = c.hold(value, &before)()
				}
			}
		}
	}
	f := cand.fn
	args = slices.Concat(first, make([]ir.Expr, len(f.params)))
	declared := args[len(first):]
	var array *ir.Vararg
	if index := slices.Index(f.params, f.vararg); index >= 0 && (f.defaults[index] == nil || slices.Contains(cand.params, index)) {
		array = &ir.Vararg{Node: ir.Node{Span: s.span, Type: cand.types.Apply(f.vararg.Type)}}
		declared[index] = array
	}
	for i, index := range cand.params {
		if f.params[index] == f.vararg {
			array.Elements, array.Spread = append(array.Elements, values[i]), append(array.Spread, s.args[i].isWholeArray())
		} else {
			declared[index] = values[i]
		}
	}
	return before, args
}

// hold evaluates a value once, by a statement that it adds to a list, and returns a way to read it.
func (c *checker) hold(value ir.Expr, statements *[]ir.Expr) func() ir.Expr {
	at := spanOf(value)
	if constant, isConst := value.(*ir.Const); isConst {
		return func() ir.Expr { return new(*constant) }
	}
	held := &ir.Var{Span: at, Type: typeOf(value)}
	*statements = append(*statements, &ir.Let{Node: ir.Node{Span: at, Type: c.unit}, Var: held, Value: value})
	return func() ir.Expr { return get(held, at) }
}

// callMember calls a method or an extension with values.
func (c *checker) callMember(receiver ir.Expr, name string, at diag.Span, args ...ir.Expr) ir.Expr {
	return c.settle(func() ir.Expr {
		return c.resolve(&site{name: name, span: at, nameSpan: at, receiver: receiver, args: given(args...)})
	})
}
