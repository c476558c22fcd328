package effects

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

func of(kind Kind) Type                 { return Type{Kind: kind} }
func named(kind Kind, name string) Type { return Type{Kind: kind, Name: name} }
func listOf(element Type) Type          { return Type{Kind: List, Elem: &element} }
func mapOf(key, element Type) Type      { return Type{Kind: Map, Key: &key, Elem: &element} }

func shop() Signature {
	return Signature{
		Name: "shop",
		Doc:  "Sells things.",
		Types: []Definition{
			{Name: "Tier", Kind: Enum, Entries: []string{"GOLD", "pay-as-you-go"}},
			{Name: "Payment", Kind: Sealed, Variants: []string{"Card", "Cash"}},
			{Name: "Card", Kind: Record, Fields: []Field{{Name: "digits", Type: of(String), Doc: "The last four."}}},
			{Name: "Cash", Kind: Record},
			{Name: "Order", Kind: Record, Fields: []Field{
				{Name: "id", Type: of(Int)},
				{Name: "next", Type: Type{Kind: Record, Name: "Order", Nullable: true}},
			}},
		},
		Operations: []Operation{
			{Name: "orders", Result: listOf(named(Record, "Order")), Params: []Field{
				{Name: "in", Type: named(Enum, "Tier"), Optional: true, Default: json.RawMessage(`"GOLD"`)},
				{Name: "limit", Type: of(Int), Optional: true},
			}},
			{Name: "pay-now", Doc: "Pays.\nNo refunds.", Result: of(Unit), Params: []Field{{Name: "by", Type: named(Sealed, "Payment")}}},
		},
	}
}

func TestCheckNamesThePathOfAFault(t *testing.T) {
	order, payment, tier := named(Record, "Order"), named(Sealed, "Payment"), named(Enum, "Tier")
	for _, c := range []struct {
		t          Type
		data, want string
	}{
		{of(Int), " -9223372036854775808\n", ""},
		{of(Int), "9223372036854775808", "expected Int, found a number that does not fit"},
		{of(Int), "1.5", "expected Int, found a number with a fraction"},
		{of(Double), "3", ""},
		{of(Double), "1e999", "expected Double, found a number that is too large"},
		{of(Boolean), "null", "expected Boolean, found null"},
		{of(Unit), "null", ""},
		{of(Nothing), "null", "expected Nothing"},
		{of(Char), `"\ud83d\ude00"`, ""},
		{of(Char), `"ab"`, "expected Char"},
		{of(Bytes), `"aGk="`, ""},
		{of(Bytes), `"!"`, "expected ByteArray"},
		{of(String), "\"\xff\"", "not valid JSON: the text is not UTF-8"},
		{of(String), `"a" "b"`, "not valid JSON at byte 5"},
		{of(JSON), `{"a":[1,"]\"",{}]}`, ""},
		{of(JSON), strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth), ""},
		{of(JSON), strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1), "nested more than"},
		{listOf(listOf(of(Int))), `[[], [1, true]]`, "[1][1]: expected Int, found a Boolean"},
		{mapOf(of(Int), of(Int)), `{"-1":1,"01":2}`, `["01"]: expected a key that is an Int`},
		{mapOf(of(String), of(Int)), `{"a":1,"\u0061":2}`, `["a"]: given twice`},
		{mapOf(tier, of(Int)), `{"TIN":1}`, `["TIN"]: expected Tier: one of GOLD, pay-as-you-go`},
		{order, `{"id":1,"more":[{}]}`, ""},
		{listOf(order), `[{"id":1,"next":{"next":null}}]`, "[0].next.id: missing; expected Int"},
		{order, `{"id":1,"id":2}`, "id: given twice"},
		{payment, `{"digits":"1234","type":"Card"}`, ""},
		{payment, `{"type":"Card","type":"Cash"}`, "type: given twice"},
		{payment, `{"type":"Order","id":1}`, "type: expected one of Card, Cash"},
		{payment, `{}`, "type: expected one of Card, Cash"},
	} {
		err := NewSchema(shop().Types).CheckResult([]byte(c.data), c.t)
		var fault *DataError
		if c.want == "" && err != nil || c.want != "" && (!errors.As(err, &fault) || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%.40s as %s: got %v, want %q", c.data, c.t, err, c.want)
		}
	}
}

func TestArgumentsAndInputAreStrict(t *testing.T) {
	schema, params := NewSchema(shop().Types), shop().Operations[0].Params
	for data, accepted := range map[string][2]bool{
		`{}`:             {true, true},
		`{"limit":3}`:    {true, true},
		`{"limit":null}`: {true, false},
		`{"in":null}`:    {false, false},
		`{"Limit":3}`:    {false, false},
		`[]`:             {false, false},
	} {
		got := [2]bool{schema.CheckArguments([]byte(data), params) == nil, schema.CheckInput([]byte(data), params) == nil}
		if got != accepted {
			t.Errorf("%s: accepted as arguments and as input: %v, want %v", data, got, accepted)
		}
	}
}

func TestWhatIsAcceptedDecodes(t *testing.T) {
	type order struct {
		ID   int64
		Next *order
	}
	random, schema := rand.New(rand.NewPCG(1, 2)), NewSchema(shop().Types)
	const valid, alphabet = `[{"id":12,"next":{"id":-3,"next":null}}, {"x":["a\"",{}],"id":4}]`, `{}[]",:\ 1e.nid`
	accepted := 0
	for range 20_000 {
		data := []byte(valid)
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = alphabet[random.IntN(len(alphabet))]
		}
		if schema.CheckResult(data, listOf(named(Record, "Order"))) == nil {
			accepted++
			if err := json.Unmarshal(data, new([]order)); err != nil {
				t.Fatalf("accepted %s, which does not decode: %v", data, err)
			}
		}
	}
	if accepted == 0 {
		t.Error("no mutation was accepted")
	}
}

func BenchmarkCheckArguments(b *testing.B) {
	schema, params, data := NewSchema(shop().Types), shop().Operations[0].Params, []byte(`{"in":"GOLD","limit":25}`)
	for b.Loop() {
		if err := schema.CheckArguments(data, params); err != nil {
			b.Fatal(err)
		}
	}
}
