package typecheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// testedType resolves the type after is or as. It takes type arguments that are left out from the value's type.
func (c *checker) testedType(written syntax.Type, value *ir.Type) *ir.Type {
	if nullable, isNullable := written.(*syntax.NullableType); isNullable {
		return c.testedType(nullable.Elem, value).WithNullable(true)
	}
	named, isNamed := written.(*syntax.NamedType)
	if !isNamed {
		return c.resolveType(written, c.scope)
	}
	sym := c.typeSymbol(named, c.scope)
	cl := c.classOfSymbol(sym)
	_, isAlias := sym.(*alias)
	starred := !slices.ContainsFunc(named.Args, func(arg *syntax.TypeArg) bool { return arg.Type != nil })
	if cl == nil || !starred || len(cl.ir.TypeParams) == cl.inherited || isAlias && len(sym.(*alias).typeParams) == 0 {
		return c.applyType(sym, named.Args, named.Span(), c.scope)
	}
	implied := c.impliedArgs(cl, value)
	t := &ir.Type{Class: cl.ir, Args: slices.Clone(cl.self.Args)}
	for i := cl.inherited; i < len(t.Args); i++ {
		if t.Args[i] = implied[cl.ir.TypeParams[i]]; t.Args[i] == nil {
			t.Args[i] = c.starOf(cl.ir.TypeParams[i])
			t = projected(t, i, ir.Covariant)
		}
	}
	return t
}

// impliedArgs returns the type arguments that a value must have if it turns out to be of a class.
func (c *checker) impliedArgs(cl *class, value *ir.Type) ir.Substitution {
	implied := ir.Substitution{}
	for _, shared := range value.Ancestors() {
		if general := cl.self.As(shared); general != nil {
			for i, arg := range general.Args {
				if arg.Param != nil && implied[arg.Param] == nil {
					implied[arg.Param] = value.As(shared).Args[i]
				}
			}
		}
	}
	return implied
}

// isTestable reports whether a test for a type can be made when the script runs, and if not says why.
func (c *checker) isTestable(t *ir.Type, at diag.Span) bool {
	switch {
	case mentionsFunction(t) && !c.scope.library:
		c.errorf(at, "a value cannot be tested for, or cast to, a function type").
			WithHint("its effects could not be known; keep the function in a class of its own and test for that")
	case t.Class != nil && t.Class.Kind == ir.EffectClass:
		c.errorf(at, "a value cannot be tested for, or cast to, an effect")
	default:
		return true
	}
	return false
}

func mentionsFunction(t *ir.Type) bool {
	return t.IsFunction() || slices.ContainsFunc(t.Args, mentionsFunction)
}

func (c *checker) typeTest(value ir.Expr, written syntax.Type, negated bool, at diag.Span) ir.Expr {
	target := c.testedType(written, typeOf(value))
	if c.isInvalid(target) || !c.isTestable(&ir.Type{Class: target.Class, Param: target.Param}, written.Span()) {
		target = c.invalid
	} else if c.isErased(target, typeOf(value)) {
		d := c.errorf(written.Span(), "`%s` cannot be tested for, since type arguments are erased", target).
			WithHint("write `*` for each type argument, or make the type parameter `reified`")
		if name := written.Span().Text(); target.Class.IsLibrary("Array") && !strings.Contains(name, "<") {
			d.WithHint("`%s` is `%s` here: write `is Array<*>`, and test an element for its type", name, target)
		}
	}
	c.checkNoViewTested(typeOf(value), target, written.Span())
	test := &ir.Is{Node: ir.Node{Span: at, Type: c.boolean}, Value: value, Target: target}
	implied := implications{ifTrue: c.factsIfTyped(value, target)}
	if target.Nullable {
		implied.ifFalse = c.factsIfNotNull(value)
	}
	c.implied[test] = implied
	return c.negateIf(negated, test)
}

func (c *checker) isErased(target, value *ir.Type) bool {
	cl := c.classes[target.Class]
	if c.scope.library || c.isInvalid(value) || c.wouldFit(value.WithNullable(false), target) {
		return false
	}
	if cl == nil {
		return target.Param != nil && !target.Param.Reified
	}
	implied := c.impliedArgs(cl, value)
	for i := cl.inherited; i < len(target.Args); i++ {
		known := cmp.Or(implied[cl.ir.TypeParams[i]], c.starOf(cl.ir.TypeParams[i]))
		if !c.wouldFit(known, target.Args[i]) {
			return true
		}
	}
	return false
}

func (c *checker) cast(e *syntax.Cast) ir.Expr {
	start := c.mark()
	value := c.infer(e.X, nil)
	if c.hasUnknowns(typeOf(value)) {
		c.fits(typeOf(value), c.testedType(e.Type, c.anything))
	}
	c.complete(start)
	target := c.testedType(e.Type, typeOf(value))
	if c.wouldFit(typeOf(value), target) {
		return c.sequence([]ir.Expr{value}, target.WithNullable(target.Nullable || e.Safe))
	}
	if c.isInvalid(target) || !c.isTestable(target, e.Type.Span()) {
		return c.invalidExpr(e.Span())
	}
	c.checkStaysReadOnly(typeOf(value), target, e.Type.Span())
	c.checkNoViewTested(typeOf(value), target, e.Type.Span())
	if !e.Safe {
		c.learn(c.factsIfTyped(value, target)...)
		return &ir.Cast{Node: ir.Node{Span: e.Span(), Type: target}, Value: value, Checked: true}
	}
	var statements []ir.Expr
	read := c.hold(value, &statements)
	test := &ir.Is{Node: ir.Node{Span: e.Span(), Type: c.boolean}, Value: read(), Target: target}
	choice := &ir.If{Node: ir.Node{Span: e.Span(), Type: target.WithNullable(true)}, Cond: test, Then: assume(read(), target), Else: c.constant(e.Span(), nil)}
	whole := c.sequence(append(statements, choice), choice.Type)
	c.implied[whole] = implications{ifNotNull: c.factsIfTyped(value, target.WithNullable(false))}
	return whole
}

// checkStaysReadOnly refuses a cast that makes a collection mutable. On the JVM, what it then allows depends on a class
// that is not told apart here.
func (c *checker) checkStaysReadOnly(value, target *ir.Type, at diag.Span) {
	for _, kind := range []string{"List", "Set", "Map"} {
		if !c.scope.library && value.Class.IsLibrary(kind) && target.Class.IsLibrary("Mutable"+kind) {
			c.errorf(at, "a read-only `%s` cannot be cast to a mutable one", kind).
				WithHint("copy it with `.toMutable%s()`, or declare it as a `Mutable%[1]s`", kind)
		}
	}
}
