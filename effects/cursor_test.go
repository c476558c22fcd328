package effects_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/effc/effc/effects"
)

// Syntax and types are checked in one pass, which must not let through what a parser would refuse.
func TestDamagedJSONIsRefusedForItsSyntax(t *testing.T) {
	number, text := effects.Type{Kind: effects.Double}, effects.Type{Kind: effects.String}
	schema := effects.NewSchema([]effects.Definition{
		{Name: "Shape", Kind: effects.Sealed, Variants: []string{"Dot"}},
		{Name: "Dot", Kind: effects.Record, Fields: []effects.Field{
			{Name: "at", Type: effects.Type{Kind: effects.List, Elem: &number}},
			{Name: "tags", Type: effects.Type{Kind: effects.Map, Key: &text, Elem: &effects.Type{Kind: effects.Boolean, Nullable: true}}},
			{Name: "any", Type: effects.Type{Kind: effects.JSON}},
		}},
	})
	shapes := effects.Type{Kind: effects.List, Elem: &effects.Type{Kind: effects.Sealed, Name: "Shape"}}
	const whole = ` [{"at": [1, -2.5e1], "type": "Dot", "tags": {"é\n": true, "b": null}, "any": [{}, "x"], "more": 0}] `
	if err := schema.CheckResult([]byte(whole), shapes); err != nil {
		t.Fatal(err)
	}
	const marks = "[]{},:\"\\ 0e.-x\x00\xff"
	random := rand.New(rand.NewPCG(1, 0))
	for range 20_000 {
		data := []byte(whole)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(data) + 1)
			end := []int{at, min(at+1, len(data)), min(at+4, len(data)), len(data)}[random.IntN(4)]
			data = slices.Replace(data, at, end, []byte{marks[random.IntN(len(marks))]}[:random.IntN(2)]...)
		}
		err := schema.CheckResult(data, shapes)
		if valid := json.Valid(data) && utf8.Valid(data); valid == (err != nil && strings.HasPrefix(err.Error(), "not valid JSON")) {
			t.Fatalf("%q: valid is %t, and the error is %v", data, valid, err)
		}
	}
}
