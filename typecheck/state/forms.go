package state

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/effc/effc/typecheck/ir"
)

// maxKey stops a generic class that contains ever larger forms of itself, and maxForms one that branches as it does.
const (
	maxKey   = 1000
	maxForms = 10_000
)

// unfit says why a type cannot be stored, and what to write instead.
type unfit struct{ reason, hint string }

func (e *unfit) Error() string { return e.reason }

const (
	codeHint = "store data, such as an enum or a sealed type, and choose the code with `when`; " +
		"a `val` whose initialiser has no effect and reads no state is computed again instead of stored"
	localHint = "keep it in a local variable of the function that uses it"
)

var errHoldsCode = &unfit{
	"it holds a comparator or a default, which is code",
	"only a top-level `val` whose initialiser reads no state can have one; elsewhere, make the elements Comparable, or use getOrElse",
}

func hintFor(global *ir.Global, err error) string {
	if global.Type.Class.IsLibrary("Lazy") {
		return "for a value that is derived from state, write a getter: `val " + global.Name + " get() = …`"
	}
	cause, _ := errors.AsType[*unfit](err)
	return cause.hint
}

func (p *planner) keyOf(t *ir.Type) string {
	var key strings.Builder
	var write func(*ir.Type)
	write = func(t *ir.Type) {
		p.effort.Spend(4)
		fmt.Fprintf(&key, "%p%t<", t.Class, t.Nullable)
		for _, arg := range t.Args {
			if key.Len() <= maxKey {
				write(arg)
			}
		}
		key.WriteByte('>')
	}
	write(t)
	return key.String()
}

func isScalar(class *ir.Class) bool {
	return class.IsLibrary("Unit", "Nothing", "Boolean", "Int", "Double", "Char", "String", "Json")
}

// fieldsOf gives each field of an instance with its type there, a superclass's first.
func fieldsOf(t *ir.Type) iter.Seq2[*ir.Field, *ir.Type] {
	return func(yield func(*ir.Field, *ir.Type) bool) {
		for _, class := range slices.Backward(t.Ancestors()) {
			types := ir.Bind(class.TypeParams, t.As(class).Args)
			for _, field := range class.Fields {
				if !yield(field, types.Apply(field.Type)) {
					return
				}
			}
		}
	}
}

// everyCase reports whether holds is true of each class whose instances have the type.
func (p *planner) everyCase(t *ir.Type, holds func(*ir.Type) bool) bool {
	if !t.Class.Open && t.Class.Kind != ir.InterfaceClass {
		return holds(t.WithNullable(false))
	}
	p.effort.Spend(len(p.program.Classes))
	for _, class := range p.program.Classes {
		if p.Abstract[class] || class.Kind == ir.InterfaceClass || !ir.Inherits(class, t.Class) {
			continue
		}
		if !holds(t.Below(class)) {
			return false
		}
	}
	return true
}

// rootForm forgets the forms that were half made if the type cannot be stored.
func (p *planner) rootForm(t *ir.Type) (*ir.Form, error) {
	p.begun = nil
	form, err := p.form(t)
	if err != nil {
		for _, key := range p.begun {
			delete(p.forms, key)
		}
	}
	return form, err
}

func (p *planner) define(key string, form *ir.Form, fill func(*ir.Form) error) (*ir.Form, error) {
	if known := p.forms[key]; known != nil {
		return known, nil
	}
	if len(key) > maxKey || len(p.forms) > maxForms {
		return nil, &unfit{"`" + form.Type.Class.Name + "` contains ever larger forms of itself", "give its fields the class's own type arguments"}
	}
	p.forms[key], p.begun = form, append(p.begun, key)
	return form, fill(form)
}

func (p *planner) form(t *ir.Type) (*ir.Form, error) {
	if err := p.refuse(t); err != nil {
		return nil, err
	}
	return p.define(p.keyOf(t), &ir.Form{Type: t, Name: t.Class.Name}, func(form *ir.Form) (err error) {
		switch class := t.Class; {
		case isScalar(class):
			form.Kind = ir.ScalarForm
		case class.IsLibrary("BigInteger", "BigDecimal"):
			form.Kind = ir.NumeralForm
		case class.IsLibrary("StringBuilder"):
			form.Kind = ir.BuilderForm
		case nativeOf(class) == "Map":
			if form.Key, err = p.form(t.Args[0]); err == nil {
				form.Kind = ir.MapForm
				form.Elem, err = p.form(t.Args[1])
			}
		case nativeOf(class) != "":
			form.Kind = map[string]ir.FormKind{"List": ir.ListForm, "Set": ir.SetForm}[nativeOf(class)]
			form.Elem, err = p.form(elementOf(t))
		case isAnyCollection(class):
			form.Kind, form.Cases = ir.ChoiceForm, []*ir.Form{{Kind: ir.ListForm, Type: t, Name: class.Name}, {Kind: ir.SetForm, Type: t, Name: class.Name}}
			form.Cases[0].Elem, err = p.form(t.Args[0])
			form.Cases[1].Elem = form.Cases[0].Elem
		default:
			err = p.choice(form)
		}
		return err
	})
}

func nativeOf(class *ir.Class) string {
	if native := class.Annotations["Native"]; len(native) > 0 {
		return native[0]
	}
	return ""
}

func isAnyCollection(class *ir.Class) bool {
	return class.IsLibrary("Iterable", "Collection", "MutableCollection")
}

func elementOf(t *ir.Type) *ir.Type {
	for _, class := range t.Ancestors() {
		if class.IsLibrary("Iterable") {
			return t.As(class).Args[0]
		}
	}
	return t.Args[0]
}

// refuse looks at the class alone, and not at what its instances hold.
func (p *planner) refuse(t *ir.Type) error {
	class, name := t.Class, "`"+t.WithNullable(false).String()+"`"
	switch {
	case class == nil:
		return &unfit{name + " is a type parameter that could be anything", "give the class only type parameters that its supertype fixes"}
	case isScalar(class), isAnyCollection(class), class.IsLibrary("BigInteger", "BigDecimal", "StringBuilder"),
		slices.Contains([]string{"List", "Set", "Map"}, nativeOf(class)):
		return nil
	case isCode(t), p.Functional[class], class.Kind == ir.EffectClass, class.IsLibrary("Lazy", "Sequence", "Regex", "Deferred"):
		return &unfit{name + " is code, not data", codeHint}
	case class.Annotations["Handle"] != nil:
		return &unfit{name + " is a handle, which ends with the call that got it", localHint}
	case class.IsLibrary("Any", "Number", "Enum"), class.Library && class.Kind == ir.InterfaceClass && nativeOf(class) == "":
		return &unfit{name + " does not say what its values are", "use an exact type, a sealed type or Json"}
	case slices.ContainsFunc(t.Ancestors(), func(above *ir.Class) bool { return above.IsLibrary("Throwable") }):
		return &unfit{name + " is an exception", "store its message"}
	case nativeOf(class) != "":
		return &unfit{name + " belongs to the process", localHint}
	}
	return nil
}

func (p *planner) choice(form *ir.Form) (err error) {
	form.Kind = ir.ChoiceForm
	p.everyCase(form.Type, func(t *ir.Type) bool {
		if above := t.Ancestors(); t.Class.Kind != ir.EnumClass && slices.ContainsFunc(above, func(c *ir.Class) bool { return c.Kind == ir.EnumClass }) {
			return true // an entry with a body, which its enum stands for
		}
		var one *ir.Form
		one, err = p.exact(t)
		form.Cases = append(form.Cases, one)
		return err == nil
	})
	return err
}

// exact gives the form of the instances of one class, without those of its subclasses.
func (p *planner) exact(t *ir.Type) (*ir.Form, error) {
	class := t.Class
	if err := p.refuse(t); err != nil {
		return nil, err
	}
	if p.Classes[class] == "" {
		reason := fmt.Sprintf("it may hold the local or anonymous class of line %d", class.Span.Line())
		return nil, &unfit{reason, "declare that class at the top level"}
	}
	return p.define("="+p.keyOf(t), &ir.Form{Kind: ir.InstanceForm, Type: t, Name: p.Classes[class]}, func(form *ir.Form) error {
		switch {
		case class.Kind == ir.EnumClass:
			form.Kind = ir.EnumForm
		case class.Instance != nil && (class.Library || p.constants[class.Instance]):
			form.Shared = true
		default:
			return p.fields(form)
		}
		return nil
	})
}

func (p *planner) fields(form *ir.Form) (err error) {
	for field, t := range fieldsOf(form.Type) {
		p.effort.Spend(len(form.Fields))
		stored := ir.StoredField{Name: field.Name, Field: field}
		if slices.ContainsFunc(form.Fields, func(other ir.StoredField) bool { return other.Name == field.Name }) {
			stored.Name += " of " + cmp.Or(p.Classes[field.Owner], field.Owner.Name)
		}
		value := initialValue(field)
		if value != nil && !field.Owner.Library && p.isClosed(value) && p.isRepeatable(value, t) {
			stored.Default = &ir.Func{Name: field.Name, Span: value.Info().Span, TypeParams: field.Owner.TypeParams, Result: field.Type, Body: value}
		}
		constant := field.Owner.Instance != nil && !field.Mutable && stored.Default != nil &&
			(p.has(t, comparedByValue) || p.has(t, immutable) && !p.has(t, codeless))
		switch {
		case constant:
		case value != nil && holdsCode(value):
			err = errHoldsCode
		default:
			stored.Form, err = p.form(t)
		}
		if cause, ok := errors.AsType[*unfit](err); ok {
			if strings.HasPrefix(cause.reason, "in `") || field.Owner.Library {
				return err
			}
			return &unfit{"in `" + form.Name + "." + field.Name + "`, " + cause.reason, cause.hint}
		}
		form.Fields = append(form.Fields, stored)
	}
	return nil
}

// initialValue is what a field's declaration gives it: its initialiser, or the default of its parameter. It may be nil.
func initialValue(field *ir.Field) ir.Expr {
	primary := field.Owner.Primary
	if primary == nil {
		return nil
	}
	body, _ := primary.Body.(*ir.Block)
	if body == nil {
		return nil
	}
	for _, e := range body.Exprs {
		if set, ok := e.(*ir.SetField); ok && set.Field == field {
			if get, ok := set.Value.(*ir.Get); ok {
				return get.Var.Default
			}
			return set.Value
		}
	}
	return nil
}

// isClosed reports whether an expression means the same outside the function that it is in.
func (p *planner) isClosed(e ir.Expr) bool {
	variables, functions := p.outerNames(e)
	return len(variables) == 0 && !functions && !ir.JumpsOut(e)
}
