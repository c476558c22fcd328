package typecheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/ir"
)

// reportMissing reports a name that stands for nothing that could be used at its site.
func (c *checker) reportMissing(s *site, rejected []rejection) {
	if c.reportMisuse(s) {
		return
	}
	var d *diag.Diagnostic
	switch {
	case s.receiver != nil:
		t := typeOf(s.receiver)
		if c.isDamaged(t) {
			return
		}
		d = c.errorf(s.nameSpan, "`%s` has no `%s`", c.show(t), s.name)
		if hint := operatorHints[s.name]; hint != "" && s.nameSpan.Text() != s.name {
			d.Message = fmt.Sprintf("`%s` %s", c.show(t), hint)
		} else if len(rejected) == 0 || memberHabits[s.name] != nil {
			c.suggestMember(d, s, c.memberNames(t))
		}
		c.hintAtMutability(d, s, t)
	case s.qualifier != nil:
		d = c.errorf(s.nameSpan, "`%s` has no `%s`", s.qualifier.name, s.name)
		if s.qualifier.isPackage() && s.qualifier.ownDepth == 0 {
			d.WithHint("%s", packageHint(s.span.Text()))
		} else if !hintAtHabit(d, s.qualifier.name+"."+s.name, s.span) {
			c.suggest(d, s.name, s.nameSpan, c.staticNames(s.qualifier))
		}
		if cl := s.qualifier.class; cl != nil && cl.effect != nil {
			operations := slices.Sorted(maps.Keys(cl.members))
			c.hintAtBackticks(d.WithNote("its operations: %s", spelled(operations)), s.nameSpan, operations)
		}
	case c.implicitReceiver(s.nameSpan, c.isDamaged) == nil:
		d = c.unknownName(s.name, s.nameSpan, "name", c.valueNames())
		c.hintAtQualifier(d, s)
		c.hintAtBackticks(d, s.nameSpan, c.hostOperations())
	}
	var others []*candidate
	for _, each := range rejected {
		others = append(others, each.candidate)
	}
	if d != nil {
		c.noteCandidates(d, others)
	}
}

// isDamaged reports whether a type may lack members because of a mistake that has been reported.
func (c *checker) isDamaged(t *ir.Type) bool {
	return c.isInvalid(t) || c.classes[t.Class] != nil && c.classes[t.Class].damaged
}

// hintAtQualifier names the class that has an entry or a nested class of a missing name. The error may be nil.
func (c *checker) hintAtQualifier(d *diag.Diagnostic, s *site) {
	if d == nil || len(c.errors) > diag.MaxShown {
		return
	}
	for _, own := range c.own {
		if cl, isClass := own.(*class); isClass && cl.static.names[s.name] != nil {
			d.Edits = nil
			d.WithHint("write `%s.%s`", cl.name, s.name).WithEdit(s.nameSpan.Before(), cl.name+".")
			return
		}
	}
}

var operatorHints = map[string]string{
	"get": "cannot be indexed", "set": "cannot have an element assigned", "iterator": "cannot be looped over",
	"invoke": "cannot be called", "contains": "cannot be searched with `in`", "compareTo": "has no order",
	"component1": "cannot be destructured",
}

func (c *checker) hintAtMutability(d *diag.Diagnostic, s *site, t *ir.Type) {
	changes := slices.Contains([]string{"add", "addAll", "remove", "put", "set", "clear", "sort", "sortBy", "getOrPut"}, s.name)
	if name := t.String(); changes && t.Class != nil && slices.Contains([]string{"List", "Set", "Map"}, t.Class.Name) {
		d.Edits = nil
		d.WithHint("a `%s` is read-only; use `mutable%sOf(…)` or `.toMutable%[2]s()`", name, t.Class.Name)
	}
}

// reportMisuse reports a name that exists, but not as what its site takes it for.
func (c *checker) reportMisuse(s *site) bool {
	other := *s
	other.reading = !s.reading
	for _, search := range []*site{s, &other} {
		for level := range c.levels(search) {
			for _, each := range level {
				if c.reportSymbolMisuse(each, s) {
					return true
				}
			}
		}
	}
	return false
}

func (c *checker) reportSymbolMisuse(each found, s *site) bool {
	at := s.nameSpan
	switch sym := each.symbol.(type) {
	case *function:
		if !s.reading {
			return false
		}
		d := c.errorf(at, "`%s` is a function, so it must be called", s.name).WithHint("write `%s(…)`, or `::%[1]s` for a reference", s.name)
		c.hintAtBackticks(d.WithNote("declared: %s", c.describe(c.signature(sym))), at, c.hostOperations())
	case *class:
		if s.reading {
			c.errorf(at, "`%s` is a type, not a value", s.name).WithHint("write `%s(…)` for an instance, or `is %[1]s` for a test", s.name)
		} else if !sym.damaged {
			c.errorf(at, "`%s` has no constructor that a script can call", s.name).
				WithHint("it is an interface, an object, an enum, an effect, or abstract")
		}
	case *property, *variable:
		if p, isProperty := sym.(*property); isProperty && p.awaited && c.frame == c.topLevel {
			c.reportEarlyUse(p, at)
		} else if s.reading || each.extension != nil && !isExtension(sym) {
			return false
		} else if v, isVariable := sym.(*variable); !isVariable || v.typ == nil || !c.isInvalid(v.typ) {
			c.errorf(at, "`%s` is a value, so it cannot be called", s.name).WithHint("remove the parentheses")
		}
	default:
		return false
	}
	return true
}

func (c *checker) reportEarlyUse(p *property, at diag.Span) {
	if p.span.Source == at.Source {
		c.errorf(at, "`%s` is used before line %d, which declares it", p.name, p.span.Line())
		return
	}
	c.errorf(at, "`%s` is used before line %d of %s, which declares it", p.name, p.span.Line(), p.span.File()).
		WithHint("the files' top-level code runs in the order of the files: put %s before %s", p.span.File(), at.File())
}

func (c *checker) unknownType(name *syntax.Name, s *scope) {
	c.unknownName(name.Text, name.Span(), "type", c.typeNames(s))
}

// unknownName reports a name that is not declared, unless that has been said before. It returns nil if it has.
func (c *checker) unknownName(name string, at diag.Span, kind string, known []string) *diag.Diagnostic {
	if c.broken[name] {
		return nil
	}
	d := c.errorf(at, "there is no %s `%s` here", kind, name)
	switch {
	case slices.Contains(c.hostEffects(), name) && c.host.AutoImport:
		c.broken[name] = true
		return d.WithHint("the contract allows no operation of `%s`", name)
	case slices.Contains(c.hostEffects(), name):
		c.broken[name] = true
		edit := ImportEdit(at.Source, name)
		return d.WithHint("add `%s` at the top of the script", strings.TrimSpace(edit.NewText)).WithEdit(edit.Span, edit.NewText)
	case name == "it":
		return d.WithHint("`it` is the one parameter of a lambda that names none")
	case name == "resume":
		return d.WithHint("`resume` exists only in the clauses of a handler")
	case slices.Contains([]string{"fs", "http", "clock", "kv", "llm"}, name):
		c.broken[name] = true
		return d.WithHint("`%s` is a host effect: the contract must provide it, and the script must `@import` it", name)
	}
	if hintAtHabit(d, name, at) {
		return d
	}
	return c.suggest(d, name, at, known)
}

// suggest adds the nearest of the known names as a hint, and as an edit if at is a place. Of two, the earlier wins.
func (c *checker) suggest(d *diag.Diagnostic, name string, at diag.Span, known []string) *diag.Diagnostic {
	if len(c.errors) > diag.MaxShown {
		return d
	}
	best, least := "", 2*min(len(name)/3, 3)+2
	for _, other := range known {
		if distance := distanceBetween(name, other); other != name && distance < least {
			best, least = other, distance
		}
	}
	if best == "" {
		return d
	}
	if d.WithHint("did you mean `%s`?", best); at.IsValid() {
		d.WithEdit(at, best)
	}
	return d
}

// distanceBetween counts two for each letter that differs, or for letters out of order, and one for a change of case.
func distanceBetween(a, b string) int {
	lowerA, lowerB := strings.ToLower(a), strings.ToLower(b)
	letters := levenshtein.ComputeDistance(lowerA, lowerB)
	if letters == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(lowerA))), slices.Sorted(slices.Values([]byte(lowerB)))) {
		letters = 1
	}
	return 2*letters + count(startsLower(a) != startsLower(b))
}

func isUsable(entry *stdlib.Entry) bool {
	return !entry.Internal && !strings.Contains(entry.Text, "@Unsupported(")
}

func (c *checker) libraryNames(keep func(*stdlib.Entry) bool) (names []string) {
	for _, entry := range c.index.All {
		if len(entry.Groups) == 0 && isUsable(entry) && keep(entry) {
			names = append(names, entry.Name)
		}
	}
	return names
}

func namesIn(s *scope, keep func(symbol) bool) (names []string) {
	for ; s != nil; s = s.parent {
		for _, name := range slices.Sorted(maps.Keys(s.names)) {
			if slices.ContainsFunc(s.names[name], keep) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (c *checker) typeNames(s *scope) []string {
	if len(c.errors) > diag.MaxShown {
		return nil
	}
	own := namesIn(s, func(sym symbol) bool { return namespace(sym) == "type" })
	return append(own, c.libraryNames(func(e *stdlib.Entry) bool { return e.IsType() })...)
}

func (c *checker) valueNames() []string {
	if len(c.errors) > diag.MaxShown {
		return nil
	}
	names := namesIn(c.scope, func(sym symbol) bool { return !isExtension(sym) })
	for s := c.scope; s != nil; s = s.parent {
		if s.receiver != nil {
			names = append(names, c.memberNames(typeOf(s.receiver(diag.Span{})))...)
		}
	}
	return append(names, c.libraryNames(func(e *stdlib.Entry) bool { return e.Receiver == "" })...)
}

func (c *checker) memberNames(t *ir.Type) []string {
	if len(c.errors) > diag.MaxShown {
		return nil
	}
	names := namesIn(c.scope, isExtension)
	for _, ancestor := range t.Ancestors() {
		if cl := c.classes[ancestor]; cl != nil {
			names = append(names, slices.Sorted(maps.Keys(cl.members))...)
		}
	}
	return append(names, c.libraryNames(func(e *stdlib.Entry) bool { return c.mayExtend(e, []*ir.Type{t}) })...)
}

func (c *checker) staticNames(q *qualifier) (names []string) {
	for _, entry := range c.index.All {
		if slices.Contains(entry.Groups, q.name) && isUsable(entry) {
			names = append(names, entry.Name)
		}
	}
	if cl := q.class; cl != nil {
		names = append(names, slices.Sorted(maps.Keys(cl.static.names))...)
		if cl.effect != nil || cl.ir.Instance != nil {
			names = append(names, slices.Sorted(maps.Keys(cl.members))...)
		}
		if cl.companion != nil {
			names = append(names, slices.Sorted(maps.Keys(cl.companion.members))...)
		}
	}
	return names
}
