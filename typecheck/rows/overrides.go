package rows

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// isAbstractOrOpen reports whether the receiver chooses the code of a method. The runtime does the choosing for
// intrinsics such as toString.
func isAbstractOrOpen(fn *ir.Func) bool {
	return fn.Virtual && len(fn.Params) > 0 && fn.Annotations["Intrinsic"] == nil && fn.Owner.Annotations["Native"] == nil
}

// dispatch returns the union of the overrides that a virtual call may reach.
func (s *scope) dispatch(c callSite, types ir.Substitution) *routine {
	key, _ := s.keyOf(c, types)
	if known := s.dispatches[key]; known != nil {
		return known
	}
	union := &routine{row: s.newRow(), result: s.cellFor(s.resolve(types, c.fn.Result))}
	s.dispatches[key] = union
	inner := scope{analysis: s.analysis, frame: s.frame, row: union.row, library: true}
	owner := s.classOf(c.fn.Owner)
	c.args[0].watch(func(v *value) {
		switch {
		case !v.is(owner):
		case v.assumed != nil:
			union.row.include(v.assumed)
			s.flow(s.assumedResult(v, s.resolve(types, c.fn.Result)), union.result)
		default:
			for _, method := range s.implementations(v.typ.class, c.fn) {
				s.flow(inner.callMethod(v, method, c), union.result)
			}
		}
	})
	return union
}

// callMethod calls the override that one receiver has for the method of a call.
func (s *scope) callMethod(receiver *value, method *ir.Func, c callSite) *cell {
	var types []*typ
	if super := receiver.typ.As(method.Owner); super != nil {
		// An instance of the library's classes does not know its type arguments, so no effect instance may rest on them.
		types = s.erase(s.intern(super).args, func(t *typ) bool { return t.carries || !receiver.typ.Class.Library })
	}
	types = append(types, ownTypeArgs(c)...)
	args := append([]*cell{receiver.self}, c.args[1:]...)
	return s.call(callSite{fn: method, types: types, args: args, receiver: receiver, site: c.site})
}

// implementations returns the methods that an instance of a class may run for a virtual method: those with code that
// serve it, and that no other such method overrides. Where two are left, inference need not know which one wins.
func (a *analysis) implementations(class *classInfo, method *ir.Func) []*ir.Func {
	key := [2]any{class, method}
	if known, found := a.overriders[key]; found {
		return known
	}
	var candidates []*ir.Func
	for _, ancestor := range class.ancestors {
		for _, candidate := range ancestor.Methods {
			if hasCode(candidate) && a.serves(candidate, method) {
				candidates = append(candidates, candidate)
			}
		}
	}
	var nearest []*ir.Func
	for _, candidate := range candidates {
		if !slices.ContainsFunc(candidates, func(other *ir.Func) bool { return ir.Overrides(other, candidate) }) {
			nearest = append(nearest, candidate)
		}
	}
	a.overriders[key] = nearest
	return nearest
}

func hasCode(fn *ir.Func) bool {
	return fn.Kind == ir.MethodFunc && (fn.Body != nil || fn.Annotations["Go"] != nil || fn.Annotations["Pure"] != nil)
}

// serves reports whether a call of method may run candidate. A subclass can put a method to work for an interface
// that the method's own class does not have.
func (a *analysis) serves(candidate, method *ir.Func) bool {
	if candidate.Name != method.Name || len(candidate.Params) != len(method.Params) {
		return false
	}
	borrowed := method.Owner.Kind == ir.InterfaceClass && !a.classOf(candidate.Owner).extends(a.classOf(method.Owner))
	return borrowed || candidate == method || ir.Overrides(candidate, method)
}
