package rows

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// handler is a handle expression in one frame.
type handler struct {
	*ir.Handle
	frame  *frame
	effect *typ
	// row and result are those of the whole expression.
	row    *row
	result *cell
	body   *routine
	// name is the value of the body's parameter, if it has one, and users the rows that perform on it.
	name  *value
	users []*row
}

type operationKey struct {
	effect *typ
	op     *ir.Func
}

type handlerTable struct {
	handlers []*handler
	// operations holds what passes between all the calls of an operation and all its clauses.
	operations map[operationKey]*routine
	resumeUses map[*ir.Clause]resumeUse
}

func newHandlerTable() handlerTable {
	return handlerTable{operations: map[operationKey]*routine{}, resumeUses: map[*ir.Clause]resumeUse{}}
}

// effectOf returns an effect instance. Two that differ only in erased type arguments could not be told apart.
func (s *scope) effectOf(written *ir.Type, at diag.Span) *typ {
	effect := s.typeOf(written).bare
	if effect.unknown {
		s.errors.Errorf(at, "the type arguments of `%s` are not known here", written).
			WithNote("they are erased in a clause, and when they are nested more than %d deep", maxTypeDepth).
			WithHint("name the types, or move this code to an extension function")
	}
	return effect
}

// signatureOf returns the cells of an operation. Its own type parameters are erased, as they are in its clauses.
func (a *analysis) signatureOf(effect *typ, op *ir.Func) *routine {
	key := operationKey{effect, op}
	if a.operations[key] == nil {
		s := a.rootScope("")
		s.frame.types = bind(nil, effect.Class.TypeParams, effect.args)
		a.operations[key] = s.routineOf(op)
		a.boundByType(a.operations[key].result, s.typeOf(op.Result))
	}
	return a.operations[key]
}

func (s *scope) operation(e *ir.Perform) *cell {
	effect, names := s.effectOf(e.Effect, e.Span), s.eval(e.Handler)
	c := callSite{fn: e.Op, types: slices.Concat(effect.args, s.typesOf(e.TypeArgs)), args: s.evalAll(e.Args), written: e.Args, site: e, at: e.Span}
	types := bind(nil, typeParamsOf(e.Op), c.types)
	signature := s.signatureOf(effect, e.Op)
	for i, arg := range s.arguments(c, types) {
		s.flow(arg, signature.params[i])
	}
	if effect.Class.Host {
		for _, param := range e.Op.Params {
			s.runtimeMayCall(s.resolve(types, param.Type), e.Span, "jsonForm")
		}
		s.flow(s.decode(s.resolve(types, e.Op.Result), e.Span), signature.result)
	}
	l := label{effect: effect, op: e.Op, assumed: effect.rigid}
	if e.Handler == nil {
		s.perform(l, e.Span)
	} else {
		s.performOn(names, l, e.Span)
	}
	return s.as(signature.result, s.typeOf(e.Type))
}

func (s scope) performOn(names *cell, plain label, at diag.Span) {
	names.watch(func(v *value) {
		l := plain
		switch {
		case v.handler != nil && v.typ.Class == l.effect.Class:
			l.named = v.handler
			v.handler.users = append(v.handler.users, s.row)
		case v.assumed != nil:
			l.assumed = true
		default:
			return
		}
		s.perform(l, at)
	})
}

func (s *scope) handle(e *ir.Handle) *cell {
	h := &handler{
		Handle: e, frame: s.frame, effect: s.effectOf(e.Effect, e.Span), row: s.newRow(), result: s.cellFor(s.typeOf(e.Type)),
		body: s.routineOf(e.Body),
	}
	s.handlers = append(s.handlers, h)
	if len(h.body.params) > 0 {
		h.name = s.newValue(h.effect, &value{handler: h})
		h.body.params[0] = h.name.self
	}
	s.define(e.Body, h.body)
	h.body.row.connect(edge{to: h.row, change: h.discharge})
	for _, clause := range e.Clauses {
		s.clause(h, clause)
	}
	if e.Return == nil {
		s.flow(h.body.result, h.result)
	} else {
		s.part(h, e.Return, []*cell{h.body.result})
	}
	s.row.include(h.row)
	return h.result
}

// discharge says what is left of an operation of the body, outside the handler.
func (h *handler) discharge(l label, count int) (label, int) {
	if l.op == nil || l.named != h && (l.named != nil || l.effect != h.effect) {
		return l, count
	}
	if count < unbounded {
		count--
	}
	if h.clauseFor(l.op) == nil {
		l.named, count = nil, max(count, 1)
	}
	return l, count
}

func (h *handler) clauseFor(op *ir.Func) *ir.Clause {
	for _, clause := range h.Clauses {
		if clause.Op == op {
			return clause
		}
	}
	return nil
}

func (s *scope) clause(h *handler, clause *ir.Clause) {
	signature := s.signatureOf(h.effect, clause.Op)
	resume := &routine{row: h.row, params: []*cell{signature.result}, result: h.result}
	if h.Shallow {
		resume.row, resume.result, resume.unwinding = s.newRow(), h.body.result, h.row
		resume.row.include(h.body.row)
	}
	s.declare(clause.Resume, s.functionValue(s.typeOf(clause.Resume.Type), resume))
	s.part(h, clause.Func, signature.params)
}

// part analyses a clause. It runs outside its handler, and gives the result of the whole handle.
func (s *scope) part(h *handler, fn *ir.Func, params []*cell) {
	r := &routine{row: s.newRow(), params: params, result: h.result}
	s.define(fn, r)
	h.row.include(r.row)
}

func (s *scope) abandon(e *ir.Abandon) *cell {
	resumes := s.eval(e.Resume)
	s.forget(s.eval(e.Exception))
	callee := s.callable(resumes, s.functionType(e.Resume, 1))
	s.charge(callee.row, e.Span)
	if e.Exception != nil {
		return callee.result
	}
	// It joins the continuation's own row, so that a type or a row variable which the continuation passes through covers it.
	resumes.watch(func(v *value) {
		if v.function != nil && v.function.unwinding != nil {
			v.function.row.include(v.function.unwinding)
			v.function.unwinding = nil
		}
	})
	return nil
}

func (s *scope) mask(e *ir.Mask) *cell {
	effect, body := s.effectOf(e.Effect, e.Span), s.routineOf(e.Body)
	s.define(e.Body, body)
	body.row.connect(edge{to: s.row, change: func(l label, count int) (label, int) {
		if l.effect == effect && l.named == nil {
			count = min(count+1, unbounded)
		}
		return l, count
	}})
	return body.result
}

func (s *scope) without(e *ir.Without) *cell {
	inner := *s
	inner.row = s.newRow()
	s.row.include(inner.row)
	s.bounds = append(s.bounds, s.withoutBound(inner.row, e))
	return inner.eval(e.Body)
}
