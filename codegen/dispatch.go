package codegen

import (
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// operationDispatcher is the function that hands an operation to the clause of a given handler.
// It saves no frame: whatever it calls is the last thing that it does.
func (g *generator) operationDispatcher(e *effect, operation *ir.Func) *low.Func {
	return g.openSet(openSetKey{[2]any{e, operation}, ""}, func() *openSet {
		fn := g.operationFunc("perform", operation, e.types())
		args := valuesOf(paramsOf(fn))
		installed := &low.Var{Name: "handler", Type: handlerRep, Owner: fn}
		fn.Params = append([]*low.Var{installed}, fn.Params...)
		return &openSet{fn: fn, size: func() int { return len(e.handlers) }, build: func(b *builder) low.Expr {
			return (&dispatch{builder: b, effect: e, operation: operation, args: args}).from(installed)
		}}
	})
}

// dispatch is the body of an operation's dispatcher.
type dispatch struct {
	*builder
	effect    *effect
	operation *ir.Func
	args      []low.Expr
}

func (d *dispatch) from(nearest *low.Var) low.Expr {
	var forwarders, others []*handler
	for _, h := range d.effect.handlers {
		if c := h.clauses[d.operation]; c != nil && len(c.forwards) > 0 {
			forwarders = append(forwarders, h)
		} else {
			others = append(others, h)
		}
	}
	if len(forwarders) > 0 {
		d.forward(nearest, forwarders)
	}
	d.eachHandler(nearest, others, func(h *handler, env low.Expr) {
		if c := h.clauses[d.operation]; c != nil {
			d.leave(d.enterClause(c, nearest, env, func() {}))
		} else {
			d.leave(d.again(d.get(handlerRep, "$.Next()", nearest)))
		}
	})
	if d.operation.Owner.Host {
		return d.callHost(0, d.operation, d.args)
	}
	return d.raise(0, "guest.Raise(guest.IllegalStateFault, $)", goText("no handler for "+qualified(d.operation)))
}

func (d *dispatch) again(installed low.Expr) low.Expr {
	return d.callUnchecked(d.fn, append([]low.Expr{installed}, d.args...)...)
}

// eachHandler emits the code for whichever of some handle expressions an installed handler comes from.
func (d *dispatch) eachHandler(installed low.Expr, handlers []*handler, found func(h *handler, env low.Expr)) {
	prompt := d.compute(low.AnyRep, "$.Prompt()", installed)
	for _, h := range handlers {
		env, ok := d.pair(envRep(h.env), "$.("+envRep(h.env).Go+")", prompt)
		d.when(ok, func() { found(h, env) })
	}
}

// forward loops over the handlers that pass the operation on. Only the last of them has anything left to do: what
// the next handler throws at the operation, it throws in that one's clause.
func (d *dispatch) forward(nearest *low.Var, forwarders []*handler) {
	installed, last := d.variable("installed", handlerRep, nearest), d.variable("last", handlerRep, null(handlerRep))
	d.block("done", func(done *target) {
		d.forever(func() {
			d.block("next", func(next *target) {
				d.eachHandler(installed, forwarders, func(h *handler, env low.Expr) {
					d.leave(d.enterClause(h.clauses[d.operation], installed, env, func() {
						d.when(d.get(low.BoolRep, "guest.Forwarded()"), func() {
							d.assign(last, installed)
							d.assign(installed, d.compute(handlerRep, "$.Next()", installed))
							d.jump(next, unit)
						})
					}))
				})
				d.jump(done, unit)
			})
		})
	})
	d.when(d.not(d.isNil(last)), func() {
		place := d.get(placeRep, "$.Enter()", last)
		result := d.again(installed)
		d.do("$.Leave($)", last, place)
		d.leave(result)
	})
}

// enterClause hands the operation to a clause. If that runs in place, returned emits what follows the call.
func (d *dispatch) enterClause(c *clause, installed, env low.Expr, returned func()) low.Expr {
	args := d.args[:len(d.operation.Params)]
	if !c.inPlace {
		for i, arg := range args {
			d.do("guest.SetOperand($, $)", integer(i), d.coerce(arg, low.ValueRep))
		}
		d.fn.Captures.Effects |= c.handler.effect.bit()
		d.emit(&low.Stmt{Kind: low.Do, Text: "$.Capture(" + c.fn.Name + ")", Args: []low.Expr{installed}, Func: c.fn})
		return d.propagate(0)
	}
	d.fn.Captures.Include(&c.fn.Captures)
	var place low.Expr
	if c.looksForHandlers {
		place = d.get(placeRep, "$.Enter()", installed)
	}
	result := d.callUnchecked(c.fn, append([]low.Expr{env}, args...)...)
	if place != nil {
		d.do("guest.Restore($)", place)
	}
	returned()
	d.do("$.Settle()", installed)
	return result
}
