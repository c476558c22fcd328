package jsontypes

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/effc/effc/internal/numeral"
)

// The library compares a value exactly, but reads a schema's numbers as float64. So constants are put back with all
// their digits, and a value is refused if the rounding of a bound could change the verdict on it.

// constantsKey carries the text of `enum` and `const` through the library's decoder.
const constantsKey = "x-effc-constants"

var errInexact = errors.New("a number has too many digits to be compared exactly with the schema's bounds")

func decode(data []byte) (tree any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// bound is one that the library has rounded.
type bound struct {
	written, rounded *big.Rat
	// beyond is the result of Cmp that the keyword tells apart from the other two.
	beyond int
}

// rounding is where a schema's arithmetic is not exact.
type rounding struct {
	bounds  []bound
	divides bool
}

func (r *rounding) note(schema map[string]any) {
	r.divides = r.divides || schema["multipleOf"] != nil
	for keyword, beyond := range map[string]int{"maximum": 1, "exclusiveMinimum": 1, "minimum": -1, "exclusiveMaximum": -1} {
		number, found := schema[keyword].(json.Number)
		if near, _ := number.Float64(); found && math.Abs(near) >= numeral.Large {
			if written := numeral.Exact(string(number)); written != nil {
				r.bounds = append(r.bounds, bound{written, new(big.Rat).SetFloat64(near), beyond})
			}
		}
	}
	delete(schema, constantsKey)
	if _, single := schema["const"]; single || schema["enum"] != nil {
		text, _ := json.Marshal([]any{schema["const"], schema["enum"]}) // it has just been decoded
		schema[constantsKey] = string(text)
	}
}

func (r *rounding) misjudges(text string) bool {
	value := numeral.Exact(text)
	if value == nil || r.divides && numeral.Rounds(text) {
		return true
	}
	for _, b := range r.bounds {
		if (value.Cmp(b.written) == b.beyond) != (value.Cmp(b.rounded) == b.beyond) {
			return true
		}
	}
	return false
}

// settle gives each number in a tree the form in which the library judges it rightly. A fraction such as 0.1 must be
// rounded just as the schema's 0.1 is.
func (r *rounding) settle(tree any) (_ any, err error) {
	switch tree := tree.(type) {
	case json.Number:
		return r.number(tree)
	case []any:
		for i := 0; i < len(tree) && err == nil; i++ {
			tree[i], err = r.settle(tree[i])
		}
	case map[string]any:
		for key, member := range tree {
			if tree[key], err = r.settle(member); err != nil {
				break
			}
		}
	}
	return tree, err
}

func (r *rounding) number(number json.Number) (any, error) {
	near, _ := number.Float64()
	if math.Abs(near) < numeral.Large && !numeral.Rounds(string(number)) {
		return near, nil
	}
	if r.misjudges(string(number)) {
		return number, errInexact
	}
	return number, nil
}

// restoreConstants visits every schema that a value holds.
func restoreConstants(value reflect.Value) {
	switch held := value.Interface().(type) {
	case []*jsonschema.Schema, map[string]*jsonschema.Schema:
		for _, inner := range value.Seq2() {
			restoreConstants(inner)
		}
	case *jsonschema.Schema:
		if held == nil {
			return
		}
		restoreOwnConstants(held)
		for i := range value.Elem().NumField() {
			if field := value.Elem().Field(i); field.CanInterface() {
				restoreConstants(field)
			}
		}
	}
}

func restoreOwnConstants(schema *jsonschema.Schema) {
	text, _ := schema.Extra[constantsKey].(string)
	tree, err := decode([]byte(text))
	if err == nil {
		tree, err = new(rounding).settle(tree)
	}
	if constants, _ := tree.([]any); err == nil && len(constants) == 2 {
		if schema.Enum, _ = constants[1].([]any); schema.Const != nil {
			schema.Const = &constants[0]
		}
	}
}
