package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// place is something that gives the same value each time that it is read, until its root is assigned: a variable, or a
// chain of vals from one.
type place struct {
	parent *place
	// member is an *ir.Var or an *ir.Global at the root, and otherwise an *ir.Field.
	member any
}

func (p *place) root() *place {
	for p.parent != nil {
		p = p.parent
	}
	return p
}

// fact says that the value in a place has a type.
type fact struct {
	place *place
	typ   *ir.Type
}

// assignment says whether a variable has its value.
type assignment uint8

const (
	assigned assignment = iota
	unassigned
	maybeAssigned
)

// event is a step in what is known. One without a type is an assignment, which ends the facts about its root.
type event struct {
	fact
	state    assignment
	previous *event
	depth    int
	memo     map[*place][]*ir.Type
}

// flow is what is known at a point in the code, as an immutable history.
type flow struct {
	latest *event
	// dead is set where control cannot arrive.
	dead bool
}

func (f flow) depth() int {
	if f.latest == nil {
		return 0
	}
	return f.latest.depth
}

func (f flow) after(e event) flow {
	e.previous, e.depth = f.latest, f.depth()+1
	return flow{&e, f.dead}
}

func (f flow) declare(p *place) flow { return f.after(event{fact: fact{place: p}, state: unassigned}) }

func (f flow) assign(p *place) flow { return f.after(event{fact: fact{place: p}}) }

// typesOf returns the types that a place is known to have, latest first.
func (f flow) typesOf(p *place) []*ir.Type {
	return f.latest.typesOf(p)
}

// memoSpacing is how far apart the events are that remember searches, so that a long function is not searched again
// for each read.
const memoSpacing = 64

func (e *event) typesOf(p *place) (types []*ir.Type) {
	var first *event
	before := 0
	for root := p.root(); e != nil && (e.typ != nil || e.place != root); e = e.previous {
		if e.depth%memoSpacing == 0 {
			if rest, known := e.memo[p]; known {
				types = append(types, rest...)
				break
			}
			if first == nil {
				first, before = e, len(types)
			}
		}
		if e.place == p {
			types = append(types, e.typ)
		}
	}
	if first != nil {
		if first.memo == nil {
			first.memo = map[*place][]*ir.Type{}
		}
		first.memo[p] = withoutRepeats(types[before:])
	}
	return types
}

func withoutRepeats(types []*ir.Type) (kept []*ir.Type) {
	for _, t := range types {
		if !slices.ContainsFunc(kept, func(other *ir.Type) bool { return sameType(t, other) }) {
			kept = append(kept, t)
		}
	}
	return kept
}

func (f flow) stateOf(p *place) assignment {
	for e := f.latest; e != nil; e = e.previous {
		if e.place == p && e.typ == nil {
			return e.state
		}
	}
	return assigned
}

// implications are the facts that follow from an expression's value.
type implications struct{ ifTrue, ifFalse, ifNotNull []fact }

// knowledge holds what smart casts need beyond the flow.
type knowledge struct {
	places map[place]*place
	// narrowed and deferred hold the places that have ever had a fact, or been declared without a value. No other
	// place needs a search of the flow.
	narrowed, deferred map[*place]bool
	// implied is keyed by an ir.Expr, or by the *place of a val.
	implied map[any]implications
	// standIns maps the variable that holds the subject of a when to the place that it was read from.
	standIns map[*place]*place
	// safeReads holds the place that each x?.name reads, and subjects the type of the subject of each when.
	safeReads map[ir.Expr]*place
	subjects  map[*ir.Var]*ir.Type
	// declaredAt holds where each variable without a value is declared.
	declaredAt map[*place]position
	// mutables holds the vars, with where each is declared.
	mutables map[*place]*mutableVar
	// watched holds, by name, the vars that have had a fact or been declared without a value.
	watched     map[string][]*mutableVar
	assignments map[*diag.Source]*assignmentIndex

	hindsight *hindsight
	// takenInPlace holds the parameters whose lambdas have been checked as running during the call only.
	takenInPlace map[inlineParam]bool
	castsVars    bool
	// multiShot is nil until mayResumeTwice is asked.
	multiShot *bool
}

// mutableVar is a var.
type mutableVar struct {
	place    *place
	name     string
	frame    *frame
	declared origin
	// casts holds, for each smart cast so far, the code that may run before it.
	casts []diag.Span
	// extent runs from the declaration to the end of its scope.
	extent diag.Span
	// shared is set once it is known to be assigned by code that may run at any time.
	shared, watched bool
}

func newKnowledge() knowledge {
	return knowledge{
		places: map[place]*place{}, narrowed: map[*place]bool{}, deferred: map[*place]bool{}, implied: map[any]implications{},
		safeReads: map[ir.Expr]*place{}, subjects: map[*ir.Var]*ir.Type{}, declaredAt: map[*place]position{},
		standIns: map[*place]*place{}, mutables: map[*place]*mutableVar{}, assignments: map[*diag.Source]*assignmentIndex{},
		watched: map[string][]*mutableVar{}, hindsight: newHindsight(), takenInPlace: map[inlineParam]bool{},
	}
}

func (c *checker) placeOf(parent *place, member any) *place {
	key := place{parent, member}
	if c.places[key] == nil {
		c.places[key] = &key
	}
	return c.places[key]
}

// placeRead is the place that an expression reads, or nil.
func (c *checker) placeRead(e ir.Expr) *place {
	switch e := e.(type) {
	case *ir.Get:
		return c.placeOf(nil, e.Var)
	case *ir.GetGlobal:
		if p := c.placeOf(nil, e.Global); !e.Global.Mutable || c.mutables[p] != nil {
			return p
		}
	case *ir.GetField:
		if parent := c.placeRead(e.Object); parent != nil && !e.Field.Mutable {
			return c.placeOf(parent, e.Field)
		}
	case *ir.Cast:
		return c.placeRead(e.Value)
	}
	return nil
}

// isStable reports whether nothing can change a place between a test of it and the code being checked.
func (c *checker) isStable(p *place, at diag.Span) bool {
	m := c.mutables[p.root()]
	if m == nil {
		return true
	}
	if m.shared || c.hindsight.forbidsCast(m, at) {
		return false
	}
	detached := c.frame.detached(m.frame)
	if detached == nil {
		return true
	}
	later := m.extent
	if detached.root() == m.frame.root() {
		later.Start = detached.fn.Span.Start
	}
	return !c.isAssignedIn(m.name, later)
}

func (c *checker) watch(p *place) {
	if m := c.mutables[p.root()]; m != nil && !m.watched {
		m.watched = true
		c.watched[m.name] = append(c.watched[m.name], m)
	}
}

func (c *checker) learn(facts ...fact) {
	c.effort.Spend(stepsPerFact * len(facts))
	for _, f := range facts {
		c.narrowed[f.place] = true
		c.watch(f.place)
		c.flow = c.flow.after(event{fact: f})
	}
}

func (c *checker) knowing(start flow, facts []fact) flow {
	c.flow = start
	c.learn(facts...)
	return c.flow
}

// forgetAssignedIn ends the facts about the vars that some code assigns, which may already have run.
func (c *checker) forgetAssignedIn(code diag.Span) {
	if len(c.watched) == 0 {
		return
	}
	for _, name := range c.assignmentsOf(code.Source).namesIn(code) {
		for _, m := range c.watched[name] {
			if m.extent.Source != code.Source || code.Start < m.extent.Start || m.extent.End <= code.Start {
				continue
			}
			state := assigned
			if c.deferred[m.place] && c.flow.stateOf(m.place) != assigned {
				state = maybeAssigned
			}
			c.flow = c.flow.after(event{fact: fact{place: m.place}, state: state})
		}
	}
}

// merge gives what is known where two paths meet.
func (c *checker) merge(a, b flow) flow {
	if a.dead || a.latest == b.latest && !b.dead {
		return b
	}
	if b.dead {
		return a
	}
	var changed []*event
	x, y := a, b
	for x.latest != y.latest {
		if x.depth() < y.depth() {
			x, y = y, x
		}
		changed = append(changed, x.latest)
		x.latest = x.latest.previous
	}
	c.effort.Spend(len(changed))
	merged, seen := x, map[*place]bool{}
	for _, e := range changed {
		if e.typ == nil && !seen[e.place] {
			seen[e.place] = true
			state := assigned
			if c.deferred[e.place] {
				if state = a.stateOf(e.place); state != b.stateOf(e.place) {
					state = maybeAssigned
				}
			}
			merged = merged.after(event{fact: fact{place: e.place}, state: state})
		}
	}
	clear(seen)
	for _, e := range changed {
		if e.typ != nil && !seen[e.place] {
			seen[e.place] = true
			if first, second := a.typesOf(e.place), b.typesOf(e.place); len(first) > 0 && len(second) > 0 {
				merged = merged.after(event{fact: fact{e.place, c.commonSupertype([]*ir.Type{first[0], second[0]}, 0)}})
			}
		}
	}
	return merged
}

// eitherFact returns what holds if either list does.
func (c *checker) eitherFact(a, b []fact) []fact {
	c.effort.Spend(len(a) * len(b) / 16)
	var both []fact
	for _, first := range a {
		for _, second := range b {
			if first.place == second.place {
				both = append(both, fact{first.place, c.commonSupertype([]*ir.Type{first.typ, second.typ}, 0)})
				break
			}
		}
	}
	return both
}

// bothFacts returns what holds if both lists do. Without repeats, a condition that names another twice does not double.
func (c *checker) bothFacts(a, b []fact) []fact {
	c.effort.Spend(len(a) + len(a)*len(b)/16)
	both := slices.Clone(a)
	for _, added := range b {
		if !slices.ContainsFunc(a, func(known fact) bool { return known.place == added.place && sameType(known.typ, added.typ) }) {
			both = append(both, added)
		}
	}
	return both
}

func (c *checker) noteDivergence(e ir.Expr) {
	if is(typeOf(e), c.nothing) {
		c.flow.dead = true
	}
}

// outlasting returns the facts that still hold after some code.
func (c *checker) outlasting(facts []fact, code diag.Span) []fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool {
		m := c.mutables[f.place.root()]
		return m != nil && c.isAssignedIn(m.name, code)
	})
}
