package codegen

import (
	"slices"
	"strconv"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// classTable holds what has been decided about classes.
type classTable struct {
	reps       map[*ir.Class]low.Rep
	scalars    []*ir.Class
	layouts    map[*ir.Class]*layout
	layoutByGo map[string]*layout
	// members holds the classes whose instances can be found behind a reference of unknown class.
	members []*ir.Class
	// remembered counts the types of all layouts.
	remembered int
}

func newClassTable(program *ir.Program) classTable {
	builtins := program.Builtins
	t := classTable{
		reps: map[*ir.Class]low.Rep{
			builtins.Unit: low.VoidRep, builtins.Nothing: low.VoidRep, builtins.Int: low.IntRep,
			builtins.Double: low.DoubleRep, builtins.Boolean: low.BoolRep, builtins.Char: low.CharRep,
		},
		scalars: []*ir.Class{builtins.Int, builtins.Double, builtins.Boolean, builtins.Char},
		layouts: map[*ir.Class]*layout{}, layoutByGo: map[string]*layout{},
	}
	for _, class := range program.Classes {
		if isNative(class) {
			t.members = append(t.members, class)
		}
	}
	return t
}

func isNative(class *ir.Class) bool { return class.Annotations["Native"] != nil }

// layout is the Go struct of a class. A subclass holds its superclass's as the field base.
type layout struct {
	low.Struct
	class  *ir.Class
	rep    low.Rep
	base   *layout
	fields map[*ir.Field]string
	// An instance needs describing to the runtime only if one is both made and put behind a reference of unknown class.
	made, boxed bool
	// types holds the exact types of the instances, if they remember theirs. The field typeNumber says which.
	types []*ir.Type
	keys  []string
}

func (g *generator) layoutOf(class *ir.Class) *layout {
	if l := g.layouts[class]; l != nil {
		return l
	}
	l := &layout{Struct: low.Struct{Name: g.out.Name(class.Name)}, class: class, fields: map[*ir.Field]string{}}
	l.rep = low.Rep{Kind: low.Pointer, Go: "*" + l.Name}
	g.layouts[class], g.layoutByGo[l.rep.Go] = l, l
	g.out.Structs = append(g.out.Structs, &l.Struct)
	if super := superclass(class); super != nil {
		l.base = g.layoutOf(super)
		l.Fields = append(l.Fields, low.Field{Name: "base", Go: l.base.Name})
	}
	for i, field := range class.Fields {
		l.fields[field] = low.Identifier(field.Name, "field") + "_" + strconv.Itoa(i)
		l.Fields = append(l.Fields, low.Field{Name: l.fields[field], Go: g.fieldRep(field).Go})
	}
	if len(l.Fields) == 0 || l.base != nil && len(class.Fields) == 0 && !l.base.hasFields() {
		// Go may give all empty structs one address, and each instance needs its own.
		l.Fields = append(l.Fields, low.Field{Name: "_", Go: "bool"})
	}
	return l
}

func (l *layout) hasFields() bool {
	return len(l.class.Fields) > 0 || l.base != nil && l.base.hasFields()
}

func (g *generator) fieldRep(field *ir.Field) low.Rep { return stored(g.repOf(field.Type)) }

// instanceRep is the representation of an instance of exactly this class.
func (g *generator) instanceRep(class *ir.Class) low.Rep {
	if isNative(class) {
		return g.classRep(class)
	}
	return g.layoutOf(class).rep
}

func superclass(class *ir.Class) *ir.Class {
	for _, super := range class.Supers {
		if super.Class.Kind != ir.InterfaceClass && super.Class.Kind != ir.FunctionClass && super.Class.Name != "Any" {
			return super.Class
		}
	}
	return nil
}

// scalarsIn returns the representations of the scalar types that inherit from a class.
func (g *generator) scalarsIn(class *ir.Class) []low.Rep {
	var reps []low.Rep
	for _, scalar := range g.scalars {
		if ir.Inherits(scalar, class) {
			reps = append(reps, g.reps[scalar])
		}
	}
	return reps
}

func (g *generator) membersOf(ancestor *ir.Class) []*ir.Class {
	var members []*ir.Class
	for _, class := range g.members {
		if ir.Inherits(class, ancestor) && !coveredBySuper(class, ancestor) {
			members = append(members, class)
		}
	}
	return members
}

// coveredBySuper reports whether a native class's instances already count as an ancestor's through a supertype.
func coveredBySuper(class, ancestor *ir.Class) bool {
	return isNative(class) && slices.ContainsFunc(class.Supers, func(super *ir.Type) bool {
		return isNative(super.Class) && ir.Inherits(super.Class, ancestor)
	})
}

func (g *generator) markBoxed(rep low.Rep) {
	if l := g.layoutByGo[rep.Go]; l != nil {
		g.mark(l, &l.boxed)
	}
}

func (g *generator) mark(l *layout, flag *bool) {
	if *flag {
		return
	}
	if *flag = true; l.made && l.boxed {
		g.members = append(g.members, l.class)
		g.queue = append(g.queue, func() { g.describe(l) })
	}
}

func (b *builder) allocate(l *layout) low.Expr {
	b.mark(l, &l.made)
	return b.result(l.rep, &low.Stmt{Kind: low.Do, Text: "&" + l.Name + "{}", Removable: true})
}

func (b *builder) construct(constructor *ir.Func, t *ir.Type, args []argument, into *ir.Global, at diag.Span) low.Expr {
	l := b.layoutOf(t.Class)
	// The defaults come first: if one is resumed twice, each resumption makes its own instance.
	app := &application{fn: constructor, typeArgs: t.Args, args: append(given(null(l.rep)), args...), direct: true, span: at}
	b.fillDefaults(app)
	instance := b.allocate(l)
	b.rememberType(l, instance, t, at)
	if into != nil {
		b.setGlobal(into, instance)
	}
	app.args[0].value = instance
	b.applyFunc(app)
	return instance
}

func (b *builder) rememberType(l *layout, instance low.Expr, t *ir.Type, at diag.Span) {
	if !b.remembersTypes(l.class) {
		return
	}
	if len(l.types) == 0 {
		l.Fields = append(l.Fields, low.Field{Name: "typeNumber", Go: "int64"})
	}
	key := b.typeKey(t, at)
	if !slices.Contains(l.keys, key) {
		l.types, l.keys = append(l.types, t), append(l.keys, key)
		b.remembered++
	}
	b.do("$.typeNumber = $", instance, integer(slices.Index(l.keys, key)))
}

// fieldOf gives a pointer to a struct that has the field, and the template that selects it.
func (b *builder) fieldOf(object low.Expr, field *ir.Field) (holder low.Expr, template string) {
	owner := b.layoutOf(field.Owner)
	l := b.layoutByGo[object.Rep().Go]
	switch {
	case l != nil && ir.Inherits(l.class, field.Owner):
	case field.Owner.Open:
		object, l = b.callFunc(0, b.baseFinder(owner), b.inInterface(object)), owner
	default:
		object, l = b.coerce(object, owner.rep), owner
	}
	return object, "$" + l.pathTo(owner) + "." + owner.fields[field]
}

func (l *layout) pathTo(ancestor *layout) string {
	if l == ancestor {
		return ""
	}
	return ".base" + l.base.pathTo(ancestor)
}

// baseFinder is the function that finds an open class's struct in an instance of any of its subclasses.
func (g *generator) baseFinder(base *layout) *low.Func {
	return g.openSet(openSetKey{base.class, "base"}, func() *openSet {
		fn := newFunc(g.out.Name("as"+base.class.Name), base.rep, low.AnyRep)
		return &openSet{fn: fn, size: func() int { return len(g.membersOf(base.class)) }, build: func(b *builder) low.Expr {
			for _, member := range g.membersOf(base.class) {
				instance, ok := b.asExactly(fn.Params[0], member)
				b.when(ok, func() {
					if member == base.class {
						b.leave(instance)
					} else {
						b.leave(b.compute(base.rep, "&$"+g.layoutOf(member).pathTo(base), instance))
					}
				})
			}
			return null(base.rep)
		}}
	})
}

func (b *builder) getField(object low.Expr, field *ir.Field, at diag.Span) low.Expr {
	if b.dead {
		return unit
	}
	holder, template := b.fieldOf(object, field)
	value := b.compute(b.fieldRep(field), template, holder)
	if field.Lateinit {
		b.requireInitialised(value, "lateinit property "+field.Name+" has not been initialized", b.site(at))
	}
	return value
}

func (b *builder) requireInitialised(value low.Expr, message string, site int) {
	if value.Rep().Scalar() == "" {
		b.when(b.isNil(value), func() { b.raise(site, "guest.Raise(guest.UninitializedFault, $)", goText(message)) })
	}
}

func (b *builder) setField(object low.Expr, field *ir.Field, value low.Expr) low.Expr {
	if !b.dead {
		holder, template := b.fieldOf(object, field)
		b.do(template+" = $", holder, b.coerce(value, b.fieldRep(field)))
	}
	return unit
}
