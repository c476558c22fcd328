package wire

import "unicode/utf8"

// Numbers are written by hand because encoding/binary would link reflect into every guest.
func appendUint(dst []byte, n uint64, size int) []byte {
	for i := range size {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

func appendInt(dst []byte, n int64) []byte { return appendUint(dst, uint64(n), 8) }

func appendText(dst []byte, text string) []byte {
	return append(appendUint(dst, uint64(len(text)), 4), text...)
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// fields reads a payload. Past its end or a bound it gives zeros, and remembers that it did.
type fields struct {
	rest      []byte
	malformed bool
}

func (f *fields) take(size uint64) []byte {
	if size > uint64(len(f.rest)) {
		f.rest, f.malformed = nil, true
		return nil
	}
	taken := f.rest[:size]
	f.rest = f.rest[size:]
	return taken
}

func (f *fields) uint(size uint64) (n uint64) {
	for i, b := range f.take(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func (f *fields) atMost(limit, n uint64) uint64 {
	if n > limit {
		f.rest, f.malformed = nil, true
		return 0
	}
	return n
}

func (f *fields) int() int64   { return int64(f.uint(8)) }
func (f *fields) bool() bool   { return f.atMost(1, f.uint(1)) != 0 }
func (f *fields) text() string { return string(f.take(f.uint(4))) }

// clipped reads a text that its writer must have clipped to size.
func (f *fields) clipped(size uint64) string { return string(f.take(f.atMost(size, f.uint(4)))) }

func (f *fields) err() error {
	if f.malformed {
		return ErrMalformed
	}
	return nil
}

// Clip returns as many whole characters of text as fit in size bytes.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
