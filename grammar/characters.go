package grammar

import (
	"unicode"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"
)

// characters feeds UTF-8 text to the lexer, by byte offset. The lexer builds its table as it meets each character
// in each state, which is most of the cost of a first parse, so characters that it treats alike are shown as one.
type characters struct {
	antlr.CharStream // nil: the lexer calls only the methods below

	text   []byte
	offset int
}

const otherCharacter = '#'

// LA returns the class of the next character. The lexer never looks further.
func (c *characters) LA(int) int {
	if c.offset >= len(c.text) {
		return antlr.TokenEOF
	}
	r, _ := utf8.DecodeRune(c.text[c.offset:])
	switch {
	case r == 'e' || r == 'E':
		return 'e'
	case '0' <= r && r <= '9':
		return '0'
	case unicode.IsLetter(r):
		return 'z'
	case r < utf8.RuneSelf:
		return int(r)
	case unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc):
		return 'z'
	}
	return otherCharacter
}

func (c *characters) Consume() {
	_, size := utf8.DecodeRune(c.text[c.offset:])
	c.offset += size
}

func (c *characters) Index() int      { return c.offset }
func (c *characters) Seek(offset int) { c.offset = offset }
func (c *characters) Mark() int       { return 0 }
func (c *characters) Release(int)     {}
