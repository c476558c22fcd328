package jsontypes

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

// Validator checks values against a schema. It is safe for concurrent use.
type Validator struct {
	schema *jsonschema.Resolved
	// tree is the schema as it was modernised.
	tree any
	rounding
}

// NewValidator reads a schema of any draft from 4 on, or of OpenAPI 3.0. It fetches nothing.
func NewValidator(text string) (*Validator, error) {
	tree, err := decode([]byte(text))
	if err != nil {
		return nil, err
	}
	v := &Validator{tree: tree}
	if err := v.modernise(tree, gjson.Parse(text)); err != nil {
		return nil, err
	}
	modern, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(modern, &schema); err != nil {
		return nil, err
	}
	restoreConstants(reflect.ValueOf(&schema))
	v.schema, err = schema.Resolve(nil)
	return v, err
}

// Check says why JSON does not fit.
func (v *Validator) Check(data []byte) error {
	value, err := decode(data)
	if err == nil {
		value, err = v.settle(value)
	}
	if err != nil {
		return err
	}
	if !affordable(v.tree, value, len(data)) {
		return errTooCostly
	}
	if err := v.schema.Validate(value); err != nil {
		return errors.New(reword(err))
	}
	return nil
}

// reword keeps the innermost fault, and names the properties that lead to it.
func reword(err error) string {
	const longest = 300
	var path []string
	previous := ""
	for inner := errors.Unwrap(err); inner != nil; err, inner = inner, errors.Unwrap(inner) {
		place := strings.TrimSuffix(strings.TrimPrefix(err.Error(), "validating "), ": "+inner.Error())
		if name, found := strings.CutPrefix(place, previous+"/properties/"); found {
			path = append(path, Steps("/"+name)...)
		}
		if previous = place; place == "root" {
			previous = ""
		}
	}
	keyword, problem, _ := strings.Cut(err.Error(), ": ")
	switch keyword {
	case "anyOf", "oneOf":
		if !strings.Contains(problem, "both") {
			problem = "it has none of the forms that are allowed"
		}
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		problem = strings.TrimSuffix(strings.Replace(problem, "/1 ", " ", 1), ".000000")
	}
	if runes := []rune(problem); len(runes) > longest {
		problem = string(runes[:longest/2]) + " … " + string(runes[len(runes)-longest/2:])
	}
	words := []string{strings.Join(path, "."), keyword, problem}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ": ")
}

// The keywords whose values hold schemas: by name, or else alone or in a list.
var (
	namedSchemas = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas"}
	sameValue    = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
	innerValues  = []string{
		"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames",
		"unevaluatedItems", "unevaluatedProperties",
	}
)

// modernise rewrites a schema, in place, in the one draft that it is validated by.
func (v *Validator) modernise(tree any, root gjson.Result) error {
	var children []any
	switch tree := tree.(type) {
	case []any:
		children = tree
	case map[string]any:
		if ref, found := tree["$ref"].(string); found && loops(root, Lookup(root, ref), map[string]bool{ref: true}) {
			return fmt.Errorf("the reference %.80q leads to nothing but itself", ref)
		}
		moderniseKeywords(tree)
		splitDependencies(tree)
		for _, keyword := range namedSchemas {
			named, _ := tree[keyword].(map[string]any)
			children = slices.AppendSeq(children, maps.Values(named))
		}
		for _, keyword := range slices.Concat(sameValue, innerValues) {
			children = append(children, tree[keyword])
		}
		admitNull(tree)
		excuseReadOnly(tree, root)
		v.note(tree)
	}
	for _, child := range children {
		if err := v.modernise(child, root); err != nil {
			return err
		}
	}
	return nil
}

// loops reports whether a schema comes back to a reference without entering the value, which would overflow the
// validator's stack. The map holds true for the references on the way here, and false for those that are done.
func loops(root, schema gjson.Result, open map[string]bool) bool {
	for keyword, value := range schema.ForEach {
		var parts []gjson.Result
		switch {
		case keyword.Str == "$dynamicRef", keyword.Str == "$ref" && open[value.Str]:
			return true
		case keyword.Str == "$ref":
			if _, done := open[value.Str]; !done {
				open[value.Str] = true
				open[value.Str] = loops(root, Lookup(root, value.Str), open)
			}
			if open[value.Str] {
				return true
			}
		case keyword.Str == "dependentSchemas", keyword.Str == "dependencies":
			parts = slices.Collect(maps.Values(value.Map()))
		case slices.Contains(sameValue, keyword.Str):
			parts = value.Array()
		}
		if slices.ContainsFunc(parts, func(part gjson.Result) bool { return loops(root, part, open) }) {
			return true
		}
	}
	return false
}

func moderniseKeywords(schema map[string]any) {
	// Without names for schemas, every reference that resolves is a pointer from the root, as loops assumes.
	for _, keyword := range []string{"$schema", "$id", "$anchor", "$dynamicAnchor", "examples"} {
		delete(schema, keyword)
	}
	if _, old := schema["required"].(bool); old {
		delete(schema, "required")
	}
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if exclusive, old := schema[flag].(bool); old {
			if delete(schema, flag); exclusive && schema[bound] != nil {
				schema[flag] = schema[bound]
			}
		}
	}
	if tuple, old := schema["items"].([]any); old {
		schema["prefixItems"], schema["items"] = tuple, true
		if rest := schema["additionalItems"]; rest != nil {
			schema["items"] = rest
		}
	}
	if pattern, found := schema["pattern"].(string); found {
		if _, err := regexp.Compile(pattern); err != nil {
			delete(schema, "pattern") // it looks ahead or back, and is left to the server
		}
	}
}

func splitDependencies(schema map[string]any) {
	dependencies, old := schema["dependencies"].(map[string]any)
	if !old {
		return
	}
	names, schemas := map[string]any{}, map[string]any{}
	for property, needed := range dependencies {
		if _, listed := needed.([]any); listed {
			names[property] = needed
		} else {
			schemas[property] = needed
		}
	}
	schema["dependentRequired"], schema["dependentSchemas"] = names, schemas
	delete(schema, "dependencies")
}

// admitNull spells out OpenAPI 3.0's `nullable`.
func admitNull(schema map[string]any) {
	if schema["nullable"] != true {
		return
	}
	if name, typed := schema["type"].(string); typed {
		schema["type"] = []any{name, "null"}
	}
	if values, listed := schema["enum"].([]any); listed {
		schema["enum"] = append(values, nil)
	}
	others := map[string]any{}
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		if value, found := schema[keyword]; found {
			others[keyword] = value
			delete(schema, keyword)
		}
	}
	if len(others) > 0 {
		schema["anyOf"] = []any{map[string]any{"type": "null"}, others}
	}
}

// excuseReadOnly stops requiring what only the server may set.
func excuseReadOnly(schema map[string]any, root gjson.Result) {
	properties, _ := schema["properties"].(map[string]any)
	if required, listed := schema["required"].([]any); listed {
		schema["required"] = slices.DeleteFunc(required, func(name any) bool {
			text, _ := json.Marshal(properties[fmt.Sprint(name)]) // it has just been decoded
			return flatten(root, gjson.ParseBytes(text)).readOnly
		})
	}
}
