package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic rejects the script.
type Severity uint8

// The severities. The zero value is Error.
const (
	Error Severity = iota
	Warning
)

// String returns "error" or "warning".
func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// Diagnostic says what is wrong, where, why, and what to write instead.
type Diagnostic struct {
	Severity Severity
	Span     Span
	Message  string
	// Notes give the reasons, one line each, such as "reached from: main (line 14)".
	Notes []string
	// Hint says what to write instead.
	Hint string
	// Edits, applied together, carry out the hint.
	Edits []Edit
}

// Edit replaces the text in a span. An empty span inserts.
type Edit struct {
	Span    Span
	NewText string
}

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at span.
func Warningf(span Span, format string, args ...any) *Diagnostic {
	d := Errorf(span, format, args...)
	d.Severity = Warning
	return d
}

// WithNote adds a note and returns d.
func (d *Diagnostic) WithNote(format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
	return d
}

// WithHint sets the hint and returns d.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithEdit adds a suggested edit and returns d.
func (d *Diagnostic) WithEdit(span Span, newText string) *Diagnostic {
	d.Edits = append(d.Edits, Edit{Span: span, NewText: newText})
	return d
}

// MaxShown is the most diagnostics that Sorted keeps.
const MaxShown = 50

// List is a set of diagnostics. Return it as an error through Err, and find it again with errors.As.
type List []*Diagnostic

// Add appends diagnostics.
func (l *List) Add(diagnostics ...*Diagnostic) { *l = append(*l, diagnostics...) }

// Errorf appends an error and returns it, so that notes and a hint can follow.
func (l *List) Errorf(span Span, format string, args ...any) *Diagnostic {
	d := Errorf(span, format, args...)
	l.Add(d)
	return d
}

// HasErrors reports whether the list holds more than warnings.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}

// Err returns the sorted list if it has errors, and nil otherwise.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return l.Sorted()
}

// Sorted returns a copy in source order without repeats. Past MaxShown it drops warnings first, then the
// last errors, and a note on the last one kept says how many are missing.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Span.File(), b.Span.File()), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	sorted = sorted.withoutRepeats()
	total := len(sorted)
	if total <= MaxShown {
		return sorted
	}
	if sorted.HasErrors() {
		sorted = slices.DeleteFunc(sorted, func(d *Diagnostic) bool { return d.Severity != Error })
	}
	sorted = sorted[:min(len(sorted), MaxShown)]
	last := *sorted[len(sorted)-1]
	last.Notes = slices.Clone(last.Notes)
	sorted[len(sorted)-1] = last.WithNote("not shown: %d more", total-len(sorted))
	return sorted
}

func (l List) withoutRepeats() List {
	type identity struct {
		start   Span
		message string
	}
	seen := make(map[identity]bool, len(l))
	return slices.DeleteFunc(l, func(d *Diagnostic) bool {
		key := identity{d.Span.Before(), d.Message}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// Error returns the sorted diagnostics in full, with no final line break.
func (l List) Error() string {
	shown := make([]string, 0, MaxShown)
	for _, d := range l.Sorted() {
		shown = append(shown, d.String())
	}
	return strings.Join(shown, "\n")
}
