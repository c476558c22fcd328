package guest

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/effc/effc/guest/jsonscan"
)

// JSON is read in two passes. The first checks the whole text and builds nothing. The second, a jsonCursor, walks
// text that is known to be right, and only as far as it is needed.

// maxJSONDepth bounds the nesting of JSON, both read and written.
const maxJSONDepth = 512

const jsonSpace = " \t\r\n"

// jsonCursor is a place in JSON text.
type jsonCursor struct {
	text   string
	offset int
}

// checkJSON gives the text without the space around it, or raises.
func checkJSON(text string) string {
	payScan(len(text))
	text = strings.TrimPrefix(text, "\uFEFF")
	if end, expected := jsonscan.Check(text, maxJSONDepth); expected != "" {
		raiseSyntax(text, end, expected)
		return "null"
	}
	return strings.Trim(text, jsonSpace)
}

func raiseSyntax(text string, offset int, expected string) {
	if expected == jsonscan.TooDeep {
		expected = "at most " + strconv.Itoa(maxJSONDepth) + " levels of nesting"
	}
	before := text[:offset]
	line := strings.Count(before, "\n") + 1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	found := "the end of the text"
	if next, size := utf8.DecodeRuneInString(text[offset:]); size > 0 {
		found = strconv.QuoteRuneToASCII(next)
	}
	Raise(JSONFault, "invalid JSON at line "+strconv.Itoa(line)+", column "+strconv.Itoa(column)+
		": expected "+expected+", found "+found)
}

// cursorOver pays for one walk through all of a text.
func cursorOver(text string) jsonCursor {
	payScan(len(text) / 2)
	return jsonCursor{text: text}
}

// skip passes the value at the cursor, and gives its text.
func (c *jsonCursor) skip() string {
	start := c.offset
	end, _ := jsonscan.Value(c.text, start, maxJSONDepth)
	c.offset = end
	return c.text[start:end]
}

// more enters an array or object, or passes a comma, and reports whether an element follows.
func (c *jsonCursor) more() bool {
	at := jsonscan.Space(c.text, c.offset)
	if mark := jsonscan.At(c.text, at); mark == ',' || mark == '[' || mark == '{' {
		at = jsonscan.Space(c.text, at+1)
		if next := jsonscan.At(c.text, at); next != ']' && next != '}' {
			c.offset = at
			return true
		}
	}
	c.offset = at + 1
	return false
}

// key passes a member's key and colon.
func (c *jsonCursor) key() string {
	end, escapes, _ := jsonscan.String(c.text, c.offset)
	key := c.text[c.offset+1 : end-1]
	c.offset = jsonscan.Space(c.text, jsonscan.Space(c.text, end)+1)
	if escapes {
		return unescaped(key).text
	}
	return key
}

// passKey passes a key and its colon if it is plainly the given one.
func (c *jsonCursor) passKey(key string) bool {
	end, found := jsonscan.Key(c.text, c.offset, key)
	c.offset = jsonscan.Space(c.text, end)
	return found
}

// string passes a string, and makes a String of it.
func (c *jsonCursor) string() *String {
	end, escapes, _ := jsonscan.String(c.text, c.offset)
	content := c.text[c.offset+1 : end-1]
	c.offset = end
	if escapes {
		return unescaped(content)
	}
	if len(content) >= smallText && !outlives(len(content), len(c.text)) {
		return validString(content)
	}
	return copyString(content, countCodePoints(content))
}

func unescaped(content string) *String {
	payScan(len(content) / 2)
	s, bytes := blankString(len(content), 0)
	s.text = textOfBytes(jsonscan.AppendUnescaped(bytes[:0], content))
	s.count = countCodePoints(s.text)
	return s
}

// unquote gives the text of a JSON string.
func unquote(quoted string) string {
	payBytes(len(quoted))
	content := quoted[1 : len(quoted)-1]
	if strings.Contains(content, `\`) {
		return unescaped(content).text
	}
	return content
}

// wholeNumber reads a JSON number exactly, if it is a whole number that fits in an Int: 12, 12.0 or 1.2e1.
func wholeNumber(text string) (int64, bool) {
	if n, ok := jsonscan.SmallInt(text); ok {
		return n, true
	}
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
