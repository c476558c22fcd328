package guest

// Continuation is the value of resume. It never changes, so it may be copied, and need not be on the heap.
type Continuation struct {
	first   *Link
	handler *Handler
	// history is nil if no frame owns a cell, and there can be nothing to clean up or to trace.
	history *history
}

// history is what has become of a continuation. Its address is the prompt at which discarding it stops.
type history struct {
	cells              *ownedCell
	saved              *savedCell
	resumed, discarded bool
	// taken is set once the clause has called or stored resume, and so need not clean up. It is like a var of the
	// clause, which may itself be resumed twice.
	taken Cell
}

// savedCell is a cell as it was when the operation was performed.
type savedCell struct {
	cell *Cell
	was  Cell
	next *savedCell
}

func (h *history) save(cells *ownedCell) {
	for ; cells != nil; cells = cells.next {
		Spend()
		if cells.cell == nil {
			h.save(cells.enclosed)
		} else {
			h.saved = &savedCell{cells.cell, *cells.cell, h.saved}
		}
	}
}

// restore rewinds the cells for a repeated resumption. A first one sees them as they are, unless some other
// resumption has rewound them since: what they hold then belongs to another branch of the computation.
func (h *history) restore() {
	for s := h.saved; s != nil; s = s.next {
		Spend()
		if h.resumed || s.cell.Rewinds != s.was.Rewinds {
			*s.cell = Cell{s.was.Value, s.cell.Rewinds + 1}
		}
	}
}

// enter prepares one resumption, and returns the frames to run.
func (k *Continuation) enter() segment {
	if k.history == nil {
		return segment{first: k.first}
	}
	return k.enterAgain()
}

func (k *Continuation) enterAgain() segment {
	if k.history.discarded && signal != aborting {
		k.Keep()
		Raise(IllegalStateFault, "resume was called after discard")
		return segment{}
	}
	k.history.restore()
	k.history.resumed = true
	k.Keep()
	if k.handler.flags&Traced != 0 {
		verb := [...]string{running: "resume ", throwing: "raise under ", aborting: "abandon ", capturing: "", forwarding: ""}[signal]
		Note(NewString(verb + k.handler.prompt.(Tracer).Name().UTF8()))
	}
	return segment{k.first, k.history.cells}
}

// Keep notes that the clause has stored resume.
func (k *Continuation) Keep() {
	if k.history != nil {
		k.history.taken.Bits = 1
	}
}

// RefuseCapture turns a capture into an exception. It follows the script code that the runtime calls, since the
// runtime's own calls cannot be made into frames.
func RefuseCapture() {
	if signal == capturing {
		takeUnwound()
		Raise(IllegalStateFault, "equals, hashCode, toString, compareTo and object initialisers cannot be suspended")
	}
}

// AsContinuation returns the continuation that a function value is, and raises if it is none.
func AsContinuation(function any) *Continuation {
	k, ok := function.(*Continuation)
	if !ok {
		Raise(IllegalStateFault, "discard and raise need resume itself, not a function that calls it")
	}
	return k
}

// Call1 resumes the continuation with the operation's result, or with the signal if that is set.
func (k *Continuation) Call1(v Value) Value {
	Spend()
	frames := k.enter()
	if k.handler.flags&Shallow != 0 {
		return frames.runBare(v)
	}
	h := k.handler.reinstall()
	return h.Finish(frames.run(v))
}

// Call0 lets the continuation stand for the lambda { resume() }.
func (k *Continuation) Call0() Value { return k.Call1(Unit()) }

// RaiseIn resumes the continuation by throwing at the operation's call.
func (k *Continuation) RaiseIn(exception any) Value {
	Throw(exception)
	return k.Call1(Value{})
}
