// Package diag holds positions in source text, the diagnostics that point at them, and their display.
//
// Offsets count bytes. Lines and columns, which are only for showing, start at 1, and columns count code points.
package diag

import (
	"bytes"
	"fmt"
	"sort"
	"sync"
	"unicode/utf8"
)

// ByteOrderMark may open a source. It takes no column.
const ByteOrderMark = "\uFEFF"

// Source is a named text. It is safe for concurrent use, and its fields must not change.
type Source struct {
	Name string
	Text []byte

	index      sync.Once
	lineStarts []int
}

// NewSource wraps text without copying it.
func NewSource(name string, text []byte) *Source {
	return &Source{Name: name, Text: text}
}

// Position is a place in a source, as people count.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Offset int `json:"offset"`
}

// Span returns the bytes from start up to, but not including, end.
func (s *Source) Span(start, end int) Span {
	return Span{Source: s, Start: start, End: end}
}

// Line returns the number of the line that holds offset.
func (s *Source) Line(offset int) int {
	return max(1, sort.SearchInts(s.lines(), offset+1))
}

// Position converts an offset, which is first clamped to the text.
func (s *Source) Position(offset int) Position {
	offset = min(max(offset, 0), len(s.Text))
	line := s.Line(offset)
	start := min(s.lines()[line-1], offset)
	return Position{Line: line, Column: utf8.RuneCount(s.Text[start:offset]) + 1, Offset: offset}
}

// LineSpan returns a line without its line break. The number is first clamped to the text.
func (s *Source) LineSpan(line int) Span {
	starts := s.lines()
	line = min(max(line, 1), len(starts))
	start, end := starts[line-1], len(s.Text)
	if line < len(starts) {
		end = starts[line]
	}
	return s.Span(start, start+len(bytes.TrimRight(s.Text[start:end], "\r\n")))
}

// lines is built on first use, because most sources never need a line number.
func (s *Source) lines() []int {
	s.index.Do(func() {
		s.lineStarts = []int{len(s.Text) - len(bytes.TrimPrefix(s.Text, []byte(ByteOrderMark)))}
		for i, b := range s.Text {
			if b == '\n' || b == '\r' && (i+1 == len(s.Text) || s.Text[i+1] != '\n') {
				s.lineStarts = append(s.lineStarts, i+1)
			}
		}
	})
	return s.lineStarts
}

// Span is a range of bytes in a source; End is exclusive. The zero Span is nowhere, and all methods accept it.
type Span struct {
	Source     *Source
	Start, End int
}

// IsValid reports whether the span lies in a source.
func (s Span) IsValid() bool { return s.Source != nil }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span {
	if !s.IsValid() {
		return last
	}
	if last.Source == s.Source {
		s.End = max(s.End, last.End)
	}
	return s
}

// Before returns the empty span at the start of s.
func (s Span) Before() Span { return s.Source.Span(s.Start, s.Start) }

// After returns the empty span at the end of s.
func (s Span) After() Span { return s.Source.Span(s.End, s.End) }

// Text returns the source text in the span.
func (s Span) Text() string {
	if !s.IsValid() {
		return ""
	}
	end := min(max(s.End, 0), len(s.Source.Text))
	return string(s.Source.Text[min(max(s.Start, 0), end):end])
}

// Line returns the line on which the span starts, or 0 if it is nowhere.
func (s Span) Line() int {
	if !s.IsValid() {
		return 0
	}
	return s.Source.Line(s.Start)
}

// Position returns where the span starts.
func (s Span) Position() Position {
	if !s.IsValid() {
		return Position{}
	}
	return s.Source.Position(s.Start)
}

// File returns the name of the span's source.
func (s Span) File() string {
	if !s.IsValid() {
		return ""
	}
	return s.Source.Name
}

// String returns "file:line:column".
func (s Span) String() string {
	if !s.IsValid() {
		return "-"
	}
	at := s.Position()
	return fmt.Sprintf("%s:%d:%d", Printable(s.File()), at.Line, at.Column)
}
