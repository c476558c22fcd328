package calculus

import "slices"

// installed is a handle that has been entered.
type installed struct {
	term   *Term
	env    *environment
	prompt *prompt
}

// continuation is the context between an operation and its handler.
type continuation struct {
	frames  []frame
	handler *installed
	// saved holds the vars that the frames own, as they were at the operation.
	saved              map[*location]location
	resumed, discarded bool
	// taken is a var of the clause, set once the clause has called or stored resume.
	taken *location
}

func (k *continuation) take() { k.taken.value = true }

func (m *machine) reduceEffect(t *Term, env *environment) {
	resume := func() *continuation { return env.find(Resume).(*continuation) }
	switch t.Form {
	case Handle:
		h := &installed{t, env, &prompt{}}
		m.install(h)
		m.evaluate(t.Parts[0], env.with(t.Name, h.prompt), nil)
	case Mask:
		m.push(frame{masks: t.Effect + 1})
		m.evaluate(t.Parts[0], env, nil)
	case Perform:
		m.evaluate(t.Parts[0], env, func(a int) { m.perform(t, env, a) })
	case Store:
		resume().take()
		env.find(t.Name).(*location).value = resume()
		m.evaluate(t.Parts[0], env, nil)
	case Raise:
		resume().take()
		m.evaluate(t.Parts[0], env, func(a int) { m.resume(resume(), ending{kind: threw, value: a}) })
	case Discard:
		m.push(frame{next: func(int) { m.evaluate(t.Parts[0], env, nil) }})
		k := resume()
		k.take()
		if k.discarded = true; k.resumed {
			m.give(0)
		} else {
			m.unwind(k, m.delimit(), ending{})
		}
	default:
		panic("calculus: unknown form")
	}
}

func (m *machine) install(h *installed) {
	f := frame{handler: h, stops: h.prompt}
	if clauses := h.term.Handler; clauses.Return != nil {
		f.next = func(value int) { m.evaluate(clauses.Return, h.env.with(clauses.Param, value), nil) }
	}
	m.push(f)
}

// findHandler returns the index in the context of the handler that takes an operation.
func (m *machine) findHandler(t *Term, env *environment) int {
	skip := 0
	for i, f := range slices.Backward(m.context) {
		switch {
		case t.Name != "":
			if f.handler != nil && f.handler.prompt == env.find(t.Name) {
				return i
			}
		case f.masks == t.Effect+1:
			skip++
		case f.function != "":
			m.noteEscape(Escape{f.function, Effects[t.Effect] + "." + Operations[t.Op], skip + 1})
		case f.handler != nil && f.handler.term.Effect == t.Effect:
			if skip == 0 {
				return i
			}
			skip--
		}
	}
	panic("calculus: a well-typed program met an unhandled operation")
}

func (m *machine) perform(t *Term, env *environment, argument int) {
	at := m.findHandler(t, env)
	h := m.context[at].handler
	k := &continuation{frames: slices.Clone(m.context[at+1:]), handler: h, saved: map[*location]location{}}
	for _, f := range k.frames {
		if f.owns != nil {
			k.saved[f.owns] = *f.owns
		}
	}
	m.context = m.context[:at]
	k.taken = m.declare(false)
	m.push(frame{leave: func(e ending) {
		switch {
		case k.taken.value == true:
			m.end(e)
		case h.term.Handler.Shallow:
			m.unwind(k, m.delimit(), e)
		default:
			m.unwind(k, h.prompt, e)
		}
	}})
	clauses := h.term.Handler
	m.evaluate(clauses.Clauses[t.Op], h.env.with(clauses.Param, argument).with(Resume, k), nil)
}

func (m *machine) delimit() *prompt {
	p := &prompt{}
	m.push(frame{stops: p})
	return p
}

// unwind runs a continuation's finally blocks under its handler, and then goes on with e from the prompt.
func (m *machine) unwind(k *continuation, to *prompt, e ending) {
	if e.kind != exited {
		e = exit(to, e)
	}
	m.install(k.handler)
	m.plug(k, e)
}

func (m *machine) resume(k *continuation, e ending) {
	if k.discarded {
		m.stuck = true
		return
	}
	if !k.handler.term.Handler.Shallow {
		m.install(k.handler)
	}
	m.plug(k, e)
}

// plug puts a continuation's frames back, and ends the operation's call with e.
func (m *machine) plug(k *continuation, e ending) {
	for l, was := range k.saved {
		if k.resumed || l.rewinds != was.rewinds {
			*l = location{was.value, l.rewinds + 1}
		}
	}
	k.resumed = true
	k.take()
	m.context = append(m.context, k.frames...)
	m.end(e)
}
