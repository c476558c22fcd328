package typecheck

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// table notes what each name in a script stands for, as the checker finds it out. Its methods do nothing if it is nil.
type table struct {
	*checker
	sources []*diag.Source
	// written holds the names by their place. A later note replaces an earlier one, which was of a candidate that lost.
	written map[diag.Span]Use
	// implied holds the choices that no name spells out, such as those of operators.
	implied []Use
	// finished is set if the checker came to its end, and typed if it then had no syntax or type errors.
	finished, typed bool
	// cursor is nil unless someone is typing.
	cursor *cursor
	// muted is set while the table itself looks names up.
	muted bool
}

// Use is a place where a script declares or mentions something.
type Use struct {
	Span   diag.Span
	Target Target
	// Written is false where the script does not spell the name, as with an operator.
	Written bool

	symbol symbol
	// called is the function that a call has chosen, or nil.
	called *function
}

// Target identifies a declaration by its name and the place of that name. A `val` in a constructor is one target.
type Target struct {
	Name string
	Span diag.Span
}

// Declares reports whether the use is the declaration itself.
func (u Use) Declares() bool { return u.Span == u.Target.Span }

func targetOf(sym symbol) Target { return Target{sym.common().name, sym.common().span} }

func spells(at diag.Span, name string) bool { return strings.Trim(at.Text(), "`@") == name }

// start forgets any earlier pass over the script.
func (t *table) start(c *checker) {
	if t != nil {
		t.checker, t.written, t.implied = c, map[diag.Span]Use{}, nil
		t.finished, t.typed = false, false
		if t.cursor != nil {
			*t.cursor = cursor{at: t.cursor.at}
		}
	}
}

func (t *table) finish() {
	if t != nil {
		t.finished, t.typed = true, !t.errors.HasErrors()
	}
}

func (t *table) covers(at diag.Span) bool {
	return t != nil && !t.muted && slices.Contains(t.sources, at.Source)
}

func (t *table) note(at diag.Span, sym symbol, called *function) {
	if sym == nil || !t.covers(at) {
		return
	}
	use := Use{Span: at, Target: targetOf(sym), symbol: sym, called: called}
	if use.Written = at.End-at.Start <= len(use.Target.Name)+len("``") && spells(at, use.Target.Name); !use.Written {
		t.implied = append(t.implied, use)
	} else if earlier := t.written[at]; !earlier.Written || !earlier.Declares() {
		t.written[at] = use
	}
}

// noteChoice notes the meaning of a site, and of the names of its arguments.
func (t *table) noteChoice(cand *candidate, s *site) {
	if !t.covers(s.nameSpan) {
		return
	}
	t.note(s.nameSpan, cand.symbol, cand.fn)
	if cand.fn == nil {
		return
	}
	t.cursor.noteChoice(cand.fn, s)
	for _, arg := range s.args {
		for _, param := range cand.fn.params {
			if arg.name != "" && param.Name == arg.name {
				named := declaration{name: param.Name, span: param.Span, header: noHeader, home: cand.fn.home}
				t.note(arg.nameSpan, &variable{declaration: named, ir: param, typ: param.Type}, nil)
			}
		}
	}
}

// noteNearest takes a faulty call for one of the candidate that got furthest.
func (t *table) noteNearest(rejected []rejection, s *site) {
	if !t.covers(s.nameSpan) || len(rejected) == 0 || !spells(s.nameSpan, s.name) {
		return
	}
	if nearest := slices.MaxFunc(rejected, func(a, b rejection) int { return int(a.stage) - int(b.stage) }); nearest.stage > wrongReceiver {
		t.noteChoice(nearest.candidate, s)
	}
}

func (t *table) noteImport(name *syntax.Name, from *qualifier) {
	if !t.covers(name.Span()) {
		return
	}
	own := t.script.names[name.Text]
	if cl := from.class; cl != nil {
		own = slices.Concat(cl.static.names[name.Text], cl.members[name.Text])
		if cl.companion != nil {
			own = append(own, cl.companion.members[name.Text]...)
		}
	}
	if len(own) > 0 {
		t.note(name.Span(), own[0], nil)
	}
}

// noteLabels takes each `return@f` and `this@C` for a use of the innermost function, call or class of that name.
func (t *table) noteLabels(file *syntax.File) {
	type bearer struct {
		name   *syntax.Name
		extent diag.Span
	}
	bearers := map[string][]bearer{}
	bears := func(name *syntax.Name, node syntax.Node) {
		if name != nil {
			bearers[name.Text] = append(bearers[name.Text], bearer{name, node.Span()})
		}
	}
	refers := func(label *syntax.Name) {
		if label == nil {
			return
		}
		at := label.Span()
		for _, around := range slices.Backward(bearers[label.Text]) {
			if around.extent.Start <= at.Start && at.End <= around.extent.End {
				t.note(at.Source.Span(at.Start+len("@"), at.End), t.written[around.name.Span()].symbol, nil)
				return
			}
		}
	}
	syntax.Inspect(file, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.FunDecl:
			bears(node.Name, node)
		case *syntax.PropertyDecl:
			if node.Receiver != nil {
				bears(node.Name, node)
			}
		case *syntax.ClassDecl:
			bears(node.Name, node)
		case *syntax.Clause:
			bears(node.Name, node)
		case *syntax.Lambda:
			bears(node.Label, node)
		case *syntax.InfixCall:
			bears(node.Name, node.Y)
		case *syntax.Call:
			for _, arg := range node.Args {
				if isFunctionLiteral(arg.Value) {
					bears(calleeName(node), arg)
				}
			}
		case *syntax.Return:
			refers(node.Label)
		case *syntax.This:
			refers(node.Label)
		case *syntax.Super:
			refers(node.Label)
		}
	})
}

func calleeName(call *syntax.Call) *syntax.Name {
	if member, isMember := call.Callee.(*syntax.Member); isMember {
		return member.Name
	}
	name, _ := call.Callee.(*syntax.Name)
	return name
}
