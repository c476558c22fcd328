package labels

import (
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// An actor's whole life is one run: its top-level code, and then a loop that calls any entry point. State that this run
// could not have made, since it comes from another version or other rules, is stood in for by objects of every class
// that its type allows. One object stands for all of a class, so any of them may be the same as any other.

const fromCaller = "a caller or a message"

// restored names an object that stands for restored ones. Variables that may share objects have the same group.
type restored struct {
	group *ir.Stored
	class any
}

// restoration is the making of what stands for one variable.
type restoration struct {
	objects map[restored]*object
	group   *ir.Stored
	labels  taint
	made    map[*ir.Form]value
}

func (a *analysis) runActor(program *ir.Program) {
	var flow effects.ActorFlow
	if a.rules.Actor != nil {
		flow = *a.rules.Actor
	}
	a.start(program.Entries[0].Setup)
	if flow.Restored {
		a.restore(program.State, flow)
	}
	a.call(program, a.topLevel, value{}, nil)
	a.dead = false
	a.runTasks(program)
	a.anyTimes(program.State, func(taint) {
		ways := a.fork()
		ways.way(nil, func() value { return value{} })
		for _, entry := range program.Entries {
			if entry.Func != nil {
				sent := a.labelled(flow.Inputs[entry.Name], fromCaller, "it came with a call of `"+entry.Name+"`")
				ways.way(sent, func() value { a.runEntry(entry, value{}, sent); return value{} })
			}
		}
		ways.join(nil)
	})
	for _, variable := range program.State.Variables {
		held := a.contents(a.read(a.global(variable.Global))).taint.filter(isData)
		a.stored = a.stored.Union(effects.LabelMap{variable.Name: held.labels()})
	}
}

func (a *analysis) restore(state *ir.State, flow effects.ActorFlow) {
	objects := map[restored]*object{}
	for _, variable := range state.Variables {
		r := &restoration{objects: objects, made: map[*ir.Form]value{}}
		if !flow.Shared {
			r.group = variable
		}
		r.labels = a.labelled(flow.Stored[variable.Name], "the stored state", "`"+variable.Name+"` was stored with it")
		a.inherited[variable.Global] = a.standIn(r, variable.Form)
		delete(a.globals, variable.Global)
	}
}

func (a *analysis) standIn(r *restoration, form *ir.Form) value {
	if v, known := r.made[form]; known {
		return v
	}
	v := value{taint: r.labels}
	switch class := form.Type.Class; {
	case form.Kind == ir.ScalarForm || a.isScalar(form.Type):
	case form.Kind == ir.ChoiceForm:
		for _, one := range form.Cases {
			v = v.join(a.standIn(r, one))
		}
	case form.Kind == ir.EnumForm:
		for _, entry := range class.Entries {
			v = v.join(a.getGlobal(entry))
		}
	case form.Shared:
		v = v.join(a.getGlobal(class.Instance))
	case form.Kind == ir.InstanceForm:
		return a.standInInstance(r, form)
	default:
		return a.standInCollection(r, form)
	}
	return v
}

func (a *analysis) restoredObject(r *restoration, form *ir.Form, class any, kind objectKind) *object {
	key := restored{r.group, class}
	if r.objects[key] == nil {
		r.objects[key] = a.newObject(kind)
	}
	r.made[form] = r.objects[key].value().with(r.labels)
	return r.objects[key]
}

func (a *analysis) standInInstance(r *restoration, form *ir.Form) value {
	o := a.restoredObject(r, form, form.Type.Class, instance)
	o.class = form.Type.Class
	for _, field := range form.Fields {
		if field.Default != nil {
			a.grow(a.field(o, field.Field), a.call(field.Field, field.Default, value{}, nil))
		}
		if field.Form != nil {
			a.grow(a.field(o, field.Field), a.standIn(r, field.Form))
		}
	}
	return r.made[form]
}

func (a *analysis) standInCollection(r *restoration, form *ir.Form) value {
	o := a.restoredObject(r, form, form.Kind, collection)
	o.keyed = o.keyed || form.Kind == ir.SetForm || form.Kind == ir.MapForm || form.Type.Class.Name == "Queue" || form.Type.Class.Name == "PriorityQueue"
	o.array = o.array || form.Type.Class.Name == "Array" || form.Type.Class.Name == "ByteArray"
	o.reorders = form.Kind == ir.MapForm && a.rules.Actor.Reorders
	a.note(o.shape, r.labels)
	if form.Key != nil {
		a.grow(o.keys, a.standIn(r, form.Key))
	}
	if form.Elem != nil {
		a.grow(o.items, a.standIn(r, form.Elem))
	}
	return r.made[form]
}

// adoptCode gives a restored collection the comparator or the default of the one that its variable is set to.
func (a *analysis) adoptCode(global *ir.Global, v value) {
	for _, stored := range a.inherited[global].only(isCollection).objects {
		for _, template := range v.only(isCollection).objects {
			a.grow(stored.extra, a.read(template.extra))
		}
	}
}
