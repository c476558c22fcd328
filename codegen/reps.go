package codegen

import (
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/emit"
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// runtimeArities is the number of function interfaces that the runtime declares.
const runtimeArities = 3

func (b *builder) apply(t *ir.Type) *ir.Type { return b.scope.types.Apply(t) }

func (b *builder) applyAll(types []*ir.Type) []*ir.Type {
	applied := make([]*ir.Type, len(types))
	for i, t := range types {
		applied[i] = b.apply(t)
	}
	return applied
}

// rep is the representation of a type of the code being lowered.
func (b *builder) rep(t *ir.Type) low.Rep {
	if t.Param != nil {
		t = b.apply(t)
	}
	return b.repOf(t)
}

// repOf is the representation of a type. A type parameter that is still in it has been erased.
func (g *generator) repOf(t *ir.Type) low.Rep {
	if t.Param != nil {
		return low.ValueRep
	}
	rep := g.classRep(t.Class)
	if t.Nullable && (rep.Kind == low.Void || rep.Scalar() != "") {
		return low.ValueRep
	}
	rep.Nullable = t.Nullable || rep.Kind == low.Value
	return rep
}

// stored is the representation of a parameter, field or global, which must take some space.
func stored(rep low.Rep) low.Rep {
	if rep.Kind == low.Void {
		return low.ValueRep
	}
	return rep
}

func (g *generator) classRep(class *ir.Class) low.Rep {
	rep, known := g.reps[class]
	if !known {
		rep = g.chooseRep(class)
		g.reps[class] = rep
	}
	return rep
}

func (g *generator) chooseRep(class *ir.Class) low.Rep {
	native := annotation(class.Annotations, "Native")
	switch {
	case class == g.source.Builtins.String:
		return low.StringRep
	case native != "":
		return low.Rep{Kind: low.Pointer, Go: "*" + g.runtimeName(native)}
	case class.Kind == ir.FunctionClass:
		return g.functionRep(len(class.TypeParams) - 1)
	case class.Kind == ir.EffectClass:
		return low.AnyRep
	case class == g.source.Builtins.Any || len(g.scalarsIn(class)) > 0:
		return low.ValueRep
	case class.Kind == ir.InterfaceClass || class.Open:
		return low.AnyRep
	}
	return g.layoutOf(class).rep
}

func (g *generator) functionRep(arity int) low.Rep {
	if arity < runtimeArities {
		return low.Rep{Kind: low.Function, Go: "guest.Func" + strconv.Itoa(arity)}
	}
	g.out.Arities[arity] = true
	return low.Rep{Kind: low.Function, Go: "Func_" + strconv.Itoa(arity)}
}

// runtimeName spells a name of the runtime, such as "List" or "regex.Pattern", as the generated package must.
func (g *generator) runtimeName(name string) string {
	path, member, optional := strings.Cut(name, ".")
	if !optional {
		return "guest." + name
	}
	g.out.Imports[path] = true
	return emit.PackageName(path) + "." + member
}

func annotation(annotations map[string][]string, name string) string {
	if args := annotations[name]; len(args) > 0 {
		return args[0]
	}
	return ""
}

// coerce converts a value to a representation that can hold it.
func (b *builder) coerce(value low.Expr, to low.Rep) low.Expr {
	from := value.Rep()
	switch {
	case to.Kind == low.Void:
		return unit
	case from.Go == to.Go:
		return value
	case b.dead || isNull(value) && to.Scalar() == "":
		return null(to)
	}
	if origin := b.origins[value]; origin != nil && origin.Rep().Go == to.Go {
		return origin
	}
	if !b.trustsCasts && from.Kind != low.Plumbing {
		b.requireRep(value, to)
	}
	converted := b.convert(value, to)
	if v, isVar := value.(*low.Var); !isVar || !v.Mutable {
		b.origins[converted] = value
	}
	return converted
}

func (b *builder) coercion(to low.Rep, template string, value low.Expr) low.Expr {
	return b.hold(to, &low.Op{Type: to, Text: template, Args: []low.Expr{value}, Coercion: true})
}

func (b *builder) convert(value low.Expr, to low.Rep) low.Expr {
	switch from := value.Rep(); {
	case to.Kind == low.Value && from.Kind == low.Void:
		return b.coercion(to, "$", unit)
	case to.Kind == low.Value && from.Scalar() != "":
		return b.coercion(to, "guest."+from.Scalar()+"($)", value)
	case to.Kind == low.Value:
		return b.coercion(to, "guest.Ref($)", b.reference(value))
	case to.Scalar() != "":
		return b.coercion(to, "$."+to.Scalar()+"()", b.coerce(value, low.ValueRep))
	case to.Kind == low.Any:
		return b.coercion(to, "any($)", b.reference(value))
	case to.Kind == low.Function && from.Kind == low.Pointer && from.Go == continuationRep.Go:
		return b.coercion(to, to.Go+"($)", value)
	case to.Nullable:
		asserted, _ := b.pair(to, "$.("+to.Go+")", b.inInterface(value))
		return asserted
	}
	return b.coercion(to, "$.("+to.Go+")", b.inInterface(value))
}

// reference gives a Go value that may be assigned to any: a scalar's tag, or nil for null.
func (b *builder) reference(value low.Expr) low.Expr {
	switch from := value.Rep(); from.Kind {
	case low.Any, low.Function:
		return value
	case low.Pointer:
		b.markBoxed(from)
		if !from.Nullable {
			return value
		}
		// Go tells a nil pointer in an interface from no value at all.
		present := from
		present.Nullable = false
		return b.choose(low.AnyRep, b.isNull(value),
			func() low.Expr { return null(low.AnyRep) },
			func() low.Expr { return b.hold(present, value) })
	default:
		return b.coercion(low.AnyRep, "$.Ref", b.coerce(value, low.ValueRep))
	}
}

// inInterface gives a Go value of type any, to which a type assertion can be applied.
func (b *builder) inInterface(value low.Expr) low.Expr {
	reference := b.reference(value)
	if reference.Rep().Kind == low.Any {
		return reference
	}
	return b.coercion(low.AnyRep, "any($)", reference)
}

// narrow converts a value to its type's representation, unless its own says more about it.
func (b *builder) narrow(value low.Expr, to low.Rep) low.Expr {
	switch from := value.Rep(); {
	case to.Kind == low.Void:
		return unit
	case isNull(value) && to.Nullable:
		return value
	case from.Kind == low.Value || from.Kind == low.Any && to.Kind != low.Value:
		value = b.coerce(value, to)
	case to.Kind != low.Value && to.Kind != low.Any && from.Go != to.Go:
		// Only a cast that must fail gets here, or a function value that is still a pointer.
		value = b.coerce(value, to)
	}
	if narrowed := value.Rep(); narrowed.Nullable && !to.Nullable && narrowed.Kind != low.Value {
		narrowed.Nullable = false
		return b.hold(narrowed, value)
	}
	return value
}

// typeKey names a type for use in a map.
func (g *generator) typeKey(t *ir.Type, at diag.Span) string {
	var key strings.Builder
	size := 0
	var write func(*ir.Type)
	write = func(t *ir.Type) {
		if size++; size > maxTypeSize {
			reject(at, "a type here has more than "+strconv.Itoa(maxTypeSize)+" parts",
				"a generic function may be calling itself with ever larger type arguments")
		}
		var head any = t.Class
		if t.Param != nil {
			head = t.Param
		}
		if g.ids[head] == 0 {
			g.ids[head] = len(g.ids) + 1
		}
		key.WriteString(strconv.Itoa(g.ids[head]))
		if t.Nullable {
			key.WriteByte('?')
		}
		key.WriteByte('<')
		for _, arg := range t.Args {
			write(arg)
		}
		key.WriteByte('>')
	}
	write(t)
	return key.String()
}
