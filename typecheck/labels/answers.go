package labels

import (
	"maps"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// maxTypeText bounds a type that grows as it is decoded, as that of a class with a field of type Self<List<T>> does.
const maxTypeText = 400

// labelledTree is Json from the host, with labels on some of its paths.
func (a *analysis) labelledTree(site any, paths effects.LabelMap, from, how string) value {
	root := value{taint: a.labelled(paths[effects.WholeValue], from, how)}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		steps := effects.PathSteps(path)
		if len(steps) == 0 {
			continue
		}
		t := a.labelled(paths[path], from, how+" in `"+path+"`")
		node, prefix := a.allocate([2]any{site, ""}, tree), ""
		root.objects = node.self
		for _, step := range steps[:len(steps)-1] {
			prefix += "." + step
			child := a.allocate([2]any{site, prefix}, tree)
			a.grow(a.field(node, step), child.value())
			node = child
		}
		last := steps[len(steps)-1]
		if a.note(a.field(node, last), t); last != effects.EveryElement {
			// Whether the member is there is part of what is labelled.
			a.note(node.shape, t)
		}
	}
	return root
}

func (a *analysis) childrenOf(json value, names ...string) value {
	v := value{taint: json.taint}
	for _, o := range json.objects {
		for _, name := range names {
			if c := o.fields[name]; o.kind == tree && c != nil {
				v = v.join(a.read(c))
			}
		}
	}
	return v
}

func (a *analysis) memberOf(json value, name string) value {
	return a.childrenOf(json, name, effects.EveryElement)
}

// elementsOf is any element or member of Json.
func (a *analysis) elementsOf(json value) value {
	v := value{taint: json.taint}
	for _, o := range json.objects {
		for _, c := range o.order {
			v = v.join(a.read(c))
		}
	}
	return v
}

func jsonMember(p *primitive) value {
	p.depends = p.args[0].taint.join(p.args[1].taint)
	if key, ok := p.call.Args[1].(*ir.Const); ok {
		if name, ok := key.Value.(string); ok {
			return p.memberOf(p.args[0], name)
		}
	}
	return p.elementsOf(p.args[0])
}

func decodes(p *primitive) value {
	v := p.decode(p.call, p.args[0], p.resolve(p.call.Type), map[decoding]value{})
	p.depends = p.args[0].taint
	if all := p.contents(p.args[0]).taint; p.name == "decode" {
		p.fail(all)
	} else if p.watched() {
		// An accessor fails by the kind of the value alone, but may quote the rest.
		mismatch := p.allocate(p.call, fault)
		p.note(mismatch.shape, all)
		p.throw(mismatch.value(), p.depends)
	}
	return v
}

// decoding names the objects that are made of one part of an answer as one type.
type decoding struct {
	site  any
	class *ir.Class
	typ   string
	node  *object
}

// decode makes a value of a type from Json, as the runtime does for the host's answers.
func (a *analysis) decode(site any, json value, t *ir.Type, made map[decoding]value) value {
	switch {
	case t.Class == nil || len(t.String()) > maxTypeText:
		a.giveUp("it reads data as a type that is not known here")
	case isJSON(t):
		return json
	case a.isScalar(t) || t.Class == a.builtins.Unit || t.Class == a.builtins.Nothing:
		return value{taint: a.contents(json).taint}
	}
	if len(json.objects) > 1 {
		json = value{taint: a.contents(json).taint}
	}
	key := decoding{site: site, class: t.Class, typ: t.String()}
	if len(json.objects) == 1 {
		key.node = json.objects[0]
	}
	known, seen := made[key]
	if seen && known.taint.covers(json.taint) {
		return value{json.taint, known.objects}
	}
	json = json.with(known.taint)
	if t.Class.Annotations["Native"] != nil || t.Class.Library && t.Class.Kind == ir.InterfaceClass {
		return a.decodeCollection(key, json, t, made)
	}
	return a.decodeClass(key, json, t, made)
}

func (a *analysis) decodeCollection(key decoding, json value, t *ir.Type, made map[decoding]value) value {
	o := a.allocate(key, collection)
	v := o.value().with(json.taint)
	made[key] = v
	o.keyed = !slices.Contains(orderedResults, t.Class.Name)
	o.array = t.Class.Name == "Array" || t.Class.Name == "ByteArray"
	elements := a.elementsOf(json)
	if len(t.Args) == 0 {
		return v.with(a.contents(json).taint)
	}
	a.grow(o.items, a.decode(key.site, elements, t.Args[len(t.Args)-1], made))
	switch {
	case len(t.Args) == 2:
		a.grow(o.keys, a.decode(key.site, value{taint: elements.taint}, t.Args[0], made))
		a.note(o.shape, elements.taint)
	case o.keyed:
		a.note(o.shape, a.inspect(key, comparing, a.read(o.items)))
	}
	return v
}

func (a *analysis) decodeClass(key decoding, json value, t *ir.Type, made map[decoding]value) value {
	class := t.Class
	switch {
	case class.Instance != nil:
		return a.getGlobal(class.Instance).with(json.taint)
	case len(class.Entries) > 0:
		v := value{taint: a.contents(json).taint}
		for _, entry := range class.Entries {
			v = v.join(a.getGlobal(entry))
		}
		return v
	case len(class.Subclasses) > 0:
		json = json.with(a.memberOf(json, "type").taint)
		v := value{taint: json.taint}
		for _, subclass := range class.Subclasses {
			v = v.join(a.decode(key.site, json, t.Below(subclass), made))
		}
		return v
	case !class.Data || class.Primary == nil || class.Primary.Body == nil:
		return value{taint: a.contents(json).taint} // a handle
	}
	o := a.allocate(key, instance)
	o.class = class
	v := o.value().with(json.taint)
	made[key] = v
	// A constructor may have code of its own, which runs once for each record in the answer.
	a.anyTimes(key, func(taint) {
		a.guard(json.taint)
		o.born = a.now()
		args := a.decodeArguments(key, class.Primary, 1, ir.Bind(class.TypeParams, t.Args), json, made)
		args[0] = o.value()
		a.call(key, class.Primary, value{}, args)
	})
	return v
}

// decodeArguments fills a function's parameters, from the first given, by name. An absent one takes its default.
func (a *analysis) decodeArguments(site any, fn *ir.Func, first int, types ir.Substitution, json value, made map[decoding]value) []value {
	if made == nil {
		made = map[decoding]value{}
	}
	root := site
	if key, ok := site.(decoding); ok {
		root = key.site
	}
	args := make([]value, len(fn.Params))
	var presence taint
	for i := first; i < len(args); i++ {
		member := a.memberOf(json, fn.Params[i].Name)
		if args[i] = a.decode(root, member, types.Apply(fn.Params[i].Type), made); fn.Params[i].Default != nil {
			presence = presence.join(member.taint)
		}
	}
	ways := a.fork()
	ways.way(nil, func() value { return value{} })
	ways.way(presence, func() value {
		a.fillDefaults(site, fn, value{}, args, func(i int) bool { return i >= first })
		return value{}
	})
	ways.join(nil)
	return args
}
