package rows

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// resumeUse says what a clause does with resume.
type resumeUse struct {
	// storedAt is an expression that lets resume outlive the clause, or nil.
	storedAt ir.Expr
	// suspends is set unless each mention is a call that ends the clause.
	suspends bool
}

func (a *analysis) resumeUseOf(clause *ir.Clause) resumeUse {
	use, known := a.resumeUses[clause]
	if !known {
		finder := resumeFinder{clause: clause}
		finder.visit(clause.Func.Body, false)
		use = resumeUse{storedAt: finder.storedAt, suspends: finder.mentions > finder.tailCalls(clause.Func.Body)}
		a.resumeUses[clause] = use
	}
	return use
}

type resumeFinder struct {
	clause   *ir.Clause
	mentions int
	storedAt ir.Expr
}

func (f *resumeFinder) isResume(e ir.Expr) bool {
	get, isGet := e.(*ir.Get)
	return isGet && get.Var == f.clause.Resume
}

// visit finds the mentions of resume in e. Enclosed code is in a function that may be called after the clause.
func (f *resumeFinder) visit(e ir.Expr, enclosed bool) {
	if f.isResume(e) {
		f.mention(e, true)
		return
	}
	var called ir.Expr
	switch e := e.(type) {
	case nil:
		return
	case *ir.Invoke:
		called = e.Callee
	case *ir.Abandon:
		called = e.Resume
	case *ir.Lambda, *ir.LocalFunc:
		enclosed = true
	}
	ir.Children(e, func(child *ir.Expr) {
		if *child == called && f.isResume(called) {
			f.mention(e, enclosed)
		} else if body := expandedBody(e, *child); body != nil {
			f.visit(body, enclosed)
		} else {
			f.visit(*child, enclosed)
		}
	})
}

func (f *resumeFinder) mention(e ir.Expr, stores bool) {
	f.mentions++
	if stores && f.storedAt == nil {
		f.storedAt = e
	}
}

// expandedBody returns the body of arg, if that is a lambda that a call of the library expands in place.
func expandedBody(e, arg ir.Expr) ir.Expr {
	call, isCall := e.(*ir.Call)
	lambda, isLambda := arg.(*ir.Lambda)
	if !isCall || !isLambda || !call.Func.Inline || !call.Func.Library {
		return nil
	}
	if param := call.Func.Params[slices.Index(call.Args, arg)]; param.NoInline || !param.Type.IsFunction() {
		return nil
	}
	return lambda.Func.Body
}

// tailCalls counts the calls of resume that are the last thing that e does.
func (f *resumeFinder) tailCalls(e ir.Expr) int {
	switch e := e.(type) {
	case *ir.Invoke:
		if f.isResume(e.Callee) {
			return 1
		}
	case *ir.If:
		return f.tailCalls(e.Then) + f.tailCalls(e.Else)
	case *ir.Cast:
		return f.tailCalls(e.Value)
	case *ir.Block:
		for _, last := range slices.Backward(e.Exprs) {
			if _, constant := last.(*ir.Const); !constant {
				return f.tailCalls(last)
			}
		}
	}
	return 0
}

// checkHandlers reports what may not cross a handle.
func (a *analysis) checkHandlers() {
	for _, h := range a.handlers {
		a.checkJumps(h)
		a.checkPinned(h)
		if h.name != nil {
			a.checkEscape(h)
		}
	}
}

// checkJumps refuses a jump out of a handle that may be resumed after the jump's target has ended.
func (a *analysis) checkJumps(h *handler) {
	for _, clause := range h.Clauses {
		stored := a.resumeUseOf(clause).storedAt
		if stored == nil {
			continue
		}
		for _, f := range h.row.facts {
			if f.jump != nil {
				a.errors.Errorf(f.jump.Info().Span, "this jump cannot leave a `handle` whose clause stores `resume`").
					WithNote("the clause for %s stores it on line %d, so the body may run when there is nowhere to jump to",
						clause.Op.Name, stored.Info().Span.Line()).
					WithHint("let the body end with a value, and jump after the `handle`")
			}
		}
		return
	}
}

// checkPinned refuses a clause that would suspend code that the runtime has called.
func (a *analysis) checkPinned(h *handler) {
	for _, f := range h.body.row.facts {
		if !f.pinned || f.effect != h.effect {
			continue
		}
		if clause := h.clauseFor(f.op); clause != nil && (h.Shallow || a.resumeUseOf(clause).suspends) {
			a.report(f, f.chain.last(h.Span), "%s cannot be suspended here, and the clause on line %d would suspend it", f.label, clause.Func.Span.Line()).
				WithNote("equals, hashCode, toString, compareTo and the initialisers of objects must run to their end").
				WithHint("make `resume()` the last thing that the clause of a deep handler does, or print somewhere else")
		}
	}
}
