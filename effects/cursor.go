package effects

import (
	"unsafe"

	"github.com/effc/effc/guest/jsonscan"
)

// syntaxDepth is the nesting that encoding/json allows, to which the types add their own limit.
const syntaxDepth = 10_000

// ValidJSON reports whether data is JSON in UTF-8.
func ValidJSON(data []byte) bool {
	_, expected := jsonscan.Check(viewOf(data), syntaxDepth)
	return expected == ""
}

// viewOf reads bytes as a string, which must not be kept.
func viewOf(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// cursor steps through JSON without building values. The text is known to be valid, so no step can fail.
type cursor struct {
	data []byte
	at   int
}

// peek returns the first byte of the next token.
func (c *cursor) peek() byte {
	for c.data[c.at] <= ' ' {
		c.at++
	}
	return c.data[c.at]
}

// next passes a bracket or a separator, and reports whether an element or a member follows.
func (c *cursor) next() bool {
	opened := c.peek()
	c.at++
	switch {
	case opened == ']' || opened == '}':
		return false
	case c.peek() == ']' || c.peek() == '}':
		c.at++
		return false
	}
	return true
}

// scalar passes a string, a number or a word, and returns it as written.
func (c *cursor) scalar() []byte {
	c.peek()
	start := c.at
	c.at, _ = jsonscan.Value(viewOf(c.data), start, 0)
	return c.data[start:c.at]
}

// text passes a string and returns its contents.
func (c *cursor) text() []byte {
	c.peek()
	end, escapes, _ := jsonscan.String(viewOf(c.data), c.at)
	content := c.data[c.at+1 : end-1]
	if c.at = end; escapes {
		return jsonscan.AppendUnescaped(nil, viewOf(content))
	}
	return content
}

// key passes a member's name and its colon.
func (c *cursor) key() []byte {
	name := c.text()
	c.peek()
	c.at++
	return name
}

// skip passes one value and returns how deeply it nests.
func (c *cursor) skip() (deepest int) {
	for depth := 0; ; {
		switch c.peek() {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
			c.at++
		case ']', '}':
			depth--
			c.at++
		case ',', ':':
			c.at++
		default:
			c.scalar()
		}
		if depth == 0 {
			return deepest
		}
	}
}
