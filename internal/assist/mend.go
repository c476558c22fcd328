// Package assist helps someone who is typing a script: with completion, the signature of the call at hand, and renaming.
// It works in byte offsets and knows no protocol, so the language server and the REPL share it.
package assist

import (
	"fmt"
	"iter"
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

// outlook puts a filler in place of a span, and checks the script. The parser drops a statement that has an error, so the
// text is mended in one way after another, until the checker has seen what is sought.
func (s Script) outlook(at diag.Span, filler string, sought func(typecheck.Outlook) bool) (outlook typecheck.Outlook) {
	before := slices.Concat(at.Source.Text[:at.Start], []byte(filler))
	var tried []string
	for added, rest := range mendings(at, grammar.EndingOf(before).Open) {
		key := fmt.Sprint(added, len(rest))
		if slices.Contains(tried, key) {
			continue
		}
		tried = append(tried, key)
		sources, source := s.with(at.Source, slices.Concat(before, []byte(added), rest))
		if added != "" && !parsesAt(source, at.Source.LineSpan(at.Line()).Start, len(before)) {
			continue
		}
		if outlook = typecheck.OutlookAt(sources, s.Host, source, len(before)); sought(outlook) || outlook.Final {
			break
		}
	}
	return outlook
}

// tails finish the constructs whose start alone does not parse: `if (…)`, a `when` entry, a clause and an `if` as a value.
var tails = []string{"", " {}", " -> Unit", "() -> Unit", " Unit else Unit"}

// mendings yields what to put after a span, and the part of the source to keep after that. First it keeps all, then it
// gives up the rest of the line, and at last the rest of the file.
func mendings(at diag.Span, open []grammar.Opener) iter.Seq2[string, []byte] {
	text, line := at.Source.Text, at.Source.LineSpan(at.Line())
	onLine := len(open)
	for onLine > 0 && open[onLine-1].Offset >= line.Start {
		onLine--
	}
	inStatement := onLine
	for inStatement > 0 && open[inStatement-1].Closer != "}" {
		inStatement--
	}
	return func(yield func(string, []byte) bool) {
		for _, cut := range []struct {
			open []grammar.Opener
			rest []byte
		}{{nil, text[at.End:]}, {open[onLine:], text[line.End:]}, {open[inStatement:], text[line.End:]}, {open, nil}} {
			for _, added := range closings(cut.open) {
				if !yield(added, cut.rest) {
					return
				}
			}
		}
	}
}

// closings lists ways to close some brackets, and to finish the statements that they are in.
func closings(open []grammar.Opener) (ways []string) {
	var closers string
	for _, opener := range slices.Backward(open) {
		closers += opener.Closer
	}
	// A `<` is first taken for a comparison.
	var asTypes []string
	if last := strings.LastIndex(closers, ">"); last >= 0 {
		asTypes = []string{closers[:last+1] + "()" + closers[last+1:], closers, closers + " {}"}
		closers = strings.ReplaceAll(closers, ">", "")
	}
	statement, outer := closers, ""
	if brace := strings.Index(closers, "}"); brace >= 0 {
		statement, outer = closers[:brace], closers[brace:]
	}
	for _, tail := range tails {
		ways = append(ways, statement+tail+outer)
	}
	return append(append(ways, closers+" {}"), asTypes...)
}

// parsesAt reports whether no syntax error starts between two offsets, or in the rest of that line.
func parsesAt(source *diag.Source, start, end int) bool {
	end = source.LineSpan(source.Line(end)).End
	_, problems := grammar.Parse(source)
	return !slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return start <= d.Span.Start && d.Span.Start <= end })
}
