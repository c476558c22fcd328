package contract

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

// Path implements effects.Settings.
func (n node) Path(relative string) string {
	if filepath.IsAbs(relative) {
		return relative
	}
	return filepath.Join(n.origin.dir, relative)
}

// Fault implements effects.Settings.
func (n node) Fault(err error, keys ...string) error {
	place := n
	for _, name := range keys {
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.child(i).Value == name {
				place, n = n.child(i), n.child(i+1)
				break
			}
		}
	}
	return place.errorf("%v", err)
}

// Decode implements effects.Settings. The YAML library's own decoder names Go's types in its errors, and gives no hints.
func (n node) Decode(into any) error {
	switch into := into.(type) {
	case *json.RawMessage:
		return n.appendJSON(into)
	case *string:
		if n.Kind != yaml.ScalarNode || n.isNull() {
			return n.expected("text")
		}
		*into = n.Value
	case *bool:
		if n.ShortTag() != tagBool || n.Node.Decode(into) != nil {
			return n.expected("true or false")
		}
	case *effects.Size:
		size, err := parseSize(n.Value)
		if err != nil {
			return n.errorf("%v", err)
		}
		*into = effects.Size(size)
	default:
		return n.decodeMapping(reflect.ValueOf(into).Elem())
	}
	return nil
}

func (n node) decodeMapping(into reflect.Value) error {
	switch into.Kind() {
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		return n.eachMember(func(key, value node) error {
			element := reflect.New(into.Type().Elem())
			err := value.Decode(element.Interface())
			into.SetMapIndex(reflect.ValueOf(key.Value), element.Elem())
			return err
		})
	case reflect.Struct:
		keys := vocabulary{what: "key"}
		for i := range into.NumField() {
			keys.known = append(keys.known, into.Type().Field(i).Tag.Get("json"))
		}
		return n.eachMember(func(key, value node) error {
			if i := slices.Index(keys.known, key.Value); i >= 0 {
				return value.Decode(into.Field(i).Addr().Interface())
			}
			return keys.refuse(key)
		})
	}
	return fmt.Errorf("a handler's settings cannot have the type %s", into.Type())
}

// appendJSON keeps the order of keys and every digit of numbers. Dates stay the text that they were written as.
func (n node) appendJSON(out *json.RawMessage) error {
	start := len(*out) + 1
	separate := func() {
		if len(*out) > start {
			*out = append(*out, ',')
		}
	}
	switch n.Kind {
	case yaml.MappingNode:
		*out = append(*out, '{')
		err := n.eachMember(func(key, value node) error {
			separate()
			name, _ := json.Marshal(key.Value) // text always encodes
			*out = append(append(*out, name...), ':')
			return value.appendJSON(out)
		})
		*out = append(*out, '}')
		return err
	case yaml.SequenceNode:
		*out = append(*out, '[')
		for i := range n.Content {
			separate()
			if err := n.child(i).appendJSON(out); err != nil {
				return err
			}
		}
		*out = append(*out, ']')
		return nil
	}
	text, err := n.scalarJSON()
	*out = append(*out, text...)
	return err
}

func (n node) scalarJSON() ([]byte, error) {
	var value any = n.Value
	switch tag := n.ShortTag(); tag {
	case tagNull:
		value = nil
	case tagInt, tagFloat, tagBool:
		if tag != tagBool && json.Valid([]byte(n.Value)) {
			return []byte(n.Value), nil
		}
		if n.Node.Decode(&value) != nil {
			return nil, n.expected("a number or a boolean")
		}
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, n.expected("a value that JSON can hold")
	}
	return text, nil
}
