// Package jsonscan checks and steps through JSON text, as RFC 8259 defines it, without building values. It is a leaf,
// linked into both guest and host: the guest cannot afford to link encoding/json, whose scanner is also several times
// slower.
//
// Each function takes the offset at which to start and gives the one at which it stopped. One that can fail also gives
// what it expected there and did not find, or else the empty string.
package jsonscan

import (
	"strings"
	"unicode/utf8"
)

// TooDeep is what is expected of text that nests more deeply than was allowed.
const TooDeep = "less nesting"

// Check judges a whole text, which may nest so many levels deep.
func Check(text string, levels int) (end int, expected string) {
	if end, expected = Value(text, Space(text, 0), levels); expected == "" {
		if end = Space(text, end); end < len(text) {
			expected = "the end of the text"
		}
	}
	if utf8.ValidString(text[:end]) {
		return end, expected
	}
	for end = 0; ; {
		c, size := utf8.DecodeRuneInString(text[end:])
		if c == utf8.RuneError && size == 1 {
			return end, "UTF-8"
		}
		end += size
	}
}

// At is the byte at an offset, or 0 at the end.
func At(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// Space passes white space.
func Space(text string, at int) int {
	const spaces = 1<<' ' | 1<<'\n' | 1<<'\t' | 1<<'\r'
	for uint(at) < uint(len(text)) && text[at] <= ' ' && uint64(spaces)>>text[at]&1 != 0 {
		at++
	}
	return at
}

// Value passes a value that may nest so many levels deep. It does not check that strings are UTF-8.
func Value(text string, at, levels int) (end int, expected string) {
	word := "null"
	switch first := At(text, at); {
	case first == '"':
		end, _, expected = String(text, at)
		return end, expected
	case first == '-' || isDigit(first):
		return number(text, at)
	case first == '[' || first == '{':
		return container(text, at, levels)
	case first == 't':
		word = "true"
	case first == 'f':
		word = "false"
	}
	if !strings.HasPrefix(text[at:], word) {
		return at, "a value"
	}
	return at + len(word), ""
}

func container(text string, at, levels int) (end int, expected string) {
	if levels <= 0 {
		return at, TooDeep
	}
	closer, wanted := byte(']'), "',' or ']'"
	if text[at] == '{' {
		closer, wanted = '}', "',' or '}'"
	}
	if at = Space(text, at+1); At(text, at) == closer {
		return at + 1, ""
	}
	for {
		if closer == '}' {
			if At(text, at) != '"' {
				return at, "a key in double quotes"
			}
			if at, _, expected = String(text, at); expected != "" {
				return at, expected
			}
			if at = Space(text, at); At(text, at) != ':' {
				return at, "':'"
			}
			at = Space(text, at+1)
		}
		if at, expected = Value(text, at, levels-1); expected != "" {
			return at, expected
		}
		switch at = Space(text, at); At(text, at) {
		case closer:
			return at + 1, ""
		case ',':
			at = Space(text, at+1)
		default:
			return at, wanted
		}
	}
}

func number(text string, at int) (end int, expected string) {
	if text[at] == '-' {
		at++
	}
	if At(text, at) == '0' {
		at++
	} else {
		at, expected = digits(text, at)
	}
	if expected == "" && At(text, at) == '.' {
		at, expected = digits(text, at+1)
	}
	if expected == "" && At(text, at)|0x20 == 'e' {
		if at++; At(text, at) == '+' || At(text, at) == '-' {
			at++
		}
		return digits(text, at)
	}
	return at, expected
}

func digits(text string, at int) (end int, expected string) {
	for end = at; end < len(text) && isDigit(text[end]); {
		end++
	}
	if end == at {
		expected = "a digit"
	}
	return end, expected
}

func isDigit(c byte) bool { return c-'0' <= 9 }
