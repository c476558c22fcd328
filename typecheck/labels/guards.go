package labels

import "slices"

// guard is a decision that the code now running depends on.
type guard struct {
	taint taint
	kind  guardKind
	at    int
	// owner is the depth of the scope at whose end the ways meet again.
	owner int
}

type guardKind uint8

const (
	// deciding guards settle whether the code runs.
	deciding guardKind = iota
	// timing guards settle only when it runs.
	timing
	// choosing guards settle which suspended computation it belongs to, and so every value in it.
	choosing
)

// scope is a stretch of the run with one end: a branch, a block, a loop, a try or a call.
type scope struct {
	outer        *scope
	depth, start int
	// result and received are what jumps bring to the end, if reached is set.
	result   value
	received taint
	reached  bool
}

// control is what decides whether the current place is reached.
type control struct {
	scope  *scope
	guards []guard
	// dead is set where no run can be.
	dead bool
	// received holds the labelled data that the run may have been given on the way here.
	received taint
	// repetitions holds those in progress, outermost first.
	repetitions []*repetition
	// pass is when the outermost one began its current pass, or 0.
	pass int
	// catchers counts the frames that care about exceptions, and cleanups holds the scopes that end in a finally.
	catchers int
	cleanups []*scope
}

func (a *analysis) enter() *scope {
	s := &scope{outer: a.scope, start: a.tick()}
	if a.scope != nil {
		s.depth = a.scope.depth + 1
	}
	if s.depth > maxDepth {
		a.giveUp("its calls are nested too deeply")
	}
	a.scope = s
	return s
}

// leave ends the innermost scope, and returns the guards that end with it.
func (a *analysis) leave() (ended taint) {
	s := a.scope
	a.scope = s.outer
	a.guards = slices.DeleteFunc(a.guards, func(g guard) bool {
		if g.owner >= s.depth {
			ended = ended.join(g.taint)
		}
		return g.owner >= s.depth
	})
	return ended
}

// land ends a scope that jumps may reach. Which way was taken chooses its value.
func (a *analysis) land(v value) value {
	s := a.scope
	if a.dead && s.reached {
		a.dead, a.received, v = false, nil, value{}
	}
	a.received = a.received.join(s.received)
	return v.join(s.result).with(a.leave())
}

// guard puts the rest of the innermost scope under a decision.
func (a *analysis) guard(t taint) { a.guardUntil(a.scope, deciding, t) }

func (a *analysis) guardUntil(end *scope, kind guardKind, t taint) {
	if len(t) == 0 {
		return
	}
	a.guards = slices.DeleteFunc(a.guards, func(g guard) bool { return g.owner == end.depth && g.kind == kind && t.covers(g.taint) })
	a.guards = append(a.guards, guard{taint: t, kind: kind, at: a.tick(), owner: end.depth})
}

func (a *analysis) guardsWhere(counts func(guard) bool) (t taint) {
	for _, g := range a.guards {
		if counts(g) {
			t = t.join(g.taint)
		}
	}
	return t
}

func (a *analysis) guardsSince(time int) taint {
	return a.guardsWhere(func(g guard) bool { return g.at > time })
}

// mayLeave notes that the run may go from here to the end of a scope, if the cause says so. All that it would skip is
// then under that cause, and under the guards that led here.
func (a *analysis) mayLeave(target *scope, cause taint) {
	inside := a.guardsWhere(func(g guard) bool { return g.owner > target.depth && g.kind != timing })
	a.guardUntil(target, deciding, cause.join(inside))
	a.strandTasks(target)
}

func (a *analysis) jump(target *scope, v value) {
	if !a.dead {
		a.mayJump(target, v)
		a.dead = true
	}
}

func (a *analysis) mayJump(target *scope, v value) {
	a.mayLeave(target, nil)
	target.result, target.received, target.reached = target.result.join(v), target.received.join(a.received), true
}

// chosen is what an argument depends on when it is passed to the host here: its own taint, and the guards that pick
// among the turns in which it differs.
func (a *analysis) chosen(argument taint) taint {
	since := a.clock
	for _, r := range argument.filter(isTurn) {
		if r.turns.active && !r.lapsed() {
			since = min(since, r.turns.start)
		}
	}
	picks := a.guardsWhere(func(g guard) bool { return g.kind == choosing || g.kind == deciding && g.at > since })
	return argument.join(picks.through(a.site, "that picks which of several values is passed", "")).filter(isData)
}

// fork joins the ways that the run may take from one place.
type fork struct {
	a             *analysis
	before, after taint
	result        value
	live          int
}

func (a *analysis) fork() fork { return fork{a: a, before: a.received} }

// way runs one of the ways, under a guard.
func (f *fork) way(decision taint, run func() value) {
	a := f.a
	a.dead, a.received = false, f.before
	a.enter()
	a.guard(decision)
	v := run()
	a.leave()
	if !a.dead {
		f.live++
		f.after, f.result = f.after.join(a.received), f.result.join(v)
	}
}

// join gives the value of the ways that come to an end. The decision chooses it if there are several.
func (f *fork) join(decision taint) value {
	f.a.dead, f.a.received = f.live == 0, f.after
	if f.live > 1 {
		return f.result.with(decision)
	}
	return f.result
}
