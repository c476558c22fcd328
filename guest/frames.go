package guest

// Frame is the rest of one interrupted call. Resume gets the result of the call that it was waiting for, or is
// called with the signal set if that call threw or aborted. Frames are immutable once their capture ends.
type Frame interface{ Resume(Value) Value }

// Link chains a frame to the next one out.
type Link struct {
	next  *Link
	frame Frame
}

// Cell is a var that a lambda shares with the function that declares it.
type Cell struct {
	Value
	// Rewinds counts the times that a repeated resumption has restored the cell.
	Rewinds int64
}

// segment is a run of frames, innermost first, with the cells that they own in the same order.
type segment struct {
	first *Link
	cells *ownedCell
}

// ownedCell is a frame's cell, or the cells of the segment that the frame encloses.
type ownedCell struct {
	owner    *Link
	cell     *Cell
	enclosed *ownedCell
	next     *ownedCell
}

// unwound is the segment that the present capture has built so far.
var unwound struct {
	segment
	last     *Link
	lastCell *ownedCell
}

// Push adds a frame to the capture in progress. The link is the frame's own.
func Push(frame Frame, link *Link) {
	link.frame = frame
	if unwound.last == nil {
		unwound.first = link
	} else {
		unwound.last.next = link
	}
	unwound.last = link
}

// Own notes that the frame pushed last declared the cell, so that a repeated resumption restores it.
func Own(cell *Cell) { own(&ownedCell{cell: cell}) }

func own(owned *ownedCell) {
	owned.owner = unwound.last
	if unwound.lastCell == nil {
		unwound.cells = owned
	} else {
		unwound.lastCell.next = owned
	}
	unwound.lastCell = owned
}

func takeUnwound() segment {
	taken := unwound.segment
	unwound.segment, unwound.last, unwound.lastCell = segment{}, nil, nil
	return taken
}

// enclose replaces all that the capture has built by one frame, and returns what that frame must run.
func enclose(frame Frame, link *Link) segment {
	inside := takeUnwound()
	Push(frame, link)
	if inside.cells != nil {
		own(&ownedCell{enclosed: inside.cells})
	}
	return inside
}

// run resumes each frame in turn. If one captures again, the new frames are linked to the rest, which stay shared;
// so the caller must take or enclose the capture before anything more is pushed.
func (s segment) run(v Value) Value {
	cells := s.cells
	for link := s.first; link != nil; link = link.next {
		Spend()
		for cells != nil && cells.owner == link {
			cells = cells.next
		}
		v = link.frame.Resume(v)
		if signal == capturing {
			shareRest(segment{link.next, cells})
			break
		}
	}
	return v
}

func shareRest(rest segment) {
	if unwound.last == nil {
		unwound.first = rest.first
	} else {
		unwound.last.next = rest.first
	}
	if unwound.lastCell == nil {
		unwound.cells = rest.cells
	} else {
		unwound.lastCell.next = rest.cells
	}
}

// runBare runs frames with no handler of their own around them.
func (s segment) runBare(v Value) Value {
	v = s.run(v)
	if signal == capturing && unwound.first != nil && (unwound.last == nil || unwound.last.next != nil) {
		frame := &bareFrame{}
		frame.inside = enclose(frame, &frame.Link)
	}
	return v
}

type bareFrame struct {
	Link
	inside segment
}

func (f *bareFrame) Resume(v Value) Value { return f.inside.runBare(v) }
