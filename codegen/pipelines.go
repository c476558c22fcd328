package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// A Sequence whose making has been seen can be looped over without its steps: the loop of its source holds each stage
// and then the loop's own body. All runs in the order that it would have, since a sequence hands on one element at a
// time too, and the stages keep their counts in variables, of which each resumption has its own. The Sequence is made
// all the same, by calls that are dropped if nothing else uses it.

// pipeline emits a loop that hands each element of a sequence to a sink.
type pipeline func(b *builder, site int, each sink)

// sink emits what is done with one element.
type sink func(b *builder, element low.Expr)

const (
	// stageSize is the size up to which a stage's lambda is expanded, rather than called.
	stageSize = 120
	// fusedStatements is the size of program past which nothing is fused, since each lambda is then lowered twice.
	fusedStatements = 20_000
)

func (b *builder) mayFuse() bool {
	return !b.options.Plain && !b.options.Trace && !b.isThrifty() && b.statements < fusedStatements
}

// mayResumeTwice reports whether the script has a handler besides the library's, which resume once at most.
func (f *facts) mayResumeTwice() bool {
	for class := range f.handledClasses {
		if !class.Library || class.Name != "Generator" && class != f.suspension {
			return true
		}
	}
	return false
}

// pipelineOf is the pipeline that a value is known to be, or nil.
func (b *builder) pipelineOf(value low.Expr) pipeline {
	if p := b.pipelines[value]; p != nil {
		return p
	}
	return b.pipelines[b.origins[value]]
}

// exposesPipeline reports whether expanding a call would bring a pipeline and a loop over it together.
func (b *builder) exposesPipeline(app *application) bool {
	fn := app.fn
	if !b.mayFuse() || b.scope.expansions(fn) > 0 {
		return false
	}
	if fn.Result.Class.IsLibrary("Sequence", "Iterator") {
		return b.facts.size(fn) <= handlerSize && onlyCalls(fn.Body) && (!fn.Library || startsPipeline(fn))
	}
	return fn.Library && len(app.args) > 0 && b.pipelineOf(app.args[0].value) != nil
}

// startsPipeline reports whether a function of the library only names a source, as lineSequence does.
func startsPipeline(fn *ir.Func) bool {
	return contains(fn.Body, func(e ir.Expr) bool {
		source := callee(e)
		return source != nil && (source.Name == "asSequence" || source.Name == "generateSequence")
	})
}

// onlyCalls reports whether a body is one call, and so has no variables that its result could keep.
func onlyCalls(body ir.Expr) bool {
	switch e := body.(type) {
	case *ir.Block:
		return len(e.Exprs) == 1 && onlyCalls(e.Exprs[0])
	case *ir.Return:
		return onlyCalls(e.Value)
	case *ir.Call:
		return !slices.ContainsFunc(e.Args, func(arg ir.Expr) bool { _, isBlock := arg.(*ir.Block); return isBlock })
	}
	return false
}

// makePipeline lowers a call of the library that starts or extends a pipeline, and returns nil for any other.
func (b *builder) makePipeline(app *application) low.Expr {
	fn := app.fn
	if !fn.Library || fn.Body == nil || app.inline || len(fn.Params) == 0 || !fn.Result.Class.IsLibrary("Sequence") || !b.mayFuse() {
		return nil
	}
	args := valuesOf(app.args)
	for i, arg := range args {
		args[i] = b.stable(arg)
	}
	var p pipeline
	if upstream := b.pipelineOf(args[0]); upstream != nil && fn.Params[0].Type.Class.IsLibrary("Sequence") {
		p = b.stage(app, upstream, args[1:])
	} else {
		p = b.pipelineSource(app, args)
	}
	if p == nil {
		return nil
	}
	made := b.instance(fn, app.typeArgs)
	call := b.callStmt(b.site(app.span), made, args...)
	call.Removable = true
	sequence := b.result(made.Result, call)
	b.pipelines[sequence] = p
	return sequence
}

func (b *builder) pipelineSource(app *application, args []low.Expr) pipeline {
	rep := b.repOf(ir.Bind(app.fn.TypeParams, app.typeArgs).Apply(app.fn.Result.Args[0]))
	switch name, first := app.fn.Name, app.fn.Params[0].Type; {
	case name == "asSequence" && first.Class.IsLibrary("Iterable"):
		return b.collectionSource(args[0], rep)
	case name == "generateSequence" && len(args) == 2 && !first.IsFunction() && rep.Kind != low.Void:
		return seededSource(args[0], args[1], rep)
	case name == "sequence" && b.closures[args[0]] != nil && b.onlyYields(b.closures[args[0]]):
		return generatorSource(b.closures[args[0]])
	}
	return nil
}

func (b *builder) collectionSource(collection low.Expr, rep low.Rep) pipeline {
	if goType := collection.Rep().Go; goType != listRep.Go && goType != "*guest.Set" {
		return nil
	}
	return func(b *builder, site int, each sink) {
		b.block("done", func(done *target) {
			if r := b.ranges[collection]; r != nil {
				b.countedLoop(r, done, func(i low.Expr) { each(b, i) })
				return
			}
			next := b.listElements(b.get(listRep, "guest.Elements($)", b.coerce(collection, low.ValueRep)), boolean(true), rep, site, done)
			b.forever(func() { each(b, next()) })
		})
	}
}

func seededSource(seed, next low.Expr, rep low.Rep) pipeline {
	return func(b *builder, site int, each sink) {
		b.block("done", func(done *target) {
			b.stopIf(b.isNull(seed), done)
			current := b.variable("current", rep, seed)
			b.forever(func() {
				element := b.narrow(b.stable(valueOf(current)), rep)
				each(b, element)
				following := b.callStage(site, next, element)
				b.stopIf(b.isNull(following), done)
				b.assign(current, following)
			})
		})
	}
}

// stage gives the pipeline that a function of Sequence makes of another, or nil.
func (b *builder) stage(app *application, upstream pipeline, args []low.Expr) pipeline {
	if app.fn.Name == "take" || app.fn.Name == "drop" {
		b.checkCount(app, args[0])
	}
	step := stageNamed(app.fn.Name, args)
	if step == nil {
		return nil
	}
	return func(b *builder, site int, each sink) {
		b.block("done", func(done *target) { upstream(b, site, step(b, site, done, each)) })
	}
}

// checkCount does the check that a function starts with, which must stay when the call is dropped.
func (b *builder) checkCount(app *application, count low.Expr) {
	if n, known := constant[int64](count); known && n >= 0 {
		return
	}
	ir.Inspect(app.fn.Body, func(e ir.Expr) bool {
		if check := callee(e); check != nil && check.Name == "checkedElementCount" {
			b.applyFunc(&application{fn: check, args: given(count), span: app.span})
		}
		return true
	})
}

// callStage calls a function value, by expanding it if it is known.
func (b *builder) callStage(site int, function low.Expr, args ...low.Expr) low.Expr {
	if b.dead {
		return unit
	}
	if l := b.closures[function]; l != nil && b.facts.size(l.fn) <= stageSize && !l.mentionsResume() {
		return b.stable(b.expandLambda(l.fn, l.calledAt(site), given(args...)))
	}
	return b.callValue(site, false, append([]low.Expr{function}, args...)...)
}

// calledAt is the scope in which a function value's code is expanded at a call.
func (l *lambda) calledAt(site int) *scope {
	s := l.scope.child()
	s.inlinedAt = site
	return s
}

func (l *lambda) mentionsResume() bool {
	return contains(l.fn.Body, func(e ir.Expr) bool {
		get, isGet := e.(*ir.Get)
		if isGet {
			_, isGet = l.scope.lookup(get.Var).(*resumption)
		}
		return isGet
	})
}

// sinkOf names, in a scope, what takes the values that are yielded to a receiver.
type sinkOf struct{ receiver *ir.Var }

func generatorSource(block *lambda) pipeline {
	return func(b *builder, site int, each sink) {
		s := block.calledAt(site)
		s.bind(sinkOf{block.fn.Params[0]}, each)
		b.expandLambda(block.fn, s, given(null(b.repOf(block.fn.Params[0].Type))))
	}
}

// yielded is the receiver of a call of yield, or nil.
func yielded(e ir.Expr) *ir.Var {
	if call, isCall := e.(*ir.Call); isCall && call.Func.Library && call.Func.Name == "yield" && len(call.Args) == 2 {
		return varOf(call.Args[0])
	}
	return nil
}

// onlyYields reports whether the block of a sequence uses its receiver only to yield, in a few places where a loop's
// body would run just as it does outside: under no catch or handler, and in no function that could be called later.
func (b *builder) onlyYields(block *lambda) bool {
	const mostPlaces = 3
	receiver, places := block.fn.Params[0], 0
	var visit func(e ir.Expr) bool
	visit = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Try, *ir.Handle, *ir.Mask, *ir.Lambda, *ir.LocalFunc:
			return false
		case *ir.Call:
			if yielded(e) == receiver {
				places++
			}
			for i, arg := range e.Args {
				if l, written := arg.(*ir.Lambda); written && callsPlainly(e.Func, i) {
					ir.Inspect(l.Func.Body, visit)
				}
			}
		}
		return true
	}
	ir.Inspect(block.fn.Body, visit)
	return places <= mostPlaces && places == count(block.fn.Body, reads(receiver)) &&
		b.facts.size(block.fn) <= handlerSize && !block.mentionsResume()
}

// callsPlainly reports whether a function of the library does nothing with a lambda but call it, in one place.
func callsPlainly(fn *ir.Func, param int) bool {
	return fn.Library && fn.Inline && !fn.Params[param].NoInline &&
		slices.Contains([]string{"repeat", "forEach", "forEachIndexed", "let"}, fn.Name)
}
