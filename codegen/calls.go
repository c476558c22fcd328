package codegen

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// argument is a value, or a lambda that has not been made into one. With neither, the parameter takes its default.
type argument struct {
	value  low.Expr
	lambda *lambda
	// mayBeAbsent is set on a decoded Value that asks for the default if it has the absent tag.
	mayBeAbsent bool
}

// application is a call whose arguments have been evaluated.
type application struct {
	fn       *ir.Func
	typeArgs []*ir.Type
	args     []argument
	direct   bool
	// inline is set if some of the arguments may be lambdas that must be expanded.
	inline bool
	span   diag.Span
}

// returnOf and againOf name, in a scope, where a function's returns and self tail calls go.
type (
	returnOf struct{ fn *ir.Func }
	againOf  struct{ fn *ir.Func }
)

// selfLoop is the loop that stands for a function's self tail calls.
type selfLoop struct {
	next   *target
	params []*low.Var
}

func given(values ...low.Expr) []argument {
	args := make([]argument, len(values))
	for i, value := range values {
		args[i].value = value
	}
	return args
}

func valuesOf(args []argument) []low.Expr {
	values := make([]low.Expr, len(args))
	for i, arg := range args {
		values[i] = arg.value
	}
	return values
}

// arguments evaluates a list in order. Lambdas for the parameters of inline, which may be nil, are left as they are.
func (b *builder) arguments(list []ir.Expr, inline *ir.Func) []argument {
	lastToAct := -1
	for i, e := range list {
		if _, isConst := e.(*ir.Const); !isConst && varOf(e) == nil {
			lastToAct = i
		}
	}
	args := make([]argument, len(list))
	for i, e := range list {
		if e == nil {
			continue
		}
		if inline != nil && inline.Params[i].Type.IsFunction() && !inline.Params[i].NoInline {
			if args[i].lambda = b.inlineLambda(e, inline, i); args[i].lambda != nil {
				continue
			}
		}
		if args[i].value = b.expr(e); i < lastToAct {
			args[i].value = b.stable(args[i].value)
		}
	}
	return args
}

func (b *builder) call(e *ir.Call) low.Expr {
	if e.Func.Library {
		if result := b.shortcut(e); result != nil {
			return result
		}
	}
	var inline *ir.Func
	if e.Func.Inline && e.Func.Body != nil && b.scope.expansions(e.Func) == 0 && (!b.isThrifty() || !b.canCall(e)) {
		inline = e.Func
	}
	app := &application{fn: e.Func, typeArgs: b.applyAll(e.TypeArgs), direct: e.Direct, span: e.Span, inline: inline != nil}
	app.args = b.arguments(e.Args, inline)
	if loop, ok := b.scope.lookup(againOf{e.Func}).(*selfLoop); ok && b.tailsOf(e.Func).calls[e] {
		b.fillDefaults(app)
		return b.repeat(loop, app.args)
	}
	return b.applyFunc(app)
}

func (b *builder) repeat(loop *selfLoop, args []argument) low.Expr {
	for i, arg := range args {
		b.assign(loop.params[i], arg.value)
	}
	return b.jump(loop.next, unit)
}

// applyFunc chooses how to make a call.
func (b *builder) applyFunc(app *application) low.Expr {
	b.fillDefaults(app)
	if b.dead {
		return unit
	}
	if app.fn.Virtual && !app.direct && app.fn.Annotations["Intrinsic"] == nil && !b.resolveMethod(app) {
		b.escapeStaticHandlers(app.fn)
		dispatcher := b.methodDispatcher(app)
		return b.callFunc(b.site(app.span), dispatcher, valuesOf(app.args)...)
	}
	if sequence := b.makePipeline(app); sequence != nil {
		return sequence
	}
	switch fn := app.fn; {
	case fn.Body == nil:
		return b.external(app)
	case app.inline || b.shouldExpand(fn) || b.exposesPipeline(app):
		return b.in(b.calleeScope(app), func() low.Expr { return b.body(fn, app.args, b.rep(fn.Result)) })
	}
	b.escapeStaticHandlers(app.fn)
	if local, isLocal := b.scope.lookup(app.fn).(*lambda); isLocal {
		return b.callFunc(b.site(app.span), b.lifted(local, app.typeArgs), valuesOf(app.args)...)
	}
	return b.callFunc(b.site(app.span), b.instance(app.fn, app.typeArgs), valuesOf(app.args)...)
}

// isThrifty reports whether the program has grown so long that code which runs once should call rather than expand.
func (b *builder) isThrifty() bool {
	const lavishStatements = 1500
	return b.cold && b.static == nil && b.statements > lavishStatements
}

// canCall reports whether a call of an inline function would mean the same with its lambdas made into values.
func (b *builder) canCall(e *ir.Call) bool {
	mentionsResume := func(e ir.Expr) bool { return b.resumptionOf(e) != nil }
	return !slices.ContainsFunc(e.Args, func(arg ir.Expr) bool {
		_, written := arg.(*ir.Lambda)
		return written && (ir.JumpsOut(arg) || contains(arg, mentionsResume)) || arg != nil && b.pendingLambda(arg) != nil
	})
}

func (b *builder) shouldExpand(fn *ir.Func) bool {
	depth := b.scope.expansions(fn)
	switch {
	case b.isThrifty(), b.scope.depth >= maxExpansionDepth:
		return false
	case fn.Inline:
		return depth == 0
	case b.options.Plain:
		return false
	case depth > 0:
		return depth == 1 && b.scope.function == fn && b.scope.caller == nil && b.size < splitSize &&
			b.facts.size(fn) <= recursiveSize && b.static == nil
	case b.static != nil && b.size < handlerSize && b.facts.size(fn) <= handlerSize && b.static.mayBeUsedBy(b, fn):
		return true
	case b.cold:
		return b.facts.size(fn) <= tinySize
	}
	return b.facts.size(fn) <= smallSize
}

// calleeScope is the scope in which a called function's own code is lowered at the call.
func (b *builder) calleeScope(app *application) *scope {
	b.out.Effort.Spend(b.scope.depth)
	s := &scope{function: app.fn, caller: b.scope, depth: b.scope.depth + 1, inlinedAt: b.site(app.span), library: app.fn.Library}
	s.types = ir.Bind(app.fn.TypeParams, app.typeArgs)
	if local, isLocal := b.scope.lookup(app.fn).(*lambda); isLocal {
		s.parent, s.library = local.scope, local.scope.library
		s.types = extended(local.scope.types, s.types)
	}
	return s
}

func extended(outer, inner ir.Substitution) ir.Substitution {
	all := ir.Substitution{}
	maps.Copy(all, outer)
	maps.Copy(all, inner)
	return all
}

// fillDefaults evaluates, at the call, the defaults of the parameters that were left out.
func (b *builder) fillDefaults(app *application) {
	complete := true
	for _, arg := range app.args {
		complete = complete && !arg.mayBeAbsent && (arg.value != nil || arg.lambda != nil)
	}
	if complete || b.dead {
		return
	}
	fn := declaringDefaults(app.fn)
	s := b.calleeScope(app)
	s.function = nil
	if s.expansions(nil) > maxDefaultDepth {
		reject(app.span, "the default arguments of `"+fn.Name+"` depend on themselves", "pass this argument explicitly")
	}
	b.in(s, func() low.Expr {
		for i, param := range fn.Params {
			app.args[i] = b.withDefault(app.args[i], fn, i)
			b.bindArgument(param, app.args[i])
		}
		return unit
	})
}

const maxDefaultDepth = 32

func (b *builder) withDefault(arg argument, fn *ir.Func, i int) argument {
	param := fn.Params[i]
	switch {
	case arg.mayBeAbsent:
		_, absent := b.pair(low.PlumbingRep("guest.AbsentTag"), "$.Ref.(guest.AbsentTag)", arg.value)
		return argument{value: b.choose(b.rep(param.Type), absent,
			func() low.Expr { return b.expr(param.Default) },
			func() low.Expr { return arg.value })}
	case arg.value != nil:
		return argument{value: b.stable(arg.value)}
	case arg.lambda != nil:
		return arg
	}
	return argument{value: b.stable(b.expr(param.Default))}
}

// declaringDefaults finds the declaration, among a method and those that it overrides, that has the defaults.
func declaringDefaults(fn *ir.Func) *ir.Func {
	for _, param := range fn.Params {
		if param.Default != nil {
			return fn
		}
	}
	for _, overridden := range fn.Overrides {
		if found := declaringDefaults(overridden); found != nil {
			return found
		}
	}
	return nil
}

func (b *builder) bindArgument(param *ir.Var, arg argument) {
	if arg.lambda != nil {
		b.scope.bind(param, arg.lambda)
	} else {
		b.bindValue(param, arg.value)
	}
}

// body lowers a function's body, in the scope that has been made for it.
func (b *builder) body(fn *ir.Func, args []argument, result low.Rep) low.Expr {
	run := func(args []argument) low.Expr {
		for i, param := range fn.Params {
			b.bindArgument(param, args[i])
		}
		value := b.expr(fn.Body)
		if isUnit(fn.Result) {
			return unit
		}
		return value
	}
	return b.labelled("returned", result, func(returned *target) low.Expr {
		b.scope.bind(returnOf{fn}, returned)
		if !b.tailsOf(fn).loops {
			return run(args)
		}
		loop := &selfLoop{}
		current := make([]argument, len(args))
		for i, param := range fn.Params {
			loop.params = append(loop.params, b.variable(param.Name, b.rep(param.Type), args[i].value))
			current[i].value = valueOf(loop.params[i])
		}
		b.scope.bind(againOf{fn}, loop)
		b.forever(func() {
			b.block("again", func(next *target) {
				loop.next = next
				b.jump(returned, run(current))
			})
		})
		return unit
	})
}

type instanceKey struct {
	fn    *ir.Func
	types string
}

// specialise keeps as much of a function's type arguments as its code depends on, and names the result.
func (g *generator) specialise(fn *ir.Func, typeArgs []*ir.Type) (ir.Substitution, string) {
	types := ir.Substitution{}
	var key strings.Builder
	for i, t := range typeArgs {
		number := !t.Nullable && (t.Class == g.source.Builtins.Int || t.Class == g.source.Builtins.Double)
		if t.Param != fn.TypeParams[i] && (number || g.needsExactTypes(fn)) {
			types[fn.TypeParams[i]] = t
			key.WriteString(g.typeKey(t, fn.Span))
		}
		key.WriteByte(',')
	}
	return types, key.String()
}

// instance is the Go function for a declared function at some type arguments.
func (g *generator) instance(fn *ir.Func, typeArgs []*ir.Type) *low.Func {
	types, name := g.specialise(fn, typeArgs)
	key := instanceKey{fn, name}
	if g.instances[key] == nil {
		if len(g.instances) >= maxInstances {
			reject(fn.Span, "this script needs more than "+strconv.Itoa(maxInstances)+" specialised functions",
				"`"+fn.Name+"` may be calling itself with ever new type arguments")
		}
		out := g.signature(fn, types)
		g.instances[key], out.Span = out, fn.Span
		s := &scope{function: fn, types: types, library: fn.Library}
		g.queue = append(g.queue, func() { g.defineAs(out, fn, s) })
	}
	return g.instances[key]
}

func (g *generator) signature(fn *ir.Func, types ir.Substitution) *low.Func {
	name := fn.Name
	if fn.Owner != nil {
		name = fn.Owner.Name + strings.ToUpper(name[:min(len(name), 1)]) + name[min(len(name), 1):]
	}
	out := newFunc(g.out.Name(name), g.repOf(types.Apply(fn.Result)))
	if !fn.Library {
		out.Line = lineOf(fn.Span)
	}
	for _, param := range fn.Params {
		addParam(out, param.Name, stored(g.repOf(types.Apply(param.Type))))
	}
	return out
}

// defineAs lowers a function whose Go parameters match its own.
func (g *generator) defineAs(out *low.Func, fn *ir.Func, s *scope) {
	g.define(out, s, func(b *builder) low.Expr {
		b.cold = g.runsOnce(fn)
		return b.body(fn, paramsOf(out), b.rep(fn.Result))
	})
}

func paramsOf(fn *low.Func) []argument {
	args := make([]argument, len(fn.Params))
	for i, param := range fn.Params {
		args[i].value = param
	}
	return args
}

func (g *generator) runsOnce(fn *ir.Func) bool {
	for _, entry := range g.source.Entries {
		if fn == entry.Setup || fn == entry.Func {
			return true
		}
	}
	return g.readiness[fn] != ""
}
