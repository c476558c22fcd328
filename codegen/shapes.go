package codegen

import (
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// maxShapes stops a generic data class that contains ever larger forms of itself.
const maxShapes = 20_000

// shapeTable holds the guest.Shape of each type that is decoded from JSON.
type shapeTable struct {
	shapes     []*literal
	shapeIndex map[string]int
	// actor is the guest.Actor of a program that has one, and forms holds the shapes of its state.
	actor *literal
	forms map[*ir.Form]int
}

// literal is a composite literal being written.
type literal struct {
	parts []string
	args  []low.Expr
}

func (l *literal) add(template string, args ...low.Expr) *literal {
	l.parts, l.args = append(l.parts, template), append(l.args, args...)
	return l
}

// addList adds a field that is a slice of literals.
func (l *literal) addList(prefix, separator string, elements []*literal) *literal {
	var text strings.Builder
	var args []low.Expr
	for _, element := range elements {
		text.WriteString(separator + "{" + strings.Join(element.parts, ", ") + "},")
		args = append(args, element.args...)
	}
	return l.add(prefix+"{"+text.String()+strings.TrimSuffix(separator, "\t")+"}", args...)
}

func (g *generator) newShape() (*literal, int) {
	g.shapes = append(g.shapes, &literal{})
	return g.shapes[len(g.shapes)-1], len(g.shapes) - 1
}

func (g *generator) shapeOf(t *ir.Type, at diag.Span) int {
	key := g.typeKey(t, at)
	if index, known := g.shapeIndex[key]; known {
		return index
	}
	if t.Param != nil || len(g.shapes) > maxShapes {
		reject(at, "`"+t.String()+"` cannot be read from JSON", "use a data class whose type arguments are known")
	}
	shape, index := g.newShape()
	g.shapeIndex[key] = index
	kind := g.shapeKind(t.Class)
	shape.add("Kind: guest.Shape" + kind)
	if t.Nullable {
		shape.add("Nullable: true")
	}
	switch kind {
	case "":
		reject(at, "`"+t.String()+"` cannot be read from JSON", "use scalars, Json, lists, sets, maps, data classes, enums or sealed types")
	case "List", "Array", "Set":
		shape.add("Elem: $", integer(g.shapeOf(t.Args[0], at)))
	case "Map":
		shape.add("Key: $, Elem: $", integer(g.shapeOf(t.Args[0], at)), integer(g.shapeOf(t.Args[1], at)))
	case "Record":
		g.recordShape(shape.add("Name: $", goText(t.Class.Name)), t, at)
	case "Handle":
		g.maker(shape, "make"+t.Class.Name, func(b *builder, fields low.Expr) low.Expr {
			handle := b.allocate(b.layoutOf(t.Class))
			b.setField(handle, superclass(t.Class).Fields[0], b.compute(low.ValueRep, "$[0]", fields))
			return handle
		})
	case "Enum":
		g.enumShape(shape.add("Name: $", goText(t.Class.Name)), t.Class)
	case "Sealed":
		shape.add("Name: $", goText(t.Class.Name)).addList("Fields: []guest.ShapeField", "", g.variants(t, t.Class, at))
	}
	return index
}

func (g *generator) shapeKind(class *ir.Class) string {
	builtins := g.source.Builtins
	kinds := map[*ir.Class]string{
		builtins.Unit: "Unit", builtins.Nothing: "Unit", builtins.Boolean: "Boolean", builtins.Int: "Int",
		builtins.Double: "Double", builtins.Char: "Char", builtins.String: "String",
	}
	switch native := annotation(class.Annotations, "Native"); {
	case kinds[class] != "":
		return kinds[class]
	case class.IsLibrary("Number"):
		return "Double"
	case class.IsLibrary("ByteArray"):
		return "Bytes"
	case class.IsLibrary("Array"):
		return "Array"
	case native == "JSON" || native == "Map" || (native == "List" || native == "Set") && len(class.TypeParams) == 1:
		return native
	case class.Library && (class.Name == "Collection" || class.Name == "Iterable"):
		return "List"
	case class.Annotations["Handle"] != nil:
		return "Handle"
	case class.Kind == ir.EnumClass:
		return "Enum"
	case class.Sealed:
		return "Sealed"
	case class.Data || class.Kind == ir.ObjectClass:
		return "Record"
	}
	return ""
}

// variants lists the leaves of a sealed hierarchy.
func (g *generator) variants(t *ir.Type, class *ir.Class, at diag.Span) []*literal {
	var all []*literal
	for _, subclass := range class.Subclasses {
		if subclass.Sealed {
			all = append(all, g.variants(t, subclass, at)...)
			continue
		}
		variant := &ir.Type{Class: subclass, Args: erased(&ir.Func{TypeParams: subclass.TypeParams})}
		types := ir.Substitution{}
		for i, arg := range variant.As(t.Class).Args {
			if arg.Param != nil {
				types[arg.Param] = t.Args[i]
			}
		}
		all = append(all, new(literal).add("Name: $, Shape: $", goText(subclass.Name), integer(g.shapeOf(types.Apply(variant), at))))
	}
	return all
}

func (g *generator) recordShape(shape *literal, t *ir.Type, at diag.Span) {
	class := t.Class
	if class.Kind == ir.ObjectClass {
		g.maker(shape, "make"+class.Name, func(b *builder, _ low.Expr) low.Expr { return b.getGlobal(class.Instance, 0) })
		return
	}
	params := class.Primary.Params[1:]
	g.fieldShapes(shape, params, ir.Bind(class.TypeParams, t.Args), at)
	g.maker(shape, "make"+class.Name, func(b *builder, fields low.Expr) low.Expr {
		return b.construct(class.Primary, t, b.decodedArguments(params, fields), nil, diag.Span{})
	})
}

func (g *generator) fieldShapes(shape *literal, params []*ir.Var, types ir.Substitution, at diag.Span) {
	var fields []*literal
	for _, param := range params {
		field := new(literal).add("Name: $, Shape: $", goText(param.Name), integer(g.shapeOf(types.Apply(param.Type), at)))
		if param.Default != nil {
			field.add("Optional: true")
		}
		fields = append(fields, field)
	}
	if fields != nil {
		shape.addList("Fields: []guest.ShapeField", "", fields)
	}
}

func (b *builder) decodedArguments(params []*ir.Var, fields low.Expr) []argument {
	args := make([]argument, len(params))
	for i, param := range params {
		args[i] = argument{value: b.compute(low.ValueRep, "$["+strconv.Itoa(i)+"]", fields), mayBeAbsent: param.Default != nil}
	}
	return args
}

func (g *generator) enumShape(shape *literal, class *ir.Class) {
	var names []*literal
	for _, entry := range class.Entries {
		names = append(names, new(literal).add("Name: $", goText(entry.Name)))
	}
	shape.addList("Fields: []guest.ShapeField", "", names)
	g.maker(shape, "make"+class.Name, func(b *builder, fields low.Expr) low.Expr {
		ordinal := b.compute(low.IntRep, "$[0].Bits", fields)
		for i, entry := range class.Entries {
			b.when(b.compare("==", ordinal, integer(i)), func() { b.leave(b.getGlobal(entry, 0)) })
		}
		return null(low.ValueRep)
	})
}

// maker gives a shape the function that makes its values.
func (g *generator) maker(shape *literal, name string, body func(b *builder, fields low.Expr) low.Expr) {
	g.callback(shape, "Make", name, body)
}

// callback gives a literal a function that the runtime calls with some values.
func (g *generator) callback(holder *literal, field, name string, body func(b *builder, fields low.Expr) low.Expr) {
	fn := newFunc(g.out.Name(name), low.ValueRep)
	fields := addParam(fn, "fields", low.PlumbingRep("[]guest.Value"))
	g.out.Roots = append(g.out.Roots, fn)
	holder.add(field + ": " + fn.Name)
	g.queue = append(g.queue, func() {
		g.define(fn, &scope{library: true}, func(b *builder) low.Expr {
			if !g.handlesConsole() {
				return body(b, fields)
			}
			return b.callWithoutCapture(0, b.nested(name, low.ValueRep, func(inner *builder) low.Expr { return body(inner, fields) }))
		})
	})
}
