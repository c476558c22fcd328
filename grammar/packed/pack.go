package packed

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// packer writes offsets relative to the start of the last span, which keeps most of them to a byte.
type packer struct {
	text []byte
	data []byte
	last int
	err  error
}

// Pack encodes a declaration that has no syntax errors.
func Pack(decl syntax.Decl) ([]byte, error) {
	p := &packer{text: decl.Span().Source.Text}
	p.value(reflect.ValueOf(&decl).Elem())
	return p.data, p.err
}

func (p *packer) unsigned(n int) { p.data = binary.AppendUvarint(p.data, uint64(n)) }
func (p *packer) signed(n int64) { p.data = binary.AppendVarint(p.data, n) }

func (p *packer) flag(set bool) bool {
	if p.data = append(p.data, 0); set {
		p.data[len(p.data)-1] = 1
	}
	return set
}

func (p *packer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		p.structure(v)
	case kind == reflect.Interface:
		p.node(v)
	case kind == reflect.Pointer:
		if p.flag(!v.IsNil()) {
			p.value(v.Elem())
		}
	case kind == reflect.Slice:
		p.slice(v)
	case kind == reflect.String:
		p.string(v.String())
	case kind == reflect.Bool:
		p.flag(v.Bool())
	case v.CanInt():
		p.signed(v.Int())
	case v.CanUint():
		p.data = binary.AppendUvarint(p.data, v.Uint())
	case v.CanFloat():
		p.data = binary.AppendUvarint(p.data, math.Float64bits(v.Float()))
	default:
		p.err = fmt.Errorf("a field of type %s cannot be packed", v.Type())
	}
}

func (p *packer) structure(v reflect.Value) {
	span, isSpan := reflect.TypeAssert[diag.Span](v)
	switch {
	case !isSpan:
		for i := range v.NumField() {
			p.value(v.Field(i))
		}
	case span.IsValid():
		p.unsigned(span.End - span.Start + 1)
		p.signed(int64(span.Start - p.last))
		p.last = span.Start
	default:
		p.unsigned(0)
	}
}

func (p *packer) node(v reflect.Value) {
	if v.IsNil() {
		p.unsigned(0)
		return
	}
	place := slices.IndexFunc(nodes[:], func(node syntax.Node) bool { return reflect.TypeOf(node) == v.Elem().Type() })
	if place < 0 {
		p.err = fmt.Errorf("%s is not in the list of nodes that can be packed", v.Elem().Type())
	}
	p.unsigned(place + 1)
	p.value(v.Elem().Elem())
}

func (p *packer) slice(v reflect.Value) {
	if v.IsNil() {
		p.unsigned(0)
		return
	}
	p.unsigned(v.Len() + 1)
	for i := range v.Len() {
		p.value(v.Index(i))
	}
}

// string writes a length, whose lowest bit says whether an offset in the source follows, or else the bytes.
func (p *packer) string(s string) {
	offset := p.last
	if !bytes.HasPrefix(p.text[offset:], []byte(s)) {
		offset = bytes.Index(p.text, []byte(s))
	}
	if s == "" || offset < 0 {
		p.unsigned(len(s) << 1)
		p.data = append(p.data, s...)
		return
	}
	p.unsigned(len(s)<<1 | 1)
	p.signed(int64(offset - p.last))
}
