package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// handler is one handle expression in one context.
//
// A clause runs as a call from the place of the operation. One that only resumes, last of all, is just that. Any other
// makes the whole handle a repetition: resuming enters it again, and where the handle has already ended it is run once
// more from its start, which covers whatever was left of it.
type handler struct {
	node    *ir.Handle
	context *context
	library *region
	summary summary
	// began is when the handle was last reached in the ordinary way.
	began int
	// end is the scope that a clause's value goes to.
	end *scope
	// chosen is what picks among its stored continuations.
	chosen cell
}

// resumption is the continuations of one operation at one place. The handler is nil if the clause only resumes.
type resumption struct {
	handler        *handler
	answer, raised cell
	// began is when the clause last started.
	began int
}

// operation is one performance of an operation.
type operation struct {
	*ir.Perform
	site   any
	result *ir.Type
	args   []value
}

// reply is what comes back to the place of an operation: an answer, or an exception to throw there.
type reply struct {
	answer, raised value
	// disclosed is what the run receives only with the exception.
	disclosed taint
}

func (r reply) join(other reply) reply {
	return reply{r.answer.join(other.answer), r.raised.join(other.raised), r.disclosed.join(other.disclosed)}
}

func (a *analysis) handle(e *ir.Handle) value {
	h := kept(a.context, part{e, "handler"}, func() *handler { return &handler{node: e, context: a.context} })
	if h.summary.scope != nil {
		// A handler further out is running its body again from inside this one.
		return a.reenter(&h.summary, nil)
	}
	h.began, h.library, h.summary.settled.valid = min(a.tick(), a.floor), a.library, false
	return a.runHandler(h)
}

func (a *analysis) runHandler(h *handler) value {
	outer := a.position
	a.context = h.context
	a.delays = append(a.delays, delay{h.began, &h.summary.guards})
	v := a.activate(&h.summary, func() (v value) {
		h.end = a.enter()
		a.inFrame(frame{handler: h}, func() { v = a.runPart(h.node, h.node.Body, a.closure(h.node.Body), value{}) })
		if h.node.Shallow {
			a.grow(&h.summary.result, v)
		}
		if h.node.Return != nil && !a.dead {
			v = a.runPart(h.node, h.node.Return, a.closure(h.node.Return), v)
		}
		return a.land(v)
	})
	a.delays = a.delays[:len(a.delays)-1]
	a.position = outer
	return v
}

func (a *analysis) runPart(site any, fn *ir.Func, closure value, args ...value) value {
	return a.runIn(a.contextFor(callKey{site: site, fn: fn}, nil), closure, args)
}

func (a *analysis) perform(e *ir.Perform) value {
	named := a.eval(e.Handler).taint
	args := a.arguments(e, e.Op, value{}, nil, e.Args)
	if a.dead {
		return value{}
	}
	result := e.Op.Result
	if len(e.TypeArgs) == len(e.Op.TypeParams) && len(e.TypeArgs) > 0 {
		result = a.resolve(ir.Bind(e.Op.TypeParams, e.TypeArgs).Apply(result))
	}
	a.enter()
	a.guard(named)
	got := a.offer(operation{Perform: e, site: e, result: result, args: args})
	a.leave()
	received := a.received
	a.received = received.join(got.disclosed)
	a.throw(got.raised, named)
	a.received = received
	return got.answer.with(named)
}

// offer gives an operation to each handler that may be the one to take it, and to the host if none must.
func (a *analysis) offer(op operation) (got reply) {
	effect := op.Effect.Class
	if !a.handled[effect] {
		return a.callHost(op)
	}
	ways, taken := a.fork(), false
	for f := a.frame; f != nil && !taken; f = f.outer {
		if f.summary != nil {
			f.summary.performs = true
		}
		if f.summary != nil && f.summary.reentered {
			got = got.join(a.passOut(f.summary, op))
			ways.way(nil, func() value { return value{} })
		}
		if f.handler == nil || f.handler.node.Effect.Class != effect {
			continue
		}
		clauses := f.handler.node.Clauses
		if i := slices.IndexFunc(clauses, func(c *ir.Clause) bool { return c.Op == op.Op }); i >= 0 {
			ways.way(nil, func() value {
				got = got.join(a.runClause(f, clauses[i], op))
				return value{}
			})
			taken = op.Handler == nil && len(effect.TypeParams) == 0 && !a.masked[effect] && !f.handler.node.Shallow
		}
	}
	if !taken {
		ways.way(nil, func() value {
			got = got.join(a.callHost(op))
			return value{}
		})
	}
	ways.join(nil)
	return got
}

func (a *analysis) runClause(f *frame, clause *ir.Clause, op operation) reply {
	h, use := f.handler, a.useOfResume(clause)
	outer := a.position
	c := kept(a.context, part{op.site, [2]any{h, clause}}, func() *context { return &context{fn: clause.Func} })
	a.context = h.context
	closure := a.closure(clause.Func)
	a.context, a.frame = c, f.outer
	k := a.allocate(clause, continuation)
	if k.resumes == nil {
		k.resumes = new(resumption)
	}
	if k.resumes.began = a.tick(); use == resumesFreely {
		k.resumes.handler = h
		a.markReentered(&h.summary)
		a.note(&h.summary.guards, a.guardsSince(h.summary.start))
	}
	a.bind(clause.Resume, false, k.value())
	v := a.runIn(c, closure, op.args)
	a.position = outer
	switch use {
	case resumesLast:
		return reply{answer: a.read(&k.resumes.answer)}
	case resumesNever:
		a.jump(h.end, v)
		return reply{}
	}
	a.dead = false
	a.mayJump(h.end, v)
	a.guardUntil(h.end, deciding, a.read(&h.summary.guards).taint)
	a.guardUntil(h.end, choosing, a.read(&h.chosen).taint)
	a.receiveAnywhere()
	return reply{answer: a.read(&k.resumes.answer), raised: a.read(&k.resumes.raised)}
}

// resume continues with an answer or an exception. What chose the continuation chooses all that it holds.
func (a *analysis) resume(k *resumption, chosen taint, answer, raised value) value {
	h := k.handler
	if h == nil {
		a.grow(&k.answer, answer.with(a.guardsSince(k.began)))
		return value{}
	}
	cause := a.guardsSince(h.began).join(chosen).through(a.site, "it decides whether a handler resumes", "")
	a.grow(&k.answer, answer.with(cause))
	a.grow(&k.raised, raised.with(cause))
	a.note(&h.chosen, chosen)
	a.note(&h.summary.guards, cause)
	a.fail(a.read(&h.summary.guards).taint) // it may have been abandoned
	if h.summary.scope != nil {
		return a.reenter(&h.summary, cause)
	}
	if a.skip(&h.summary, a.script) {
		return a.read(&h.summary.result)
	}
	floor, library, before := a.floor, a.library, a.circumstancesIn(a.script)
	a.floor, a.library = min(floor, h.began), h.library
	v := a.runHandler(h)
	a.floor, a.library, h.summary.settled = floor, library, before
	return v
}

func (a *analysis) abandon(e *ir.Abandon) value {
	target, exception := a.eval(e.Resume), a.eval(e.Exception)
	a.fail(target.taint)
	if a.dead {
		return value{}
	}
	ways := a.fork()
	ways.way(nil, func() value { return value{} })
	for _, o := range target.objects {
		if o.kind == continuation {
			ways.way(target.taint, func() value { return a.resume(o.resumes, target.taint, value{}, exception) })
		}
	}
	return ways.join(target.taint)
}
