package rows

import (
	"slices"

	"github.com/effc/effc/diag"
)

// smallCell is the most values that a cell searches one by one.
const smallCell = 8

// value stands for all the functions, objects or named handlers that one place in one frame makes.
type value struct {
	id int
	// self holds this value alone.
	self *cell
	typ  *typ
	// holders are the cells that it has reached.
	holders []*cell

	// function is set on a function value, and handler on the name of a handler.
	function *routine
	handler  *handler
	// assumed is set on a value that stands for a probed function's argument. It is the row of any use of it.
	assumed *row

	// slots holds an object's fields, or the contents of a native collection by the index of their type argument.
	slots map[any]*cell
	// maker is the row of the code that makes the object. It is nil if the object stands for its whole class.
	maker *row
}

// routine is something that can be called: a frame, a lambda, a continuation, or the union of several.
type routine struct {
	row    *row
	params []*cell
	result *cell
	// unwinding is what discarding a shallow handler's continuation adds to its row, by putting the handler back.
	unwinding *row
}

// cell is a set of values. A nil cell is always empty.
type cell struct {
	id    int
	class *classInfo
	// pool is set if the cell is that pool's view of class.
	pool     *pool
	values   []*value
	index    map[*value]bool
	watchers []func(*value)
	// announced counts the values that every watcher has seen.
	announced int
	// wholeClass is set if the cell holds only the object that stands for a class, which is in the shared pool.
	wholeClass bool
	// store is set if the cell is a variable, a field or the result of a function value.
	store *store
}

// store says how long the values in a cell live.
type store struct {
	name string
	// owner is the row of the code that declares it, or nil if it lasts for the whole run.
	owner *row
	// holder is the value that it is part of, or nil.
	holder *value
	at     diag.Span
}

// pool is a set of values that can be read by class.
type pool struct{ byClass map[*classInfo]*cell }

type valueGraph struct {
	// shared holds every value that has been in a position whose type carries no row. every holds all values.
	shared, every *pool
	flows         map[[2]*cell]bool
	changedCells  []*cell
	// clock numbers cells, values and frames in the order of their making.
	clock int
}

func newValueGraph() valueGraph {
	return valueGraph{shared: &pool{map[*classInfo]*cell{}}, every: &pool{map[*classInfo]*cell{}}, flows: map[[2]*cell]bool{}}
}

func (g *valueGraph) tick() int {
	g.clock++
	return g.clock
}

func (g *valueGraph) ownCell(class *classInfo) *cell { return &cell{id: g.tick(), class: class} }

func (g *valueGraph) pooled(p *pool, class *classInfo) *cell {
	if p.byClass[class] == nil {
		p.byClass[class] = &cell{id: g.tick(), class: class, pool: p}
	}
	return p.byClass[class]
}

// anyOf returns a cell with every value of a type that is not followed one by one.
func (g *valueGraph) anyOf(t *typ) *cell {
	if t.class.leaf {
		return nil
	}
	return g.pooled(g.shared, t.class)
}

func (g *valueGraph) everyValueOf(t *typ) *cell {
	if t.class.leaf {
		return nil
	}
	return g.pooled(g.every, t.class)
}

// cellFor returns a place for values of a type.
func (g *valueGraph) cellFor(t *typ) *cell {
	if t.carries {
		return g.ownCell(t.class)
	}
	return g.anyOf(t)
}

func (g *valueGraph) storeFor(t *typ, s store) *cell {
	c := g.cellFor(t)
	if t.carries {
		c.store = &s
	}
	return c
}

func (a *analysis) newValue(t *typ, v *value) *value {
	v.id, v.typ, v.self = a.tick(), t, a.ownCell(t.class)
	a.add(v.self, v)
	a.add(a.pooled(a.every, t.class), v)
	return v
}

// is reports whether the value may be an instance of a class. The runtime makes a native collection, and may give it
// any native class, whatever its declared type says.
func (v *value) is(class *classInfo) bool {
	return v.typ.class.extends(class) || class.native && v.isNativeCollection()
}

func (v *value) isNativeCollection() bool { return v.typ.class.native && v.maker != nil }

func (a *analysis) add(c *cell, v *value) {
	a.effort.Spend(2)
	switch {
	case !v.is(c.class) || c.has(v):
	case c.pool == nil:
		a.insert(c, v)
	default:
		for _, class := range v.typ.class.ancestors {
			a.insert(a.pooled(c.pool, class), v)
		}
		if v.isNativeCollection() {
			for _, class := range a.natives {
				a.insert(a.pooled(c.pool, class), v)
			}
		}
	}
}

func (c *cell) has(v *value) bool {
	if c.index != nil {
		return c.index[v]
	}
	return slices.Contains(c.values, v)
}

func (g *valueGraph) insert(c *cell, v *value) {
	if c.has(v) {
		return
	}
	if c.announced == len(c.values) {
		g.changedCells = append(g.changedCells, c)
	}
	c.values, v.holders = append(c.values, v), append(v.holders, c)
	if c.index == nil && len(c.values) > smallCell {
		c.index = map[*value]bool{}
		for _, held := range c.values {
			c.index[held] = true
		}
	} else if c.index != nil {
		c.index[v] = true
	}
}

// watch calls see once with each value that the cell has or will have.
func (c *cell) watch(see func(*value)) {
	if c == nil {
		return
	}
	c.watchers = append(c.watchers, see)
	for _, v := range c.values[:c.announced] {
		see(v)
	}
}

func (a *analysis) spreadValues() {
	for len(a.changedCells) > 0 {
		for c := takeFirst(&a.changedCells); c.announced < len(c.values); {
			a.effort.Spend(len(c.watchers))
			v := c.values[c.announced]
			c.announced++
			for _, see := range c.watchers {
				see(v)
			}
		}
	}
}

// narrow returns a cell with at least the values of c that are of a class.
func (g *valueGraph) narrow(c *cell, class *classInfo) *cell {
	if c != nil && c.pool != nil && class.extends(c.class) {
		return g.pooled(c.pool, class)
	}
	return c
}

// flow makes to hold whatever from holds.
func (a *analysis) flow(from, to *cell) {
	if from == nil || to == nil || from == to || from.pool == a.shared && to.pool == a.shared {
		return
	}
	from = a.narrow(from, to.class)
	if edge := [2]*cell{from, to}; !a.flows[edge] {
		a.flows[edge] = true
		from.watch(func(v *value) { a.add(to, v) })
	}
}

// as returns the cell by which the values of c are known at type t. Values that are followed one by one stay so at
// any type, until they are stored.
func (a *analysis) as(c *cell, t *typ) *cell {
	switch {
	case t.class.leaf:
		return nil
	case !t.carries && (c == nil || c.pool == a.shared || c.wholeClass):
		return a.anyOf(t)
	}
	c = a.narrow(c, t.class)
	a.boundByType(c, t)
	return c
}

// view identifies something that is derived from a cell, so that it is derived once.
type view struct {
	of   *cell
	as   *typ
	part any
}

// callable returns the union of the functions in a cell, seen at a function type.
func (a *analysis) callable(c *cell, t *typ) *routine {
	key := view{of: a.narrow(c, t.class), as: t}
	if known := a.callables[key]; known != nil {
		return known
	}
	union := a.newRoutine(t)
	a.callables[key] = union
	key.of.watch(func(v *value) {
		if v.function == nil || v.typ.class != t.class {
			return
		}
		for i, param := range v.function.params[:min(len(v.function.params), len(union.params))] {
			a.flow(union.params[i], param)
		}
		a.flow(v.function.result, union.result)
		union.row.include(v.function.row)
	})
	return union
}

// newRoutine returns a routine of a function type that does nothing yet.
func (a *analysis) newRoutine(t *typ) *routine {
	r := &routine{row: a.newRow()}
	for i, arg := range t.args {
		if i < len(t.args)-1 {
			r.params = append(r.params, a.cellFor(arg))
		} else {
			r.result = a.cellFor(arg)
		}
	}
	return r
}

func (a *analysis) functionValue(t *typ, r *routine) *cell {
	v := a.newValue(t, &value{function: r})
	r.row.values = append(r.row.values, v)
	return v.self
}
