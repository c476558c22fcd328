package contract

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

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
		if index, err := strconv.Atoi(name); n.Kind == yaml.SequenceNode && err == nil && 0 <= index && index < len(n.Content) {
			place, n = n.child(index), n.child(index)
		} else if key, value, found := n.member(name); found {
			place, n = key, value
		}
	}
	return place.errorf("%v", err)
}

func (n node) member(name string) (key, value node, found bool) {
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.child(i).Value == name {
			return n.child(i), n.child(i + 1), true
		}
	}
	return key, value, false
}

// Decode implements effects.Settings. The YAML library's own decoder names Go's types in its errors, and gives no hints.
func (n node) Decode(into any) error {
	switch into := into.(type) {
	case *json.RawMessage:
		return n.appendJSON(into)
	case *bool:
		if n.ShortTag() != tagBool || n.Node.Decode(into) != nil {
			return n.expected("true or false")
		}
		return nil
	case *effects.Secret:
		text, err := n.text()
		n.origin.secrets.Add(text)
		*into = effects.Secret(text)
		return err
	case *effects.Size:
		return n.decodeAmount((*int64)(into), parseSize)
	case *time.Duration:
		return n.decodeAmount((*int64)(into), parseDuration)
	}
	return n.decodeValue(reflect.ValueOf(into).Elem())
}

func (n node) decodeAmount(into *int64, parse func(string) (int64, error)) (err error) {
	if n.Kind != yaml.ScalarNode || n.isNull() {
		return n.expected("an amount")
	}
	if *into, err = parse(strings.TrimSpace(n.Value)); err != nil {
		return n.errorf("%v", err)
	}
	return nil
}

func (n node) decodeValue(into reflect.Value) error {
	switch into.Kind() {
	case reflect.String:
		text, err := n.text()
		into.SetString(text)
		return err
	case reflect.Int, reflect.Int64, reflect.Float64:
		tag := n.ShortTag()
		if tag != tagInt && tag != tagFloat || n.decodeNumber(into) != nil {
			return n.expected(map[bool]string{true: "a whole number", false: "a number"}[into.CanInt()])
		}
		return nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return n.Decode(into.Interface())
	case reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), 0, len(n.Content)))
		return n.eachElement(func(element node) error {
			into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
			return element.Decode(into.Index(into.Len() - 1).Addr().Interface())
		})
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		return n.eachMember(func(key, value node) error {
			element := reflect.New(into.Type().Elem())
			err := value.Decode(element.Interface())
			into.SetMapIndex(reflect.ValueOf(key.Value), element.Elem())
			return err
		})
	case reflect.Struct:
		return n.decodeStruct(into)
	}
	return fmt.Errorf("a handler's settings cannot have the type %s", into.Type())
}

func (n node) decodeNumber(into reflect.Value) error {
	text, err := n.scalarJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into.Addr().Interface())
}

func (n node) decodeStruct(into reflect.Value) error {
	keys, fields := vocabulary{what: "key"}, map[string]int{}
	for i := range into.NumField() {
		if name, _, _ := strings.Cut(into.Type().Field(i).Tag.Get("json"), ","); name != "" && name != "-" {
			keys.known, fields[name] = append(keys.known, name), i
		}
	}
	return n.eachMember(func(key, value node) error {
		if i, known := fields[key.Value]; known {
			return value.Decode(into.Field(i).Addr().Interface())
		}
		return keys.refuse(key)
	})
}

func (n node) text() (string, error) {
	if reference, isSecret := n.secretReference(); isSecret {
		return reference.readSecret()
	}
	if _, variable, found := n.member("env"); found && len(n.Content) == 2 && variable.Kind == yaml.ScalarNode {
		return variable.readVariable()
	}
	if n.Kind != yaml.ScalarNode || n.isNull() {
		return "", n.expected("text")
	}
	return n.Value, nil
}

// appendJSON keeps the order of keys and every digit of numbers. Dates stay the text that they were written as.
func (n node) appendJSON(out *json.RawMessage) error {
	start := len(*out) + 1
	separate := func() {
		if len(*out) > start {
			*out = append(*out, ',')
		}
	}
	if reference, isSecret := n.secretReference(); isSecret && reference.namesSource() {
		secret, err := reference.readSecret()
		quoted, _ := json.Marshal(secret) // text always encodes
		*out = append(*out, quoted...)
		return err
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
