package guest

import (
	"unicode"
	"unicode/utf8"
)

// StringRepeat joins so many copies of a string.
func StringRepeat(s *String, times int64) *String {
	if times < 0 {
		Raise(IllegalArgumentFault, "Count 'n' must be non-negative, but was "+decimalText(times)+".")
	}
	var result Builder
	result.repeat(s, times)
	return BuilderFinish(&result)
}

// StringPad fills a string up to a length, at its start or its end.
func StringPad(s *String, length int64, filler rune, atStart bool) *String {
	if length < 0 {
		Raise(IllegalArgumentFault, "Desired length "+decimalText(length)+" is less than zero.")
	}
	if length <= s.count {
		return s
	}
	result := Template()
	result.writePadded(s, length, filler, atStart)
	return BuilderFinish(result)
}

func (b *Builder) writePadded(s *String, length int64, filler rune, atStart bool) {
	if atStart {
		b.repeat(CharToString(filler), length-s.count)
	}
	b.add(s.text, s.count)
	if !atStart {
		b.repeat(CharToString(filler), length-s.count)
	}
}

// StringTrim removes white space from either end or both.
func StringTrim(s *String, atStart, atEnd bool) *String {
	from, to, count := 0, len(s.text), s.count
	for ; atStart && from < to; count-- {
		Pay(2)
		c, size := utf8.DecodeRuneInString(s.text[from:])
		if !CharIsWhitespace(c) {
			break
		}
		from += size
	}
	for ; atEnd && from < to; count-- {
		Pay(2)
		c, size := utf8.DecodeLastRuneInString(s.text[:to])
		if !CharIsWhitespace(c) {
			break
		}
		to -= size
	}
	return s.part(from, to, count)
}

// StringReversed has the code points in the opposite order.
func StringReversed(s *String) *String {
	payScan(2 * len(s.text))
	result, reversed := blankString(len(s.text), s.count)
	end := len(reversed)
	for _, c := range s.text {
		end -= utf8.RuneLen(c)
		utf8.EncodeRune(reversed[end:], c)
	}
	return result
}

// StringUppercase converts to upper case, by the rules of no particular language.
func StringUppercase(s *String) *String {
	if s.isASCII() {
		return s.withOtherCase('a')
	}
	var result Builder
	payScan(2 * len(s.text))
	result.grow(len(s.text))
	for _, c := range s.text {
		switch {
		case c == 'ß':
			result.write("SS")
		case c >= 'ﬀ' && c <= 'ﬆ':
			result.write([...]string{"FF", "FI", "FL", "FFI", "FFL", "ST", "ST"}[c-'ﬀ'])
		default:
			result.writeRune(unicode.ToUpper(c))
		}
	}
	return BuilderFinish(&result)
}

// StringLowercase converts to lower case, by the rules of no particular language.
func StringLowercase(s *String) *String {
	if s.isASCII() {
		return s.withOtherCase('A')
	}
	var result Builder
	payScan(2 * len(s.text))
	result.grow(len(s.text))
	for offset, c := range s.text {
		switch {
		case c == 'İ':
			result.write("i\u0307")
		case c == 'Σ' && endsWord(s.text[:offset], s.text[offset+len("Σ"):]):
			result.writeRune('ς')
		default:
			result.writeRune(unicode.ToLower(c))
		}
	}
	return BuilderFinish(&result)
}

// withOtherCase changes the case of the letters, in ASCII text, of the alphabet that starts at a.
func (s *String) withOtherCase(a byte) *String {
	const letters, caseBit = 26, 0x20
	payScan(len(s.text) / 2)
	first := 0
	for first < len(s.text) && s.text[first]-a >= letters {
		first++
	}
	if first == len(s.text) {
		return s
	}
	changed, text := blankString(len(s.text), s.count)
	for i := range text {
		if text[i] = s.text[i]; text[i]-a < letters {
			text[i] ^= caseBit
		}
	}
	return changed
}

func endsWord(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.ToUpper(previous) != unicode.ToLower(previous) && unicode.ToUpper(next) == unicode.ToLower(next)
}

// StringFoldCase maps each code point to the one that stands for all of its cases.
func StringFoldCase(s *String) *String {
	var result Builder
	payScan(4 * len(s.text))
	for _, c := range s.text {
		result.writeRune(foldCase(c))
	}
	return BuilderFinish(&result)
}

// StringChars lists the code points.
func StringChars(s *String) *List {
	payScan(len(s.text))
	chars := NewList(s.count)
	for _, c := range s.text {
		ListAdd(chars, Char(c))
	}
	return chars
}

// StringOfChars joins a list of code points.
func StringOfChars(chars *List) *String {
	result := Template()
	for i := range ListSize(chars) {
		result.writeRune(ListGet(chars, i).Char())
	}
	return BuilderFinish(result)
}
