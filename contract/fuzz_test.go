package contract

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/effc/effc/effects"
)

// Scripts and the holders of leases write contracts, so no text may crash the host. A lease carries a contract's Terms,
// which must therefore decide as the contract does.
func FuzzContract(f *testing.F) {
	for _, seed := range []string{
		`{"allow": {"bank.*": {},}} // end`, `{} /*`, `/`, `"\`, `,]`,
		`allow: {bank.pay: [{when: 'args.parts[1].id > 0', ask: args.tags == null, max_total: {fee: 1}, rate: 1/s}]}`,
		"allow:\n  bank.balance: &a {gives: [private], max_calls: 0x10}\n  bank.pay:\n    not_after: [private]\n    when: |\n      args.to == 'me'\n",
		"allow:\n  bank.pay: {not_from: {to: [untrusted]}, unless: args.cents < 5, on_flow: ask, read_only: true}\ninput: {gives: [untrusted]}\n",
		"auto_import: true\nbudget: {fuel: 1_000, memory: 1.5MiB, wall: 1m30s, calls: 1e3}\nallow:\n  bank.*:\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		verdict, err := verdictsOf(text)
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00\uFEFF") {
			if saved, savedErr := verdictsOf("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")); (err == nil) != (savedErr == nil) || saved != verdict {
				t.Errorf("it gives %s, %v; but with a BOM and CRLF %s, %v", verdict, err, saved, savedErr)
			}
		}
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.File != "c.yaml" || fault.Message == "" || !utf8.ValidString(err.Error()) {
				t.Errorf("poor error: %q", err)
			}
			return
		}
		terms := termsOf(t, text)
		if again, err := verdictsOf(string(terms)); err != nil || again != verdict {
			t.Fatalf("it gives %s, but its terms %s give %s, %v", verdict, terms, again, err)
		}
		if again := termsOf(t, string(terms)); !bytes.Equal(again, terms) {
			t.Errorf("the terms of %s are %s", terms, again)
		}
	})
}

func termsOf(t *testing.T, text string) []byte {
	t.Helper()
	c, err := Parse("c.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	terms, err := c.Terms()
	if err != nil {
		t.Fatal(err)
	}
	return terms
}

// verdictsOf describes what a contract allows, and how it decides a few calls.
func verdictsOf(text string) (string, error) {
	policy, err := bankPolicy(text)
	if err != nil {
		return "", err
	}
	verdicts := []any{policy.Allowed(), policy.Budget, policy.AutoImport, policy.Artifacts}
	decider := effects.NewDecider(policy)
	for _, args := range []string{`{"fee": 1, "parts": {"1": null}}`, `{"to": "you", "cents": 7, "tags": [1], "payee": {"name": "Ada"}}`} {
		verdicts = append(verdicts, decider.Decide(pay(args)).Verdict)
	}
	return fmt.Sprint(verdicts...), nil
}
