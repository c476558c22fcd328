package codegen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// maxOperands is the runtime's limit on the arguments of an operation that captures.
const maxOperands = 64

var continuationRep = low.Rep{Kind: low.Pointer, Go: "*guest.Continuation"}

// handler is a handle expression that is installed at run time. Its prompt is an env that holds its clauses' variables.
type handler struct {
	source  *ir.Handle
	effect  *effect
	env     *low.Env
	clauses map[*ir.Func]*clause
	// setup installs it, with flags that are known only when the whole program has been lowered.
	setup *low.Stmt
	// captures is for the handle as a whole, and resumes for a call of resume.
	captures, resumes *low.Flow
	resumesLast       bool
	traced            bool
}

// clause is the code of one of a handler's clauses.
type clause struct {
	handler *handler
	fn      *low.Func
	// inPlace clauses resume at most once, as the last thing that they do. They are called like functions from where
	// the operation is: resuming is returning, and any other ending aborts to the handler.
	inPlace          bool
	looksForHandlers bool
	// forwards holds the calls of resume whose argument asks the next handler the very same thing. They leave the
	// clause, and the dispatcher loops, so a long chain of handlers takes no stack.
	forwards map[ir.Expr]bool
}

// resumption is what resume stands for in a clause.
type resumption struct {
	source *ir.Clause
	// inPlace is the end of a clause that runs in place. Any other has a continuation.
	inPlace      *target
	continuation low.Expr
	clause       *clause
}

func (b *builder) handle(e *ir.Handle) low.Expr {
	if result, done := b.handleStatically(e); done {
		return result
	}
	b.escapeStaticHandlers(&ir.Func{Body: e})
	h := &handler{
		source: e, effect: b.effectOf(e.Effect, e.Span), env: b.newEnv("handle" + e.Effect.Class.Name),
		clauses: map[*ir.Func]*clause{}, captures: &low.Flow{}, traced: b.options.Trace && !b.scope.library,
	}
	prompt := b.result(envRep(h.env), &low.Stmt{Kind: low.Close, Env: h.env})
	body := b.nested("handled", low.ValueRep, func(inner *builder) low.Expr {
		return inner.expandLambda(e.Body, b.scope.child(), given(prompt)[:len(e.Body.Params)])
	})
	b.out.Handled = append(b.out.Handled, &body.Captures)

	var stopped low.Effects
	if len(e.Clauses) == len(e.Effect.Class.Methods) {
		stopped = h.effect.bit()
	}
	h.captures.IncludeUnder(&body.Captures, stopped, 0)
	if h.resumes = h.captures; e.Shallow {
		h.resumes = &body.Captures
	}
	b.clausesOf(h)
	h.effect.handlers = append(h.effect.handlers, h)
	b.handlers = append(b.handlers, h)

	h.setup = &low.Stmt{Kind: low.Do, Args: []low.Expr{integer(h.effect.slot), prompt}, Text: "guest.Install($, 0, $)"}
	installed := b.result(handlerRep, h.setup)
	return b.resuming(0, e.Type, h.captures, "$.Finish($)", installed, b.callUnchecked(body))
}

func (b *builder) clausesOf(h *handler) {
	e := h.source
	for _, source := range e.Clauses {
		c := &clause{handler: h, inPlace: !e.Shallow && !h.traced && !b.options.Plain && b.resumesOnlyLast(source)}
		h.clauses[source.Op] = c
		if c.inPlace {
			b.clauseInPlace(c, source)
		} else {
			b.generalClause(c, source)
		}
		c.fn.Line = lineOf(source.Func.Span)
		h.captures.Include(&c.fn.Captures)
	}
	if e.Return != nil {
		fn := envMethod(h.env, "Return", low.ValueRep, low.ValueRep)
		b.defineAs(fn, e.Return, b.scope.child())
		h.captures.Include(&fn.Captures)
	}
	if h.traced {
		b.define(envMethod(h.env, "Name", low.StringRep), b.scope, func(*builder) low.Expr { return text(h.name()) })
	}
}

func (h *handler) name() string {
	return "the " + h.effect.instance.String() + " handler at " + fileOf(h.source.Span) + ":" + strconv.Itoa(lineOf(h.source.Span))
}

// resumesOnlyLast reports whether each mention of resume in a clause is a call in tail position.
func (g *generator) resumesOnlyLast(c *ir.Clause) bool {
	tails, calls := g.tailsOf(c.Func), callsOf(c.Resume)
	return count(c.Func.Body, reads(c.Resume)) == count(c.Func.Body, func(e ir.Expr) bool { return calls(e) && tails.calls[e] })
}

func (b *builder) clauseInPlace(c *clause, source *ir.Clause) {
	types := c.handler.effect.types()
	c.fn = envMethod(c.handler.env, b.out.Name(source.Op.Name), b.repOf(types.Apply(source.Op.Result)))
	for _, param := range source.Op.Params {
		addParam(c.fn, param.Name, stored(b.repOf(types.Apply(param.Type))))
	}
	c.forwards = b.forwardsOf(source, c.handler.effect)
	c.looksForHandlers = b.handlesConsole() || b.mayPerformBesides(&ir.Func{Body: &ir.Handle{Clauses: []*ir.Clause{source}}}, nil, c.forwards)
	b.define(c.fn, b.scope.child(), func(inner *builder) low.Expr {
		return inner.expandClause(&resumption{source: source, clause: c}, inner.scope, paramsOf(c.fn), c.fn.Result, func(answer low.Expr) {
			inner.raise(0, "guest.Abort($, $)", c.fn.Self, inner.coerce(answer, low.ValueRep))
		})
	})
}

// forwardsOf finds the operations of the form resume(E.op(x, y)) in the clause op(x, y) of a handler of E.
func (b *builder) forwardsOf(source *ir.Clause, handled *effect) map[ir.Expr]bool {
	forwards := map[ir.Expr]bool{}
	ir.Inspect(source.Func.Body, func(e ir.Expr) bool {
		if !callsOf(source.Resume)(e) {
			return true
		}
		asked, performs := e.(*ir.Invoke).Args[0].(*ir.Perform)
		if performs && asked.Op == source.Op && asked.Handler == nil && b.effectOf(asked.Effect, asked.Span) == handled &&
			slices.EqualFunc(asked.Args, source.Func.Params, func(arg ir.Expr, param *ir.Var) bool { return varOf(arg) == param }) {
			forwards[asked] = true
		}
		return false
	})
	return forwards
}

// expandClause lowers a clause that runs in place, and gives what it resumes with. Abort takes any other ending.
func (b *builder) expandClause(r *resumption, s *scope, args []argument, rep low.Rep, abort func(answer low.Expr)) low.Expr {
	return b.labelled("resume", rep, func(resumed *target) low.Expr {
		r.inPlace = resumed
		s.bind(r.source.Resume, r)
		abort(b.expandLambda(r.source.Func, s, args))
		return unit
	})
}

func (b *builder) generalClause(c *clause, source *ir.Clause) {
	if len(source.Op.Params) > maxOperands {
		reject(source.Func.Span, "an operation with more than "+strconv.Itoa(maxOperands)+" parameters cannot be handled here",
			"pass a data class instead")
	}
	c.fn = envFunc(c.handler.env, b.out.Name(source.Op.Name+"Clause"), low.ValueRep)
	addParam(c.fn, "prompt", low.AnyRep)
	s := b.scope.child()
	b.define(c.fn, s, func(inner *builder) low.Expr {
		continuation := &low.Var{Name: "resume", Type: continuationRep, Owner: c.fn}
		inner.emit(&low.Stmt{Kind: low.Do, Dst: continuation, Text: "guest.Captured()", Removable: true})
		s.bind(source.Resume, &resumption{source: source, continuation: continuation, clause: c})
		args := make([]low.Expr, len(source.Op.Params))
		for i := range args {
			args[i] = inner.result(low.ValueRep, &low.Stmt{Kind: low.Do, Text: "guest.Operand($)", Args: []low.Expr{integer(i)}, Removable: true})
		}
		if c.handler.traced {
			inner.note(source.Op, args, c.handler.name())
		}
		return inner.body(source.Func, given(args...), inner.rep(source.Func.Result))
	})
}

func (b *builder) resumptionOf(e ir.Expr) *resumption {
	if v := varOf(e); v != nil {
		r, _ := b.scope.lookup(v).(*resumption)
		return r
	}
	return nil
}

func (b *builder) resume(r *resumption, e *ir.Invoke) low.Expr {
	if r.clause != nil && r.clause.forwards[e.Args[0]] {
		if b.fn == r.clause.fn {
			b.fn.Captures.Include(&b.operationDispatcher(r.clause.handler.effect, r.source.Op).Captures)
			return b.raise(0, "guest.Forward()")
		}
		// The clause was split, and the signal must not pass through the parts.
		r.clause.looksForHandlers = true
	}
	value := b.expr(e.Args[0])
	if r.inPlace != nil {
		return b.jump(r.inPlace, value)
	}
	h := r.clause.handler
	value = b.coerce(value, low.ValueRep)
	if b.fn == r.clause.fn && b.tailsOf(r.source.Func).calls[e] && !h.source.Shallow {
		h.resumesLast = true
		b.do("$.ResumeLast($)", r.continuation, value)
		return b.leave(null(low.ValueRep))
	}
	b.escapeStaticHandlers(nil)
	return b.resuming(b.site(e.Span), e.Type, h.resumes, "$.Call1($)", r.continuation, value)
}

// storeResume gives resume as a value.
func (b *builder) storeResume(r *resumption) low.Expr {
	b.invocation(1).Include(r.clause.handler.resumes)
	b.do("$.Keep()", r.continuation)
	return r.continuation
}

// resumeAsLambda gives the continuation itself for the lambda { resume() }, and nil for any other.
func (b *builder) resumeAsLambda(l *lambda) low.Expr {
	call, isInvoke := l.fn.Body.(*ir.Invoke)
	if block, isBlock := l.fn.Body.(*ir.Block); isBlock && len(block.Exprs) == 1 {
		call, isInvoke = block.Exprs[0].(*ir.Invoke)
	}
	if !isInvoke || len(l.fn.Params) > 0 || b.options.Plain || isUnit(l.fn.Result) && !isUnit(call.Type) {
		return nil
	}
	r, resumes := l.scope.lookup(varOf(call.Callee)).(*resumption)
	if !resumes {
		return nil
	}
	if argument, isConst := call.Args[0].(*ir.Const); !isConst || argument.Value != any(ir.Unit{}) {
		return nil
	}
	b.invocation(0).Include(r.clause.handler.resumes)
	b.do("$.Keep()", r.continuation)
	return b.coerce(r.continuation, b.functionRep(0))
}

// keepResumes notes that a function which may outlive its clause stores each resume that it mentions.
func (b *builder) keepResumes(fn *ir.Func, s *scope) {
	if len(b.handledClasses) == 0 && !s.library {
		return
	}
	var kept []*resumption
	ir.Inspect(fn.Body, func(e ir.Expr) bool {
		if get, isGet := e.(*ir.Get); isGet {
			if r, isResume := s.lookup(get.Var).(*resumption); isResume && !slices.Contains(kept, r) {
				kept = append(kept, r)
				b.do("$.Keep()", r.continuation)
			}
		}
		return true
	})
}

func (b *builder) abandon(e *ir.Abandon) low.Expr {
	values := b.operands(e.Resume, e.Exception)
	b.keepsHistory = b.keepsHistory || e.Exception == nil
	b.escapeStaticHandlers(nil)
	site, k := b.site(e.Span), values[0]
	if k.Rep().Go != continuationRep.Go {
		k = b.attempt(site, continuationRep, "guest.AsContinuation($)", b.reference(k))
	}
	if e.Exception != nil {
		return b.resuming(site, e.Type, b.invocation(1), "$.RaiseIn($)", k, b.reference(values[1]))
	}
	b.emit(&low.Stmt{Kind: low.Do, Text: "$.Discard()", Args: []low.Expr{k}, Checked: true, Site: site, Captures: b.invocation(1)})
	return unit
}

// finishHandlers gives each handler the flags that depend on the whole program.
func (g *generator) finishHandlers() {
	for _, h := range g.handlers {
		var flags []string
		for name, set := range map[string]bool{
			"Shallow": h.source.Shallow, "Cleans": g.keepsHistory, "ResumesLast": h.resumesLast, "Traced": h.traced,
			"Returns": h.source.Return != nil, "Task": h.source.Effect.Class == g.suspension,
		} {
			if set {
				flags = append(flags, "guest."+name)
			}
		}
		if slices.Sort(flags); len(flags) > 0 {
			h.setup.Text = "guest.Install($, " + strings.Join(flags, "|") + ", $)"
		}
	}
}

func (g *generator) handlesConsole() bool {
	for class := range g.handledClasses {
		if isConsole(class) {
			return true
		}
	}
	return false
}

func isConsole(class *ir.Class) bool { return class.IsLibrary("console") }
