package bindgen

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/effc/effc/effects"
)

func (g *generator) definition(name string, d effects.Definition) {
	switch d.Kind {
	case effects.Enum:
		g.declare(fmt.Sprintf("%s is the enum %s.", name, d.Name), d.Doc)
		g.printf("type %s string\n\n// The entries of %[1]s.\nconst (\n", name)
		for _, entry := range d.Entries {
			g.printf("%s %s = %q\n", g.taken.add(name+exported(entry)), name, entry)
		}
		g.printf(")\n")
	case effects.Handle:
		object := g.taken.add(name + "Object")
		g.declare(fmt.Sprintf("%s is a handle, made by effc.NewHandle[%s].", name, object), d.Doc)
		g.printf("type %s = effc.Handle[%s]\n\n// %[2]s is whatever stands behind a %[1]s.\ntype %[2]s any\n", name, object)
	case effects.Sealed:
		g.declare(fmt.Sprintf("%s is the sealed type %s: exactly one field is set.", name, d.Name), d.Doc)
		g.sealed(name, d.Variants)
	default:
		g.declare(fmt.Sprintf("%s is the data class %s.", name, d.Name), d.Doc)
		g.record(name, d.Fields)
	}
}

func memberNames() names { return names{"MarshalJSON": true, "UnmarshalJSON": true} }

func (g *generator) sealed(name string, variants []string) {
	taken := memberNames()
	g.printf("type %s struct {\n", name)
	for _, variant := range variants {
		g.printf("%s *%s %s\n", taken.add(variant), g.types[variant], g.tag(variant, ""))
	}
	g.printf("}\n\n// MarshalJSON implements json.Marshaler.\n")
	g.printf("func (v %s) MarshalJSON() ([]byte, error) { return bound.EncodeVariant(v) }\n", name)
	g.unmarshaler(name, "return bound.DecodeVariant(data, v)")
}

func (g *generator) record(name string, fields []effects.Field) {
	taken, defaults := memberNames(), map[string]json.RawMessage{}
	g.printf("type %s struct {\n", name)
	for _, field := range fields {
		options := ""
		if field.NullMeansAbsent() {
			field.Type.Nullable, options = true, ",omitempty"
		} else if field.Default != nil && string(field.Default) != "null" {
			defaults[field.Name] = field.Default
		}
		g.comment(field.Doc)
		g.printf("%s %s %s\n", taken.add(field.Name), g.goType(field.Type), g.tag(field.Name, options))
	}
	g.printf("}\n")
	if len(defaults) > 0 {
		g.unmarshaler(name, fmt.Sprintf("type plain %s\nreturn bound.DecodeOver(%s, data, (*plain)(v))", name, g.jsonLiteral(defaults)))
	}
}

func (g *generator) unmarshaler(name, body string) {
	g.printf("\n// UnmarshalJSON implements json.Unmarshaler.\nfunc (v *%s) UnmarshalJSON(data []byte) error {\n%s\n}\n", name, body)
}

// tag refuses the names that encoding/json would silently ignore.
func (g *generator) tag(name, options string) string {
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	}
	if name == "-" || strings.ContainsFunc(name, unfit) {
		g.fault = errors.Join(g.fault, fmt.Errorf("a Go struct cannot have a field whose JSON name is %q; rename it", name))
	}
	return literal("json:" + strconv.Quote(name+options))
}

func (g *generator) goType(t effects.Type) string {
	var text string
	switch t.Kind {
	case effects.JSON:
		g.usesJSON = true
		return "json.RawMessage"
	case effects.TypeParameter:
		return "effc.Generic"
	case effects.List, effects.Set:
		text = "[]" + g.goType(*t.Elem)
	case effects.Map:
		text = "map[" + g.goType(*t.Key) + "]" + g.goType(*t.Elem)
	case effects.Record, effects.Enum, effects.Sealed, effects.Handle:
		text = g.types[t.Name]
	default:
		text = scalars[t.Kind]
	}
	if t.Nullable {
		return "*" + text
	}
	return text
}

var scalars = map[effects.Kind]string{
	effects.Unit: "struct{}", effects.Nothing: "struct{}", effects.Boolean: "bool", effects.Int: "int64",
	effects.Double: "float64", effects.Char: "string", effects.String: "string", effects.Bytes: "[]byte",
}

func (g *generator) jsonLiteral(value any) string {
	text, err := json.Marshal(value)
	g.fault = errors.Join(g.fault, err)
	return literal(string(text))
}

func literal(text string) string {
	if strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
