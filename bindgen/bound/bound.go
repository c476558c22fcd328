// Package bound is what the code that `effc bindgen` writes needs at run time.
package bound

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Signature reads the JSON of a signature. It panics if generated code has been edited into something else.
func Signature(text string) (signature effects.Signature) {
	if err := json.Unmarshal([]byte(text), &signature); err != nil {
		panic(fmt.Errorf("the signature is damaged; run effc bindgen again: %w", err))
	}
	return signature
}

// DecodeOver fills a struct from its defaults, and then from data.
func DecodeOver(defaults string, data []byte, into any) error {
	if err := json.Unmarshal([]byte(defaults), into); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// EncodeVariant gives the JSON of a struct with a pointer for each variant of a sealed type, tagged with its name.
func EncodeVariant(sealed any) ([]byte, error) {
	var set []reflect.StructField
	value := reflect.ValueOf(sealed)
	for field, variant := range value.Fields() {
		if !variant.IsNil() {
			set = append(set, field)
		}
	}
	if len(set) != 1 {
		return nil, fmt.Errorf("%d fields of %T are set, and exactly one must be", len(set), sealed)
	}
	members, err := godata.EncodeValue(value.FieldByIndex(set[0].Index))
	if err != nil {
		return nil, err
	}
	if members = bytes.TrimPrefix(members, []byte("{")); len(members) > len("}") {
		members = append([]byte(","), members...)
	}
	name, err := json.Marshal(set[0].Tag.Get("json"))
	return fmt.Appendf(nil, "{%q:%s%s", effects.VariantKey, name, members), err
}

// DecodeVariant undoes EncodeVariant.
func DecodeVariant(data []byte, into any) error {
	var members map[string]json.RawMessage
	var name string
	if json.Unmarshal(data, &members) != nil || json.Unmarshal(members[effects.VariantKey], &name) != nil {
		return fmt.Errorf("a %T is an object with a %q", into, effects.VariantKey)
	}
	sealed := reflect.ValueOf(into).Elem()
	sealed.SetZero()
	for field, variant := range sealed.Fields() {
		if field.Tag.Get("json") == name {
			return json.Unmarshal(data, variant.Addr().Interface())
		}
	}
	return fmt.Errorf("%T has no variant %q", into, name)
}
