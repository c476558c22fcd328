// Package godata relates Go values to the data that scripts see: it describes Go types as boundary types, and
// converts values to and from their JSON. It follows encoding/json, except that an untagged field is named in
// lowerCamel and that a nil slice or map is empty rather than null.
package godata

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// field is a struct field that scripts see.
type field struct {
	reflect.StructField
	name     string
	optional bool
	quoted   bool // tagged ",string"
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf flattens embedded structs, whose fields give way to less deeply embedded ones of the same name.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	all := collectFields(t, nil, map[reflect.Type]bool{})
	fields := slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(other field) bool { return other.name == f.name && len(other.Index) < len(f.Index) })
	})
	fieldCache.Store(t, fields)
	return fields
}

func collectFields(t reflect.Type, index []int, open map[reflect.Type]bool) (fields []field) {
	open[t] = true
	defer delete(open, t)
	for i := range t.NumField() {
		f := field{StructField: t.Field(i)}
		f.Index = append(slices.Clip(index), i)
		tag := strings.Split(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case f.Tag.Get("json") == "-":
		case f.Anonymous && tag[0] == "" && inner.Kind() == reflect.Struct:
			if !open[inner] {
				fields = append(fields, collectFields(inner, f.Index, open)...)
			}
		case f.IsExported():
			if f.name = tag[0]; f.name == "" {
				f.name = lowerCamel(f.Name)
			}
			f.optional = slices.Contains(tag[1:], "omitempty") || slices.Contains(tag[1:], "omitzero")
			f.quoted = slices.Contains(tag[1:], "string") && scalarKind(inner) != ""
			fields = append(fields, f)
		}
	}
	return fields
}

// lowerCamel lowers a name's first word: ID gives id, IDs ids, and URLPath urlPath.
func lowerCamel(name string) string {
	letters := []rune(name)
	capitals := 0
	for capitals < len(letters) && unicode.IsUpper(letters[capitals]) {
		capitals++
	}
	if rest := letters[capitals:]; capitals > 1 && len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s" {
		capitals--
	}
	return strings.ToLower(string(letters[:capitals])) + string(letters[capitals:])
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func marshalsItself(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !marshalsItself(t.Elem())
}
