package ir

import "slices"

// Ancestors returns the classes that a type inherits from, its own first and nearer ones before further ones.
func (t *Type) Ancestors() []*Class {
	var found []*Class
	for queue := []*Type{t}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; next.Param != nil {
			queue = append(queue, next.Param.Bounds...)
		} else if !slices.Contains(found, next.Class) {
			found = append(found, next.Class)
			queue = append(queue, next.Class.Supers...)
		}
	}
	return found
}

// Inherits reports whether a class is the ancestor or descends from it.
func Inherits(class, ancestor *Class) bool {
	return class == ancestor || slices.Contains((&Type{Class: class}).Ancestors(), ancestor)
}

// Overrides reports whether a method overrides another, directly or through others. No method overrides itself.
func Overrides(method, other *Func) bool {
	return slices.ContainsFunc(method.Overrides, func(parent *Func) bool { return parent == other || Overrides(parent, other) })
}

// Dispatched reports whether a virtual call can end in the method's body.
func (f *Func) Dispatched() bool {
	return f.Body != nil && (f.Virtual || len(f.Overrides) > 0)
}

// Below gives a subclass the type arguments that t fixes. Any others stay its own parameters.
func (t *Type) Below(subclass *Class) *Type {
	variant := &Type{Class: subclass}
	for _, param := range subclass.TypeParams {
		variant.Args = append(variant.Args, &Type{Param: param})
	}
	fixed := Substitution{}
	for i, arg := range variant.As(t.Class).Args {
		if arg.Param != nil {
			fixed[arg.Param] = t.Args[i]
		}
	}
	return fixed.Apply(variant)
}
