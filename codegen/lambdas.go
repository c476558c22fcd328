package codegen

import (
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// lambda is a lambda or a local function, with the scope that it was written in.
type lambda struct {
	fn    *ir.Func
	scope *scope
	// shared is set if it is too large to expand at each of the places that call it.
	shared bool
	// lifted holds the Go functions made for calling it directly, by specialisation.
	lifted map[string]*low.Func
}

// pendingLambda is the inline argument that e names, or nil.
func (b *builder) pendingLambda(e ir.Expr) *lambda {
	if v := varOf(e); v != nil {
		l, _ := b.scope.lookup(v).(*lambda)
		return l
	}
	return nil
}

// inlineLambda is the lambda that an argument of an inline function is or names, or nil.
func (b *builder) inlineLambda(e ir.Expr, inline *ir.Func, param int) *lambda {
	l := b.pendingLambda(e)
	if written, ok := e.(*ir.Lambda); ok {
		l = &lambda{fn: written.Func, scope: b.scope}
		if !inline.Library {
			b.keepResumes(l.fn, l.scope)
		}
	}
	if l != nil && b.facts.size(l.fn) > lambdaSize && count(inline.Body, callsOf(inline.Params[param])) > 1 {
		l.shared = true
	}
	return l
}

func callsOf(v *ir.Var) func(ir.Expr) bool {
	return func(e ir.Expr) bool {
		invoke, isInvoke := e.(*ir.Invoke)
		return isInvoke && varOf(invoke.Callee) == v
	}
}

// apart is the scope of a lambda that becomes a Go function of its own, and so a line of its own in a stack trace.
func (l *lambda) apart() *scope {
	s := l.scope.child()
	s.inlinedAt = 0
	return s
}

// lifted is the Go function by which a lambda is called directly.
func (g *generator) lifted(l *lambda, typeArgs []*ir.Type) *low.Func {
	types, key := g.specialise(l.fn, typeArgs)
	if l.lifted[key] == nil {
		if l.lifted == nil {
			l.lifted = map[string]*low.Func{}
		}
		s := l.apart()
		s.types = extended(s.types, types)
		if l.scope.lookup(l.fn) != nil {
			s.function, s.caller = l.fn, nil
		}
		l.lifted[key] = g.signature(l.fn, s.types)
		g.defineAs(l.lifted[key], l.fn, s)
	}
	return l.lifted[key]
}

func (g *generator) newEnv(name string) *low.Env {
	return &low.Env{Struct: low.Struct{Name: g.out.Name(name)}}
}

func envRep(env *low.Env) low.Rep { return low.Rep{Kind: low.Pointer, Go: "*" + env.Name} }

// envFunc declares a function that finds its outer variables in env.
func envFunc(env *low.Env, name string, result low.Rep, params ...low.Rep) *low.Func {
	fn := newFunc(name, result, params...)
	fn.Env, fn.Self = env, &low.Var{Name: "env", Type: envRep(env), Owner: fn}
	env.Funcs = append(env.Funcs, fn)
	return fn
}

func envMethod(env *low.Env, name string, result low.Rep, params ...low.Rep) *low.Func {
	fn := envFunc(env, name, result, params...)
	fn.Receiver = fn.Self
	return fn
}

// closure makes a function value. Its parameters and result are Values, so that function types vary freely.
func (b *builder) closure(l *lambda) low.Expr {
	if continuation := b.resumeAsLambda(l); continuation != nil {
		return continuation
	}
	b.keepResumes(l.fn, l.scope)
	arity := len(l.fn.Params)
	env := b.newEnv("lambda")
	call := envMethod(env, "Call"+strconv.Itoa(arity), low.ValueRep)
	for range arity {
		addParam(call, "", low.ValueRep)
	}
	if !l.scope.library {
		call.Line = lineOf(l.fn.Span)
	}
	b.defineAs(call, l.fn, l.apart())
	b.invocation(arity).Include(&call.Captures)
	made := b.result(b.functionRep(arity), &low.Stmt{Kind: low.Close, Env: env})
	b.closures[made] = l
	return made
}

func (g *generator) invocation(arity int) *low.Flow {
	if g.invocations[arity] == nil {
		g.invocations[arity] = &low.Flow{}
	}
	return g.invocations[arity]
}

func (b *builder) invoke(e *ir.Invoke) low.Expr {
	if r := b.resumptionOf(e.Callee); r != nil {
		return b.resume(r, e)
	}
	if l := b.pendingLambda(e.Callee); l != nil {
		args := b.arguments(e.Args, nil)
		if l.shared && b.static == nil {
			return b.callFunc(0, b.lifted(l, nil), valuesOf(args)...)
		}
		return b.expandLambda(l.fn, l.scope.child(), args)
	}
	return b.callValue(b.site(e.Span), isUnit(b.apply(e.Type)), b.operands(append([]ir.Expr{e.Callee}, e.Args...)...)...)
}

// callValue calls the first of the values with the rest.
func (b *builder) callValue(site int, givesUnit bool, values ...low.Expr) low.Expr {
	b.escapeStaticHandlers(nil)
	arity := len(values) - 1
	function := b.functionRep(arity)
	args := []low.Expr{b.coerce(values[0], function)}
	for _, value := range values[1:] {
		args = append(args, b.coerce(value, low.ValueRep))
	}
	return b.result(low.ValueRep, &low.Stmt{
		Kind: low.Do, Text: "$.Call" + strconv.Itoa(arity) + placeholders(arity), Args: args, Dynamic: true,
		Checked: true, Site: site, Captures: b.invocation(arity), GivesUnit: givesUnit,
	})
}

func (b *builder) expandLambda(fn *ir.Func, s *scope, args []argument) low.Expr {
	return b.in(s, func() low.Expr { return b.body(fn, args, b.rep(fn.Result)) })
}

// placeholders is the template of an argument list.
func placeholders(n int) string {
	return "(" + strings.TrimSuffix(strings.Repeat("$, ", n), ", ") + ")"
}
