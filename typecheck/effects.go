package typecheck

import (
	"cmp"
	"maps"
	"slices"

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
	cl.ir.Sparse = provided && slices.ContainsFunc(c.host.Signatures, func(s effects.Signature) bool { return s.Name == cl.name && s.Imported })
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
		named := c.lookupType(ref.Name.Text, s)
		c.host.table.note(ref.Name.Span(), named, nil)
		switch sym := named.(type) {
		case *parameter:
			if sym.row != nil && ref.Args == nil && ref.Operation == nil {
				row.Items = append(row.Items, ir.RowItem{Param: sym.row})
				continue
			}
		case *alias:
			if c.resolveAlias(sym) && sym.row != nil && len(ref.Args) == len(sym.typeParams) && ref.Operation == nil {
				c.effort.At(ref.Span())
				c.effort.Spend(stepsPerExpression * len(sym.row.Items))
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
	c.host.table.noteMemberPlace(name, cl)
	if members := cl.members[name.Text]; len(members) > 0 {
		c.host.table.note(name.Span(), members[0], nil)
		return members[0].(*function)
	}
	if !c.broken[name.Text] {
		names := slices.Sorted(maps.Keys(cl.members))
		c.suggest(c.errorf(name.Span(), "`%s` has no operation named `%s`", cl.name, name.Text), name.Text, name.Span(), names).
			WithNote("its operations: %s", spelled(names))
	}
	return nil
}

// effectInstance resolves an effect with its type arguments. The class is nil after an error.
func (c *checker) effectInstance(ref *syntax.EffectRef, s *scope, mayInfer bool) (*class, *ir.Type) {
	sym := c.lookupType(ref.Name.Text, s)
	c.host.table.note(ref.Name.Span(), sym, nil)
	c.host.table.noteTypePlace(ref.Name, s, true)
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
