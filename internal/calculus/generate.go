package calculus

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// row counts the handlers of each effect.
type row [len(Effects)]int

func (r row) covers(need row) bool {
	for i := range r {
		if r[i] < need[i] {
			return false
		}
	}
	return true
}

// binding is a function, a slot for resume or a named handler. Using it needs the handlers in its row.
type binding struct {
	name   string
	needs  row
	effect int
}

// scope is the typing context. It is copied on the way down.
type scope struct {
	handlers         row
	numbers, vars    []string
	functions, names []binding
	// resume is the row that the resume in scope needs, and stores says whether its clause may store it.
	resume *row
	stores bool
	slot   string
	// loops and function are what a jump may leave.
	loops    []string
	function string
	// goal is a function that the next handle should help to call, or nil.
	goal *binding
}

func add[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

func (s scope) withNumber(name string) scope {
	s.numbers = add(s.numbers, name)
	return s
}

func (s scope) withoutJumps() scope {
	s.loops, s.function = nil, ""
	return s
}

type generator struct {
	*rand.Rand
	prefix string
	names  int
}

// Generate makes a well-typed program. Its names are unlike those of any other seed's, so that many fit in one script.
func Generate(seed uint64) Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), prefix: "p" + strconv.FormatUint(seed, 10) + "f"}
	var program Program
	var functions []binding
	for last := g.IntN(3); len(program) <= last; {
		f := Function{Name: g.name(g.prefix), Param: g.name("x")}
		s := scope{functions: functions, numbers: []string{f.Param}, function: f.Name}
		if len(program) == last {
			f.Body = g.serving(s, 6+g.IntN(1+g.IntN(32)))
		} else {
			for range 1 + g.IntN(2) {
				s.handlers[g.IntN(len(Effects))]++
			}
			f.Body = g.term(s, 3+g.IntN(8))
		}
		program, functions = append(program, f), add(functions, binding{name: f.Name, needs: s.handlers})
	}
	return program
}

// serving makes a handle, with others inside it until one of the functions in scope can be called.
func (g *generator) serving(s scope, size int) *Term {
	if len(s.functions) > 0 {
		s.goal = new(pick(g, s.functions))
	}
	return g.handle(s, size)
}

// pursue makes the body of a handle that serves a function.
func (g *generator) pursue(s scope, size int) *Term {
	goal := s.goal
	if !s.handlers.covers(goal.needs) {
		return g.handleStoring(s, size, "")
	}
	s.goal = nil
	return term(Mix, named(Apply, goal.name, g.term(s, 0)), g.term(s, size))
}

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func term(form Form, parts ...*Term) *Term { return &Term{Form: form, Parts: parts} }

func named(form Form, name string, parts ...*Term) *Term {
	return &Term{Form: form, Name: name, Parts: parts}
}

// term makes a term of about the given size. A production returns nil where it would not be well typed.
func (g *generator) term(s scope, size int) *Term {
	if size <= 0 {
		if all := slices.Concat(s.numbers, s.vars, s.vars); g.IntN(4) > 0 {
			return named(Read, pick(g, all))
		}
		return &Term{Form: Number, N: g.IntN(10)}
	}
	productions := []func(scope, int) *Term{
		g.perform, g.perform, g.perform, g.perform, g.apply, g.apply, g.data, g.data, g.data, g.assign, g.assign,
		g.control, g.control, g.try, g.try, g.jump, g.function, g.handle, g.handle, g.mask, g.resume, g.resume, g.storing,
	}
	for {
		if t := pick(g, productions)(s, size-1); t != nil {
			return t
		}
	}
}

func (g *generator) data(s scope, size int) *Term {
	left := g.IntN(size + 1)
	first, name, inner := g.term(s, left), g.name("v"), s
	form := pick(g, []Form{Mix, Mix, Then, Val, Var, Var})
	switch form {
	case Val:
		inner = s.withNumber(name)
	case Var:
		inner.vars = add(s.vars, name)
	case Then:
		first = term(Note, first)
	default:
	}
	return named(form, name, first, g.term(inner, size-left))
}

func (g *generator) assign(s scope, size int) *Term {
	if len(s.vars) == 0 {
		return nil
	}
	name := pick(g, s.vars)
	return named(Assign, name, term(Mix, named(Read, name), g.term(s, size/2)), g.term(s, size/2))
}

func (g *generator) control(s scope, size int) *Term {
	t := &Term{Form: pick(g, []Form{If, If, Loop, Map}), Name: g.name("loop"), Param: g.name("i")}
	inner := s.withNumber(t.Param)
	switch t.Form {
	case If:
		t.Parts = []*Term{g.term(s, size/3), g.term(s, size/2), g.term(s, size/2)}
	case Loop:
		inner.loops = add(s.loops, t.Name)
		t.Parts = []*Term{term(Note, g.term(inner, size/2)), g.term(s, size/2)}
	default:
		inner.loops = nil
		t.Parts = []*Term{g.term(inner, size)}
	}
	return t
}

func (g *generator) try(s scope, size int) *Term {
	body := g.term(s, size*2/3)
	if g.IntN(3) > 0 {
		return term(Finally, body, term(Note, g.term(s, size/3)))
	}
	t := &Term{Form: Catch, Param: g.name("code")}
	t.Parts = []*Term{body, g.term(s.withNumber(t.Param), size/3)}
	return t
}

func (g *generator) jump(s scope, size int) *Term {
	jump := term(Throw, g.term(s, 0))
	switch choice := g.IntN(3); {
	case choice > 0 && len(s.loops) > 0:
		jump = named(pick(g, []Form{Break, Continue}), pick(g, s.loops))
	case choice == 1 && s.function != "":
		jump = named(Return, s.function, g.term(s, 0))
	}
	return term(If, g.term(s, size/2), jump, g.term(s, size/2))
}

func (g *generator) function(s scope, size int) *Term {
	t := &Term{Form: pick(g, []Form{Lambda, Local}), Name: g.name("f"), Param: g.name("x")}
	inner := s.withNumber(t.Param).withoutJumps()
	if !s.stores {
		inner.resume = nil
	}
	after := s
	after.functions = add(s.functions, binding{name: t.Name, needs: s.handlers})
	t.Parts = []*Term{g.term(inner, size/2), term(Mix, g.term(after, size/2), named(Apply, t.Name, g.term(s, 0)))}
	return t
}

func (g *generator) apply(s scope, size int) *Term {
	if len(s.functions) == 0 {
		return nil
	}
	if f := pick(g, s.functions); s.handlers.covers(f.needs) {
		return named(Apply, f.name, g.term(s, size/2))
	}
	return nil
}

func (g *generator) perform(s scope, size int) *Term {
	t := &Term{Form: Perform, Effect: g.IntN(len(Effects)), Op: g.IntN(len(Operations))}
	if len(s.names) > 0 && g.IntN(2) == 0 {
		handler := pick(g, s.names)
		t.Name, t.Effect = handler.name, handler.effect
	} else if s.handlers[t.Effect] == 0 {
		return nil
	}
	if size < 2 {
		t.Parts = []*Term{g.term(s, size)}
		return t
	}
	t.Parts = []*Term{g.term(s, 0)}
	return term(Mix, t, g.term(s, size-1))
}

func (g *generator) mask(s scope, size int) *Term {
	effect := g.IntN(len(Effects))
	if s.handlers[effect] < 2 {
		return nil
	}
	s.handlers[effect]--
	return &Term{Form: Mask, Effect: effect, Parts: []*Term{g.term(s, size)}}
}

func (g *generator) resume(s scope, size int) *Term {
	if s.resume == nil || !s.handlers.covers(*s.resume) {
		return nil
	}
	switch choice := g.IntN(8); {
	case s.stores && choice == 0:
		return term(Discard, g.term(s, size))
	case s.stores && choice == 1:
		return term(Raise, g.term(s, 0))
	}
	return named(Apply, Resume, g.term(s, size/2))
}

// storing makes a handle whose clauses store resume in a slot, and then code that calls it.
func (g *generator) storing(s scope, size int) *Term {
	if size < 6 {
		return nil
	}
	slot := g.name("k")
	after := s
	after.functions = add(s.functions, binding{name: slot, needs: s.handlers})
	call := func() *Term { return named(Apply, slot, g.term(s, 0)) }
	return named(Slot, slot, term(Mix, g.handleStoring(s, size*2/3, slot), term(Mix, call(), term(Mix, g.term(after, size/3), call()))))
}

func (g *generator) handle(s scope, size int) *Term {
	if size < 4 {
		return nil
	}
	return g.handleStoring(s, size, "")
}

func (g *generator) handleStoring(s scope, size int, slot string) *Term {
	h := &Handler{Param: g.name("y"), Shallow: slot == "" && g.IntN(8) == 0}
	t := &Term{Form: Handle, Effect: g.IntN(len(Effects)), Handler: h}
	goal := s.goal
	for s.goal = nil; goal != nil && !s.handlers.covers(goal.needs) && s.handlers[t.Effect] >= goal.needs[t.Effect]; {
		t.Effect = g.IntN(len(Effects))
	}
	stores := slot != "" || g.IntN(6) == 0
	if stores {
		s = s.withoutJumps()
	}
	body := s
	body.handlers[t.Effect]++
	if !h.Shallow && g.IntN(8) == 0 {
		t.Name = g.name("h")
		body.names = add(s.names, binding{name: t.Name, effect: t.Effect})
	}
	if stores {
		// A continuation that is stored must not carry a call of the resume around it out of that one's clause.
		body.resume = nil
	}
	if body.goal = goal; goal != nil {
		t.Parts = []*Term{g.pursue(body, size*3/4)}
	} else {
		t.Parts = []*Term{g.term(body, size*3/4)}
	}

	clause := s.withNumber(h.Param)
	clause.resume, clause.stores, clause.slot = &s.handlers, stores, slot
	if h.Shallow {
		clause.resume = &body.handlers
	}
	simple := g.IntN(2) == 0 && !stores
	for op := range h.Clauses {
		h.Clauses[op] = g.clause(clause, t, op, size/5, simple)
	}
	if clause.resume = nil; g.IntN(3) == 0 {
		h.Return = g.term(clause, size/6)
	}
	return t
}

// clause makes the forms that the compiler treats apart, as well as any others. A simple one resumes at most once.
func (g *generator) clause(s scope, handle *Term, op, size int, simple bool) *Term {
	plain := s
	plain.resume = nil
	resume := func() *Term { return named(Apply, Resume, g.term(plain, size/2)) }
	if handle.Handler.Shallow {
		again := &Handler{Param: g.name("y")}
		inner := plain.withNumber(again.Param)
		inner.resume, inner.stores = &s.handlers, false
		t := &Term{Form: Handle, Effect: handle.Effect, Handler: again, Parts: []*Term{resume()}}
		for op := range again.Clauses {
			again.Clauses[op] = g.clause(inner, t, op, size/2, simple)
		}
		return term(If, g.term(plain, 0), g.term(s, size), t)
	}
	forms := []func() *Term{
		resume,
		func() *Term { return term(Then, term(Note, g.term(plain, size)), resume()) },
		func() *Term { return term(If, g.term(plain, size), resume(), g.term(plain, size)) },
		func() *Term {
			answer := g.name("answer")
			return named(Val, answer, resume(), term(Mix, named(Read, answer), g.term(plain.withNumber(answer), size)))
		},
	}
	if s.handlers[handle.Effect] > 0 {
		outward := &Term{Form: Perform, Effect: handle.Effect, Op: op, Parts: []*Term{named(Read, handle.Handler.Param)}}
		forms = append(forms, func() *Term { return term(If, g.term(plain, 0), named(Apply, Resume, outward), resume()) })
	}
	if !simple {
		forms = append(forms,
			func() *Term { return term(Mix, resume(), resume()) },
			func() *Term { return term(Then, resume(), resume()) },
			func() *Term { return g.term(s, size+2) },
			func() *Term { return term(Mix, g.term(s, size+1), resume()) })
	}
	if s.slot != "" && g.IntN(3) > 0 {
		return named(Store, s.slot, g.term(s, size))
	}
	return pick(g, forms)()
}
