package typecheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// coverage is what the entries of a when have dealt with.
type coverage struct {
	classes []*ir.Class
	// values holds constants, nil for null, and the *ir.Global of each enum entry or object.
	values map[any]bool
}

// when checks a when. Unless it must give a value, one that is not exhaustive is a statement.
func (c *checker) when(e *syntax.When, b *branches, needsValue bool) (whole ir.Expr) {
	c.inBlock(e.Span(), func() {
		var statements []ir.Expr
		subject := c.subject(e, &statements)
		covered := coverage{values: map[any]bool{}}
		chain := []*ir.If{{}}
		exhaustive := false
		for _, entry := range e.Entries {
			last := chain[len(chain)-1]
			if exhaustive {
				c.errorf(entry.Span(), "`else` must be the last entry of a `when`")
				break
			}
			test := c.entryTest(entry, subject, &covered)
			if exhaustive = test == nil; exhaustive {
				b.add(entry.Body, &last.Else)
				continue
			}
			choice, start, implied := &ir.If{Node: ir.Node{Span: entry.Span()}, Cond: test}, c.flow, c.implicationsOf(test)
			last.Else, chain = choice, append(chain, choice)
			c.learn(implied.ifTrue...)
			b.add(entry.Body, &choice.Then)
			c.knowing(start, implied.ifFalse)
		}
		if !exhaustive {
			c.withoutElse(e, b, subject, &covered, needsValue, &chain[len(chain)-1].Else)
		}
		t := b.finish(e.Span())
		typeChain(chain, t)
		whole = c.sequence(append(statements, cmp.Or(chain[0].Else, c.constant(e.Span(), ir.Unit{}))), t)
	})
	c.noteDivergence(whole)
	return whole
}

// subject evaluates the subject of a when, and returns a way to read it, or nil if there is none.
func (c *checker) subject(e *syntax.When, statements *[]ir.Expr) func() ir.Expr {
	if e.Subject == nil {
		return nil
	}
	var declared *ir.Type
	if e.Binding != nil && e.Binding.Type != nil {
		declared = c.resolveType(e.Binding.Type, c.scope)
	}
	value := c.value(e.Subject, declared)
	c.force(typeOf(value))
	v := &ir.Var{Span: e.Subject.Span(), Type: cmp.Or(declared, typeOf(unnarrowed(value)))}
	if e.Binding != nil && e.Binding.Name != nil {
		v.Name, v.Span = e.Binding.Name.Text, e.Binding.Name.Span()
		c.bindVar(v)
	}
	p := c.placeOf(nil, v)
	*statements = append(*statements, &ir.Let{Node: ir.Node{Span: v.Span, Type: c.unit}, Var: v, Value: value})
	c.learn(fact{p, typeOf(value)})
	c.standIns[p], c.implied[p] = cmp.Or(c.placeRead(value), c.safeReads[value]), implications{ifNotNull: c.implicationsOf(value).ifNotNull}
	whole := typeOf(value)
	return func() ir.Expr {
		c.subjects[v] = whole
		return c.narrow(get(v, v.Span))
	}
}

// entryTest is the condition of an entry, or nil for an else.
func (c *checker) entryTest(entry *syntax.WhenEntry, subject func() ir.Expr, covered *coverage) (test ir.Expr) {
	if entry.Guard != nil {
		covered = &coverage{values: map[any]bool{}}
	}
	join := func(and bool, next func() ir.Expr) {
		if test == nil {
			test = next()
		} else {
			test = c.shortCircuit(and, test, next)
		}
	}
	for _, condition := range entry.Conditions {
		join(false, func() ir.Expr {
			return c.settle(func() ir.Expr { return c.whenCondition(condition, subject, covered) })
		})
	}
	if entry.Guard != nil {
		join(true, func() ir.Expr { return c.value(entry.Guard, c.boolean) })
	}
	return test
}

func (c *checker) whenCondition(condition *syntax.WhenCondition, subject func() ir.Expr, covered *coverage) ir.Expr {
	at := condition.Span()
	switch {
	case subject == nil && condition.Kind != syntax.WhenValue:
		c.errorf(at, "`is` and `in` need a subject here").WithHint("write `when (value) { … }`")
		return c.invalidExpr(at)
	case subject == nil:
		return c.value(condition.Value, c.boolean)
	case condition.Kind == syntax.WhenIn:
		return c.negateIf(condition.Negated, c.contains(given(subject())[0], condition.Value, at, at))
	case condition.Kind == syntax.WhenIs:
		test := c.typeTest(subject(), condition.Type, condition.Negated, at)
		if tested, isTest := test.(*ir.Is); isTest {
			covered.classes = append(covered.classes, tested.Target.Class)
			covered.values[nil] = covered.values[nil] || tested.Target.Nullable
		}
		return test
	}
	test := c.equality(subject(), condition.Value, false, at)
	switch value := unnarrowed(test.Right).(type) {
	case *ir.GetGlobal:
		covered.values[value.Global] = true
	case *ir.Const:
		if covered.values[value.Value] = true; c.isInvalid(value.Type) {
			covered.classes = append(covered.classes, c.invalid.Class)
		}
	}
	return c.byIEEE(test)
}

// withoutElse deals with the values that no entry of a when takes.
func (c *checker) withoutElse(e *syntax.When, b *branches, subject func() ir.Expr, covered *coverage, needsValue bool, rest *ir.Expr) {
	at := e.Span().Source.Span(e.Span().Start, e.Span().Start+len("when"))
	missing, closed := []string{"else"}, false
	if subject != nil {
		t := c.subjects[unnarrowed(subject()).(*ir.Get).Var]
		if c.isInvalid(t) || slices.Contains(covered.classes, c.invalid.Class) {
			missing = nil
		} else if cases, enumerable := c.uncovered(t, covered); enumerable || len(cases) == 0 {
			missing, closed = cases, true
		}
	}
	switch {
	case len(missing) == 0:
		// No value can get here, so the cast fails only if the types have been subverted.
		*rest = &ir.Cast{Node: ir.Node{Span: at, Type: c.nothing}, Value: unnarrowed(subject()), Checked: true}
	case needsValue && !b.discards || closed:
		c.errorf(at, "this `when` is not exhaustive").WithNote("missing: %s", strings.Join(missing, ", ")).
			WithHint("add the missing entries, or `else -> …`")
	default:
		b.discards, b.end = true, c.merge(b.end, c.flow)
	}
}

// uncovered lists the cases of a type that are not dealt with. Enumerable reports whether the type has a fixed set.
func (c *checker) uncovered(t *ir.Type, covered *coverage) (missing []string, enumerable bool) {
	class := t.Class
	if t.Param != nil {
		class = c.any.Class
		if bounds := t.Ancestors(); len(bounds) > 0 {
			class = bounds[0]
		}
	}
	tested := map[*ir.Class]bool{}
	for _, each := range covered.classes {
		tested[each] = true
	}
	missing = c.uncoveredIn(class, covered, tested, map[*ir.Class]bool{})
	if t.Nullable && !t.Platform && !covered.values[nil] {
		missing = append(missing, "null")
	}
	return missing, class.Sealed || class.Kind == ir.EnumClass || class == c.boolean.Class
}

func (c *checker) uncoveredIn(class *ir.Class, covered *coverage, tested, seen map[*ir.Class]bool) (missing []string) {
	if seen[class] {
		return nil
	}
	seen[class] = true
	c.effort.Spend(stepsPerExpression)
	add := func(key any, text string) {
		if !covered.values[key] {
			missing = append(missing, text)
		}
	}
	switch {
	case tested[c.any.Class] || slices.ContainsFunc((&ir.Type{Class: class}).Ancestors(), func(ancestor *ir.Class) bool { return tested[ancestor] }):
	case class == c.boolean.Class:
		add(true, "true")
		add(false, "false")
	case class.Kind == ir.EnumClass:
		for _, entry := range class.Entries {
			add(entry, class.Name+"."+entry.Name)
		}
	case class.Instance != nil:
		add(class.Instance, class.Name)
	case class.Sealed:
		for _, subclass := range class.Subclasses {
			missing = append(missing, c.uncoveredIn(subclass, covered, tested, seen)...)
		}
	default:
		missing = []string{"is " + class.Name}
	}
	return missing
}
