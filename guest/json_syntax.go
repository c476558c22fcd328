package guest

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON is read in two passes. The first, here, checks the whole text against RFC 8259 and builds nothing.
// The second, a jsonCursor, walks text that is known to be right, and only as far as it is needed.

// maxJSONDepth bounds the nesting of JSON, both read and written.
const maxJSONDepth = 512

// A backslash and one of the letters stands for the byte at the same place.
const (
	escapeLetters = `"\/bfnrt`
	escaped       = "\"\\/\b\f\n\r\t"
)

// jsonCursor is a place in JSON text.
type jsonCursor struct {
	text   string
	offset int
}

// checkJSON gives the text without the space around it, or raises.
func checkJSON(text string) string {
	payScan(2 * len(text))
	c := jsonCursor{text: strings.TrimPrefix(text, "\uFEFF")}
	expected := c.checkValue(0)
	if c.skipSpace(); expected == "" && c.offset < len(c.text) {
		expected = "the end of the text"
	}
	if expected != "" {
		c.raiseSyntax(expected)
		return "null"
	}
	return strings.Trim(c.text, " \t\r\n")
}

func (c *jsonCursor) raiseSyntax(expected string) {
	before := c.text[:c.offset]
	line := strings.Count(before, "\n") + 1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	found := "the end of the text"
	if next, size := utf8.DecodeRuneInString(c.text[c.offset:]); size > 0 {
		found = strconv.QuoteRuneToASCII(next)
	}
	Raise(JSONFault, "invalid JSON at line "+strconv.Itoa(line)+", column "+strconv.Itoa(column)+
		": expected "+expected+", found "+found)
}

// peek is the next byte, or 0 at the end.
func (c *jsonCursor) peek() byte {
	if c.offset < len(c.text) {
		return c.text[c.offset]
	}
	return 0
}

func (c *jsonCursor) accept(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.offset++
	return true
}

func (c *jsonCursor) skipSpace() {
	for b := c.peek(); b == ' ' || b == '\n' || b == '\t' || b == '\r'; b = c.peek() {
		c.offset++
	}
}

// The check methods give what they expected and did not find, or empty.

func (c *jsonCursor) checkValue(depth int) string {
	c.skipSpace()
	switch first := c.peek(); {
	case first == '"':
		return c.checkString()
	case first == '-' || isDigit(first):
		return c.checkNumber()
	case first == '[' || first == '{':
		return c.checkContainer(depth)
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(c.text[c.offset:], word) {
			c.offset += len(word)
			return ""
		}
	}
	return "a value"
}

func (c *jsonCursor) checkContainer(depth int) string {
	if depth == maxJSONDepth {
		return "at most " + strconv.Itoa(maxJSONDepth) + " levels of nesting"
	}
	closer := byte(']')
	if c.peek() == '{' {
		closer = '}'
	}
	c.offset++
	if c.skipSpace(); c.accept(closer) {
		return ""
	}
	for {
		if closer == '}' {
			if expected := c.checkKey(); expected != "" {
				return expected
			}
		}
		if expected := c.checkValue(depth + 1); expected != "" {
			return expected
		}
		if c.skipSpace(); c.accept(closer) {
			return ""
		}
		if !c.accept(',') {
			return "',' or '" + string(rune(closer)) + "'"
		}
	}
}

func (c *jsonCursor) checkKey() string {
	if c.skipSpace(); c.peek() != '"' {
		return "a key in double quotes"
	}
	if expected := c.checkString(); expected != "" {
		return expected
	}
	if c.skipSpace(); !c.accept(':') {
		return "':'"
	}
	return ""
}

func (c *jsonCursor) checkString() string {
	for c.offset++; ; {
		switch b := c.peek(); {
		case b == '"':
			c.offset++
			return ""
		case b < ' ':
			return `a closing '"'`
		case b == '\\':
			c.offset++
			if _, size := unescape(c.text[c.offset:]); size > 0 {
				c.offset += size
				continue
			}
			return "an escape"
		case b < utf8.RuneSelf:
			c.offset++
		default:
			_, size := utf8.DecodeRuneInString(c.text[c.offset:])
			if size == 1 {
				return "UTF-8"
			}
			c.offset += size
		}
	}
}

// unescape reads what follows a backslash. The size is 0 if that is no escape.
func unescape(text string) (c rune, size int) {
	if text == "" {
		return 0, 0
	}
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return rune(escaped[i]), 1
	}
	const unitSize = len("u0000")
	high, ok := escapedUnit(text)
	if !ok {
		return 0, 0
	}
	if rest, paired := strings.CutPrefix(text[unitSize:], `\`); paired {
		low, _ := escapedUnit(rest)
		if c = utf16.DecodeRune(high, low); c != utf8.RuneError {
			return c, 2*unitSize + 1
		}
	}
	return high, unitSize
}

func escapedUnit(text string) (rune, bool) {
	if len(text) < len("u0000") || text[0] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[1:5], 16, 16)
	return rune(unit), err == nil
}

func (c *jsonCursor) checkNumber() string {
	c.accept('-')
	if !c.accept('0') && !c.acceptDigits() || c.accept('.') && !c.acceptDigits() {
		return "a digit"
	}
	if c.accept('e') || c.accept('E') {
		_ = c.accept('+') || c.accept('-')
		if !c.acceptDigits() {
			return "a digit"
		}
	}
	return ""
}

func (c *jsonCursor) acceptDigits() bool {
	start := c.offset
	for isDigit(c.peek()) {
		c.offset++
	}
	return c.offset > start
}

// skip passes the value at the cursor, and gives its text.
func (c *jsonCursor) skip() string {
	start := c.offset
	c.checkValue(0)
	// The size is not known before, but the first pass has paid once for all of the text.
	payScan(c.offset - start)
	return c.text[start:c.offset]
}

// more enters an array or object, or passes a comma, and reports whether an element follows.
func (c *jsonCursor) more() bool {
	start := c.offset
	c.skipSpace()
	more := false
	if c.accept('[') || c.accept('{') || c.accept(',') {
		c.skipSpace()
		more = c.peek() != ']' && c.peek() != '}'
	}
	if !more {
		c.offset++
	}
	payScan(c.offset - start)
	return more
}

// key passes a member's key and colon.
func (c *jsonCursor) key() string {
	key := unquote(c.skip())
	start := c.offset
	c.skipSpace()
	c.offset++
	c.skipSpace()
	payScan(c.offset - start)
	return key
}

// unquote gives the text of a JSON string.
func unquote(quoted string) string {
	payBytes(len(quoted))
	rest := quoted[1 : len(quoted)-1]
	var text Builder
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		if !found && text.bytes == nil {
			return plain
		}
		text.write(plain)
		if !found {
			return textOfBytes(text.bytes)
		}
		c, size := unescape(escape)
		text.writeRune(c)
		rest = escape[size:]
	}
}

// wholeNumber reads a JSON number exactly, if it is a whole number that fits in an Int: 12, 12.0 or 1.2e1.
func wholeNumber(text string) (int64, bool) {
	payScan(2 * len(text))
	split := strings.IndexAny(text, ".eE")
	if split < 0 {
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil
	}
	Reserve(3 * int64(len(text)))
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.ParseInt(exponent, 10, 32)
	digits := strings.TrimRight(whole+fraction, "0")
	zeros := power + int64(len(whole)-len(digits))
	if digits == "" || digits == "-" {
		return 0, true
	}
	if zeros < 0 || zeros > 18 {
		return 0, false
	}
	n, err := strconv.ParseInt(digits+"000000000000000000"[:zeros], 10, 64)
	return n, err == nil
}
