package guest

import (
	"unicode"
	"unicode/utf8"
)

// asciiStrings holds the one-character strings, each filled in when it is first asked for.
var asciiStrings [utf8.RuneSelf]String

// CharToString is the string of one code point.
func CharToString(c rune) *String {
	Pay(1)
	if uint32(c) >= utf8.RuneSelf {
		return &String{text: string(c), count: 1}
	}
	s := &asciiStrings[c]
	if s.count == 0 {
		s.text, s.count = string(c), 1
	}
	return s
}

// CharIsLetter reports whether c is a letter.
func CharIsLetter(c rune) bool { return unicode.IsLetter(c) }

// CharIsDigit reports whether c is a decimal digit of any script.
func CharIsDigit(c rune) bool { return unicode.IsDigit(c) }

// CharIsUpperCase reports whether c is in upper case.
func CharIsUpperCase(c rune) bool {
	return unicode.IsUpper(c) || c >= utf8.RuneSelf && unicode.Is(unicode.Other_Uppercase, c)
}

// CharIsLowerCase reports whether c is in lower case.
func CharIsLowerCase(c rune) bool {
	return unicode.IsLower(c) || c >= utf8.RuneSelf && unicode.Is(unicode.Other_Lowercase, c)
}

// CharIsWhitespace reports whether Kotlin takes c for white space.
func CharIsWhitespace(c rune) bool {
	if c < utf8.RuneSelf {
		return c >= '\t' && c <= '\r' || c >= 0x1C && c <= ' '
	}
	return unicode.Is(unicode.Z, c)
}

// CharUppercase is the upper case of c, if that is one code point, and else c.
func CharUppercase(c rune) rune { return unicode.ToUpper(c) }

// CharLowercase is the lower case of c, if that is one code point, and else c.
func CharLowercase(c rune) rune { return unicode.ToLower(c) }

// CharTitlecase is the title case of c, if that is one code point, and else c.
func CharTitlecase(c rune) rune { return unicode.ToTitle(c) }

// CharDigit is the value of c as a digit in a radix, or -1.
func CharDigit(c rune, radix int64) int64 {
	value := radix
	switch {
	case !checkRadix(radix):
	case c >= '0' && c <= '9':
		value = int64(c - '0')
	case c|0x20 >= 'a' && c|0x20 <= 'z':
		value = int64(c|0x20-'a') + 10
	case unicode.IsDigit(c):
		// Unicode lays out digits in runs of ten, and at most five runs touch.
		Pay(50)
		zero := c
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		value = int64(c-zero) % 10
	}
	if value >= radix {
		return -1
	}
	return value
}
