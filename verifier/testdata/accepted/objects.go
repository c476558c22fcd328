package main

import "github.com/effc/effc/guest"

func Program() *guest.Program { return &guest.Program{} }

var (
	pointClass = guest.Class{Name: "Point", Fields: []string{"x", "label"}}
	origin     = guest.Literal("origin")
	infinity   = guest.DoubleOfBits(0x7ff << 52)
	shared     = &point{}
)

type base struct{ identity int64 }

type point struct {
	base
	x     float64
	label *guest.String
}

type Func_3 interface {
	Call3(guest.Value, guest.Value, guest.Value) guest.Value
}

func (p *point) Describe(d *guest.Description) {
	d.Record(&pointClass)
	d.Add(guest.Double(p.x))
	d.Add(guest.Ref(p.label))
}

func (b *base) describePlainly(d *guest.Description) { d.Plain(&pointClass, &b.identity) }

func classify(v guest.Value, cell *guest.Cell) guest.Value {
	cell.Value = guest.Ref((*point)(nil))
	cell.Bits++
	if _, isInt := v.Ref.(guest.IntTag); isInt || v.Ref == nil {
		return guest.Ref(&point{x: infinity, label: origin})
	}
	switch held := v.Ref.(type) {
	case *point:
		return guest.Bool(held == shared)
	case Func_3:
		guest.Spend()
		return held.Call3(v, v, cell.Value)
	}
	guest.Raise(guest.IllegalStateFault, "not a "+"point")
	return guest.Null()
}
