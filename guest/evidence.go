package guest

// evidence says which handler takes each effect instance. It is immutable: installing a handler or a mask makes a
// new one. Closures and frames hold none, so a stored continuation finds the handlers of whoever resumes it.
type evidence struct {
	slots []*Handler
	outer *evidence
	// installed is the handler that made this evidence, or nil for a mask.
	installed *Handler
	// context is the same number wherever a script would find the same handlers. Outside them all it is 0.
	context int64
}

var contexts int64

// Context numbers the handlers that are in force.
func Context() int64 { return current.context }

var current = &evidence{}

// installEffects makes room for the effect instances of a program. An empty slot stands for the host.
func installEffects(count int) { current = &evidence{slots: make([]*Handler, count)} }

// Lookup finds the nearest handler of an effect instance, or nil.
func Lookup(effect int) *Handler { return current.slots[effect] }

// Next is the handler of the same effect instance that this one hides, or nil.
func (h *Handler) Next() *Handler { return h.next }

// Find finds the installed handler with the given prompt. It raises if that handler has ended.
func Find(prompt any) *Handler {
	for e := current; e != nil; e = e.outer {
		Spend()
		if e.installed != nil && e.installed.prompt == prompt {
			return e.installed
		}
	}
	Raise(IllegalStateFault, "a named handler was used outside its handle")
	return nil
}

func (e *evidence) extend(into *evidence, effect int, h *Handler) {
	Pay(1 + int64(len(e.slots))/8)
	contexts++
	into.slots = append(into.slots, e.slots...)
	into.slots[effect], into.outer, into.context = h, e, contexts
}

// Mask hides the nearest handler of an effect instance until Unmask.
func Mask(effect int) (outer Place) {
	outer, current = current, &evidence{}
	var next *Handler
	if nearest := outer.slots[effect]; nearest != nil {
		next = nearest.Next()
	}
	outer.extend(current, effect, next)
	return outer
}

// Unmask ends a mask whose body has given a result or signalled.
func Unmask(effect int, outer Place, result Value) Value {
	current = outer
	if signal == capturing {
		frame := &maskFrame{effect: effect}
		frame.inside = enclose(frame, &frame.Link)
	}
	return result
}

type maskFrame struct {
	Link
	inside segment
	effect int
}

func (f *maskFrame) Resume(v Value) Value {
	outer := Mask(f.effect)
	return Unmask(f.effect, outer, f.inside.run(v))
}

// Place is the evidence at an operation's call, kept while its clause runs in place.
type Place = *evidence

// Enter starts a clause in place of its operation: the clause sees the handlers outside its own.
func (h *Handler) Enter() Place {
	place := current
	current = h.inner.outer
	return place
}

// Leave ends a clause that Enter started.
func (h *Handler) Leave(place Place) {
	Restore(place)
	h.Settle()
}

// Restore is the first half of Leave.
func Restore(place Place) { current = place }

// Settle is the second half of Leave, and all that a clause needs if it looks for no handler.
func (h *Handler) Settle() {
	if signal != running {
		h.interrupt()
	}
}

// Forward ends a clause that runs in place, and would resume with what the next handler says to the same operation.
func Forward() { signal = forwarding }

// Forwarded reports whether the clause ended by Forward, and if so clears the signal.
func Forwarded() bool {
	if signal != forwarding {
		return false
	}
	signal = running
	return true
}

// interrupt passes on the signal from a clause that ran in place. The clause belongs outside the handler, so what it
// throws must skip the body's catch blocks, and what it captures must be resumed outside the handler.
func (h *Handler) interrupt() {
	switch signal {
	case throwing:
		deferThrow(h.prompt)
	case capturing:
		frame := &inPlaceFrame{prompt: h.prompt}
		frame.inside = enclose(frame, &frame.Link)
	case running, aborting, forwarding:
	}
}

type inPlaceFrame struct {
	Link
	inside segment
	prompt any
}

// Resume finds the handler anew: the continuation reinstalled it, perhaps under other handlers than before.
func (f *inPlaceFrame) Resume(v Value) Value {
	h := Find(f.prompt)
	if h == nil {
		return Value{}
	}
	place := h.Enter()
	v = f.inside.run(v)
	h.Leave(place)
	return v
}
