package labels

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// value is what an expression may give. The taint is that of the number or text itself, or of which object it is.
// What the objects hold is in their cells.
type value struct {
	taint taint
	// objects is in the order of their ids, and never changed in place.
	objects []*object
}

func (v value) with(t taint) value { return value{v.taint.join(t), v.objects} }

func (v value) join(other value) value {
	v.taint = v.taint.join(other.taint)
	if len(v.objects) == 0 {
		v.objects = other.objects
	} else if !v.holds(other.objects) {
		all := slices.Concat(v.objects, other.objects)
		if v.objects[len(v.objects)-1].id >= other.objects[0].id {
			slices.SortFunc(all, byID)
			all = slices.Compact(all)
		}
		v.objects = all
	}
	return v
}

func byID(a, b *object) int { return a.id - b.id }

func (v value) holds(objects []*object) bool {
	if len(objects) > 0 && len(objects) == len(v.objects) && &objects[0] == &v.objects[0] {
		return true
	}
	for _, o := range objects {
		if _, found := slices.BinarySearchFunc(v.objects, o, byID); !found {
			return false
		}
	}
	return true
}

func (v value) only(keep func(*object) bool) value {
	if drop := func(o *object) bool { return !keep(o) }; slices.ContainsFunc(v.objects, drop) {
		v.objects = slices.DeleteFunc(slices.Clone(v.objects), drop)
	}
	return v
}

type objectKind uint8

const (
	instance     objectKind = iota
	collection              // any object of the runtime's: also an entry, an iterator, a range, a StringBuilder
	tree                    // Json with labels on some paths
	closure                 // a function value
	continuation            // a resume
	fault                   // an exception of the runtime's
	hostFault               // a HostError or a Denied
	deferred                // the result of async
)

// object stands for all the objects that one expression makes in one context.
type object struct {
	id   int
	kind objectKind
	born int
	self []*object
	// initialiser is the one that was running when the object was first made.
	initialiser *initialiser

	class *ir.Class
	// fields holds an instance's cells by *ir.Field, and a tree's by name. order keeps walks repeatable.
	fields map[any]*cell
	order  []*cell

	// shape is the size and order of a collection, or the text of a StringBuilder or a fault. extra is a collection's
	// comparator or default, or an iterator's collection. Views share cells.
	shape, items, keys, extra *cell
	// keyed collections compare what is added, an array prints as its identity, and a lookup reorders an LRU map.
	keyed, array, reorders bool
	views                  map[string]*object

	fn    *ir.Func
	scope *context
	site  diag.Span

	resumes *resumption
	task    *task
}

func (o *object) value() value { return value{objects: o.self} }

func isCollection(o *object) bool { return o.kind == collection }

// cell is a variable, a field or a part of a collection, or a record of the analysis's own. It only grows.
type cell struct {
	held value
	// born points to the time when the cell's owner was last made. It is nil for what lasts as long as the run.
	born              *int
	readAt, writtenAt int
	mutable           bool
	// initialiser is the one that was running when the cell was made.
	initialiser *initialiser
}

func (c *cell) birth() int {
	if c.born == nil {
		return 0
	}
	return *c.born
}

// memory is the abstract run's time, and what it knows of changes.
type memory struct {
	clock int
	// floor is the latest birth that anything new may have. It is set while code runs again for the sake of an
	// activation that began earlier, whose objects are older than the guards since.
	floor int
	// stale is the latest time at which a cell was read that has grown since, and growths counts such events.
	stale, growths int
	// skippedAt is when a call was last answered from its summary, which may stand for a read of any cell.
	skippedAt int
	// delays holds the activations in progress that may have been held up while other code ran.
	delays []delay
}

// delay is an activation that may go on later than it began. when is what that time depends on.
type delay struct {
	began int
	when  *cell
}

func (a *analysis) tick() int {
	a.clock++
	return a.clock
}

func (a *analysis) now() int { return min(a.clock, a.floor) }

func (a *analysis) read(c *cell) value {
	c.readAt = a.clock
	v := c.held
	if c.mutable {
		a.touch(c)
		for _, d := range a.delays {
			if c.birth() < d.began && c.writtenAt > 0 && max(c.writtenAt, a.skippedAt) >= d.began {
				v = v.with(a.read(d.when).taint)
			}
		}
	}
	return v
}

// grow adds to a cell whatever the guards are: for a first value, or one that has taken them already.
func (a *analysis) grow(c *cell, v value) {
	if c.held.taint.covers(v.taint) && c.held.holds(v.objects) {
		return
	}
	c.held = c.held.join(v)
	if c.readAt > 0 {
		a.stale = max(a.stale, c.readAt, a.skippedAt)
		a.growths++
	}
}

func (a *analysis) note(c *cell, t taint) { a.grow(c, value{taint: t}) }

// write is an assignment by the script.
func (a *analysis) write(c *cell, v value) {
	if c.mutable {
		a.touch(c)
	}
	c.writtenAt = a.clock
	a.grow(c, v.with(a.guardsSince(c.birth())))
}

// unsettle makes every repetition in progress take another pass.
func (a *analysis) unsettle() {
	a.stale = a.clock
	a.growths++
}

func (a *analysis) newObject(kind objectKind) *object {
	o := &object{id: a.tick(), kind: kind, initialiser: a.initialising}
	o.self = []*object{o}
	if kind != instance && kind != closure {
		parts := new([4]cell)
		for i := range parts {
			parts[i] = cell{born: &o.born, mutable: kind == collection, initialiser: a.initialising}
		}
		o.shape, o.items, o.keys, o.extra = &parts[0], &parts[1], &parts[2], &parts[3]
	}
	return o
}

// allocate gives the object that a site makes in the current context.
func (a *analysis) allocate(site any, kind objectKind) *object {
	o := kept(a.context, part{site, kind}, func() *object { return a.newObject(kind) })
	o.born = a.now()
	return o
}

func (a *analysis) field(o *object, name any) *cell {
	c := o.fields[name]
	if c == nil {
		declared, isField := name.(*ir.Field)
		c = &cell{born: &o.born, mutable: isField && declared.Mutable, initialiser: o.initialiser}
		if o.fields == nil {
			o.fields = map[any]*cell{}
		}
		o.fields[name], o.order = c, append(o.order, c)
	}
	return c
}
