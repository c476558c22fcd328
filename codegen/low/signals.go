package low

import "slices"

// Effects is a set of effect instances.
type Effects uint64

// AnyHandler stands for captures that no enclosing handle can be sure to stop: those under a mask, those aimed at a
// named handler, and those of instances past the set's size.
const AnyHandler Effects = 1 << 63

// EffectBit is the set of one effect instance.
func EffectBit(index int) Effects { return 1 << min(index, 63) }

// Flow is a node in the analysis of captures: the effects whose handlers some code may unwind to.
type Flow struct {
	Effects Effects
	sources []*Flow
	users   []flowEdge
	// handled is set if the code may run inside a handle.
	handled bool
}

type flowEdge struct {
	to             *Flow
	stopped, masks Effects
}

// Include says that f's code runs that of source.
func (f *Flow) Include(source *Flow) { f.IncludeUnder(source, 0, 0) }

// IncludeUnder says that f's code runs that of source under a handler or a mask.
func (f *Flow) IncludeUnder(source *Flow, stopped, masks Effects) {
	f.sources = append(f.sources, source)
	source.users = append(source.users, flowEdge{f, stopped &^ AnyHandler, masks})
}

func solveFlows(handledBodies []*Flow) {
	var all []*Flow
	for work := slices.Clone(handledBodies); len(work) > 0; {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if !f.handled {
			f.handled = true
			all = append(all, f)
			work = append(work, f.sources...)
		}
	}
	for len(all) > 0 {
		f := all[len(all)-1]
		all = all[:len(all)-1]
		for _, edge := range f.users {
			passed := f.Effects &^ edge.stopped
			if passed&edge.masks != 0 {
				passed |= AnyHandler
			}
			if passed&^edge.to.Effects != 0 {
				edge.to.Effects |= passed
				all = append(all, edge.to)
			}
		}
	}
}

// placeSignals decides which calls are followed by a test of the signal, where each test leads, and which save a frame.
func (p *Program) placeSignals() {
	p.findSignallers()
	solveFlows(p.Handled)
	for _, f := range p.Funcs {
		placeTests(f, f.Body, nil, nil)
	}
}

func (p *Program) findSignallers() {
	callers := map[*Func][]*Func{}
	var work []*Func
	for _, f := range p.Funcs {
		Walk(f.Body, func(s *Stmt) {
			if s.Kind == Call {
				callers[s.Func] = append(callers[s.Func], f)
			} else if s.Checked || s.Kind == Propagate {
				f.Signals = true
			}
		})
		if f.Signals {
			work = append(work, f)
		}
	}
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		for _, caller := range callers[f] {
			if !caller.Signals {
				caller.Signals = true
				work = append(work, caller)
			}
		}
	}
}

func placeTests(f *Func, body []*Stmt, catch *Label, cells []*Var) {
	for i, s := range body {
		s.Catch = catch
		if s.Kind == Declare && s.Dst.Type == cellRep && s.Dst.Mutable {
			cells = append(slices.Clip(cells), s.Dst)
		}
		if s.Kind == Call && !s.Func.Signals {
			s.Checked = false
		}
		if s.Checked && s.Captures != nil && s.Captures.Effects != 0 && f.Captures.handled {
			// A tail call has nothing left to do, so it needs no frame.
			tail := catch == nil && len(cells) == 0 && i+1 < len(body) && body[i+1].returnsResultOf(s)
			s.Suspends, s.Cells = !tail, cells
		}
		inner := catch
		if s.Kind == Block && s.Label.Catches {
			inner = s.Label
		}
		placeTests(f, s.Body, inner, cells)
		placeTests(f, s.Else, inner, cells)
	}
}

func (s *Stmt) returnsResultOf(call *Stmt) bool {
	if s.Kind != Return {
		return false
	}
	if len(s.Args) == 0 {
		return call.GivesUnit
	}
	result := Uncoerced(s.Args[0])
	return result == Expr(call.Dst) || call.GivesUnit && result.Rep().Kind == Void
}
