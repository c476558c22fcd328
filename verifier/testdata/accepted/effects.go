package main

import "github.com/effc/effc/guest"

func Program() *guest.Program { return &guest.Program{Effects: 1} }

type prompt struct{ count int64 }

type bodyFrame struct {
	link guest.Link
	cell *guest.Cell
}

func handle() guest.Value {
	h := guest.Install(0, guest.Cleans|guest.ResumesLast, &prompt{})
	guest.Spend()
	return h.Finish(body(&guest.Cell{}))
}

func body(cell *guest.Cell) guest.Value {
	var place guest.Place = guest.Mask(0)
	guest.Unmask(0, place, guest.Unit())
	guest.Lookup(0).Capture(clause)
	if guest.Capturing() {
		frame := &bodyFrame{cell: cell}
		guest.Push(frame, &frame.link)
		guest.Own(cell)
	}
	return guest.Null()
}

func (frame *bodyFrame) Resume(resumed guest.Value) guest.Value {
	guest.Arg("id", frame.cell.Value)
	return guest.Await(guest.Submit("crm.get", int(resumed.Int())), 0)
}

func clause(held any) guest.Value {
	k := guest.Captured()
	held.(*prompt).count++
	k.Call1(guest.Int(1))
	k.ResumeLast(guest.Int(2))
	return guest.Null()
}
