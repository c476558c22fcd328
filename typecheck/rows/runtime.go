package rows

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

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
		c := callSite{fn: method, types: a.intern(v.typ.As(method.Owner)).args, args: []*cell{v.self}, receiver: v}
		for _, param := range method.Params[1:] {
			c.args = append(c.args, a.everyValueOf(a.resolve(bind(nil, method.Owner.TypeParams, c.types), param.Type)))
		}
		s.call(c)
		a.restrict(s.row, a.runtimeRow(method.Name), "`"+nameOf(method)+"`", method.Span)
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

// showToRuntime evaluates operands on which the runtime then calls some methods.
func (s *scope) showToRuntime(at diag.Span, operands []ir.Expr, methods ...string) {
	for _, operand := range operands {
		s.eval(operand)
		s.runtimeMayCall(s.typeOf(operand.Info().Type), at, methods...)
	}
}

func (s *scope) equals(e *ir.Equals) {
	operands := []ir.Expr{e.Left, e.Right}
	if e.Identity || slices.ContainsFunc(operands, isNull) {
		s.evalAll(operands)
		return
	}
	// Sets and maps are compared by looking up their keys.
	s.showToRuntime(e.Span, operands, "equals", "hashCode", "compareTo")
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
