package effects

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Encoders disagree on which characters need an escape, so each character of a secret is matched on its own, in any
// of its spellings. The work at one place in a text is bounded by the secret, so a search is linear in the text.

// character is one of a secret's, with its other spellings. Those match in either case.
type character struct {
	plain   string
	escapes []string
}

// pattern finds one text, however its characters are spelled.
type pattern struct {
	text       string
	characters []*character
	// starts holds the bytes that a match can begin with.
	starts [256]bool
}

func newPattern(text string) *pattern {
	p, known := &pattern{text: text}, map[string]*character{}
	for _, plain := range strings.Split(text, "") {
		if known[plain] == nil {
			known[plain] = &character{plain, escapesOf(plain)}
		}
		p.characters = append(p.characters, known[plain])
	}
	p.starts[text[0]] = true
	for _, escape := range p.characters[0].escapes {
		p.starts[escape[0]] = true
	}
	return p
}

// escapesOf spells a character as URLs, quoted strings and HTML do, and as the first two do when applied twice.
func escapesOf(plain string) []string {
	r, _ := utf8.DecodeRuneInString(plain)
	var percent, hex, units string
	for _, b := range []byte(plain) {
		percent, hex = percent+fmt.Sprintf("%%%02x", b), hex+fmt.Sprintf(`\x%02x`, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		units += fmt.Sprintf(`\u%04x`, unit)
	}
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	quoted := []string{hex, units, inner(strconv.QuoteToASCII(plain))}
	if r == '/' || r == '\'' {
		quoted = append(quoted, `\`+plain)
	}
	escapes := []string{
		percent, strings.ReplaceAll(percent, "%", "%25"), html.EscapeString(plain),
		fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#%03d;", r), fmt.Sprintf("&#x%x;", r),
	}
	for _, once := range quoted {
		twice, _ := json.Marshal(once) // text always encodes
		escapes = append(escapes, once, inner(string(twice)))
	}
	escapes = append(escapes, map[rune][]string{' ': {"+"}, '+': {" "}, '"': {"&quot;"}, '\'': {"&apos;"}, '/': {`\\\/`}}[r]...)
	slices.Sort(escapes)
	return slices.DeleteFunc(slices.Compact(escapes), func(escape string) bool { return escape == plain })
}

// length is that of the longest match at the start of a text, or 0. A character such as % may stand for itself or
// begin an escape, so every reading is followed at once.
func (p *pattern) length(text string) int {
	var buffers [2][4]int
	ends, next := append(buffers[0][:0], 0), buffers[1][:0]
	for _, c := range p.characters {
		for _, end := range ends {
			next = c.appendEnds(next, text, end)
		}
		if len(next) == 0 {
			return 0
		}
		slices.Sort(next)
		ends, next = slices.Compact(next), ends[:0]
	}
	return ends[len(ends)-1]
}

// appendEnds adds the end of each spelling of the character that the text has at a place.
func (c *character) appendEnds(ends []int, text string, at int) []int {
	rest := text[at:]
	if strings.HasPrefix(rest, c.plain) {
		ends = append(ends, at+len(c.plain))
	}
	for _, escape := range c.escapes {
		if len(rest) >= len(escape) && rest[0] == escape[0] && strings.EqualFold(rest[:len(escape)], escape) {
			ends = append(ends, at+len(escape))
		}
	}
	return ends
}
