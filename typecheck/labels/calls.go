package labels

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// maxCopies is how many contexts one call in the script gets before further ones are shared, which keeps a deep tree
// of calls from costing its number of paths.
const maxCopies = 16

// callKey tells calls apart. A call whose key is already in progress is recursive.
type callKey struct {
	site any
	fn   *ir.Func
	// from is where the script makes the call, and made where it made the closure. They keep apart the uses of a
	// library function that are nested in each other.
	from, made diag.Span
}

// sharedKey keeps the calls with labelled arguments apart from those without, even where contexts are shared.
type sharedKey struct {
	callKey
	labelled uint64
}

type callTable struct {
	inProgress map[callKey]*context
	copies     map[callKey]int
	shared     map[sharedKey]*context
	// typeArguments holds the reified ones of the call that is about to start.
	typeArguments ir.Substitution
}

func newCallTable() callTable {
	return callTable{inProgress: map[callKey]*context{}, copies: map[callKey]int{}, shared: map[sharedKey]*context{}}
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
	callee = callee.only(func(o *object) bool {
		return o.kind == continuation || o.kind == closure && len(o.fn.Params) == len(args)
	})
	if a.dead || len(callee.objects) == 0 {
		return value{taint: decision}
	}
	ways := a.fork()
	for i, o := range callee.objects {
		alike := func(other *object) bool { return other.fn == o.fn && other.site == o.site }
		switch {
		case o.kind == continuation && len(args) == 1:
			ways.way(decision, func() value { return a.resume(o.resumes, decision, args[0], value{}) })
		case o.kind == closure && !slices.ContainsFunc(callee.objects[:i], alike):
			ways.way(decision, func() value { return a.call(site, o.fn, callee.only(alike), args) })
		default:
			ways.way(nil, func() value { return value{} })
		}
	}
	return ways.join(nil).with(decision)
}

func (a *analysis) construct(e *ir.New) value {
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
	if types != nil || !a.canMerge(fn) {
		c := a.contextFor(key, types)
		return a.runIn(c, closures, args)
	}
	if c := a.inProgress[key]; c != nil {
		a.passAgain(c, closures, args, a.guardsSince(c.summary.start))
		return a.reenter(&c.summary, closures.taint)
	}
	if _, known := a.context.parts[part{key, ""}]; !known && fn.Kind != ir.LambdaFunc && !fn.Library {
		if a.copies[key] >= maxCopies {
			return a.callShared(key, args)
		}
		a.copies[key]++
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
	a.inProgress[key] = c
	defer delete(a.inProgress, key)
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

// callShared runs a call in a context that other calls use too. It is skipped if nothing has changed since the last.
func (a *analysis) callShared(key callKey, args []value) value {
	shared := sharedKey{callKey: key}
	for i, arg := range args {
		if slices.ContainsFunc(arg.taint, isData) {
			shared.labelled |= 1 << (i % 64)
		}
	}
	c := a.shared[shared]
	if c == nil {
		c = &context{fn: key.fn, summary: summary{reentered: true, caught: true, settledAt: -1}}
		a.shared[shared] = c
	}
	s, guards := &c.summary, a.guardsSince(0)
	args = slices.Clone(args)
	for i := range args {
		args[i] = args[i].with(guards)
	}
	a.passAgain(c, value{}, args, nil)
	a.note(&s.guards, guards)
	a.receiveAnywhere()
	plain := a.frame.nearestHandler() == nil && len(a.pending) == 0 && a.inTask == 0 && len(a.delays) == 0 && a.initialising == nil
	if plain && s.settledAt == a.growths {
		a.skippedAt = a.clock
		a.throw(a.read(&s.thrown), nil)
		return a.read(&s.result)
	}
	floor := a.floor
	a.floor = 0
	v := a.callIn(c, key, value{}, args)
	if a.floor, s.settledAt = floor, -1; plain && len(a.pending) == 0 {
		s.settledAt = a.growths
	}
	return v
}
