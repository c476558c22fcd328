package guest

// listWindow is a live view of a list that has no source: a part of it, or it in reverse. A window onto a window
// looks at the first one's list, so access takes constant time however they are nested.
type listWindow struct {
	list         *List
	start, count int64
	// seen is the list's stamp when start and count were right.
	seen     uint32
	reversed bool
	// whole windows follow the list's size, and are never out of date.
	whole bool
}

func (w *listWindow) size() int64 {
	if w.whole {
		return ListSize(w.list)
	}
	return w.count
}

func (w *listWindow) stamp() int64 { return int64(w.list.stamp) }

func (w *listWindow) at(position int64) Value {
	if !w.checkCurrent() {
		return Value{}
	}
	return ListGet(w.list, w.translate(position))
}

func (w *listWindow) checkCurrent() bool {
	if !w.whole && w.seen != w.list.stamp {
		ConcurrentChange()
		return false
	}
	return true
}

func (w *listWindow) translate(position int64) int64 { return w.lowest(position, position+1) }

// lowest is where a part of the window starts in the list.
func (w *listWindow) lowest(from, to int64) int64 {
	if w.reversed {
		return w.start + w.size() - to
	}
	return w.start + from
}

// resized notes a change that was made through the window.
func (w *listWindow) resized(growth int64) { w.count, w.seen = w.count+growth, w.list.stamp }

// writableWindow is the source of a list that has one. It raises and returns nil if changes cannot pass through.
func (l *List) writableWindow() *listWindow {
	w, ok := l.source().(*listWindow)
	if !ok {
		Raise(UnsupportedFault, "")
		return nil
	}
	if !w.checkCurrent() {
		return nil
	}
	return w
}

func windowOnto(l *List) listWindow {
	Pay(collectionCost)
	if w, ok := l.source().(*listWindow); ok {
		w.checkCurrent()
		return *w
	}
	if l.source() != nil {
		l = ListCopy(l)
	}
	return listWindow{list: l, whole: true}
}

// ListWindow is a live view of the elements from one position up to another.
func ListWindow(l *List, from, to int64) *List {
	switch {
	case from < 0:
		Raise(IndexFault, "fromIndex = "+decimalText(from))
	case to > ListSize(l):
		Raise(IndexFault, "toIndex = "+decimalText(to))
	case from > to:
		Raise(IllegalArgumentFault, "fromIndex("+decimalText(from)+") > toIndex("+decimalText(to)+")")
	default:
		w := windowOnto(l)
		w.start, w.count, w.seen, w.whole = w.lowest(from, to), to-from, w.list.stamp, false
		return listFrom(&w, plainFlavor)
	}
	return l
}

// ListMirror is a live view of the elements in reverse.
func ListMirror(l *List) *List {
	w := windowOnto(l)
	w.reversed = !w.reversed
	return listFrom(&w, plainFlavor)
}
