package rows

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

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
		if !slices.ContainsFunc(candidates, func(other *ir.Func) bool { return other != candidate && overrides(other, candidate) }) {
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
	return borrowed || overrides(candidate, method)
}

func overrides(fn, other *ir.Func) bool {
	for _, parent := range fn.Overrides {
		if overrides(parent, other) {
			return true
		}
	}
	return fn == other
}
