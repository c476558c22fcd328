package godata

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/jsonscan"
)

// Decode fills what into points to from JSON that has been checked against its described type. Numbers in an
// `any` become json.Number, which keeps every digit.
func Decode(data []byte, into any) error {
	d := decoder{text: unsafe.String(unsafe.SliceData(data), len(data))}
	if v := reflect.ValueOf(into); v.Kind() == reflect.Pointer && !v.IsNil() {
		if p := planOf(v.Type().Elem()); p.ordinary && d.value(v.Elem(), p, 0) {
			return nil
		}
	}
	err := decodeGenerally(d.text, into)
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		return fmt.Errorf("%s: the %s is out of range", lowerCamel(mismatch.Field), mismatch.Value)
	}
	return err
}

func decodeGenerally(text string, into any) error {
	general := json.NewDecoder(strings.NewReader(text))
	general.UseNumber()
	return general.Decode(into)
}

// decoder reads structs, slices, pointers and scalars several times as fast as encoding/json, to which it hands any
// other part. Its methods give up at whatever is unusual or wrong, and encoding/json then starts again.
type decoder struct {
	// text is the caller's memory, so no part of it may be kept.
	text string
	at   int
	// short is memory that the short strings of a long text share, which spares an allocation for each.
	short strings.Builder
}

func (d *decoder) peek() byte {
	d.at = jsonscan.Space(d.text, d.at)
	return jsonscan.At(d.text, d.at)
}

func (d *decoder) accept(mark byte) bool {
	found := d.peek() == mark
	if found {
		d.at++
	}
	return found
}

func (d *decoder) skip() (raw string, ok bool) {
	start := d.at
	end, expected := jsonscan.Value(d.text, start, effects.MaxDepth)
	d.at = end
	return d.text[start:end], expected == ""
}

func (d *decoder) value(v reflect.Value, p *plan, depth int) bool {
	switch first, kind := d.peek(), v.Kind(); {
	case depth > effects.MaxDepth:
		return false
	case !p.ordinary:
		raw, ok := d.skip()
		return ok && decodeGenerally(raw, v.Addr().Interface()) == nil
	case first == 'n':
		if kind == reflect.Pointer || kind == reflect.Slice {
			v.SetZero()
		}
		_, ok := d.skip()
		return ok
	case kind == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.value(v.Elem(), p.elem, depth+1)
	case kind == reflect.Struct:
		return d.accept('{') && (d.accept('}') || d.members(v, p, depth))
	case kind == reflect.Slice:
		return v.Cap() == 0 && d.accept('[') && d.elements(v, p, depth)
	case kind == reflect.String:
		return first == '"' && d.string(v)
	}
	raw, ok := d.skip()
	return ok && setScalar(v, raw)
}

func (d *decoder) string(v reflect.Value) bool {
	end, escapes, expected := jsonscan.String(d.text, d.at)
	if expected != "" {
		return false
	}
	content := d.text[d.at+1 : end-1]
	if d.at = end; escapes {
		text := jsonscan.AppendUnescaped(make([]byte, 0, len(content)), content)
		v.SetString(unsafe.String(unsafe.SliceData(text), len(text)))
	} else {
		v.SetString(d.copied(content))
	}
	return true
}

func (d *decoder) copied(content string) string {
	const shortString, shared, longText = 64, 1 << 10, 1 << 16
	if len(content) > shortString || len(d.text) < longText {
		return strings.Clone(content)
	}
	if d.short.Cap()-d.short.Len() < len(content) {
		d.short.Reset()
		d.short.Grow(shared)
	}
	d.short.WriteString(content)
	return d.short.String()[d.short.Len()-len(content):]
}

func setScalar(v reflect.Value, raw string) bool {
	switch n, small := jsonscan.SmallInt(raw); {
	case v.CanInt() && small && !v.OverflowInt(n):
		v.SetInt(n)
	case v.Kind() == reflect.Float64 && (raw[0] == '-' || raw[0]-'0' <= 9):
		f, inRange := jsonscan.Float(raw)
		if !inRange {
			return false
		}
		v.SetFloat(f)
	case v.Kind() == reflect.Bool && (raw == "true" || raw == "false"):
		v.SetBool(raw == "true")
	default:
		return decodeGenerally(raw, v.Addr().Interface()) == nil
	}
	return true
}

func (d *decoder) elements(v reflect.Value, p *plan, depth int) bool {
	if d.accept(']') {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return true
	}
	for i := 0; i == 0 || d.accept(','); i++ {
		if i == v.Cap() {
			v.Grow(max(i, 2))
		}
		if v.SetLen(i + 1); !d.value(v.Index(i), p.elem, depth+1) {
			return false
		}
	}
	return d.accept(']')
}

func (d *decoder) members(v reflect.Value, p *plan, depth int) bool {
	for next, more := 0, true; more; more = d.accept(',') {
		// Members usually come in their declared order.
		d.peek()
		tried := 0
		for ; tried < len(p.members); tried++ {
			if next++; next > len(p.members) {
				next = 1
			}
			if strings.HasPrefix(d.text[d.at:], p.members[next-1].key) {
				break
			}
		}
		if tried == len(p.members) {
			return false
		}
		m := &p.members[next-1]
		if d.at += len(m.key); !d.value(v.Field(m.Index[0]), m.plan, depth+1) {
			return false
		}
	}
	return d.accept('}')
}
