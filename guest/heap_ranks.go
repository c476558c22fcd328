package guest

// heapRanking spares a heap most calls of its comparator, each of which reads two elements from far apart in memory.
// It keeps each element's first key beside it. The compiler asks for one only where that key can never change.
type heapRanking struct {
	selector Func1
	// flip is all ones for a descending order.
	flip int64
	// exact is set if elements with the same key tie.
	exact bool
	// ranks matches the elements for as long as the heap has this stamp.
	ranks []int64
	stamp uint32
}

// heapItem is an element with its rank, which is 0 in a heap that has no ranking.
type heapItem struct {
	Value
	rank int64
}

// HeapRankBy tells a heap that its comparator first compares the Int or Double that a selector gives.
func HeapRankBy(l *List, selector Func1, descending, exact bool) {
	Pay(collectionCost)
	ranking := &heapRanking{selector: selector, exact: exact, stamp: l.stamp - 1}
	if descending {
		ranking.flip = -1
	}
	l.needExtra().ranking = ranking
}

func (l *List) itemFor(v Value) heapItem {
	r := l.extra.ranking
	if r == nil || Signalled() {
		return heapItem{Value: v}
	}
	Spend()
	key := r.selector.Call1(v)
	if RefuseCapture(); storageFor(key) == doubleStorage {
		key.Bits = orderedBits(key.Bits)
	}
	return heapItem{v, key.Bits ^ r.flip}
}

func (l *List) itemAt(position int64) heapItem {
	item := heapItem{Value: ListGet(l, position)}
	if r := l.extra.ranking; r != nil && position < int64(len(r.ranks)) {
		item.rank = r.ranks[position]
	}
	return item
}

// settle puts an item in a heap that a comparison may have shrunk.
func (l *List) settle(position int64, item heapItem) {
	if position >= int64(l.size) {
		return
	}
	ListSet(l, position, item.Value)
	if r := l.extra.ranking; r != nil && position < int64(len(r.ranks)) {
		r.ranks[position] = item.rank
	}
}

// refreshRanks catches up with changes that were made to the heap as a list.
func (l *List) refreshRanks() {
	if r := l.extra.ranking; r == nil || r.stamp == l.stamp {
		return
	}
	l.noteResized()
	for i, v := range l.each {
		l.settle(i, l.itemFor(v))
	}
}

// noteResized follows a change at the end of the heap, which leaves the other ranks right.
func (l *List) noteResized() {
	if r := l.extra.ranking; r != nil {
		r.ranks, r.stamp = extendTo(r.ranks, int64(l.size), wordSize), l.stamp
	}
}
