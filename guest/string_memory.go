package guest

// A short String has its text in the same allocation, which halves the allocations and the cache misses.

type withText[Bytes any] struct {
	header String
	bytes  Bytes
}

// blankString makes a String of a size in bytes, whose text the caller must write before anything reads it.
func blankString(size int, count int64) (s *String, text []byte) {
	Pay(stringCost + int64(size)/bytesPerUnit)
	switch {
	case size <= 16:
		both := new(withText[[16]byte])
		s, text = &both.header, both.bytes[:size]
	case size <= 32:
		both := new(withText[[32]byte])
		s, text = &both.header, both.bytes[:size]
	case size <= 48:
		both := new(withText[[48]byte])
		s, text = &both.header, both.bytes[:size]
	case size <= 80:
		both := new(withText[[80]byte])
		s, text = &both.header, both.bytes[:size]
	default:
		Reserve(int64(size))
		s, text = new(String), make([]byte, size)
	}
	s.text, s.count = textOfBytes(text), count
	return s, text
}

// copyString makes a String that keeps nothing else alive, from valid text with a known number of code points.
func copyString(text string, count int64) *String {
	s, bytes := blankString(len(text), count)
	copy(bytes, text)
	return s
}

func (s *String) part(from, to int, count int64) *String {
	switch size := to - from; {
	case size == len(s.text):
		return s
	case outlives(size, len(s.text)):
		return copyString(s.text[from:to], count)
	}
	Pay(stringCost)
	return &String{text: s.text[from:to], count: count}
}

// outlives reports whether a part is so much smaller than its whole that it is copied, to let the whole be collected.
func outlives(part, whole int) bool { return whole >= smallText && part < whole/4 }

// detached is a part of a text, copied if it may outlive the whole.
func detached(part string, whole int) string {
	if !outlives(len(part), whole) {
		return part
	}
	return copyString(part, 0).text
}
