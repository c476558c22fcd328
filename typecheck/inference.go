package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/typecheck/ir"
)

// What some kinds of work cost, as steps of diag.Effort.
const (
	stepsPerExpression = 10
	stepsPerAttempt    = 4
	stepsPerFact       = 4
)

// unknown is a type that is being inferred. Each of its lower bounds has been checked against each upper one, so a
// contradiction shows as soon as it is added.
type unknown struct {
	typ          *ir.Type
	lower, upper []*ir.Type
	// declared is the number of upper bounds that come from the declaration, and so say nothing about this use.
	declared int
	// serial numbers it. Owner, if set, is the serial of an earlier unknown, with which it must be solved.
	serial, owner int
	solving       bool
	// at is where it arose. If nothing is learnt about it, that is an error with this hint; without a hint it is Nothing.
	at   diag.Span
	hint string
}

// inference holds what the statements being checked have left open.
type inference struct {
	unknowns map[*ir.TypeParam]*unknown
	open     []*unknown
	// postponed holds the lambdas and references whose parameter types are not yet known.
	postponed []*postponed
	// trail undoes the bounds that were added since the outermost attempt began.
	trail                   []*[]*ir.Type
	attempts, depth, serial int
}

func newInference() inference { return inference{unknowns: map[*ir.TypeParam]*unknown{}} }

// mark is a point in inference: what is opened after it can be completed apart from what was opened before.
type mark struct{ open, postponed, serial int }

func (c *checker) mark() mark { return mark{len(c.open), len(c.postponed), c.serial} }

func (c *checker) newUnknown(name string, at diag.Span) *unknown {
	param := &ir.TypeParam{Name: name}
	c.serial++
	u := &unknown{typ: ir.Placeholder(param), serial: c.serial, at: at}
	c.unknowns[param] = u
	c.open = append(c.open, u)
	return u
}

// instantiate adds an unknown to types for each parameter that is not in it yet.
func (c *checker) instantiate(params []*ir.TypeParam, types ir.Substitution, at diag.Span) bool {
	earlier := c.serial
	for _, param := range params {
		if types[param] == nil {
			types[param] = c.newUnknown(param.Name, at).typ
		}
	}
	for _, param := range params {
		for _, bound := range param.Bounds {
			if !c.subtype(types[param], types.Apply(bound)) {
				return false
			}
		}
		if u := c.unknownOf(types[param]); u != nil && u.serial > earlier {
			u.declared = len(u.upper)
		}
	}
	return true
}

func (c *checker) unknownOf(t *ir.Type) *unknown {
	if t.Param == nil {
		return nil
	}
	return c.unknowns[t.Param]
}

// anyUnknown reports whether test holds for an unknown in t.
func (c *checker) anyUnknown(t *ir.Type, test func(*unknown) bool) bool {
	if u := c.unknownOf(t); u != nil {
		return test(u)
	}
	return slices.ContainsFunc(t.Args, func(arg *ir.Type) bool { return c.anyUnknown(arg, test) })
}

func (c *checker) hasUnknowns(t *ir.Type) bool {
	return c.anyUnknown(t, func(*unknown) bool { return true })
}

// attempt keeps the bounds that try adds only if it succeeds.
func (c *checker) attempt(try func() bool) bool {
	trail, open := len(c.trail), len(c.open)
	c.effort.Spend(stepsPerAttempt)
	c.attempts++
	succeeded := try()
	c.attempts--
	if !succeeded {
		for _, bounds := range c.trail[trail:] {
			*bounds = (*bounds)[:len(*bounds)-1]
		}
		for _, u := range c.open[open:] {
			delete(c.unknowns, u.typ.Param)
		}
		c.open = c.open[:open]
	}
	if !succeeded || c.attempts == 0 {
		c.trail = c.trail[:trail]
	}
	return succeeded
}

// suppose reports whether try succeeds, and keeps nothing that it does.
func (c *checker) suppose(try func() bool) (succeeded bool) {
	c.attempt(func() bool { succeeded = try(); return false })
	return succeeded
}

// record adds a bound, and reports whether it is new. Looking only at the latest ones keeps long argument lists linear.
func (c *checker) record(bounds *[]*ir.Type, t *ir.Type) bool {
	latest := 32
	if t.Param != nil {
		// Nested calls make a chain of unknowns. One that came back as new would go round all the others again.
		latest = 4 * grammar.MaxNesting
	}
	c.effort.Spend(min(len(*bounds), latest) / 4)
	if slices.ContainsFunc((*bounds)[max(0, len(*bounds)-latest):], func(bound *ir.Type) bool { return sameType(bound, t) }) {
		return false
	}
	*bounds = append(*bounds, t)
	if c.attempts > 0 {
		c.trail = append(c.trail, bounds)
	}
	return true
}

func (c *checker) addLower(u *unknown, t *ir.Type) bool {
	return !c.record(&u.lower, t) || !slices.ContainsFunc(u.upper, func(upper *ir.Type) bool { return !c.subtype(t, upper) })
}

func (c *checker) addUpper(u *unknown, t *ir.Type) bool {
	return !c.record(&u.upper, t) || !slices.ContainsFunc(u.lower, func(lower *ir.Type) bool { return !c.subtype(lower, t) })
}

// telling returns the bounds that could be the solution of u.
func (c *checker) telling(u *unknown, bounds []*ir.Type) []*ir.Type {
	var kept []*ir.Type
	for _, bound := range bounds {
		if c.unknownOf(bound) == nil && !c.anyUnknown(bound, func(other *unknown) bool { return other == u }) {
			kept = append(kept, bound)
		}
	}
	return kept
}

func (c *checker) hasLower(u *unknown) bool {
	return slices.ContainsFunc(u.lower, func(t *ir.Type) bool { return c.unknownOf(t) == nil && t.Class != c.nothing.Class })
}

func (c *checker) isInformed(u *unknown) bool {
	return c.hasLower(u) || len(c.telling(u, u.upper[u.declared:])) > 0
}

func (c *checker) isSolved(u *unknown) bool { return c.unknownOf(u.typ) != u }

// solveInformed solves those unknowns in t of which something is known.
func (c *checker) solveInformed(t *ir.Type) {
	if u := c.unknownOf(t); u != nil && c.isInformed(u) {
		c.solve(u)
	}
	for _, arg := range t.Args {
		c.solveInformed(arg)
	}
}

// force solves t if it is an unknown, since its members are needed.
func (c *checker) force(t *ir.Type) {
	if u := c.unknownOf(t); u != nil {
		c.solve(u)
	}
}

func (c *checker) solve(u *unknown) {
	if u.solving {
		return
	}
	u.solving = true
	for _, lower := range u.lower {
		for _, arg := range lower.Args {
			c.solveInformed(arg)
		}
	}
	solution := c.bounded(c.solution(u), u.at)
	delete(c.unknowns, u.typ.Param)
	u.typ.Become(solution)
	if !c.isWithinBounds(u, solution) {
		c.errorf(u.at, "no one type fits all the uses of this value").WithNote("the nearest is `%s`", solution).
			WithHint("write the type, or the type arguments")
	}
}

func (c *checker) isWithinBounds(u *unknown, t *ir.Type) bool {
	return !slices.ContainsFunc(u.lower, func(lower *ir.Type) bool { return !c.subtype(lower, t) }) &&
		!slices.ContainsFunc(u.upper, func(upper *ir.Type) bool { return !c.subtype(t, upper) })
}

func (c *checker) solution(u *unknown) *ir.Type {
	lower := c.telling(u, u.lower)
	choices := c.telling(u, u.upper[u.declared:])
	if c.hasLower(u) && len(lower) > 0 {
		choices = slices.Insert(choices, 0, c.commonSupertype(lower, 0))
	} else if len(lower) > 0 {
		choices = append(choices, c.commonSupertype(lower, 0))
	}
	if len(choices) == 0 {
		if u.hint == "" {
			return c.nothing
		}
		c.errorf(u.at, "there is not enough here to infer the type `%s`", u.typ).WithHint("%s", u.hint)
		return c.invalid
	}
	for _, choice := range slices.Concat(choices, c.telling(u, u.upper[:u.declared])) {
		for _, form := range []*ir.Type{choice, choice.WithNullable(false)} {
			if c.suppose(func() bool { return c.isWithinBounds(u, form) }) {
				return form
			}
		}
	}
	return choices[0]
}

// complete checks the lambdas and solves the unknowns that have been left open since a mark.
func (c *checker) complete(since mark) {
	if len(c.open) == since.open && len(c.postponed) == since.postponed {
		return
	}
	for c.checkReady(since); len(c.postponed) > since.postponed; c.checkReady(since) {
		c.checkPostponed(since.postponed)
	}
	var own, shared []*unknown
	for _, u := range c.open[since.open:] {
		if u.owner > 0 && u.owner <= since.serial || c.standsForEarlier(u, since) {
			shared = append(shared, u)
		} else {
			own = append(own, u)
		}
	}
	for c.solveEach(own, c.hasLower) || c.solveEach(own, c.isInformed) {
		own = slices.DeleteFunc(own, c.isSolved)
	}
	c.solveEach(own, func(*unknown) bool { return true })
	c.open = append(c.open[:since.open], shared...)
}

func (c *checker) solveEach(unknowns []*unknown, ready func(*unknown) bool) (progressed bool) {
	for _, u := range unknowns {
		if !c.isSolved(u) && !u.solving && ready(u) {
			c.solve(u)
			progressed = true
		}
	}
	return progressed
}

// handOver leaves the unknowns since a mark to be solved with those of a type from further out.
func (c *checker) handOver(since mark, t *ir.Type) {
	c.anyUnknown(t, func(owner *unknown) bool {
		for _, u := range c.open[since.open:] {
			u.owner = owner.serial
		}
		return true
	})
}

// standsForEarlier reports whether u equals an unknown from before a mark, as in the lambda of a builder. Later
// statements may then say more about it.
func (c *checker) standsForEarlier(u *unknown, since mark) bool {
	return !c.isSolved(u) && slices.ContainsFunc(u.lower, func(t *ir.Type) bool {
		earlier := c.unknownOf(t)
		return earlier != nil && earlier.serial <= since.serial && slices.Contains(u.upper, t)
	})
}

// completeIfDetermined completes an expression of type t, unless what is around it could still change that type.
func (c *checker) completeIfDetermined(since mark, t *ir.Type) {
	if len(c.postponed) == since.postponed && c.isDetermined(t, ir.Covariant) {
		c.complete(since)
	}
}

func (c *checker) isDetermined(t *ir.Type, variance ir.Variance) bool {
	u := c.unknownOf(t)
	if u == nil {
		for i, arg := range t.Args {
			inner := varianceAt(t, i)
			if variance != ir.Covariant {
				inner = ir.Invariant
			}
			if !c.isDetermined(arg, inner) {
				return false
			}
		}
		return true
	}
	if !c.hasLower(u) || slices.ContainsFunc(u.lower, c.hasUnknowns) {
		return false
	}
	best := c.greatest(u.lower)
	return best != nil && (variance == ir.Covariant || slices.ContainsFunc(u.upper, func(upper *ir.Type) bool { return sameType(upper, best) }))
}

// settle checks an expression on its own, so that its type is known.
func (c *checker) settle(check func() ir.Expr) ir.Expr {
	start := c.mark()
	e := check()
	c.complete(start)
	c.noteDivergence(e)
	return e
}
