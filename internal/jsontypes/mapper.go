// Package jsontypes turns JSON Schemas into the types of a host effect, and validates arguments against the schemas.
//
// The types allow a little more than the schemas do, and whatever has no exact type is Json. So every schema has a
// type, and the compiler catches what it can; bounds, patterns and unions are left to the Validator.
package jsontypes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
)

// maxNesting is the depth of lists and classes below which all is Json.
const maxNesting = 40

// Mapper maps the schemas of one effect. Schemas that define a type alike share its class.
type Mapper struct {
	types []effects.Definition
	taken map[string]bool
	// classes finds the class of a referenced schema, by its identity.
	classes map[string]*class
}

// class holds the names under which a referenced schema is known.
type class struct {
	result, argument string
	// nullMatters is set if a property may be either absent or null, which only an argument's class tells apart.
	nullMatters bool
}

// NewMapper starts on the schemas of an effect.
func NewMapper(effect string) *Mapper {
	m := &Mapper{taken: map[string]bool{effect: true}, classes: map[string]*class{}}
	for name := range strings.FieldsSeq(reservedNames) {
		m.taken[name] = true
	}
	return m
}

// Types holds the classes that the mapped types mention.
func (m *Mapper) Types() []effects.Definition { return m.types }

// Result maps the schema of an operation's result. Results come before parameters, so that a class that is both
// has the types that are easier to read.
func (m *Mapper) Result(operation, schema string) effects.Type {
	if schema == "" {
		return effects.Type{Kind: effects.JSON}
	}
	d := m.open(operation+" result", schema, false)
	s := flatten(d.root, d.root)
	if s.ref == "" && slices.Contains(References(d.root), "#") {
		s.ref = "#"
	}
	return d.typeOf(s, className(d.title), 0)
}

// Params maps the schema of an operation's arguments. It fails if no script could give one that is required.
func (m *Mapper) Params(operation, schema string) ([]effects.Field, error) {
	d := m.open(operation, schema, true)
	s := flatten(d.root, d.root)
	s.addAlternatives(s.alternatives)
	if i := slices.IndexFunc(s.required, func(name string) bool { return !isFieldName(name) }); i >= 0 {
		return nil, fmt.Errorf("no script can write the name of its parameter %.80q", s.required[i])
	}
	return d.fields(s, className(operation), 0), nil
}

// addAlternatives makes optional parameters of a union's properties. One that has several schemas takes anything.
func (s *shape) addAlternatives(alternatives []shape) {
	for _, alternative := range alternatives {
		for _, added := range alternative.properties {
			i := slices.IndexFunc(s.properties, func(p property) bool { return p.name == added.name })
			if i < 0 {
				s.properties = append(s.properties, added)
			} else if s.properties[i].schema.Raw != added.schema.Raw {
				s.properties[i].schema = gjson.Result{}
			}
		}
		s.addAlternatives(alternative.alternatives)
	}
}

// document is one schema that is being mapped.
type document struct {
	*Mapper
	// title names the class of the schema as a whole.
	title     string
	root      gjson.Result
	arguments bool
	known     map[string]*class
	// room counts down the classes without a name of their own, of which references can make ever more.
	room int
}

func (m *Mapper) open(title, schema string, arguments bool) *document {
	const spareClasses, shortestObject = 200, len(`{"properties":{"a":{}}}`)
	return &document{Mapper: m, title: title, root: gjson.Parse(schema), arguments: arguments, room: spareClasses + len(schema)/shortestObject}
}

var scalars = map[string]effects.Kind{
	"string": effects.String, "integer": effects.Int, "number": effects.Double, "boolean": effects.Boolean,
}

func (d *document) typeOf(s shape, name string, depth int) effects.Type {
	t := effects.Type{Kind: scalars[s.kind], Nullable: s.nullable}
	switch {
	case t.Kind == effects.String:
		t.Values = s.values
	case t.Kind != "":
		t.Mixed = t.Kind == effects.Double && d.arguments
	case s.kind == "array" && depth < maxNesting:
		t.Kind, t.Elem = effects.List, new(d.typeOf(flatten(d.root, s.items), name+"Item", depth+1))
	case s.kind == "object" && depth < maxNesting && !s.varies() && (s.ref != "" || d.room > 0) &&
		slices.ContainsFunc(s.properties, func(p property) bool { return isFieldName(p.name) }):
		t.Kind, t.Name = effects.Record, d.record(s, name, depth)
	default:
		t = effects.Type{Kind: effects.JSON}
	}
	return t
}

// record defines the class of an object, unless a reference has done so.
func (d *document) record(s shape, name string, depth int) string {
	if s.ref == "" {
		d.room--
		name = d.claim(name)
		d.define(name, s, depth)
		return name
	}
	c := d.classOf(s.ref)
	own := &c.result
	if d.arguments && (c.result == "" || c.nullMatters) {
		own = &c.argument
	}
	if *own == "" {
		steps := append([]string{d.title}, Steps(s.ref)...)
		if name = className(steps[len(steps)-1]); c.result != "" {
			name += "Input"
		}
		*own = d.claim(name) // before the fields, which may lead back here
		s.doc = Lookup(d.root, s.ref).Get("description").Str
		c.nullMatters = slices.ContainsFunc(d.define(*own, s, 0), func(f effects.Field) bool {
			return f.Optional && f.Type.Nullable
		}) || c.nullMatters
	}
	return *own
}

func (d *document) define(name string, s shape, depth int) []effects.Field {
	definition := effects.Definition{Name: name, Kind: effects.Record, Fields: d.fields(s, name, depth+1)}
	if s.ref != "" {
		definition.Doc = s.doc
	}
	d.types = append(d.types, definition)
	return definition.Fields
}

func (d *document) classOf(ref string) *class {
	if d.known[ref] != nil {
		return d.known[ref]
	}
	var identity strings.Builder
	for _, reached := range Reach(d.root, ref) {
		identity.WriteString(reached + Lookup(d.root, reached).Raw)
	}
	if d.known == nil {
		d.known = map[string]*class{}
	}
	d.known[ref] = cmp.Or(d.classes[identity.String()], &class{})
	d.classes[identity.String()] = d.known[ref]
	return d.known[ref]
}

// fields lists the required properties first, so that they can be given by position.
func (d *document) fields(s shape, owner string, depth int) []effects.Field {
	for _, name := range s.required {
		s.addProperty(property{name: name})
	}
	required := make([]effects.Field, 0, len(s.properties))
	var optional []effects.Field
	for _, p := range s.properties {
		if !isFieldName(p.name) {
			continue
		}
		if field := d.field(p, slices.Contains(s.required, p.name), owner, depth); field.Optional {
			optional = append(optional, field)
		} else {
			required = append(required, field)
		}
	}
	return append(required, optional...)
}

func (d *document) field(p property, required bool, owner string, depth int) effects.Field {
	s := flatten(d.root, p.schema)
	if scalars[s.kind] == "" {
		owner += className(p.name)
	}
	field := effects.Field{Name: p.name, Type: d.typeOf(s, owner, depth), Optional: !required || s.readOnly || s.writeOnly}
	field.Doc = d.explain(s, field)
	if d.arguments && field.Type.Nullable {
		// Only Json can hold Json.Null, and tell it from the null that leaves a field out.
		field.Type = effects.Type{Kind: effects.JSON, Elem: new(field.Type)}
	}
	return field
}

// explain adds to a property's description what its type cannot say.
func (d *document) explain(s shape, field effects.Field) string {
	const longestDefault = 100
	notes := []string{strings.TrimSpace(s.doc)}
	t := field.Type
	if d.arguments && t.Nullable {
		t.Nullable = false
		notes = append(notes, "Takes "+t.String()+", or Json.Null to send null.")
	}
	if t.Kind == effects.List {
		t, s.alternatives = *t.Elem, flatten(d.root, s.items).alternatives
	}
	if t.Values != nil {
		notes = append(notes, "One of "+effects.QuoteAll(t.Values)+".")
	} else if forms := s.sketch(d.root); forms != "" && t.Kind == effects.JSON {
		notes = append(notes, "One of "+forms+".")
	}
	if s.fallback != "" && s.fallback != "null" && len(s.fallback) <= longestDefault {
		notes = append(notes, "Default: "+s.fallback+".")
	}
	return strings.TrimSpace(strings.Join(notes, "\n"))
}

// claim numbers a name that is in use.
func (m *Mapper) claim(wanted string) string {
	name := wanted
	for n := 2; m.taken[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	m.taken[name] = true
	return name
}

// Reach lists the references given and all that they lead to, each once.
func Reach(document gjson.Result, refs ...string) []string {
	var reached []string
	seen := map[string]bool{}
	for i := 0; i < len(refs); i++ {
		if ref := refs[i]; !seen[ref] {
			seen[ref], reached = true, append(reached, ref)
			refs = append(slices.Clip(refs), References(Lookup(document, ref))...)
		}
	}
	return reached
}

// References lists those that a schema holds itself.
func References(schema gjson.Result) (refs []string) {
	if schema.Type != gjson.JSON || !strings.Contains(schema.Raw, `"$ref"`) {
		return nil
	}
	for key, value := range schema.ForEach {
		if key.Str == "$ref" && value.Type == gjson.String {
			refs = append(refs, value.Str)
		} else {
			refs = append(refs, References(value)...)
		}
	}
	return refs
}
