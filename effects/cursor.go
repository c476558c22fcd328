package effects

import (
	"bytes"
	"encoding/json"
)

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
	quoted := c.peek() == '"'
	start := c.at
	if quoted {
		for c.at++; c.data[c.at] != '"'; c.at++ {
			if c.data[c.at] == '\\' {
				c.at++
			}
		}
		c.at++
	} else {
		for c.at < len(c.data) && !endsWord(c.data[c.at]) {
			c.at++
		}
	}
	return c.data[start:c.at]
}

func endsWord(b byte) bool { return b <= ' ' || b == ',' || b == ']' || b == '}' }

// text passes a string and returns its contents.
func (c *cursor) text() []byte {
	quoted := c.scalar()
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // a valid string always decodes
	return []byte(text)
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
