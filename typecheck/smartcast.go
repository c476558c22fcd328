package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// narrow gives a read the types that its place is known to have. Each is a Cast around the last, so that a use which
// the outermost does not suit can fall back on another; see views.
func (c *checker) narrow(e ir.Expr) ir.Expr {
	p := c.placeRead(e)
	if p == nil || !c.narrowed[p] || !c.isStable(p, spanOf(e)) {
		return e
	}
	for _, known := range slices.Backward(c.flow.typesOf(p)) {
		c.effort.Spend(stepsPerExpression)
		current := typeOf(e)
		known = known.WithNullable(known.Nullable && current.Nullable)
		if current.Nullable && !known.Nullable && c.wouldFit(current.WithNullable(false), known) {
			known = current.WithNullable(false)
		}
		if !c.wouldFit(current, known) {
			if m := c.mutables[p.root()]; m != nil {
				c.noteCast(m, spanOf(e))
			}
			e = assume(e, known)
		}
	}
	return e
}

func assume(e ir.Expr, t *ir.Type) ir.Expr {
	return &ir.Cast{Node: ir.Node{Span: spanOf(e), Type: t}, Value: e}
}

// views returns an expression under each of the types that it is known to have, the most telling first.
func views(e ir.Expr) []ir.Expr {
	all := []ir.Expr{e}
	if typeOf(e).Platform {
		all = append(all, presumed(e))
	}
	for _, also := range typeOf(e).Also {
		all = append(all, &ir.Cast{Node: ir.Node{Span: spanOf(e), Type: also.WithNullable(typeOf(e).Nullable)}, Value: e, Checked: true})
	}
	for nullable := typeOf(e).Nullable; ; {
		cast, isCast := e.(*ir.Cast)
		if !isCast || cast.Checked {
			return all
		}
		e = cast.Value
		if t := typeOf(e); t.Nullable && !nullable {
			all = append(all, assume(e, t.WithNullable(false)))
		} else {
			all = append(all, e)
		}
	}
}

// unnarrowed strips the smart casts from an expression.
func unnarrowed(e ir.Expr) ir.Expr {
	for {
		cast, isCast := e.(*ir.Cast)
		if !isCast || cast.Checked {
			return e
		}
		e = cast.Value
	}
}

func (c *checker) implicationsOf(e ir.Expr) implications {
	e = unnarrowed(e)
	if p := c.placeRead(e); p != nil {
		return c.implied[p]
	}
	return c.implied[e]
}

// factsIfTyped returns what follows if an expression's value has a type.
func (c *checker) factsIfTyped(e ir.Expr, t *ir.Type) []fact {
	var facts []fact
	if t.Nullable && c.safeReads[e] != nil {
		return nil
	}
	if !t.Nullable {
		facts = slices.Clone(c.implicationsOf(e).ifNotNull)
	}
	for p := cmp.Or(c.placeRead(e), c.safeReads[e]); p != nil; p = c.standIns[p] {
		facts = append(facts, fact{p, t})
	}
	return facts
}

func (c *checker) factsIfNotNull(e ir.Expr) []fact {
	if !typeOf(e).Nullable {
		return nil
	}
	return c.factsIfTyped(e, typeOf(e).WithNullable(false))
}

// learnDeclared notes what a new variable's first value says about it and about other places.
func (c *checker) learnDeclared(p *place, value ir.Expr, decl *syntax.PropertyDecl) {
	if decl.Delegate != nil {
		return
	}
	if decl.Type == nil && unnarrowed(value) != value {
		c.learn(fact{p, typeOf(value)})
	}
	if !decl.Mutable {
		lasting := func(facts []fact) []fact {
			return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool { return c.mutables[f.place.root()] != nil })
		}
		implied := c.implicationsOf(value)
		c.implied[p] = implications{lasting(implied.ifTrue), lasting(implied.ifFalse), lasting(c.factsIfNotNull(value))}
	}
}

// declaredType is the type of a variable that is inferred from its first value.
func (c *checker) declaredType(value ir.Expr, mutable bool) *ir.Type {
	narrowest, written := typeOf(value), typeOf(unnarrowed(value))
	if mutable || !c.wouldFit(narrowest, written) {
		return written
	}
	return narrowest
}

// learnAssigned notes an assignment to a variable.
func (c *checker) learnAssigned(p *place, declared, value *ir.Type) {
	if m := c.mutables[p]; m != nil && !m.shared {
		if detached := c.frame.detached(m.frame); detached != nil {
			c.share(m, detached.fn.Span)
		}
	}
	narrower := value.Class != c.nothing.Class && !c.hasUnknowns(value) && !c.wouldFit(declared, value)
	if narrower || c.narrowed[p] || c.deferred[p] || c.mutables[p] == nil || c.mutables[p].watched {
		c.flow = c.flow.assign(p)
	}
	if narrower {
		c.learn(fact{p, value})
	}
}

// learnFromContract applies what Kotlin's contracts say about a few of the library's functions.
func (c *checker) learnFromContract(call *ir.Call) {
	if !call.Func.Library || len(call.Args) == 0 || call.Args[0] == nil {
		return
	}
	switch subject := call.Args[0]; call.Func.Name {
	case "require", "check", "assert", "assertInTest", "assertTrue":
		c.learn(c.implicationsOf(subject).ifTrue...)
	case "requireNotNull", "checkNotNull", "assertNotNull":
		c.learn(c.factsIfNotNull(subject)...)
	case "isNullOrEmpty", "isNullOrBlank":
		c.implied[call] = implications{ifFalse: c.factsIfNotNull(subject)}
	}
}

// runsOnce holds the library's functions that call their lambda exactly once.
var runsOnce = []string{"run", "let", "also", "apply", "with"}
