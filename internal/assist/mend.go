// Package assist helps someone who is typing a script: with completion, the signature of the call at hand, and renaming.
// It works in byte offsets and knows no protocol, so the language server and the REPL share it.
package assist

import (
	"bytes"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/typecheck"
)

// Script is the files of a script, and the host that it is meant for.
type Script struct {
	Sources []*diag.Source
	Host    typecheck.Host
}

// with gives the sources with another text in place of one's.
func (s Script) with(source *diag.Source, text []byte) ([]*diag.Source, *diag.Source) {
	sources, changed := slices.Clone(s.Sources), diag.NewSource(source.Name, text)
	sources[slices.Index(sources, source)] = changed
	return sources, changed
}

// tails finish the constructs whose start alone does not parse: `if (…)`, a `when` entry, a clause and an `if` as a value.
var tails = []string{"", " {}", " -> Unit", "() -> Unit", " Unit else Unit"}

// outlook puts a filler in place of a span, and checks the script. The parser drops a statement that has an error, so
// ever more of what follows the span is replaced by closing brackets, until the checker has seen what is sought.
func (s Script) outlook(at diag.Span, filler string, sought func(typecheck.Outlook) bool) (outlook typecheck.Outlook) {
	text := at.Source.Text
	before := slices.Concat(text[:at.Start], []byte(filler))
	open := grammar.EndingOf(before).Open
	line := at.Source.LineSpan(at.Line())
	onLine := slices.IndexFunc(open, func(o grammar.Opener) bool { return o.Offset >= line.Start })
	if onLine < 0 {
		onLine = len(open)
	}
	inStatement := onLine
	for inStatement > 0 && open[inStatement-1].Closer != "}" {
		inStatement--
	}
	var tried [][]byte
	for _, cut := range []struct {
		open []grammar.Opener
		rest []byte
	}{{nil, text[at.End:]}, {open[onLine:], text[line.End:]}, {open[inStatement:], text[line.End:]}, {open, nil}} {
		for _, tail := range tails {
			mended := slices.Concat(before, []byte(closing(cut.open, tail)), cut.rest)
			if slices.ContainsFunc(tried, func(earlier []byte) bool { return bytes.Equal(earlier, mended) }) {
				continue
			}
			tried = append(tried, mended)
			sources, source := s.with(at.Source, mended)
			if tail != "" && !parsesAt(source, line.Start, len(before)) {
				continue
			}
			if outlook = typecheck.OutlookAt(sources, s.Host, source, len(before)); sought(outlook) || outlook.Parsed {
				return outlook
			}
		}
	}
	return outlook
}

// closing closes the brackets from the inside out. The tail goes before the first brace, where the statement ends.
func closing(open []grammar.Opener, tail string) string {
	var text strings.Builder
	for _, opener := range slices.Backward(open) {
		if opener.Closer == "}" {
			text.WriteString(tail)
			tail = ""
		}
		text.WriteString(opener.Closer)
	}
	return text.String() + tail
}

// parsesAt reports whether no syntax error starts between two offsets, or in the rest of that line.
func parsesAt(source *diag.Source, start, end int) bool {
	end = source.LineSpan(source.Line(end)).End
	_, problems := grammar.Parse(source)
	return !slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return start <= d.Span.Start && d.Span.Start <= end })
}
