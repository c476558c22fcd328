package labels

import "github.com/effc/effc/typecheck/ir"

// initialiser is the code that makes an object declaration or an enum's entries, at their first use. Most are
// self-contained, and give the same whenever they run. Any other is run at each use, since that may be the first.
type initialiser struct {
	context          context
	running, outward bool
	thrown           value
}

// touch notes the use of state that can change, or of the host if c is nil.
func (a *analysis) touch(c *cell) {
	if a.initialising != nil && (c == nil || c.initialiser != a.initialising) {
		a.initialising.outward = true
	}
}

func (a *analysis) global(g *ir.Global) *cell {
	if a.globals[g] == nil {
		a.globals[g] = &cell{mutable: g.Mutable, held: a.inherited[g]}
	}
	return a.globals[g]
}

func (a *analysis) getGlobal(g *ir.Global) value {
	a.initialise(g)
	c := a.global(g)
	if c.writtenAt == 0 {
		a.touch(nil)
	}
	v := a.read(c)
	if g.Lateinit {
		a.fail(v.taint)
	}
	if g.Init != nil {
		return v.with(a.author)
	}
	return v
}

func (a *analysis) setGlobal(e *ir.SetGlobal) {
	v := a.eval(e.Value)
	if a.initialise(e.Global); a.dead {
		return
	}
	if a.inScript() {
		v.taint = v.taint.through(a.site, "it is in `%s`", e.Global.Name)
	}
	if e.Global.Init == nil && a.context.fn == a.topLevel && a.scope == a.context.targets[a.topLevel] {
		// Top-level code runs once, so nothing can see the old value again.
		delete(a.globals, e.Global)
		a.growths++
	}
	a.adoptCode(e.Global, v)
	a.write(a.global(e.Global), v)
}

func (a *analysis) initialise(g *ir.Global) {
	if g.Init == nil || a.dead {
		return
	}
	i := a.initialisers[g.Init]
	if i == nil {
		i = new(initialiser)
		a.initialisers[g.Init] = i
		a.runAlone(i, g.Init)
	}
	if i.running {
		return
	}
	if !i.outward {
		a.throw(i.thrown, nil)
		return
	}
	a.touch(nil)
	ways := a.fork()
	ways.way(nil, func() value { return value{} })
	ways.way(nil, func() value { return a.runInitialiser(i, g.Init) })
	ways.join(nil)
}

// runAlone runs an initialiser apart from the guards and handlers of the place that uses it.
func (a *analysis) runAlone(i *initialiser, fn *ir.Func) {
	guards, frame, cleanups, received, outer := a.guards, a.frame, a.cleanups, a.received, a.initialising
	inProgress, pass := a.inProgress, a.pass
	a.pass = 0
	a.guards, a.frame, a.cleanups, a.initialising, a.inProgress = nil, nil, nil, i, map[activation]*context{}
	a.enter()
	i.thrown = a.catching([]*ir.Class{nil}, func() { a.runInitialiser(i, fn) }).caught[0]
	a.leave()
	a.guards, a.frame, a.cleanups, a.received, a.initialising, a.dead = guards, frame, cleanups, received, outer, false
	a.inProgress, a.pass = inProgress, pass
}

func (a *analysis) runInitialiser(i *initialiser, fn *ir.Func) value {
	outer, floor := a.position, a.floor
	a.context, a.floor, i.running = &i.context, 0, true
	a.runPart(i, fn, value{})
	a.position, a.floor, i.running = outer, floor, false
	return value{}
}
