package rows

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// scope is a place in the body of a frame: the function itself, or a lambda or handler part inside it.
type scope struct {
	*analysis
	frame *frame
	// row is charged with what is performed here.
	row *row
	// function names the place in a chain of calls, from which the library's own code is left out.
	function string
	library  bool
}

// rootScope returns a scope that is in no function.
func (a *analysis) rootScope(name string) *scope {
	return &scope{analysis: a, frame: &frame{}, row: a.newRow(), function: name}
}

func (s *scope) typeOf(t *ir.Type) *typ { return s.resolve(s.frame.types, t) }

func (s *scope) typesOf(types []*ir.Type) []*typ {
	resolved := make([]*typ, len(types))
	for i, t := range types {
		resolved[i] = s.typeOf(t)
	}
	return resolved
}

// charge includes the row of something that is called here.
func (s *scope) charge(callee *row, at diag.Span) {
	if s.library {
		at = diag.Span{}
	}
	callee.connect(edge{to: s.row, function: s.function, at: at})
}

// perform adds a label to the scope's row.
func (s *scope) perform(l label, at diag.Span) {
	var chain *step
	if !s.library {
		chain = &step{function: s.function, at: at}
	}
	s.row.raise(l, 1, chain)
}

// define analyses the body of a function, or of a lambda in the scope's frame, as the given routine.
func (s scope) define(fn *ir.Func, r *routine) {
	s.row = r.row
	for i, param := range fn.Params[:min(len(fn.Params), len(r.params))] {
		s.declare(param, r.params[i])
	}
	s.setExit(fn, r.result)
	s.flow(s.eval(fn.Body), r.result)
	s.boundByType(r.result, s.typeOf(fn.Result))
	s.boundByDeclaration(fn)
}

// routineOf returns a routine with the parameters and result of fn, which does nothing yet.
func (s *scope) routineOf(fn *ir.Func) *routine {
	r := &routine{row: s.newRow(), result: s.cellFor(s.typeOf(fn.Result))}
	for _, param := range fn.Params {
		r.params = append(r.params, s.cellFor(s.typeOf(param.Type)))
	}
	return r
}

func (s *scope) declare(v *ir.Var, c *cell) {
	if c == nil {
		return
	}
	if s.frame.vars == nil {
		s.frame.vars = map[*ir.Var]*cell{}
	}
	s.frame.vars[v] = c
}

func (s *scope) variable(v *ir.Var) *cell {
	for f := s.frame; f != nil; f = f.env {
		if c := f.vars[v]; c != nil {
			return c
		}
	}
	return nil
}

func (s *scope) setExit(target any, result *cell) {
	if s.frame.exits == nil {
		s.frame.exits = map[any]exit{}
	}
	s.frame.exits[target] = exit{s.row, result}
}

func (s *scope) evalAll(exprs []ir.Expr) []*cell {
	cells := make([]*cell, len(exprs))
	for i, e := range exprs {
		cells[i] = s.eval(e)
	}
	return cells
}

// eval charges what an expression performs to the scope, and returns the values that it may have.
func (s *scope) eval(e ir.Expr) *cell {
	s.effort.Spend(1)
	switch e := e.(type) {
	case nil, *ir.Const:
		return nil
	case *ir.Let:
		s.let(e)
	case *ir.Get:
		return s.variable(e.Var)
	case *ir.Set:
		s.flow(s.eval(e.Value), s.variable(e.Var))
	case *ir.GetGlobal:
		return s.useGlobal(e.Global, e.Span)
	case *ir.SetGlobal:
		s.flow(s.eval(e.Value), s.useGlobal(e.Global, e.Span))
	case *ir.GetField:
		return s.getField(e)
	case *ir.SetField:
		s.setField(e)
	case *ir.Vararg:
		return s.vararg(e)
	case *ir.Cast:
		return s.as(s.eval(e.Value), s.typeOf(e.Type))
	default:
		return s.evalCall(e)
	}
	return nil
}

func (s *scope) evalCall(e ir.Expr) *cell {
	switch e := e.(type) {
	case *ir.Call:
		return s.call(callSite{
			fn: e.Func, types: s.typesOf(e.TypeArgs), args: s.evalAll(e.Args), written: e.Args,
			virtual: !e.Direct, env: s.declarerOf(e.Func), site: e, at: e.Span,
		})
	case *ir.New:
		return s.construct(e)
	case *ir.Lambda:
		return s.lambda(e)
	case *ir.LocalFunc:
		s.localFunc(e.Func)
	case *ir.Invoke:
		return s.invoke(e)
	case *ir.Template:
		s.showToRuntime(e.Span, e.Parts, "toString")
	case *ir.Equals:
		s.equals(e)
	default:
		return s.evalControl(e)
	}
	return nil
}

func (s *scope) evalControl(e ir.Expr) *cell {
	switch e := e.(type) {
	case *ir.Block:
		return s.block(e)
	case *ir.If:
		s.eval(e.Cond)
		return s.union(s.typeOf(e.Type), s.eval(e.Then), s.eval(e.Else))
	case *ir.Loop:
		result := s.cellFor(s.typeOf(e.Type))
		s.setExit(e.Label, result)
		s.eval(e.Body)
		return result
	case *ir.For:
		s.forLoop(e)
	case *ir.Break:
		s.jump(e, e.Label, s.eval(e.Value))
	case *ir.Return:
		s.jump(e, e.From, s.eval(e.Value))
	case *ir.Throw:
		s.forget(s.eval(e.Value))
	case *ir.Try:
		return s.try(e)
	default:
		return s.evalEffect(e)
	}
	return nil
}

func (s *scope) evalEffect(e ir.Expr) *cell {
	switch e := e.(type) {
	case *ir.Perform:
		return s.operation(e)
	case *ir.Handle:
		return s.handle(e)
	case *ir.Abandon:
		return s.abandon(e)
	case *ir.Mask:
		return s.mask(e)
	case *ir.Without:
		return s.without(e)
	}
	ir.Children(e, func(child *ir.Expr) { s.eval(*child) })
	return nil
}

// forget puts values in the pool, where any cast may find them.
func (a *analysis) forget(c *cell) { a.flow(c, a.anyOf(a.intern(nil))) }

func (s *scope) let(e *ir.Let) {
	t, initial := s.typeOf(e.Var.Type), s.eval(e.Value)
	if !e.Var.Mutable && e.Value != nil {
		s.boundByType(initial, t)
		s.declare(e.Var, initial)
		return
	}
	c := s.storeFor(t, store{name: e.Var.Name, owner: s.row, at: e.Var.Span})
	s.boundByType(c, t)
	s.declare(e.Var, c)
	s.flow(initial, c)
}

func (s *scope) lambda(e *ir.Lambda) *cell {
	r := s.routineOf(e.Func)
	c := s.functionValue(s.typeOf(e.Type), r)
	if r.result != nil && r.result.pool == nil {
		r.result.store = &store{owner: r.row, holder: c.values[0]}
	}
	inner := *s
	inner.function = "a lambda"
	inner.define(e.Func, r)
	return c
}

func (s *scope) localFunc(fn *ir.Func) {
	if s.frame.locals == nil {
		s.frame.locals = map[*ir.Func]bool{}
	}
	s.frame.locals[fn] = true
	if s.further != nil && !fn.Library {
		*s.further = append(*s.further, s.probe(fn, s.frame))
	} else if fn.Uses != nil {
		s.probe(fn, s.frame)
	}
}

// declarerOf returns the frame whose variables a local function uses, or nil for any other function.
func (s *scope) declarerOf(fn *ir.Func) *frame {
	f := s.frame
	for f != nil && !f.locals[fn] {
		f = f.env
	}
	return f
}

// functionType returns the function type of an expression, which may be the bound of a type parameter.
func (s *scope) functionType(e ir.Expr, arity int) *typ {
	if t := s.typeOf(e.Info().Type); t.IsFunction() {
		return t
	}
	return s.erasedType(s.builtins.FunctionClass(arity))
}

func (s *scope) invoke(e *ir.Invoke) *cell {
	callee := s.callable(s.eval(e.Callee), s.functionType(e.Callee, len(e.Args)))
	for i, arg := range s.evalAll(e.Args) {
		if i < len(callee.params) {
			s.flow(arg, callee.params[i])
		}
	}
	s.charge(callee.row, e.Span)
	return callee.result
}

func (s *scope) block(e *ir.Block) *cell {
	var last, result *cell
	if e.Label != nil {
		result = s.cellFor(s.typeOf(e.Type))
		s.setExit(e.Label, result)
	}
	for _, part := range e.Exprs {
		last = s.eval(part)
	}
	if e.Label == nil {
		return last
	}
	s.flow(last, result)
	return result
}

// jump leaves a block or a function. One that leaves the scope's row becomes a label, so that each handle on its way
// sees it.
func (s *scope) jump(e ir.Expr, target any, result *cell) {
	to := s.frame.exits[target]
	s.flow(result, to.result)
	if to.row != nil && !s.library {
		s.perform(label{jump: e, target: to.row}, e.Info().Span)
	}
}

func (s *scope) forLoop(e *ir.For) {
	over, element := s.eval(e.Over), s.typeOf(e.Var.Type)
	elements := s.read(over, 0, element)
	if f := e.Fallback; f != nil && (over == nil || !over.class.native) {
		s.declare(f.Source, s.withoutNatives(over))
		s.declare(f.Iterator, s.eval(f.Start))
		s.eval(f.HasNext)
		elements = s.union(element, elements, s.eval(f.Next))
	}
	s.declare(e.Var, elements)
	s.setExit(e.Label, nil)
	s.eval(e.Body)
}

func (s *scope) try(e *ir.Try) *cell {
	results := []*cell{s.eval(e.Body)}
	for _, catch := range e.Catches {
		s.declare(catch.Var, s.anyOf(s.typeOf(catch.Var.Type)))
		results = append(results, s.eval(catch.Body))
	}
	if len(e.Catches) > 0 && s.builtins.CaughtFault != nil {
		s.call(callSite{fn: s.builtins.CaughtFault})
	}
	s.eval(e.Finally)
	return s.union(s.typeOf(e.Type), results...)
}
