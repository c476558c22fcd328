package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// frame is a step of the way out that exceptions and operations take. It has a catcher, a handler or a summary.
type frame struct {
	// nearest is the innermost frame that has a handler, which may be this one.
	outer, nearest *frame
	catcher        *catcher
	handler        *handler
	summary        *summary
	// overlaps is set for a parallelMap, whose other elements go on for a while after one has failed.
	overlaps bool
}

func (a *analysis) inFrame(f frame, run func()) {
	outer := a.frame
	f.outer, f.nearest, a.frame = outer, outer.nearestHandler(), &f
	if f.handler != nil {
		f.nearest = &f
	}
	run()
	a.frame = outer
}

func (f *frame) nearestHandler() *frame {
	if f == nil {
		return nil
	}
	return f.nearest
}

// summary is how a call or a handle looks from outside. Code that enters it again while it is running, by recursion or
// by resuming, adds to its inputs and takes its outputs. It is then repeated until those agree.
type summary struct {
	// scope and frame are those of the activation in progress, if there is one.
	scope *scope
	frame *frame
	start int
	// reentered is set once anything has entered it again, and caught if that may catch its exceptions.
	reentered, caught bool
	// performs is set once an operation that the script handles somewhere has left it.
	performs bool
	turns    repetition
	// guards is what decides whether it is entered again.
	guards, result, thrown cell
	// requests holds the operations that it performs and may not handle itself.
	requests []*request
	// settled is how things stood when a shared context's last run began.
	settled circumstances
}

// request is an operation that leaves a summary, and what handlers around the other entries make of it.
type request struct {
	perform                        *ir.Perform
	result                         *ir.Type
	args                           []cell
	guards, answer, raised, resume cell
}

// activate runs the body of a summary.
func (a *analysis) activate(s *summary, body func() value) (v value) {
	s.scope, s.frame = a.enter(), a.frame
	s.start = s.scope.start
	a.inFrame(frame{summary: s}, func() {
		if !s.reentered {
			v = body()
		}
		if s.reentered {
			v = a.settle(s, body)
		}
	})
	s.scope = nil
	a.leave()
	return v
}

func (a *analysis) settle(s *summary, body func() value) value {
	floor := a.floor
	a.floor = min(floor, s.start)
	a.catchers++
	a.repeatAs(&s.turns, func(taint) {
		a.guard(a.read(&s.guards).taint)
		a.grow(&s.result, body())
		a.receiveAnywhere()
	})
	a.catchers--
	a.floor, a.dead = floor, false
	return a.read(&s.result)
}

func (a *analysis) markReentered(s *summary) {
	if !s.reentered {
		s.reentered = true
		a.unsettle()
	}
}

// reenter stands for a further activation of a summary that is in progress.
func (a *analysis) reenter(s *summary, cause taint) value {
	a.markReentered(s)
	a.note(&s.guards, a.guardsSince(s.start).join(cause))
	a.receiveAnywhere()
	if !s.caught && a.catchesSince(s.start) {
		s.caught = true
		a.unsettle()
	}
	if a.frame.nearestHandler() != s.frame.nearestHandler() {
		for i := 0; i < len(s.requests); i++ {
			a.repeatRequest(s, s.requests[i])
		}
	}
	a.throw(a.read(&s.thrown), nil)
	return a.read(&s.result)
}

// catchesSince reports whether an exception here may be noticed by code that began after a time.
func (a *analysis) catchesSince(time int) bool {
	for f := a.frame; f != nil; f = f.outer {
		if f.overlaps || f.catcher != nil && f.catcher.scope.start > time || f.summary != nil && f.summary.caught && f.summary.start > time {
			return true
		}
	}
	return len(a.cleanups) > 0 && a.cleanups[len(a.cleanups)-1].start > time
}

// repeatRequest offers an operation from inside a summary to the handlers that are in force here.
func (a *analysis) repeatRequest(s *summary, r *request) {
	args := make([]value, len(r.args))
	for i := range args {
		args[i] = a.read(&r.args[i])
	}
	received, start := a.received, a.enter().start
	a.guard(a.read(&r.guards).taint)
	got := a.offer(operation{Perform: r.perform, site: [2]any{s, r}, result: r.result, args: args})
	a.leave()
	a.grow(&r.answer, got.answer)
	a.grow(&r.raised, got.raised)
	a.note(&r.resume, a.guardsSince(start))
	a.dead, a.received = false, a.received.join(received)
	a.receiveAnywhere()
}

// passOut records an operation on its way out of a summary, and gives what the other entries' handlers make of it.
func (a *analysis) passOut(s *summary, op operation) reply {
	i := slices.IndexFunc(s.requests, func(r *request) bool { return r.perform == op.Perform && r.result.String() == op.result.String() })
	if i < 0 {
		i, s.requests = len(s.requests), append(s.requests, &request{perform: op.Perform, result: op.result, args: make([]cell, len(op.args))})
		a.unsettle()
	}
	r := s.requests[i]
	for i, arg := range op.args {
		a.grow(&r.args[i], arg)
	}
	a.note(&r.guards, a.guardsSince(s.start))
	a.guardUntil(s.scope, deciding, a.read(&r.resume).taint)
	return reply{answer: a.read(&r.answer), raised: a.read(&r.raised)}
}
