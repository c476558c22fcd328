package guest

// hashing is a way to hash values that agrees with Equal. Neither way is seeded.
type hashing uint8

const (
	// jvmHashing gives Kotlin's hashCode in its low 32 bits.
	jvmHashing hashing = iota
	// keyHashing is for tables. Under Kotlin's, the points of a grid collide by the dozen.
	keyHashing
)

var lastIdentity int64

// HashCode is hashCode.
func HashCode(v Value) int64 {
	if hasher, ok := v.Ref.(Hasher); ok {
		return overriddenHashCode(hasher)
	}
	return PlainHashCode(v)
}

// PlainHashCode is the hashCode that a value would have if its class did not override it.
func PlainHashCode(v Value) int64 { return int64(int32(jvmHashing.derive(v))) }

func overriddenHashCode(hasher Hasher) int64 {
	Spend()
	hash := hasher.HashCode()
	RefuseCapture()
	return hash
}

// intHashCode is that of a JVM Int if n fits in one, and of a Long if not.
func intHashCode(n int64) int32 {
	if n == int64(int32(n)) {
		return int32(n)
	}
	return int32(n ^ n>>32)
}

// identityHash numbers objects in the order that they are asked, so that runs repeat.
func identityHash(identity *int64) uint64 {
	if *identity == 0 {
		lastIdentity++
		*identity = lastIdentity
	}
	return scramble(uint64(*identity)) >> 33
}

func (h hashing) of(v Value) uint64 {
	if hasher, ok := v.Ref.(Hasher); ok {
		return uint64(overriddenHashCode(hasher))
	}
	return h.derive(v)
}

func (h hashing) derive(v Value) uint64 {
	Spend()
	switch ref := v.Ref.(type) {
	case nil:
		return 0
	case IntTag, CharTag:
		if h == keyHashing {
			return uint64(v.Bits)
		}
		return uint64(intHashCode(v.Bits))
	case DoubleTag:
		bits := uint64(DoubleBits(v.Double()))
		return bits ^ bits>>32
	case BoolTag:
		return uint64(1237 - 6*v.Bits)
	case *String:
		return uint64(StringHashCode(ref))
	}
	if !descend() {
		return 0
	}
	hash := h.ofParts(v.Ref)
	ascend()
	return hash
}

// sequence adds the hash of the next of several ordered parts.
func (h hashing) sequence(sofar, next uint64) uint64 {
	if h == keyHashing {
		return scramble(sofar+1) + next
	}
	return 31*sofar + next
}

// member prepares the hash of one of several unordered parts for adding up.
func (h hashing) member(hash uint64) uint64 {
	if h == keyHashing {
		return scramble(hash + 1)
	}
	return hash
}

func (h hashing) ofEntry(key, value Value) uint64 {
	hash := h.of(key)
	if Signalled() {
		return 0
	}
	return h.member(hash) ^ h.of(value)
}

func (h hashing) ofParts(reference any) (hash uint64) {
	switch ref := reference.(type) {
	case *List:
		return h.ofList(ref)
	case *Set:
		for v := range ref.each {
			hash += h.member(h.of(v))
		}
	case *Map:
		for key, value := range ref.each {
			hash += h.member(h.ofEntry(key, value))
		}
	case *MapEntry:
		return h.ofEntry(ref.key, EntryValue(ref))
	case Object:
		return h.ofObject(ref)
	}
	return hash
}

func (h hashing) ofList(l *List) uint64 {
	switch {
	case l.flavor >= rangeFlavor && h == keyHashing:
		// A range equals the progression with the same elements.
		return uint64(rangeHashCode(listFrom(l.source(), plainFlavor)))
	case l.flavor >= rangeFlavor:
		return uint64(rangeHashCode(l))
	case !IsList(l):
		return identityHash(&l.needExtra().identity)
	}
	hash := uint64(1)
	for i := int64(0); i < ListSize(l) && !Signalled(); i++ {
		hash = h.sequence(hash, h.of(ListGet(l, i)))
	}
	return hash
}

func (h hashing) ofObject(o Object) (hash uint64) {
	class, fields := describeRecord(o)
	switch {
	case describer.kind == plainKind:
		hash = identityHash(describer.identity)
	case describer.kind == entryKind:
		hash = scramble(uint64(describer.ordinal)+1) >> 33
	case len(fields) == 0:
		hash = uint64(StringHashCode(&String{text: class.Name}))
	}
	for i := 0; i < len(fields) && !Signalled(); i++ {
		if _, isInt := fields[i].Ref.(IntTag); isInt && h == keyHashing {
			hash = h.sequence(hash, uint64(fields[i].Bits))
		} else {
			hash = h.sequence(hash, h.of(fields[i]))
		}
	}
	releaseFields(fields)
	return hash
}
