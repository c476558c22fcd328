package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (c *checker) declareEffect(decl *syntax.EffectDecl, home *scope) *class {
	if home.local {
		c.errorf(decl.Name.Span(), "an effect must be declared outside any function")
	}
	cl := c.newClass(c.newDeclaration(decl.Name, &decl.Header, home, nil), ir.EffectClass, decl.TypeParams, nil)
	cl.effect, cl.ir.Span = decl, decl.Span()
	provided := slices.ContainsFunc(c.host.Signatures, func(s effects.Signature) bool { return s.Name == cl.name })
	cl.ir.Host = home.library && cl.name == "console" || !home.library && provided
	for _, operation := range decl.Operations {
		if len(cl.members[operation.Name.Text]) > 0 || operation.Receiver != nil {
			c.errorf(operation.Name.Span(), "each operation of an effect needs a name of its own, and has no receiver")
			continue
		}
		c.addMember(cl, c.declareFunction(operation, cl.scope, cl))
	}
	return cl
}

// resolveOperations gives an effect all its operations, in order.
func (c *checker) resolveOperations(cl *class) {
	c.boundTypeParams(cl.effect.TypeParams, cl.ir.TypeParams[cl.inherited:], cl.scope)
	for _, operation := range cl.ordered {
		f := c.signature(operation.(*function))
		f.ir.Result = cmp.Or(f.ir.Result, c.invalid)
	}
}

// resolveRow gives the meaning of a row, which may be nil.
func (c *checker) resolveRow(written *syntax.Row, s *scope) *ir.Row {
	if written == nil {
		return nil
	}
	return c.rowOf(written.Entries, written.Span(), s, false)
}

// rowOf resolves a list of effects. With anyInstance, one without its type arguments stands for all its instances.
func (c *checker) rowOf(refs []*syntax.EffectRef, at diag.Span, s *scope, anyInstance bool) *ir.Row {
	row := &ir.Row{Span: at}
	for _, ref := range refs {
		switch sym := c.lookupType(ref.Name.Text, s).(type) {
		case *parameter:
			if sym.row != nil && ref.Args == nil && ref.Operation == nil {
				row.Items = append(row.Items, ir.RowItem{Param: sym.row})
				continue
			}
		case *alias:
			if c.resolveAlias(sym) && sym.row != nil && len(ref.Args) == len(sym.typeParams) && ref.Operation == nil {
				types := ir.Bind(sym.typeParams, c.resolveTypeArgs(ref.Args, sym.typeParams, s))
				row.Items = append(row.Items, types.Apply(&ir.Type{Uses: sym.row}).Uses.Items...)
				continue
			}
		case *class:
			if c.resolveHeading(sym); anyInstance && sym.effect != nil && ref.Args == nil {
				row.Items = append(row.Items, c.rowItem(sym, &ir.Type{Class: sym.ir}, ref)...)
				continue
			}
		}
		if cl, instance := c.effectInstance(ref, s, false); cl != nil {
			row.Items = append(row.Items, c.rowItem(cl, instance, ref)...)
		}
	}
	return row
}

func (c *checker) rowItem(cl *class, instance *ir.Type, ref *syntax.EffectRef) []ir.RowItem {
	item := ir.RowItem{Effect: instance}
	if ref.Operation != nil {
		operation := c.operationNamed(cl, ref.Operation)
		if operation == nil {
			return nil
		}
		item.Op = operation.ir
	}
	return []ir.RowItem{item}
}

func (c *checker) operationNamed(cl *class, name *syntax.Name) *function {
	if members := cl.members[name.Text]; len(members) > 0 {
		return members[0].(*function)
	}
	if !c.broken[name.Text] {
		names := slices.Sorted(maps.Keys(cl.members))
		c.suggest(c.errorf(name.Span(), "`%s` has no operation named `%s`", cl.name, name.Text), name.Text, name.Span(), names).
			WithNote("its operations: %s", strings.Join(names, ", "))
	}
	return nil
}

// effectInstance resolves an effect with its type arguments. The class is nil after an error.
func (c *checker) effectInstance(ref *syntax.EffectRef, s *scope, mayInfer bool) (*class, *ir.Type) {
	sym := c.lookupType(ref.Name.Text, s)
	cl := c.classOfSymbol(sym)
	if cl == nil || cl.effect == nil {
		if sym == nil {
			c.unknownName(ref.Name.Text, ref.Name.Span(), "effect", c.typeNames(s))
		} else {
			c.errorf(ref.Span(), "`%s` is not a single effect", ref.Name.Text)
		}
		return nil, nil
	}
	if _, direct := sym.(*class); direct && ref.Args == nil && len(cl.ir.TypeParams) > 0 {
		if instance := cmp.Or(onlyInstance(cl, lexicalInstances(s)), onlyInstance(cl, c.writtenInstances(cl))); instance != nil {
			return cl, instance
		}
		if mayInfer {
			types := ir.Substitution{}
			c.inferInstance(cl, types, ref.Span())
			return cl, types.Apply(cl.self)
		}
	}
	instance := c.applyType(sym, ref.Args, ref.Span(), s)
	if c.isInvalid(instance) {
		return nil, nil
	}
	return cl, instance
}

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
		return nil
	}
	for _, instance := range []*ir.Type{onlyInstance(cl, lexicalInstances(c.scope)), onlyInstance(cl, c.writtenInstances(cl))} {
		if instance != nil && c.suppose(func() bool { return c.suitsInstance(cand, s, instance) }) {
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

func (c *checker) perform(cand *candidate, node ir.Node, typeArgs []*ir.Type, args []ir.Expr) ir.Expr {
	e := &ir.Perform{Node: node, Effect: cand.types.Apply(cand.fn.owner.self), Op: cand.fn.ir, TypeArgs: typeArgs, Args: args}
	if cand.dispatch != nil {
		e.Handler, e.Args = args[0], args[1:]
	}
	return e
}

func (c *checker) abandon(resume ir.Expr, s *site) ir.Expr {
	if mayBeNull(typeOf(resume)) {
		c.reportNullable(resume, s)
		return c.invalidExpr(s.span)
	}
	e := &ir.Abandon{Node: ir.Node{Span: s.span, Type: c.unit}, Resume: resume}
	if s.name == "raise" {
		e.Type, e.Exception = typeOf(resume).Result(), c.coerce(s.args[0].value, c.throwable())
	}
	return e
}

func (c *checker) without(e *syntax.Without, want *ir.Type) ir.Expr {
	row := c.rowOf(e.Effects, e.Span(), c.scope, true)
	body := c.blockValue(e.Body, want)
	return &ir.Without{Node: ir.Node{Span: e.Span(), Type: typeOf(body)}, Row: row, Body: body}
}
