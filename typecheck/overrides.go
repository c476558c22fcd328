package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// accessorsOf returns the functions that a member consists of.
func accessorsOf(member symbol) []*function {
	switch member := member.(type) {
	case *function:
		return []*function{member}
	case *property:
		if member.setter != nil {
			return []*function{member.getter, member.setter}
		}
		return []*function{member.getter}
	}
	return nil
}

// methodsNamed returns a class's own methods and accessors of a name.
func methodsNamed(cl *class, name string) []*function {
	var methods []*function
	for _, member := range cl.members[strings.TrimSuffix(name, "=")] {
		for _, f := range accessorsOf(member) {
			if f.name == name {
				methods = append(methods, f)
			}
		}
	}
	return methods
}

// methodsOf returns the methods and accessors of a class and its ancestors, without those that are overridden.
func (c *checker) methodsOf(cl *class) []*function {
	var all []*function
	hidden := map[*function]bool{}
	for _, holder := range c.lineage(cl) {
		methods := slices.Clone(holder.forwarded)
		for _, member := range holder.ordered {
			methods = append(methods, accessorsOf(member)...)
		}
		for _, f := range methods {
			all = append(all, c.signature(f))
			f.eachOverridden(func(overridden *function) { hidden[overridden] = true })
		}
	}
	return slices.DeleteFunc(all, func(f *function) bool { return hidden[f] })
}

// eachOverridden needs only two steps, since a written method lists all that it overrides, and a forwarded one lists one.
func (f *function) eachOverridden(visit func(*function)) {
	for _, overridden := range f.overridden {
		visit(overridden)
		for _, further := range overridden.overridden {
			visit(further)
		}
	}
}

// matches reports whether two members of a class and its ancestors take the same parameters, as the class sees them.
func (c *checker) matches(cl *class, f, other *function) bool {
	if (f.property == nil) != (other.property == nil) || (f.receiver == nil) != (c.signature(other).receiver == nil) ||
		len(f.params) != len(other.params) || len(f.typeParams) != len(other.typeParams) {
		return false
	}
	mine, theirs := bindingOf(cl.self, f.owner.ir), c.overrideTypes(cl, f, other)
	return f.property != nil && f.receiver == nil || slices.EqualFunc(f.ir.Params[1:], other.ir.Params[1:], func(a, b *ir.Var) bool {
		return c.isInvalid(a.Type) || c.isInvalid(b.Type) || sameType(mine.Apply(a.Type), theirs.Apply(b.Type)) ||
			other.ir.Library && other.name == "removeEldestEntry" && c.wouldFit(theirs.Apply(b.Type), mine.Apply(a.Type)) // Java's, so loosely typed
	})
}

func (c *checker) overrideTypes(cl *class, f, overridden *function) ir.Substitution {
	types := bindingOf(cl.self, overridden.owner.ir)
	maps.Copy(types, ir.Bind(overridden.typeParams, typesOfParams(f.typeParams)))
	return types
}

// ownOverride finds the method that a class declares in place of an inherited one, or nil.
func (c *checker) ownOverride(cl *class, inherited *function) *function {
	for _, own := range methodsNamed(cl, inherited.name) {
		if c.matches(cl, c.signature(own), inherited) {
			return own
		}
	}
	return nil
}

func (c *checker) findOverridden(f *function) {
	c.resolveHeading(f.owner)
	if f.ir.Kind == ir.MethodFunc && f.overridden == nil && f.owner.ir != c.any.Class {
		for _, holder := range append(c.lineage(f.owner)[1:], c.classes[c.any.Class]) {
			for _, other := range methodsNamed(holder, f.name) {
				if !other.header.Has(syntax.ModPrivate) && c.matches(f.owner, f, other) {
					f.overridden = append(f.overridden, other)
				}
			}
		}
	}
	c.linkOverrides(f)
	for _, overridden := range f.overridden {
		for i, inherited := range overridden.defaults {
			f.defaults[i] = cmp.Or(inherited, f.defaults[i])
		}
	}
}

// maxOverridePaths bounds the ways up from a method through those that it overrides. Later passes follow each, and a
// stack of diamonds doubles them at every level.
const maxOverridePaths = 256

// linkOverrides tells the later passes which methods f overrides directly.
func (c *checker) linkOverrides(f *function) {
	indirect := map[*function]bool{}
	for _, overridden := range f.overridden {
		overridden.eachOverridden(func(further *function) { indirect[further] = true })
	}
	for _, overridden := range f.overridden {
		if !indirect[overridden] {
			f.ir.Overrides, f.paths = append(f.ir.Overrides, overridden.ir), f.paths+max(1, overridden.paths)
		}
	}
	if f.paths > maxOverridePaths {
		c.errorf(f.span, "`%s` overrides by more than %d routes", f.name, maxOverridePaths).WithHint("flatten the hierarchy")
		f.ir.Overrides, f.paths = nil, 0
	}
}

// checkOverride checks a method, whose result type is known, against those that it overrides.
func (c *checker) checkOverride(f *function) {
	if f.ir.Kind != ir.MethodFunc {
		return
	}
	marked := f.header.Has(syntax.ModOverride)
	if len(f.overridden) == 0 && marked && !f.owner.damaged && (f.property == nil || f == f.property.getter) {
		d := c.errorf(f.span, "`%s` overrides nothing", f.name).WithHint("check its name and parameter types, or remove `override`")
		c.explainView(d, f.owner)
	}
	for _, overridden := range f.overridden {
		name := overridden.owner.name + "." + strings.TrimSuffix(f.name, "=")
		expected := c.overrideTypes(f.owner, f, overridden).Apply(c.resultOf(overridden, f.span))
		switch p := overridden.property; {
		case !overridden.ir.Virtual && len(overridden.overridden) == 0 || overridden.header.Has(syntax.ModFinal):
			c.errorf(f.span, "`%s` is final, so it cannot be overridden", name).WithHint("declare it `open`, or choose another name")
		case !marked:
			c.errorf(f.span, "`%s` needs `override`, since it replaces `%s`", strings.TrimSuffix(f.name, "="), name).
				WithEdit(f.ir.Span.Before(), "override ")
		case f.ir.Result != nil && !c.wouldFit(f.ir.Result, expected):
			c.errorf(f.span, "`%s` gives `%s`, but `%s` promises `%s`", f.name, f.ir.Result, name, expected)
		case p != nil && p.setter != nil && f.property != nil && (f.property.setter == nil || f == f.property.getter && !c.wouldFit(expected, f.ir.Result)):
			c.errorf(f.span, "`%s` is a `var` of type `%s`, so its override must be too", name, expected)
		default:
			continue
		}
		return
	}
}

// checkImplemented reports the abstract members that a class which can be instantiated leaves without a body.
func (c *checker) checkImplemented(cl *class) {
	methods := c.methodsOf(cl)
	var missing []string
	for _, f := range methods {
		served := func(other *function) bool {
			return other != f && !other.abstract && other.name == f.name && c.matches(cl, other, f)
		}
		// The runtime orders the library's classes and enums itself, so to it compareTo is not abstract.
		unordered := f.owner.self.Class.IsLibrary("Comparable") && !cl.ir.Library && !c.descendsFrom(cl.self, "Enum")
		if (f.abstract && f.owner != cl || f.abstract && cl.ir.Kind == ir.EnumClass || unordered) && !strings.HasSuffix(f.name, "=") && !slices.ContainsFunc(methods, served) {
			missing = append(missing, c.describe(f))
		}
	}
	if len(missing) > 0 && !cl.damaged {
		d := c.errorf(cl.span, "`%s` does not implement all that it inherits", cl.name).WithHint("add an `override` for each")
		for _, signature := range missing {
			d.WithNote("missing: %s", signature)
		}
	}
}

// checkDiamonds reports a member that a class inherits from two supertypes, with a body in one and no rule to choose by.
func (c *checker) checkDiamonds(cl *class) {
	if len(cl.ir.Supers) < 2 || cl.ir.Library {
		return
	}
	inherited := map[string][]*function{}
	for _, f := range c.methodsOf(cl) {
		if f.owner == cl || f.abstract || f.header.Has(syntax.ModPrivate) || f.ir.Library {
			continue
		}
		if i := slices.IndexFunc(inherited[f.name], func(other *function) bool { return other.owner != f.owner && c.matches(cl, f, other) }); i >= 0 {
			other := inherited[f.name][i].owner.name
			c.errorf(cl.span, "`%s` inherits `%s` from both `%s` and `%s`", cl.name, f.name, other, f.owner.name).
				WithHint("override it; `super<%s>.%s` names one of them", other, f.name)
		}
		inherited[f.name] = append(inherited[f.name], f)
	}
}
