package godata

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/effc/effc/effects"
)

// Decode fills what into points to from JSON that has been checked against its described type. Numbers in an
// `any` become json.Number, which keeps every digit.
func Decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		return fmt.Errorf("%s: the %s is out of range", lowerCamel(mismatch.Field), mismatch.Value)
	}
	return err
}

// Encode gives the JSON of a value, in the form of its described type.
func Encode[T any](value T) (json.RawMessage, error) {
	return EncodeValue(reflect.ValueOf(&value).Elem())
}

// EncodeValue is Encode for a value whose type is known only at run time.
func EncodeValue(value reflect.Value) (json.RawMessage, error) {
	e := &encoder{}
	e.leaves = json.NewEncoder(&e.out)
	e.leaves.SetEscapeHTML(false)
	err := e.value(value, position{})
	return e.out.Bytes(), err
}

type encoder struct {
	out    bytes.Buffer
	leaves *json.Encoder
}

type position struct {
	depth int
	// untyped is set within an `any`, where no declaration supplies the default of an omitted field.
	untyped bool
}

func (e *encoder) value(v reflect.Value, at position) error {
	// A level of nesting may take a pointer and an interface as well.
	if at.depth++; at.depth > 3*effects.MaxDepth {
		return fmt.Errorf("the value contains itself, or is nested more than %d levels deep", effects.MaxDepth)
	}
	switch t, kind := v.Type(), v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil(), t == reflect.TypeFor[struct{}]() && !at.untyped:
		e.out.WriteString("null")
		return nil
	case kind == reflect.Pointer || kind == reflect.Interface:
		at.untyped = at.untyped || kind == reflect.Interface
		return e.value(v.Elem(), at)
	case marshalsItself(t):
		return e.leaf(addressed(v))
	case isBytes(t):
		return e.leaf(append([]byte{}, v.Bytes()...))
	case kind == reflect.Slice || kind == reflect.Array:
		return e.list(v, at)
	case kind == reflect.Map:
		return e.entries(v, at)
	case kind == reflect.Struct:
		return e.record(v, at)
	}
	return e.leaf(v.Interface())
}

// addressed points to a copy of a value, which gives it the methods of both receivers.
func addressed(v reflect.Value) any {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.Interface()
}

func (e *encoder) leaf(value any) error {
	if err := e.leaves.Encode(value); err != nil {
		return err
	}
	e.out.Truncate(e.out.Len() - len("\n"))
	return nil
}

// separate writes a comma, unless a bracket has just opened.
func (e *encoder) separate() {
	if last := e.out.Bytes()[e.out.Len()-1]; last != '[' && last != '{' {
		e.out.WriteByte(',')
	}
}

func (e *encoder) member(name string, v reflect.Value, at position) error {
	e.separate()
	if err := e.leaf(name); err != nil {
		return err
	}
	e.out.WriteByte(':')
	return e.value(v, at)
}

func (e *encoder) list(v reflect.Value, at position) error {
	e.out.WriteByte('[')
	for i := range v.Len() {
		e.separate()
		if err := e.value(v.Index(i), at); err != nil {
			return err
		}
	}
	return e.out.WriteByte(']')
}

// entries sorts by key, so that a script sees the same order on every run.
func (e *encoder) entries(v reflect.Value, at position) error {
	values := make(map[string]reflect.Value, v.Len())
	for key, value := range v.Seq2() {
		text, err := keyText(key)
		if err != nil {
			return err
		}
		values[text] = value
	}
	e.out.WriteByte('{')
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := e.member(key, values[key], at); err != nil {
			return err
		}
	}
	return e.out.WriteByte('}')
}

func keyText(key reflect.Value) (string, error) {
	switch {
	case key.Kind() == reflect.String:
		return key.String(), nil
	case implements[encoding.TextMarshaler](key.Type()):
		text, err := addressed(key).(encoding.TextMarshaler).MarshalText()
		return string(text), err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), nil
	}
	return "", fmt.Errorf("a map cannot have keys of the type %s", key.Type())
}

func (e *encoder) record(v reflect.Value, at position) error {
	e.out.WriteByte('{')
	for _, f := range fieldsOf(v.Type()) {
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil { // embedded through a nil pointer
			value = reflect.Zero(f.Type)
		}
		if f.optional && value.IsZero() && (at.untyped || f.constantDefault() == nil) {
			continue
		}
		if f.quoted && (value.Kind() != reflect.Pointer || !value.IsNil()) {
			text, err := json.Marshal(value.Interface())
			if err != nil {
				return err
			}
			value = reflect.ValueOf(string(text))
		}
		if err := e.member(f.name, value, at); err != nil {
			return err
		}
	}
	return e.out.WriteByte('}')
}
