package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
)

// Placeholder stands in for the name that is being typed.
const Placeholder = "nameBeingTyped__"

// Outlook is what could be written at one place in a script.
type Outlook struct {
	// Names holds what could replace the Placeholder, nearest first and with each overload.
	Names []Symbol
	// Bare is set if the Placeholder is a value with nothing before it, so that a keyword could replace it too.
	Bare bool
	// Call is the innermost call whose parentheses hold the place, or nil.
	Call *OpenCall
	// Final is set if mending the script's syntax would tell no more.
	Final bool
}

// OpenCall is a call whose arguments are being typed.
type OpenCall struct {
	Overloads []Symbol
	// Chosen is the index of the overload that suits the arguments best.
	Chosen int
	// Args holds the name of each argument in the parentheses, or "". At is the index of the one being typed, or their number.
	Args []string
	At   int
	// Alone is set if the Placeholder is the whole of an argument, which could therefore be given a name.
	Alone bool
}

// cursor gathers an Outlook. Its symbols are described at the end, when their types are known.
type cursor struct {
	at        diag.Span
	outlook   Outlook
	names     []symbol
	call      *site
	overloads []*function
}

// OutlookAt checks a script to see what could be written at an offset in one of its sources.
func OutlookAt(sources []*diag.Source, host Host, source *diag.Source, offset int) (outlook Outlook) {
	place := &cursor{at: source.Span(offset, offset)}
	host.table = &table{sources: sources, cursor: place}
	effort := diag.NewEffort(sources...)
	defer effort.Rescue(func(diag.List) { outlook.Final = true })
	c := checkScript(sources, host, effort)
	host.table.muted = true
	place.outlook.Final = c.parsed
	for _, sym := range place.names {
		place.outlook.Names = append(place.outlook.Names, c.symbolOf(sym))
	}
	for _, f := range place.overloads {
		place.outlook.Call.Overloads = append(place.outlook.Call.Overloads, c.symbolOf(f))
	}
	return place.outlook
}

// look runs a search that must leave no errors and no notes.
func (t *table) look(search func()) {
	errors := t.errors
	t.errors, t.muted = nil, true
	search()
	t.errors, t.muted = errors, false
}

func (t *table) awaits(name string, at diag.Span) bool {
	return name == Placeholder && t.covers(at) && t.cursor != nil && t.cursor.names == nil
}

func (t *table) noteSite(s *site) {
	if t.awaits(s.name, s.nameSpan) {
		t.cursor.outlook.Bare = s.receiver == nil && s.qualifier == nil
		t.look(func() {
			for _, name := range t.namesFor(s) {
				other := *s
				other.name, other.args, other.typeArgs = name, nil, nil
				t.cursor.names = append(t.cursor.names, t.meanings(&other)...)
			}
		})
	}
	if t.covers(s.nameSpan) && t.cursor != nil && t.cursor.call == nil && t.cursor.isInArguments(s) {
		t.look(func() { t.openCall(s) })
	}
}

// namesFor lists, without repeats, the names that may mean something at a site.
func (c *checker) namesFor(s *site) (names []string) {
	switch {
	case s.qualifier != nil:
		names = c.staticNames(s.qualifier)
	case s.receiver != nil:
		for _, view := range views(s.receiver) {
			names = append(names, c.memberNames(typeOf(view).WithNullable(false))...)
		}
		names = append(names, c.memberNames(c.any)...)
	default:
		names = c.valueNames()
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		// The checker's own names have spaces in them.
		unwanted := seen[name] || name == Placeholder || strings.Contains(name, " ")
		seen[name] = true
		return unwanted
	})
}

// meanings lists what a site's name could be read or called as, whatever the arguments.
func (c *checker) meanings(s *site) (symbols []symbol) {
	for _, s.reading = range []bool{true, false} {
		for level := range c.levels(s) {
			for _, each := range level {
				if !slices.Contains(symbols, each.symbol) && !isUnsupported(each.symbol) && c.isWithinReach(each, s) {
					symbols = append(symbols, each.symbol)
				}
			}
		}
	}
	return symbols
}

func (c *checker) isWithinReach(each found, s *site) bool {
	if isReadable(each.symbol) && !s.reading {
		return false
	}
	var f *function
	switch sym := each.symbol.(type) {
	case *function:
		f = sym
	case *property:
		if f = sym.getter; sym.awaited && c.frame == c.topLevel {
			return false
		}
	default:
		return true
	}
	return c.isVisible(f) && c.suppose(func() bool {
		failure := c.bindReceivers(&candidate{found: each, fn: c.signature(f)}, s)
		return failure == nil || failure.stage != wrongReceiver
	})
}

// noteArguments looks for the cursor in type arguments that are too few or too many, as they are while being typed.
func (t *table) noteArguments(written []*syntax.TypeArg, from *scope) {
	if t != nil && t.cursor != nil {
		t.resolveTypeArgs(written, nil, from)
	}
}

// noteTypePlace offers the types in a scope, or only the effects.
func (t *table) noteTypePlace(name *syntax.Name, from *scope, onlyEffects bool) {
	if !t.awaits(name.Text, name.Span()) {
		return
	}
	t.look(func() {
		names := t.typeNames(from)
		if onlyEffects {
			names = append(namesIn(from, func(symbol) bool { return true }), t.libraryNames(func(e *stdlib.Entry) bool { return e.Keyword == "effect" })...)
		}
		for _, name := range names {
			if sym := t.lookupType(name, from); sym != nil && (!onlyEffects || t.symbolOf(sym).Kind == EffectSymbol) {
				t.cursor.names = append(t.cursor.names, sym)
			}
		}
	})
}

// noteMemberPlace offers an effect's operations, or the types that are nested in a class.
func (t *table) noteMemberPlace(name *syntax.Name, of *class) {
	if !t.awaits(name.Text, name.Span()) {
		return
	}
	if of.effect != nil {
		t.cursor.names = of.ordered
	}
	for _, name := range slices.Sorted(maps.Keys(of.static.names)) {
		if nested := firstType(of.static.names[name]); nested != nil {
			t.cursor.names = append(t.cursor.names, nested)
		}
	}
}

func (c *cursor) isInArguments(s *site) bool {
	at := c.at.Start
	if s.reading || s.span.Source != c.at.Source || at <= s.nameSpan.End || at >= s.span.End || !spells(s.nameSpan, s.name) {
		return false
	}
	return !slices.ContainsFunc(s.args, func(arg *argument) bool {
		if arg.trailing {
			return at > arg.span.Start || !strings.Contains(s.span.Source.Span(at, arg.span.Start).Text(), ")")
		}
		return arg.lambda != nil && arg.span.Start < at && at < arg.span.End
	})
}

func (t *table) openCall(s *site) {
	call := &OpenCall{}
	for _, arg := range s.args {
		if arg.trailing {
			break
		}
		if arg.span.End <= t.cursor.at.Start && strings.Contains(arg.span.After().To(t.cursor.at).Text(), ",") {
			call.At++
		}
		call.Args = append(call.Args, arg.name)
		call.Alone = call.Alone || arg.name == "" && arg.span.Text() == Placeholder
	}
	for level := range t.levels(s) {
		for _, cand := range t.candidates(level, s) {
			applies := cand.fn != nil && !isUnsupported(cand.symbol) && t.isWithinReach(found{cand.fn, cand.dispatch, cand.extension, false}, s)
			if applies && !slices.Contains(t.cursor.overloads, cand.fn) {
				t.cursor.overloads = append(t.cursor.overloads, cand.fn)
			}
		}
	}
	if t.cursor.overloads != nil {
		t.cursor.call, t.cursor.outlook.Call = s, call
	}
}

func (c *cursor) noteChoice(f *function, s *site) {
	if c != nil && c.call == s {
		c.outlook.Call.Chosen = max(0, slices.Index(c.overloads, f))
	}
}
