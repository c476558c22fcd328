package codegen

import (
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// global is the Go variable of an ir.Global.
type global struct {
	name string
	rep  low.Rep
}

func (g *generator) global(source *ir.Global) *global {
	if g.globals[source] == nil {
		rep := stored(g.repOf(source.Type))
		g.globals[source] = &global{g.packageVariable(source.Name, rep), rep}
	}
	return g.globals[source]
}

func (g *generator) packageVariable(hint string, rep low.Rep) string {
	name := g.out.Name(hint)
	g.out.Globals = append(g.out.Globals, &low.Global{Name: name, Go: rep.Go})
	return name
}

func (b *builder) getGlobal(source *ir.Global, site int) low.Expr {
	if value := b.constants[source]; value != nil {
		return constantOf(value)
	}
	if isUnit(source.Type) {
		return unit
	}
	if source.Init != nil {
		b.initialise(source, site)
	}
	variable := b.global(source)
	value := b.compute(variable.rep, variable.name)
	switch {
	case source.Lateinit:
		b.requireInitialised(value, "lateinit property "+source.Name+" has not been initialized", site)
	case source.Init == nil && !source.Type.Nullable && !b.inTopLevelCode():
		b.requireInitialised(value, source.Name+" is read before the line that sets it has run", site)
	}
	return value
}

func (b *builder) enumValues(enum *ir.Type, at diag.Span) low.Expr {
	array := &ir.Vararg{}
	for _, entry := range enum.Class.Entries {
		array.Elements = append(array.Elements, &ir.GetGlobal{Node: ir.Node{Span: at, Type: entry.Type}, Global: entry})
	}
	return b.vararg(array)
}

func (b *builder) inTopLevelCode() bool { return b.scope.function == b.source.Entries[0].Setup }

// startedFlag names the variable that says that a global's initialiser has started.
func (b *builder) startedFlag(source *ir.Global) string {
	init := source.Init
	if source.Started != nil {
		b.readiness[init] = b.global(source.Started).name
	} else if b.readiness[init] == "" {
		b.readiness[init] = b.packageVariable("started", low.BoolRep)
	}
	return b.readiness[init]
}

// initialise runs an initialiser unless it has started already.
func (b *builder) initialise(source *ir.Global, site int) {
	init, started := source.Init, b.startedFlag(source)
	b.when(b.not(b.compute(low.BoolRep, started)), func() {
		b.do(started + " = true")
		b.callWithoutCapture(site, b.instance(init, nil))
	})
}

func (b *builder) setGlobal(source *ir.Global, value low.Expr) low.Expr {
	if b.constants[source] == nil {
		variable := b.global(source)
		b.do(variable.name+" = $", b.coerce(value, variable.rep))
	}
	return unit
}
