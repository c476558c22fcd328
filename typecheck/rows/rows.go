package rows

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// unbounded is the count of an operation that recursion puts under ever more masks. No handler lowers it.
const unbounded = 64

// label is one thing that a row may hold: an operation, a jump, or what a probed function's argument performs.
type label struct {
	effect *typ
	op     *ir.Func
	// named is the handler that alone takes the operation, or nil if the nearest one does.
	named *handler
	// pinned operations are performed by code that the runtime calls, which cannot be suspended.
	pinned bool
	// assumed labels come from probing a function with arguments that no run need ever pass.
	assumed bool
	// argument is the position, from 1, of the parameter whose row this stands for, and variable its declared name.
	argument int
	variable *ir.RowParam
	// jump is a return, break or continue on its way out to the code whose row is target.
	jump   ir.Expr
	target *row
}

func (l label) qualified() string { return effects.Qualify(l.effect.Class.Name, l.op.Name) }

// String writes an operation as a script would.
func (l label) String() string { return l.effect.String() + "." + l.op.Name }

// step is one call in the chain that leads to an operation, which is the last step.
type step struct {
	function string
	at       diag.Span
	next     *step
}

// fact says that a row holds a label: how many handlers it needs, and why.
type fact struct {
	label
	count int
	chain *step
	// queued is set while the rows that include this one have yet to hear of the count.
	queued bool
}

// row is the set of operations that some code may perform.
type row struct {
	graph *rowGraph
	facts []*fact
	index map[label]*fact
	// outer holds the edges to the rows that include this one, and inner the rows that it includes.
	outer []edge
	inner []*row
	// values holds the function values whose row this is.
	values []*value
}

// edge carries labels outward.
type edge struct {
	to *row
	// function and at are the call site, if that is in the script.
	function string
	at       diag.Span
	// change rewrites a label and its count. A count of zero drops it.
	change func(label, int) (label, int)
}

// What some kinds of work cost, as steps of diag.Effort.
const (
	stepsPerFrame = 50
	stepsPerEdge  = 5
)

type rowGraph struct {
	effort       *diag.Effort
	changedFacts []changedFact
}

type changedFact struct {
	row  *row
	fact *fact
}

func (g *rowGraph) newRow() *row { return &row{graph: g} }

// connect adds an edge out of r. All edges exist before any label moves.
func (r *row) connect(e edge) {
	r.graph.effort.Spend(stepsPerEdge)
	r.outer = append(r.outer, e)
	e.to.inner = append(e.to.inner, r)
}

func (r *row) include(inner *row) { inner.connect(edge{to: r}) }

// raise makes the row hold a label with at least the given count.
func (r *row) raise(l label, count int, chain *step) {
	f := r.index[l]
	if !r.wouldGrow(l, count) {
		return
	}
	if f == nil {
		if r.index == nil {
			r.index = map[label]*fact{}
		}
		f = &fact{label: l}
		r.index[l], r.facts = f, append(r.facts, f)
	}
	f.count, f.chain = count, chain
	if !f.queued {
		f.queued = true
		r.graph.changedFacts = append(r.graph.changedFacts, changedFact{r, f})
	}
}

func (r *row) wouldGrow(l label, count int) bool {
	f := r.index[l]
	return count > 0 && l.target != r && (f == nil || f.count < count)
}

// spreadRows works breadth first, so that the chain of each fact is a shortest one.
func (g *rowGraph) spreadRows() {
	for len(g.changedFacts) > 0 {
		changed := takeFirst(&g.changedFacts)
		changed.fact.queued = false
		g.effort.Spend(stepsPerEdge * len(changed.row.outer))
		for _, e := range changed.row.outer {
			e.carry(changed.fact)
		}
	}
}

func (e edge) carry(f *fact) {
	l, count, chain := f.label, f.count, f.chain
	if e.change != nil {
		l, count = e.change(l, count)
	}
	if !e.to.wouldGrow(l, count) {
		return
	}
	if e.at.IsValid() {
		chain = &step{e.function, e.at, chain}
	}
	e.to.raise(l, count, chain)
}

// within returns the rows of all the code that may run during that of r, and r itself.
func (r *row) within() map[*row]bool {
	seen := map[*row]bool{r: true}
	for queue := []*row{r}; len(queue) > 0; queue = queue[1:] {
		r.graph.effort.Spend(len(queue[0].inner))
		for _, inner := range queue[0].inner {
			if !seen[inner] {
				seen[inner], queue = true, append(queue, inner)
			}
		}
	}
	return seen
}
