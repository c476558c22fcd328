package jsonscan_test

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/effc/effc/guest/jsonscan"
)

var pieces = strings.Split(`"|"|"|\|\"|\n|\u00e9|\ud83d|\ude00|\u12|[|]|{|}|,|:|0|12|-|.5|e|E+|true|null|fals| |é|😀|plain text|!|#`+
	"|\t|\x00|\x1f|\x7f|\xff|\xc3", "|")

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(9) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func expectAgreement(t *testing.T, text string) {
	t.Helper()
	_, expected := jsonscan.Check(text, 10_000)
	if valid := json.Valid([]byte(text)) && utf8.ValidString(text); valid != (expected == "") {
		t.Fatalf("%q: valid is %t, but %q was expected", text, valid, expected)
	}
	var want string
	if quoted := strings.Trim(text, " \t\r\n"); expected == "" && quoted[0] == '"' && json.Unmarshal([]byte(text), &want) == nil {
		if got := jsonscan.AppendUnescaped(make([]byte, 0, len(text)/2), quoted[1:len(quoted)-1]); string(got) != want {
			t.Fatalf("%q holds %q, want %q", text, got, want)
		}
	}
	escaped := append(jsonscan.AppendEscaped(append(make([]byte, 0, len(text)), '"'), text), '"')
	if err := json.Unmarshal(escaped, &want); utf8.ValidString(text) && (err != nil || want != text) {
		t.Fatalf("%q was written as %s: %v", text, escaped, err)
	}
	if got, ok := jsonscan.SmallInt(text); ok {
		if n, err := strconv.ParseInt(text, 10, 64); err != nil || n != got {
			t.Fatalf("%q was read as %d", text, got)
		}
	}
}

func TestScanningAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 20_000 {
		text := randomText(random)
		for _, form := range []string{text, `"` + text + `"`, "[1," + text + "]", `{"key":` + text + "}"} {
			expectAgreement(t, form)
		}
	}
}

func FuzzScanningAgreesWithEncodingJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, null, "\ud83d\ude00 and a long stretch of text"]}`)
	f.Fuzz(expectAgreement)
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 50_000 {
		digits := strconv.FormatInt(int64(random.Uint64())>>random.IntN(64), 10)
		places := random.IntN(min(len(digits), 5))
		text := digits
		if whole := digits[:len(digits)-places]; places > 0 && whole != "-" {
			text = whole + "." + digits[len(whole):] + []string{"", "", "e2"}[random.IntN(3)]
		}
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := jsonscan.Float(text); !ok || got != want {
			t.Fatalf("%s was read as %v", text, got)
		}
		if got := string(jsonscan.AppendPlainFloat(nil, want)); got != strconv.FormatFloat(want, 'f', -1, 64) {
			t.Fatalf("%v was written as %s", want, got)
		}
	}
}
