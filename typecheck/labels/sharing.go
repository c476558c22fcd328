package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// How many contexts one call gets before further ones are shared, which keeps a tree of calls from costing its number
// of paths. A script's calls get fewer within a recursion, and once the analysis has become long.
const (
	scriptCopies  = 64
	fewCopies     = 2
	manySteps     = 200_000
	libraryCopies = 1
)

// region is where calls may share contexts: the whole script, or one call from it into the library.
type region struct {
	// start is the birth of all that is made in a shared context, and entered when the region was last entered.
	start, entered int
	copies         map[callKey]int
	shared         map[sharedKey]*context
	// turns stands for the shared calls of the script, as if they were the turns of one loop.
	turns repetition
}

// sharedKey keeps the calls with labelled arguments apart from those without, even where contexts are shared.
type sharedKey struct {
	callKey
	labelled uint64
}

// circumstances is what must be the same for one run of a shared context to stand for another.
type circumstances struct {
	growths, pass, entered, delays int
	handler                        *frame
	initialising                   *initialiser
	valid                          bool
}

// mustShare gives the region in which a call has to share a context, or nil if it can have its own.
func (a *analysis) mustShare(key callKey) *region {
	if _, known := a.context.parts[part{key, ""}]; known {
		return nil
	}
	r, limit := a.script, scriptCopies
	if a.isLibrary(key.fn) {
		if a.inScript() {
			return nil
		}
		r, limit = a.library, libraryCopies
		if key.fn.Kind == ir.ConstructorFunc {
			return nil
		}
	} else if a.steps > manySteps || a.recursing > 0 {
		limit = fewCopies
	}
	if r.copies[key] >= limit {
		return r
	}
	if r.copies == nil {
		r.copies, r.shared = map[callKey]int{}, map[sharedKey]*context{}
	}
	r.copies[key]++
	return nil
}

func (r *region) context(key callKey, args []value) *context {
	shared := sharedKey{callKey: key}
	for i, arg := range args {
		if slices.ContainsFunc(arg.taint, isData) {
			shared.labelled |= 1 << (i % 64)
		}
	}
	if r.shared[shared] == nil {
		r.shared[shared] = &context{fn: key.fn}
	}
	return r.shared[shared]
}

// callShared runs a call in a context that other calls use too, so its arguments count as assigned, and its objects as
// old. It is skipped if the last run changed nothing, and nothing has changed since.
func (a *analysis) callShared(r *region, key callKey, closures value, args []value) value {
	c := r.context(key, args)
	s := &c.summary
	a.enter()
	defer a.leave()
	if r == a.script && !r.turns.active {
		if r.turns.turn == nil {
			r.turns.turn = taint{{origin: &origin{id: a.tick(), turns: &r.turns}}}
		}
		r.turns.start, r.turns.active = a.tick(), true
		defer func() { r.turns.active = false }()
	}
	guards := a.guardsSince(r.start).join(r.turns.turn)
	args = slices.Clone(args)
	for i := range args {
		args[i] = args[i].with(guards)
	}
	a.passAgain(c, closures.with(guards), args, nil)
	if a.note(&s.guards, guards); s.scope != nil {
		return a.reenter(s, nil)
	}
	if !a.skip(s, r) {
		a.runShared(r, c, key, args)
	}
	return a.read(&s.result)
}

// skip lets the last run of a summary stand for another, if it can.
func (a *analysis) skip(s *summary, r *region) bool {
	if a.watched() && !s.caught {
		s.caught, s.settled.valid = true, false
	}
	a.receiveAnywhere()
	now := a.circumstancesIn(r)
	if !s.performs {
		now.handler = s.settled.handler
	}
	if !a.standsFor(s.settled, now) {
		return false
	}
	for f := a.frame; f != nil && s.performs; f = f.outer {
		if f.summary != nil {
			f.summary.performs = true
		}
	}
	a.skippedAt = a.clock
	a.throw(a.read(&s.thrown), nil)
	return true
}

// standsFor reports whether an earlier run will do. Within one pass of a repetition it does even if cells have grown,
// since a further pass can make up for that.
func (a *analysis) standsFor(then, now circumstances) bool {
	grown := then.growths != now.growths
	if then.growths = now.growths; !grown {
		then.pass = now.pass
	}
	if !now.valid || then != now || grown && now.pass == 0 {
		return false
	}
	if grown {
		a.stale = a.clock
	}
	return true
}

func (a *analysis) circumstancesIn(r *region) circumstances {
	delays := 0
	if slices.ContainsFunc(a.delays, func(d delay) bool { return slices.ContainsFunc(a.read(d.when).taint, isData) }) || a.inTask > 0 {
		delays = len(a.delays)
	}
	return circumstances{a.growths, a.pass, r.entered, delays, a.frame.nearestHandler(), a.initialising, len(a.pending) == 0}
}

func (a *analysis) runShared(r *region, c *context, key callKey, args []value) {
	s, floor, before := &c.summary, a.floor, a.circumstancesIn(r)
	if guards := a.read(&s.guards).taint; r != a.script || !a.guardsSince(r.turns.start).covers(guards) {
		a.guard(guards)
	}
	a.floor = min(floor, r.start)
	a.grow(&s.result, a.callIn(c, key, c.closures.held, args))
	a.floor, s.settled = floor, before
}
