package guest

// Flags describe a handle expression.
type Flags uint8

// The flags of a handler.
const (
	// Shallow handlers are not reinstalled by resume.
	Shallow Flags = 1 << iota
	// Cleans is set if a continuation may be discarded, or have finally blocks pending when a clause drops it.
	Cleans
	// ResumesLast is set if a clause may end in ResumeLast.
	ResumesLast
	// Traced handlers have a prompt that is a Tracer.
	Traced
	// Returns is set if the prompt is a Returner.
	Returns
	// Task is set on the handler that suspends a task, which leaves the task's context as it is.
	Task
)

// Tracer is a prompt that names its handler, for effc run --trace.
type Tracer interface{ Name() *String }

// Handler is one installation of a handle expression.
type Handler struct {
	// prompt holds the variables of the clauses, and identifies the handler however often it is reinstalled.
	prompt any
	next   *Handler
	inner  evidence
	effect int32
	flags  Flags
	// room holds the slots of a program with few effects, which saves an allocation.
	room [2]*Handler
}

// Returner is a prompt whose handler has a return clause.
type Returner interface{ Return(Value) Value }

// Clause is a clause that needs its continuation. It begins by calling Captured and Operand.
type Clause func(prompt any) Value

// MaxOperands bounds the parameters of an operation that a script handles.
const MaxOperands = 64

// capture is the operation that the stack is being unwound for.
var capture struct {
	Continuation
	clause   Clause
	operands [MaxOperands]Value
}

// lastResume is the resumption that a clause has left for its handler to make.
var lastResume struct {
	k     Continuation
	value Value
}

// Prompt returns the value that was given to Install. A nil handler, the host, has none.
func (h *Handler) Prompt() any {
	if h == nil {
		return nil
	}
	return h.prompt
}

// Install makes a handler the nearest one of an effect instance until Finish.
func Install(effect int32, flags Flags, prompt any) *Handler {
	h := &Handler{prompt: prompt, next: Lookup(int(effect)), effect: effect, flags: flags}
	h.inner.slots, h.inner.installed = h.room[:0], h
	current.extend(&h.inner, int(effect), h)
	if flags&Task != 0 {
		h.inner.context = current.context
	}
	current = &h.inner
	return h
}

// reinstall puts the handler back for a resumption. Under unchanged handlers the old evidence serves again.
func (h *Handler) reinstall() *Handler {
	if h.inner.outer != current {
		return h.installAnew()
	}
	current = &h.inner
	return h
}

func (h *Handler) installAnew() *Handler {
	anew := Install(h.effect, h.flags, h.prompt)
	if anew.inner.outer.context == h.inner.outer.context {
		anew.inner.context = h.inner.context
	}
	return anew
}

// Captured returns the continuation of the operation that a clause has been called for.
func Captured() *Continuation { return new(capture.Continuation) }

// SetOperand passes an argument to the clause that Capture names.
func SetOperand(index int, v Value) { capture.operands[index] = v }

// Operand returns an argument of the operation. A clause reads all of them before it does anything else.
func Operand(index int) Value { return capture.operands[index] }

// Capture starts to unwind to the handler, which will then call the clause with the frames that were passed.
func (h *Handler) Capture(clause Clause) {
	signal = capturing
	capture.handler, capture.clause = h, clause
}

// ResumeLast is resume in tail position. The clause returns at once, and its handler resumes without using stack.
func (k *Continuation) ResumeLast(v Value) { lastResume.k, lastResume.value = *k, v }

// Finish takes the handler off when its body has returned or signalled, and gives the result of the handle.
func (h *Handler) Finish(v Value) Value {
	for {
		current = h.inner.outer
		if signal != capturing {
			return h.conclude(v)
		}
		if capture.handler != h {
			frame := &handlerFrame{handler: h}
			frame.inside = enclose(frame, &frame.Link)
			return v
		}
		frames := takeUnwound()
		capture.first, capture.history = frames.first, nil
		if frames.cells != nil || h.flags&(Cleans|Traced) != 0 {
			capture.history = &history{cells: frames.cells}
			capture.history.save(frames.cells)
		}
		signal = running
		Spend()
		if h.flags&(Cleans|ResumesLast) == 0 {
			return capture.clause(h.prompt)
		}
		k := capture.Continuation
		if v = capture.clause(h.prompt); lastResume.k.handler == nil {
			return k.afterClause(v)
		}
		h, v = resumeLast()
	}
}

// conclude ends a handle whose body did not capture.
func (h *Handler) conclude(v Value) Value {
	switch {
	case signal != running:
		return arrive(h.prompt, v)
	case h.flags&Returns != 0:
		Spend()
		return h.prompt.(Returner).Return(v)
	}
	return v
}

func resumeLast() (*Handler, Value) {
	k, v := lastResume.k, lastResume.value
	lastResume.k, lastResume.value = Continuation{}, Value{}
	frames := k.enter()
	h := k.handler.reinstall()
	return h, frames.run(v)
}

// handlerFrame is a handler that a capture passed on its way to another.
type handlerFrame struct {
	Link
	inside  segment
	handler *Handler
}

func (f *handlerFrame) Resume(v Value) Value {
	h := f.handler.reinstall()
	return h.Finish(f.inside.run(v))
}
