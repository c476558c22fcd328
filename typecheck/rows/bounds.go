package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// bound is a limit on a row.
type bound struct {
	row     *row
	forbids func(label) bool
	// at is where the limit is written. The error goes there if the chain has no place in the script.
	at diag.Span
	// rule completes "… is not allowed", and hint is given the operation.
	rule, hint string
}

// written is a row as the script wrote it, with its effects resolved.
type written []writtenItem

type writtenItem struct {
	ir.RowItem
	effect *typ
}

func (a *analysis) resolveRow(types ir.Substitution, r *ir.Row) written {
	items := make(written, len(r.Items))
	for i, item := range r.Items {
		items[i].RowItem = item
		if item.Effect != nil {
			items[i].effect = a.resolve(types, item.Effect).bare
		}
	}
	return items
}

func (w written) holds(l label) bool {
	return slices.ContainsFunc(w, func(item writtenItem) bool {
		if item.effect == nil || l.op == nil {
			return item.Param != nil && item.Param == l.variable
		}
		everyInstance := len(item.effect.args) == 0 && item.effect.Class == l.effect.Class
		return (item.effect == l.effect || everyInstance) && (item.Op == nil || item.Op == l.op)
	})
}

func (w written) hasVariable() bool {
	return slices.ContainsFunc(w, func(item writtenItem) bool { return item.Param != nil })
}

// String writes the row as a script would.
func (w written) String() string {
	var names []string
	for _, item := range w {
		switch {
		case item.Param != nil:
			names = append(names, item.Param.Name)
		case item.Op != nil:
			names = append(names, item.effect.String()+"."+item.Op.Name)
		default:
			names = append(names, item.effect.String())
		}
	}
	return listOrNone(names)
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// boundByDeclaration checks a function's uses in one frame. A row variable stands for whatever a caller passes, so
// a row with one is checked only by the function's probe.
func (s *scope) boundByDeclaration(fn *ir.Func) {
	if fn.Uses == nil {
		return
	}
	if declared := s.resolveRow(s.frame.types, fn.Uses); !declared.hasVariable() {
		s.bounds = append(s.bounds, usesBound(s.row, fn, declared, func(l label) bool { return l.op != nil && !l.assumed }))
	}
}

// usesBound holds to a function's declared row the labels that counts accepts.
func usesBound(r *row, fn *ir.Func, declared written, counts func(label) bool) bound {
	return bound{
		row: r, at: fn.Uses.Span, forbids: func(l label) bool { return counts(l) && !declared.holds(l) },
		rule: fmt.Sprintf("in `%s`, which declares `uses %s`", nameOf(fn), declared),
		hint: "add %s after `uses`, or handle it inside the function",
	}
}

// boundByType checks the functions in a cell against the row that is written on their type.
func (a *analysis) boundByType(c *cell, t *typ) {
	key := view{of: c, as: t}
	if c == nil || t.Uses == nil || a.typeBounded[key] {
		return
	}
	a.typeBounded[key] = true
	if declared := a.resolveRow(nil, t.Uses); !declared.hasVariable() {
		a.bounds = append(a.bounds, bound{
			row: a.callable(c, t).row, at: t.Uses.Span,
			forbids: func(l label) bool { return l.op != nil && !l.assumed && !declared.holds(l) },
			rule:    fmt.Sprintf("in a function of the type `%s uses %s` (line %d)", t, declared, t.Uses.Span.Line()),
			hint:    "add %s to the type after `uses`, or handle it inside the function",
		})
	}
}

func (s *scope) withoutBound(r *row, e *ir.Without) bound {
	banned := s.resolveRow(s.frame.types, e.Row)
	return bound{
		row: r, at: e.Span, forbids: banned.holds, rule: fmt.Sprintf("inside `without(%s)`", banned),
		hint: "move the call that performs %s out of the block, or handle it inside",
	}
}

func consoleBound(r *row, what string, at diag.Span) bound {
	return bound{
		row: r, at: at, forbids: func(l label) bool { return l.op != nil && !l.assumed && !isConsole(l) },
		rule: "in " + what + ", which may use only console", hint: "perform %s in an ordinary function, and pass its result in",
	}
}

func (a *analysis) checkBounds() {
	type violation struct {
		at   diag.Span
		what string
	}
	reported := map[violation]bool{}
	for _, b := range a.bounds {
		for _, f := range b.row.facts {
			if !b.forbids(f.label) {
				continue
			}
			if v := (violation{f.chain.first(b.at), describe(f.label)}); !reported[v] {
				reported[v] = true
				a.report(f, v.at, "%s is not allowed %s", v.what, b.rule).WithHint(b.hint, v.what)
			}
		}
	}
}

func describe(l label) string {
	if l.variable != nil {
		return l.variable.Name
	}
	return l.String()
}
