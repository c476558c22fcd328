package ir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
)

// Type is an immutable type. Exactly one of Class and Param is set.
//
// A function type has a Class of kind FunctionClass, one for each arity, and its Args are the parameters (the
// receiver first, if Receiver is set) and then the result. The type of a named handler has a Class of kind
// EffectClass. A star projection is written as the parameter's bound.
type Type struct {
	Class    *Class
	Param    *TypeParam
	Args     []*Type
	Nullable bool
	Receiver bool
	// Platform marks a nullable type that Java would give. It may be used as if it were not nullable, after a check.
	Platform bool
	// Also holds further supertypes that an inferred type's values all have. Only the checker looks at them.
	Also []*Type
	// Uses is the row written on a function type, or nil if it is left to inference.
	Uses *Row
	// Projections holds the in, out or star written on each of Args, or is nil. A star is Covariant.
	Projections []Variance

	// twin is the other form, nullable or not, of a placeholder.
	twin *Type
}

// Placeholder returns a type that stands for one not yet inferred. Until then it looks like the parameter.
func Placeholder(param *TypeParam) *Type {
	plain, nullable := &Type{Param: param}, &Type{Param: param, Nullable: true}
	plain.twin, nullable.twin = nullable, plain
	return plain
}

// Become turns a placeholder into its solution, in every type and node that holds it.
func (t *Type) Become(solution *Type) {
	*t.twin = *solution.WithNullable(true)
	*t = *solution
}

// Variance says how a class's subtyping follows one of its type arguments.
type Variance uint8

// The variances.
const (
	Invariant Variance = iota
	Covariant
	Contravariant
)

// TypeParam is a type parameter of a class, an effect or a function.
type TypeParam struct {
	Name     string
	Bounds   []*Type // none means Any?
	Variance Variance
	Reified  bool
}

// RowParam is a row variable, declared as <effect E>. It takes no place among type arguments.
type RowParam struct{ Name string }

// Row is a row as written after uses or in without, with aliases expanded. `uses none` has no items.
type Row struct {
	Span  diag.Span
	Items []RowItem
}

// RowItem is an effect, one of its operations, or a row variable.
type RowItem struct {
	// Effect is an effect instance. In without, a parameterised effect may lack Args, and means every instance.
	Effect *Type
	Op     *Func // nil means all of the effect's operations
	Param  *RowParam
}

// Substitution maps type parameters to their arguments.
type Substitution map[*TypeParam]*Type

// Bind pairs parameters with arguments.
func Bind(params []*TypeParam, args []*Type) Substitution {
	s := make(Substitution, len(params))
	for i, p := range params {
		s[p] = args[i]
	}
	return s
}

// Apply replaces the parameters in t. It returns t itself if nothing changes.
func (s Substitution) Apply(t *Type) *Type {
	if t.Param != nil {
		arg, bound := s[t.Param]
		if !bound {
			return t
		}
		return arg.WithNullable(arg.Nullable || t.Nullable)
	}
	result := t
	for i, arg := range t.Args {
		if applied := s.Apply(arg); applied != arg {
			if result == t {
				changed := *t
				changed.Args = append([]*Type(nil), t.Args...)
				result = &changed
			}
			result.Args[i] = applied
		}
	}
	if t.Uses != nil {
		changed := *result
		changed.Uses = s.applyRow(t.Uses)
		return &changed
	}
	return result
}

func (s Substitution) applyRow(row *Row) *Row {
	applied := &Row{Span: row.Span, Items: append([]RowItem(nil), row.Items...)}
	for i, item := range applied.Items {
		if item.Effect != nil {
			applied.Items[i].Effect = s.Apply(item.Effect)
		}
	}
	return applied
}

// WithNullable returns t with or without its question mark.
func (t *Type) WithNullable(nullable bool) *Type {
	if t.Nullable == nullable {
		return t
	}
	if t.twin != nil {
		return t.twin
	}
	changed := *t
	changed.Nullable, changed.Platform = nullable, false
	return &changed
}

// IsFunction reports whether t is a function type.
func (t *Type) IsFunction() bool { return t.Class != nil && t.Class.Kind == FunctionClass }

// Result is the result of a function type.
func (t *Type) Result() *Type { return t.Args[len(t.Args)-1] }

// As returns the supertype of t that has the given class, or nil if there is none.
func (t *Type) As(class *Class) *Type { return (&ascent{goal: class}).from(t) }

// ascent is a search among supertypes. It remembers the forks that led nowhere, so that diamonds do not multiply.
type ascent struct {
	goal  *Class
	forks []*Class
}

func (a *ascent) from(t *Type) *Type {
	switch {
	case t.Param != nil:
		return a.fromFirst(t.Param.Bounds)
	case t.Class == a.goal:
		return t
	case slices.Contains(a.forks, t.Class):
		return nil
	}
	if super := a.fromFirst(t.Class.Supers); super != nil {
		return Bind(t.Class.TypeParams, t.Args).Apply(super)
	}
	if len(t.Class.Supers) > 1 && !t.Class.Library {
		a.forks = append(a.forks, t.Class)
	}
	return nil
}

func (a *ascent) fromFirst(types []*Type) *Type {
	for _, t := range types {
		if super := a.from(t); super != nil {
			return super
		}
	}
	return nil
}

// String writes the type as a script would.
func (t *Type) String() string {
	var text string
	switch {
	case t.Param != nil:
		text = t.Param.Name
	case t.IsFunction():
		params := t.Args[:len(t.Args)-1]
		if t.Receiver {
			text, params = params[0].String()+".", params[1:]
		}
		text += "(" + join(params) + ") -> " + t.Result().String() + t.Uses.suffix()
		if t.Nullable {
			text = "(" + text + ")"
		}
	case len(t.Args) > 0:
		text = t.Class.Name + "<" + t.arguments() + ">"
	default:
		text = t.Class.Name
	}
	if t.Nullable {
		text += "?"
	}
	return text
}

// suffix writes a row that may be nil as it follows a function type.
func (r *Row) suffix() string {
	if r == nil {
		return ""
	}
	var items []string
	for _, item := range r.Items {
		switch {
		case item.Param != nil:
			items = append(items, item.Param.Name)
		case item.Op != nil:
			items = append(items, item.Effect.String()+"."+item.Op.Name)
		default:
			items = append(items, item.Effect.String())
		}
	}
	return " uses " + cmp.Or(strings.Join(items, ", "), "none")
}

func (t *Type) arguments() string {
	texts := make([]string, len(t.Args))
	for i, arg := range t.Args {
		if texts[i] = arg.String(); t.Projections != nil {
			texts[i] = [...]string{"", "out ", "in "}[t.Projections[i]] + texts[i]
		}
		if texts[i] == "out Any?" {
			texts[i] = "*"
		}
	}
	return strings.Join(texts, ", ")
}

func join(types []*Type) string {
	text := ""
	for i, t := range types {
		if i > 0 {
			text += ", "
		}
		text += t.String()
	}
	return text
}
