package guest

import (
	"slices"
	"strconv"
)

// schemaWriter writes the JSON Schema of a shape. Records go under $defs, so that they may recur.
type schemaWriter struct {
	encoder
	// defined holds the shapes that are referred to, in the order of their numbers.
	defined []int
}

// SchemaOf is the JSON Schema of what a shape decodes.
func SchemaOf(shape int64) *JSON {
	var w schemaWriter
	w.out.write("{")
	w.keywords(&shapes[shape])
	for i := 0; i < len(w.defined); i++ {
		w.separate(i, `,"$defs":{`)
		w.quote(w.nameOf(i))
		w.out.write(":{")
		w.keywords(&shapes[w.defined[i]])
		w.out.write("}")
	}
	if len(w.defined) > 0 {
		w.out.write("}")
	}
	w.out.write("}")
	return parseBytes(w.out.bytes)
}

func (w *schemaWriter) separate(i int, opening string) {
	if i > 0 {
		opening = ","
	}
	w.out.write(opening)
}

// nameOf is a name that needs no escaping in a reference.
func (w *schemaWriter) nameOf(i int) string { return "type" + strconv.Itoa(i+1) }

func (w *schemaWriter) schema(shape int) {
	s := &shapes[shape]
	w.out.write("{")
	if s.Kind == ShapeRecord || s.Kind == ShapeSealed {
		Pay(int64(len(w.defined)))
		i := slices.Index(w.defined, shape)
		if i < 0 {
			i, w.defined = len(w.defined), append(w.defined, shape)
		}
		w.out.write(`"$ref":"#/$defs/` + w.nameOf(i) + `"`)
	} else {
		w.keywords(s)
	}
	w.out.write("}")
}

func (w *schemaWriter) keywords(s *Shape) {
	Pay(stringCost)
	if s.Nullable {
		present := *s
		present.Nullable = false
		w.out.write(`"anyOf":[{`)
		w.keywords(&present)
		w.out.write(`},{"type":"null"}]`)
		return
	}
	switch s.Kind {
	case ShapeList, ShapeArray, ShapeSet:
		w.out.write(`"type":"array","items":`)
		w.schema(s.Elem)
	case ShapeMap:
		w.out.write(`"type":"object","additionalProperties":`)
		w.schema(s.Elem)
	case ShapeRecord:
		w.record(s, "")
	case ShapeEnum:
		w.out.write(`"type":"string","enum":[`)
		for i, entry := range s.Fields {
			w.separate(i, "")
			w.quote(entry.Name)
		}
		w.out.write("]")
	case ShapeSealed:
		w.out.write(`"anyOf":[`)
		for i, variant := range s.Fields {
			w.separate(i, "")
			w.out.write("{")
			w.record(&shapes[variant.Shape], variant.Name)
			w.out.write("}")
		}
		w.out.write("]")
	default:
		w.out.write(scalarSchemas[s.Kind])
	}
}

var scalarSchemas = [...]string{
	ShapeBoolean: `"type":"boolean"`,
	ShapeInt:     `"type":"integer"`,
	ShapeDouble:  `"type":"number"`,
	ShapeChar:    `"type":"string","minLength":1,"maxLength":1`,
	ShapeString:  `"type":"string"`,
	ShapeBytes:   `"type":"string","contentEncoding":"base64"`,
	ShapeHandle:  `"type":"string"`,
}

// record writes a record, which is a variant of a sealed type if it has a tag.
func (w *schemaWriter) record(s *Shape, tag string) {
	var required []string
	w.out.write(`"type":"object","title":`)
	w.quote(s.Name)
	w.out.write(`,"properties":{`)
	if tag != "" {
		required = append(required, variantKey)
		w.out.write(`"` + variantKey + `":{"type":"string","enum":[`)
		w.quote(tag)
		w.out.write("]}")
	}
	for i, field := range s.Fields {
		w.separate(i+len(tag), "")
		w.quote(field.Name)
		w.out.write(":")
		w.schema(field.Shape)
		if !field.Optional {
			required = append(required, field.Name)
		}
	}
	w.out.write(`},"required":[`)
	for i, name := range required {
		w.separate(i, "")
		w.quote(name)
	}
	w.out.write(`],"additionalProperties":false`)
}
