package rows

import "github.com/effc/effc/typecheck/ir"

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
			if method := s.implementation(v.typ.class, c.fn); method != nil {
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

// implementation is the method that an instance of a class runs for a virtual one, or nil.
func (a *analysis) implementation(class *classInfo, method *ir.Func) *ir.Func {
	key := [2]any{class, method}
	found, known := a.overriders[key]
	if !known {
		found = ir.Implementation(class.Class, method)
		a.overriders[key] = found
	}
	return found
}
