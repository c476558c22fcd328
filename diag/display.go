package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	tabWidth = 4
	// A line longer than excerptBytes is cut to a window that starts leadBytes before the span.
	excerptBytes = 160
	leadBytes    = 60
	// Messages quote the script, so its author decides how long they are.
	messageBytes = 2000
	ellipsis     = "…"
)

// String returns the heading, the source line with carets, the notes and the hint, with no final line break.
func (d *Diagnostic) String() string {
	var out strings.Builder
	if d.Span.IsValid() {
		fmt.Fprintf(&out, "%s: ", d.Span)
	}
	fmt.Fprintf(&out, "%s: %s", d.Severity, Printable(shorten(d.Message)))
	if d.Span.IsValid() {
		writeExcerpt(&out, d.Span)
	}
	for _, note := range d.Notes {
		writeIndented(&out, note)
	}
	if d.Hint != "" {
		writeIndented(&out, "hint: "+d.Hint)
	}
	return out.String()
}

func writeIndented(out *strings.Builder, text string) {
	indent := "\n  "
	for line := range strings.SplitSeq(shorten(text), "\n") {
		out.WriteString(indent + Printable(line))
		indent = "\n    "
	}
}

func shorten(text string) string {
	if len(text) <= messageBytes {
		return text
	}
	return text[:runeStart(text, messageBytes)] + ellipsis
}

func writeExcerpt(out *strings.Builder, span Span) {
	line := span.Source.LineSpan(span.Line())
	text := line.Text()
	start := min(max(span.Start-line.Start, 0), len(text))
	end := min(max(span.End-line.Start, start), len(text))

	var shown cells
	from, to := window(text, start)
	if from > 0 {
		shown.write(ellipsis)
	}
	shown.write(text[from:start])
	indent := shown.width
	shown.write(text[start:min(end, to)])
	carets := max(shown.width-indent, 1)
	shown.write(text[min(end, to):to])
	if to < len(text) {
		shown.write(ellipsis)
	}

	number := fmt.Sprintf("%5d", span.Line())
	fmt.Fprintf(out, "\n%s | %s", number, shown.text.String())
	fmt.Fprintf(out, "\n%*s | %*s%s", len(number), "", indent, "", strings.Repeat("^", carets))
}

func window(line string, focus int) (from, to int) {
	if len(line) <= excerptBytes {
		return 0, len(line)
	}
	from = runeStart(line, max(focus-leadBytes, 0))
	return from, runeStart(line, min(from+excerptBytes, len(line)))
}

// runeStart moves offset back to the start of the code point that holds it.
func runeStart(text string, offset int) int {
	for back := 1; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// Printable makes text safe to show on one line of a terminal: control characters, marks that reorder
// text and invalid bytes become escapes, and tabs become spaces.
func Printable(text string) string {
	var shown cells
	shown.write(text)
	return shown.text.String()
}

// cells is printable text and the number of terminal columns that it takes.
type cells struct {
	text  strings.Builder
	width int
}

func (c *cells) write(text string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			c.writeASCII(strings.Repeat(" ", tabWidth-c.width%tabWidth))
		case r == utf8.RuneError && size == 1:
			c.writeASCII(fmt.Sprintf(`\x%02X`, text[0]))
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			c.writeASCII(fmt.Sprintf(`\u%04X`, r))
		default:
			c.text.WriteRune(r)
			c.width += runeWidth(r)
		}
		text = text[size:]
	}
}

func (c *cells) writeASCII(text string) {
	c.text.WriteString(text)
	c.width += len(text)
}

func runeWidth(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
