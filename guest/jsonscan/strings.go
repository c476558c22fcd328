package jsonscan

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MostEscaped is the most bytes that AppendEscaped makes of one.
const MostEscaped = len(`\u0000`)

var (
	// meanings gives the byte that a backslash and a letter stand for, and letters the way back.
	meanings = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	letters  = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}
)

// Word is the first eight bytes of a text, with the first one lowest.
func Word(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// marks has the high bit set of the first byte in a word that cannot stand for itself in a string, and of none before.
func marks(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// A subtraction borrows from the high bit of a byte that is too small.
	return ((word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) &^ word & highs
}

func isPlain(c byte) bool { return c >= ' ' && c != '"' && c != '\\' }

// plain passes the bytes that stand for themselves, eight at a time while it can.
func plain(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if found := marks(Word(text[at : at+8])); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && isPlain(text[at]) {
		at++
	}
	return at
}

// appendPlain is plain, and appends what it passes. Copying each word as it is read beats a call of memmove for the
// short stretches between escapes.
func appendPlain(dst []byte, text string, at int) ([]byte, int) {
	for ; at+8 <= len(text) && cap(dst)-len(dst) >= 8; at += 8 {
		word, size := Word(text[at:at+8]), len(dst)
		dst = dst[:size+8]
		b := dst[size : size+8]
		b[0], b[1], b[2], b[3] = byte(word), byte(word>>8), byte(word>>16), byte(word>>24)
		b[4], b[5], b[6], b[7] = byte(word>>32), byte(word>>40), byte(word>>48), byte(word>>56)
		if found := marks(word); found != 0 {
			kept := bits.TrailingZeros64(found) / 8
			return dst[:size+kept], at + kept
		}
	}
	for ; at < len(text) && isPlain(text[at]); at++ {
		dst = append(dst, text[at])
	}
	return dst, at
}

// String passes the string whose quote is at the offset, and reports whether it has an escape.
func String(text string, at int) (end int, escapes bool, expected string) {
	for at++; ; escapes = true {
		switch at = plain(text, at); At(text, at) {
		case '"':
			return at + 1, escapes, ""
		case '\\':
			if meanings[At(text, at+1)] != 0 {
				at += 2
			} else if _, size := unicodeEscape(text[at:]); size > 0 {
				at += size
			} else {
				return at + 1, escapes, "an escape"
			}
		default:
			return at, escapes, `a closing '"'`
		}
	}
}

// unicodeEscape reads a code point that is written as one or two \u escapes. The size is 0 if there is none.
func unicodeEscape(text string) (c rune, size int) {
	high, ok := escapedUnit(text)
	if !ok {
		return 0, 0
	}
	low, _ := escapedUnit(text[MostEscaped:])
	if c = utf16.DecodeRune(high, low); c != utf8.RuneError {
		return c, 2 * MostEscaped
	}
	return high, MostEscaped
}

func escapedUnit(text string) (rune, bool) {
	if len(text) < MostEscaped || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:MostEscaped], 16, 16)
	return rune(unit), err == nil
}

// AppendUnescaped appends the text that stands between the quotes of a checked string. That is never longer. Half a
// surrogate pair becomes U+FFFD.
func AppendUnescaped(dst []byte, content string) []byte {
	for at := 0; ; {
		var end int
		if dst, end = appendPlain(dst, content, at); end == len(content) {
			return dst
		}
		if meaning := meanings[At(content, end+1)]; meaning != 0 {
			dst, at = append(dst, meaning), end+2
		} else {
			c, size := unicodeEscape(content[end:])
			dst, at = utf8.AppendRune(dst, c), end+max(size, 1)
		}
	}
}

// AppendEscaped appends text as it must stand between quotes. It works by bytes, so text may be cut anywhere.
func AppendEscaped(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	for at := 0; ; {
		var end int
		if dst, end = appendPlain(dst, text, at); end == len(text) {
			return dst
		}
		if c := text[end]; letters[c] != 0 {
			dst = append(dst, '\\', letters[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		at = end + 1
	}
}

// Key passes a member's name and its colon if they are written just so, with no escape or space, as a record's usually
// are. Otherwise it stays.
func Key(text string, at int, name string) (end int, found bool) {
	end = at + len(name) + len(`"":`)
	if end > len(text) || text[at] != '"' || text[end-2] != '"' || text[end-1] != ':' {
		return at, false
	}
	for i, written := 0, text[at+1:end-2]; i < len(written); i++ {
		if written[i] != name[i] || !isPlain(written[i]) {
			return at, false
		}
	}
	return end, true
}
