package guest

// Indexed is an IndexedValue. It belongs to the runtime so that withIndex can be a live view, which a for loop walks
// by position like any other list.
type Indexed struct {
	position int64
	element  Value
}

var indexedClass = Class{Name: "IndexedValue", Fields: []string{"index", "value"}}

// NewIndexed pairs a position with an element.
func NewIndexed(position int64, element Value) *Indexed {
	Spend()
	return &Indexed{position, element}
}

// IndexedPosition is the index.
func IndexedPosition(i *Indexed) int64 { return i.position }

// IndexedElement is the value.
func IndexedElement(i *Indexed) Value { return i.element }

// Describe makes it compare, print and encode like a data class.
func (i *Indexed) Describe(d *Description) {
	d.Record(&indexedClass)
	d.Add(Int(i.position))
	d.Add(i.element)
}

// indexedView is the source of a list that pairs each element of another with its position.
type indexedView struct{ list *List }

func (v indexedView) size() int64  { return ListSize(v.list) }
func (v indexedView) stamp() int64 { return ListStamp(v.list) }

func (v indexedView) at(position int64) Value {
	return Ref(NewIndexed(position, ListGet(v.list, position)))
}

// ListIndexed is a live view of the elements, each with its position.
func ListIndexed(l *List) *List {
	Pay(collectionCost)
	switch l.source().(type) {
	case indexedView, *setWalk:
		// Views of views would make each access cost as much as their depth, and a walk must not be kept.
		l = ListCopy(l)
	}
	return listFrom(indexedView{l}, plainFlavor)
}
