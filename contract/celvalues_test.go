package contract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

func TestConditionsOnCollections(t *testing.T) {
	item := effects.Type{Kind: effects.Record, Name: "Item"}
	target := operation{name: "s.put", Operation: effects.Operation{Params: []effects.Field{
		{Name: "j", Type: of(effects.JSON), Optional: true},
		{Name: "items", Type: effects.Type{Kind: effects.List, Elem: &item}, Optional: true},
	}}, types: []effects.Definition{{Name: "Item", Kind: effects.Record, Fields: []effects.Field{
		{Name: "by", Type: of(effects.String), Optional: true},
	}}}}
	// Seven levels give millions, which is over the bound and yet harmless without it.
	grow := func(step string) string {
		return "[args.j].all(a, " + strings.Repeat("["+step+"].all(a, ", 7) + "size(a) > 0" + strings.Repeat(")", 8)
	}
	const inexact, costly = "out of range", "costs too much"
	many := `{"j":[1` + strings.Repeat(",1", 5_000) + `]}`
	for _, c := range [][3]string{
		{`args.j == [1]`, `{"j":[9223372036854775808]}`, inexact},
		{`args.j == {"n": 1}`, `{"j":{"n":9223372036854775808}}`, inexact},
		{`!(100 in args.j)`, `{"j":[100.00000000000000000001]}`, inexact},
		{`args.j.name == "a" && size(args.j) == 2`, `{"j":{"name":"a","n":9223372036854775808}}`, "true <nil>"},
		{`args.items.all(i, has(i.by))`, `{"items":[{"by":"a"},{}]}`, "false <nil>"},
		{`has(args.items[0].by) && args.items[1].by == null`, `{"items":[{"by":"a"},{}]}`, "true <nil>"},
		{`has(args.j.n) && !has(args.j.m) && !has(args.items)`, `{"j":{"n":null}}`, "true <nil>"},
		{`args.j in [1, args.j + 1, {"k": [args.j]}.k[0]]`, `{"j":5}`, "true <nil>"},
		{`"a" in ["b", args.jj]`, `{}`, "undefined field 'jj', at 1:18"},
		{`has(args.jj)`, `{}`, "undefined field 'jj'"},
		{grow("a+a+a+a+a+a+a+a"), `{"j":"0123456789"}`, costly},
		{grow("a+a+a+a+a+a+a+a"), `{"j":[1]}`, costly},
		{grow("[a,a,a,a,a,a,a,a]"), `{"j":1}`, costly},
		{`args.j.map(x, args.j).size() > 0`, many, costly},
		{`args.j.map(x, x + 1).filter(x, x in [2, 3]).size() == 5001`, many, "true <nil>"},
	} {
		compiled, err := compileTest(c[0], target)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(compiled.holds([]byte(c[1]), nil))
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%s with %.60s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
