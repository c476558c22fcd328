package guest

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/effc/effc/guest/jsonscan"
)

// String is an immutable sequence of code points.
type String struct {
	text  string // always valid UTF-8
	count int64
	extra *stringExtra
}

// stringExtra holds what only long strings need.
type stringExtra struct {
	// capacity is the size of the buffer that text starts, or 0 if the string does not own one. Whoever appends to
	// the string first takes the buffer and the index, which makes `s += x` amortised O(len(x)).
	capacity int
	codePointIndex
}

// codePointIndex finds code points in text that is not ASCII. It grows only as far as it is asked to.
type codePointIndex struct {
	marks []int // marks[i] is the offset of code point i*markSpacing
	// The place found last, since most loops ask for its neighbour next.
	position int64
	offset   int
}

const (
	markSpacing = 32
	// bytesPerUnit is the number of bytes that one unit of fuel copies or compares.
	bytesPerUnit = 8
	// stringCost is the fuel for making a String, apart from its text.
	stringCost = 8
	// stringSize is the memory of a String and of the slot that holds it, apart from its text.
	stringSize = 64
	// smallText is the size below which keeping a whole text alive for the sake of a part does not matter.
	smallText = 256
)

var emptyString String

// payBytes pays for copying or comparing n bytes.
func payBytes(n int) { Pay(1 + int64(n)/bytesPerUnit) }

// payScan pays for looking at each of n bytes in turn.
func payScan(n int) { Pay(1 + int64(n)) }

// Literal makes the String of a constant. It runs once, so inlining it would only slow the build.
//
//go:noinline
func Literal(text string) *String { return NewString(text) }

// NewString makes a String from UTF-8. Each run of invalid bytes becomes U+FFFD.
func NewString(text string) *String {
	payBytes(len(text))
	if !utf8.ValidString(text) {
		payScan(len(text))
		Reserve(3 * int64(len(text)))
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	return validString(text)
}

// validString makes a String from text that is known to be valid.
func validString(text string) *String {
	Pay(stringCost + int64(len(text))/bytesPerUnit)
	return &String{text: text, count: countCodePoints(text)}
}

// countCodePoints takes away the bytes that continue a code point, eight at a time, in text that is valid.
func countCodePoints(text string) int64 {
	const highs = 0x8080808080808080
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		if word := jsonscan.Word(text); word&highs != 0 {
			count -= bits.OnesCount64(word &^ (word << 1) & highs)
		}
	}
	for i := range len(text) {
		if !utf8.RuneStart(text[i]) {
			count--
		}
	}
	return int64(count)
}

// UTF8 is the string's text.
func (s *String) UTF8() string { return s.text }

func (s *String) isASCII() bool { return s.count == int64(len(s.text)) }

// StringLength is the number of code points.
func StringLength(s *String) int64 { return s.count }

// StringAt is the code point at a position.
func StringAt(s *String, position int64) rune {
	if c, ok := StringTryAt(s, position); ok {
		return c
	}
	return s.decodeAt(position)
}

// StringTryAt is the fast path of StringAt.
func StringTryAt(s *String, position int64) (rune, bool) {
	if uint64(position) < uint64(len(s.text)) && s.isASCII() {
		return rune(s.text[position]), true
	}
	return 0, false
}

func (s *String) decodeAt(position int64) rune {
	if position < 0 || position >= s.count {
		Raise(StringIndexFault, "Index "+decimalText(position)+" out of bounds for length "+decimalText(s.count))
		return 0
	}
	c, _ := utf8.DecodeRuneInString(s.text[s.offsetOf(position):])
	return c
}

func decimalText(n int64) string { return strconv.FormatInt(n, 10) }

// offsetOf is the byte offset of a position, which is first brought within the string.
func (s *String) offsetOf(position int64) int {
	switch {
	case position <= 0:
		return 0
	case position >= s.count:
		return len(s.text)
	case s.isASCII():
		return int(position)
	case position < markSpacing:
		return skipCodePoints(s.text, 0, position)
	}
	if s.extra == nil {
		s.extra = &stringExtra{}
	}
	return s.extra.find(s.text, position)
}

func (x *codePointIndex) find(text string, position int64) int {
	if ahead := position - x.position; ahead < 0 || ahead >= markSpacing {
		mark := position / markSpacing
		if missing := mark + 1 - int64(len(x.marks)); missing > 0 {
			Reserve(16 * missing)
		}
		if x.marks == nil {
			x.marks = []int{0}
		}
		for int64(len(x.marks)) <= mark {
			x.marks = append(x.marks, skipCodePoints(text, x.marks[len(x.marks)-1], markSpacing))
		}
		x.position, x.offset = mark*markSpacing, x.marks[mark]
	}
	x.position, x.offset = position, skipCodePoints(text, x.offset, position-x.position)
	return x.offset
}

// forgetFrom drops what the index knows of the text after a position.
func (x *codePointIndex) forgetFrom(position int64) {
	x.marks = x.marks[:min(int64(len(x.marks)), position/markSpacing+1)]
	x.position, x.offset = 0, 0
}

func skipCodePoints(text string, offset int, count int64) int {
	Pay(count)
	for ; count > 0; count-- {
		offset++
		for offset < len(text) && !utf8.RuneStart(text[offset]) {
			offset++
		}
	}
	return offset
}

// countBetween is the number of code points between two byte offsets.
func (s *String) countBetween(from, to int) int64 {
	if s.isASCII() {
		return int64(to - from)
	}
	payBytes(to - from)
	return countCodePoints(s.text[from:to])
}

// StringOffset is the offset in bytes of a position.
func StringOffset(s *String, position int64) int64 { return int64(s.offsetOf(position)) }

// StringCountBetween is the number of code points between two offsets in bytes.
func StringCountBetween(s *String, from, to int64) int64 { return s.countBetween(int(from), int(to)) }

// between is the string between two byte offsets.
func (s *String) between(from, to int) *String { return s.part(from, to, s.countBetween(from, to)) }

// Substring is the part from start up to end.
func Substring(s *String, start, end int64) *String {
	if !s.checkRange(start, end) {
		return &emptyString
	}
	return s.part(s.offsetOf(start), s.offsetOf(end), end-start)
}

func (s *String) checkRange(start, end int64) bool {
	if start < 0 || start > end || end > s.count {
		Raise(StringIndexFault,
			"Range ["+decimalText(start)+", "+decimalText(end)+") out of bounds for length "+decimalText(s.count))
		return false
	}
	return true
}

// Concat joins two strings.
func Concat(a, b *String) *String {
	if size := len(a.text) + len(b.text); size < smallText/2 {
		joined, text := blankString(size, a.count+b.count)
		copy(text[copy(text, a.text):], b.text)
		return joined
	}
	var joined Builder
	BuilderString(&joined, a)
	BuilderString(&joined, b)
	return BuilderFinish(&joined)
}

// StringEqual reports whether two strings hold the same code points.
func StringEqual(a, b *String) bool {
	if len(a.text) != len(b.text) {
		return false
	}
	payBytes(len(a.text))
	return a.text == b.text
}

// StringCompare is the difference of the first code points that differ, or else of the lengths.
func StringCompare(a, b *String) int64 {
	shared := min(len(a.text), len(b.text))
	for i := range shared {
		if i%bytesPerUnit == 0 {
			Pay(2)
		}
		if a.text[i] == b.text[i] {
			continue
		}
		for !utf8.RuneStart(a.text[i]) {
			i--
		}
		left, _ := utf8.DecodeRuneInString(a.text[i:])
		right, _ := utf8.DecodeRuneInString(b.text[i:])
		return int64(left - right)
	}
	return a.count - b.count
}

// StringHashCode is the JVM's hash code, which is defined on UTF-16 units.
func StringHashCode(s *String) int64 {
	payScan(len(s.text))
	var hash int32
	for _, c := range s.text {
		if utf16.RuneLen(c) == 2 {
			high, low := utf16.EncodeRune(c)
			hash, c = 31*hash+high, low
		}
		hash = 31*hash + c
	}
	return int64(hash)
}

// TextOf is the content of a CharSequence, which is a String or a Builder.
func TextOf(sequence Value) *String {
	if s, ok := sequence.Ref.(*String); ok {
		return s
	}
	return sequence.Ref.(*Builder).ToString()
}

// peek is TextOf for callers that keep no part of the text, which spares a Builder a copy at its next edit.
func peek(sequence Value) *String {
	if s, ok := sequence.Ref.(*String); ok {
		return s
	}
	return sequence.Ref.(*Builder).view()
}

// TextLength is the length of a CharSequence.
func TextLength(sequence Value) int64 { return peek(sequence).count }

// TextAt is the code point at a position of a CharSequence.
func TextAt(sequence Value, position int64) rune { return StringAt(peek(sequence), position) }

// TextPart is the part of a CharSequence from start up to end.
func TextPart(sequence Value, start, end int64) *String {
	part := Substring(peek(sequence), start, end)
	if _, changes := sequence.Ref.(*Builder); !changes {
		return part
	}
	return copyString(part.text, part.count)
}
