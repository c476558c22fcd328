package packed

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

type unpacker struct {
	source *diag.Source
	// text is a copy of the source, which the tree's strings share.
	text string
	data []byte
	last int
}

// Unpack decodes what Pack made of a declaration in a source with the same text.
func Unpack(data []byte, source *diag.Source) syntax.Decl {
	u := &unpacker{source: source, text: string(source.Text), data: data}
	return u.node().(syntax.Decl)
}

func (u *unpacker) unsigned() uint64 {
	n, size := binary.Uvarint(u.data)
	u.data = u.data[size:]
	return n
}

func (u *unpacker) signed() int64 {
	n, size := binary.Varint(u.data)
	u.data = u.data[size:]
	return n
}

func (u *unpacker) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		u.structure(v)
	case kind == reflect.Interface:
		if node := u.node(); node != nil {
			assign(v, node)
		}
	case kind == reflect.Pointer:
		if u.unsigned() != 0 {
			v.Set(u.pointer(v.Type()))
		}
	case kind == reflect.Slice:
		u.slice(v)
	case kind == reflect.String:
		v.SetString(u.string())
	case kind == reflect.Bool:
		v.SetBool(u.unsigned() != 0)
	case v.CanInt():
		v.SetInt(u.signed())
	case v.CanUint():
		v.SetUint(u.unsigned())
	default:
		v.SetFloat(math.Float64frombits(u.unsigned()))
	}
}

// assign spares the usual interfaces reflection's comparison of methods by name.
func assign(v reflect.Value, node any) {
	switch field := v.Addr().Interface().(type) {
	case *syntax.Expr:
		*field = node.(syntax.Expr)
	case *syntax.Type:
		*field = node.(syntax.Type)
	case *syntax.Stmt:
		*field = node.(syntax.Stmt)
	default:
		v.Set(reflect.ValueOf(node))
	}
}

func (u *unpacker) structure(v reflect.Value) {
	if v.Type() != spanType {
		for i := range v.NumField() {
			u.value(v.Field(i))
		}
	} else if length := int(u.unsigned()) - 1; length >= 0 {
		u.last += int(u.signed())
		*v.Addr().Interface().(*diag.Span) = u.source.Span(u.last, u.last+length)
	}
}

func (u *unpacker) node() any {
	place := u.unsigned()
	if place == 0 {
		return nil
	}
	return u.pointer(reflect.TypeOf(nodes[place-1])).Interface()
}

func (u *unpacker) pointer(t reflect.Type) reflect.Value {
	made := reflect.New(t.Elem())
	u.value(made.Elem())
	return made
}

func (u *unpacker) slice(v reflect.Value) {
	length := int(u.unsigned()) - 1
	if length < 0 {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), length, length))
	for i := range length {
		u.value(v.Index(i))
	}
}

func (u *unpacker) string() string {
	header := u.unsigned()
	length := int(header >> 1)
	if header&1 != 0 {
		start := u.last + int(u.signed())
		return u.text[start : start+length]
	}
	s := string(u.data[:length])
	u.data = u.data[length:]
	return s
}
