package typecheck

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// greatest returns the one of the types that all the others fit, made nullable if any is, or nil if there is none.
func (c *checker) greatest(types []*ir.Type) *ir.Type {
	best, nullable, platform := c.nothing, false, true
	for _, t := range types {
		nullable, platform = nullable || t.Nullable, platform && t.Platform == t.Nullable
		if t = t.WithNullable(false); t.Class == c.invalid.Class {
			return c.invalid
		} else if !c.wouldFit(t, best) || c.hasUnknowns(best) && c.wouldFit(best, t) {
			best = t
		}
	}
	for _, t := range types {
		if !c.wouldFit(t.WithNullable(false), best) {
			return nil
		}
	}
	if nullable && platform && c.unknownOf(best) == nil {
		return asPlatform(best)
	}
	return best.WithNullable(nullable)
}

// maxJoinDepth is how far into type arguments a common supertype is sought.
const maxJoinDepth = 6

// commonSupertype finds a type that all the given ones fit. Unknowns in them go along with the rest.
func (c *checker) commonSupertype(types []*ir.Type, depth int) *ir.Type {
	known := slices.DeleteFunc(slices.Clone(types), func(t *ir.Type) bool { return c.unknownOf(t) != nil })
	if len(known) == 0 {
		return types[0]
	}
	if best := c.greatest(known); best != nil {
		return best
	}
	nullable := slices.ContainsFunc(known, func(t *ir.Type) bool { return t.Nullable })
	known = slices.DeleteFunc(known, func(t *ir.Type) bool { return t.Class == c.nothing.Class })
	var shared *ir.Class
	for _, ancestor := range known[0].Ancestors() {
		inAll := !slices.ContainsFunc(known, func(t *ir.Type) bool { return t.As(ancestor) == nil })
		// What the script declares says more than Enum or Comparable.
		if inAll && (shared == nil || shared.Library && !ancestor.Library || ir.Inherits(ancestor, shared)) {
			shared = ancestor
		}
	}
	if shared == nil || depth > maxJoinDepth {
		return c.any.WithNullable(nullable)
	}
	joined := c.joinAs(shared, known, depth)
	joined.Also = c.otherShared(shared, known)
	return joined.WithNullable(nullable)
}

// otherShared returns the script's classes without type parameters that all the types have, beyond those of a class that they share.
func (c *checker) otherShared(shared *ir.Class, types []*ir.Type) (others []*ir.Type) {
	candidates := types[0].Ancestors()
	for _, also := range types[0].Also {
		candidates = append(candidates, also.Class)
	}
	for _, ancestor := range candidates {
		other := &ir.Type{Class: ancestor}
		lacks := func(t *ir.Type) bool {
			return t.As(ancestor) == nil && !slices.ContainsFunc(t.Also, func(also *ir.Type) bool { return ir.Inherits(also.Class, ancestor) })
		}
		if !ancestor.Library && len(ancestor.TypeParams) == 0 && !ir.Inherits(shared, ancestor) && !slices.ContainsFunc(types, lacks) {
			others = append(others, other)
		}
	}
	return others
}

func (c *checker) joinAs(shared *ir.Class, types []*ir.Type, depth int) *ir.Type {
	joined := &ir.Type{Class: shared, Args: make([]*ir.Type, len(shared.TypeParams))}
	for i, param := range shared.TypeParams {
		args := make([]*ir.Type, len(types))
		for j, t := range types {
			args[j] = t.As(shared).Args[i]
		}
		arg := c.commonSupertype(args, depth+1)
		differs := slices.ContainsFunc(args, func(other *ir.Type) bool { return !c.wouldFit(arg, other) })
		if differs && param.Variance == ir.Contravariant {
			arg = c.anything
		}
		if joined.Args[i] = arg; differs && param.Variance != ir.Covariant {
			joined = projected(joined, i, ir.Covariant)
		}
	}
	return joined
}
