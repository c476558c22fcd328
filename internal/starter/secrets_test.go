package starter

import (
	"slices"
	"strings"
	"testing"
)

func TestSecretsAreJudgedByNameAndValue(t *testing.T) {
	for want, settings := range map[bool][]string{
		true: {
			"API_TOKEN=lit-secret-123", "DB_PASSWORD=1234", "API_KEY=123456789012", "DATABASE_URL=postgres://u:pw@localhost/db",
			"DSN=host=db password=pw", "CONNECTION=Server=db;Pwd=pw;", "HOOK=https://example.com/?a=1&api_key=abcdef123",
			"GH=ghp_0123456789abcdefghij", `HEADERS={"Authorization": "Bearer abc"}`,
		},
		false: {
			"MAX_TOKENS=4096", "MAX_TOKENS=1000000", "USE_AUTH=true", "SORT_KEY=name", "TOKEN_FILE=token.txt", "AUTHOR=Ada Lovelace",
			"GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json", "DATABASE_URL=postgres://u@localhost:5432/db", "API_KEY=",
		},
	} {
		for _, each := range settings {
			if name, value, _ := strings.Cut(each, "="); isSecret(name, value) != want {
				t.Errorf("%s: secret is %t", each, !want)
			}
		}
	}
}

func TestArgumentsAndURLsAreConcealed(t *testing.T) {
	h := server{
		URL:  "https://example.com/mcp?token=abcdef123",
		Args: []scalar{"--api-key", "abcdef123", "serve-all", "--no-auth", "--verbose", "--token=abcdef123", "redis://:pw@db"},
		Env:  map[string]scalar{"MAX_TOKENS": "4096"},
	}.handler()
	if got := h.conceal("s"); !slices.Equal(got, []string{"S_ARG_2", "S_ARG_6", "S_ARG_7", "S_URL"}) || h.Env["MAX_TOKENS"] != "4096" {
		t.Errorf("it hides %q, and leaves %v", got, h)
	}
}
