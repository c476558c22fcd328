package labels

import "github.com/effc/effc/typecheck/ir"

// catcher is a try in progress, or a task, which takes every exception.
type catcher struct {
	scope *scope
	// classes holds the class of each catch. Nil takes all.
	classes  []*ir.Class
	caught   []value
	received taint
}

// watched reports whether anything could notice an exception. One that ends the run labels nothing.
func (a *analysis) watched() bool { return a.catchers > 0 || len(a.cleanups) > 0 }

// fail notes that the runtime may throw here, depending on the cause.
func (a *analysis) fail(cause taint) {
	if a.watched() {
		if a.anyFault == nil {
			a.anyFault = a.newObject(fault)
		}
		a.throw(a.anyFault.value(), cause)
	}
}

// throw notes that an exception may be thrown here. It does not end the way.
func (a *analysis) throw(exception value, cause taint) {
	if a.dead || len(exception.objects) == 0 || !a.watched() {
		return
	}
	exception = exception.with(cause)
	exception.taint = exception.taint.through(a.site, "it decides whether an exception is thrown", "")
	var farthest *scope
	for f := a.frame; f != nil && len(exception.objects) > 0; f = f.outer {
		switch {
		case f.catcher != nil:
			if a.offerException(f.catcher, &exception) {
				farthest = f.catcher.scope
			}
		case f.overlaps:
			a.reschedule(exception.taint)
		case f.summary != nil && (f.summary.reentered || f.summary.caught):
			a.grow(&f.summary.thrown, exception.with(a.guardsSince(f.summary.start)))
			if f.summary.caught {
				farthest = f.summary.scope
			}
		}
	}
	// A finally sees what was skipped, even if the exception then ends the run.
	if len(exception.objects) > 0 && len(a.cleanups) > 0 && (farthest == nil || a.cleanups[0].depth < farthest.depth) {
		farthest = a.cleanups[0]
	}
	if farthest != nil {
		a.mayLeave(farthest, exception.taint)
	}
}

// offerException gives each catch what it may take, and leaves in the exception what may go further.
func (a *analysis) offerException(c *catcher, exception *value) (taken bool) {
	for i, class := range c.classes {
		may := exception.only(func(o *object) bool { return a.mayCatch(class, o) })
		if len(may.objects) > 0 {
			taken, c.received = true, c.received.join(a.received)
			c.caught[i] = c.caught[i].join(may.with(a.guardsSince(c.scope.start)))
			*exception = exception.only(func(o *object) bool { return !a.mustCatch(class, o) })
		}
	}
	return taken
}

func (a *analysis) mayCatch(class *ir.Class, o *object) bool {
	switch {
	case class == nil:
		return true
	case o.kind == instance:
		return a.descends(o.class, class)
	case o.kind == fault:
		return class.Library && class.Name != "HostError" && class.Name != "Denied"
	}
	return class.Library
}

func (a *analysis) mustCatch(class *ir.Class, o *object) bool {
	return class == nil || class == a.builtins.Throwable || o.kind == instance && a.descends(o.class, class)
}

// catching runs a body with a catcher around it, in the innermost scope.
func (a *analysis) catching(classes []*ir.Class, body func()) *catcher {
	c := &catcher{scope: a.scope, classes: classes, caught: make([]value, len(classes))}
	a.catchers++
	a.inFrame(frame{catcher: c}, body)
	a.catchers--
	return c
}

func (a *analysis) try(e *ir.Try) value {
	if e.Finally == nil {
		return a.tryCatch(e)
	}
	a.cleanups = append(a.cleanups, a.enter())
	v := a.tryCatch(e)
	a.cleanups = a.cleanups[:len(a.cleanups)-1]
	a.leave()

	// The block runs on every way out, and those that jump have already told their targets what they had received.
	dead, received, receipts := a.dead, a.received, a.receipts
	a.dead, a.received = false, a.everReceived.held.taint
	a.enter()
	a.eval(e.Finally)
	a.leave()
	if a.receipts != receipts {
		a.receiveAnywhere()
	}
	a.dead, a.received = a.dead || dead, received
	return v
}

func (a *analysis) tryCatch(e *ir.Try) value {
	classes := make([]*ir.Class, len(e.Catches))
	for i, clause := range e.Catches {
		if classes[i] = clause.Var.Type.Class; classes[i] == nil {
			a.giveUp("it catches a type parameter")
		}
	}
	a.enter()
	ways := a.fork()
	c := a.catching(classes, func() { ways.way(nil, func() value { return a.eval(e.Body) }) })
	ways.before = c.received
	for i, clause := range e.Catches {
		if caught := c.caught[i]; len(caught.objects) > 0 {
			ways.way(caught.taint, func() value {
				a.declare(clause.Var, caught)
				v := a.eval(clause.Body)
				return v.with(caught.taint)
			})
		}
	}
	return ways.join(a.leave())
}
