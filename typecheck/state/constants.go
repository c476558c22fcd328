package state

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// quality is something that holds of all that a value refers to.
type quality uint8

const (
	// immutable values never change, unless through what a function among them has captured.
	immutable quality = iota
	// comparedByValue values are immutable, and equal their copies.
	comparedByValue
	// codeless values are immutable, and hold no function.
	codeless
)

// typeWalk judges types that may refer to themselves.
type typeWalk struct {
	*planner
	wanted quality
	seen   map[string]bool
}

func (p *planner) has(t *ir.Type, wanted quality) bool {
	return typeWalk{p, wanted, map[string]bool{}}.value(t)
}

func (p *planner) fieldsKeep(t *ir.Type, wanted quality) bool {
	return typeWalk{p, wanted, map[string]bool{}}.fields(t)
}

func (w typeWalk) value(t *ir.Type) bool {
	key := w.keyOf(t)
	class := t.Class
	switch {
	case class == nil || len(key) > maxKey || class == w.program.Builtins.Any || class.Kind == ir.EffectClass:
		return false
	case w.seen[key]:
		return true
	}
	w.seen[key] = true
	switch {
	case isScalar(class), class.Kind == ir.EnumClass,
		class.IsLibrary("Number", "BigInteger", "BigDecimal", "Regex", "DateTimeFormatter", "IntRange", "CharRange", "IntProgression"):
		return true
	case isCode(t) && w.wanted != immutable:
		return false
	case t.IsFunction():
		return true
	case class.IsLibrary("Lazy"):
		return w.wanted == immutable && w.value(t.Args[0])
	case class.IsLibrary("List", "Set", "Map", "Collection"):
		return !w.casts && !slices.ContainsFunc(t.Args, func(arg *ir.Type) bool { return !w.value(arg) })
	case class.Annotations["Native"] != nil, class.Annotations["Handle"] != nil,
		class.Library && class.Kind == ir.InterfaceClass && !isCode(t) && !class.IsLibrary("ClosedRange"):
		return false
	}
	return w.everyCase(t, func(one *ir.Type) bool {
		byValue := one.Class.Data || one.Class.Library || one.Class.Instance != nil || one.Class.Kind == ir.EnumClass
		return (byValue || w.wanted != comparedByValue) && w.fields(one)
	})
}

func (w typeWalk) fields(t *ir.Type) bool {
	for field, typ := range fieldsOf(t) {
		if field.Mutable || !w.value(typ) {
			return false
		}
	}
	return true
}

// isRepeatable reports whether evaluating e again gives the same, and does nothing else. The type is that of the value,
// or nil if any part of it may be code.
func (p *planner) isRepeatable(e ir.Expr, t *ir.Type) bool {
	w := &codeWalk{planner: p, seen: map[any]bool{}, keepsCode: t == nil || !p.has(t, codeless), repeatable: true}
	w.inert(e)
	for ; len(w.queue) > 0 && w.repeatable; w.queue = w.queue[1:] {
		w.inLibrary = w.queue[0].Library
		ir.Children(&ir.Lambda{Func: w.queue[0]}, func(part *ir.Expr) { w.run(*part) })
	}
	return w.repeatable
}

// codeWalk looks at all the code that evaluating an expression may run.
type codeWalk struct {
	*planner
	seen  map[any]bool
	queue []*ir.Func
	// keepsCode is set if the functions that are made on the way may be part of the value.
	keepsCode, inLibrary, repeatable bool
}

// These functions of the library keep their arguments without calling them: builders as data, and holders as code.
var (
	builders = []string{"to", "listOf", "setOf", "mapOf"}
	holders  = []string{"withDefault", "compareBy", "compareByDescending", "thenBy", "thenByDescending"}
)

// inert passes over the bodies of the functions that e only makes.
func (w *codeWalk) inert(e ir.Expr) {
	switch e := e.(type) {
	case nil:
	case *ir.Lambda:
		w.keep(e)
	case *ir.Vararg:
		for _, element := range e.Elements {
			w.inert(element)
		}
	case *ir.Call:
		if !e.Func.Library || !slices.Contains(builders, e.Func.Name) && !slices.Contains(holders, e.Func.Name) {
			w.run(e)
			return
		}
		for _, arg := range e.Args {
			w.inert(arg)
		}
	default:
		w.run(e)
	}
}

func (w *codeWalk) run(root ir.Expr) {
	expanded := map[ir.Expr]bool{}
	ir.Inspect(root, func(e ir.Expr) bool {
		w.effort.Spend(1)
		switch e := e.(type) {
		case *ir.Perform:
			w.repeatable = w.repeatable && !e.Effect.Class.Host
		case *ir.GetGlobal:
			w.use(e.Global)
		case *ir.SetGlobal:
			w.repeatable = w.repeatable && (e.Global.Init != nil || w.Names[e.Global] == "")
		case *ir.Call:
			w.follow(e.Func)
			for i, arg := range e.Args {
				expanded[arg] = e.Func.Inline && !e.Func.Params[i].NoInline && e.Type != nil && w.has(e.Type, codeless)
			}
		case *ir.New:
			w.follow(e.Constructor)
			w.followRuntimeCalls(e.Type)
		case *ir.Lambda:
			if !expanded[e] {
				w.keep(e)
			}
		}
		return w.repeatable
	})
}

func (w *codeWalk) use(global *ir.Global) {
	if w.seen[global] {
		return
	}
	w.seen[global] = true
	ownObject := global.Init != nil && !global.Type.Class.Library && global.Type.Class.Instance == global
	if (ownObject || w.Names[global] != "") && !w.constants[global] {
		w.repeatable = false
	}
	w.follow(global.Init)
	// Only a constant that holds code can do more than its own initialiser was seen to.
	if first := w.first[global]; first != nil && w.repeatable && !w.has(global.Type, codeless) {
		w.run(first.Value)
	}
}

func (w *codeWalk) follow(fn *ir.Func) {
	if fn == nil || w.seen[fn] || fn.Kind == ir.LambdaFunc {
		return
	}
	w.seen[fn], w.queue = true, append(w.queue, fn)
	for _, other := range slices.Concat(w.overriders[fn], fn.Overrides) {
		w.follow(other)
	}
}

// followRuntimeCalls adds the methods that printing, hashing or sorting an instance may run.
func (w *codeWalk) followRuntimeCalls(t *ir.Type) {
	for _, class := range t.Ancestors() {
		for _, method := range class.Methods {
			if !class.Library && !w.seen[method] && slices.Contains([]string{"equals", "hashCode", "toString", "compareTo"}, method.Name) {
				w.queue = append(w.queue, method)
				w.seen[method] = true
			}
		}
	}
}

// keep refuses a function that may outlive the initialiser with something of its own that can change.
func (w *codeWalk) keep(lambda *ir.Lambda) {
	if !w.keepsCode || w.inLibrary {
		return
	}
	variables, functions := w.outerNames(lambda)
	w.repeatable = w.repeatable && !functions && !slices.ContainsFunc(variables, func(v *ir.Var) bool {
		return v.Mutable || !w.has(v.Type, immutable)
	})
}

// outerNames gives the variables that e uses and does not declare, and whether there are such local functions.
func (p *planner) outerNames(root ir.Expr) (variables []*ir.Var, functions bool) {
	declared := map[any]bool{}
	ir.Inspect(root, func(e ir.Expr) bool {
		p.effort.Spend(1)
		for _, fn := range ir.FunctionsOf(e) {
			if declared[fn] = true; fn != nil {
				for _, param := range fn.Params {
					declared[param] = true
				}
			}
		}
		for _, v := range declaredBy(e) {
			declared[v] = true
		}
		switch e := e.(type) {
		case *ir.Get:
			if !declared[e.Var] {
				variables = append(variables, e.Var)
			}
		case *ir.Set:
			if !declared[e.Var] {
				variables = append(variables, e.Var)
			}
		case *ir.Call:
			functions = functions || e.Func.Kind == ir.LambdaFunc && !declared[e.Func]
		}
		return true
	})
	return variables, functions
}

func declaredBy(e ir.Expr) (variables []*ir.Var) {
	switch e := e.(type) {
	case *ir.Let:
		return []*ir.Var{e.Var}
	case *ir.For:
		if e.Fallback != nil {
			variables = []*ir.Var{e.Fallback.Source, e.Fallback.Iterator}
		}
		return append(variables, e.Var)
	case *ir.Try:
		for _, catch := range e.Catches {
			variables = append(variables, catch.Var)
		}
	case *ir.Handle:
		for _, clause := range e.Clauses {
			variables = append(variables, clause.Resume)
		}
	}
	return variables
}
