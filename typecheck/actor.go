package typecheck

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/boundary"
	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/state"
)

// planActor settles how the state of a script without errors is stored, and says so in its manifest.
func (c *checker) planActor(manifest *effects.Manifest) {
	declared := state.Declarations{
		Names: map[*ir.Global]string{}, Classes: map[*ir.Class]string{}, Abstract: map[*ir.Class]bool{}, Functional: map[*ir.Class]bool{},
	}
	for _, statement := range c.topLevelCode {
		for i, p := range statement.properties {
			declared.Variables, declared.Names[p.global] = append(declared.Variables, p.global), p.name
			if _, whole := statement.syntax.(*syntax.DestructuringDecl); whole && i == 0 {
				declared.Names[p.global] = nameOfWhole(statement.properties[1:])
			}
		}
	}
	for class, cl := range c.classes {
		declared.Classes[class], declared.Functional[class] = fullName(cl), cl.header.Has(syntax.ModFun)
		declared.Abstract[class] = cl.header.Has(syntax.ModAbstract | syntax.ModSealed)
	}
	planned, errors := state.Plan(c.program, declared, c.effort)
	c.errors.Add(errors...)
	c.program.State = planned
	manifest.Actor = boundary.Actor(c.program)
}

// nameOfWhole names what a destructuring takes apart by its parts, which stay the same when lines move.
func nameOfWhole(parts []*property) string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.name
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// fullName is empty for a class that another version of the script could not name.
func fullName(cl *class) string {
	switch {
	case cl.decl == nil || cl.home.local || cl.decl.Name == nil && cl.container == nil:
		return ""
	case cl.container == nil:
		return cl.name
	case fullName(cl.container) == "":
		return ""
	}
	return fullName(cl.container) + "." + cl.name
}

// reachStored notes that an actor may find, in its stored state, instances that its own code never makes.
func (r *reacher) reachStored() {
	for _, statement := range r.topLevelCode {
		for _, p := range statement.properties {
			r.stored(p.global.Type)
		}
	}
	for i := 0; i < len(r.program.Classes); i++ {
		if cl := r.classes[r.program.Classes[i]]; !cl.ir.Library && cl.ir.Kind != ir.EffectClass {
			r.stored(cl.self)
		}
	}
}

func (r *reacher) stored(t *ir.Type) {
	if t == nil {
		return
	}
	for _, arg := range t.Args {
		r.stored(arg)
	}
	cl := r.classes[t.Class]
	if cl == nil || t.IsFunction() || cl.ir.Kind == ir.EffectClass || !r.first([2]any{cl, "stored"}) {
		return
	}
	r.resolveHeading(cl)
	r.decoded(cl.self)
	r.instances(cl)
	if !cl.ir.Library && cl.ir.Primary != nil {
		r.function(r.signature(cl.initialiser).ir)
	}
	for _, holder := range r.lineage(cl) {
		for _, field := range holder.ir.Fields {
			r.stored(field.Type)
		}
	}
}

// Calls reads functions without bodies, and the data types that they mention, as the operations of a signature.
func Calls(source *diag.Source) (_ effects.Signature, problems diag.List) {
	effort := diag.NewEffort(source)
	defer effort.Rescue(func(rejection diag.List) { problems = rejection })
	file, problems := grammar.Parse(source)
	if problems.HasErrors() {
		return effects.Signature{}, problems
	}
	calls := &syntax.EffectDecl{At: file.At, Name: &syntax.Name{At: file.At, Text: "required"}}
	file.Stmts = slices.DeleteFunc(file.Stmts, func(stmt syntax.Stmt) bool {
		fn, ok := stmt.(*syntax.FunDecl)
		if ok {
			calls.Operations = append(calls.Operations, fn)
		}
		return ok
	})
	file.Stmts = append(file.Stmts, calls)
	c := checkParsed([]*syntax.File{file}, nil, Host{}, effort)
	if c.errors.HasErrors() {
		return effects.Signature{}, c.errors
	}
	signatures, problems := boundary.Signatures(c.program)
	return signatures[len(signatures)-1], problems
}
