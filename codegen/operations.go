package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

var handlerRep = low.PlumbingRep("*guest.Handler")

// effectTable holds the effect instances that have a slot in the evidence.
type effectTable struct {
	effects map[string]*effect
	// handlers holds every handle expression that is installed at run time.
	handlers []*handler
	// keepsHistory is set once a finally block or a discard has been lowered.
	keepsHistory bool
}

func newEffectTable() effectTable { return effectTable{effects: map[string]*effect{}} }

// effect is an effect instance.
type effect struct {
	instance *ir.Type
	slot     int
	handlers []*handler
}

func (b *builder) effectOf(t *ir.Type, at diag.Span) *effect {
	instance := b.apply(t)
	if f := b.scope.function; f != nil && f.Owner != nil && mentions(instance, f.Owner.TypeParams) {
		reject(at, "`"+instance.String()+"` depends on a type parameter of `"+f.Owner.Name+"`, which is not known in an overridden method",
			"move this code to an extension function, or to a method that overrides nothing")
	}
	key := b.typeKey(instance, at)
	if b.effects[key] == nil {
		b.effects[key] = &effect{instance: instance, slot: len(b.effects)}
	}
	return b.effects[key]
}

func mentions(t *ir.Type, params []*ir.TypeParam) bool {
	return slices.Contains(params, t.Param) || slices.ContainsFunc(t.Args, func(arg *ir.Type) bool { return mentions(arg, params) })
}

func (e *effect) bit() low.Effects { return low.EffectBit(e.slot) }

// types gives the effect's type parameters their arguments. An operation's own are erased.
func (e *effect) types() ir.Substitution {
	return ir.Bind(e.instance.Class.TypeParams, e.instance.Args)
}

func (b *builder) perform(e *ir.Perform) low.Expr {
	named := b.stable(b.expr(e.Handler))
	app := &application{fn: e.Op, typeArgs: b.applyAll(e.TypeArgs), args: b.arguments(e.Args, nil), span: e.Span}
	b.fillDefaults(app)
	if b.dead {
		return unit
	}
	site := b.site(e.Span)
	class := e.Effect.Class
	args := valuesOf(app.args)
	if class.Host {
		args = append(args, b.forHost(app, site)...)
	}
	if class.Host && !b.handledClasses[class] {
		return b.callHost(site, e.Op, args)
	}
	target := b.effectOf(e.Effect, e.Span)
	if e.Handler == nil {
		if result, found := b.performStatically(target, e, app.args); found {
			return result
		}
	}
	dispatcher := b.operationDispatcher(target, e.Op)
	if e.Handler == nil {
		nearest := b.get(handlerRep, "guest.Lookup($)", integer(target.slot))
		return b.callFunc(site, dispatcher, append([]low.Expr{nearest}, args...)...)
	}
	found := b.attempt(site, handlerRep, "guest.Find($)", b.reference(named))
	call := b.callStmt(site, dispatcher, append([]low.Expr{found}, args...)...)
	// It may pass by nearer handlers of the same effect, as if they were masked.
	call.Captures = &low.Flow{}
	call.Captures.IncludeUnder(&dispatcher.Captures, 0, target.bit())
	return b.result(dispatcher.Result, call)
}

// operationFunc declares a function with an operation's parameters. A host's operation also takes what forHost gives.
func (g *generator) operationFunc(prefix string, operation *ir.Func, types ir.Substitution) *low.Func {
	fn := g.signature(operation, types)
	fn.Name, fn.Line = prefix+fn.Name, 0
	if operation.Owner.Host {
		addParam(fn, "line", low.IntRep)
		if len(operation.TypeParams) > 0 {
			addParam(fn, "asked", low.IntRep)
			addParam(fn, "shape", low.IntRep)
		}
	}
	return fn
}

func qualified(operation *ir.Func) string { return operation.Owner.Name + "." + operation.Name }

// note reports an operation for effc run --trace.
func (b *builder) note(operation *ir.Func, args []low.Expr, taker string) {
	parts := []low.Expr{text(qualified(operation) + "(")}
	for i, arg := range args {
		if i > 0 {
			parts = append(parts, text(", "))
		}
		parts = append(parts, b.stringOf(0, arg))
	}
	b.do("guest.Note($)", b.join(0, append(parts, text(") → "+taker))...))
}

var placeRep = low.PlumbingRep("guest.Place")

func (b *builder) mask(e *ir.Mask) low.Expr {
	b.escapeStaticHandlers(&ir.Func{Body: e})
	masked := b.effectOf(e.Effect, e.Span)
	body := b.nested("masked", low.ValueRep, func(inner *builder) low.Expr {
		return inner.expandLambda(e.Body, b.scope.child(), nil)
	})
	captures := &low.Flow{}
	captures.IncludeUnder(&body.Captures, 0, masked.bit())
	slot := integer(masked.slot)
	outer := b.get(placeRep, "guest.Mask($)", slot)
	args := []low.Expr{slot, outer, b.callUnchecked(body)}
	return b.resuming(0, e.Type, captures, "guest.Unmask($, $, $)", args...)
}

// resuming calls a function of the runtime that runs script code, and so may end in a capture.
func (b *builder) resuming(site int, result *ir.Type, captures *low.Flow, template string, args ...low.Expr) low.Expr {
	return b.result(low.ValueRep, &low.Stmt{
		Kind: low.Do, Text: template, Args: args, Checked: true, Site: site, Captures: captures,
		GivesUnit: isUnit(b.apply(result)),
	})
}
