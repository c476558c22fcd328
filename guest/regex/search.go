package regex

import "github.com/effc/effc/guest"

// Search gives the start and end of each group in the first match at or after start, or nil.
func Search(p *Program, text *guest.String, start int64, atStart, toEnd bool) *guest.List {
	if start < 0 || start > guest.StringLength(text) {
		return nil
	}
	guest.Pay(16 + 2*int64(len(p.names)))
	m, from := &p.backtracker, int(guest.StringOffset(text, start))
	m.text, m.toEnd = text.UTF8(), toEnd
	found := m.search(p, from, atStart)
	m.text = ""
	if m.pay(); found == failed {
		return nil
	}
	first := m.bounds[0]
	start += guest.StringCountBetween(text, int64(from), int64(first))
	if found == gaveUp {
		return listOfBounds(p.machine.search(p, text, start, atStart, toEnd))
	}
	list := guest.NewList(int64(len(m.bounds)))
	for _, offset := range m.bounds {
		bound := int64(-1)
		if offset >= 0 {
			bound = start + guest.StringCountBetween(text, int64(first), int64(offset))
		}
		if !guest.ListTryAddInt(list, bound) {
			guest.ListAdd(list, guest.Int(bound))
		}
	}
	return list
}

func listOfBounds(bounds []int64) *guest.List {
	if bounds == nil {
		return nil
	}
	list := guest.NewList(int64(len(bounds)))
	for _, bound := range bounds {
		guest.ListAdd(list, guest.Int(bound))
	}
	return list
}
