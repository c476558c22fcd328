package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// resolve finds what a site stands for, and makes the call or the read.
func (c *checker) resolve(s *site) ir.Expr {
	if s.receiver != nil {
		if c.force(typeOf(s.receiver)); typeOf(s.receiver).Class == c.invalid.Class {
			return c.failedCall(s)
		}
	}
	chosen, rejected := c.choose(s)
	if chosen == nil {
		c.reportUnresolved(s, rejected)
		return c.failedCall(s)
	}
	return c.commit(chosen, s)
}

// rejection is a candidate that does not suit its site.
type rejection struct {
	*candidate
	*mismatch
}

// choose returns the most specific candidate of the first level that has a suitable one.
func (c *checker) choose(s *site) (chosen *candidate, rejected []rejection) {
	c.host.table.noteSite(s)
	for level := range c.levels(s) {
		for _, each := range level {
			if namespace(each.symbol) == "type" && isUnsupported(each.symbol) {
				return &candidate{found: each, value: c.invalidExpr(s.span)}, nil
			}
		}
		all := c.candidates(level, s)
		suitable := c.suitable(all, s, &rejected)
		if len(suitable) > 1 && suitable[0].fn != nil && suitable[0].fn.constructs != nil {
			// A constructor comes before its companion's invoke.
			suitable = slices.DeleteFunc(suitable, func(cand *candidate) bool { return cand.fn.name == "invoke" })
		}
		if len(suitable) > 1 && c.checkDecidingLambda(suitable, s) {
			suitable = c.suitable(suitable, s, &rejected)
		}
		if len(suitable) > 0 {
			chosen = c.mostSpecific(suitable, s)
			c.host.table.noteChoice(chosen, s)
			return chosen, nil
		}
	}
	c.host.table.noteNearest(rejected, s)
	return nil, rejected
}

func (c *checker) suitable(all []*candidate, s *site, rejected *[]rejection) []*candidate {
	var suitable []*candidate
	for _, cand := range all {
		var failure *mismatch
		if c.suppose(func() bool { failure = c.bindCandidate(cand, s); return failure == nil }) {
			suitable = append(suitable, cand)
		} else {
			*rejected = append(*rejected, rejection{cand, failure})
		}
	}
	return suitable
}

// checkDecidingLambda checks a lambda early if the candidates differ in what it must give, as those of sumOf do.
func (c *checker) checkDecidingLambda(suitable []*candidate, s *site) bool {
	for i, arg := range s.args {
		if arg.lambda == nil {
			continue
		}
		results := map[*ir.Class]bool{}
		for _, cand := range suitable {
			if t := cand.declaredTypeOf(i, arg); t.IsFunction() && !is(t.Result(), c.unit) {
				results[t.Result().Class] = true
			}
		}
		first := c.mostSpecificOf(suitable, s, i)[0]
		if len(results) < 2 || !first.declaredTypeOf(i, arg).IsFunction() {
			continue
		}
		start := c.mark()
		c.bindReceivers(first, s)
		for j, other := range s.args {
			if other.lambda == nil {
				c.accepts(other, first.typeOfArgument(j, other), first.fn)
			}
		}
		want := *first.typeOfArgument(i, arg)
		want.Args = append(slices.Clone(want.Args[:len(want.Args)-1]), c.newUnknown("R", arg.span).typ)
		arg.value = c.postpone(arg.lambda, &want, first.fn, first.fn.params[first.params[i]])
		arg.lambda = nil
		c.checkPostponed(start.postponed)
		return true
	}
	return false
}

func (c *checker) mostSpecific(suitable []*candidate, s *site) *candidate {
	best := c.mostSpecificOf(suitable, s, -1)
	prefer := func(cost func(*candidate) int) {
		least := cost(slices.MinFunc(best, func(a, b *candidate) int { return cost(a) - cost(b) }))
		best = slices.DeleteFunc(best, func(cand *candidate) bool { return cost(cand) > least })
	}
	if len(best) > 1 && !slices.ContainsFunc(best, func(cand *candidate) bool { return cand.fn == nil }) {
		prefer(func(cand *candidate) int { return count(cand.invoked != nil) })
		prefer(func(cand *candidate) int { return count(len(cand.fn.typeParams) > 0) })
		prefer(func(cand *candidate) int { return count(cand.fn.vararg != nil) })
		prefer(func(cand *candidate) int { return cand.defaults })
		first := best[0].fn
		sure := !slices.ContainsFunc(s.args, func(arg *argument) bool { return arg.value != nil && c.isInvalid(typeOf(arg.value)) })
		if len(best) > 1 && sure && !first.ir.Library && first.ir.Kind != ir.MethodFunc && c.outline(first) != c.outline(best[1].fn) {
			c.noteCandidates(c.errorf(s.nameSpan, "this call of `%s` could mean more than one function", s.name), best)
		}
	}
	return best[0]
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// mostSpecificOf keeps the candidates to which no other is preferable, judged without one of the arguments.
func (c *checker) mostSpecificOf(suitable []*candidate, s *site, ignored int) []*candidate {
	if len(suitable) == 1 {
		return suitable
	}
	best := slices.DeleteFunc(slices.Clone(suitable), func(cand *candidate) bool {
		return slices.ContainsFunc(suitable, func(other *candidate) bool {
			return other != cand && c.couldForward(other, cand, s, ignored) && !c.couldForward(cand, other, s, ignored)
		})
	})
	if len(best) == 0 {
		return suitable
	}
	return best
}

// couldForward reports whether one candidate could pass all its arguments on to another.
func (c *checker) couldForward(from, to *candidate, s *site, ignored int) bool {
	if from.fn == nil || to.fn == nil {
		return false
	}
	return c.suppose(func() bool {
		mine, theirs := ir.Substitution{}, ir.Substitution{}
		if from.dispatch != nil && to.dispatch != nil {
			mine, theirs = bindingOf(typeOf(from.dispatch), from.fn.owner.ir), bindingOf(typeOf(to.dispatch), to.fn.owner.ir)
		}
		if !c.instantiate(to.fn.typeParams, theirs, s.span) {
			return false
		}
		if from.fn.receiver != nil && to.fn.receiver != nil && !c.isNarrower(mine.Apply(from.fn.receiver.Type), theirs.Apply(to.fn.receiver.Type)) {
			return false
		}
		for i, arg := range s.args {
			if i != ignored && !c.isNarrower(mine.Apply(from.declaredTypeOf(i, arg)), theirs.Apply(to.declaredTypeOf(i, arg))) {
				return false
			}
		}
		return true
	})
}

// isNarrower is subtype, except that what needs no conversion counts as narrower than what does.
func (c *checker) isNarrower(a, b *ir.Type) bool {
	if a.Param != nil && len(a.Param.Bounds) == 0 && is(b, c.any) {
		return false
	}
	if method, _ := c.singleMethod(b); method != nil && a.IsFunction() || b.Class.IsLibrary("Json") && a.Class != c.any.Class && a.Param == nil {
		return true
	}
	return c.subtype(a, b)
}

// commit makes the call, or the read, that a suitable candidate stands for.
func (c *checker) commit(cand *candidate, s *site) ir.Expr {
	if !c.isSupported(cand.symbol, s.nameSpan, c.scope) || cand.fn != nil && !c.isSupported(cand.fn, s.nameSpan, c.scope) {
		return c.invalidExpr(s.span)
	}
	if cand.fn == nil {
		if v, isVariable := cand.symbol.(*variable); isVariable && v.ir != nil {
			c.requireAssigned(c.placeOf(nil, v.ir), v.name, s.span)
		}
		return cand.value
	}
	f := cand.fn
	c.checkPattern(cand, s)
	declared := c.resultOf(f, s.nameSpan)
	if f.constructs != nil && s.initialises == nil {
		declared = f.constructs.self
	}
	start := c.mark()
	c.bindReceivers(cand, s)
	if f.receiver != nil {
		cand.extension = cmp.Or(c.viewFitting(cand.extension, cand.types.Apply(f.receiver.Type)), cand.extension)
	}
	c.checkProjections(f, cand, s.nameSpan)
	c.widenConsumed(cand)
	c.requireInference(cand, declared, s)
	values := c.passArguments(cand, s)
	result := c.bounded(c.platformResult(f, cand.types.Apply(declared)), s.span)
	if result == c.invalid {
		return c.invalidExpr(s.span)
	}
	if cl := f.constructs; cl != nil && cl.decl == nil {
		result = cand.types.Apply(cl.ir.Supers[0])
	}
	if s.want != nil && !c.hasLambdaGivingUnit(s, result) {
		c.fits(result, s.want)
	}
	c.checkReady(start)
	return c.assemble(cand, s, values, cand.types.Apply(declared), result)
}

// hasLambdaGivingUnit makes the result Unit if that is wanted of a call such as let, whose lambda may then end in anything.
func (c *checker) hasLambdaGivingUnit(s *site, result *ir.Type) bool {
	u := c.unknownOf(result)
	return u != nil && is(s.want, c.unit) && c.attempt(func() bool { return c.subtype(result, c.unit) && c.addLower(u, c.unit) })
}

// requireInference marks the unknowns for which Nothing would be no use, so that lack of knowledge is an error.
func (c *checker) requireInference(cand *candidate, result *ir.Type, s *site) {
	for param, t := range cand.types {
		u := c.unknownOf(t)
		if u == nil || u.at != s.span || !slices.Contains(cand.fn.typeParams, param) {
			continue
		}
		if param.Reified || mentionsInvariantly(result, param) {
			u.hint = "write the type arguments, as in `" + s.name + typeParamList(cand.fn.typeParams) + "(…)`"
		}
	}
}

func mentionsInvariantly(t *ir.Type, param *ir.TypeParam) bool {
	for i, arg := range t.Args {
		if arg.Param == param && varianceAt(t, i) != ir.Covariant || mentionsInvariantly(arg, param) {
			return true
		}
	}
	return false
}

// assemble makes the node for a call whose arguments, in the order that they are written, have been checked.
func (c *checker) assemble(cand *candidate, s *site, values []ir.Expr, made, result *ir.Type) ir.Expr {
	f, node := cand.fn, ir.Node{Span: s.span, Type: result}
	first := slices.DeleteFunc([]ir.Expr{cand.invoked, cand.dispatch}, func(e ir.Expr) bool { return e == nil })
	if f.receiver != nil {
		first = append(first, cand.extension)
	}
	before, args := c.orderArguments(cand, s, first, values)
	typeArgs := typesOfParams(f.ir.TypeParams)
	for i, t := range typeArgs {
		typeArgs[i] = cand.types.Apply(t)
	}
	var e ir.Expr
	switch {
	case cand.invoked != nil:
		if last := len(args) - 1; args[last] == nil {
			args[last] = c.constant(s.span, ir.Unit{})
		}
		e = &ir.Invoke{Node: node, Callee: args[0], Args: args[1:]}
	case f.ir.Kind == ir.OperationFunc:
		e = c.perform(cand, node, typeArgs, args)
	case s.initialises != nil:
		args = slices.Concat([]ir.Expr{get(s.initialises, s.span)}, c.captured(f.constructs, s.span), args)
		e = &ir.Call{Node: node, Func: f.ir, TypeArgs: typeArgs, Args: args, Direct: true}
	case f.constructs != nil:
		e = &ir.New{Node: ir.Node{Span: s.span, Type: made}, Constructor: f.ir, Args: append(c.captured(f.constructs, s.span), args...)}
		if made.Class != result.Class {
			return c.sequence(append(before, e), result)
		}
	case f.property != nil && (f.property.isPlain(f) || s.super != nil && f.property.storesValue() && !hasBody(f.property.decl.Getter)):
		e = c.narrow(c.readStored(f.property, cand, s.span))
	default:
		e = c.makeCall(f, s, &ir.Call{Node: node, Func: f.ir, TypeArgs: typeArgs, Args: args, Direct: s.super != nil})
	}
	return c.sequence(append(before, e), typeOf(e))
}

func (c *checker) readStored(p *property, cand *candidate, at diag.Span) ir.Expr {
	if p.typ == nil {
		return c.invalidExpr(at)
	}
	if constant := c.constantOf(p, at); constant != nil {
		return constant
	}
	c.requireInitialised(p, cand.dispatch, at)
	if p.global != nil && c.frame == c.topLevel {
		c.requireAssigned(c.placeOf(nil, p.global), p.name, at)
	}
	return c.readStorage(p, cand.dispatch, cand.types, at)
}

func (c *checker) makeCall(f *function, s *site, call *ir.Call) ir.Expr {
	if call.Direct && f.abstract {
		c.errorf(s.nameSpan, "`%s` is abstract in `%s`, so `super` cannot call it", s.name, f.owner.name)
	}
	if call.Direct {
		call.Args[0] = unnarrowed(call.Args[0])
	}
	if c.frame != nil && c.frame.root() == c.topLevel {
		c.calledAtTopLevel[f] = true
	}
	for i, param := range f.ir.TypeParams {
		if given := call.TypeArgs[i].Param; param.Reified && given != nil && !given.Reified && c.unknownOf(call.TypeArgs[i]) == nil {
			c.errorf(s.span, "`%s` needs to know its type argument when it runs, and `%s` is erased", s.name, given.Name).
				WithHint("declare `inline fun <reified %s>`", given.Name)
		}
	}
	c.learnFromContract(call)
	return call
}

// sequence joins expressions into one that has the value of the last.
func (c *checker) sequence(exprs []ir.Expr, t *ir.Type) ir.Expr {
	if len(exprs) == 1 && typeOf(exprs[0]) == t {
		return exprs[0]
	}
	return &ir.Block{Node: ir.Node{Span: spanOf(exprs[len(exprs)-1]), Type: t}, Exprs: exprs}
}
