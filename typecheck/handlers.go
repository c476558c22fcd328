package typecheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// part checks a function that is a part of a handle or a mask. Fill declares its parameters and gives its body.
func (c *checker) part(name string, at diag.Span, result *ir.Type, fill func(*ir.Func) ir.Expr) *ir.Func {
	fn := &ir.Func{Name: name, Span: at, Kind: ir.LambdaFunc, Result: result, Library: c.scope.library}
	inner := surroundings{scope: c.scope.localChild(at), flow: c.flow}
	inner.frame = &frame{fn: fn, parent: c.frame, label: name, lambda: true, transparent: true}
	c.within(inner, func() { fn.Body = fill(fn) })
	return fn
}

// answerType is the type that the parts of a handle or a mask give.
func (c *checker) answerType(want *ir.Type, at diag.Span) *ir.Type {
	if want != nil && !c.hasUnknowns(want) && want.Class != c.any.Class {
		return want
	}
	answer := c.newUnknown("answer", at)
	if want != nil {
		c.subtype(answer.typ, want)
	}
	return answer.typ
}

func (c *checker) mask(e *syntax.Mask, masked []*syntax.EffectRef, want *ir.Type) ir.Expr {
	if len(masked) == 0 {
		return c.resultOfBlock(e.Body, c.answerType(want, e.Span()))
	}
	c.forgetAssignedIn(e.Span())
	node := &ir.Mask{Node: ir.Node{Span: e.Span(), Type: c.answerType(want, e.Span())}, Effect: c.wholeEffect(masked[0])}
	node.Body = c.part("mask", e.Body.Span(), node.Type, func(*ir.Func) ir.Expr { return c.coerce(c.mask(e, masked[1:], node.Type), node.Type) })
	if node.Effect == nil {
		return c.invalidExpr(e.Span())
	}
	return node
}

// wholeEffect resolves the effect of a handler or a mask. It is nil after an error.
func (c *checker) wholeEffect(ref *syntax.EffectRef) *ir.Type {
	if ref.Operation != nil {
		c.errorf(ref.Span(), "name the whole effect here, not one operation").WithHint("write `%s`", ref.Name.Text)
		return nil
	}
	_, instance := c.effectInstance(ref, c.scope, true)
	return instance
}

// handle checks a handle with the with parts up to an index, the last of which is the outermost.
func (c *checker) handle(e *syntax.Handle, index int, want *ir.Type) ir.Expr {
	at := e.Span()
	if index < 0 {
		return c.resultOfBlock(e.Body, c.answerType(want, at))
	}
	if len(e.Names) > len(e.Handlers) {
		c.errorf(e.Names[len(e.Handlers)].Span(), "there are more names than handlers here")
	}
	c.forgetAssignedIn(at)
	written := e.Handlers[index]
	node := &ir.Handle{Node: ir.Node{Span: at, Type: c.answerType(want, at)}, Effect: c.wholeEffect(written.Effect), Shallow: written.Shallow}
	inner := node.Type
	if written.Return != nil || written.Shallow {
		inner = c.answerType(nil, e.Body.Span())
	}
	node.Body = c.part("handle", e.Body.Span(), inner, func(fn *ir.Func) ir.Expr {
		if node.Effect != nil {
			c.scope.effects = []*ir.Type{node.Effect}
		}
		if index < len(e.Names) {
			fn.Params = []*ir.Var{c.bindPattern(e.Names[index], cmp.Or(node.Effect, c.invalid), new([]ir.Expr))}
		}
		return c.coerce(c.handle(e, index-1, inner), inner)
	})
	if written.Return != nil {
		c.solveInformed(inner)
		node.Return = c.clauseFunc(written.Return, nil, []*ir.Type{inner}, node.Type, nil)
	} else if !c.fits(inner, node.Type) {
		c.reportMismatch(node.Body.Body, node.Type)
	}
	if node.Effect == nil {
		return c.invalidExpr(at)
	}
	c.clauses(node, written, inner)
	return node
}

func (c *checker) clauses(node *ir.Handle, written *syntax.Handler, inner *ir.Type) {
	cl := c.classes[node.Effect.Class]
	// Those that do not resume come first, since they may tell what resume gives.
	ordered := slices.Clone(written.Clauses)
	slices.SortStableFunc(ordered, func(a, b *syntax.Clause) int { return count(mentionsResume(a)) - count(mentionsResume(b)) })
	handled, misnamed := map[*ir.Func]bool{}, written.Broken
	for _, clause := range ordered {
		switch operation := c.operationNamed(cl, clause.Name); {
		case operation == nil:
			misnamed = true
		case handled[operation.ir]:
			c.errorf(clause.Name.Span(), "this handler has two clauses for `%s`", clause.Name.Text)
		default:
			handled[operation.ir] = true
			node.Clauses = append(node.Clauses, c.clause(node, operation, clause, inner))
		}
	}
	for _, operation := range cl.ir.Methods {
		if !handled[operation] && !cl.ir.Host && !misnamed {
			c.errorf(written.Effect.Span(), "this handler has no clause for `%s.%s`", cl.name, operation.Name).
				WithHint("add `%s(%s) -> …`", operation.Name, strings.Join(namesOf(operation.Params), ", "))
		}
	}
}

func mentionsResume(clause *syntax.Clause) bool {
	return strings.Contains(clause.Body.Span().Text(), "resume")
}

func namesOf(vars []*ir.Var) []string {
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = v.Name
	}
	return names
}

func (c *checker) clause(node *ir.Handle, operation *function, written *syntax.Clause, inner *ir.Type) *ir.Clause {
	// The clause must work for any type arguments of the operation, so it has parameters of its own for them.
	types := bindingOf(node.Effect, node.Effect.Class)
	own := make([]*ir.TypeParam, len(operation.typeParams))
	for i, param := range operation.typeParams {
		own[i] = &ir.TypeParam{Name: param.Name}
		types[param] = &ir.Type{Param: own[i]}
	}
	for i, param := range operation.typeParams {
		for _, bound := range param.Bounds {
			own[i].Bounds = append(own[i].Bounds, types.Apply(bound))
		}
	}
	params := typesOfVars(operation.params)
	for i, param := range params {
		params[i] = types.Apply(param)
	}
	resumed := node.Type
	if node.Shallow {
		resumed = inner
	}
	resume := &ir.Var{Name: "resume", Span: written.Name.Span(), Type: c.functionType([]*ir.Type{types.Apply(operation.ir.Result)}, resumed)}
	outer := c.scope
	c.scope = outer.child()
	for _, param := range own {
		if c.lookupType(param.Name, outer) == nil {
			c.scope.add(param.Name, &parameter{declaration: declaration{name: param.Name, span: operation.span, header: noHeader, home: c.scope}, typ: param})
		}
	}
	fn := c.clauseFunc(written, operation.params, params, node.Type, resume)
	c.scope = outer
	fn.TypeParams = own
	return &ir.Clause{Op: operation.ir, Func: fn, Resume: resume}
}

func (c *checker) clauseFunc(written *syntax.Clause, declared []*ir.Var, params []*ir.Type, answer *ir.Type, resume *ir.Var) *ir.Func {
	return c.part(written.Name.Text, written.Span(), answer, func(fn *ir.Func) ir.Expr {
		if resume != nil {
			c.bindVar(resume)
		}
		if len(written.Params) != len(params) {
			problem := c.errorf(written.Name.Span(), "the clause for `%s` needs %d parameters, and has %d", fn.Name, len(params), len(written.Params))
			if len(declared) > 0 {
				names := make([]string, len(declared))
				for i, param := range declared {
					names[i] = effects.Identifier(param.Name)
				}
				problem.WithHint("write `%s(%s)`; a clause also names the parameters that a call may leave out", effects.Identifier(fn.Name), strings.Join(names, ", "))
			}
			for _, t := range params {
				fn.Params = append(fn.Params, &ir.Var{Span: fn.Span, Type: t})
			}
			return c.invalidExpr(fn.Span)
		}
		var body []ir.Expr
		for i, param := range written.Params {
			t := params[i]
			if param.Type != nil {
				if t = c.resolveType(param.Type, c.scope); !c.fits(params[i], t) {
					c.errorf(param.Type.Span(), "this parameter has the type `%s`", params[i])
				}
			}
			fn.Params = append(fn.Params, c.bindPattern(param, t, &body))
		}
		result := c.resultOfBlock(written.Body, answer)
		return c.sequence(append(body, result), typeOf(result))
	})
}
