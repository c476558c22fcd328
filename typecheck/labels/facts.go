package labels

import (
	"path"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// facts is what can be read off the program's text, found when it is first needed.
type facts struct {
	builtins ir.Builtins
	flows    map[string]flow
	// natives holds the classes whose instances are the runtime's, and scalars those of them that hold no cells.
	natives, scalars []*ir.Class
	// numberedScalars is set if one of those scalars is hashed by its identity.
	numberedScalars bool
	// sources holds the script's own files.
	sources map[*diag.Source]bool
	// handled and masked hold the effects that some handle or mask names.
	handled, masked map[*ir.Class]bool

	lineages  map[*ir.Class][]*ir.Class
	methods   map[methodKey][]*ir.Func
	mergeable map[*ir.Func]bool
	captured  map[*ir.Func]map[*ir.Var]bool
	resumes   map[*ir.Clause]resumeUse
}

// methodKey is a class, or a group of classes, and a method or the name of one.
type methodKey struct{ class, method any }

// immutableNatives names the runtime's classes whose values are as plain as numbers.
var immutableNatives = []string{"String", "BigInteger", "BigDecimal", "RegexProgram"}

// isTimeValue recognises the library's dates, durations and their formats. They never change and hold nothing of the
// script's, so they count as scalars.
func isTimeValue(class *ir.Class) bool {
	return strings.HasPrefix(path.Base(class.Span.File()), "time_") && (class.Kind == ir.PlainClass || class.Kind == ir.EnumClass) &&
		(class.Data || class.Kind == ir.EnumClass || declares(class, "toString")) &&
		!class.Open && len(class.TypeParams) == 0 && !strings.HasSuffix(class.Name, "Exception") &&
		!slices.ContainsFunc(class.Fields, func(f *ir.Field) bool {
			return f.Mutable || f.Type.Class == nil || f.Type.IsFunction() || strings.HasPrefix(f.Type.Class.Name, "Mutable")
		})
}

func declares(class *ir.Class, method string) bool {
	return slices.ContainsFunc(class.Methods, func(m *ir.Func) bool { return m.Name == method })
}

func newFacts(program *ir.Program, sources []*diag.Source) *facts {
	b := program.Builtins
	f := &facts{
		builtins: b, flows: flows(), scalars: []*ir.Class{b.Int, b.Boolean, b.Double, b.Char},
		sources: map[*diag.Source]bool{}, handled: map[*ir.Class]bool{}, masked: map[*ir.Class]bool{},
		lineages: map[*ir.Class][]*ir.Class{}, methods: map[methodKey][]*ir.Func{}, mergeable: map[*ir.Func]bool{},
		captured: map[*ir.Func]map[*ir.Var]bool{}, resumes: map[*ir.Clause]resumeUse{},
	}
	for _, source := range sources {
		f.sources[source] = true
	}
	own := slices.Clone(program.Funcs)
	for _, entry := range program.Entries {
		own = append(own, entry.Setup, entry.Func)
	}
	for _, class := range program.Classes {
		switch {
		case class.Library && (slices.Contains(immutableNatives, class.Name) || isTimeValue(class)):
			f.scalars = append(f.scalars, class)
			f.numberedScalars = f.numberedScalars || isTimeValue(class) && class.Kind != ir.EnumClass && !class.Data && !declares(class, "hashCode")
		case class.Annotations["Native"] != nil:
			f.natives = append(f.natives, class)
		case class.Kind == ir.EffectClass && !class.Host:
			f.handled[class] = true
		case !class.Library:
			own = append(append(own, class.Primary), class.Methods...)
		}
	}
	f.survey(own)
	return f
}

// survey looks through the script's own code, and any of it that only an initialiser, a constructor or a call leads to.
func (f *facts) survey(functions []*ir.Func) {
	seen := map[*ir.Func]bool{nil: true}
	for i := 0; i < len(functions); i++ {
		if seen[functions[i]] || functions[i].Library {
			continue
		}
		seen[functions[i]] = true
		ir.Inspect(&ir.Lambda{Func: functions[i]}, func(e ir.Expr) bool {
			switch e := e.(type) {
			case *ir.Handle:
				f.handled[e.Effect.Class] = true
			case *ir.Mask:
				f.masked[e.Effect.Class] = true
			case *ir.New:
				functions = append(functions, e.Constructor)
			case *ir.GetGlobal:
				functions = append(functions, e.Global.Init)
			case *ir.Call:
				if e.Func.Kind != ir.LambdaFunc {
					functions = append(functions, e.Func)
				}
			}
			return true
		})
	}
}

func (f *facts) isLibrary(fn *ir.Func) bool {
	return fn.Library || fn.Span.IsValid() && !f.sources[fn.Span.Source]
}

func (f *facts) isScalar(t *ir.Type) bool { return slices.Contains(f.scalars, t.Class) }

// lineage lists a class and all of its supertypes.
func (f *facts) lineage(class *ir.Class) []*ir.Class {
	if known, ok := f.lineages[class]; ok {
		return known
	}
	all := []*ir.Class{class}
	for _, super := range class.Supers {
		for _, ancestor := range f.lineage(super.Class) {
			if !slices.Contains(all, ancestor) {
				all = append(all, ancestor)
			}
		}
	}
	f.lineages[class] = all
	return all
}

func (f *facts) descends(class, ancestor *ir.Class) bool {
	return class == ancestor || ancestor == f.builtins.Any || slices.Contains(f.lineage(class), ancestor)
}

// implementations finds the methods that classes have for a virtual one.
func (f *facts) implementations(group any, classes []*ir.Class, method *ir.Func) []*ir.Func {
	key := methodKey{group, method}
	found, known := f.methods[key]
	if known {
		return found
	}
	for _, class := range classes {
		if !f.descends(class, method.Owner) {
			continue
		}
		own := ir.Implementation(class, method)
		if own == nil && intrinsicName(method) != "" {
			own = method
		}
		if own != nil && !slices.Contains(found, own) {
			found = append(found, own)
		}
	}
	f.methods[key] = found
	return found
}

func (f *facts) mostDerived(class *ir.Class, matches func(*ir.Func) bool) []*ir.Func {
	var all []*ir.Func
	for _, ancestor := range f.lineage(class) {
		for _, m := range ancestor.Methods {
			if matches(m) && (m.Body != nil || primitiveName(m) != "") {
				all = append(all, m)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(m *ir.Func) bool {
		return slices.ContainsFunc(all, func(other *ir.Func) bool { return ir.Overrides(other, m) })
	})
}

func (f *facts) methodsOfScalars(method *ir.Func) []*ir.Func {
	return f.implementations("scalars", f.scalars, method)
}

func (f *facts) methodsOf(o *object, method *ir.Func) []*ir.Func {
	switch o.kind {
	case instance:
		return f.implementations(o.class, []*ir.Class{o.class}, method)
	case collection, tree:
		return f.implementations("natives", f.natives, method)
	case fault, hostFault:
		return f.implementations(f.builtins.Throwable, []*ir.Class{f.builtins.Throwable}, method)
	}
	return nil
}

// callbacks finds a class's overrides of a method that the runtime calls.
func (f *facts) callbacks(class *ir.Class, name string) []*ir.Func {
	key := methodKey{class, name}
	found, known := f.methods[key]
	if !known {
		found = f.mostDerived(class, func(m *ir.Func) bool { return m.Name == name && m.Body != nil && len(m.Overrides) > 0 })
		f.methods[key] = found
	}
	return found
}

// canMerge reports whether a recursive call of the function may join one in progress. It may not if a jump could
// leave it, as that has to find its own target.
func (f *facts) canMerge(fn *ir.Func) bool {
	if fn.Kind != ir.LambdaFunc {
		return !fn.Inline
	}
	can, known := f.mergeable[fn]
	if !known {
		can = !ir.JumpsOut(&ir.Lambda{Func: fn})
		f.mergeable[fn] = can
	}
	return can
}

// isCaptured reports whether a function inside fn uses one of its variables.
func (f *facts) isCaptured(fn *ir.Func, v *ir.Var) bool {
	if f.captured[fn] == nil {
		used := map[*ir.Var]bool{}
		ir.Inspect(&ir.Lambda{Func: fn}, func(e ir.Expr) bool {
			if inner := ir.FunctionsOf(e); inner == nil || inner[0] == fn {
				return true
			}
			ir.Inspect(e, func(e ir.Expr) bool {
				switch e := e.(type) {
				case *ir.Get:
					used[e.Var] = true
				case *ir.Set:
					used[e.Var] = true
				}
				return true
			})
			return false
		})
		f.captured[fn] = used
	}
	return f.captured[fn][v]
}

type resumeUse uint8

const (
	resumesFreely resumeUse = iota + 1
	resumesNever
	// resumesLast is for a clause that ends in a resume on every way through it, and has no other.
	resumesLast
)

func (f *facts) useOfResume(clause *ir.Clause) resumeUse {
	if f.resumes[clause] == 0 {
		mentions, returns := 0, false
		ir.Inspect(clause.Func.Body, func(e ir.Expr) bool {
			if isVariable(e, clause.Resume) {
				mentions++
			}
			exit, isReturn := e.(*ir.Return)
			returns = returns || isReturn && exit.From == clause.Func
			return true
		})
		switch last, always := finalResumes(clause.Func.Body, clause.Resume); {
		case mentions == 0:
			f.resumes[clause] = resumesNever
		case always && last == mentions && !returns:
			f.resumes[clause] = resumesLast
		default:
			f.resumes[clause] = resumesFreely
		}
	}
	return f.resumes[clause]
}

func isVariable(e ir.Expr, v *ir.Var) bool {
	get, ok := e.(*ir.Get)
	return ok && get.Var == v
}

func finalResumes(e ir.Expr, resume *ir.Var) (count int, always bool) {
	switch e := e.(type) {
	case *ir.Invoke:
		return 1, isVariable(e.Callee, resume)
	case *ir.Block:
		if e.Label == nil && len(e.Exprs) > 0 {
			return finalResumes(e.Exprs[len(e.Exprs)-1], resume)
		}
	case *ir.If:
		left, leftAlways := finalResumes(e.Then, resume)
		right, rightAlways := finalResumes(e.Else, resume)
		return left + right, leftAlways && rightAlways
	}
	return 0, false
}
