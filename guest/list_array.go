package guest

// NewArray makes an empty array, to be filled by ListAdd. The capacity is only a hint.
func NewArray(capacity int64) *List { return newList(arrayFlavor, capacity) }

// IsArray reports whether l is an array of any kind.
func IsArray(l *List) bool { return l.flavor == arrayFlavor || l.flavor == bytesFlavor }

// IsByteArray reports whether l is a ByteArray.
func IsByteArray(l *List) bool { return l.flavor == bytesFlavor }

// ListRepeat makes a list that holds one element many times.
func ListRepeat(size int64, element Value) *List {
	l := NewList(0)
	if size < 0 {
		Raise(IllegalArgumentFault, "negative size: "+decimalText(size))
		return l
	}
	if size == 0 {
		return l
	}
	l.open(0, size, typeOfElement(element))
	if element.Bits == 0 && (element.Ref == nil || l.storage != referenceStorage) {
		return l // New memory holds zeros, and costs nothing until it is touched.
	}
	l.put(0, element)
	for done := int64(1); done < size; done *= 2 {
		l.move(done, l, 0, min(done, size-done))
	}
	return l
}

// become changes the class of a list that nothing else refers to.
func (l *List) become(flavor listFlavor) *List {
	l.flavor = flavor
	return l
}

// BecomeList turns a fresh array into a mutable list.
func BecomeList(fresh *List) *List { return fresh.become(plainFlavor) }

// BecomeLiteral turns a fresh array into the result of listOf.
func BecomeLiteral(fresh *List) *List { return fresh.become(literalFlavor) }

// BecomeArray turns a fresh list into an array.
func BecomeArray(fresh *List) *List { return fresh.become(arrayFlavor) }

// BecomeByteArray turns a fresh list of Ints into a ByteArray.
func BecomeByteArray(fresh *List) *List { return fresh.become(bytesFlavor) }

// NewByteArray makes a ByteArray. Its elements are signed, as on the JVM.
func NewByteArray(bytes []byte) *List {
	l := ListRepeat(int64(len(bytes)), Int(0))
	words := l.words()
	for i, b := range bytes {
		words[i] = int64(int8(b))
	}
	return BecomeByteArray(l)
}

// ByteArrayBytes is the low eight bits of each element.
func ByteArrayBytes(l *List) []byte {
	bytes := allocate[byte](0, ListSize(l), 1)
	for _, v := range l.each {
		bytes = append(bytes, byte(v.Bits))
	}
	return bytes
}

// ArrayDeepList turns an array, and the arrays directly or indirectly within it, into lists.
func ArrayDeepList(array *List) *List {
	converted := NewList(ListSize(array))
	if !descend() {
		return converted
	}
	for _, v := range array.each {
		if inner, ok := v.Ref.(*List); ok && IsArray(inner) {
			v = Ref(ArrayDeepList(inner))
		}
		ListAdd(converted, v)
	}
	ascend()
	return converted
}
