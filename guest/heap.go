package guest

// NewHeap makes an empty PriorityQueue. It moves elements as the JVM's does, so ties and iteration come out alike.
func NewHeap(ordering Value) *List {
	heap := newList(heapFlavor, 0)
	heap.needExtra().ordering = ordering
	return heap
}

// IsHeap reports whether l is a PriorityQueue.
func IsHeap(l *List) bool { return l.flavor == heapFlavor }

// IsQueue reports whether l is a PriorityQueue or an ArrayDeque.
func IsQueue(l *List) bool { return IsHeap(l) || IsDeque(l) }

// heapBefore reports whether a must leave the heap before b. It is false once a signal is set.
func (l *List) heapBefore(a, b heapItem) bool {
	if r := l.extra.ranking; r != nil && (a.rank != b.rank || r.exact) {
		Spend()
		return a.rank < b.rank && !Signalled()
	}
	stamp := l.stamp
	before := !Signalled() && compareBy(l.extra.ordering, a.Value, b.Value) < 0
	if !Signalled() && l.stamp != stamp {
		ConcurrentChange()
	}
	return before && !Signalled()
}

// siftUp places an item at or above a position.
func (l *List) siftUp(position int64, item heapItem) {
	for position > 0 {
		parent := l.itemAt((position - 1) / 2)
		if !l.heapBefore(item, parent) {
			break
		}
		l.settle(position, parent)
		position = (position - 1) / 2
	}
	l.settle(position, item)
}

// siftDown places an item at or below a position, and returns where.
func (l *List) siftDown(position int64, item heapItem) int64 {
	for size := ListSize(l); position < size/2; {
		child := 2*position + 1
		least := l.itemAt(child)
		if child+1 < size {
			if right := l.itemAt(child + 1); l.heapBefore(right, least) {
				child, least = child+1, right
			}
		}
		if !l.heapBefore(least, item) {
			break
		}
		l.settle(position, least)
		position = child
	}
	l.settle(position, item)
	return position
}

func (l *List) heapAdd(v Value) {
	l.refreshRanks()
	item := l.itemFor(v)
	ListAdd(l, v)
	l.noteResized()
	l.siftUp(ListSize(l)-1, item)
}

func (l *List) heapRemoveAt(position int64) Value {
	l.refreshRanks()
	removed := ListGet(l, position)
	if Signalled() {
		return removed
	}
	last := l.itemAt(ListSize(l) - 1)
	l.removePart(ListSize(l)-1, ListSize(l))
	l.noteResized()
	if position < ListSize(l) && l.siftDown(position, last) == position && !Signalled() {
		l.siftUp(position, last)
	}
	return removed
}

func (l *List) heapify() {
	l.refreshRanks()
	for position := ListSize(l)/2 - 1; position >= 0 && !Signalled(); position-- {
		l.siftDown(position, l.itemAt(position))
	}
}

// NewHeapOf makes a PriorityQueue of the given elements.
func NewHeapOf(elements *List, ordering Value) *List {
	heap := NewHeap(ordering)
	ListAddAll(heap, elements)
	heap.heapify()
	return heap
}

// QueuePoll removes and returns the head of a PriorityQueue or an ArrayDeque, or null if it is empty.
func QueuePoll(l *List) Value {
	switch {
	case ListSize(l) == 0:
		return Value{}
	case IsHeap(l):
		return l.heapRemoveAt(0)
	}
	return ListRemoveAt(l, 0)
}
