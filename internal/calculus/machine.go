package calculus

import (
	"fmt"
	"slices"
	"strings"
)

// Outcome is all that can be seen of a run.
type Outcome struct {
	Thrown bool
	Value  int
	Notes  []int
	// Escapes holds each operation that was performed inside a call of a top-level function and not handled there.
	Escapes []Escape
}

// Escape is an operation on its way out of a function.
type Escape struct {
	Function, Operation string
	// Count is the number of handlers that it needs outside: one, and one more for each mask.
	Count int
}

// String is the line that the prelude's show prints.
func (o Outcome) String() string {
	ending := "gives"
	if o.Thrown {
		ending = "throws"
	}
	return fmt.Sprintf("%s %d after %s", ending, o.Value, strings.ReplaceAll(fmt.Sprint(o.Notes), " ", ", "))
}

// environment maps names to a number, a *location, a function, a *continuation or a *prompt.
type environment struct {
	name    string
	meaning any
	outer   *environment
}

func (e *environment) with(name string, meaning any) *environment {
	return &environment{name, meaning, e}
}

func (e *environment) find(name string) any {
	for e.name != name {
		e = e.outer
	}
	return e.meaning
}

// location is a var in the store.
type location struct {
	value   any
	rewinds int
}

// prompt is the identity of one entry into a handle, a call or a loop.
type prompt struct{ _ bool }

type function func(argument int)

// ending is how a term ended: with a value, or on its way out.
type ending struct {
	kind  endingKind
	value int
	// to is where an exit stops, and then how it goes on from there.
	to   *prompt
	then *ending
}

type endingKind uint8

const (
	gave endingKind = iota
	threw
	exited
)

// frame is one layer of the evaluation context. Only the fields for its kind are set.
type frame struct {
	// next takes a value. Without it, values pass by.
	next func(value int)
	// leave takes every ending.
	leave func(ending)
	// stops is the prompt whose exits end here.
	stops *prompt
	// owns is a var that this part of the context declared.
	owns    *location
	handler *installed
	// masks is one more than the effect that the frame masks.
	masks    int
	function string
}

// machine reduces a term in a context. Each rule sets step to the one that follows.
type machine struct {
	context []frame
	step    func()
	outcome Outcome
	stuck   bool
}

// Evaluate runs a program. It gives up after so many steps, or where the rules end a run with a fault.
func Evaluate(program Program, steps int) (outcome Outcome, finished bool) {
	m := &machine{}
	var env *environment
	for _, f := range program {
		env = env.with(f.Name, m.function(f.Name, f.Param, f.Body, env, true))
	}
	env.meaning.(function)(0)
	for ; m.step != nil; steps-- {
		if steps == 0 {
			return Outcome{}, false
		}
		step := m.step
		m.step = nil
		step()
	}
	return m.outcome, !m.stuck
}

func (m *machine) push(f frame) { m.context = append(m.context, f) }

// evaluate reduces a term, and passes its value to next if that is not nil.
func (m *machine) evaluate(t *Term, env *environment, next func(int)) {
	if next != nil {
		m.push(frame{next: next})
	}
	m.step = func() { m.reduce(t, env) }
}

func (m *machine) give(value int) { m.end(ending{value: value}) }

// end passes an ending to the innermost frame.
func (m *machine) end(e ending) {
	m.step = func() {
		if len(m.context) == 0 {
			m.outcome.Thrown, m.outcome.Value, m.stuck = e.kind == threw, e.value, e.kind == exited
			return
		}
		f := m.context[len(m.context)-1]
		m.context = m.context[:len(m.context)-1]
		switch {
		case f.leave != nil:
			f.leave(e)
		case e.kind == gave && f.next != nil:
			f.next(e.value)
		case e.kind == exited && e.to == f.stops:
			m.end(*e.then)
		default:
			m.end(e)
		}
	}
}

func exit(to *prompt, then ending) ending { return ending{kind: exited, to: to, then: &then} }

func mix(a, b int) int { return (a*3 + b) % 101 }

func (m *machine) function(name, param string, body *Term, env *environment, topLevel bool) function {
	return func(argument int) {
		call := frame{stops: &prompt{}}
		if topLevel {
			call.function = name
		}
		m.push(call)
		m.evaluate(body, env.with(param, argument).with("return "+name, call.stops), nil)
	}
}

func (m *machine) reduce(t *Term, env *environment) {
	first := func(next func(int)) { m.evaluate(t.Parts[0], env, next) }
	rest := func(env *environment) { m.evaluate(t.Parts[len(t.Parts)-1], env, nil) }
	switch t.Form {
	case Number:
		m.give(t.N)
	case Read:
		m.give(load(env.find(t.Name)).(int))
	case Mix:
		first(func(a int) { m.evaluate(t.Parts[1], env, func(b int) { m.give(mix(a, b)) }) })
	case Note:
		first(func(a int) { m.outcome.Notes = append(m.outcome.Notes, a); m.give(a) })
	case Val:
		first(func(a int) { rest(env.with(t.Name, a)) })
	case Var:
		first(func(a int) { rest(env.with(t.Name, m.declare(a))) })
	case Slot:
		rest(env.with(t.Name, m.declare(function(m.give))))
	case Assign:
		first(func(a int) { env.find(t.Name).(*location).value = a; rest(env) })
	case Then:
		first(func(int) { rest(env) })
	case If:
		first(func(a int) { m.evaluate(t.Parts[1+a%2], env, nil) })
	case Lambda, Local:
		if t.Parts[0].mentionsResume() {
			env.find(Resume).(*continuation).take()
		}
		rest(env.with(t.Name, m.function(t.Name, t.Param, t.Parts[0], env, false)))
	case Apply:
		callee := load(env.find(t.Name))
		first(func(a int) { m.apply(callee, a) })
	default:
		m.reduceControl(t, env)
	}
}

func load(meaning any) any {
	if l, isVar := meaning.(*location); isVar {
		return l.value
	}
	return meaning
}

func (m *machine) declare(value any) *location {
	l := &location{value: value}
	m.push(frame{owns: l})
	return l
}

func (m *machine) apply(callee any, argument int) {
	if k, isContinuation := callee.(*continuation); isContinuation {
		m.resume(k, ending{value: argument})
	} else {
		callee.(function)(argument)
	}
}

func (m *machine) reduceControl(t *Term, env *environment) {
	switch t.Form {
	case Loop:
		loop := &prompt{}
		m.push(frame{next: func(int) { m.evaluate(t.Parts[1], env, nil) }})
		m.push(frame{stops: loop})
		m.turns(t, env.with("break "+t.Name, loop), 1, 0)
	case Map:
		m.turns(t, env, 1, 0)
	case Break:
		m.end(exit(env.find("break "+t.Name).(*prompt), ending{}))
	case Continue:
		m.end(exit(env.find("continue "+t.Name).(*prompt), ending{}))
	case Return:
		m.evaluate(t.Parts[0], env, func(a int) { m.end(exit(env.find("return "+t.Name).(*prompt), ending{value: a})) })
	case Throw:
		m.evaluate(t.Parts[0], env, func(a int) { m.end(ending{kind: threw, value: a}) })
	case Catch:
		m.push(frame{leave: func(e ending) {
			if e.kind == threw {
				m.evaluate(t.Parts[1], env.with(t.Param, e.value), nil)
			} else {
				m.end(e)
			}
		}})
		m.evaluate(t.Parts[0], env, nil)
	case Finally:
		m.push(frame{leave: func(e ending) { m.evaluate(t.Parts[1], env, func(int) { m.end(e) }) }})
		m.evaluate(t.Parts[0], env, nil)
	default:
		m.reduceEffect(t, env)
	}
}

// turns runs a loop's body for i and onwards, mixing what the turns give.
func (m *machine) turns(t *Term, env *environment, i, sum int) {
	if i > 2 {
		m.give(sum)
		return
	}
	turn := &prompt{}
	m.push(frame{next: func(value int) { m.turns(t, env, i+1, mix(sum, value)) }})
	m.push(frame{stops: turn})
	m.evaluate(t.Parts[0], env.with(t.Param, i).with("continue "+t.Name, turn), nil)
}

func (m *machine) noteEscape(e Escape) {
	if !slices.Contains(m.outcome.Escapes, e) {
		m.outcome.Escapes = append(m.outcome.Escapes, e)
	}
}
