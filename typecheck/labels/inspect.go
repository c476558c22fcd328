package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// inspection is a way in which the runtime looks into values.
type inspection struct {
	// methods names the overrides that it calls.
	methods []string
	// numbers is set if it may give objects their identity numbers, which count up through the run, and shows if the
	// outcome may reveal those.
	numbers, shows bool
}

var (
	looking    = &inspection{}
	printing   = &inspection{methods: []string{"toString", "hashCode"}, numbers: true, shows: true}
	hashing    = &inspection{methods: []string{"hashCode"}, numbers: true, shows: true}
	comparing  = &inspection{methods: []string{"equals", "hashCode", "compareTo"}, numbers: true}
	encoding   = &inspection{methods: []string{"jsonForm", "toString"}}
	everything = &inspection{methods: []string{"equals", "hashCode", "compareTo", "toString", "jsonForm"}, numbers: true, shows: true}
)

// contents is all that some values hold, at any depth. What a function value has captured stays hidden.
func (a *analysis) contents(values ...value) (all value) {
	var queue []*object
	var seen map[*object]bool
	visit := func(v value) {
		all.taint = all.taint.join(v.taint)
		for _, o := range v.objects {
			if !seen[o] {
				if seen == nil {
					seen = map[*object]bool{}
				}
				seen[o], queue = true, append(queue, o)
			}
		}
	}
	for _, v := range values {
		visit(v)
	}
	for i := 0; i < len(queue); i++ {
		for _, c := range a.cellsOf(queue[i]) {
			visit(a.read(c))
		}
	}
	a.steps += len(queue)
	slices.SortFunc(queue, byID)
	all.objects = queue
	return all
}

func (a *analysis) cellsOf(o *object) []*cell {
	if o.kind == closure {
		return nil
	}
	if o.task != nil {
		return []*cell{&o.task.result, &o.task.failure, &a.schedule}
	}
	if o.kind != instance {
		return append([]*cell{o.shape, o.items, o.keys, o.extra}, o.order...)
	}
	// A field that is set later must already count as read.
	for _, class := range a.lineage(o.class) {
		for _, field := range class.Fields {
			a.field(o, field)
		}
	}
	return o.order
}

// inspect gives all that the outcome of looking into values may depend on, and runs the overrides that may be called.
func (a *analysis) inspect(site any, how *inspection, values ...value) taint {
	all := a.contents(values...)
	if len(all.objects) == 0 && !a.numberedScalars || a.dead {
		return all.taint
	}
	if len(a.overridesAmong(all, how)) > 0 {
		answers := kept(a.context, part{site, how}, func() *cell { return new(cell) })
		a.anyTimes(part{site, how}, func(turn taint) {
			all = a.contents(append(values[:len(values):len(values)], a.read(answers))...)
			a.guard(all.taint)
			for _, method := range a.overridesAmong(all, how) {
				receivers := all.only(func(o *object) bool { return o.kind == instance && a.descends(o.class, method.Owner) })
				a.grow(answers, a.call(site, method, value{}, []value{receivers.with(turn), all.with(turn)}))
				a.dead = false
			}
		})
	}
	return all.taint.join(a.identities(all, how))
}

func (a *analysis) overridesAmong(all value, how *inspection) (found []*ir.Func) {
	for _, o := range all.objects {
		if o.kind != instance {
			continue
		}
		for _, name := range how.methods {
			if how == printing && name == "hashCode" && (o.class.Data || a.printsByLibrary(o.class)) {
				continue
			}
			for _, method := range a.callbacks(o.class, name) {
				if !slices.Contains(found, method) {
					found = append(found, method)
				}
			}
		}
	}
	return found
}

// identities accounts for the counter that numbers objects when they are first hashed or printed.
func (a *analysis) identities(all value, how *inspection) taint {
	numbered := a.numberedScalars && how != printing || slices.ContainsFunc(all.objects, func(o *object) bool { return a.hasIdentity(o, how) })
	if !how.numbers || !numbered {
		return nil
	}
	a.write(&a.lastIdentity, value{taint: all.taint})
	if !how.shows {
		return nil
	}
	a.touch(nil)
	return a.read(&a.lastIdentity).taint.through(a.site, "it decides the identity number of an object", "")
}

func (a *analysis) hasIdentity(o *object, how *inspection) bool {
	switch {
	case o.kind == collection:
		return o.array || len(o.extra.held.objects) > 0 || how != printing
	case o.kind != instance:
		return o.kind != tree && (how != printing || o.kind != fault && o.kind != hostFault)
	case o.class.Data:
		return false
	case how != printing:
		return true
	}
	isEnum := slices.ContainsFunc(a.lineage(o.class), func(class *ir.Class) bool { return class.Kind == ir.EnumClass })
	return !isEnum && !a.printsByLibrary(o.class)
}

// printsByLibrary reports whether a class has a toString that is known not to show an identity number.
func (f *facts) printsByLibrary(class *ir.Class) bool {
	return slices.ContainsFunc(f.callbacks(class, "toString"), func(m *ir.Func) bool { return m.Library })
}
