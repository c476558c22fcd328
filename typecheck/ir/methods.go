package ir

import "slices"

// Implementation finds the method that instances of a class run for a virtual one, or nil. Code generation and each
// analysis ask here, so that what is proved is about the code that runs.
func Implementation(class *Class, method *Func) *Func {
	return FindMethod(class, func(candidate *Func) bool {
		if candidate == method || Overrides(candidate, method) {
			return true
		}
		// A superclass's method may serve an interface that the superclass has never heard of.
		return method.Owner.Kind == InterfaceClass && candidate.Name == method.Name && len(candidate.Params) == len(method.Params) &&
			!Inherits(candidate.Owner, method.Owner) && sameErasure(candidate, method)
	})
}

func sameErasure(a, b *Func) bool {
	return slices.EqualFunc(a.Params[1:], b.Params[1:], func(x, y *Var) bool {
		return x.Type.Class == y.Type.Class || x.Type.Param != nil || y.Type.Param != nil
	})
}

// FindMethod finds the most derived method with code that matches: in classes first, and then in interfaces.
func FindMethod(class *Class, matches func(*Func) bool) *Func {
	var best *Func
	seen := map[*Class]bool{}
	var visit func(*Class)
	visit = func(c *Class) {
		if seen[c] {
			return
		}
		seen[c] = true
		for _, candidate := range c.Methods {
			hasCode := candidate.Body != nil || candidate.Annotations["Go"] != nil || candidate.Annotations["Pure"] != nil
			if candidate.Kind == MethodFunc && hasCode && matches(candidate) && (best == nil || prevails(c, best.Owner)) {
				best = candidate
			}
		}
		for _, super := range c.Supers {
			visit(super.Class)
		}
	}
	visit(class)
	return best
}

func prevails(class, over *Class) bool {
	return class != over && Inherits(class, over) || class.Kind != InterfaceClass && over.Kind == InterfaceClass && !Inherits(over, class)
}
