package guest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A search pays for one window of text at a time, each twice the last, so that an early match stays cheap.
const firstWindow = 64

// findBytes is the byte offset of the first needle at or after from, or -1.
func findBytes(text, needle string, from int) int {
	if len(text)-from <= firstWindow {
		payScan((len(text) - from) / 4)
		if found := strings.Index(text[from:], needle); found >= 0 {
			return from + found
		}
		return -1
	}
	for window := firstWindow + len(needle); ; window *= 2 {
		to := min(from+window+len(needle), len(text))
		payScan((to - from) / 4)
		if found := strings.Index(text[from:to], needle); found >= 0 {
			return from + found
		}
		if to == len(text) {
			return -1
		}
		from += window
	}
}

func foldCase(c rune) rune { return unicode.ToLower(unicode.ToUpper(c)) }

// matchedBytes is the size of the prefix of text that matches, or -1. Case can change the size.
func matchedBytes(text, prefix string, ignoreCase bool) int {
	if !ignoreCase {
		if len(text) < len(prefix) || prefix != "" && text[0] != prefix[0] {
			Pay(1)
			return -1
		}
		payBytes(len(prefix))
		if text[:len(prefix)] != prefix {
			return -1
		}
		return len(prefix)
	}
	offset := 0
	for _, wanted := range prefix {
		Pay(4)
		c, size := utf8.DecodeRuneInString(text[offset:])
		if size == 0 || c != wanted && foldCase(c) != foldCase(wanted) {
			return -1
		}
		offset += size
	}
	return offset
}

// findAny gives the byte offsets of the first place at or after from that holds one of the needles.
func findAny(text string, needles []string, from int, ignoreCase bool) (start, end int) {
	if len(needles) == 1 && !ignoreCase {
		start = findBytes(text, needles[0], from)
		return start, start + len(needles[0])
	}
	for start = from; start <= len(text); start = skipCodePoints(text, start, 1) {
		for _, needle := range needles {
			if size := matchedBytes(text[start:], needle, ignoreCase); size >= 0 {
				return start, start + size
			}
		}
	}
	return -1, -1
}

// TextIndexOf is the position of the first needle at or after start, or -1.
func TextIndexOf(sequence Value, needle *String, start int64, ignoreCase bool) int64 {
	s := peek(sequence)
	start = min(max(start, 0), s.count)
	from := s.offsetOf(start)
	found, _ := findAny(s.text, []string{needle.text}, from, ignoreCase)
	if found < 0 {
		return -1
	}
	return start + s.countBetween(from, found)
}

// TextIndexOfChar is TextIndexOf for one code point.
func TextIndexOfChar(sequence Value, c rune, start int64, ignoreCase bool) int64 {
	return TextIndexOf(sequence, CharToString(c), start, ignoreCase)
}

// TextLastIndexOf is the position of the last needle at or before start, or -1.
func TextLastIndexOf(sequence Value, needle *String, start int64, ignoreCase bool) int64 {
	s := peek(sequence)
	position := min(start, s.count)
	for offset := s.offsetOf(position); position >= 0; position-- {
		if matchedBytes(s.text[offset:], needle.text, ignoreCase) >= 0 {
			return position
		}
		_, size := utf8.DecodeLastRuneInString(s.text[:offset])
		offset -= size
	}
	return -1
}

// TextHasAt reports whether the part stands at the position.
func TextHasAt(sequence Value, part *String, position int64, ignoreCase bool) bool {
	s := peek(sequence)
	if position < 0 || position > s.count-part.count {
		return false
	}
	return matchedBytes(s.text[s.offsetOf(position):], part.text, ignoreCase) >= 0
}

// forEachPiece calls visit with the byte offsets of each piece between delimiters. A limit of 0 is none.
func forEachPiece(text string, delimiters []string, ignoreCase bool, limit int64, visit func(from, to int)) {
	pieceStart, searchFrom := 0, 0
	for pieces := int64(1); pieces != limit && searchFrom <= len(text); pieces++ {
		start, end := findAny(text, delimiters, searchFrom, ignoreCase)
		if start < 0 {
			break
		}
		visit(pieceStart, start)
		pieceStart, searchFrom = end, end
		if start == end {
			searchFrom = skipCodePoints(text, end, 1)
		}
	}
	visit(pieceStart, len(text))
}

// StringReplace replaces every old with new.
func StringReplace(s, old, replacement *String, ignoreCase bool) *String {
	result, first := Template(), true
	forEachPiece(s.text, []string{old.text}, ignoreCase, 0, func(from, to int) {
		if !first {
			result.add(replacement.text, replacement.count)
		}
		first = false
		result.add(s.text[from:to], s.countBetween(from, to))
	})
	return BuilderFinish(result)
}

// StringSplit cuts a string at each of the delimiters, which are Strings or Chars, into at most limit pieces.
func StringSplit(s *String, delimiters *List, ignoreCase bool, limit int64) *List {
	Pay(ListSize(delimiters))
	Reserve(stringSize * ListSize(delimiters))
	texts := make([]string, 0, 2)
	for i := range ListSize(delimiters) {
		delimiter := ListGet(delimiters, i)
		if _, isChar := delimiter.Ref.(CharTag); isChar {
			delimiter.Ref = CharToString(delimiter.Char())
		}
		texts = append(texts, delimiter.Ref.(*String).text)
	}
	return s.split(texts, ignoreCase, limit)
}

// StringLines cuts a string at each CRLF, LF or CR.
func StringLines(s *String) *List {
	if findBytes(s.text, "\r", 0) < 0 {
		return s.split([]string{"\n"}, false, 0)
	}
	return s.split([]string{"\r\n", "\n", "\r"}, false, 0)
}

func (s *String) split(delimiters []string, ignoreCase bool, limit int64) *List {
	pieces := NewList(0)
	if limit < 0 {
		Raise(IllegalArgumentFault, "Limit must be non-negative, but was "+decimalText(limit))
		return pieces
	}
	if len(delimiters) == 1 && len(delimiters[0]) == 1 && !ignoreCase && limit == 0 {
		s.splitAtByte(pieces, delimiters[0])
		return pieces
	}
	forEachPiece(s.text, delimiters, ignoreCase, limit, func(from, to int) {
		Reserve(stringSize)
		ListAdd(pieces, Ref(s.between(from, to)))
	})
	return pieces
}

// splitAtByte is the usual split, for which counting the pieces first costs less than growing the list.
func (s *String) splitAtByte(pieces *List, delimiter string) {
	payScan(len(s.text) / 4)
	count := int64(strings.Count(s.text, delimiter)) + 1
	pieces.allocate(typeOfElement(Ref(s)), 0, count)
	for from := 0; count > 0; count-- {
		to := len(s.text)
		if count > 1 {
			to = from + strings.IndexByte(s.text[from:], delimiter[0])
		}
		Reserve(stringSize)
		ListAdd(pieces, Ref(s.between(from, to)))
		from = to + 1
	}
}
