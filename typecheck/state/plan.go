// Package state decides how an actor's top-level variables outlast its process.
//
// A val that cannot change, and whose initialiser has no effect and reads only other such vals, is a constant: each new
// process computes it again, so it may be code, and a new version of the program may give it another value. Every other
// variable is stored, with all that it refers to, and must have a type that can be. So is each object declaration that
// is not constant in the same sense.
package state

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// Declarations is what the checker knows beyond the program.
type Declarations struct {
	// Variables holds the script's top-level variables in order, and Names the name that each is stored under.
	Variables []*ir.Global
	Names     map[*ir.Global]string
	// Classes gives the full name of each class that is declared at the top level, or in such a class.
	Classes map[*ir.Class]string
	// Abstract holds the classes that have no instances of their own, and Functional the fun interfaces.
	Abstract, Functional map[*ir.Class]bool
}

type planner struct {
	Declarations
	program *ir.Program
	effort  *diag.Effort
	errors  diag.List

	// first holds the assignment in each variable's declaration.
	first map[*ir.Global]*ir.SetGlobal
	// constants holds the variables and objects that are still thought to be constant.
	constants  map[*ir.Global]bool
	overriders map[*ir.Func][]*ir.Func
	// casts is set if the script may cast a read-only collection to a mutable one.
	casts bool
	forms map[string]*ir.Form
	// begun holds the keys of the forms that the type in hand has added.
	begun []string
	// taken holds the names of the stored variables.
	taken map[string]bool
}

// Plan divides the top-level variables of a program that has no errors, and reports those that cannot be stored.
func Plan(program *ir.Program, declared Declarations, effort *diag.Effort) (*ir.State, diag.List) {
	p := &planner{
		Declarations: declared, program: program, effort: effort, first: map[*ir.Global]*ir.SetGlobal{}, constants: map[*ir.Global]bool{},
		overriders: map[*ir.Func][]*ir.Func{}, forms: map[string]*ir.Form{}, taken: map[string]bool{},
	}
	p.survey()
	objects := p.objects()
	p.findConstants(objects)
	state := new(ir.State)
	for _, global := range declared.Variables {
		first, template := p.first[global], p.isTemplate(global)
		if p.constants[global] || template {
			state.Constants = append(state.Constants, first)
		}
		if !p.constants[global] {
			p.store(state, &ir.Stored{Name: declared.Names[global], Global: global, First: first, Template: template})
		}
	}
	for _, class := range objects {
		if !p.constants[class.Instance] {
			p.store(state, &ir.Stored{Name: declared.Classes[class], Global: class.Instance})
		}
	}
	p.checkEnums()
	return state, p.errors
}

func (p *planner) survey() {
	setup := p.program.Entries[0].Setup
	for _, e := range setup.Body.(*ir.Block).Exprs {
		if set, ok := e.(*ir.SetGlobal); ok && set.Span == set.Global.Span {
			p.first[set.Global] = set
		}
	}
	own := append(slices.Clone(p.program.Funcs), setup)
	for _, class := range p.program.Classes {
		for _, method := range class.Methods {
			for _, overridden := range method.Overrides {
				p.overriders[overridden] = append(p.overriders[overridden], method)
			}
		}
		if !class.Library && class.Primary != nil {
			own = append(own, class.Primary)
		}
	}
	for _, fn := range own {
		ir.Inspect(&ir.Lambda{Func: fn}, func(e ir.Expr) bool {
			cast, ok := e.(*ir.Cast)
			p.casts = p.casts || ok && castsToMutable(cast)
			return !p.casts
		})
	}
}

func castsToMutable(cast *ir.Cast) bool {
	to, from := cast.Type.Class, cast.Value.Info().Type
	return to != nil && to.Library && slices.ContainsFunc(cast.Type.Ancestors(), isMutableCollection) &&
		!slices.ContainsFunc(from.Ancestors(), isMutableCollection)
}

func isMutableCollection(class *ir.Class) bool {
	return class.IsLibrary("MutableCollection", "MutableMap", "Array")
}

func (p *planner) objects() (objects []*ir.Class) {
	for _, class := range p.program.Classes {
		if !class.Library && class.Instance != nil {
			objects = append(objects, class)
		}
	}
	return objects
}

// findConstants assumes the best, and drops whatever turns out to depend on state until nothing more does.
func (p *planner) findConstants(objects []*ir.Class) {
	for _, class := range objects {
		p.constants[class.Instance] = p.fieldsKeep(class.Instance.Type, immutable)
	}
	for _, global := range p.Variables {
		if first := p.first[global]; first != nil && !global.Mutable {
			p.constants[global] = p.isPlainData(first.Value) || p.mayBeConstant(global.Type)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, class := range objects {
			if p.constants[class.Instance] && !p.isRepeatable(&ir.Call{Func: class.Instance.Init}, class.Instance.Type) {
				p.constants[class.Instance], changed = false, true
			}
		}
		for _, global := range p.Variables {
			if p.constants[global] && !p.isRepeatable(p.first[global].Value, global.Type) {
				p.constants[global], changed = false, true
			}
		}
	}
}

// isPlainData recognises a value that is written out, and whose parts say more about it than its type, as those of
// mapOf("a" to 1, "b" to "two") do.
func (p *planner) isPlainData(e ir.Expr) bool {
	var parts []ir.Expr
	switch e := e.(type) {
	case *ir.Const:
		return true
	case *ir.Vararg:
		parts = e.Elements
	case *ir.Call:
		if !p.casts && e.Func.Library && slices.Contains(builders, e.Func.Name) {
			parts = e.Args
		}
	}
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part ir.Expr) bool {
		return part == nil || !p.isPlainData(part) && !p.has(part.Info().Type, comparedByValue)
	})
}

// mayBeConstant leaves out a value that stored state could refer to, and that a copy would not equal.
func (p *planner) mayBeConstant(t *ir.Type) bool {
	if p.has(t, comparedByValue) {
		return true
	}
	_, err := p.rootForm(t)
	// Forms depend on which objects are constant, which is not settled yet.
	clear(p.forms)
	return err != nil && p.has(t, immutable)
}

// isTemplate reports whether a stored collection has a comparator or a default that its initialiser can give it again.
func (p *planner) isTemplate(global *ir.Global) bool {
	first := p.first[global]
	return first != nil && !global.Mutable && !p.constants[global] && holdsCode(first.Value) && p.isRepeatable(first.Value, nil)
}

// holdsCode recognises the making of a collection that keeps a function.
func holdsCode(e ir.Expr) bool {
	if block, ok := e.(*ir.Block); ok && len(block.Exprs) > 0 {
		return holdsCode(block.Exprs[len(block.Exprs)-1])
	}
	call, ok := e.(*ir.Call)
	if !ok || !call.Func.Library || call.Type.Class == nil {
		return false
	}
	ordered := slices.ContainsFunc(call.Type.Ancestors(), func(class *ir.Class) bool {
		return class.IsLibrary("PriorityQueue", "ReadOnlySortedSet", "ReadOnlySortedMap")
	})
	return call.Func.Name == "withDefault" || ordered && slices.ContainsFunc(call.Args, func(arg ir.Expr) bool {
		return arg != nil && isCode(arg.Info().Type)
	})
}

func isCode(t *ir.Type) bool {
	return t.IsFunction() || slices.ContainsFunc(t.Ancestors(), func(class *ir.Class) bool { return class.IsLibrary("Comparator") })
}

func (p *planner) store(state *ir.State, variable *ir.Stored) {
	global := variable.Global
	p.effort.At(global.Span)
	var err error
	if variable.Form, err = p.rootForm(global.Type); err == nil && variable.First != nil &&
		holdsCode(variable.First.Value) && !variable.Template {
		err = errHoldsCode
	}
	switch {
	case err != nil:
		p.errors.Errorf(global.Span, "`%s` is part of the actor's state, and cannot be stored: %v", variable.Name, err).
			WithHint("%s", hintFor(global, err))
	case p.taken[variable.Name]:
		p.errors.Errorf(global.Span, "two parts of the actor's state are named `%s`", variable.Name).WithHint("rename one of them")
	default:
		state.Variables, p.taken[variable.Name] = append(state.Variables, variable), true
	}
}

// checkEnums refuses entries with state, since an entry is stored by its name alone.
func (p *planner) checkEnums() {
	for _, class := range p.program.Classes {
		if class.Library || len(class.Entries) == 0 {
			continue
		}
		self := &ir.Type{Class: class}
		if !p.everyCase(self, func(t *ir.Type) bool { return p.fieldsKeep(t, immutable) }) ||
			!p.isRepeatable(&ir.Call{Func: class.Entries[0].Init}, self) {
			p.errors.Errorf(class.Entries[0].Span, "the entries of `%s` have state or effects, which an actor cannot store", class.Name).
				WithHint("give them only constant `val`s, and keep what changes in a top-level `mutableMapOf<%s, …>()`", class.Name)
		}
	}
}
