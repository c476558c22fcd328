package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// primitive is one call of a function of the runtime's.
type primitive struct {
	*analysis
	call *ir.Call
	fn   *ir.Func
	name string
	args []value
	// depends is the primitive's control so far.
	depends taint
}

// shapeOf is which collection a value is, and its size and order. For a string or a number it is the value's taint.
func (a *analysis) shapeOf(v value) taint {
	t := v.taint
	for _, o := range v.objects {
		if o.kind == collection || o.kind == tree {
			t = t.join(a.read(o.shape).taint)
		}
	}
	return t
}

// partOf reads one cell of each collection. Which element is where depends on the shape.
func (a *analysis) partOf(v value, cellOf func(*object) *cell) value {
	all := value{taint: a.shapeOf(v)}
	for _, o := range v.objects {
		if o.kind == collection {
			all = all.join(a.read(cellOf(o)))
		}
	}
	return all
}

func (a *analysis) itemsOf(v value) value {
	return a.partOf(v, func(o *object) *cell { return o.items })
}

func (a *analysis) keysOf(v value) value { return a.partOf(v, func(o *object) *cell { return o.keys }) }

func (a *analysis) extraOf(v value) value {
	return a.partOf(v, func(o *object) *cell { return o.extra })
}

func (p *primitive) items(i int) value { return p.itemsOf(p.args[i]) }

func (p *primitive) last() value { return p.args[len(p.args)-1] }

func (p *primitive) shape(v value) { p.depends = p.depends.join(p.shapeOf(v)) }

func (p *primitive) look(how *inspection, values ...value) *primitive {
	p.depends = p.depends.join(p.inspect(p.call, how, values...))
	return p
}

func (p *primitive) fresh(items, keys value) *object {
	o := p.allocate([2]any{p.call, p.fn}, collection)
	p.note(o.shape, p.depends)
	p.grow(o.items, items)
	p.grow(o.keys, keys)
	return o
}

// anyResult gives a result of the declared type, which may be or hold any of the values.
func (p *primitive) anyResult(all value) value {
	result := p.fn.Result
	if result == nil || p.isScalar(result) || result.Class == p.builtins.Unit || isJSON(result) && len(all.objects) == 0 {
		return value{taint: all.taint}
	}
	o := p.fresh(all, all)
	o.keyed = o.keyed || len(all.objects) > 0 || result.Class == nil || !slices.Contains(orderedResults, result.Class.Name)
	if slices.ContainsFunc(result.Args, func(t *ir.Type) bool { return !p.isScalar(t) }) {
		p.grow(o.items, o.value())
	}
	o.array = result.Class == nil || result.Class.Name != "List" && result.Class.Name != "MutableList"
	return all.join(o.value())
}

// orderedResults names the classes whose instances surely do not compare their elements.
var orderedResults = []string{"List", "MutableList", "Array", "ByteArray"}

func isJSON(t *ir.Type) bool { return t.Class.IsLibrary("Json") }

// change alters the size or order of the first argument, and puts items and keys in it.
func (p *primitive) change(items, keys value) value {
	const kept = "it is put in a collection"
	items.taint, keys.taint = items.taint.through(p.site, kept, ""), keys.taint.through(p.site, kept, "")
	for _, o := range p.args[0].objects {
		if o.kind == collection {
			p.write(o.shape, value{taint: p.depends})
			p.grow(o.items, items)
			p.grow(o.keys, keys)
		}
	}
	return value{}
}

// add changes a collection, which compares its elements if it is a set or a heap.
func (p *primitive) add(item value) value {
	if keyed := p.args[0].only(func(o *object) bool { return o.keyed }); len(keyed.objects) > 0 {
		p.look(comparing, item, p.itemsOf(keyed), p.extraOf(keyed))
	}
	return p.change(item, value{})
}

// replace changes elements and leaves the size. It gives the old ones.
func (p *primitive) replace(item value) value {
	item = item.with(p.depends)
	item.taint = item.taint.through(p.site, "it is put in a collection", "")
	for _, o := range p.args[0].objects {
		if o.kind == collection {
			p.write(o.items, item)
		}
	}
	if p.fn.Result.Class == p.builtins.Unit {
		return value{}
	}
	return p.items(0)
}

func (p *primitive) findKey(key value) *primitive {
	maps := p.args[0]
	p.look(comparing, key, p.keysOf(maps), p.extraOf(maps))
	if p.name == "MapRequire" {
		p.look(printing, key) // for the message
	}
	if slices.ContainsFunc(maps.objects, func(o *object) bool { return o.reorders }) {
		changes(p)
	}
	return p
}

func (p *primitive) mapOf(values value) value {
	keys := p.items(0)
	o := p.look(comparing, keys).fresh(values, keys)
	o.keyed = true
	return o.value()
}

// step moves an iterator, and puts its collection in its place as the first argument.
func (p *primitive) step() *primitive {
	walked := p.extraOf(p.args[0])
	p.shape(walked)
	changes(p)
	p.args = append([]value{walked}, p.args[1:]...)
	return p
}

func sizes(*primitive) value { return value{} }

func changes(p *primitive) value { return p.change(value{}, value{}) }

func copies(p *primitive) value { return p.fresh(p.items(0), value{}).value() }

func looks(how *inspection) flow {
	return func(p *primitive) value { return p.look(how, p.args...).anyResult(value{}) }
}

func newKeyed(p *primitive) value {
	o := p.fresh(value{}, value{})
	o.keyed, o.reorders = true, p.name == "NewAccessOrderMap"
	if len(p.args) > 0 {
		p.grow(o.extra, p.last())
	}
	return o.value()
}

func setOf(p *primitive) value {
	o := p.look(comparing, p.args...).fresh(p.items(0), value{})
	if o.keyed = true; len(p.args) > 1 {
		p.grow(o.extra, p.last())
	}
	return o.value()
}

func mapOfGroups(p *primitive) value {
	group := p.allocate([2]any{p.call, "group"}, collection)
	p.grow(group.items, p.items(1))
	return p.mapOf(group.value())
}

func withDefault(p *primitive) value {
	for _, o := range p.args[0].only(isCollection).objects {
		p.write(o.extra, p.args[1].with(p.depends))
	}
	return p.args[0]
}

func views(p *primitive) (v value) {
	for _, o := range p.args[0].only(isCollection).objects {
		if o.views[p.name] == nil {
			if o.views == nil {
				o.views = map[string]*object{}
			}
			o.views[p.name] = p.newView(o)
		}
		v = v.join(o.views[p.name].value())
	}
	return v
}

func (p *primitive) newView(of *object) *object {
	view := p.newObject(collection)
	view.shape, view.extra, view.views = of.shape, of.extra, map[string]*object{}
	switch p.name {
	case "MapKeys":
		view.items, view.keyed = of.keys, true
	case "MapValues":
		view.items = of.items
	default:
		entry := p.newObject(collection)
		entry.shape, entry.items, entry.keys = of.shape, of.items, of.keys
		view.items.held, view.keyed = entry.value(), of.keyed
	}
	if view.views[p.name] = view; p.name == "MapValues" {
		// Removing a value finds its key again.
		view.keys = of.keys
	}
	return view
}
