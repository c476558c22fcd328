package codegen

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// facts caches what can be told about the IR before it is lowered.
type facts struct {
	sizes     map[*ir.Func]int
	tails     map[*ir.Func]*tailFacts
	exactness map[*ir.Func]bool
	performs  map[performQuery]bool
	// overriders holds the methods that directly override each method.
	overriders map[*ir.Func][]*ir.Func
	// handledClasses holds the effects that the script itself handles somewhere.
	handledClasses map[*ir.Class]bool
	// trustsCasts is set if the script has no cast to a type that cannot be checked in full.
	trustsCasts bool
	// suspension is the effect by which a task waits, or nil if the script starts none.
	suspension *ir.Class
	// constants holds the top-level vals that are set to a constant.
	constants map[*ir.Global]*ir.Const
}

func newFacts(program *ir.Program) facts {
	f := facts{
		sizes: map[*ir.Func]int{}, tails: map[*ir.Func]*tailFacts{}, exactness: map[*ir.Func]bool{},
		performs: map[performQuery]bool{}, overriders: map[*ir.Func][]*ir.Func{},
		handledClasses: map[*ir.Class]bool{}, constants: map[*ir.Global]*ir.Const{},
	}
	for _, class := range program.Classes {
		for _, method := range class.Methods {
			for _, overridden := range method.Overrides {
				f.overriders[overridden] = append(f.overriders[overridden], method)
			}
		}
	}
	f.scan(program)
	return f
}

// scan looks through all the script's own code.
func (f *facts) scan(program *ir.Program) {
	work := slices.Clone(program.Funcs)
	for _, entry := range program.Entries {
		work = append(work, entry.Setup, entry.Func)
	}
	for _, class := range program.Classes {
		if !class.Library {
			work = append(work, class.Methods...)
		}
	}
	f.trustsCasts = !search(slices.Clone(work), func(e ir.Expr, _ func(*ir.Func)) bool { return isUnchecked(e) })
	sets := map[*ir.Global]int{}
	search(work, func(e ir.Expr, follow func(*ir.Func)) bool {
		switch e := e.(type) {
		case *ir.Handle:
			if f.handledClasses[e.Effect.Class] = true; e.Effect.Class.IsLibrary("Suspension") {
				f.suspension = e.Effect.Class
			}
		case *ir.SetGlobal:
			sets[e.Global]++
			f.constants[e.Global], _ = e.Value.(*ir.Const)
			if e.Global.Mutable || sets[e.Global] > 1 {
				f.constants[e.Global] = nil
			}
		default:
			follow(callee(e))
		}
		return false
	})
}

// isUnchecked reports whether e is a cast that may leave a value under a type argument that it does not have.
func isUnchecked(e ir.Expr) bool {
	cast, isCast := e.(*ir.Cast)
	return isCast && (cast.Type.Param != nil || len(cast.Type.Args) > 0) &&
		cast.Type.WithNullable(false).String() != cast.Value.Info().Type.WithNullable(false).String()
}

// callee is the function that an expression calls by name, or nil.
func callee(e ir.Expr) *ir.Func {
	switch e := e.(type) {
	case *ir.Call:
		return e.Func
	case *ir.New:
		return e.Constructor
	case *ir.GetGlobal:
		return e.Global.Init
	}
	return nil
}

// search reports whether found holds for any expression in the functions, or in those that it says to follow.
func search(work []*ir.Func, found func(e ir.Expr, follow func(*ir.Func)) bool) bool {
	seen := map[*ir.Func]bool{nil: true}
	follow := func(f *ir.Func) { work = append(work, f) }
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if !seen[f] {
			seen[f] = true
			if contains(&ir.Lambda{Func: f}, func(e ir.Expr) bool { return found(e, follow) }) {
				return true
			}
		}
	}
	return false
}

func contains(root ir.Expr, found func(ir.Expr) bool) bool {
	result := false
	ir.Inspect(root, func(e ir.Expr) bool {
		result = result || found(e)
		return !result
	})
	return result
}

func count(root ir.Expr, counts func(ir.Expr) bool) int {
	total := 0
	ir.Inspect(root, func(e ir.Expr) bool {
		if counts(e) {
			total++
		}
		return true
	})
	return total
}

func reads(v *ir.Var) func(ir.Expr) bool {
	return func(e ir.Expr) bool {
		get, isGet := e.(*ir.Get)
		return isGet && get.Var == v
	}
}

// The sizes, in expressions, up to which functions are expanded without being marked inline.
const (
	tinySize      = 8   // everywhere: no larger than a call
	smallSize     = 24  // where code may run often
	recursiveSize = 40  // once into itself, which halves the calls and frees the base case of them
	handlerSize   = 400 // to bring an operation within reach of its handler
	lambdaSize    = 40  // a lambda that an inline function calls in several places
	// bulky is the size of an expression that should not be copied lightly.
	bulky = 50
)

// size estimates the code that expanding a function makes, counting the functions that would be expanded in it.
func (f *facts) size(fn *ir.Func) int {
	if size, known := f.sizes[fn]; known {
		return size
	}
	f.sizes[fn] = bulky
	size := 0
	ir.Inspect(fn.Body, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Get, *ir.Const, *ir.Block, *ir.Return:
		case *ir.Lambda, *ir.LocalFunc, *ir.Handle, *ir.Mask, *ir.Try, *ir.Loop, *ir.For:
			size += bulky
		default:
			size += 2
			if called := callee(e); called != nil && called != fn && called.Body != nil && called.Kind != ir.LambdaFunc {
				if inner := f.size(called); inner <= smallSize || called.Inline {
					size += max(inner-2, 0)
				}
			}
		}
		return size <= handlerSize
	})
	f.sizes[fn] = size
	return size
}

// needsExactTypes reports whether a generic function does something that depends on what its type arguments are.
func (f *facts) needsExactTypes(fn *ir.Func) bool {
	exact, known := f.exactness[fn]
	if !known {
		exact = search(f.withOverriders(fn), func(e ir.Expr, follow func(*ir.Func)) bool {
			types := e.Info().Type
			switch e := e.(type) {
			case *ir.Perform:
				return isGeneric(e.Effect) || e.Effect.Class.Host && slices.ContainsFunc(e.TypeArgs, isGeneric)
			case *ir.Handle:
				return isGeneric(e.Effect)
			case *ir.Mask:
				return isGeneric(e.Effect)
			case *ir.Call:
				types = &ir.Type{Args: e.TypeArgs}
			case *ir.New:
				if isGeneric(types) {
					for _, method := range dispatchedMethods(types.Class) {
						follow(method)
					}
				}
			}
			if called := callee(e); called != nil && isGeneric(types) {
				for _, method := range f.withOverriders(called) {
					follow(method)
				}
			}
			return false
		}) || slices.ContainsFunc(fn.TypeParams, func(p *ir.TypeParam) bool { return p.Reified })
		f.exactness[fn] = exact
	}
	return exact
}

// dispatchedMethods returns the methods of a script's class that may be called without knowing the class.
func dispatchedMethods(class *ir.Class) (methods []*ir.Func) {
	for _, ancestor := range (&ir.Type{Class: class}).Ancestors() {
		for _, method := range ancestor.Methods {
			if !ancestor.Library && method.Dispatched() {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// remembersTypes reports whether the instances of a class must know their type arguments.
func (f *facts) remembersTypes(class *ir.Class) bool {
	return slices.ContainsFunc(dispatchedMethods(class), func(method *ir.Func) bool {
		return len(method.Owner.TypeParams) > 0 && f.needsExactTypes(method)
	})
}

func (f *facts) withOverriders(fn *ir.Func) []*ir.Func {
	all := []*ir.Func{fn}
	for _, overrider := range f.overriders[fn] {
		all = append(all, f.withOverriders(overrider)...)
	}
	return all
}

func isGeneric(t *ir.Type) bool {
	return t != nil && (t.Param != nil || slices.ContainsFunc(t.Args, isGeneric))
}

type performQuery struct {
	fn *ir.Func
	// effect is nil to ask about any effect.
	effect *ir.Class
}

// mayPerform reports whether calling a function may look for a handler of the effect. It errs towards yes.
func (f *facts) mayPerform(fn *ir.Func, effect *ir.Class) bool {
	query := performQuery{fn, effect}
	if _, known := f.performs[query]; !known {
		f.performs[query] = f.mayPerformBesides(fn, effect, nil)
	}
	return f.performs[query]
}

func (f *facts) mayPerformBesides(fn *ir.Func, effect *ir.Class, ignored map[ir.Expr]bool) bool {
	// Calling one of these runs only code that the search sees anyway.
	harmless := map[*ir.Var]bool{}
	return search(f.withOverriders(fn), func(e ir.Expr, follow func(*ir.Func)) bool {
		switch e := e.(type) {
		case *ir.Perform:
			return !ignored[e] && (effect == nil || e.Effect.Class == effect)
		case *ir.Mask:
			return effect == nil || e.Effect.Class == effect
		case *ir.Abandon:
			return true
		case *ir.Invoke:
			return !harmless[varOf(e.Callee)]
		case *ir.Handle:
			for _, clause := range e.Clauses {
				harmless[clause.Resume] = true
			}
		case *ir.Call:
			if e.Func.Inline && !passesOnlyKnownFunctions(e, harmless) {
				return true
			}
		}
		if called := callee(e); called != nil && called.Kind != ir.LambdaFunc {
			for _, method := range f.withOverriders(called) {
				follow(method)
			}
		} else if called != nil {
			// A local function declared further out may call the function values around it.
			follow(called)
		}
		return false
	})
}

// passesOnlyKnownFunctions reports whether each function argument of an inline call is written out, or is harmless
// itself. If so, it marks the parameters that take them as harmless.
func passesOnlyKnownFunctions(call *ir.Call, harmless map[*ir.Var]bool) bool {
	for i, param := range call.Func.Params {
		if !param.Type.IsFunction() {
			continue
		}
		if _, written := call.Args[i].(*ir.Lambda); !written && call.Args[i] != nil && !harmless[varOf(call.Args[i])] {
			return false
		}
		harmless[param] = true
	}
	return true
}

// varOf is the variable that e reads, through smart casts, or nil.
func varOf(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Get:
		return e.Var
	case *ir.Cast:
		if !e.Checked {
			return varOf(e.Value)
		}
	}
	return nil
}
