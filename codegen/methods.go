package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// runtimeOverride finds a class's override of one of the library's methods that the runtime calls, or nil.
func runtimeOverride(class *ir.Class, name string) *ir.Func {
	var reachesLibrary func(*ir.Func) bool
	reachesLibrary = func(f *ir.Func) bool {
		return len(f.Overrides) == 0 && f.Library && runtimeMethods[name].owner == f.Owner.Name ||
			slices.ContainsFunc(f.Overrides, reachesLibrary)
	}
	return ir.FindMethod(class, func(candidate *ir.Func) bool { return candidate.Name == name && reachesLibrary(candidate) })
}

// resolveMethod makes a virtual call direct if the receiver's representation tells its class.
func (b *builder) resolveMethod(app *application) bool {
	receiver := app.args[0].value.Rep()
	var class *ir.Class
	if l := b.layoutByGo[receiver.Go]; l != nil {
		class = l.class
	} else if isNative(app.fn.Owner) {
		return true
	} else if receiver.Kind == low.Pointer {
		for _, member := range b.membersOf(app.fn.Owner) {
			if isNative(member) && b.classRep(member).Go == receiver.Go {
				class = member
				break
			}
		}
	}
	if class == nil || b.remembersTypes(class) {
		return false
	}
	found := ir.Implementation(class, app.fn)
	if found == nil {
		return false
	}
	if found != app.fn {
		app.fn, app.typeArgs = found, overrideTypeArgs(found, app.fn, app.typeArgs)
	}
	return true
}

// overrideTypeArgs gives an override the type arguments of a call. Its class's parameters stay erased.
func overrideTypeArgs(override, called *ir.Func, typeArgs []*ir.Type) []*ir.Type {
	var args []*ir.Type
	for _, param := range override.Owner.TypeParams {
		args = append(args, &ir.Type{Param: param})
	}
	return append(args, typeArgs[len(called.Owner.TypeParams):]...)
}

// methodDispatcher is the function that calls the right override for a receiver of unknown class.
func (g *generator) methodDispatcher(app *application) *low.Func {
	method, span := app.fn, app.span
	types, key := g.specialise(method, overrideTypeArgs(method, method, app.typeArgs))
	return g.openSet(openSetKey{method, key}, func() *openSet {
		fn := g.signature(method, types)
		fn.Line, fn.Params[0].Type = 0, low.AnyRep
		typeArgs := make([]*ir.Type, len(method.TypeParams))
		for i, param := range method.TypeParams {
			typeArgs[i] = types.Apply(&ir.Type{Param: param})
		}
		return &openSet{fn: fn, size: func() int { return len(g.membersOf(method.Owner)) + g.remembered }, build: func(b *builder) low.Expr {
			b.cold = true
			if !b.options.Plain && g.inheritedByAll(method) {
				return b.applyFunc(&application{fn: method, typeArgs: overrideTypeArgs(method, method, typeArgs), args: paramsOf(fn), direct: true, span: span})
			}
			for _, member := range g.membersOf(method.Owner) {
				if found := ir.Implementation(member, method); found != nil {
					args := paramsOf(fn)
					instance, ok := b.asExactly(fn.Params[0], member)
					args[0].value = instance
					b.when(ok, func() {
						b.callOverride(member, application{fn: found, typeArgs: overrideTypeArgs(found, method, typeArgs), args: args, direct: true, span: span})
					})
				}
			}
			return b.raise(0, "guest.Raise(guest.UnsupportedFault, $)", goText(method.Name+" is not supported by this value"))
		}}
	})
}

// callOverride ends a dispatcher with a call on an instance of a known class, at the type arguments that it remembers.
func (b *builder) callOverride(class *ir.Class, app application) {
	if !b.remembersTypes(class) {
		b.leave(b.applyFunc(&app))
		return
	}
	for i, t := range b.layoutOf(class).types {
		exact := app
		exact.typeArgs = slices.Concat(t.As(app.fn.Owner).Args, app.typeArgs[len(app.fn.Owner.TypeParams):])
		b.when(b.compute(low.BoolRep, "$.typeNumber == $", app.args[0].value, integer(i)), func() { b.leave(b.applyFunc(&exact)) })
	}
}

// runtimeMethod is a method that the runtime calls if a class overrides it.
type runtimeMethod struct {
	owner, goName string
	result        low.Rep
}

var runtimeMethods = map[string]runtimeMethod{
	"equals":    {"Any", "Equals", low.BoolRep},
	"hashCode":  {"Any", "HashCode", low.IntRep},
	"toString":  {"Any", "ToString", low.StringRep},
	"compareTo": {"Comparable", "CompareTo", low.IntRep},
	"jsonForm":  {"JsonForm", "JSONForm", low.ValueRep},
}

func (g *generator) runtimeMethodOf(l *layout, name string, result low.Rep) *low.Func {
	fn := newFunc(name, result)
	fn.Receiver = &low.Var{Name: "this", Type: l.rep, Owner: fn}
	g.out.Roots = append(g.out.Roots, fn)
	return fn
}

// describe writes the methods by which the runtime compares, prints and encodes a class's instances.
func (g *generator) describe(l *layout) {
	fn := g.runtimeMethodOf(l, "Describe", low.VoidRep)
	description := addParam(fn, "d", low.PlumbingRep("*guest.Description"))
	class := g.classVariable(l)
	g.define(fn, &scope{library: true}, func(b *builder) low.Expr {
		field := func(f *ir.Field) low.Expr { return b.getField(fn.Receiver, f, diag.Span{}) }
		switch enum := enumBase(l.class); {
		case enum != nil:
			b.do("$.Entry(&"+class+", $, $)", description, field(enum.Fields[0]), field(enum.Fields[1]))
		case l.class.Data:
			b.do("$.Record(&"+class+")", description)
			for _, f := range dataFields(l.class) {
				b.do("$.Add($)", description, b.coerce(field(f), low.ValueRep))
			}
		default:
			l.Fields = append(l.Fields, low.Field{Name: "identity", Go: "int64"})
			b.do("$.Plain(&"+class+", &$.identity)", description, fn.Receiver)
		}
		return unit
	})
	for _, name := range []string{"equals", "hashCode", "toString", "compareTo", "jsonForm"} {
		override := runtimeOverride(l.class, name)
		// A data class's own forms replace those that it inherits.
		if override != nil && (!l.class.Data || override.Owner == l.class || runtimeMethods[name].owner != "Any" || !override.Virtual) {
			g.bridge(l, override, runtimeMethods[name])
		}
	}
}

// bridge lets the runtime call an override.
func (g *generator) bridge(l *layout, override *ir.Func, method runtimeMethod) {
	fn := g.runtimeMethodOf(l, method.goName, method.result)
	args := []low.Expr{fn.Receiver}
	if len(override.Params) > 1 {
		args = append(args, addParam(fn, "other", low.ValueRep))
	}
	g.define(fn, &scope{library: true}, func(b *builder) low.Expr {
		if method.goName == "CompareTo" {
			b.when(b.not(b.is(args[1], override.Params[1].Type)), func() {
				b.raise(0, "guest.CastFailed($, $)", args[1], text(l.class.Name))
			})
		}
		return b.callWithoutCapture(0, g.instance(override, erased(override)), args...)
	})
}

// erased gives a function its own type parameters as arguments.
func erased(fn *ir.Func) []*ir.Type {
	args := make([]*ir.Type, len(fn.TypeParams))
	for i, param := range fn.TypeParams {
		args[i] = &ir.Type{Param: param}
	}
	return args
}

// callWithoutCapture calls a function on behalf of something that cannot be suspended.
func (b *builder) callWithoutCapture(site int, fn *low.Func, args ...low.Expr) low.Expr {
	if !b.handlesConsole() {
		// The rows allow it no other effect.
		call := b.callStmt(site, fn, args...)
		call.Captures = nil
		return b.result(fn.Result, call)
	}
	result := b.callUnchecked(fn, args...)
	b.attempt(site, low.VoidRep, "guest.RefuseCapture()")
	return result
}

func enumBase(class *ir.Class) *ir.Class {
	for ; class != nil; class = superclass(class) {
		if class.IsLibrary("Enum") {
			return class
		}
	}
	return nil
}

func dataFields(class *ir.Class) []*ir.Field {
	if !class.Data || class.Primary == nil || class.Kind == ir.ObjectClass {
		return nil
	}
	var fields []*ir.Field
	for _, param := range class.Primary.Params[1:] {
		if i := slices.IndexFunc(class.Fields, func(f *ir.Field) bool { return f.Name == param.Name }); i >= 0 {
			fields = append(fields, class.Fields[i])
		}
	}
	return fields
}

// classVariable declares a class's guest.Class.
func (g *generator) classVariable(l *layout) string {
	literal := op(low.PlumbingRep("guest.Class"), "guest.Class{Name: $", goText(l.class.Name))
	if fields := dataFields(l.class); fields != nil {
		list := placeholders(len(fields))
		literal.Text += ", Fields: []string{" + list[1:len(list)-1] + "}"
		for _, field := range fields {
			literal.Args = append(literal.Args, goText(field.Name))
		}
	}
	if slices.ContainsFunc(l.class.Supers, func(super *ir.Type) bool { return super.Class.Sealed }) {
		literal.Text += ", Variant: true"
	}
	if l.class.Sparse && l.class.Primary != nil {
		optional := slices.DeleteFunc(slices.Clone(l.class.Primary.Params), func(p *ir.Var) bool { return p.Default == nil })
		literal.Text, literal.Args = literal.Text+", Optional: $", append(literal.Args, integer(len(optional)))
	}
	if l.class.Kind == ir.ObjectClass {
		literal.Text += ", Singleton: true"
	}
	literal.Text += "}"
	name := g.out.Name("class" + l.class.Name)
	g.out.Globals = append(g.out.Globals, &low.Global{Name: name, Init: literal})
	return name
}
