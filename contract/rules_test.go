package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/effects"
)

func of(kind effects.Kind) effects.Type { return effects.Type{Kind: kind} }

func bank() []effects.Signature {
	payee := effects.Type{Kind: effects.Record, Name: "Payee", Nullable: true}
	return []effects.Signature{{
		Name: "bank",
		Types: []effects.Definition{{Name: "Payee", Kind: effects.Record, Fields: []effects.Field{
			{Name: "name", Type: of(effects.String)},
			{Name: "id", Type: of(effects.Int), Optional: true, Default: json.RawMessage("7")},
		}}},
		Operations: []effects.Operation{
			{Name: "balance", ReadOnly: true},
			{Name: "pay", Params: []effects.Field{
				{Name: "to", Type: of(effects.String), Optional: true, Default: json.RawMessage(`"me"`)},
				{Name: "cents", Type: of(effects.Int), Optional: true},
				{Name: "fee", Type: of(effects.Double), Optional: true},
				{Name: "payee", Type: payee},
				{Name: "tags", Type: effects.Type{Kind: effects.List, Elem: new(of(effects.Int))}, Optional: true},
				{Name: "parts", Type: effects.Type{Kind: effects.Map, Key: new(of(effects.Int)), Elem: &payee}, Optional: true, Default: json.RawMessage("{}")},
				{Name: "seal", Type: of(effects.Bytes), Optional: true},
				{Name: "extra", Type: of(effects.JSON), Optional: true},
			}},
		},
	}}
}

func bankPolicy(text string) (effects.Policy, error) {
	c, err := Parse("c.yaml", []byte(text))
	if err != nil {
		return effects.Policy{}, err
	}
	return c.Policy(bank(), effects.DefaultBudget(), nil)
}

func bankDecider(t testing.TB, text string) *effects.Decider {
	t.Helper()
	policy, err := bankPolicy(text)
	if err != nil {
		t.Fatal(err)
	}
	policy.Context = json.RawMessage(`{"user": "ada", "payees": ["bo"], "limit": 9007199254740992, "vault": {}}`)
	return effects.NewDecider(policy)
}

func pay(args string) effects.Attempt {
	return effects.Attempt{Operation: "bank.pay", Args: json.RawMessage(args)}
}

func TestConditions(t *testing.T) {
	const allowed, unmet, failed, costly = "", "allowed only when", "missing, null", "costs too much"
	long := `{"to":"` + strings.Repeat("a", 1<<20) + `"}`
	for _, c := range []struct{ when, args, want string }{
		{`args.to.endsWith("é.org")`, `{"to":"a@\u00e9.org"}`, allowed},
		{`args.to.lowerAscii() == "abÉ"`, `{"to":"AbÉ"}`, allowed},
		{`args.to != "me"`, `{}`, unmet},
		{`args.to != "me"`, `{"to":null}`, unmet},
		{`args.to in context.payees`, `{"to":"bo"}`, allowed},
		{`args.to in context.payees`, `{"to":"eve"}`, unmet},
		{`args.cents <= 9007199254740992`, `{"cents":9007199254740993}`, unmet},
		{`args.cents <= context.limit`, `{"cents":9007199254740993}`, unmet},
		{`args.extra.n == 9007199254740993`, `{"extra":{"n":9007199254740992}}`, unmet},
		{`args.cents + 1 > 0`, `{"cents":9223372036854775807}`, failed},
		{`args.cents == null && !has(args.cents) && args.tags == null && args.payee == null`, `{}`, allowed},
		{`args.cents < 5`, `{}`, failed},
		{`!(args.cents > 5)`, `{}`, failed},
		{`args.fee < 2 && args.fee / 2.0 == 0.5`, `{"fee":1}`, allowed},
		{`args.payee.id == 7 && args.payee.name == "Bo"`, `{"payee":{"name":"Bo"}}`, allowed},
		{`args.payee.name != "Eve"`, `{}`, failed},
		{`args.parts[3].id == 7 && args.parts.all(k, k < 4)`, `{"parts":{"3":{"name":"Bo"}}}`, allowed},
		{`args.tags.all(t, t > 0)`, `{"tags":[1,0]}`, unmet},
		{`args.seal == b"hi"`, `{"seal":"aGk="}`, allowed},
		{`args.to.matches("^[a-z]+$")`, `{"to":"abc"}`, allowed},
		{`args.extra`, `{"extra":1}`, "neither true nor false"},
		{`context.role == "admin"`, `{}`, `there is no "role"`},
		{`context.vault[context.user] == 1`, `{}`, failed},
		{`context.vault[context.payees[0]].bonus`, `{}`, failed},
		{`args.tags.all(a, args.tags.all(b, a == b))`, `{"tags":[1` + strings.Repeat(",1", 2000) + `]}`, costly},
		{`args.to.matches("(a?){500}b")`, long, costly},
		{`[1,2,3,4,5,6,7,8].all(a, [1,2,3,4,5,6,7,8].all(b, args.to + args.to != ""))`, long, costly},
	} {
		decision := bankDecider(t, fmt.Sprintf("allow: {bank.pay: {when: %q}}", c.when)).Decide(pay(c.args))
		if (decision.Verdict == effects.Allow) != (c.want == allowed) || !strings.Contains(decision.Reason, c.want) {
			t.Errorf("%s with %.60s: got %+v, want %q", c.when, c.args, decision, c.want)
		}
		if strings.Contains(decision.Reason, "ada") {
			t.Errorf("%s: the reason shows the context: %s", c.when, decision.Reason)
		}
	}
}

func TestRulesInOrder(t *testing.T) {
	for name, c := range map[string]struct {
		allow string
		calls []string
		want  string
	}{
		"first match":     {`{bank.pay: [{when: args.cents < 10}, {when: args.cents < 99, ask: true}]}`, []string{"1", "50", "99"}, "allow ask deny"},
		"no fall through": {`{bank.pay: [{when: args.cents < 10, max_calls: 1}, {}]}`, []string{"1", "1", "50"}, "allow deny allow"},
		"an error denies": {`{bank.pay: [{when: args.cents < 10}, {}]}`, []string{"null"}, "deny"},
		"ask condition":   {`{bank.pay: {ask: args.cents > 5}}`, []string{"5", "6", "null"}, "allow ask deny"},
		"ask false":       {`{bank.pay: {ask: false}}`, []string{"5"}, "allow"},
		"exact name wins": {`{bank.pay: {when: false}, bank.*: {}}`, []string{"1"}, "deny"},
		"total":           {`{bank.pay: {max_total: {cents: 10}}}`, []string{"6", "5", "-3", "null", "4", "1", "0"}, "allow deny deny deny allow deny allow"},
		"no overflow":     {`{bank.pay: {max_total: {cents: 10}}}`, []string{"1", "9223372036854775807"}, "allow deny"},
		"rate":            {`{bank.pay: {rate: 2/3s}}`, []string{"1", "1", "1", "1", "1", "1"}, "allow allow deny allow allow deny"},
	} {
		decider := bankDecider(t, "allow: "+c.allow)
		var got []string
		for second, cents := range c.calls {
			attempt := pay(`{"to":"x", "cents": ` + cents + `}`)
			attempt.At = time.Unix(int64(second), 0)
			got = append(got, string(decider.Decide(attempt).Verdict))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestAWildcardCountsItsOperationsTogether(t *testing.T) {
	decider := bankDecider(t, "allow: {bank.*: {max_calls: 1}}")
	decider.Decide(pay("{}"))
	if decision := decider.Decide(effects.Attempt{Operation: "bank.balance"}); decision.Verdict != effects.Deny {
		t.Errorf("got %+v", decision)
	}
}

func TestAWildcardAllowsOnlyWhatItsRulesFit(t *testing.T) {
	policy := bankDecider(t, `allow: {bank.*: {when: args.to != "eve"}}`).Policy()
	if !policy.Allows("bank.pay") || policy.Allows("bank.balance") {
		t.Errorf("got %v", policy.Allowed())
	}
}

func TestDecimalsAddUpExactly(t *testing.T) {
	decider := bankDecider(t, "allow: {bank.pay: {max_total: {fee: 0.3}}}")
	for i, want := range []effects.Verdict{effects.Allow, effects.Allow, effects.Allow, effects.Deny} {
		if got := decider.Decide(pay(`{"fee":0.1}`)); got.Verdict != want {
			t.Errorf("call %d: got %+v", i+1, got)
		}
	}
}

func TestWrongRules(t *testing.T) {
	for rule, want := range map[string]string{
		`{when: args.recipient == "a"}`:                     `:2:20: error: the condition does not fit bank.pay: undefined field 'recipient'`,
		`{when: args.payee.nam == "a"}`:                     `undefined field 'nam'`,
		`{when: args.to > 3}`:                               `no matching overload`,
		`{when: args.to}`:                                   `it gives string, not true or false`,
		`{when: user == "a"}`:                               `undeclared reference to 'user', at 1:1 of the condition`,
		`{when: "args.to =="}`:                              `Syntax error`,
		`{when: args.to.matches(args.to)}`:                  `must be written out`,
		`{when: 'args.to.matches("(")'}`:                    `invalid matches argument`,
		`{when: }`:                                          `expected a condition in CEL, found nothing`,
		`{ask: yes}`:                                        `undeclared reference to 'yes'`,
		`{ask: {secret: "env:HOME"}}`:                       `expected a condition`,
		`{max_calls: -1}`:                                   `expected a whole number`,
		`{max_call: 1}`:                                     `did you mean "max_calls"?`,
		`{max_total: 5}`:                                    `a mapping of arguments to limits`,
		`{max_total: {to: 5}}`:                              `no Int or Double argument "to"`,
		`{max_total: {cents: -5}}`:                          `not negative`,
		`{rate: 10}`:                                        `calls per span of time`,
		`{rate: 10/0s}`:                                     `calls per span of time`,
		`{read_only: 1}`:                                    `true or false`,
		`{gives: private}`:                                  `expected a list of labels`,
		`{gives: [Private]}`:                                `expected a label`,
		`{gives: {"a..b": [x]}}`:                            `expected a path`,
		`{gives: {"[].nothing": [x]}}`:                      `has no part "[].nothing"`,
		`{not_from: {nobody: [x]}}`:                         `has no argument "nobody"`,
		`{not_from: [x]}`:                                   `expected a mapping of arguments`,
		`{on_flow: ask}`:                                    `to make an exception to`,
		`{on_flow: allow, not_after: [x]}`:                  `expected ask or deny`,
		`{gives: [private], not_after: [privat]}`:           `nothing gives the label "privat"`,
		`[{}, {ask: true}]`:                                 `can never apply`,
		"{}\n  bank.*: {when: args.to == 'a'}":              `does not fit bank.balance`,
		"{}\n  console.write: {max_calls: 1}":               `printing takes no rules`,
		"{}\nartifacts: [abc]":                              `:3:13: error: expected an artifact's hash`,
		"{}\nresult: {declare: x}":                          `the result needs a type`,
		"{}\nresult: {type: {secret: 'env:HOME'}}":          `only in a handler's settings`,
		`{when: ` + strings.Repeat("(", 99) + `}`:           `recursion`,
		`{when: ` + strings.Repeat("1+", 3000) + `1 == 1 }`: `exceeds limit`,
	} {
		_, err := bankPolicy("allow:\n  bank.pay: " + rule)
		if fault := (*Error)(nil); !errors.As(err, &fault) || fault.Line == 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", rule, err, want)
		}
	}
}

func TestTermsKeepThePolicyAndDropTheHandlers(t *testing.T) {
	const text = "handlers: {db: {store: {path: private}}}\nbudget: {fuel: 1_000, memory: 1.5MiB}\n" +
		"allow:\n  bank.pay: &r {when: 1 < 2, ask: True, rate: 1/s, max_calls: 1_0}\n  bank.*: *r\n"
	c, err := Parse("c.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	terms, err := c.Terms()
	if err != nil || strings.Contains(string(terms), "private") {
		t.Fatalf("got %s, %v", terms, err)
	}
	digest := func(text string) string {
		policy := bankDecider(t, text).Policy()
		policy.Handlers = ""
		return policy.Digest()
	}
	if digest(string(terms)) != digest(text) || digest(text) == digest(strings.Replace(text, "1 < 2", "1 < 3", 1)) {
		t.Errorf("the digests do not follow the policy of %s", terms)
	}
}

func BenchmarkCondition(b *testing.B) {
	decider := bankDecider(b, `allow: {bank.pay: {when: 'args.to.endsWith("@example.com")'}}`)
	attempt := pay(`{"to":"ada@example.com"}`)
	for b.Loop() {
		decider.Decide(attempt)
	}
}
