package access_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/web"
)

const secret = "0123456789abcdefSECRET"

func parse(t *testing.T, text string) *access.File {
	t.Helper()
	file, err := access.Parse("tokens", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestABareTokenIsASubmitter(t *testing.T) {
	for _, text := range []string{secret, secret + "\n", "\uFEFF" + secret + "\r\n", "\n\t" + secret + " \n\n"} {
		file := parse(t, text)
		if got, found := file.Find(secret); !found || got.Role != access.Submitter || got.Tenant != access.DefaultTenant || file.Guessable {
			t.Errorf("%q gives %+v", text, got)
		}
		for _, other := range []string{"", secret[1:], secret + "x"} {
			if _, found := file.Find(other); found {
				t.Errorf("%q admits %q", text, other)
			}
		}
	}
	if !parse(t, "short\n").Guessable {
		t.Error("a short token passes for a good one")
	}
}

func TestTenants(t *testing.T) {
	text := fmt.Sprintf(`# Ours.
tenants:
  café:
    priority: low
    quota: {runs: 2, compiles: 1, queue: 0, memory: 1GiB, fuel: 1e9, compile_time: 10s, period: 1h, storage: 5MB}
    context: {plan: free, id: 9007199254740993}
    tokens:
      ana: {role: approver, sha256: %x}
      backend: {role: submitter, token: 12345678901234567890, context: {plan: pro}}
  empty:
monitors: {prometheus: {token: %s-monitor}}
`, web.DigestOf(secret), secret)
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		file := parse(t, saved)
		want := effc.Quota{
			Priority: effc.PriorityLow, Runs: 2, Compiles: 1, Queue: effc.NoQueue, Memory: 1 << 30, Fuel: 1e9,
			CompileTime: 10 * time.Second, Period: time.Hour, Storage: 5e6,
		}
		if got := file.Quota("café"); got != want || file.Quota("empty") != (effc.Quota{}) {
			t.Errorf("the quota is %+v", got)
		}
		for token, want := range map[string]string{
			secret:                 `café ana approver {"id":9007199254740993,"plan":"free","principal":"ana","tenant":"café"}`,
			"12345678901234567890": `café backend submitter {"id":9007199254740993,"plan":"pro","principal":"backend","tenant":"café"}`,
			secret + "-monitor":    ` prometheus monitor `,
		} {
			if c, _ := file.Find(token); fmt.Sprintf("%s %s %s %s", c.Tenant, c.Name, c.Role, c.Context) != want {
				t.Errorf("%s gives %+v", token, c)
			}
		}
	}
}

func TestMistakesAreNamedWithoutTheirTokens(t *testing.T) {
	token := func(fields string) string { return "tenants: {a: {tokens: {b: {" + fields + "}}}}" }
	for text, want := range map[string]string{
		"":                                    "tokens: expected one token, or YAML with `tenants`",
		"tenants:\n":                          "expected one token, or YAML",
		secret + "\n" + secret + "2\n":        "line 1: expected one token, or YAML",
		"tenants:\n  a:\n    quotas: {}":      "line 3: there is no key `quotas` here",
		"tenants:\n  a: {}\n  a: {}":          `line 3: mapping key "a" already defined`,
		"tenants: {a: {}}\n---\nmonitors: {}": "expected one YAML document",
		"tenants: {a: {tokens: {b: " + secret + "}}}": "line 1: expected keys with values",
		"tenants: {\"a\\n\": {}}":                     "a name is printable text",
		"tenants: {a: {priority: urgent}}":            `tenant "a": `,
		"tenants: {a: {quota: {runs: 0}}}":            `tenant "a": quota: runs: expected a whole number above zero`,
		"tenants: {a: {quota: {storage: 0}}}":         "quota: storage: ",
		"tenants: {a: {quota: {period: 5}}}":          "quota: period: expected a duration",
		"tenants: {a: {quota: {cpu: 1}}}":             "quota: cpu: expected runs",
		"tenants: {a: {context: {tenant: b}}}":        `context: the server sets "tenant"`,
		token(secret):                                 "this key is unknown",
		token("token: " + secret):                     `token "b": role: expected submitter`,
		token("role: [submitter, approver]"):          "expected one value",
		token("role: auditor"):                        "give either `token` or `sha256`",
		token("role: auditor, token: short"):          "token: expected one word of 16",
		token("role: auditor, sha256: abcd"):          "sha256: expected 64",
		token(fmt.Sprintf("role: submitter, token: %s}, c: {role: approver, sha256: %x", secret, web.DigestOf(secret))): `token "c": the submitter "b" has the same token`,
	} {
		_, err := access.Parse("tokens", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
