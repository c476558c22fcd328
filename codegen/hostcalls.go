package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// forHost gives the script's line and, for a generic operation, the shapes of its type argument and of its result.
func (b *builder) forHost(app *application, site int) []low.Expr {
	args := []low.Expr{integer(b.lineAt(site))}
	if len(app.typeArgs) > 0 {
		result := ir.Bind(app.fn.TypeParams, app.typeArgs).Apply(app.fn.Result)
		args = append(args, integer(b.shapeOf(app.typeArgs[0], app.span)), integer(b.shapeOf(result, app.span)))
	}
	return args
}

// callHost performs an operation that no handler in the script has taken.
func (b *builder) callHost(site int, operation *ir.Func, args []low.Expr) low.Expr {
	name := qualified(operation)
	switch {
	case !slices.Contains(b.manifest.Effects, name):
		// The rows say that this cannot be reached, and the verifier would refuse the call.
		return b.raise(site, "guest.Raise(guest.DeniedFault, $)", goText(name+" is not in the script's manifest"))
	case name == effects.ConsoleWrite:
		b.do("guest.Write($)", b.coerce(args[0], low.StringRep))
		return unit
	}
	key := instanceKey{operation, "host"}
	if b.instances[key] == nil {
		fn := b.operationFunc("host", operation, nil)
		b.instances[key] = fn
		b.define(fn, &scope{library: true}, func(b *builder) low.Expr { return b.submit(operation, valuesOf(paramsOf(fn))) })
	}
	return b.callFunc(site, b.instances[key], args...)
}

func (b *builder) submit(operation *ir.Func, args []low.Expr) low.Expr {
	args, extra := args[:len(operation.Params)], args[len(operation.Params):]
	if b.options.Trace {
		b.note(operation, args, "the host")
	}
	for i, param := range operation.Params {
		add := "guest.Arg($, $)"
		if operation.Owner.Sparse && param.Default != nil {
			add = "guest.OptionalArg($, $)"
		}
		b.attempt(0, low.VoidRep, add, goText(param.Name), b.coerce(args[i], low.ValueRep))
	}
	var shape low.Expr
	if len(operation.TypeParams) == 0 {
		shape = integer(b.shapeOf(operation.Result, operation.Span))
	} else {
		b.attempt(0, low.VoidRep, "guest.Arg($, guest.Ref(guest.SchemaOf($)))", goText(effects.SchemaParam), extra[1])
		shape = extra[2]
	}
	id := b.attempt(0, low.IntRep, "guest.Submit($, int($))", goText(qualified(operation)), extra[0])
	b.park(id, func() { b.do("guest.Park($)", id) })
	return b.attempt(0, low.ValueRep, "guest.Await($, int($))", id, shape)
}

// park suspends the task that is running, if there is one, and reports whether there was.
func (b *builder) park(awaited low.Expr, before func()) low.Expr {
	if b.suspension == nil {
		return boolean(false)
	}
	suspension := b.effectOf(&ir.Type{Class: b.suspension}, b.suspension.Span)
	task := b.get(handlerRep, "guest.Lookup($)", integer(suspension.slot))
	inTask := b.not(b.isNil(task))
	b.when(inTask, func() {
		before()
		b.callFunc(0, b.operationDispatcher(suspension, b.suspension.Methods[0]), task, awaited)
	})
	return inTask
}
