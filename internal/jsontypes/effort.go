package jsontypes

import (
	"errors"
	"maps"
	"slices"
	"strconv"
)

// Validation runs in the host and cannot be interrupted. A schema that names another twice, or a value that is deep in
// a union which contains itself, makes it exponential. So its steps are counted first.
const (
	baseSteps    = 500_000
	stepsPerByte = 50
)

var errTooCostly = errors.New("it would take too long to check against the schema; nest it less deeply")

// rehearsal applies each part of a modernised schema to each part of a value that validation might, and only counts.
type rehearsal struct {
	root    any
	left    int
	targets map[string]any
}

func affordable(schema, value any, size int) bool {
	r := &rehearsal{root: schema, left: baseSteps + stepsPerByte*size, targets: map[string]any{}}
	r.apply(schema, value)
	return r.left >= 0
}

// apply takes a schema, or a list of them.
func (r *rehearsal) apply(schema, value any) {
	if list, isList := schema.([]any); isList {
		for _, each := range list {
			r.apply(each, value)
		}
	}
	keywords, isObject := schema.(map[string]any)
	if !isObject {
		return
	}
	if r.left--; r.left < 0 {
		return
	}
	for keyword, operand := range keywords {
		named, _ := operand.(map[string]any)
		switch ref, isText := operand.(string); {
		case keyword == "$ref" && isText:
			r.apply(r.target(ref), value)
		case slices.Contains(sameValue, keyword):
			r.apply(operand, value)
		case keyword == "dependentSchemas":
			r.apply(slices.Collect(maps.Values(named)), value)
		default:
			r.enter(keyword, operand, value)
		}
	}
}

// enter applies a keyword to the elements or members of a value.
func (r *rehearsal) enter(keyword string, operand, value any) {
	named, _ := operand.(map[string]any)
	elements, _ := value.([]any)
	members, _ := value.(map[string]any)
	switch keyword {
	case "prefixItems":
		tuple, _ := operand.([]any)
		for i := range min(len(tuple), len(elements)) {
			r.apply(tuple[i], elements[i])
		}
	case "items", "contains", "unevaluatedItems":
		for _, element := range elements {
			r.apply(operand, element)
		}
	case "properties":
		for name, schema := range named {
			if member, present := members[name]; present {
				r.apply(schema, member)
			}
		}
	case "patternProperties":
		r.enter("additionalProperties", slices.Collect(maps.Values(named)), value)
	case "additionalProperties", "unevaluatedProperties":
		for _, member := range members {
			r.apply(operand, member)
		}
	case "propertyNames":
		for name := range members {
			r.apply(operand, name)
		}
	}
}

func (r *rehearsal) target(ref string) any {
	target, known := r.targets[ref]
	if known {
		return target
	}
	target = r.root
	for _, step := range Steps(ref) {
		list, _ := target.([]any)
		named, _ := target.(map[string]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			target = list[i]
		} else {
			target = named[step]
		}
	}
	r.targets[ref] = target
	return target
}
