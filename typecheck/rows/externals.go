package rows

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// external accounts for a function of the runtime by its declared type alone: as a T it can give out, or put into a
// collection, only what it was given as a T.
func (s *scope) external(c callSite, types ir.Substitution) *cell {
	if slices.Contains(c.fn.Annotations["Intrinsic"], "decode") {
		return s.decode(s.resolve(types, c.fn.Result), c.at)
	}
	x := exchange{scope: s, fn: c.fn, types: types, at: c.at}
	mayCall := false
	for i, param := range c.fn.Params {
		x.take(i, c.args[i], param.Type)
		mayCall = mayCall || s.resolve(types, param.Type).scripted && c.args[i] != nil
	}
	if mayCall && c.fn.Annotations["Pure"] == nil {
		s.runtimeMayCall(s.intern(nil), c.at, methodsCalledBy(c.fn)...)
	}
	x.fillCollections()
	if result := c.fn.Result; result != nil && result.Param != nil && !x.takes(result.Param) {
		return s.everyValueOf(s.resolve(types, result))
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
	fn      *ir.Func
	types   ir.Substitution
	at      diag.Span
	sources []source
}

// source is where a call gets values of a type parameter: an argument, or the contents of one.
type source struct {
	param    *ir.TypeParam
	typ      *typ
	argument int
	// values holds the argument itself, if part is negative, and otherwise the collections.
	values *cell
	part   int
	// mutable is set if the declared type lets the collections change.
	mutable bool
}

func (x *exchange) valuesOf(s source) *cell {
	if s.part < 0 {
		return s.values
	}
	return x.read(s.values, s.part, s.typ)
}

func (x *exchange) takes(param *ir.TypeParam) bool {
	return slices.ContainsFunc(x.sources, func(s source) bool { return s.param == param })
}

func (x *exchange) take(argument int, c *cell, declared *ir.Type) {
	t := x.resolve(x.types, declared)
	switch {
	case declared == nil:
	case declared.Param != nil:
		x.sources = append(x.sources, source{param: declared.Param, typ: t, argument: argument, values: c, part: -1})
	case declared.IsFunction():
		callee := x.callable(c, t)
		x.charge(callee.row, x.at)
		x.take(argument, callee.result, declared.Result())
	case t.class.native || t.Class.Kind == ir.InterfaceClass:
		x.takeContents(argument, c, declared)
	case x.mayKeep():
		x.forget(c)
	}
}

// mayKeep reports whether the runtime may hold on to an argument whose type says nothing, and give it back from this
// call or a later one. A function that answers with a number, a Boolean or text only looks at it.
func (x *exchange) mayKeep() bool {
	result := x.intern(x.fn.Result)
	return !result.class.leaf || result.Class == x.builtins.Unit
}

func (x *exchange) takeContents(argument int, c *cell, declared *ir.Type) {
	for i, arg := range declared.Args {
		t := x.resolve(x.types, arg)
		switch {
		case arg.Param != nil:
			x.sources = append(x.sources, source{arg.Param, t, argument, c, i, declared.Class.TypeParams[i].Variance != ir.Covariant})
		case arg.Class != x.builtins.Any || x.mayKeep():
			x.take(argument, x.read(c, i, t), arg)
		}
	}
}

// fillCollections lets the function put whatever else it was given into its first argument, if that is mutable or
// the function has no result.
func (x *exchange) fillCollections() {
	for _, target := range x.sources {
		changes := target.mutable || x.intern(x.fn.Result).Class == x.builtins.Unit
		if target.argument != 0 || target.part < 0 || !changes {
			continue
		}
		for _, other := range x.sources {
			if other.param == target.param && other.argument != 0 {
				x.flow(x.valuesOf(other), x.write(target.values, target.part, target.typ))
			}
		}
	}
}

func (x *exchange) give(declared *ir.Type) *cell {
	t := x.resolve(x.types, declared)
	switch {
	case declared == nil || t.class.leaf:
		return nil
	case declared.Param != nil:
		var cells []*cell
		for _, s := range x.sources {
			if s.param == declared.Param {
				cells = append(cells, x.valuesOf(s))
			}
		}
		return x.union(t, cells...)
	case t.class.native && t.carries:
		return x.giveCollection(declared, t)
	}
	for _, arg := range declared.Args {
		x.forget(x.give(arg))
	}
	return x.anyOf(t)
}

func (x *exchange) giveCollection(declared *ir.Type, t *typ) *cell {
	object := x.newObject(t)
	for i, arg := range declared.Args {
		contents := x.slot(object, i)
		x.flow(x.give(arg), contents)
		if viewed, isView := x.soleCollection(arg.Param); isView {
			x.flow(contents, x.write(viewed.values, viewed.part, viewed.typ))
		}
	}
	return object.self
}

// soleCollection finds the only source of a type parameter, if that is a collection. A result made from it alone may
// be a view, such as a sublist or an iterator, through which it can be changed.
func (x *exchange) soleCollection(param *ir.TypeParam) (source, bool) {
	found := slices.DeleteFunc(slices.Clone(x.sources), func(s source) bool { return s.param != param })
	if len(found) != 1 {
		return source{}, false
	}
	return found[0], found[0].part >= 0
}
