package guest

// keyTree finds the keys of a sorted table. It is a treap over the table's slots, whose hash fields hold the
// priorities. They come from the table's stamp, so that the tree's shape, and so the fuel, is the same in every run.
type keyTree struct {
	ordering Value
	// nodes is indexed by slot. The root is the left child of node 0.
	nodes []treeNode
}

type treeNode struct {
	children [2]int32
	parent   int32
}

const (
	leftSide     = 0
	rightSide    = 1
	treeNodeSize = 12
)

func (t *keyTable) findSorted(key Value) tablePlace {
	var place tablePlace
	if t.count == 0 {
		return place
	}
	stamp := t.stamp
	for slot := t.tree.nodes[0].children[leftSide]; slot != 0; slot = t.tree.nodes[slot].children[place.side] {
		order := compareBy(t.tree.ordering, key, t.key(slot))
		switch {
		case !t.undisturbed(stamp):
			return tablePlace{}
		case order == 0:
			return tablePlace{slot: slot}
		case order < 0:
			place = tablePlace{parent: slot, side: leftSide}
		default:
			place = tablePlace{parent: slot, side: rightSide}
		}
	}
	return place
}

// below is the slot of the greatest key that is less than the one that was searched for, or 0.
func (t *keyTable) below(place tablePlace) int32 {
	switch {
	case place.slot != 0:
		return t.before(place.slot)
	case place.side == rightSide:
		return place.parent
	}
	return t.before(place.parent)
}

func (t *keyTable) attach(slot int32, place tablePlace) {
	tree := t.tree
	tree.nodes = extendTo(tree.nodes, int64(slot)+1, treeNodeSize)
	t.link(slot, t.below(place))
	priority := uint32(scramble(uint64(t.stamp)))
	t.slots[slot].hash = priority
	tree.nodes[slot] = treeNode{}
	tree.adopt(place.parent, place.side, slot)
	for parent := place.parent; parent != 0 && t.slots[parent].hash < priority; parent = tree.nodes[slot].parent {
		tree.rotateUp(slot)
	}
}

func (tree *keyTree) adopt(parent int32, side uint8, child int32) {
	tree.nodes[parent].children[side] = child
	if child != 0 {
		tree.nodes[child].parent = parent
	}
}

func (tree *keyTree) sideOf(slot int32) uint8 {
	if tree.nodes[tree.nodes[slot].parent].children[leftSide] == slot {
		return leftSide
	}
	return rightSide
}

func (tree *keyTree) rotateUp(slot int32) {
	Spend()
	parent, side := tree.nodes[slot].parent, tree.sideOf(slot)
	tree.adopt(tree.nodes[parent].parent, tree.sideOf(parent), slot)
	tree.adopt(parent, side, tree.nodes[slot].children[1-side])
	tree.adopt(slot, 1-side, parent)
}

func (tree *keyTree) detach(slot int32, slots []tableSlot) {
	for {
		left, right := tree.nodes[slot].children[leftSide], tree.nodes[slot].children[rightSide]
		switch {
		case left == 0 || right == 0:
			tree.adopt(tree.nodes[slot].parent, tree.sideOf(slot), max(left, right))
			return
		case slots[left].hash > slots[right].hash:
			tree.rotateUp(left)
		default:
			tree.rotateUp(right)
		}
	}
}

// nearest is the slot of the closest key above or below the given one, which counts itself if inclusive, or 0.
func (t *keyTable) nearest(key Value, above, inclusive bool) int32 {
	place := t.find(key)
	switch {
	case Signalled():
		return 0
	case place.slot != 0 && inclusive:
		return place.slot
	case !above:
		return t.below(place)
	case place.slot != 0:
		return t.after(place.slot)
	}
	return t.after(t.below(place))
}

// SetNearest is the element of a sorted set, or of a view of a sorted map, with the closest key above or below the
// given one, or null.
func SetNearest(s *Set, key Value, above, inclusive bool) Value {
	return s.elementOrNull(s.table.nearest(key, above, inclusive))
}

// SetBetween lists the elements of a sorted set, or of a view of a sorted map, whose keys lie between two others. A
// null bound is no bound.
func SetBetween(s *Set, low Value, lowInclusive bool, high Value, highInclusive bool) *List {
	t, between := s.table, NewList(0)
	stamp, slot := t.stamp, t.after(0)
	if low.Ref != nil {
		slot = t.nearest(low, true, lowInclusive)
	}
	for ; slot != 0; slot = t.after(slot) {
		Spend()
		if high.Ref != nil {
			order := compareBy(t.tree.ordering, t.key(slot), high)
			if !t.undisturbed(stamp) || order > 0 || order == 0 && !highInclusive {
				break
			}
		}
		ListAdd(between, s.element(slot))
	}
	return between
}
