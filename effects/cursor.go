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

// cursor steps through JSON without building values, and checks the syntax of what it passes. At a fault it breaks:
// it goes to the end of the text, where every later step finds nothing.
type cursor struct {
	data   []byte
	at     int
	broken bool
}

func (c *cursor) moveTo(at int, expected string) {
	if c.at = at; expected != "" {
		c.at, c.broken = len(c.data), true
	}
}

// peek returns the first byte of the next token, or 0.
func (c *cursor) peek() byte {
	c.at = jsonscan.Space(viewOf(c.data), c.at)
	return jsonscan.At(viewOf(c.data), c.at)
}

// enter passes the bracket that the cursor is at, and reports whether an element or a member follows.
func (c *cursor) enter(closer byte) bool {
	if c.at++; c.peek() != closer {
		return true
	}
	c.at++
	return false
}

// next passes a comma or the closing bracket, and reports whether it was a comma.
func (c *cursor) next(closer byte) bool {
	mark := c.peek()
	if c.at++; mark != ',' && mark != closer {
		c.moveTo(0, "a comma")
	}
	return mark == ','
}

// scalar passes a string, a number or a word, and returns it as written.
func (c *cursor) scalar() []byte {
	c.peek()
	start := c.at
	c.moveTo(jsonscan.Value(viewOf(c.data), start, 0))
	return c.data[start:c.at]
}

// text passes a string and returns its contents.
func (c *cursor) text() []byte {
	if c.peek() != '"' {
		c.moveTo(0, "a string")
		return nil
	}
	start := c.at
	end, escapes, expected := jsonscan.String(viewOf(c.data), start)
	if c.moveTo(end, expected); c.broken {
		return nil
	}
	if escapes {
		return jsonscan.AppendUnescaped(nil, viewOf(c.data[start+1:end-1]))
	}
	return c.data[start+1 : end-1]
}

// key passes a member's name and its colon.
func (c *cursor) key() []byte {
	name := c.text()
	if c.peek() == ':' {
		c.at++
	} else {
		c.moveTo(0, "a colon")
	}
	return name
}

// passKey passes a member's name and its colon if it is plainly the given one.
func (c *cursor) passKey(name string) (found bool) {
	c.at, found = jsonscan.Key(viewOf(c.data), c.at, name)
	return found
}

// skip passes one value, and reports whether it nests no deeper than so many levels. If not, the cursor breaks.
func (c *cursor) skip(levels int) bool {
	c.peek()
	end, expected := jsonscan.Value(viewOf(c.data), c.at, levels)
	c.moveTo(end, expected)
	return expected != jsonscan.TooDeep
}
