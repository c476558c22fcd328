package mcpserver

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

// schema is a JSON Schema.
type schema = map[string]any

// inputSchema describes the object that fills parameters. Named types go under $defs, so that they may recur.
func inputSchema(params []effects.Field, types []effects.Definition) schema {
	w := schemaWriter{types: types, definitions: schema{}}
	root := w.object(params)
	if len(w.definitions) > 0 {
		root["$defs"] = w.definitions
	}
	return root
}

type schemaWriter struct {
	types       []effects.Definition
	definitions schema
}

func (w schemaWriter) object(fields []effects.Field) schema {
	properties, required := schema{}, []string(nil)
	for _, field := range fields {
		property := documented(w.of(field.Type), field.Doc)
		if field.Default != nil {
			property["default"] = field.Default
		} else if !field.Optional && !field.Type.Nullable {
			required = append(required, field.Name)
		}
		properties[field.Name] = property
	}
	object := schema{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		object["required"] = required
	}
	return object
}

func documented(s schema, doc string) schema {
	if doc != "" {
		s["description"] = doc
	}
	return s
}

var scalarSchemas = map[effects.Kind]schema{
	effects.Unit:    {"type": "null"},
	effects.Boolean: {"type": "boolean"},
	effects.Int:     {"type": "integer"},
	effects.Double:  {"type": "number"},
	effects.String:  {"type": "string"},
	effects.Char:    {"type": "string", "minLength": 1, "maxLength": 1},
	effects.Bytes:   {"type": "string", "contentEncoding": "base64"},
	effects.JSON:    {},
}

func (w schemaWriter) of(t effects.Type) schema {
	if t.Nullable {
		t.Nullable = false
		return schema{"anyOf": []schema{w.of(t), {"type": "null"}}}
	}
	if scalar, found := scalarSchemas[t.Kind]; found {
		return maps.Clone(scalar)
	}
	switch {
	case (t.Kind == effects.List || t.Kind == effects.Set) && t.Elem != nil:
		return schema{"type": "array", "items": w.of(*t.Elem)}
	case t.Kind == effects.Map && t.Key != nil && t.Elem != nil:
		return w.dictionary(*t.Key, *t.Elem)
	}
	return w.reference(t.Name, false)
}

func (w schemaWriter) dictionary(key, value effects.Type) schema {
	object := schema{"type": "object"}
	if value.Kind != effects.JSON {
		object["additionalProperties"] = w.of(value)
	}
	if key.Kind == effects.Int {
		object["propertyNames"] = schema{"pattern": "^(0|-?[1-9][0-9]*)$"}
	} else if key.Kind != effects.String {
		object["propertyNames"] = w.of(key)
	}
	return object
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// reference gives a record another definition as a variant, where it has its name as a member too.
func (w schemaWriter) reference(name string, variant bool) schema {
	at := slices.IndexFunc(w.types, func(d effects.Definition) bool { return d.Name == name })
	if at < 0 {
		return schema{"not": schema{}} // no data has such a type
	}
	if variant {
		name += ".variant"
	}
	if _, begun := w.definitions[name]; !begun {
		w.definitions[name] = nil
		w.definitions[name] = documented(w.define(w.types[at], variant), w.types[at].Doc)
	}
	return schema{"$ref": "#/$defs/" + url.PathEscape(pointerEscapes.Replace(name))}
}

func (w schemaWriter) define(d effects.Definition, variant bool) schema {
	switch {
	case d.Kind == effects.Enum:
		return schema{"type": "string", "enum": d.Entries}
	case d.Kind == effects.Sealed:
		variants := make([]schema, len(d.Variants))
		for i, name := range d.Variants {
			variants[i] = w.reference(name, true)
		}
		return schema{"anyOf": variants}
	case variant:
		object := w.object(append([]effects.Field{{Name: effects.VariantKey, Type: textType}}, d.Fields...))
		object["properties"].(schema)[effects.VariantKey] = schema{"const": d.Name}
		return object
	}
	return w.object(d.Fields)
}
