package godata

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/jsonscan"
)

// Encode gives the JSON of a value, in the form of its described type.
func Encode[T any](value T) (json.RawMessage, error) {
	return EncodeValue(reflect.ValueOf(&value).Elem())
}

// EncodeValue is Encode for a value whose type is known only at run time.
func EncodeValue(value reflect.Value) (json.RawMessage, error) {
	e := &encoder{}
	err := e.value(value, planOf(value.Type()), position{})
	return e.out, err
}

type encoder struct {
	out []byte
	// general writes what has no quick way here.
	general *json.Encoder
}

func (e *encoder) Write(text []byte) (int, error) {
	e.out = append(e.out, text...)
	return len(text), nil
}

// grow doubles the output's room when it runs short, where append would copy a large one again and again.
func (e *encoder) grow(n int) {
	if cap(e.out)-len(e.out) < n {
		e.out = append(make([]byte, 0, 2*len(e.out)+n), e.out...)
	}
}

type position struct {
	depth int
	// untyped is set within an `any`, where no declaration supplies the default of an omitted field.
	untyped bool
}

func (e *encoder) value(v reflect.Value, p *plan, at position) error {
	// A level of nesting may take a pointer and an interface as well.
	if at.depth++; at.depth > 3*effects.MaxDepth {
		return fmt.Errorf("the value contains itself, or is nested more than %d levels deep", effects.MaxDepth)
	}
	const usual = 48
	e.grow(usual)
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil(),
		kind == reflect.Struct && v.Type() == reflect.TypeFor[struct{}]() && !at.untyped:
		e.out = append(e.out, "null"...)
		return nil
	case kind == reflect.Pointer:
		return e.value(v.Elem(), p.elem, at)
	case kind == reflect.Interface:
		at.untyped = true
		return e.value(v.Elem(), planOf(v.Elem().Type()), at)
	case p.writesItself:
		return e.leaf(addressed(v))
	case p.isBytes:
		return e.leaf(append([]byte{}, v.Bytes()...))
	case kind == reflect.Slice || kind == reflect.Array:
		return e.list(v, p, at)
	case kind == reflect.Map:
		return e.entries(v, p, at)
	case kind == reflect.Struct:
		return e.record(v, p, at)
	}
	return e.scalar(v)
}

func (e *encoder) scalar(v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return e.string(v.String())
	case kind == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case kind == reflect.Float64 && needsNoExponent(v.Float()):
		e.out = jsonscan.AppendPlainFloat(e.out, v.Float())
	default:
		return e.leaf(v.Interface())
	}
	return nil
}

// needsNoExponent follows encoding/json.
func needsNoExponent(f float64) bool { return f == 0 || math.Abs(f) >= 1e-6 && math.Abs(f) < 1e21 }

func (e *encoder) string(text string) error {
	if !utf8.ValidString(text) {
		return e.leaf(text)
	}
	e.grow(len(text) + len(text)/8)
	e.out = append(jsonscan.AppendEscaped(append(e.out, '"'), text), '"')
	return nil
}

// addressed points to a copy of a value, which gives it the methods of both receivers.
func addressed(v reflect.Value) any {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.Interface()
}

func (e *encoder) leaf(value any) error {
	if e.general == nil {
		e.general = json.NewEncoder(e)
		e.general.SetEscapeHTML(false)
	}
	if err := e.general.Encode(value); err != nil {
		return err
	}
	e.out = e.out[:len(e.out)-len("\n")]
	return nil
}

// separate writes a comma, unless a bracket has just opened.
func (e *encoder) separate() {
	if last := e.out[len(e.out)-1]; last != '[' && last != '{' {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) list(v reflect.Value, p *plan, at position) error {
	e.out = append(e.out, '[')
	// The first sixteenth of a long list tells how much room the rest will need.
	const parts, long = 16, 1 << 10
	start, length := len(e.out), v.Len()
	for i := range length {
		if length >= long && i == length/parts {
			e.grow((len(e.out) - start) * (parts + 1))
		}
		e.separate()
		if err := e.value(v.Index(i), p.elem, at); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

// entries sorts by key, so that a script sees the same order on every run.
func (e *encoder) entries(v reflect.Value, p *plan, at position) error {
	values := make(map[string]reflect.Value, v.Len())
	for key, value := range v.Seq2() {
		text, err := keyText(key)
		if err != nil {
			return err
		}
		values[text] = value
	}
	e.out = append(e.out, '{')
	for _, key := range slices.Sorted(maps.Keys(values)) {
		e.separate()
		if err := e.string(key); err != nil {
			return err
		}
		e.out = append(e.out, ':')
		if err := e.value(values[key], p.elem, at); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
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

func (e *encoder) record(v reflect.Value, p *plan, at position) error {
	e.out = append(e.out, '{')
	for i := range p.members {
		f := &p.members[i]
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil { // embedded through a nil pointer
			value = reflect.Zero(f.Type)
		}
		if f.optional && (at.untyped || !f.declaresZero) && value.IsZero() {
			continue
		}
		e.separate()
		e.out = append(e.out, f.key...)
		if f.quoted && (value.Kind() != reflect.Pointer || !value.IsNil()) {
			err = e.quoted(value)
		} else {
			err = e.value(value, f.plan, at)
		}
		if err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

func (e *encoder) quoted(v reflect.Value) error {
	text, err := json.Marshal(v.Interface())
	if err != nil {
		return err
	}
	return e.string(string(text))
}
