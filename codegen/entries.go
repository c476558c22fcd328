package codegen

import (
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// entries makes each entry point the Make of a shape that has its parameters as fields.
func (g *generator) entries() []*literal {
	var entries []*literal
	for _, entry := range g.source.Entries {
		entries = append(entries, g.entry(entry.Name, entry.Setup, entry.Func))
	}
	if g.source.State != nil {
		g.actor = g.describeActor()
	}
	return entries
}

// entry runs the setup and then the function. Either may be nil.
func (g *generator) entry(name string, setup, fn *ir.Func) *literal {
	shape, index := g.newShape()
	shape.add("Kind: guest.ShapeRecord")
	if fn != nil {
		g.fieldShapes(shape, fn.Params, nil, fn.Span)
	}
	g.maker(shape, "run"+name, func(b *builder, fields low.Expr) (result low.Expr) {
		if setup != nil {
			result = b.callFunc(0, b.instance(setup, nil))
		}
		if fn == nil {
			return result
		}
		app := &application{fn: fn, args: b.decodedArguments(fn.Params, fields)}
		b.fillDefaults(app)
		return b.callFunc(0, b.instance(fn, nil), valuesOf(app.args)...)
	})
	return new(literal).add("Name: $, Input: $", goText(name), integer(index))
}

// descriptor is the program's *guest.Program.
func (g *generator) descriptor(entries []*literal) low.Expr {
	const row = "\n\t\t\t"
	sites := []*literal{{}}
	for _, s := range g.sites {
		place := new(literal).add("Function: $, File: $, Line: $", goText(s.function), goText(s.file), integer(s.line))
		if s.caller != 0 {
			place.add("Caller: $", integer(s.caller))
		}
		sites = append(sites, place)
	}
	program := new(literal).add("Effects: $", integer(len(g.effects))).
		addList("Entries: []guest.Entry", row, entries).
		addList("Shapes: []guest.Shape", row, g.shapes).
		addList("Sites: []guest.Site", row, sites)
	if g.actor != nil {
		program.add("Actor: &guest.Actor{"+strings.Join(g.actor.parts, ", ")+"}", g.actor.args...)
	}
	return op(low.PlumbingRep("*guest.Program"), "&guest.Program{\n\t\t"+strings.Join(program.parts, ",\n\t\t")+",\n\t}", program.args...)
}

// site is a line of a stack trace.
type site struct {
	function, file string
	line, caller   int
}

// siteTable numbers sites from 1.
type siteTable struct {
	sites     []site
	siteIndex map[site]int
}

// site numbers a place in the code being lowered. The library's code counts as the script's call of it.
func (b *builder) site(at diag.Span) int {
	if b.scope.library || at.Source == nil {
		b.latestSite = b.scope.inlinedAt
		return b.latestSite
	}
	s := site{functionName(b.scope), fileOf(at), lineOf(at), b.scope.inlinedAt}
	if b.siteIndex[s] == 0 {
		b.sites = append(b.sites, s)
		b.siteIndex[s] = len(b.sites)
	}
	b.latestSite = b.siteIndex[s]
	return b.latestSite
}

func functionName(s *scope) string {
	for s.function == nil && s.caller != nil {
		s = s.caller
	}
	switch fn := s.function; {
	case fn == nil:
		return "main"
	case fn.Kind == ir.ConstructorFunc:
		return fn.Owner.Name
	case fn.Owner != nil:
		return fn.Owner.Name + "." + fn.Name
	default:
		return fn.Name
	}
}

func (g *generator) lineAt(site int) int {
	if site == 0 {
		return 0
	}
	return g.sites[site-1].line
}

func fileOf(at diag.Span) string { return at.Source.Name }

func lineOf(at diag.Span) int {
	if at.Source == nil {
		return 0
	}
	return at.Line()
}
