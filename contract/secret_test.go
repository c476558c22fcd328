package contract

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

func TestSecretsGoToTheHandlerAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("\ufeffclé-from-file\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TEST_TOKEN", "from-environment")
	t.Setenv("TEST_PLAIN", "plain")
	c, err := Parse("c.yaml", []byte(`handlers: {db: {store: {keys: [{secret: "env:TEST_TOKEN"}, {secret: `+
		strconv.Quote("file:"+file)+`}, {env: TEST_PLAIN}], inline: written-out}}}`))
	if err != nil {
		t.Fatal(err)
	}
	var given struct {
		Keys   []string       `json:"keys"`
		Inline effects.Secret `json:"inline,omitempty"`
	}
	err = c.Provide(map[string]effects.Provider{"store": func(setup effects.Setup) (effects.Handler, error) {
		if !slices.Contains(setup.Protected, file) {
			t.Errorf("scripts could read the secret's file: %q", setup.Protected)
		}
		return nil, setup.Settings.Decode(&given)
	}}, nil, func(effects.Handler) error { return nil })
	if err != nil || !slices.Equal(given.Keys, []string{"from-environment", "clé-from-file", "plain"}) {
		t.Fatalf("got %q, %v", given.Keys, err)
	}
	policy, _ := c.Policy(nil, effects.DefaultBudget(), nil)
	if got := policy.Secrets.Text(strings.Join(given.Keys, " ") + " written-out"); got != "[secret] [secret] plain [secret]" {
		t.Errorf("got %q", got)
	}
}

func TestFaultsDoNotShowSecrets(t *testing.T) {
	t.Setenv("TEST_TOKEN", "hunter2")
	for reference, want := range map[string]string{
		"hunter2":        "must say where it is kept",
		"env:TEST_UNSET": `"env:TEST_UNSET" is not set`,
		"file:nowhere":   "cannot read the secret",
		"env:TEST_TOKEN": "cannot open [secret]",
	} {
		_, _, err := apply(`handlers: {db: {store: {refused: {secret: "` + reference + `"}}}}`)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", reference, err, want)
		}
	}
}

func TestTheDigestCoversHandlersButNoSecret(t *testing.T) {
	digest := func(file, settings, token string) string {
		t.Setenv("TEST_TOKEN", token)
		t.Setenv("TEST_OTHER", token)
		c, err := Parse(file, []byte("handlers: {db: {store: {"+settings+"}}}"))
		if err == nil {
			err = c.Provide(map[string]effects.Provider{"store": func(setup effects.Setup) (effects.Handler, error) {
				return nil, setup.Settings.Decode(new(struct {
					Path string         `json:"path"`
					Key  effects.Secret `json:"key"`
				}))
			}}, nil, func(effects.Handler) error { return nil })
		}
		if err != nil {
			t.Fatal(err)
		}
		policy, _ := c.Policy(nil, effects.DefaultBudget(), nil)
		return policy.Digest()
	}
	const staging = `path: staging, key: {secret: "env:TEST_TOKEN"}`
	first := digest("c.yaml", staging, "first-token")
	for change, other := range map[string]string{
		"setting":   digest("c.yaml", strings.Replace(staging, "staging", "live", 1), "first-token"),
		"source":    digest("c.yaml", strings.Replace(staging, "TOKEN", "OTHER", 1), "first-token"),
		"directory": digest("live/c.yaml", staging, "first-token"),
	} {
		if other == first {
			t.Errorf("another %s has the same digest", change)
		}
	}
	if first != digest("c.yaml", " "+staging, "second-token") || digest("c.yaml", "key: 1234", "x") != digest("c.yaml", "key: 5678", "x") {
		t.Error("the digest depends on a secret")
	}
}

func TestASecretThatWouldSpoilAnswersIsRefused(t *testing.T) {
	for _, value := range []string{"8080", "en", "true"} {
		t.Setenv("TEST_TOKEN", value)
		c, err := Parse("c.yaml", []byte(`handlers: {db: {store: {secret: "env:TEST_TOKEN"}}}`))
		if err == nil {
			err = c.Provide(map[string]effects.Provider{"store": func(setup effects.Setup) (effects.Handler, error) {
				return nil, setup.Settings.Decode(new(string))
			}}, nil, func(effects.Handler) error { return nil })
		}
		if err == nil || !strings.Contains(err.Error(), "{env: NAME}") {
			t.Errorf("%s: %v", value, err)
		}
	}
}
