package godata

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/effects"
)

type colour string

func (colour) Entries() []string { return []string{"RED", "BLUE"} }

type audit struct{ ID, Author string }

type page[T any] struct{ Items []T }

type item struct {
	audit
	ID      int64
	URLPath string `json:"path,omitempty"`
	TagIDs  []uint8
	Big     int64 `json:",string"`
	Parent  *item
	Colour  colour `json:",omitempty"`
	Counts  map[int]float64
	When    time.Time
	Raw     json.RawMessage
	Extra   any
	Size    struct{ Width int8 }
	Hidden  func() `json:"-"`
}

func TestDescription(t *testing.T) {
	var types Types
	result, err := types.Of(reflect.TypeFor[page[item]](), "")
	signature := effects.Signature{Name: "e", Types: types.Definitions, Operations: []effects.Operation{{Name: "f", Result: result}}}
	if err != nil || signature.Validate() != nil {
		t.Fatal(err, signature.Validate())
	}
	for _, want := range []string{
		"data class PageItem(val items: List<Item>)",
		`data class Item(val author: String, val id: Int, val path: String = "", val tagIDs: ByteArray, val big: String, ` +
			"val parent: Item?, val colour: Colour? = null, val counts: Map<Int, Double>, val `when`: String, val raw: Json, " +
			"val extra: Json, val size: Size)",
		"enum class Colour { RED, BLUE }",
	} {
		if !strings.Contains(signature.Declaration(), want) {
			t.Errorf("%s\nlacks %s", signature.Declaration(), want)
		}
	}
}

func TestValuesFitTheirDescriptionAndComeBack(t *testing.T) {
	var types Types
	described, err := types.Of(reflect.TypeFor[item](), "")
	if err != nil {
		t.Fatal(err)
	}
	full := item{
		audit: audit{Author: "<Zoë>"}, ID: math.MaxInt64, URLPath: "/x", TagIDs: []byte{1}, Big: math.MinInt64, Colour: "RED",
		Counts: map[int]float64{2: 0.5, -1: 3}, When: time.Unix(86400, 0).UTC(), Raw: json.RawMessage(`{"b":1,"a":2}`),
		Extra: []any{json.Number("9007199254740993")},
	}
	for _, value := range []item{{}, {Parent: &full}, full} {
		data, err := Encode(value)
		if err == nil {
			err = effects.NewSchema(types.Definitions).CheckResult(data, described)
		}
		if err != nil {
			t.Errorf("%s: %v", data, err)
		}
	}
	data, _ := Encode(full)
	var back item
	if err := Decode(data, &back); err != nil || !reflect.DeepEqual(back, full) {
		t.Errorf("%s came back as %+v, %v", data, back, err)
	}
}

func TestWhatCannotCross(t *testing.T) {
	type endless []endless
	for want, value := range map[string]any{
		"field Done: the Go type chan int is not data": struct{ Done chan int }{},
		"only in case":    struct{ URL, Url string }{}, //nolint:revive // the clash is the point
		"contains itself": endless{},
	} {
		if _, err := new(Types).Of(reflect.TypeOf(value), "T"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	cycle := &item{}
	cycle.Parent = cycle
	if _, err := Encode(cycle); err == nil {
		t.Error("a cycle was encoded")
	}
	if err := Decode([]byte(`{"size":{"width":300}}`), new(item)); err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("got %v", err)
	}
}
