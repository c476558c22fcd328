package typecheck

import (
	"cmp"
	"maps"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/rows"
)

// Analysis is what an editor can ask about a script, which may have errors. It is not safe for concurrent use.
type Analysis struct {
	Sources     []*diag.Source
	Diagnostics diag.List
	// Result is nil if there are errors.
	Result *Result

	table *table
	uses  []Use
	rows  map[*ir.Func]string
}

// Analyse is Check, and also notes what each name stands for.
func Analyse(sources []*diag.Source, host Host) *Analysis {
	host.table = &table{sources: sources}
	a := &Analysis{Sources: sources, table: host.table}
	a.Result, a.Diagnostics = Check(sources, host)
	// Whatever describing a symbol finds wrong later must not reach the diagnostics, nor meet the check's deadline.
	if a.table.checker != nil {
		a.table.errors, a.table.effort = nil, nil
	}
	return a
}

// Typed reports whether the script is free of syntax and type errors, so that every name in it has its meaning.
func (a *Analysis) Typed() bool { return a.table.typed }

// Files gives the syntax trees of the sources.
func (a *Analysis) Files() []*syntax.File {
	if a.table.checker == nil {
		return nil
	}
	return a.table.files
}

// Uses lists all declarations and mentions, in source order.
func (a *Analysis) Uses() []Use {
	if a.uses == nil {
		for _, file := range a.Files() {
			a.table.noteLabels(file)
		}
		a.uses = slices.AppendSeq(slices.Clone(a.table.implied), maps.Values(a.table.written))
		slices.SortStableFunc(a.uses, func(x, y Use) int {
			return cmp.Or(cmp.Compare(x.Span.File(), y.Span.File()), x.Span.Start-y.Span.Start, count(x.Written)-count(y.Written))
		})
	}
	return a.uses
}

// UseAt finds the name that holds an offset, or ends at it.
func (a *Analysis) UseAt(source *diag.Source, offset int) (Use, bool) {
	for _, use := range slices.Backward(a.Uses()) {
		if use.Written && use.Span.Source == source && use.Span.Start <= offset && offset <= use.Span.End {
			return use, true
		}
	}
	return Use{}, false
}

// Family gives a target, and the members that it overrides or is overridden by, directly or not.
func (a *Analysis) Family(target Target) map[Target]bool {
	relatives := map[Target][]Target{}
	for _, f := range a.table.functions {
		if f.name == target.Name {
			for _, overridden := range f.overridden {
				below, above := targetOf(f), targetOf(overridden)
				relatives[below], relatives[above] = append(relatives[below], above), append(relatives[above], below)
			}
		}
	}
	family := map[Target]bool{}
	for queue := []Target{target}; len(queue) > 0; queue = queue[1:] {
		if !family[queue[0]] {
			family[queue[0]], queue = true, append(queue, relatives[queue[0]]...)
		}
	}
	return family
}

// References lists the names that stand for a target or for one of its family, declarations included.
func (a *Analysis) References(target Target) []Use {
	family := a.Family(target)
	return slices.DeleteFunc(slices.Clone(a.Uses()), func(use Use) bool { return !use.Written || !family[use.Target] })
}

// Describe says what a use stands for, with the effect row if that is a function.
func (a *Analysis) Describe(use Use) Symbol {
	sym := use.symbol
	if use.called != nil && use.called.constructs != nil && use.called.constructs == sym && !use.Declares() {
		sym = use.called
	}
	described := a.table.symbolOf(sym)
	if p, isProperty := sym.(*property); isProperty && hasBody(p.decl.Getter) && !p.home.library {
		described.Row = a.rowOf(p.getter)
	} else if f, isFunction := sym.(*function); isFunction && described.Row == "" {
		described.Row = a.rowOf(f)
	}
	return described
}

func (a *Analysis) rowOf(f *function) string {
	switch {
	case f.ir.Library && (f.ir.Body == nil || f.ir.Kind == ir.LambdaFunc):
		return ""
	case f.ir.Library:
		return a.inferRows(f.ir)[f.ir]
	case a.rows == nil:
		a.rows = a.inferRows()
	}
	return a.rows[f.ir]
}

// inferRows finds none in a script that takes too much work.
func (a *Analysis) inferRows(library ...*ir.Func) (found map[*ir.Func]string) {
	if found = map[*ir.Func]string{}; !a.table.finished {
		return found
	}
	host := rows.Host{Signatures: a.table.host.Signatures, Allowed: a.table.host.Allowed, Effort: diag.NewEffort(a.Sources...)}
	defer host.Effort.Rescue(func(diag.List) {})
	return rows.Of(a.table.program, host, library...)
}

// InferredRow is the row of a function that does not declare one, and the place where `uses` would stand.
type InferredRow struct {
	At  diag.Span
	Row string
}

// InferredRows lists, in source order, the functions that perform something and do not say so.
func (a *Analysis) InferredRows() (inferred []InferredRow) {
	for _, use := range a.Uses() {
		f, isFunction := use.symbol.(*function)
		if !isFunction || !use.Written || !use.Declares() || f.decl == nil || f.decl.Uses != nil || !f.decl.HasBody() {
			continue
		}
		if row := a.rowOf(f); row != "" && row != "none" {
			inferred = append(inferred, InferredRow{endOfHeading(f.decl), row})
		}
	}
	return inferred
}

func endOfHeading(decl *syntax.FunDecl) diag.Span {
	if decl.Result != nil {
		return decl.Result.Span().After()
	}
	// No `)` lies between the one that ends the parameters and the body, except in a comment.
	var body syntax.Node = decl.Block
	if decl.Block == nil {
		body = decl.Expr
	}
	source, end := body.Span().Source, body.Span().Start
	for end > decl.Name.Span().End && source.Text[end-1] != ')' {
		end--
	}
	return source.Span(end, end)
}
