package diag

import "encoding/json"

type jsonRange struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

type jsonEdit struct {
	Range   *jsonRange `json:"range"`
	NewText string     `json:"new_text"`
}

type jsonDiagnostic struct {
	Severity string     `json:"severity"`
	File     string     `json:"file,omitempty"`
	Line     int        `json:"line,omitempty"`
	Column   int        `json:"column,omitempty"`
	Range    *jsonRange `json:"range,omitempty"`
	Message  string     `json:"message"`
	Notes    []string   `json:"notes,omitempty"`
	Hint     string     `json:"hint,omitempty"`
	Edits    []jsonEdit `json:"edits,omitempty"`
}

func rangeOf(span Span) *jsonRange {
	if !span.IsValid() {
		return nil
	}
	return &jsonRange{Start: span.Position(), End: span.After().Position()}
}

// MarshalJSON gives severity, file, line, column, range, message, notes, hint and edits.
func (d *Diagnostic) MarshalJSON() ([]byte, error) {
	at := d.Span.Position()
	form := jsonDiagnostic{
		Severity: d.Severity.String(),
		File:     d.Span.File(),
		Line:     at.Line,
		Column:   at.Column,
		Range:    rangeOf(d.Span),
		Message:  shorten(d.Message),
		Hint:     shorten(d.Hint),
	}
	for _, note := range d.Notes {
		form.Notes = append(form.Notes, shorten(note))
	}
	for _, edit := range d.Edits {
		form.Edits = append(form.Edits, jsonEdit{Range: rangeOf(edit.Span), NewText: edit.NewText})
	}
	return json.Marshal(form)
}

// MarshalJSON gives the sorted diagnostics as an array, which is empty rather than null.
func (l List) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]*Diagnostic{}, l.Sorted()...))
}
