package typecheck

import (
	"maps"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) inferInstance(cl *class, types ir.Substitution, at diag.Span) {
	c.instantiate(cl.ir.TypeParams, types, at)
	for _, param := range cl.ir.TypeParams {
		c.unknownOf(types[param]).hint = "write which instance is meant, as in `" + cl.self.String() + "`"
	}
}

func lexicalInstances(s *scope) (instances []*ir.Type) {
	for ; s != nil; s = s.parent {
		instances = append(instances, s.effects...)
	}
	return instances
}

// onlyInstance returns the one instance of an effect that a list has, or nil.
func onlyInstance(cl *class, instances []*ir.Type) (only *ir.Type) {
	for _, instance := range instances {
		if instance.Class == cl.ir {
			if only != nil && !sameType(only, instance) {
				return nil
			}
			only = instance
		}
	}
	return only
}

// writtenInstances returns the instances of an effect that the script spells out. It is nil if any depends on where it is.
func (c *checker) writtenInstances(cl *class) []*ir.Type {
	cl.searching.once(func() {
		var written [][]*syntax.TypeArg
		for _, file := range c.files {
			syntax.Inspect(file, func(node syntax.Node) {
				if ref, isRef := node.(*syntax.EffectRef); isRef && ref.Name.Text == cl.name && ref.Args != nil {
					written = append(written, ref.Args)
				} else if applied, isApplied := node.(*syntax.Instantiation); isApplied && applied.X.Span().Text() == cl.name {
					written = append(written, applied.TypeArgs)
				}
			})
		}
		reported := len(c.errors)
		for _, args := range written {
			cl.instances = append(cl.instances, c.applyType(cl, args, cl.span, c.script))
		}
		if len(c.errors) > reported {
			c.errors, cl.instances = c.errors[:reported], nil
		}
	})
	return cl.instances
}

// bindInstance gives the type parameters of an operation's effect their arguments.
func (c *checker) bindInstance(cand *candidate, s *site) *mismatch {
	cl := cand.fn.owner
	params := cl.ir.TypeParams
	if len(params) == 0 {
		return nil
	}
	if q := s.qualifier; q != nil && q.args != nil {
		if len(q.args) != len(params) {
			return &mismatch{wrongShape, func() { c.wrongTypeArgCount(cl.name, params, s.span) }}
		}
		maps.Copy(cand.types, ir.Bind(params, q.args))
		c.offerInstance(cl, cand.types.Apply(cl.self))
		return nil
	}
	unsuited := func(instance *ir.Type) bool {
		return instance.Class != cl.ir || !c.suppose(func() bool { return c.suitsInstance(cand, s, instance) })
	}
	for _, instances := range [][]*ir.Type{lexicalInstances(c.scope), slices.Clone(c.writtenInstances(cl))} {
		if instance := onlyInstance(cl, slices.DeleteFunc(instances, unsuited)); instance != nil {
			maps.Copy(cand.types, ir.Bind(params, instance.Args))
			return nil
		}
	}
	c.inferInstance(cl, cand.types, s.span)
	return nil
}

func (c *checker) suitsInstance(cand *candidate, s *site, instance *ir.Type) bool {
	trial := *cand
	trial.types = ir.Bind(instance.Class.TypeParams, instance.Args)
	if !c.instantiate(cand.fn.typeParams, trial.types, s.span) || c.matchArguments(&trial, s) != nil {
		return true
	}
	for i, arg := range s.args {
		if !c.accepts(arg, trial.typeOfArgument(i, arg), cand.fn) {
			return false
		}
	}
	return s.want == nil || is(s.want, c.unit) || c.subtype(trial.types.Apply(cand.fn.ir.Result), s.want)
}

// offerInstance lets a written instance settle the one in scope, if nothing else has said what that is.
func (c *checker) offerInstance(cl *class, written *ir.Type) {
	around := onlyInstance(cl, lexicalInstances(c.scope))
	if around != nil && c.anyUnknown(around, func(u *unknown) bool { return !c.isInformed(u) }) {
		c.fits(written, around)
	}
}

// postponeArgument postpones a lambda, with the instances in scope that the callee handles or lets it use.
func (c *checker) postponeArgument(arg *argument, want *ir.Type, cand *candidate, param *ir.Var) ir.Expr {
	instances := slices.Clone(c.handledBy(cand.fn))
	if param.Type.Uses != nil {
		instances = append(instances, instancesIn(param.Type.Uses)...)
	}
	if len(instances) > 0 {
		outer := c.scope
		defer func() { c.scope = outer }()
		c.scope = outer.child()
	}
	for _, declared := range instances {
		instance := cand.types.Apply(declared)
		c.scope.effects = append(c.scope.effects, instance)
		c.anyUnknown(instance, func(u *unknown) bool {
			u.hint = "write the type arguments, as in `" + cand.fn.name + typeParamList(cand.fn.typeParams) + "`"
			return false
		})
	}
	return c.postpone(arg.lambda, want, cand.fn, param)
}

func instancesIn(row *ir.Row) (instances []*ir.Type) {
	for _, item := range row.Items {
		if item.Effect != nil && len(item.Effect.Args) > 0 {
			instances = append(instances, item.Effect)
		}
	}
	return instances
}

// handledBy returns the parameterised effects for which a function of the script has a handler, in its own terms.
func (c *checker) handledBy(f *function) []*ir.Type {
	if f.decl == nil || f.ir.Library {
		return nil
	}
	f.searching.once(func() {
		// A mistake is reported where the handler is checked.
		reported := len(c.errors)
		syntax.Inspect(f.decl, func(node syntax.Node) {
			if handler, isHandler := node.(*syntax.Handler); isHandler && handler.Effect.Args != nil {
				named := c.lookupType(handler.Effect.Name.Text, f.scope)
				if instance := c.applyType(named, handler.Effect.Args, f.span, f.scope); !c.isInvalid(instance) && instance.Class != nil {
					f.handled = append(f.handled, instance)
				}
			}
		})
		c.errors = c.errors[:reported]
	})
	return f.handled
}
