package labels

import "github.com/effc/effc/typecheck/ir"

// repetition is code that may run many times: a loop, a recursive function, or what a handler resumes.
type repetition struct {
	// turn marks the values that may differ from one turn to the next.
	turn   taint
	start  int
	active bool
}

// repeat runs a body, in the innermost scope, until another pass could add nothing. It leaves the run as the last
// pass did.
func (a *analysis) repeat(site any, body func(turn taint)) {
	r := kept(a.context, part{site, "turns"}, func() *repetition { return new(repetition) })
	a.repeatAs(r, body)
}

func (a *analysis) repeatAs(r *repetition, body func(turn taint)) {
	a.begin(r)
	stale, received, outermost := a.stale, a.received, a.pass == 0
	for settled := false; !settled; {
		a.guard(r.turn)
		start, guards := a.tick(), a.guardsSince(r.start)
		a.dead, a.received, a.stale = false, received, 0
		if outermost {
			a.pass = start
		}
		body(r.turn)
		stale = max(stale, a.stale)
		// Cells that grew too late are left to the next pass of the outermost repetition.
		settled = (!outermost || a.stale < start) && guards.covers(a.guardsSince(r.start))
		if !a.dead && !received.covers(a.received) {
			settled, received = false, received.join(a.received)
		}
	}
	if a.stale, r.active = stale, false; outermost {
		a.pass = 0
	}
	if a.repetitions = a.repetitions[:len(a.repetitions)-1]; len(a.repetitions) == 0 {
		r.turn[0].outermost.over = true
	}
}

func (a *analysis) begin(r *repetition) {
	if r.turn == nil || r.turn[0].lapsed() {
		outermost := new(epoch)
		if len(a.repetitions) > 0 {
			outermost = a.repetitions[0].turn[0].outermost
		}
		r.turn = taint{{origin: &origin{id: a.tick(), turns: r, outermost: outermost}}}
		if outermost.root == nil {
			outermost.root = r.turn
		}
	}
	r.start, r.active = a.tick(), true
	a.repetitions = append(a.repetitions, r)
}

// anyTimes runs a body that may run no times or many, and then goes on.
func (a *analysis) anyTimes(site any, body func(turn taint)) {
	s := a.enter()
	a.repeat(site, func(turn taint) {
		s.received, s.reached = s.received.join(a.received), true
		body(turn)
	})
	a.land(value{})
}

func (a *analysis) block(e *ir.Block) (v value) {
	if e.Label != nil {
		a.context.target(e.Label, a.enter())
	}
	for _, inner := range e.Exprs {
		v = a.eval(inner)
	}
	if e.Label != nil {
		return a.land(v)
	}
	return v
}

func (a *analysis) branch(e *ir.If) value {
	decision := a.eval(e.Cond).taint.through(a.site, "it decides a branch", "")
	if a.dead {
		return value{}
	}
	ways := a.fork()
	ways.way(decision, func() value { return a.eval(e.Then) })
	ways.way(decision, func() value { return a.eval(e.Else) })
	return ways.join(decision)
}

func (a *analysis) loop(e *ir.Loop) value {
	a.context.target(e.Label, a.enter())
	a.repeat(e, func(taint) { a.eval(e.Body) })
	a.dead = true
	return a.land(value{})
}

func (a *analysis) forEach(e *ir.For) value {
	over := a.eval(e.Over)
	if a.dead {
		return value{}
	}
	s := a.enter()
	a.context.target(e.Label, s)
	var iterator value
	scripted := over.only(func(o *object) bool { return o.kind == instance })
	iterates := e.Fallback != nil && len(scripted.objects) > 0
	if iterates {
		s.received, s.reached = a.received, true
		a.guard(over.taint)
		a.declare(e.Fallback.Source, scripted)
		iterator = a.eval(e.Fallback.Start)
		a.declare(e.Fallback.Iterator, iterator)
	}
	a.repeat(e, func(turn taint) {
		length := a.shapeOf(over)
		a.fail(length) // the collection may have been changed
		element := a.itemsOf(over)
		if iterates {
			length = length.join(a.eval(e.Fallback.HasNext).taint)
			a.dead = false
		}
		s.received, s.reached = s.received.join(a.received), true
		a.guard(length.through(a.site, "it decides how often a loop runs", ""))
		if iterates {
			element = element.join(a.eval(e.Fallback.Next))
			a.dead = false
		}
		a.declare(e.Var, element.with(turn))
		a.eval(e.Body)
	})
	a.land(value{})
	return value{}
}

// leaveTo is a break or a return. The key is a label or a function.
func (a *analysis) leaveTo(key any, result ir.Expr) value {
	v := a.eval(result)
	if a.dead {
		return value{}
	}
	found := false
	a.around(a.context, nil, func(c *context, _ taint) bool {
		target := c.targets[key]
		if target != nil && a.isOpen(target) {
			found = true
			a.mayJump(target, v)
		}
		return target != nil
	})
	if !found {
		a.giveUp("a jump leaves code that is no longer running")
	}
	a.dead = true
	return value{}
}

func (a *analysis) isOpen(target *scope) bool {
	s := a.scope
	for s.depth > target.depth {
		s = s.outer
	}
	return s == target
}
