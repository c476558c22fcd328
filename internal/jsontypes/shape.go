package jsontypes

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxSteps bounds the references and combinators that one shape follows, which may be cyclic or exponential.
const maxSteps = 500

// shape is what a schema says of a value's type, once its references and combinators are followed.
type shape struct {
	// kind is one of JSON Schema's types, or empty for anything.
	kind       string
	nullable   bool
	values     []string
	properties []property
	required   []string
	items      gjson.Result
	// ref is the reference that alone gave the shape, and so names it.
	ref                 string
	doc, fallback       string
	readOnly, writeOnly bool
	// alternatives holds the members of a union that has no one type.
	alternatives []shape
}

type property struct {
	name   string
	schema gjson.Result
}

// Lookup follows a reference within a document, such as #/$defs/user. For any other the result does not exist.
func Lookup(document gjson.Result, ref string) gjson.Result {
	if ref != "#" && !strings.HasPrefix(ref, "#/") {
		return gjson.Result{}
	}
	for _, step := range Steps(ref) {
		document = document.Get(gjson.Escape(step))
	}
	return document
}

// Steps are the names that a reference follows from the root of its document.
func Steps(ref string) []string {
	if plain, err := url.PathUnescape(ref); err == nil {
		ref = plain
	}
	steps := strings.Split(ref, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

// flattener reads the shapes of one document.
type flattener struct {
	root  gjson.Result
	steps int
}

func flatten(root, schema gjson.Result) shape { return (&flattener{root: root}).shape(schema) }

func (f *flattener) shape(schema gjson.Result) (s shape) {
	if f.steps++; f.steps > maxSteps || !schema.IsObject() {
		return s
	}
	var parts []shape
	var constants []gjson.Result
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case "$ref":
			part := f.shape(Lookup(f.root, value.Str))
			part.ref = value.Str
			parts = append(parts, part)
		case "allOf":
			parts = append(parts, f.shapes(value)...)
		case "anyOf", "oneOf":
			parts = append(parts, unite(f.shapes(value)))
		case "enum":
			constants = value.Array()
		case "const":
			constants = []gjson.Result{value}
		default:
			s.read(keyword.Str, value)
		}
	}
	s.restrict(constants)
	for _, part := range parts {
		s.intersect(part)
	}
	if s.kind == "" && s.alternatives == nil && s.properties != nil {
		s.kind = "object"
	}
	return s
}

func (f *flattener) shapes(schemas gjson.Result) (all []shape) {
	for _, schema := range schemas.ForEach {
		all = append(all, f.shape(schema))
	}
	return all
}

func (s *shape) read(keyword string, value gjson.Result) {
	switch keyword {
	case "type":
		s.readTypes(value)
	case "nullable":
		s.nullable = s.nullable || value.Bool()
	case "properties":
		for name, schema := range value.ForEach {
			s.addProperty(property{name.Str, schema})
		}
	case "required":
		for _, name := range value.Array() {
			if name.Type == gjson.String {
				s.required = append(s.required, name.Str)
			}
		}
	case "items":
		s.items = value
	case "description":
		s.doc = value.Str
	case "default":
		s.fallback = value.Raw
	case "readOnly":
		s.readOnly = value.Bool()
	case "writeOnly":
		s.writeOnly = value.Bool()
	}
}

func (s *shape) readTypes(names gjson.Result) {
	if !names.IsArray() {
		s.kind = names.Str
		return
	}
	var each []shape
	for _, name := range names.ForEach {
		each = append(each, shape{kind: name.Str})
	}
	united := unite(each)
	s.kind, s.nullable, s.alternatives = united.kind, s.nullable || united.nullable, united.alternatives
}

func (s *shape) addProperty(added property) {
	if !slices.ContainsFunc(s.properties, func(p property) bool { return p.name == added.name }) {
		s.properties = append(s.properties, added)
	}
}

// restrict takes note of an enum, if it is one of strings.
func (s *shape) restrict(constants []gjson.Result) {
	var values []string
	for _, constant := range constants {
		if constant.Type == gjson.String {
			values = append(values, constant.Str)
		} else if constant.Type != gjson.Null {
			return
		}
	}
	if s.values = values; values != nil && s.kind == "" {
		s.kind, s.alternatives, s.nullable = "string", nil, s.nullable || len(values) < len(constants)
	}
}

// intersect adds what another schema demands of the same value. It may err on the side of allowing too much, since
// the validator has the last word.
func (s *shape) intersect(other shape) {
	switch {
	case s.properties == nil && s.required == nil && s.ref == "":
		s.ref = other.ref
	case other.properties != nil || other.required != nil:
		s.ref = ""
	}
	if s.kind == "" || s.kind == "number" && other.kind == "integer" {
		s.kind, s.nullable = other.kind, s.nullable || other.nullable
	}
	for _, added := range other.properties {
		s.addProperty(added)
	}
	s.required, s.alternatives = append(s.required, other.required...), append(s.alternatives, other.alternatives...)
	s.readOnly, s.writeOnly = s.readOnly || other.readOnly, s.writeOnly || other.writeOnly
	if s.values == nil {
		s.values = other.values
	}
	if !s.items.Exists() {
		s.items = other.items
	}
	if s.doc == "" && other.properties == nil { // the description of an object goes to its class
		s.doc = other.doc
	}
}

// unite finds the one type of several alternatives, if they have one.
func unite(alternatives []shape) (s shape) {
	nullable := slices.ContainsFunc(alternatives, func(a shape) bool { return a.nullable || a.kind == "null" })
	alternatives = slices.DeleteFunc(alternatives, func(a shape) bool { return a.kind == "null" })
	all := func(kinds ...string) bool {
		return !slices.ContainsFunc(alternatives, func(a shape) bool { return !slices.Contains(kinds, a.kind) })
	}
	switch {
	case len(alternatives) == 0:
	case len(alternatives) == 1:
		s = alternatives[0]
	case all("string"):
		s.kind, s.values = "string", allValues(alternatives)
	case all("integer"):
		s.kind = "integer"
	case all("integer", "number"):
		s.kind = "number"
	default:
		s.alternatives = alternatives
	}
	s.nullable = nullable
	return s
}

func allValues(alternatives []shape) (values []string) {
	for _, alternative := range alternatives {
		if alternative.values == nil {
			return nil
		}
		values = append(values, alternative.values...)
	}
	return values
}

// varies reports whether the alternatives bring properties of their own, so that no one class could hold them.
func (s *shape) varies() bool {
	return slices.ContainsFunc(s.alternatives, func(a shape) bool { return a.properties != nil || a.varies() })
}

// sketch says in a few words what a union takes, since its type says only Json.
func (s *shape) sketch(root gjson.Result) string {
	const most = 8
	var forms []string
	for _, alternative := range s.alternatives {
		if form := alternative.form(root); form != "" && !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	if len(forms) > most {
		forms = append(forms[:most], "…")
	}
	return strings.Join(forms, " | ")
}

func (s *shape) form(root gjson.Result) string {
	if s.properties == nil {
		if s.alternatives != nil {
			return s.sketch(root)
		}
		return s.kind
	}
	names := make([]string, len(s.properties))
	for i, p := range s.properties {
		if names[i] = p.name; !slices.Contains(s.required, p.name) {
			names[i] += "?"
		}
		if values := flatten(root, p.schema).values; len(values) == 1 {
			names[i] += `: "` + values[0] + `"`
		}
	}
	return "{" + strings.Join(names, ", ") + "}"
}
