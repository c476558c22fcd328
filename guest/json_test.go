package guest_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/effc/effc/guest" //nolint:revive // The package under test.
)

// expectAgreement checks that a document is accepted exactly if it is valid, and means what Go takes it to.
func expectAgreement(t *testing.T, document []byte, valid bool) {
	t.Helper()
	WithShapes(t, Shape{Kind: ShapeJSON})
	parsed := DecodeJSON(document, 0)
	if problem := Thrown(); valid != (problem == "") {
		t.Fatalf("%q: valid is %t, but the problem is %q", document, valid, problem)
	}
	if !valid {
		return
	}
	for _, pretty := range []bool{false, true} {
		var want, got any
		printed := JSONText(parsed, pretty)
		if json.Unmarshal(document, &want) == nil && (json.Unmarshal([]byte(printed.UTF8()), &got) != nil || !reflect.DeepEqual(want, got)) {
			t.Errorf("%q was printed as %q", document, printed.UTF8())
		}
		if again := Ref(JSONParse(printed)); !Equal(again, parsed) || HashCode(again) != HashCode(parsed) {
			t.Errorf("%q does not equal its printed form", document)
		}
	}
}

func TestJSONAgreesWithTheSuite(t *testing.T) {
	directory := os.Getenv("EFFC_TEST_DATA")
	if directory == "" {
		t.Skip("EFFC_TEST_DATA is not set")
	}
	suite, err := os.ReadFile(filepath.Join(directory, "json", "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(suite) {
		var c struct {
			Name   string
			Valid  bool
			Base64 []byte
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) { expectAgreement(t, c.Base64, c.Valid) })
	}
}

func TestJSONKeepsWholeNumbersExact(t *testing.T) {
	for document, want := range map[string]Value{
		"9007199254740993": Int(9007199254740993), "-9223372036854775808": Int(math.MinInt64), "1.2e1": Int(12), "-0.0": Int(0),
		"1200e-2": Int(12), "9223372036854775808": Null(), "1.5": Null(), "1e999999999999": Null(), `"1"`: Null(),
		"\uFEFF7\r\n": Int(7),
	} {
		if got := JSONRead(JSONParse(text(document)), int64(ShapeInt), false); !Equal(got, want) {
			t.Errorf("%s gave %s", document, ToString(got).UTF8())
		}
	}
}

func TestJSONProblemsNameTheirPlace(t *testing.T) {
	WithShapes(t,
		Shape{Kind: ShapeList, Elem: 1},
		Shape{Kind: ShapeRecord, Fields: []ShapeField{{Name: "id", Shape: 2}}, Make: func(fields []Value) Value { return fields[0] }},
		Shape{Kind: ShapeInt},
	)
	orders := JSONMember(JSONParse(text(`{"orders": [{"id": 1, "more": []}, {"id": "two"}]}`)), text("orders"))
	cyclic := NewList(0)
	ListAdd(cyclic, Ref(cyclic))
	for want, call := range map[string]func(){
		`orders[1].id: expected an Int, found "two"`:       func() { DecodeValue(orders, 0) },
		"[0].id: expected an Int, found nothing":           func() { DecodeJSON([]byte("[{}]"), 0) },
		"orders[5]: expected a String, found nothing":      func() { JSONRead(JSONElement(orders, 5), int64(ShapeString), true) },
		"line 2, column 5: expected ',' or ']', found '1'": func() { JSONParse(text("[\n\"é\" 1]")) },
		"at most 512 levels of nesting":                    func() { JSONParse(StringRepeat(text("["), 100_000)) },
		"[0]: NaN has no JSON form":                        func() { JSONText(Ref(listOf(Double(math.NaN()))), false) },
		"a value that contains itself":                     func() { JSONText(Ref(cyclic), false) },
	} {
		call()
		if got := Thrown(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
