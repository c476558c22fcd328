package contract

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// YAML can give a contract another meaning than its reader sees. What would do so in silence is refused here.

const quoteHint = `put text that starts with ! in quotes, as in '!args.to.startsWith("x")'`

var (
	lineBreak = lazyPattern("\r\n|[\r\n\u0085\u2028\u2029]")
	// tagged matches a node's text if it has a tag, which may follow an anchor.
	tagged = lazyPattern(`^(&[\w-]+(\s|#.*\n)*)?!`)
	// stringOrComment finds CEL's strings, raw ones first, so that a // inside one is passed over.
	stringOrComment = lazyPattern(`(?s)[rR][bB]?(""".*?"""|'''.*?'''|".*?"|'.*?')|` +
		`"""(\\.|[^\\])*?"""|'''(\\.|[^\\])*?'''|"(\\.|[^\\])*?"|'(\\.|[^\\])*?'|//`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// decodeText gives UTF-8 without a byte order mark.
func decodeText(from *origin, data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil || utf8.Valid(data) {
		return data, err
	}
	fault := &Error{File: from.name, Message: "the text is not UTF-8", Hint: "save the file as UTF-8"}
	for line := range bytes.Lines(data) {
		if fault.Line++; !utf8.Valid(line) {
			break
		}
	}
	return nil, fault
}

// markup looks at a YAML document beside its text, since the parser leaves no trace of a lone "!".
type markup struct {
	text string
	// lines holds the number of each line's first character, and offsets the place in text of each character.
	lines, offsets []int
	anchors        map[string]int
}

func checkMarkup(root node, data []byte) error {
	if !bytes.ContainsAny(data, "!&") {
		return nil
	}
	m := markup{text: lineBreak().ReplaceAllString(string(data), "\n"), lines: []int{0}, anchors: map[string]int{}}
	for offset, r := range m.text {
		if m.offsets = append(m.offsets, offset); r == '\n' {
			m.lines = append(m.lines, len(m.offsets))
		}
	}
	return m.check(root)
}

func (m *markup) check(n node) error {
	if n.Style&yaml.TaggedStyle != 0 || tagged().MatchString(m.from(n)) {
		return n.errorf("YAML would take this ! for a tag and drop it; a contract has no tags").hint(quoteHint)
	}
	if first, repeated := m.anchors[n.Anchor]; repeated {
		return n.errorf("the anchor &%.80s is repeated; it is first on line %d", n.Anchor, first).hint("give each its own name")
	} else if n.Anchor != "" {
		m.anchors[n.Anchor] = n.Line
	}
	for _, child := range n.Content {
		if err := m.check(node{child, n.origin}); err != nil {
			return err
		}
	}
	return nil
}

// from gives the text from a node's start on.
func (m *markup) from(n node) string {
	if n.Line < 1 || n.Line > len(m.lines) || m.lines[n.Line-1]+n.Column > len(m.offsets) {
		return ""
	}
	return m.text[m.offsets[m.lines[n.Line-1]+n.Column-1]:]
}

// checkNoComment refuses CEL's comments: where YAML joins lines, one would swallow the rest of the condition.
func (n node) checkNoComment() error {
	if !strings.Contains(n.Value, "//") {
		return nil
	}
	for _, found := range stringOrComment().FindAllString(n.Value, -1) {
		if found == "//" {
			return n.errorf("a condition cannot have a // comment, which may hide the lines after it").hint("write a # comment above the rule")
		}
	}
	return nil
}
