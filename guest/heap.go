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
func (l *List) heapBefore(a, b Value) bool {
	stamp := l.stamp
	before := !Signalled() && compareBy(l.extra.ordering, a, b) < 0
	if !Signalled() && l.stamp != stamp {
		ConcurrentChange()
	}
	return before && !Signalled()
}

// siftUp places v at or above a position.
func (l *List) siftUp(position int64, v Value) {
	for position > 0 {
		parent := ListGet(l, (position-1)/2)
		if !l.heapBefore(v, parent) {
			break
		}
		ListSet(l, position, parent)
		position = (position - 1) / 2
	}
	l.settle(position, v)
}

// siftDown places v at or below a position, and returns where.
func (l *List) siftDown(position int64, v Value) int64 {
	for size := ListSize(l); position < size/2; {
		child := 2*position + 1
		least := ListGet(l, child)
		if child+1 < size {
			if right := ListGet(l, child+1); l.heapBefore(right, least) {
				child, least = child+1, right
			}
		}
		if !l.heapBefore(least, v) {
			break
		}
		ListSet(l, position, least)
		position = child
	}
	l.settle(position, v)
	return position
}

// settle ends a sift, in a heap that a comparison may have shrunk.
func (l *List) settle(position int64, v Value) {
	if position < ListSize(l) {
		ListSet(l, position, v)
	}
}

func (l *List) heapAdd(v Value) {
	ListAdd(l, v)
	l.siftUp(ListSize(l)-1, v)
}

func (l *List) heapRemoveAt(position int64) Value {
	removed := ListGet(l, position)
	if Signalled() {
		return removed
	}
	last := ListRemoveAt(l, ListSize(l)-1)
	if position < ListSize(l) && l.siftDown(position, last) == position && !Signalled() {
		l.siftUp(position, last)
	}
	return removed
}

func (l *List) heapify() {
	for position := ListSize(l)/2 - 1; position >= 0 && !Signalled(); position-- {
		l.siftDown(position, ListGet(l, position))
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
