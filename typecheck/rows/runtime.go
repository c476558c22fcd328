package rows

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// This file models the runtime: the methods that it calls, the objects that it decodes, and the external functions.

// calledByRuntime names the methods that the runtime calls, and the classes that declare them.
var calledByRuntime = map[string]string{
	"equals": "Any", "hashCode": "Any", "toString": "Any", "compareTo": "Comparable", "jsonForm": "JsonForm",
}

// allRuntimeMethods lists the keys of calledByRuntime in a fixed order.
var allRuntimeMethods = []string{"equals", "hashCode", "toString", "compareTo", "jsonForm"}

// isCalledByRuntime reports whether a method overrides one of those in calledByRuntime.
func isCalledByRuntime(fn *ir.Func) bool {
	owner, listed := calledByRuntime[fn.Name]
	return listed && slices.ContainsFunc(fn.Overrides, func(parent *ir.Func) bool {
		return parent.Library && parent.Owner.Name == owner || isCalledByRuntime(parent)
	})
}

// runtimeRow is the union of all the overrides of a method that the runtime calls.
func (a *analysis) runtimeRow(method string) *row {
	if a.runtimeRows[method] == nil {
		a.runtimeRows[method] = a.newRow()
	}
	return a.runtimeRows[method]
}

// exposeToRuntime analyses the methods that the runtime may call on an object, with any value as their argument.
func (a *analysis) exposeToRuntime(v *value) {
	for _, method := range a.runtimeMethodsOf(v.typ.class) {
		s := a.rootScope("")
		types := bind(nil, method.Owner.TypeParams, nil)
		args := []*cell{a.as(v.self, a.resolve(types, method.Params[0].Type))}
		if v.typ.carries {
			args[0] = a.pooled(a.every, a.classOf(method.Owner))
		}
		for _, param := range method.Params[1:] {
			args = append(args, a.pooled(a.every, a.intern(param.Type).class))
		}
		key, _ := s.keyOf(callSite{fn: method, args: args}, types)
		if key.site, key.in = "runtime", nil; a.frames[key] == nil {
			f := a.newFrame(key, types, args)
			a.restrict(f.row, a.runtimeRow(method.Name), "`"+nameOf(method)+"`", method.Span)
		}
	}
}

func (a *analysis) runtimeMethodsOf(class *classInfo) []*ir.Func {
	methods, known := a.runtimeMethods[class.Class]
	if known {
		return methods
	}
	for _, ancestor := range class.ancestors {
		for _, method := range ancestor.Methods {
			if method.Body != nil && isCalledByRuntime(method) {
				methods = append(methods, method)
			}
		}
	}
	a.runtimeMethods[class.Class] = methods
	return methods
}

// restrict lets code that cannot be suspended use only the console, and passes that on to the row of its callers.
func (a *analysis) restrict(code, callers *row, what string, at diag.Span) {
	a.bounds = append(a.bounds, consoleBound(code, what, at))
	code.connect(edge{to: callers, change: func(l label, count int) (label, int) {
		if !isConsole(l) {
			return l, 0
		}
		l.pinned = true
		return l, count
	}})
}

func isConsole(l label) bool { return l.op != nil && l.effect.Class.Library && l.effect.Class.Host }

// runtimeMayCall charges the methods that the runtime may call when it is given a value of a type.
func (s *scope) runtimeMayCall(t *typ, at diag.Span, methods ...string) {
	if t.scripted {
		for _, method := range methods {
			s.charge(s.runtimeRow(method), at)
		}
	}
}

func (s *scope) showToRuntime(method string, at diag.Span, operands ...ir.Expr) {
	methods := []string{method}
	if method == "equals" {
		if slices.ContainsFunc(operands, func(e ir.Expr) bool { return s.typeOf(e.Info().Type).class.leaf }) {
			// An object may still be asked whether it equals a constant, but never whether it equals null.
			methods = slices.DeleteFunc(methods, func(string) bool { return slices.ContainsFunc(operands, isNull) })
		} else {
			// Sets and maps are compared by looking up their keys.
			methods = append(methods, "hashCode", "compareTo")
		}
	}
	for _, operand := range operands {
		s.eval(operand)
		s.runtimeMayCall(s.typeOf(operand.Info().Type), at, methods...)
	}
}

func isNull(e ir.Expr) bool {
	constant, isConst := e.(*ir.Const)
	return isConst && constant.Value == nil
}

// decode accounts for a value that the runtime makes from JSON, by calling constructors.
func (s *scope) decode(t *typ, at diag.Span) *cell {
	if !t.scripted || t.Class == nil || t.depth > maxTypeDepth {
		return s.anyOf(t)
	}
	if s.decoders[t] == nil {
		s.decoders[t] = s.newRow()
		decoder := s.rootScope(t.Class.Name)
		decoder.decodeParts(t)
		s.restrict(decoder.row, s.decoders[t], "the constructor of a type that is read from JSON", t.Class.Span)
	}
	s.charge(s.decoders[t], at)
	return s.anyOf(t)
}

func (s *scope) decodeParts(t *typ) {
	class := t.Class
	for _, arg := range t.args {
		s.decode(arg, diag.Span{})
	}
	for _, subclass := range class.Subclasses {
		s.decode(s.erasedType(subclass), diag.Span{})
	}
	switch {
	case class.Instance != nil:
		s.useGlobal(class.Instance, diag.Span{})
	case len(class.Entries) > 0:
		s.useGlobal(class.Entries[0], diag.Span{})
	case class.Data && class.Primary != nil:
		object := s.newObject(t)
		s.forget(object.self)
		args := s.decodeAll(class.Primary.Params[1:], bind(nil, class.TypeParams, t.args), diag.Span{})
		s.call(callSite{fn: class.Primary, types: t.args, args: append([]*cell{object.self}, args...), alsoDefaults: true})
	}
}

func (s *scope) decodeAll(params []*ir.Var, types ir.Substitution, at diag.Span) []*cell {
	cells := make([]*cell, len(params))
	for i, param := range params {
		cells[i] = s.decode(s.resolve(types, param.Type), at)
	}
	return cells
}

// external accounts for a function without a body by its declared type alone. It can give out, as a T, only what it
// was given as a T, or what is in the pool.
func (s *scope) external(c callSite, types ir.Substitution) *cell {
	result := s.resolve(types, c.fn.Result)
	if slices.Contains(c.fn.Annotations["Intrinsic"], "decode") {
		return s.decode(result, c.at)
	}
	x := exchange{scope: s, types: types, at: c.at}
	mayCall := false
	for i, param := range c.fn.Params {
		x.take(c.args[i], param.Type, false)
		mayCall = mayCall || s.resolve(types, param.Type).scripted
	}
	if mayCall && c.fn.Annotations["Pure"] == nil {
		s.runtimeMayCall(s.intern(nil), c.at, methodsCalledBy(c.fn)...)
	}
	for _, sink := range x.sinks {
		x.fill(sink)
	}
	return x.give(c.fn.Result)
}

func methodsCalledBy(fn *ir.Func) []string {
	if name := fn.Annotations["Intrinsic"]; slices.Contains(name, "toString") {
		return name
	}
	return allRuntimeMethods
}

// exchange is the values that pass through one call of an external function.
type exchange struct {
	*scope
	types          ir.Substitution
	at             diag.Span
	sources, sinks []port
	// forgot is set if an argument went to the pool, from where the function may bring it back at another type.
	forgot bool
}

// port is a cell of the values of one type parameter, and the collections that it reads or writes, if any.
type port struct {
	param    *ir.TypeParam
	cell, of *cell
}

func (x *exchange) take(c *cell, declared *ir.Type, inside bool) {
	t := x.resolve(x.types, declared)
	switch {
	case c == nil || declared == nil:
	case declared.Param != nil:
		if !inside {
			x.sources = append(x.sources, port{param: declared.Param, cell: c})
		}
	case declared.IsFunction():
		callee := x.callable(c, t)
		x.charge(callee.row, x.at)
		x.take(callee.result, declared.Result(), false)
	case len(declared.Args) > 0:
		x.takeContents(c, declared, t)
	default:
		x.forgot = x.forgot || t.scripted
	}
}

func (x *exchange) takeContents(c *cell, declared *ir.Type, t *typ) {
	for i, arg := range declared.Args {
		contents := x.read(c, i, t.args[i])
		x.take(contents, arg, true)
		if arg.Param == nil {
			continue
		}
		x.sources = append(x.sources, port{arg.Param, contents, c})
		if declared.Class.TypeParams[i].Variance != ir.Covariant {
			x.sinks = append(x.sinks, port{arg.Param, x.write(c, i, t.args[i]), c})
		}
	}
}

// fill lets the function put into a mutable collection whatever else it was given.
func (x *exchange) fill(sink port) {
	for _, source := range x.sources {
		if source.param == sink.param && source.of != sink.of {
			x.flow(source.cell, sink.cell)
		}
	}
}

func (x *exchange) give(declared *ir.Type) *cell {
	t := x.resolve(x.types, declared)
	if t.class.leaf || declared == nil {
		return nil
	}
	if declared.Param != nil {
		return x.giveParam(declared.Param, t)
	}
	if !t.class.native {
		// The runtime makes only native objects, so anything else that it gives is one that it was given.
		for _, arg := range declared.Args {
			x.forget(x.give(arg))
		}
		return x.anyOf(t)
	}
	object := x.newObject(t)
	for i, arg := range declared.Args {
		contents := x.slot(object, i)
		x.flow(x.give(arg), contents)
		for _, sink := range x.sinks {
			// The result may be a view of a mutable argument.
			if sink.param == arg.Param && t.carries {
				x.flow(contents, sink.cell)
			}
		}
	}
	return x.as(object.self, t)
}

func (x *exchange) giveParam(param *ir.TypeParam, t *typ) *cell {
	var cells []*cell
	for _, source := range x.sources {
		if source.param == param {
			cells = append(cells, source.cell)
		}
	}
	if len(cells) == 0 && x.forgot {
		return x.anyOf(t)
	}
	return x.union(t, cells...)
}
