package labels

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// callKey tells calls apart.
type callKey struct {
	site any
	fn   *ir.Func
	// from is where the script makes the call, and made where it made the closure. They keep apart the uses of a
	// library function that are nested in each other.
	from, made diag.Span
}

// activation is a function that is running. A call of one that is in progress is recursive.
type activation struct {
	fn     *ir.Func
	made   diag.Span
	region *region
}

func (a *analysis) activationOf(key callKey) activation {
	if a.isLibrary(key.fn) {
		return activation{key.fn, key.made, a.library}
	}
	return activation{fn: key.fn}
}

type callTable struct {
	inProgress map[activation]*context
	// script is the region of the script's own functions, and library that of the library call in progress.
	script, library *region
	// recursing counts the recursive calls in progress.
	recursing int
	// typeArguments holds the reified ones of the call that is about to start.
	typeArguments ir.Substitution
}

func newCallTable() callTable {
	return callTable{inProgress: map[activation]*context{}, script: new(region)}
}

func (a *analysis) evalCall(e *ir.Call) value {
	var closures value
	if e.Func.Kind == ir.LambdaFunc {
		closures = a.lookUp(e.Func)
	}
	started := len(a.pending)
	args := a.arguments(e, e.Func, closures, nil, e.Args)
	if a.dead {
		return value{}
	}
	if v, modelled := a.concurrency(e, args, started); modelled {
		return v
	}
	if e.Func.Virtual && !e.Direct && intrinsicName(e.Func) == "" {
		return a.dispatch(e, args)
	}
	return a.apply(e, e.Func, closures, args)
}

func (a *analysis) apply(e *ir.Call, fn *ir.Func, closures value, args []value) value {
	if fn.Body == nil {
		return a.primitive(e, fn, args)
	}
	if a.onlyComputes(fn, args) {
		return a.compute(args)
	}
	for i, param := range fn.TypeParams {
		if param.Reified && i < len(e.TypeArgs) {
			if a.typeArguments == nil {
				a.typeArguments = ir.Substitution{}
			}
			a.typeArguments[param] = a.resolve(e.TypeArgs[i])
		}
	}
	return a.call(e, fn, closures, args)
}

func (a *analysis) compute(args []value) value {
	all := a.contents(args...).taint.join(a.author)
	a.fail(all)
	return value{taint: all}
}

// onlyComputes reports whether a function of the library is given, and gives, only scalars. The library keeps no
// state that it could use.
func (f *facts) onlyComputes(fn *ir.Func, args []value) bool {
	return fn.Library && fn.Kind != ir.LambdaFunc && len(args) > 0 && f.isScalar(fn.Result) &&
		!slices.ContainsFunc(fn.TypeParams, func(p *ir.TypeParam) bool { return p.Reified }) &&
		!slices.ContainsFunc(args, func(v value) bool { return len(v.objects) > 0 })
}

// arguments evaluates what is written, after the values already given, and then the defaults of what is not.
func (a *analysis) arguments(site any, fn *ir.Func, closures value, given []value, written []ir.Expr) []value {
	args := append(make([]value, 0, len(given)+len(written)), given...)
	for _, e := range written {
		args = append(args, a.eval(e))
	}
	if slices.Contains(written, nil) {
		a.fillDefaults(site, fn, closures, args, func(i int) bool { return i >= len(given) && written[i-len(given)] == nil })
	}
	return args
}

func (a *analysis) fillDefaults(site any, fn *ir.Func, closures value, args []value, absent func(int) bool) {
	fn = holderOfDefaults(fn)
	outer := a.position
	a.context = kept(a.context, part{site, [2]any{fn, "defaults"}}, func() *context { return &context{fn: fn} })
	a.grow(&a.context.closures, closures)
	for i, param := range fn.Params[:min(len(args), len(fn.Params))] {
		if absent(i) {
			args[i] = args[i].join(a.eval(param.Default))
		}
		a.bind(param, false, args[i])
	}
	a.position = outer
}

func holderOfDefaults(fn *ir.Func) *ir.Func {
	if !slices.ContainsFunc(fn.Params, func(p *ir.Var) bool { return p.Default != nil }) {
		for _, parent := range fn.Overrides {
			if holder := holderOfDefaults(parent); slices.ContainsFunc(holder.Params, func(p *ir.Var) bool { return p.Default != nil }) {
				return holder
			}
		}
	}
	return fn
}

// dispatch calls each method that the receiver may have.
func (a *analysis) dispatch(e *ir.Call, args []value) value {
	receiver := args[0]
	methods := slices.Clone(a.methodsOfScalars(e.Func))
	for _, o := range receiver.objects {
		for _, method := range a.methodsOf(o, e.Func) {
			if !slices.Contains(methods, method) {
				methods = append(methods, method)
			}
		}
	}
	if len(methods) == 0 {
		return value{taint: a.inspect(e, looking, args...)}
	}
	var decision taint
	if len(methods) > 1 {
		decision = receiver.taint.through(a.site, "it decides which `%s` is called", e.Func.Name)
	}
	ways := a.fork()
	for _, method := range methods {
		own := slices.Clone(args)
		own[0] = receiver.only(func(o *object) bool { return slices.Contains(a.methodsOf(o, e.Func), method) })
		ways.way(decision, func() value { return a.apply(e, method, value{}, own) })
	}
	return ways.join(decision)
}

// invoke calls a function value.
func (a *analysis) invoke(site any, callee value, args []value) value {
	decision := callee.taint.through(a.site, "it decides which function is called", "")
	if slices.ContainsFunc(callee.objects, a.isCallableInstance) {
		a.giveUp("it calls an instance of a class as a function")
	}
	callee = callee.only(func(o *object) bool { return o.kind == continuation || o.kind == closure })
	if a.dead || len(callee.objects) == 0 {
		return value{taint: decision}
	}
	ways := a.fork()
	for i, o := range callee.objects {
		alike := func(other *object) bool { return other.fn == o.fn && other.site == o.site }
		switch {
		case o.kind == continuation:
			ways.way(decision, func() value {
				return a.resume(o.resumes, decision, append(args[:len(args):len(args)], value{})[0], value{})
			})
		case !slices.ContainsFunc(callee.objects[:i], alike):
			ways.way(decision, func() value { return a.call(site, o.fn, callee.only(alike), args) })
		}
	}
	return ways.join(nil).with(decision)
}

func (a *analysis) isCallableInstance(o *object) bool {
	return o.kind == instance && slices.ContainsFunc(a.lineage(o.class), func(c *ir.Class) bool { return c.Kind == ir.FunctionClass })
}

func (a *analysis) construct(e *ir.New) value {
	if a.isScalar(e.Type) {
		v := a.compute(a.evalAll(e.Args))
		if e.Into != nil {
			a.write(a.global(e.Into), v)
		}
		return v
	}
	o := a.allocate(e, instance)
	o.class = e.Constructor.Owner
	args := a.arguments(e, e.Constructor, value{}, []value{o.value()}, e.Args)
	if e.Into != nil {
		a.write(a.global(e.Into), o.value())
	}
	// The arguments may have been guarded, but not the object that is made of them.
	o.born = a.now()
	a.call(e, e.Constructor, value{}, args)
	return o.value()
}

// call runs a function that has a body.
func (a *analysis) call(site any, fn *ir.Func, closures value, args []value) value {
	types := a.typeArguments
	if a.typeArguments = nil; a.dead {
		return value{}
	}
	if fn.Body == nil {
		a.giveUp("`" + fn.Name + "` has no body")
	}
	key := callKey{site: site, fn: fn, from: a.site}
	if len(closures.objects) > 0 {
		key.made = closures.objects[0].site
	}
	if a.isLibrary(fn) && (a.inScript() || a.library == nil) {
		outer := a.library
		a.library = kept(a.context, part{site, "region"}, func() *region { return new(region) })
		a.library.start = min(a.tick(), a.floor)
		a.library.entered = a.clock
		defer func() { a.library = outer }()
	}
	if types != nil || !a.canMerge(fn) {
		return a.runIn(a.contextFor(key, types), closures, args)
	}
	if c := a.inProgress[a.activationOf(key)]; c != nil {
		if !c.recursive {
			c.recursive = true
			a.recursing++
		}
		a.passAgain(c, closures, args, a.guardsSince(c.summary.start))
		return a.reenter(&c.summary, closures.taint)
	}
	if r := a.mustShare(key); r != nil {
		return a.callShared(r, key, closures, args)
	}
	return a.callIn(a.contextFor(key, nil), key, closures, args)
}

func (a *analysis) contextFor(key callKey, types ir.Substitution) *context {
	name := ""
	for _, param := range key.fn.TypeParams {
		if t := types[param]; t != nil {
			name += t.String() + ";"
		}
	}
	return kept(a.context, part{key, name}, func() *context { return &context{fn: key.fn, reified: types} })
}

func (a *analysis) callIn(c *context, key callKey, closures value, args []value) value {
	running := a.activationOf(key)
	a.inProgress[running] = c
	if c.recursive {
		a.recursing++
	}
	defer func() {
		if delete(a.inProgress, running); c.recursive {
			a.recursing--
		}
	}()
	return a.activate(&c.summary, func() value { return a.runIn(c, closures, args) })
}

func (a *analysis) runIn(c *context, closures value, args []value) value {
	outer := a.position
	a.context = c
	a.grow(&c.closures, closures)
	c.target(c.fn, a.enter())
	for i, param := range c.fn.Params[:min(len(args), len(c.fn.Params))] {
		a.declare(param, args[i])
	}
	v := a.land(a.eval(c.fn.Body))
	a.position = outer
	return v
}

// passAgain gives a context the arguments of a further call, which the guards may have chosen.
func (a *analysis) passAgain(c *context, closures value, args []value, guards taint) {
	a.grow(&c.closures, closures.with(guards))
	for i, param := range c.fn.Params {
		if known := c.variables[param]; known != nil && i < len(args) {
			a.grow(&known.cell, args[i].with(guards))
		}
	}
}
