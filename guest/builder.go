package guest

import (
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

// Builder is a string under construction: a template's, or a script's StringBuilder. Its zero value is empty.
type Builder struct {
	bytes []byte
	// content holds the count and the index. Its text is brought up to date by view.
	content String
	// lent is the length of the prefix of bytes that Strings point to, and that must never change.
	lent     int
	identity int64
}

const (
	smallestBuffer = 32
	// longestInt is the length of the least Int in decimal.
	longestInt = 20
)

// scratch builds each string during whose making no script code runs.
var scratch Builder

// Template gives an empty Builder, which must be finished before anything else is done.
func Template() *Builder {
	BuilderClear(&scratch)
	return &scratch
}

var builderClass = Class{Name: "StringBuilder"}

// NewBuilder makes an empty Builder.
func NewBuilder() *Builder { return &Builder{} }

// Describe implements Object.
func (b *Builder) Describe(d *Description) { d.Plain(&builderClass, &b.identity) }

// ToString is the content so far. It shares the buffer, which a later edit then copies.
func (b *Builder) ToString() *String {
	Pay(stringCost)
	b.lent = len(b.bytes)
	return &String{text: textOfBytes(b.bytes), count: b.content.count}
}

// view is the content, good until the next edit.
func (b *Builder) view() *String {
	b.content.text = textOfBytes(b.bytes)
	return &b.content
}

func textOfBytes(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// BuilderFinish takes the content, with the room after it, and leaves the Builder empty.
func BuilderFinish(b *Builder) *String {
	if b == &scratch && len(b.bytes) < smallText/2 {
		s := copyString(textOfBytes(b.bytes), b.content.count)
		BuilderClear(b)
		return s
	}
	Pay(stringCost)
	s := &String{text: textOfBytes(b.bytes), count: b.content.count, extra: b.content.extra}
	if len(s.text) >= smallText/2 {
		if s.extra == nil {
			s.extra = &stringExtra{}
		}
		s.extra.capacity = cap(b.bytes)
	}
	b.bytes, b.content, b.lent = nil, String{}, 0
	return s
}

// grow pays for n more bytes and makes room for them.
func (b *Builder) grow(n int) {
	payBytes(n)
	b.ensure(n)
}

func (b *Builder) ensure(n int) {
	if cap(b.bytes)-len(b.bytes) < n {
		b.makeRoom(n)
	}
}

// makeRoom doubles a buffer, but grows a large one by half so that it can use more of the memory budget.
//
//go:noinline
func (b *Builder) makeRoom(n int) {
	const large = 4 << 20
	size := len(b.bytes)
	b.reallocate(max(size+n+min(n, smallText), size+max(size/2, min(size, large)), smallestBuffer))
}

// reallocate pays no fuel, which must not depend on how much room there happened to be. Growing copies no more than a
// few times the bytes that have been paid for.
func (b *Builder) reallocate(capacity int) {
	Reserve(int64(capacity))
	b.bytes, b.lent = append(make([]byte, 0, capacity), b.bytes...), 0
}

func (b *Builder) add(text string, count int64) {
	payBytes(len(text))
	b.ensure(len(text))
	b.bytes = append(b.bytes, text...)
	b.content.count += count
}

// write appends valid UTF-8.
func (b *Builder) write(text string) {
	payBytes(len(text))
	b.add(text, countCodePoints(text))
}

func (b *Builder) writeASCII(text []byte) { b.add(textOfBytes(text), int64(len(text))) }

func (b *Builder) writeRune(c rune) {
	Spend()
	b.ensure(utf8.UTFMax)
	b.bytes = utf8.AppendRune(b.bytes, c)
	b.content.count++
}

// repeat appends a string any number of times.
func (b *Builder) repeat(s *String, times int64) {
	if times <= 0 || s.count == 0 {
		return
	}
	// No budget reaches this size, and the product cannot overflow below it.
	const beyondAnyBudget = 1 << 50
	size := int(min(times, beyondAnyBudget/int64(len(s.text)))) * len(s.text)
	Reserve(int64(size))
	b.grow(size)
	start := len(b.bytes)
	b.bytes = append(b.bytes, s.text...)
	for done := len(s.text); done < size; done = len(b.bytes) - start {
		b.bytes = append(b.bytes, b.bytes[start:start+min(done, size-done)]...)
	}
	b.content.count += times * s.count
}

// BuilderString appends a string. Like the next three it returns the Builder, so that a template is one expression.
func BuilderString(b *Builder, s *String) *Builder {
	if s.extra != nil && s.extra.capacity > 0 && len(b.bytes) == 0 && cap(b.bytes) <= 2*smallText {
		b.bytes = unsafe.Slice(unsafe.StringData(s.text), s.extra.capacity)[:len(s.text)]
		b.content, b.lent = String{count: s.count, extra: s.extra}, len(s.text)
		s.extra.capacity, s.extra = 0, nil
		return b
	}
	b.add(s.text, s.count)
	return b
}

// BuilderChar appends a code point. One that UTF-8 cannot hold becomes U+FFFD.
func BuilderChar(b *Builder, c rune) *Builder {
	b.writeRune(c)
	return b
}

// BuilderInt appends an Int in decimal.
func BuilderInt(b *Builder, n int64) *Builder {
	Pay(stringCost)
	b.ensure(longestInt)
	before := len(b.bytes)
	b.bytes = strconv.AppendInt(b.bytes, n, 10)
	b.content.count += int64(len(b.bytes) - before)
	return b
}

// BuilderDouble appends a Double as the JVM prints it.
func BuilderDouble(b *Builder, f float64) *Builder {
	var digits [32]byte
	b.writeASCII(appendDouble(digits[:0], f))
	return b
}

// BuilderValue appends the string form of any value.
func BuilderValue(b *Builder, v Value) {
	switch ref := v.Ref.(type) {
	case *String:
		BuilderString(b, ref)
	case CharTag:
		b.writeRune(rune(v.Bits))
	case IntTag:
		BuilderInt(b, v.Bits)
	default:
		printValue(b, v)
	}
}

// BuilderReplace puts a string in place of the part from start up to end. The end may lie beyond the content.
func BuilderReplace(b *Builder, start, end int64, with *String) {
	content := b.view()
	end = min(end, content.count)
	if !content.checkRange(start, end) {
		return
	}
	from, to := content.offsetOf(start), content.offsetOf(end)
	if from < b.lent {
		payBytes(len(b.bytes))
		b.reallocate(len(b.bytes) + len(with.text) + smallestBuffer)
	}
	payBytes(len(with.text))
	if growth := len(with.text) - (to - from); growth != 0 {
		b.grow(max(growth, 0))
		// Moving bytes within one buffer is several times cheaper than other work on them.
		payBytes((len(b.bytes) - to) / 4)
	}
	if content.extra != nil && (len(with.text) != to-from || with.count != 1 || end-start != 1) {
		content.extra.forgetFrom(start)
	}
	b.bytes = slices.Replace(b.bytes, from, to, unsafe.Slice(unsafe.StringData(with.text), len(with.text))...)
	content.count += with.count - (end - start)
}

// BuilderClear empties the Builder.
func BuilderClear(b *Builder) {
	if b.lent > 0 {
		b.bytes, b.lent = nil, 0
	}
	b.bytes, b.content = b.bytes[:0], String{}
}
