package codegen

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// tailFacts says which calls are the last thing that a function does.
type tailFacts struct {
	fn *ir.Func
	// givesUnit is set if the function has no result to lose by a statement dropping one.
	givesUnit bool
	labels    map[*ir.Label]bool
	calls     map[ir.Expr]bool
	// loops is set if some of them call the function itself, with its own type arguments.
	loops bool
	// resume is set while a clause is visited.
	resume *ir.Var
}

func (g *generator) tailsOf(fn *ir.Func) *tailFacts {
	if g.tails[fn] == nil {
		t := &tailFacts{fn: fn, givesUnit: isUnit(fn.Result), labels: map[*ir.Label]bool{}, calls: map[ir.Expr]bool{}}
		t.visit(fn.Body, true)
		g.tails[fn] = t
	}
	return g.tails[fn]
}

func isUnit(t *ir.Type) bool {
	return t.Class.IsLibrary("Unit") && !t.Nullable
}

func (t *tailFacts) visit(e ir.Expr, tail bool) {
	if e == nil {
		return
	}
	tail = tail && (t.givesUnit || !isUnit(e.Info().Type))
	switch e := e.(type) {
	case *ir.Block:
		t.block(e, tail)
		return
	case *ir.If:
		t.visit(e.Cond, false)
		t.visit(e.Then, tail)
		t.visit(e.Else, tail)
		return
	case *ir.Cast:
		t.visit(e.Value, tail && !e.Checked)
		return
	case *ir.Without:
		t.visit(e.Body, tail)
		return
	case *ir.Return:
		t.visit(e.Value, e.From == t.fn)
		return
	case *ir.Break:
		t.visit(e.Value, t.labels[e.Label])
		return
	case *ir.Handle:
		t.clauses(e, tail)
		return
	case *ir.Try, *ir.Lambda, *ir.LocalFunc, *ir.Mask:
		return
	case *ir.Call:
		t.calls[e] = tail && t.isSelfCall(e) && (t.resume == nil || slices.ContainsFunc(e.Args, t.storesResume))
		t.loops = t.loops || t.calls[e]
	case *ir.Invoke:
		t.calls[e] = tail && t.resume == nil
	}
	ir.Children(e, func(child *ir.Expr) { t.visit(*child, false) })
}

// clauses finds the calls by which a shallow handler hands the rest of its body to a new one. Nothing installs the old
// one again, so its clause is the end of the function; and resume has been stored, so there is nothing to clean up.
func (t *tailFacts) clauses(e *ir.Handle, tail bool) {
	if tail && e.Shallow && t.resume == nil {
		for _, clause := range e.Clauses {
			t.resume = clause.Resume
			t.visit(clause.Func.Body, true)
		}
		t.resume = nil
	}
}

func (t *tailFacts) storesResume(arg ir.Expr) bool {
	_, isLambda := arg.(*ir.Lambda)
	return varOf(arg) == t.resume || isLambda && contains(arg, reads(t.resume))
}

func (t *tailFacts) block(e *ir.Block, tail bool) {
	if e.Label != nil {
		t.labels[e.Label] = tail
	}
	for i := len(e.Exprs) - 1; i >= 0; i-- {
		t.visit(e.Exprs[i], tail)
		tail = t.givesUnit && t.onlyLeaves(e.Exprs[i], tail)
	}
}

// onlyLeaves reports whether a statement does nothing but end the function.
func (t *tailFacts) onlyLeaves(e ir.Expr, tail bool) bool {
	switch e := e.(type) {
	case *ir.Const:
		return tail
	case *ir.Return:
		return e.From == t.fn && e.Value == nil
	case *ir.Break:
		return t.labels[e.Label] && e.Value == nil
	}
	return false
}

func (t *tailFacts) isSelfCall(e *ir.Call) bool {
	if e.Func != t.fn || t.fn.Inline || t.fn.Virtual && !e.Direct {
		return false
	}
	for i, param := range t.fn.TypeParams {
		if e.TypeArgs[i].Param != param || e.TypeArgs[i].Nullable {
			return false
		}
	}
	return true
}
