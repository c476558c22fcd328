package effects

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestDeclaration(t *testing.T) {
	want := strings.ReplaceAll(`enum class Tier { GOLD, ~pay-as-you-go~ }

sealed interface Payment

data class Card(
    /** The last four. */
    val digits: String,
) : Payment

data object Cash : Payment

data class Order(val id: Int, val next: Order?)

/** Sells things. */
effect shop {
    fun orders(~in~: Tier = Tier.GOLD, limit: Int? = null): List<Order>
    /**
     * Pays.
     * No refunds.
     */
    fun ~pay-now~(by: Payment)
}
`, "~", "`")
	if got := shop().Declaration(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDocumentationStaysAComment(t *testing.T) {
	text := Signature{Name: "e", Doc: "*/ fun f() /*/ **// \x1b[2J\u202e"}.Declaration()
	if strings.Count(text, "/*") != 1 || strings.Count(text, "*/") != 1 || strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("the comment can be left: %q", text)
	}
}

func TestDefaultsAreConstants(t *testing.T) {
	for _, c := range []struct {
		t           Type
		value, want string
	}{
		{of(String), `"${x}\"\\\r"`, `String = "\${x}\"\\\u000D"`},
		{of(Char), `"'"`, `Char = '\''`},
		{of(Double), `2`, `Double = 2.0`},
		{of(Int), `-9223372036854775808`, `Int = Long.MIN_VALUE`},
		{of(Int), `1) {`, `Int? = null`},
		{listOf(of(Boolean)), `[true]`, `List<Boolean> = listOf(true)`},
		{mapOf(of(String), of(Int)), `{}`, `Map<String, Int> = emptyMap()`},
		{named(Record, "Order"), `{"id":1}`, `Order? = null`},
	} {
		if got := (Field{Name: "x", Type: c.t, Optional: true, Default: json.RawMessage(c.value)}).String(); got != "x: "+c.want {
			t.Errorf("%s: got %s, want %s", c.value, got, c.want)
		}
	}
}

func TestValidate(t *testing.T) {
	if err := shop().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Signature){
		"cannot have a dot":  func(s *Signature) { s.Name = "a.b" },
		"has a backtick":     func(s *Signature) { s.Operations[0].Name = "a`() }" },
		"does not print":     func(s *Signature) { s.Types[0].Entries[1] = "a\nb" },
		"used twice":         func(s *Signature) { s.Operations[1].Name = "orders" },
		"built-in type":      func(s *Signature) { s.Types[0].Name = "String" },
		"no Record":          func(s *Signature) { s.Types = s.Types[:4] },
		"lacks the type":     func(s *Signature) { s.Operations[0].Result.Elem = nil },
		"keys of a map":      func(s *Signature) { s.Operations[0].Result = mapOf(of(Double), of(Int)) },
		"its own name goes":  func(s *Signature) { s.Types[2].Fields[0].Name = VariantKey },
		"its default":        func(s *Signature) { s.Operations[0].Params[0].Default = json.RawMessage(`"TIN"`) },
		"not a kind of type": func(s *Signature) { s.Operations[0].Result = Type{} },
	} {
		s := shop()
		spoil(&s)
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProvides(t *testing.T) {
	built := shop().Filter(func(op Operation) bool { return op.Name == "pay-now" })
	if len(built.Types) != 3 {
		t.Fatalf("Filter kept %v, want Payment and its variants", built.Types)
	}
	for want, change := range map[string]func(*Signature){
		"":                             func(s *Signature) { s.Doc, s.Types[4].Fields, s.Operations[1].Doc = "", nil, "" },
		"shop.pay-now is not provided": func(s *Signature) { s.Operations = s.Operations[:1] },
		"is now (by: Payment): Int":    func(s *Signature) { s.Operations[1].Result = of(Int) },
		"is now (digits: Int)":         func(s *Signature) { s.Types[2].Fields[0].Type = of(Int) },
	} {
		today := shop()
		change(&today)
		if err := today.Provides(built); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNarrowNeverWidens(t *testing.T) {
	other := Policy{Allow: map[string][]Rules{"shop.orders": {}, "mail.send": {}}, Budget: DefaultBudget()}
	other.Budget.Fuel, other.Budget.Calls = 7, 1<<40
	narrow := AllowAll(shop()).Narrow(other)
	if got := narrow.Allowed(); !slices.Equal(got, []string{ConsoleWrite, "shop.orders"}) {
		t.Errorf("allowed: %v", got)
	}
	if narrow.Budget.Fuel != 7 || narrow.Budget.Calls != DefaultBudget().Calls {
		t.Errorf("budget: %+v", narrow.Budget)
	}
}
