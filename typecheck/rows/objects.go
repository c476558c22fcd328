package rows

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

type objectTable struct {
	// instances holds the one object that stands for all of a class's instances whose type carries no row.
	instances map[*ir.Class]*value
	// natives holds the classes of the runtime's generic collections.
	natives        []*classInfo
	reads, writes  map[view]*cell
	scripted       map[*cell]*cell
	globals        map[*ir.Global]*cell
	initialisers   map[*ir.Func]*row
	runtimeRows    map[string]*row
	runtimeMethods map[*ir.Class][]*ir.Func
	overriders     map[[2]any]*ir.Func
	decoders       map[*typ]*row
}

func newObjectTable() objectTable {
	return objectTable{
		instances: map[*ir.Class]*value{}, reads: map[view]*cell{}, writes: map[view]*cell{}, scripted: map[*cell]*cell{},
		globals: map[*ir.Global]*cell{}, initialisers: map[*ir.Func]*row{}, runtimeRows: map[string]*row{},
		runtimeMethods: map[*ir.Class][]*ir.Func{}, overriders: map[[2]any]*ir.Func{}, decoders: map[*typ]*row{},
	}
}

// addRuntimeObjects accounts for the values that come to be without a constructor.
func (a *analysis) addRuntimeObjects() {
	for _, class := range a.program.Classes {
		info := a.classOf(class)
		if info.native && len(class.TypeParams) > 0 {
			a.natives = append(a.natives, info)
		}
		if info.native || info.leaf {
			a.instanceOf(class)
		}
	}
}

func (a *analysis) instanceOf(class *ir.Class) *value {
	if a.instances[class] == nil {
		v := a.newValue(a.erasedType(class), &value{})
		a.instances[class], v.self.wholeClass = v, true
		a.add(a.pooled(a.shared, v.typ.class), v)
		a.exposeToRuntime(v)
	}
	return a.instances[class]
}

// newObject returns the object that is made here.
func (s *scope) newObject(t *typ) *value {
	if !t.carries {
		return s.instanceOf(t.Class)
	}
	v := s.newValue(t, &value{maker: s.row})
	s.exposeToRuntime(v)
	return v
}

func (s *scope) construct(e *ir.New) *cell {
	t := s.typeOf(e.Type)
	args := s.evalAll(e.Args)
	if t.Class == nil || e.Constructor == nil {
		return nil
	}
	object := s.newObject(t)
	if e.Into != nil {
		s.flow(object.self, s.global(e.Into))
	}
	s.call(callSite{
		fn: e.Constructor, types: t.args, args: append([]*cell{object.self}, args...),
		written: append([]ir.Expr{e}, e.Args...), receiver: object, site: e, at: e.Span,
	})
	return s.as(object.self, t)
}

// slot returns an object's cell for a field, or for a native collection's contents. It is nil if there is none.
func (a *analysis) slot(v *value, part any) *cell {
	if c, known := v.slots[part]; known {
		return c
	}
	var c *cell
	switch part := part.(type) {
	case *ir.Field:
		if owner := v.typ.As(part.Owner); owner != nil {
			t := a.resolve(bind(nil, part.Owner.TypeParams, a.intern(owner).args), part.Type)
			c = a.storeFor(t, store{name: part.Name, owner: v.maker, holder: v, at: part.Owner.Span})
			a.boundByType(c, t)
		}
	case int:
		if v.typ.class.native && part < len(v.typ.args) {
			c = a.storeFor(v.typ.args[part], store{name: v.typ.Class.Name, owner: v.maker, holder: v})
			a.boundByType(c, v.typ.args[part])
		}
	}
	if v.slots == nil {
		v.slots = map[any]*cell{}
	}
	v.slots[part] = c
	return c
}

// read returns what one part of the objects in a cell may hold.
func (a *analysis) read(objects *cell, part any, t *typ) *cell {
	return a.access(a.reads, view{objects, t, part}, a.flow)
}

// write returns a cell whose values go into one part of the objects in a cell.
func (a *analysis) write(objects *cell, part any, t *typ) *cell {
	return a.access(a.writes, view{objects, t, part}, func(slot, written *cell) { a.flow(written, slot) })
}

func (a *analysis) access(known map[view]*cell, key view, link func(slot, access *cell)) *cell {
	if key.as.class.leaf {
		return nil
	}
	if known[key] == nil {
		access := a.cellFor(key.as)
		known[key] = access
		key.of.watch(func(v *value) { link(a.slot(v, key.part), access) })
	}
	return known[key]
}

func (s *scope) owners(object ir.Expr, field *ir.Field) *cell {
	return s.narrow(s.eval(object), s.classOf(field.Owner))
}

func (s *scope) getField(e *ir.GetField) *cell {
	return s.read(s.owners(e.Object, e.Field), e.Field, s.typeOf(e.Type))
}

func (s *scope) setField(e *ir.SetField) {
	objects, written := s.owners(e.Object, e.Field), s.eval(e.Value)
	if written != nil {
		s.flow(written, s.write(objects, e.Field, s.typeOf(e.Value.Info().Type)))
	}
}

func (s *scope) vararg(e *ir.Vararg) *cell {
	t, elements := s.typeOf(e.Type), s.evalAll(e.Elements)
	if len(t.args) == 0 {
		return s.anyOf(t)
	}
	array := s.newObject(t)
	for i, element := range elements {
		if i < len(e.Spread) && e.Spread[i] {
			element = s.read(element, 0, t.args[0])
		}
		s.flow(element, s.slot(array, 0))
	}
	return s.as(array.self, t)
}

// withoutNatives returns the objects in a cell whose iterators are code in the language.
func (a *analysis) withoutNatives(c *cell) *cell {
	if c != nil && a.scripted[c] == nil {
		kept := a.ownCell(c.class)
		a.scripted[c] = kept
		c.watch(func(v *value) {
			if !v.typ.class.native {
				a.add(kept, v)
			}
		})
	}
	return a.scripted[c]
}

func (a *analysis) global(g *ir.Global) *cell {
	c, known := a.globals[g]
	if !known {
		t := a.intern(g.Type)
		c = a.storeFor(t, store{name: g.Name, at: g.Span})
		a.globals[g] = c
		a.boundByType(c, t)
	}
	return c
}

// useGlobal returns a global's cell, and charges its initialiser, which any use may be the first to run.
func (s *scope) useGlobal(g *ir.Global, at diag.Span) *cell {
	if g.Init != nil {
		if s.initialisers[g.Init] == nil {
			s.initialisers[g.Init] = s.newRow()
			initialiser := s.rootScope(g.Name)
			initialiser.call(callSite{fn: g.Init})
			s.restrict(initialiser.row, s.initialisers[g.Init], "the initialiser of `"+g.Name+"`", g.Span)
		}
		s.charge(s.initialisers[g.Init], at)
	}
	return s.global(g)
}
