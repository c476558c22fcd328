package typecheck

import (
	"math"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// hindsight holds what a pass over the script has found out too late about the smart casts that it made. A cast of a var
// is wrong if a stored lambda assigns the var first. That lambda may stand further down in a loop, and whether a lambda
// is stored is known only once its call is resolved. So the rare script with such a cast is checked again.
type hindsight struct {
	// unstableFrom holds, by where a var is declared, the offset from which it must not be cast.
	unstableFrom map[origin]int
	// kept holds the parameters of inline functions whose lambda may outlive the call.
	kept map[origin]bool
	// noCasts is the last resort, and makes every var unstable.
	noCasts bool
	// learnt is set if the present pass has added something, and so may be wrong.
	learnt bool
}

// origin names a declaration in the same way in every pass.
type origin struct {
	source *diag.Source
	offset int
}

func originOf(at diag.Span) origin { return origin{at.Source, at.Start} }

// maxPasses bounds the passes that may cast a var. Each can change overloads, and so find more.
const maxPasses = 3

// withHindsight repeats a check until none of its smart casts has turned out wrong.
func withHindsight(check func(*hindsight) *checker) *checker {
	h := newHindsight()
	for pass := 1; ; pass++ {
		h.learnt, h.noCasts = false, pass > maxPasses
		c := check(h)
		if c.noteKeptLambdas(); !h.learnt {
			return c
		}
	}
}

func newHindsight() *hindsight {
	return &hindsight{unstableFrom: map[origin]int{}, kept: map[origin]bool{}}
}

func (h *hindsight) forbidsCast(m *mutableVar, at diag.Span) bool {
	from, found := h.unstableFrom[m.declared]
	return h.noCasts || found && (from == 0 || at.Source != m.extent.Source || at.Start >= from)
}

// noteCast records the code that may run before a cast of a var does, although it is checked later.
func (c *checker) noteCast(m *mutableVar, at diag.Span) {
	widen := func(start, end int) {
		if start >= m.extent.Start {
			at.Start, at.End = min(at.Start, start), max(at.End, end)
		}
	}
	for f := c.frame; f != nil; f = f.parent {
		for _, l := range f.loops {
			widen(l.extent.Start, l.extent.End)
		}
		if f == m.frame {
			break
		}
		if !f.inPlace {
			at.End = math.MaxInt
		} else if !f.once {
			widen(f.fn.Span.Start, max(f.fn.Span.End, f.siblingsEnd))
		}
	}
	m.casts = append(m.casts, at)
	c.castsVars = true
}

// share notes an assignment of a var by code that may run at any time.
func (c *checker) share(m *mutableVar, at diag.Span) {
	m.shared = true
	for _, cast := range m.casts {
		// A second resumption repeats the rest of a function, as a loop does. It cannot repeat top-level code.
		elsewhere := cast.Source != at.Source || cast.Source != m.extent.Source
		if at.Start < cast.End || elsewhere || m.frame != c.topLevel && c.mayResumeTwice() {
			if elsewhere {
				cast.Start = 0
			}
			if from, found := c.hindsight.unstableFrom[m.declared]; !found || cast.Start < from {
				c.hindsight.unstableFrom[m.declared] = cast.Start
			}
			c.hindsight.learnt = true
		}
	}
	m.casts = nil
}

// mayResumeTwice reports whether some clause of the script does more with resume than call it in one place.
func (c *checker) mayResumeTwice() bool {
	if c.multiShot == nil {
		c.multiShot = new(false)
		for _, file := range c.files {
			syntax.Inspect(file, func(node syntax.Node) {
				if clause, isClause := node.(*syntax.Clause); isClause && !*c.multiShot {
					*c.multiShot = !resumesAtMostOnce(clause)
				}
			})
		}
	}
	return *c.multiShot
}

func resumesAtMostOnce(clause *syntax.Clause) bool {
	isResume := func(node syntax.Node) bool {
		name, isName := node.(*syntax.Name)
		return isName && name.Text == "resume"
	}
	mentions, calls, repeatedUntil := 0, 0, 0
	syntax.Inspect(clause.Body, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Lambda, *syntax.AnonymousFun, *syntax.FunDecl, *syntax.ClassDecl, *syntax.Handle, *syntax.For, *syntax.While, *syntax.DoWhile:
			repeatedUntil = max(repeatedUntil, node.Span().End)
		case *syntax.Call:
			calls += count(isResume(node.Callee) && node.Span().Start >= repeatedUntil)
		default:
			mentions += count(isResume(node))
		}
	})
	return mentions == calls && calls <= 1
}

// inlineParam is a parameter of an inline function that takes a lambda.
type inlineParam struct {
	fn    *ir.Func
	param *ir.Var
}

// noteKeptLambdas finds the inline functions that were taken to run their lambda in place, and do not.
func (c *checker) noteKeptLambdas() {
	if !c.castsVars {
		return
	}
	verdicts := map[inlineParam]bool{}
	for p := range c.takenInPlace {
		if p.keepsLambda(verdicts) {
			c.hindsight.kept[originOf(p.param.Span)], c.hindsight.learnt = true, true
		}
	}
}

// keepsLambda reports whether the function does more with the parameter than call it, or have that done in place.
func (p inlineParam) keepsLambda(verdicts map[inlineParam]bool) bool {
	if verdict, known := verdicts[p]; known || p.fn.Body == nil {
		return verdict
	}
	verdicts[p] = true // for a function that reaches itself
	isParam := func(e ir.Expr) bool {
		read, isRead := unnarrowed(e).(*ir.Get)
		return isRead && read.Var == p.param
	}
	kept := false
	var walk func(e ir.Expr, later bool)
	walk = func(e ir.Expr, later bool) {
		kept = kept || isParam(e)
		ir.Children(e, func(child *ir.Expr) {
			lambda, isLambda := (*child).(*ir.Lambda)
			switch {
			case later || !isLambda && !isParam(*child) || !runsInPlace(e, *child, verdicts):
				walk(*child, later || len(ir.FunctionsOf(e)) > 0)
			case isLambda:
				walk(lambda.Func.Body, false)
			}
		})
	}
	walk(p.fn.Body, false)
	verdicts[p] = kept
	return kept
}

// runsInPlace reports whether a part of an expression is a function that can only run during that expression.
func runsInPlace(e, part ir.Expr, verdicts map[inlineParam]bool) bool {
	switch e := e.(type) {
	case *ir.Invoke:
		return e.Callee == part
	case *ir.Call:
		param := e.Func.Params[slices.Index(e.Args, part)]
		return e.Func.Inline && !param.NoInline && !inlineParam{e.Func, param}.keepsLambda(verdicts)
	}
	return false
}
