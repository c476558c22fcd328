// Package actorstate reads an actor's stored variables without its program.
package actorstate

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/effc/effc/guest/wire"
)

// maxDepth is how deep JSON shows objects, which keeps it within what any parser reads.
const maxDepth = 100

// State is a parsed state.
type State []wire.Object

// Parse checks a state, which a guest has written.
func Parse(stored []byte) (State, error) {
	objects, err := wire.ParseState(stored)
	if err != nil {
		return nil, fmt.Errorf("the stored state is damaged, or in a newer format than %d", wire.StateVersion)
	}
	return objects, nil
}

// Shared reports whether some object can be reached from two variables.
func (s State) Shared() bool {
	// owners counts variables from 1.
	owners := make([]int, len(s))
	for variable, root := range s[0].Cells {
		for cells := []wire.Cell{root}; len(cells) > 0; cells = cells[1:] {
			switch c := cells[0]; {
			case c.Kind != wire.CellObject || owners[c.Bits] == variable+1:
			case owners[c.Bits] != 0:
				return true
			default:
				owners[c.Bits] = variable + 1
				for _, inner := range s[c.Bits].Cells {
					if inner.Kind == wire.CellObject {
						cells = append(cells, inner)
					}
				}
			}
		}
	}
	return false
}

// Reorders reports whether there is a map that keeps its keys in the order of their use.
func (s State) Reorders() bool {
	for i := range s {
		if s[i].Class == wire.StoredRecencyMap {
			return true
		}
	}
	return false
}

// JSON shows the variables by name. An instance has its class under "$class". An object is shown once, with its number
// under "$id" if it is met again, and after that as {"$ref": number}.
func (s State) JSON() json.RawMessage {
	w := writer{State: s, shown: make([]bool, len(s)), uses: make([]int, len(s))}
	for i := range s {
		for _, c := range s[i].Cells {
			if c.Kind == wire.CellObject {
				w.uses[c.Bits]++
			}
		}
	}
	w.instance(0, 0)
	return w.out
}

type writer struct {
	State
	out   []byte
	shown []bool
	uses  []int
}

func (w *writer) quote(text string) {
	quoted, _ := json.Marshal(text) // a string always encodes
	w.out = append(w.out, quoted...)
}

// next starts a member or an element.
func (w *writer) next() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *writer) key(name string) {
	w.next()
	w.quote(name)
	w.out = append(w.out, ':')
}

func (w *writer) cell(c wire.Cell, depth int) {
	switch number := math.Float64frombits(uint64(c.Bits)); {
	case c.Kind == wire.CellObject:
		w.object(int(c.Bits), depth+1)
	case c.Kind == wire.CellBoolean:
		w.out = strconv.AppendBool(w.out, c.Bits != 0)
	case c.Kind == wire.CellInt:
		w.out = strconv.AppendInt(w.out, c.Bits, 10)
	case c.Kind == wire.CellDouble && (math.IsNaN(number) || math.IsInf(number, 0)):
		w.quote(fmt.Sprint(number))
	case c.Kind == wire.CellDouble:
		w.out = strconv.AppendFloat(w.out, number, 'g', -1, 64)
	case c.Kind == wire.CellChar:
		w.quote(string(rune(c.Bits)))
	case (c.Kind == wire.CellJSON || c.Kind == wire.CellNumeral) && json.Valid([]byte(c.Text)):
		w.out = append(w.out, c.Text...)
	case c.Kind == wire.CellString || c.Kind == wire.CellEntry:
		w.quote(c.Text)
	default:
		w.out = append(w.out, "null"...)
	}
}

func (w *writer) object(number, depth int) {
	o := &w.State[number]
	if w.shown[number] || depth > maxDepth {
		w.out = fmt.Appendf(w.out, `{"$ref":%d}`, number)
		return
	}
	if w.shown[number] = true; o.Class == wire.StoredInstance {
		w.instance(number, depth)
		return
	}
	if w.uses[number] > 1 {
		w.out = fmt.Appendf(w.out, `{"$id":%d,"$value":`, number)
		defer func() { w.out = append(w.out, '}') }()
	}
	switch {
	case o.Class == wire.StoredBuilder:
		for _, c := range o.Cells {
			w.quote(c.Text)
		}
	case o.Class >= wire.StoredMap && hasTextKeys(o):
		w.mapping(o, depth)
	default:
		w.list(o, depth)
	}
}

func (w *writer) instance(number, depth int) {
	o := &w.State[number]
	if w.out = append(w.out, '{'); number > 0 {
		w.key("$class")
		w.quote(o.Layout.Class)
	}
	if w.uses[number] > 1 {
		w.out = fmt.Appendf(w.out, `,"$id":%d`, number)
	}
	for i, c := range o.Cells {
		if c.Kind != wire.CellAbsent {
			w.key(o.Layout.Fields[i])
			w.cell(c, depth)
		}
	}
	w.out = append(w.out, '}')
}

func hasTextKeys(o *wire.Object) bool {
	for i, c := range o.Cells {
		if i%2 == 0 && c.Kind != wire.CellString && c.Kind != wire.CellEntry {
			return false
		}
	}
	return true
}

func (w *writer) mapping(o *wire.Object, depth int) {
	w.out = append(w.out, '{')
	for i, c := range o.Cells {
		if i%2 == 0 {
			w.key(c.Text)
		} else {
			w.cell(c, depth)
		}
	}
	w.out = append(w.out, '}')
}

// list shows a map as pairs, and a range as its first, its last and its step.
func (w *writer) list(o *wire.Object, depth int) {
	paired := o.Class >= wire.StoredMap
	w.out = append(w.out, '[')
	for i, c := range o.Cells {
		if w.next(); paired && i%2 == 0 {
			w.out = append(w.out, '[')
		}
		if w.cell(c, depth); paired && i%2 == 1 {
			w.out = append(w.out, ']')
		}
	}
	w.out = append(w.out, ']')
}
