package codegen

import (
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

var listRep = low.Rep{Kind: low.Pointer, Go: "*guest.List"}

// external calls a function that has no body in the language.
func (b *builder) external(app *application) low.Expr {
	args := valuesOf(app.args)
	if name := annotation(app.fn.Annotations, "Intrinsic"); name != "" {
		return b.intrinsic(name, app, args)
	}
	name, pure := annotation(app.fn.Annotations, "Go"), false
	if name == "" {
		name, pure = annotation(app.fn.Annotations, "Pure"), true
	}
	if name == "" {
		panic("codegen: " + app.fn.Name + " has no body")
	}
	if name == "Elements" && !b.options.Plain {
		return b.nativeElements(args[0], app.fn.Params[0].Type.Class)
	}
	result := b.repOf(ir.Bind(app.fn.TypeParams, app.typeArgs).Apply(app.fn.Result))
	general := func() low.Expr {
		converted := make([]low.Expr, len(args))
		for i, param := range app.fn.Params {
			converted[i] = b.coerce(args[i], stored(b.primitiveRep(param.Type)))
		}
		s := &low.Stmt{Kind: low.Do, Text: b.runtimeName(name) + placeholders(len(args)), Args: converted}
		if !pure {
			s.Checked, s.Site = true, b.site(app.span)
		}
		return b.result(b.primitiveRep(app.fn.Result), s)
	}
	if value := b.rangePrimitive(name, args, app.span); value != nil {
		return value
	}
	return b.fastPrimitive(name, args, result, general)
}

// primitiveRep is how the runtime takes a declared type: it knows scalars and its own classes, and all else as Value.
func (g *generator) primitiveRep(t *ir.Type) low.Rep {
	rep := g.repOf(t)
	if rep.Kind == low.Void || rep.Scalar() != "" || rep.Kind == low.Pointer && g.layoutByGo[rep.Go] == nil {
		return rep
	}
	return low.ValueRep
}

func (b *builder) intrinsic(name string, app *application, args []low.Expr) low.Expr {
	site := b.site(app.span)
	result := b.repOf(ir.Bind(app.fn.TypeParams, app.typeArgs).Apply(app.fn.Result))
	asValue := func(i int) low.Expr { return b.coerce(args[i], low.ValueRep) }
	switch {
	case name == "not":
		return b.not(args[0])
	case name == "equals" && app.direct:
		return b.identical(args[0], args[1])
	case name == "equals":
		return b.attempt(site, result, "guest.Equal($, $)", asValue(0), asValue(1))
	case name == "hashCode" && app.direct:
		return b.attempt(site, result, "guest.PlainHashCode($)", asValue(0))
	case name == "hashCode":
		return b.attempt(site, result, "guest.HashCode($)", asValue(0))
	case name == "toString" && app.direct:
		return b.attempt(site, result, "guest.PlainString($)", asValue(0))
	case name == "toString":
		return b.stringOf(site, args[0])
	case name == "compareTo":
		return b.compareTo(site, args[0], args[1])
	case name == "park":
		return b.park(args[0], func() {})
	case name == "invoke":
		return b.callValue(site, true, args[0])
	case name == "typeName":
		return text(app.typeArgs[0].Class.Name)
	case name == "enumValues":
		return b.enumValues(app.typeArgs[0], app.span)
	case name == "schema":
		return b.attempt(site, result, "guest.SchemaOf($)", integer(b.shapeOf(app.typeArgs[0], app.span)))
	case name == "decode":
		shape := integer(b.shapeOf(app.typeArgs[0], app.span))
		return b.attempt(site, low.ValueRep, "guest.DecodeValue($, $)", args[0], shape)
	}
	for i, param := range app.fn.Params {
		args[i] = b.coerce(args[i], b.repOf(param.Type))
	}
	if operator, checked := strings.CutPrefix(name, "int "); checked {
		return b.checkedArithmetic(site, operator, args[0], args[1])
	}
	template := operatorTemplates[name]
	if name == "convert" {
		template = result.Go + "($)"
	}
	return b.compute(result, template, b.atRunTime(args...)...)
}

var operatorTemplates = map[string]string{
	"+": "$ + $", "-": "$ - $", "*": "$ * $", "&": "$ & $", "|": "$ | $", "^": "$ ^ $", "negate": "-$",
	// The conversion forbids Go to fuse the product with a sum, which it would do on some processors only.
	// It turns a division by a power of two into a product, too.
	"double *": "float64($ * $)", "double /": "float64($ / $)",
	"shl": "$ << ($ & 63)", "shr": "$ >> ($ & 63)", "ushr": "int64(uint64($) >> ($ & 63))",
}

// atRunTime keeps Go from evaluating an operation on constants, which it would do by other rules.
func (b *builder) atRunTime(args ...low.Expr) []low.Expr {
	if first, isConst := args[0].(*low.Const); isConst {
		args[0] = b.hold(first.Type, first)
	}
	return args
}
