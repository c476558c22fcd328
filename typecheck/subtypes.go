package typecheck

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// maxSubtypeDepth ends the comparison of types that expand without end.
const maxSubtypeDepth = 200

// subtype reports whether a fits where b is wanted. It gives the unknowns in them the bounds that this takes, even if
// it fails; see fits.
func (c *checker) subtype(a, b *ir.Type) bool {
	if a == b || a.Class == c.invalid.Class && c.unknownOf(b) == nil || b.Class == c.invalid.Class && c.unknownOf(a) == nil ||
		is(b, c.anything) {
		return true
	}
	c.effort.Spend(1)
	if c.depth++; c.depth > maxSubtypeDepth {
		c.depth--
		return false
	}
	fits := c.relate(a, b)
	c.depth--
	return fits
}

func (c *checker) relate(a, b *ir.Type) bool {
	lower, upper := c.unknownOf(a), c.unknownOf(b)
	switch {
	case lower != nil && lower == upper && (b.Nullable || !a.Nullable):
		return true
	case lower != nil:
		if a.Nullable && !c.subtype(c.null, b) {
			return false
		}
		return lower == upper || c.addUpper(lower, b) && (upper == nil || b.Nullable || c.addLower(upper, lower.typ))
	case upper != nil:
		return c.addLower(upper, a.WithNullable(a.Nullable && !b.Nullable))
	case a.Nullable && !b.Nullable:
		return false
	case slices.ContainsFunc(b.Also, func(also *ir.Type) bool { return !c.subtype(a.WithNullable(false), also) }):
		return false
	case slices.ContainsFunc(a.Also, func(also *ir.Type) bool {
		return b.Class != nil && ir.Inherits(also.Class, b.Class) && len(b.Args) == 0
	}):
		return true
	case a.Class == c.nothing.Class || b.Class == c.any.Class || a.Param != nil && a.Param == b.Param:
		return true
	case a.Param != nil:
		return slices.ContainsFunc(a.Param.Bounds, func(bound *ir.Type) bool { return c.fits(bound, b) })
	case b.Param != nil:
		return false
	}
	super := a.As(b.Class)
	return super != nil && c.relateArgs(super, b)
}

func (c *checker) relateArgs(a, b *ir.Type) bool {
	for i, wanted := range b.Args {
		arg, variance := a.Args[i], varianceAt(b, i)
		if arg.Platform && !c.suppose(func() bool { return c.relateArg(arg, wanted, variance) }) {
			arg = arg.WithNullable(false)
		}
		if !c.relateArg(arg, wanted, variance) || c.losesProjection(a, b, i) {
			return false
		}
	}
	return true
}

func (c *checker) relateArg(arg, wanted *ir.Type, variance ir.Variance) bool {
	return (variance == ir.Contravariant || c.subtype(arg, wanted)) && (variance == ir.Covariant || c.subtype(wanted, arg))
}

func varianceAt(t *ir.Type, i int) ir.Variance {
	if t.Projections != nil && t.Projections[i] != ir.Invariant {
		return t.Projections[i]
	}
	return t.Class.TypeParams[i].Variance
}

// fits is subtype, but leaves no bounds behind if it fails.
func (c *checker) fits(a, b *ir.Type) bool {
	return c.attempt(func() bool { return c.subtype(a, b) })
}

// wouldFit is subtype, but leaves no bounds behind at all.
func (c *checker) wouldFit(a, b *ir.Type) bool {
	return c.suppose(func() bool { return c.subtype(a, b) })
}

func sameType(a, b *ir.Type) bool {
	return a == b || a.Class == b.Class && a.Param == b.Param && a.Nullable == b.Nullable && slices.EqualFunc(a.Args, b.Args, sameType)
}

// mayBeNull reports whether a value must be tested before its members are used. A type parameter without bounds has
// only the members of Any, which are safe on null.
func mayBeNull(t *ir.Type) bool {
	bounds := boundsOf(t)
	return t.Nullable || len(bounds) > 0 && !slices.ContainsFunc(bounds, func(bound *ir.Type) bool { return !mayBeNull(bound) })
}

// lineage returns a class and those that it inherits from.
func (c *checker) lineage(of *class) []*class {
	var all []*class
	for _, ancestor := range of.self.Ancestors() {
		if known := c.classes[ancestor]; known != nil {
			all = append(all, known)
		}
	}
	return all
}
