package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// staticHandler is a handle that is being lowered in the hope that nothing need be installed: each of its operations
// is found in the body, or in a function that can be expanded there, and is replaced by its clause. If any code turns
// up that could look for the handler at run time, the attempt fails and the handle is lowered again in the general way.
type staticHandler struct {
	source *ir.Handle
	effect *effect
	scope  *scope
	outer  *staticHandler
	done   *target
	// catches is the number of try blocks around the handle. One in its body must not catch what a clause throws.
	catches int
	// copied is the size of the clauses that have been expanded.
	copied int
	failed bool
	// postponed is set if one clause has work to do after it resumes.
	postponed *postponement
}

func (b *builder) handleStatically(e *ir.Handle) (result low.Expr, done bool) {
	if b.options.Plain || b.options.Trace || e.Shallow || len(e.Body.Params) > 0 || isConsole(e.Effect.Class) || b.dynamic[e] {
		return nil, false
	}
	h := &staticHandler{source: e, effect: b.effectOf(e.Effect, e.Span), scope: b.scope, outer: b.static, catches: b.catches}
	for _, c := range e.Clauses {
		if !b.resumesOnlyLast(c) {
			if h.postponed != nil {
				return nil, false
			}
			if h.postponed = postpone(c); h.postponed == nil {
				return nil, false
			}
		}
	}
	size := b.size
	stmts := b.collect(func() { result = b.staticHandle(h) })
	if h.failed {
		b.dynamic[e], b.dead, b.size = true, false, size
		return nil, false
	}
	b.stmts = append(b.stmts, stmts...)
	return result, true
}

func (b *builder) staticHandle(h *staticHandler) low.Expr {
	e, rep := h.source, b.rep(h.source.Type)
	if h.postponed != nil {
		b.startPostponing(h.postponed)
	}
	answer := b.labelled("handled", rep, func(done *target) low.Expr {
		h.done, b.static = done, h
		value := b.expandLambda(e.Body, b.scope.child(), nil)
		b.static = h.outer
		if e.Return != nil {
			return b.expandLambda(e.Return, b.scope.child(), given(value))
		}
		return value
	})
	if h.postponed != nil {
		return b.finishPostponed(h.postponed, rep, answer)
	}
	return answer
}

// escapeStaticHandlers notes a call that is not expanded. A nil function stands for one that is not known.
func (b *builder) escapeStaticHandlers(called *ir.Func) {
	for h := b.static; h != nil && !b.dead; h = h.outer {
		h.failed = h.failed || called == nil || b.mayPerform(called, h.effect.instance.Class)
	}
}

// mayBeUsedBy reports whether a function may perform an operation of this handler, or of one further out.
func (h *staticHandler) mayBeUsedBy(b *builder, fn *ir.Func) bool {
	return h != nil && (!h.failed && b.mayPerform(fn, h.effect.instance.Class) || h.outer.mayBeUsedBy(b, fn))
}

// performStatically expands the clause that takes an operation, if its handler is known.
func (b *builder) performStatically(target *effect, e *ir.Perform, args []argument) (result low.Expr, found bool) {
	for h := b.static; h != nil; h = h.outer {
		i := slices.IndexFunc(h.source.Clauses, func(c *ir.Clause) bool { return c.Op == e.Op })
		if h.effect != target || i < 0 {
			continue
		}
		c := h.source.Clauses[i]
		h.copied += b.facts.size(c.Func)
		if h.failed = h.failed || h.catches != b.catches || h.copied > 2*handlerSize; h.failed {
			return nil, false
		}
		inside := b.static
		b.static = h.outer
		if h.postponed != nil && h.postponed.source == c {
			result = b.expandPostponing(h.postponed, h.scope.child(), args)
		} else {
			result = b.expandClause(&resumption{source: c}, h.scope.child(), args, b.rep(e.Type), func(answer low.Expr) { b.jump(h.done, answer) })
		}
		b.static = inside
		return result, true
	}
	return nil, false
}
