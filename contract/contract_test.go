package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/effects"
)

type settings struct {
	Path    string          `json:"path"`
	Limit   effects.Size    `json:"limit"`
	Data    json.RawMessage `json:"data"`
	Refused string          `json:"refused"`
	Ports   []int           `json:"ports"`
	Ratio   *float64        `json:"ratio"`
	Wait    time.Duration   `json:"wait"`
}

// apply takes a contract through all that a host does with one.
func apply(text string) (policy effects.Policy, given settings, err error) {
	c, err := Parse(filepath.Join("etc", "c.yaml"), []byte(text))
	if err != nil {
		return policy, given, err
	}
	providers := map[string]effects.Provider{"store": func(setup effects.Setup) (effects.Handler, error) {
		err := setup.Settings.Decode(&given)
		if given.Path == "bad" {
			err = setup.Settings.Fault(errors.New("no such place"), "path")
		}
		if given.Refused != "" {
			err = errors.New("cannot open " + given.Refused)
		}
		given.Path = setup.Settings.Path(given.Path)
		return nil, err
	}}
	if err := c.Provide(providers, nil, func(effects.Handler) error { return nil }); err != nil {
		return policy, given, err
	}
	policy, err = c.Policy([]effects.Signature{
		{Name: "mail", Operations: []effects.Operation{{Name: "send"}, {Name: "inbox"}}},
		{Name: "crm", Operations: []effects.Operation{{Name: "get"}, {Name: "erase"}}},
	}, effects.DefaultBudget(), nil)
	return policy, given, err
}

func TestEverySpellingGivesTheSamePolicy(t *testing.T) {
	const yaml = "allow:\n  mail.*: &plain {}\n  crm.get: *plain\nauto_import: true\nbudget: {fuel: 1_000, memory: 1.5MiB, wall: 2s}\n"
	want := effects.DefaultBudget()
	want.Fuel, want.Memory, want.Wall = 1000, 3<<19, 2*time.Second
	for _, text := range []string{
		yaml,
		"\ufeff" + strings.ReplaceAll(yaml, "\n", "\r\n"),
		"---\n# é\n" + yaml + "---\n",
		"\ufeff{ // é\n\t\"allow\": {\"mail.*\": {}, \"crm.get\": [{}]},\n\t\"auto_import\": true,\n" +
			`"budget": {"fuel": 1e3, "memory": 1572864, "wall": "2000ms"}}`,
	} {
		policy, _, err := apply(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if !slices.Equal(policy.Allowed(), []string{"console.write", "crm.get", "mail.inbox", "mail.send"}) ||
			!policy.AutoImport || policy.Budget != want {
			t.Errorf("%q: got %+v", text, policy)
		}
	}
}

func TestAnEmptyContractAllowsOnlyTheConsole(t *testing.T) {
	policy, _, err := apply("# nothing yet\n")
	if err != nil || len(policy.Allowed()) != 1 || policy.Budget != effects.DefaultBudget() {
		t.Errorf("got %+v, %v", policy, err)
	}
}

func TestSettings(t *testing.T) {
	_, got, err := apply(`handlers: {db: {store: {path: x, limit: 2KiB, data: {z: [9007199254740993, 0x10, 1.50, ~], a: 2024-01-31, b: "7", c: True}}}}`)
	path, _ := filepath.Abs(filepath.Join("etc", "x"))
	const data = `{"z":[9007199254740993,16,1.50,null],"a":"2024-01-31","b":"7","c":true}`
	if err != nil || got.Path != path || got.Limit != 2048 || string(got.Data) != data {
		t.Errorf("got %q, %d, %s, %v", got.Path, got.Limit, got.Data, err)
	}
	_, got, err = apply(`handlers: {db: {store: {ports: [80, 0x10], ratio: 2, wait: 1m}}}`)
	if err != nil || !slices.Equal(got.Ports, []int{80, 16}) || *got.Ratio != 2 || got.Wait != time.Minute {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, got, err = apply(`{"handlers": {"db": {"store": {"data": "\ud83d\ude00\/"}}}}`); string(got.Data) != `"😀/"` {
		t.Errorf("got %s, %v", got.Data, err)
	}
}

func TestFaultsHaveTheirPlaceAndAHint(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for text, want := range map[string]string{
		"\nalow: {}":                                    `:2:1: error: unknown key "alow"` + "\n" + `  hint: did you mean "allow"?`,
		"{\n \"budget\": {\n  \"feul\": 1}}":            `:3:3: error: unknown budget "feul"`,
		"allow: {}\nallow: {}":                          `:2:1: error: the key "allow" is repeated; it is first on line 1`,
		`{"allow": {}, "allow": {}}`:                    `:1:15: error: the key "allow" is repeated`,
		"allow:\n  mail.sned: {}":                       `:2:3: error: the rule "mail.sned" matches no operation` + "\n" + `  hint: did you mean "mail.send"?`,
		"allow: {calendar.*: {}}":                       `matches no operation`,
		"allow: {mail.send: false}":                     `expected a rule, found "false"`,
		"allow: {mail.send: []}":                        `expected a rule, found a list`,
		"allow: [mail.send]":                            `expected a mapping of operations to rules`,
		"result: {not_after: x}":                        `expected a list of labels`,
		"budget: {wall: 30}":                            `expected a duration with its unit`,
		"budget: {wall: -1s}":                           `cannot be negative`,
		"budget: {fuel: 0}":                             `must be more than zero`,
		"budget: {fuel: 9223372036854775808}":           `expected a whole number`,
		"budget: {memory: '1,5MB'}":                     `expected a whole number of bytes`,
		"auto_import: maybe":                            `expected true or false`,
		"handlers: {db: {stor: {}}}":                    `did you mean "store"?`,
		"handlers: {db: {store: {ports: [1.5]}}}":       `:1:33: error: expected a whole number`,
		"handlers: {db: {store: {ports: 80}}}":          `expected a list`,
		"handlers: {db: {}}":                            `exactly one handler`,
		"handlers: {db: {store: {pth: x}}}":             `:1:25: error: unknown key "pth"`,
		"handlers:\n db:\n  store:\n   path: bad":       `:4:4: error: no such place`,
		"handlers: {db: {store: {data: {a: 1, a: 2}}}}": `is repeated`,
		"handlers: {db: {store: {data: .nan}}}":         `a value that JSON can hold`,
		"allow: {<<: {mail.send: {}}}":                  `merge keys`,
		"allow:\n\tmail.send: {}":                       `:2: error: not valid YAML`,
		"allow: {}\n---\nbudget: {fuel: 1}":             `this is a second`,
		"allow: &a {mail.send: *a}":                     `nested more than`,
		bomb:                                            `aliases expand`,
		strings.Repeat(" ", MaxSize+1):                  `larger than`,
	} {
		_, _, err := apply(text)
		if fault := (*Error)(nil); !errors.As(err, &fault) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestYAMLCannotChangeAConditionInSilence(t *testing.T) {
	const rule = "# é\u2028\r\nallow:\r\n  mail.send:\n    when: "
	for text, want := range map[string]string{
		rule + `! context.a`:                    ":5:11: error: YAML would take this !",
		rule + `!context.a`:                     "in quotes",
		rule + `!!str context.a`:                "in quotes",
		rule + `!(context.a) && context.b`:      "in quotes",
		rule + "&a # why\n      ! context.a":    "in quotes",
		rule + "\n      ! context.a":            "in quotes",
		`{é: é, allow: {a.b: {ask: ! true}}}`:   ":1:27: error: YAML would take this !",
		rule + `context.a != "b #c"`:            "does not fit",
		rule + "true // so far\n      && false": "// comment",
		rule + `context.a == r"\" // "`:         "// comment",
		rule + "&a true\n    ask: &a false":     "&a is repeated",
		"allow: {}\n# caf\xe9\n":                ":2: error: the text is not UTF-8",
	} {
		if _, _, err := apply(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	for _, text := range []string{
		rule + `'!context.a' # ! fine`, rule + `context.a != "\"https://b" && !context.b`, rule + "|\n      !context.a",
		"\xff\xfe{\x00}\x00",
	} {
		if _, _, err := apply(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFaultsAreReportedTogether(t *testing.T) {
	if _, _, err := apply("alow: {}\nbudget: {feul: 1, wall: soon}"); err == nil || strings.Count(err.Error(), "error:") != 3 {
		t.Errorf("got %v, want three errors", err)
	}
}
