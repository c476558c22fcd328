package godata

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/effc/effc/effects"
)

// Enum is a string type whose values are a fixed set of names.
type Enum interface{ Entries() []string }

// Types describes Go types, and gathers the named types that they mention. The zero Types is ready to use.
type Types struct {
	Definitions []effects.Definition
	names       map[reflect.Type]string
}

// Of describes a Go type. The hint names it if it is an anonymous struct.
func (d *Types) Of(t reflect.Type, hint string) (effects.Type, error) { return d.describe(t, hint, 0) }

func (d *Types) describe(t reflect.Type, hint string, depth int) (effects.Type, error) {
	if depth > effects.MaxDepth {
		return effects.Type{}, fmt.Errorf("the Go type %s contains itself, which only a struct may", t)
	}
	if t.Kind() == reflect.String && implements[Enum](t) {
		return d.enum(t), nil
	}
	if t.Kind() == reflect.Struct && implements[opaque](t) {
		return d.handle(t), nil
	}
	if kind := leafKind(t); kind != "" {
		return effects.Type{Kind: kind}, nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		target, err := d.describe(t.Elem(), hint, depth+1)
		target.Nullable = true
		return target, err
	case reflect.Slice, reflect.Array:
		element, err := d.describe(t.Elem(), hint, depth+1)
		return effects.Type{Kind: effects.List, Elem: &element}, err
	case reflect.Map:
		key, err := d.describe(t.Key(), hint, depth+1)
		if err != nil {
			return key, err
		}
		element, err := d.describe(t.Elem(), hint, depth+1)
		return effects.Type{Kind: effects.Map, Key: &key, Elem: &element}, err
	case reflect.Struct:
		return d.record(t, hint)
	}
	return effects.Type{}, fmt.Errorf("the Go type %s is not data, so it cannot cross to a script", t)
}

func leafKind(t reflect.Type) effects.Kind {
	switch {
	case t == reflect.TypeFor[struct{}]():
		return effects.Unit
	case t == reflect.TypeFor[Generic]():
		return effects.TypeParameter
	case t == reflect.TypeFor[time.Time]():
		return effects.String
	case t.Kind() == reflect.Interface && t.NumMethod() == 0, t == reflect.TypeFor[json.Number](), implements[json.Marshaler](t):
		return effects.JSON
	case implements[encoding.TextMarshaler](t):
		return effects.String
	case isBytes(t):
		return effects.Bytes
	}
	return scalarKind(t)
}

func scalarKind(t reflect.Type) effects.Kind {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return effects.Boolean
	case t.Kind() == reflect.String:
		return effects.String
	case zero.CanInt() || zero.CanUint():
		return effects.Int
	case zero.CanFloat():
		return effects.Double
	}
	return ""
}

func (d *Types) enum(t reflect.Type) effects.Type {
	name, at := d.define(t, effects.Enum, t.Name())
	if at >= 0 {
		d.Definitions[at].Entries = reflect.New(t).Interface().(Enum).Entries()
	}
	return effects.Type{Kind: effects.Enum, Name: name}
}

func (d *Types) handle(t reflect.Type) effects.Type {
	object := reflect.New(t).Interface().(opaque).objectType()
	for object.Kind() == reflect.Pointer && object.Name() == "" {
		object = object.Elem()
	}
	goName := object.Name()
	if object.PkgPath() == "" {
		goName += " Handle"
	}
	name, _ := d.define(t, effects.Handle, goName)
	return effects.Type{Kind: effects.Handle, Name: name}
}

func (d *Types) record(t reflect.Type, hint string) (effects.Type, error) {
	name, at := d.define(t, effects.Record, cmp.Or(t.Name(), hint))
	if at >= 0 {
		fields, err := d.Fields(t)
		if err != nil {
			return effects.Type{}, err
		}
		d.Definitions[at].Fields = fields
	}
	return effects.Type{Kind: effects.Record, Name: name}, nil
}

// define names a type before its parts are described, so that it may recur. The index of its definition is
// negative if it already had one.
func (d *Types) define(t reflect.Type, kind effects.Kind, goName string) (name string, index int) {
	if name, known := d.names[t]; known {
		return name, -1
	}
	base := typeName(goName)
	name = base
	for n := 2; slices.ContainsFunc(d.Definitions, func(other effects.Definition) bool { return other.Name == name }); n++ {
		name = base + strconv.Itoa(n)
	}
	if d.names == nil {
		d.names = map[reflect.Type]string{}
	}
	d.names[t] = name
	d.Definitions = append(d.Definitions, effects.Definition{Name: name, Kind: kind})
	return name, len(d.Definitions) - 1
}

// typeName turns a Go name, such as page[example.com/crm.customer], into one like PageCustomer.
func typeName(goName string) string {
	var name strings.Builder
	for _, word := range strings.FieldsFunc(goName, func(r rune) bool { return strings.ContainsRune("[]*, ", r) }) {
		word, _, _ = strings.Cut(word[strings.LastIndex(word, ".")+1:], "·") // a local type's number
		if letters := []rune(word); len(letters) > 0 {
			name.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
		}
	}
	return name.String()
}

// Fields describes the fields of a struct.
func (d *Types) Fields(t reflect.Type) ([]effects.Field, error) {
	var fields []effects.Field
	for _, f := range fieldsOf(t) {
		// Decode relies on encoding/json, which matches names whatever their case.
		if slices.ContainsFunc(fields, func(other effects.Field) bool { return strings.EqualFold(other.Name, f.name) }) {
			return nil, fmt.Errorf("field %s: another field of %s has the name %q, or differs from it only in case", f.Name, t, f.name)
		}
		described, err := d.Of(f.Type, f.Name)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		if f.quoted {
			described = effects.Type{Kind: effects.String, Nullable: described.Nullable}
		}
		fields = append(fields, effects.Field{
			Name: f.name, Type: described, Doc: f.Tag.Get("doc"), Optional: f.optional, Default: f.constantDefault(),
		})
	}
	return fields, nil
}

// constantDefault is the zero value of an optional field, if a declaration can show it.
func (f field) constantDefault() json.RawMessage {
	if !f.optional || f.quoted || marshalsItself(f.Type) || implements[Enum](f.Type) {
		return nil
	}
	switch kind := leafKind(f.Type); {
	case kind == effects.Boolean:
		return json.RawMessage("false")
	case kind == effects.Int || kind == effects.Double:
		return json.RawMessage("0")
	case kind == effects.String:
		return json.RawMessage(`""`)
	case kind == "" && f.Type.Kind() == reflect.Slice:
		return json.RawMessage("[]")
	case kind == "" && f.Type.Kind() == reflect.Map:
		return json.RawMessage("{}")
	}
	return nil
}
