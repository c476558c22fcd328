package diag_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
)

func spanOf(text, part string) diag.Span {
	start := strings.Index(text, part)
	return diag.NewSource("a.effc", []byte(text)).Span(start, start+len(part))
}

func TestPositions(t *testing.T) {
	for text, want := range map[string]string{
		"X":                      "a.effc:1:1",
		diag.ByteOrderMark + "X": "a.effc:1:1",
		"é😀X":                    "a.effc:1:3",
		"a\nb\n X":               "a.effc:3:2",
		"a\r\nb\r\n X":           "a.effc:3:2",
		"a\rb\r\tX":              "a.effc:3:2",
	} {
		if got := spanOf(text, "X").String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDisplay(t *testing.T) {
	got := diag.Errorf(spanOf("one\r\nval x = why\r\n", "why"), "no %s", "luck").WithNote("a\nb").WithHint("retry").String()
	want := `a.effc:2:9: error: no luck
    2 | val x = why
      |         ^^^
  a
    b
  hint: retry`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := diag.Warningf(diag.Span{}, "odd").String(); got != "warning: odd" {
		t.Errorf("without a place: %q", got)
	}
}

func TestCaretsLieUnderTheSpan(t *testing.T) {
	for line, column := range map[string]int{
		"\tX": 4, "名前X": 4, "e\u0301X": 1, "\x1bX": 6, strings.Repeat("é", 500) + "X" + strings.Repeat("é", 500): 31,
	} {
		rows := strings.Split(diag.Errorf(spanOf(line, "X"), "m").String(), "\n")
		if want := "      | " + strings.Repeat(" ", column) + "^"; rows[2] != want || len(rows[1]) > 200 {
			t.Errorf("%.20q:\n%s\n%s", line, rows[1], rows[2])
		}
	}
}

func TestTextCannotDriveATerminal(t *testing.T) {
	if got, want := diag.Printable("a\x1b[2J\u202e\xff\né"), `a\u001B[2J\u202E\xFF\u000Aé`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	const wipe = "\x1b[2J"
	span := diag.NewSource(wipe, []byte(wipe)).Span(0, 1)
	if shown := diag.Errorf(span, wipe).WithNote(wipe).WithHint(wipe).String(); strings.Contains(shown, "\x1b") {
		t.Errorf("an escape got through: %q", shown)
	}
}

func TestSortedOrdersMergesAndCuts(t *testing.T) {
	source := diag.NewSource("a.effc", make([]byte, 100))
	list := diag.List{diag.Warningf(source.Span(0, 0), "w")}
	for offset := diag.MaxShown + 2; offset > 0; offset-- {
		list.Errorf(source.Span(offset, offset), "e")
		list.Errorf(source.Span(offset, offset+1), "e")
	}
	sorted := list.Sorted()
	if len(sorted) != diag.MaxShown || sorted[0].Span.Start != 1 || sorted[1].Span.Start != 2 {
		t.Fatalf("got %v", sorted)
	}
	if shown := sorted.Error(); strings.Count(shown, "not shown") != 1 || !strings.HasSuffix(shown, "not shown: 3 more") {
		t.Errorf("got %s", shown)
	}
}

func TestOnlyErrorsFail(t *testing.T) {
	list := diag.List{diag.Warningf(diag.Span{}, "w")}
	if err := list.Err(); err != nil {
		t.Errorf("a warning failed: %v", err)
	}
	list.Errorf(diag.Span{}, "e")
	if found, ok := errors.AsType[diag.List](list.Err()); !ok || len(found) != 2 {
		t.Errorf("got %v", found)
	}
}

func TestJSON(t *testing.T) {
	span := spanOf("é=>", "=>")
	const place = `{"start":{"line":1,"column":2,"offset":2},"end":{"line":1,"column":4,"offset":4}}`
	for want, list := range map[string]diag.List{
		`[]`: nil,
		`[{"severity":"error","file":"a.effc","line":1,"column":2,"range":` + place +
			`,"message":"m","hint":"h","edits":[{"range":` + place + `,"new_text":"x"}]}]`: {
			diag.Errorf(span, "m").WithHint("h").WithEdit(span, "x"),
		},
	} {
		if got, err := json.Marshal(list); err != nil || string(got) != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
