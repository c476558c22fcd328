package guest

// Flags describe a handle expression.
type Flags uint8

// The flags of a handler.
const (
	// Shallow handlers are not reinstalled by resume.
	Shallow Flags = 1 << iota
	// Cleans is set if the body may have finally blocks pending when a clause drops its continuation.
	Cleans
	// ResumesLast is set if a clause may end in ResumeLast.
	ResumesLast
	// Traced handlers have a prompt that is a Tracer.
	Traced
)

// Tracer is a prompt that names its handler, for effc run --trace.
type Tracer interface{ Name() *String }

// Handler is one installation of a handle expression.
type Handler struct {
	// prompt holds the variables of the clauses, and identifies the handler however often it is reinstalled.
	prompt any
	inner  evidence
	effect int32
	flags  Flags
}

// Returner is a prompt whose handler has a return clause.
type Returner interface{ Return(Value) Value }

// Clause is a clause that needs its continuation. It reads the operation's arguments with Operand.
type Clause func(prompt any, k *Continuation) Value

// MaxOperands bounds the parameters of an operation that a script handles.
const MaxOperands = 64

// capture is the operation that the stack is being unwound for.
var capture struct {
	handler  *Handler
	clause   Clause
	operands [MaxOperands]Value
}

// lastResume is the resumption that a clause has left for its handler to make.
var lastResume struct {
	k     *Continuation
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
	h := &Handler{prompt: prompt, effect: effect, flags: flags}
	current.extend(&h.inner, int(effect), h)
	h.inner.installed = h
	current = &h.inner
	return h
}

// reinstall puts the handler back for a resumption. Under unchanged handlers the old evidence serves again.
func (h *Handler) reinstall() *Handler {
	if h.inner.outer != current {
		return Install(h.effect, h.flags, h.prompt)
	}
	current = &h.inner
	return h
}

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
func (k *Continuation) ResumeLast(v Value) { lastResume.k, lastResume.value = k, v }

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
		k := &Continuation{frames: takeUnwound(), handler: h}
		if k.frames.cells != nil {
			k.save(k.frames.cells)
		}
		if h.flags&Cleans != 0 {
			k.taken = &Cell{}
		}
		signal = running
		Spend()
		v = capture.clause(h.prompt, k)
		if h.flags&(Cleans|ResumesLast) == 0 {
			return v
		}
		if lastResume.k == nil {
			return k.afterClause(v)
		}
		h, v = resumeLast()
	}
}

// conclude ends a handle whose body did not capture.
func (h *Handler) conclude(v Value) Value {
	if signal == running {
		if returner, ok := h.prompt.(Returner); ok {
			Spend()
			return returner.Return(v)
		}
		return v
	}
	return arrive(h.prompt, v)
}

func resumeLast() (*Handler, Value) {
	k, v := lastResume.k, lastResume.value
	lastResume.k, lastResume.value = nil, Value{}
	k.enter()
	h := k.handler.reinstall()
	return h, k.frames.run(v)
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
