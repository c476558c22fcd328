package guest

// Discard abandons a continuation that has not been resumed: its pending finally blocks run.
func (k *Continuation) Discard() {
	if !k.resumed {
		k.stopUnwinding(k.unwind(k, Value{}))
	}
}

// afterClause cleans up if the clause has dropped its continuation, or arranges to if the clause was interrupted.
func (k *Continuation) afterClause(v Value) Value {
	dropped := k.taken != nil && k.taken.Bits == 0
	switch {
	case signal == capturing && (dropped || k.handler.flags&ResumesLast != 0):
		frame := &clauseFrame{k: k}
		Push(frame, &frame.Link)
		if dropped {
			Own(k.taken)
		}
	case dropped && k.handler.flags&Shallow != 0:
		// An operation in a finally block would take the handler away, so the unwinding needs an end of its own.
		return k.stopUnwinding(k.unwind(k, v))
	case dropped:
		return k.unwind(k.handler.prompt, v)
	}
	return v
}

// clauseFrame is the end of a clause that was itself captured.
type clauseFrame struct {
	Link
	k *Continuation
}

func (f *clauseFrame) Resume(v Value) Value {
	if lastResume.k == nil {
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
	case aborting, capturing:
	}
	k.enter()
	h := k.handler.reinstall()
	return h.Finish(k.frames.run(Value{}))
}

// stopUnwinding ends an unwinding whose prompt is the continuation itself.
func (k *Continuation) stopUnwinding(v Value) Value {
	if signal == capturing {
		frame := &unwindingFrame{k: k}
		Push(frame, &frame.Link)
	}
	return arrive(k, v)
}

type unwindingFrame struct {
	Link
	k *Continuation
}

func (f *unwindingFrame) Resume(v Value) Value { return f.k.stopUnwinding(v) }
