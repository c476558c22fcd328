package guest

// Discard abandons a continuation for good. If it has not been resumed, its pending finally blocks run.
func (k *Continuation) Discard() {
	if k.history == nil {
		return
	}
	if k.history.discarded = true; !k.history.resumed {
		k.history.stopUnwinding(k.unwind(k.history, Value{}))
	}
}

// afterClause cleans up if the clause has dropped its continuation, or arranges to if the clause was interrupted.
func (k *Continuation) afterClause(v Value) Value {
	dropped := k.handler.flags&Cleans != 0 && k.history.taken.Bits == 0
	switch {
	case signal == capturing && (dropped || k.handler.flags&ResumesLast != 0):
		frame := &clauseFrame{k: *k}
		Push(frame, &frame.Link)
		if dropped {
			Own(&k.history.taken)
		}
	case dropped && k.handler.flags&Shallow != 0:
		// An operation in a finally block would take the handler away, so the unwinding needs an end of its own.
		return k.history.stopUnwinding(k.unwind(k.history, v))
	case dropped:
		return k.unwind(k.handler.prompt, v)
	}
	return v
}

// clauseFrame is the end of a clause that was itself captured.
type clauseFrame struct {
	Link
	k Continuation
}

func (f *clauseFrame) Resume(v Value) Value {
	if lastResume.k.handler == nil {
		return f.k.afterClause(v)
	}
	h, v := resumeLast()
	return h.Finish(v)
}

// unwind runs the frames' finally blocks under their handler, by an abort to the prompt. That then gives the value,
// or goes on with the signal that was set.
func (k *Continuation) unwind(prompt any, v Value) Value {
	Spend()
	switch signal {
	case running:
		Abort(prompt, v)
	case throwing:
		deferThrow(prompt)
	case aborting, capturing, forwarding:
	}
	frames := k.enter()
	h := k.handler.reinstall()
	return h.Finish(frames.run(Value{}))
}

// stopUnwinding ends an unwinding whose prompt is the history itself.
func (h *history) stopUnwinding(v Value) Value {
	if signal == capturing {
		frame := &unwindingFrame{prompt: h}
		Push(frame, &frame.Link)
	}
	return arrive(h, v)
}

type unwindingFrame struct {
	Link
	prompt *history
}

func (f *unwindingFrame) Resume(v Value) Value { return f.prompt.stopUnwinding(v) }
