package effects

import (
	"fmt"
	"slices"
	"strings"
)

// Console declares the built-in effect behind print and println.
func Console() Signature {
	effect, write := SplitName(ConsoleWrite)
	return Signature{Name: effect, Doc: "The script's output. print and println perform it.", Operations: []Operation{
		{Name: write, Params: []Field{{Name: "text", Type: Type{Kind: String}}}, Result: Type{Kind: Unit}},
	}}
}

// Operation finds an operation by its own name.
func (s Signature) Operation(name string) (Operation, bool) {
	for _, operation := range s.Operations {
		if operation.Name == name {
			return operation, true
		}
	}
	return Operation{}, false
}

// SchemaField is the parameter that makes an operation generic.
func SchemaField() Field { return Field{Name: SchemaParam, Type: Type{Kind: JSON}} }

// Generic reports whether the operation has a type parameter.
func (o Operation) Generic() bool {
	return len(o.Params) > 0 && o.Params[len(o.Params)-1].Name == SchemaParam
}

// WrittenParams are the parameters that a script gives.
func (o Operation) WrittenParams() []Field {
	if o.Generic() {
		return o.Params[:len(o.Params)-1]
	}
	return o.Params
}

// Filter keeps the operations that keep accepts, and only the named types that they mention or that are listed.
func (s Signature) Filter(keep func(Operation) bool, types ...string) Signature {
	kept := Signature{Name: s.Name, Doc: s.Doc, Stateful: s.Stateful, Imported: s.Imported}
	reach := reachable{schema: NewSchema(s.Types), names: nameSet{}}
	for _, name := range types {
		reach.visit(&Type{Name: name})
	}
	for _, operation := range s.Operations {
		if keep(operation) {
			kept.Operations = append(kept.Operations, operation)
			reach.fields(operation.Params)
			reach.visit(&operation.Result)
		}
	}
	for _, definition := range s.Types {
		if reach.names[definition.Name] {
			kept.Types = append(kept.Types, definition)
		}
	}
	return kept
}

type reachable struct {
	schema *Schema
	names  nameSet
}

func (r reachable) fields(fields []Field) {
	for i := range fields {
		r.visit(&fields[i].Type)
	}
}

func (r reachable) visit(t *Type) {
	if t == nil {
		return
	}
	r.visit(t.Key)
	r.visit(t.Elem)
	if definition := r.schema.definitions[t.Name]; definition != nil && !r.names[t.Name] {
		r.names[t.Name] = true
		r.fields(definition.Fields)
		for _, variant := range definition.Variants {
			r.visit(&Type{Kind: Record, Name: variant})
		}
	}
}

// Provides reports whether s declares each operation of want just as want does; if not, the error says what
// differs. Documentation, ReadOnly and further operations do not count.
func (s Signature) Provides(want Signature) error {
	offered := NewSchema(s.Types)
	for _, wanted := range want.Operations {
		name := Qualify(want.Name, wanted.Name)
		operation, found := s.Operation(wanted.Name)
		if !found || s.Name != want.Name {
			return fmt.Errorf("%s is not provided", name)
		}
		if was, now := wanted.outline(), operation.outline(); was != now {
			return fmt.Errorf("%s was %s and is now %s", name, was, now)
		}
	}
	for _, wanted := range want.Filter(func(Operation) bool { return true }).Types {
		definition := offered.definitions[wanted.Name]
		if definition == nil {
			return fmt.Errorf("the type %s of %s is not provided", wanted.Name, want.Name)
		}
		if was, now := wanted.outline(), definition.outline(); was != now {
			return fmt.Errorf("the type %s of %s was %s and is now %s", wanted.Name, want.Name, was, now)
		}
	}
	return nil
}

func (o Operation) outline() string { return outlineFields(o.Params) + ": " + o.Result.String() }

func (d Definition) outline() string {
	if d.Kind == Record {
		return outlineFields(d.Fields)
	}
	return fmt.Sprintf("%s %q", d.Kind, slices.Concat(d.Entries, d.Variants))
}

func outlineFields(fields []Field) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = field.String()
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
