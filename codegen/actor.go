package codegen

import (
	"strconv"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// The runtime saves and restores an actor's state by shapes. The stored variables are the fields of one instance, the
// root. Only generated code calls guest.SaveState and guest.RestoreState, so no other program links them.

// describeActor writes the program's guest.Actor.
func (g *generator) describeActor() *literal {
	g.forms = map[*ir.Form]int{}
	state, setup := g.source.State, g.source.Entries[0].Setup
	var calls []*literal
	for _, entry := range g.source.Entries {
		if entry.Func != nil {
			calls = append(calls, g.entry(entry.Name, nil, entry.Func))
		}
	}
	actor := new(literal).addList("Calls: []guest.Entry", "", calls)
	root := integer(g.rootShape(state))
	g.callback(actor, "Create", "create", func(b *builder, _ low.Expr) low.Expr {
		b.callFunc(0, b.instance(setup, nil))
		return unit
	})
	g.callback(actor, "Wake", "wake", func(b *builder, _ low.Expr) low.Expr {
		b.cold, b.scope = true, &scope{}
		for _, constant := range state.Constants {
			b.expr(constant)
		}
		b.attempt(0, low.VoidRep, "guest.RestoreState(int($))", root)
		for i, variable := range state.Variables {
			if variable.First != nil {
				b.when(b.get(low.BoolRep, "guest.StateLacks($)", integer(i)), func() { b.expr(variable.First) })
			}
		}
		return unit
	})
	g.callback(actor, "Save", "save", func(b *builder, _ low.Expr) low.Expr {
		b.attempt(0, low.VoidRep, "guest.SaveState(int($))", root)
		return unit
	})
	return actor
}

func (g *generator) rootShape(state *ir.State) int {
	shape, index := g.newShape()
	var fields []*literal
	for _, variable := range state.Variables {
		global := variable.Global
		field := g.storedField(variable.Name, variable.Form, variable.First != nil || global.Lateinit || global.Init != nil)
		if fields = append(fields, field); variable.Template {
			field.add("Template: true")
		}
	}
	shape.add("Kind: guest.ShapeInstance").addList("Fields: []guest.ShapeField", "", fields)
	g.callback(shape, "Read", "readState", func(b *builder, _ low.Expr) low.Expr {
		for _, variable := range state.Variables {
			b.keepGlobal(variable.Global)
		}
		return unit
	})
	g.callback(shape, "Fill", "fillState", func(b *builder, values low.Expr) low.Expr {
		for i, variable := range state.Variables {
			b.whenPresent(values, i+1, func(value low.Expr) { b.setGlobal(variable.Global, value) })
		}
		return unit
	})
	return index
}

func (g *generator) storedField(name string, form *ir.Form, optional bool) *literal {
	field := new(literal).add("Name: $, Shape: $", goText(name), integer(g.formShape(form)))
	if optional {
		field.add("Optional: true")
	}
	return field
}

func (b *builder) keepGlobal(source *ir.Global) {
	variable := b.global(source)
	keep := func() { b.keep(b.compute(variable.rep, variable.name), source.Type) }
	switch {
	case b.constants[source] != nil:
		b.do("guest.KeepField($)", b.coerce(constantOf(b.constants[source]), low.ValueRep))
	case source.Init != nil:
		b.branch(b.compute(low.BoolRep, b.startedFlag(source)), keep, b.keepAbsent)
	default:
		keep()
	}
}

// keep passes on the value of a variable or a field, which may not have been set yet.
func (b *builder) keep(value low.Expr, t *ir.Type) {
	present := func() { b.do("guest.KeepField($)", b.coerce(value, low.ValueRep)) }
	switch {
	case isUnit(t):
		b.do("guest.KeepField(guest.Unit())")
	case t.Nullable || value.Rep().Scalar() != "":
		present()
	default:
		b.branch(b.isNil(value), b.keepAbsent, present)
	}
}

func (b *builder) keepAbsent() { b.do("guest.KeepField(guest.Ref(guest.AbsentTag{}))") }

func (b *builder) whenPresent(values low.Expr, index int, use func(low.Expr)) {
	value := b.compute(low.ValueRep, "$["+strconv.Itoa(index)+"]", values)
	_, absent := b.pair(low.PlumbingRep("guest.AbsentTag"), "$.Ref.(guest.AbsentTag)", value)
	b.when(b.not(absent), func() { use(value) })
}

func (g *generator) formShape(form *ir.Form) int {
	if form.Kind == ir.ScalarForm {
		return g.shapeOf(form.Type, form.Type.Class.Span)
	}
	if index, known := g.forms[form]; known {
		return index
	}
	shape, index := g.newShape()
	g.forms[form] = index
	kinds := map[ir.FormKind]string{
		ir.NumeralForm: "Numeral", ir.BuilderForm: "Builder", ir.ListForm: "List", ir.SetForm: "Set", ir.MapForm: "Map",
		ir.EnumForm: "Enum", ir.InstanceForm: "Instance", ir.ChoiceForm: "Choice",
	}
	if shape.add("Kind: guest.Shape"+kinds[form.Kind]+", Name: $", goText(form.Name)); form.Type.Nullable {
		shape.add("Nullable: true")
	}
	if form.Key != nil {
		shape.add("Key: $", integer(g.formShape(form.Key)))
	}
	if form.Elem != nil {
		shape.add("Elem: $", integer(g.formShape(form.Elem)))
	}
	switch form.Kind {
	case ir.ChoiceForm:
		var cases []*literal
		for _, one := range form.Cases {
			cases = append(cases, g.storedField(one.Name, one, false))
		}
		shape.addList("Fields: []guest.ShapeField", "", cases)
	case ir.InstanceForm:
		g.instanceShape(shape, form)
	case ir.NumeralForm:
		g.maker(shape, "make"+form.Name, func(b *builder, values low.Expr) low.Expr {
			return b.attempt(0, low.ValueRep, b.runtimeName("decimal.FromStoredText")+"($[0])", values)
		})
		g.reader(shape, form, func(b *builder, value low.Expr) low.Expr {
			return b.get(low.ValueRep, b.runtimeName("decimal.StoredText")+"($)", value)
		})
	case ir.EnumForm:
		g.enumShape(shape, form.Type.Class)
		fallthrough
	default:
		g.reader(shape, form, func(_ *builder, value low.Expr) low.Expr { return value })
	}
	return index
}

// reader gives a shape the Read that tests a value's class, and then gives what read does.
func (g *generator) reader(shape *literal, form *ir.Form, read func(*builder, low.Expr) low.Expr) {
	g.callback(shape, "Read", "read"+form.Type.Class.Name, func(b *builder, values low.Expr) low.Expr {
		value := b.compute(low.ValueRep, "$[0]", values)
		b.when(b.isInstance(value, form.Type.Class), func() { b.leave(read(b, value)) })
		return null(low.ValueRep)
	})
}

func (g *generator) instanceShape(shape *literal, form *ir.Form) {
	class := form.Type.Class
	var fields []*literal
	var stored []ir.StoredField
	for _, field := range form.Fields {
		if field.Form == nil {
			continue
		}
		described := g.storedField(field.Name, field.Form, field.Field.Lateinit)
		if field.Default != nil {
			g.callback(described, "Default", "default"+field.Field.Name, func(b *builder, _ low.Expr) low.Expr { return b.defaultOf(form, field) })
		}
		fields, stored = append(fields, described), append(stored, field)
	}
	shape.addList("Fields: []guest.ShapeField", "", fields)
	g.maker(shape, "blank"+class.Name, func(b *builder, _ low.Expr) low.Expr { return b.blank(form) })
	g.callback(shape, "Read", "read"+class.Name, func(b *builder, values low.Expr) low.Expr {
		instance, ok := b.asExactly(b.inInterface(b.compute(low.ValueRep, "$[0]", values)), class)
		b.when(ok, func() {
			for _, field := range stored {
				holder, template := b.fieldOf(instance, field.Field)
				b.keep(b.compute(b.fieldRep(field.Field), template, holder), field.Form.Type)
			}
			b.leave(unit)
		})
		return null(low.ValueRep)
	})
	g.callback(shape, "Fill", "fill"+class.Name, func(b *builder, values low.Expr) low.Expr {
		instance := b.coerce(b.compute(low.ValueRep, "$[0]", values), b.layoutOf(class).rep)
		for i, field := range stored {
			b.whenPresent(values, i+1, func(value low.Expr) { b.setField(instance, field.Field, value) })
		}
		return unit
	})
}

// blank makes an instance without running its constructor, which has run once already.
func (b *builder) blank(form *ir.Form) low.Expr {
	class := form.Type.Class
	if form.Shared {
		return b.getGlobal(class.Instance, 0)
	}
	l := b.layoutOf(class)
	instance := b.allocate(l)
	b.rememberType(l, instance, form.Type, class.Span)
	if class.Instance != nil {
		b.setGlobal(class.Instance, instance)
		b.do(b.startedFlag(class.Instance) + " = true")
	}
	for _, field := range form.Fields {
		if field.Form == nil {
			b.setField(instance, field.Field, b.defaultOf(form, field))
		}
	}
	return instance
}

func (b *builder) defaultOf(form *ir.Form, field ir.StoredField) low.Expr {
	return b.callWithoutCapture(0, b.instance(field.Default, form.Type.As(field.Field.Owner).Args))
}
